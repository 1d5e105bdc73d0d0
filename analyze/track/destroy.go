package track

import (
	"cmp"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// A Destroy is one resource's destroy: its attempts, the operation and reads that followed, what the client
// said of it, and how all that is classified.
type Destroy struct {
	Run *Run
	API cloud.API
	// Name and Short are as the request spelled them.
	Name, Short string
	Target      *Resource
	// Client is never nil. It is empty if the client said nothing of this destroy.
	Client *Address
	// Contents counts the items if this stands for all that is in a container, and FailedContents those that stayed.
	Contents, FailedContents int

	steps      []shownStep
	Start, End time.Duration

	// Attempts is empty if no request of this destroy is known.
	Attempts []Attempt
	// Failure is the refusal or failure that nothing has overtaken, and Cleared the step that overcame the last one.
	Failure, Cleared Step
	Operation        Operation
	Reads            Reads
	Checks           Checks
	// RefusedCreate is a create that failed while this was the resource's last destroy, and Recreated one that did not.
	RefusedCreate, Recreated Step

	Class
	// Sequence is for whoever builds the result, to note where this destroy is shown.
	Sequence *verdict.Sequence

	// endedBy is the call after which others are about another life of the resource, or 0.
	endedBy int
	// watched is set while a listing could confirm it.
	watched bool
}

// An Attempt is one request to remove the resource, or the other call on which its destroy failed.
type Attempt struct {
	Request Step
	// Failure is the Request itself if that was refused, or else the answer which said that the work had failed.
	Failure Step
}

// FailedInProgress reports whether the service took the request on, and the work then failed.
func (a Attempt) FailedInProgress() bool {
	if !a.Failure.Happened() {
		return false
	}
	return a.Failure != a.Request || a.Failure.Answer == cloud.OK || a.Failure.has(cloud.ItemFailed)
}

// Operation is the work that the service took on last.
type Operation struct {
	// Accepted is the attempt, and Done the answer that said the work was finished.
	Accepted, Done Step
	// Running holds the answers, of polls or reads, that say it goes on. RunningAfterGone holds the polls among
	// them that came after the resource had gone.
	Running, RunningAfterGone *Range
	// NotFound holds the client's polls that found no operation.
	NotFound *Range
	// Malformed is the latest answer that broke the contract's form.
	Malformed, firstMalformed Step
	// NonTerminal holds the latest polls or reads, if they say in a word that ends nothing that the work is over.
	NonTerminal *Range
	// Seen is set once a poll, the client's or a probe, has shown its progress.
	Seen bool
}

// HasLink reports whether the accepted delete announced an operation.
func (op *Operation) HasLink() bool { return op.Accepted.Happened() && op.Accepted.links != nil }

// CanBePolled reports whether it announced one with a usable link.
func (op *Operation) CanBePolled() bool {
	return op.HasLink() && slices.ContainsFunc(op.Accepted.links, func(l link) bool { return l.key != 0 })
}

// Reads is what reads and listings showed of the resource.
type Reads struct {
	// Before is the last sighting before the first attempt, and Overlapping a client's read that was in flight
	// together with an attempt.
	Before, Overlapping Step
	// Unchanged found it as it was, while the result was open. Held is the latest answer, if that shows it
	// waiting for something.
	Unchanged *Range
	Held      Step
	// Gone holds the answers that it is not there, since it was last seen. NotFound holds those among them
	// that the client's own reads drew as errors.
	Gone, NotFound *Range
	// FirstGone is the first such answer of this wait, and GoneBeforeReturn the last before it came back.
	FirstGone, GoneBeforeReturn Step
	// Lingering holds the sightings after Done, Returned those after Gone, and StaleListing the listings that
	// still held it after a read had not found it.
	Lingering, Returned, StaleListing *Range
	// Outlived holds the sightings after an earlier Done, OutlivedDone, upon which the client deleted again.
	Outlived     *Range
	OutlivedDone Step
}

// Checks are the client's own polls and reads of an accepted delete.
type Checks struct {
	Count int
	// SawEnd is the first answer that told the client that the delete was over.
	Last, LastPoll, SawEnd Step
	// Errors holds those in which its checks have ended, and AfterFailure its reads after a failure that it was told of.
	Errors, AfterFailure *Range
}

// noClient is the Client of a destroy that the client did not speak of.
var noClient = new(Address)

func (t *tracker) newDestroy(r *Resource, api cloud.API) *Destroy {
	d := &Destroy{Run: t.run, API: api, Target: r, Name: r.Name, Short: r.Short, Client: noClient}
	d.API.Region = cmp.Or(api.Region, r.api.Region)
	d.Reads.Before = r.Sighting
	t.destroys = append(t.destroys, d)
	return d
}

// First is the first attempt's request, if there is one.
func (d *Destroy) First() Step {
	if d.Attempts == nil {
		return Step{}
	}
	return d.Attempts[0].Request
}

// LastAttempt is the zero Attempt if there is none.
func (d *Destroy) LastAttempt() Attempt {
	if d.Attempts == nil {
		return Attempt{}
	}
	return d.Attempts[len(d.Attempts)-1]
}

// LastFailed returns the latest attempt that failed, even if that was overcome.
func (d *Destroy) LastFailed() Attempt {
	var last Attempt
	for _, attempt := range d.Attempts {
		if attempt.Failure.After(last.Failure) {
			last = attempt
		}
	}
	return last
}

// IsGone reports whether the latest that is known is that the resource is not there.
func (d *Destroy) IsGone() bool { return d.Reads.Gone.Happened() }

// WentThrough reports whether nothing says that the resource is still there.
func (d *Destroy) WentThrough() bool {
	return d.Outcome == verdict.Gone || d.Outcome == verdict.Unverified
}

// isUnderWay reports whether the delete was accepted, and has not failed since.
func (d *Destroy) isUnderWay() bool { return d.Operation.Accepted.Happened() && !d.Failure.Happened() }

// Failed reports whether the destroy has failed, on the wire or by the client's word.
func (d *Destroy) Failed() bool { return d.Failure.Happened() || d.Client.Failed != "" }

// InTraffic reports whether the run holds a request of this destroy, and not just the client's word of it.
func (d *Destroy) InTraffic() bool { return d.First().Exchange() != 0 }

// sharesAddress reports whether the client made both destroys for one address.
func (d *Destroy) sharesAddress(other *Destroy) bool {
	return d.Client == other.Client && d.Client != noClient
}

// Ended reports whether later calls are about another life of the resource.
func (d *Destroy) Ended() bool { return d.endedBy != 0 }

// ReportedDone returns the first step that said the delete was over, by its result or by the resource's absence.
func (d *Destroy) ReportedDone() Step {
	if done, gone := d.Operation.Done, d.Reads.FirstGone; done.Happened() && (!gone.Happened() || gone.After(done)) {
		return done
	}
	return d.Reads.FirstGone
}

// Settled returns the step from which the resource could be taken as deleted, or else its latest.
func (d *Destroy) Settled() Step { return cmp.Or(d.ReportedDone(), d.LastStep()) }

// LastSeenPending is the latest answer that showed the work running, or the resource unchanged.
func (d *Destroy) LastSeenPending() Step {
	return later(d.Reads.Unchanged.Last(), d.Operation.Running.Last())
}

// Title is the name by which the user knows it best.
func (d *Destroy) Title() string { return cmp.Or(d.Client.Text, d.Short) }

// Main returns the destroy that stands for the address, which may have taken several deletes: the last one of
// a resource in its own right.
func (a *Address) Main() *Destroy {
	for _, d := range slices.Backward(latest(a.Destroys)) {
		if !d.Target.isAuxiliary() {
			return d
		}
	}
	return a.Destroys[len(a.Destroys)-1]
}

// PartOf returns the main destroy of the address, if this only detached, reset or emptied something on the way
// to that, and went well. Otherwise it returns nil.
func (d *Destroy) PartOf() *Destroy {
	if d.Client != noClient && d.Target.isAuxiliary() && d.WentThrough() && d.Client.Main() != d {
		return d.Client.Main()
	}
	return nil
}
