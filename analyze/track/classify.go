package track

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// Class is how a destroy is classified. Each part has one value, so that rules need not rule each other out.
type Class struct {
	Outcome verdict.Outcome
	Ending  Ending
	// Obstruction is what stood in the way, also if that passed. It is nil if nothing did.
	Obstruction *Obstruction
	// Obstructs holds the destroys that this resource was in the way of.
	Obstructs []*Destroy
	// Clash is how a create of the same resource fared against this destroy.
	Clash Clash
	// InProgress is set when the run is still being recorded, and this destroy can yet change.
	InProgress bool
	// Unsent is set when the client is known not to have sent the delete.
	Unsent bool
}

// An Ending is the way in which a destroy ended.
type Ending uint8

// The endings.
const (
	// Finished is done, gone, or accepted and not waited for.
	Finished Ending = iota
	// FailedOnSuccess is Finished, and yet the client reported an error that nothing else explains.
	FailedOnSuccess
	// NeverSent was called complete with no request.
	NeverSent
	// ClientFailed is a failure of which only the client knows, and StillRunning a destroy that it had not ended.
	ClientFailed
	StillRunning
	// Obstructed was refused, failed or is held, because of its Obstruction.
	Obstructed
	// Refused was turned down, and WorkFailed accepted and then failed, for another reason.
	Refused
	WorkFailed
	// Unanswered was sent and drew no answer.
	Unanswered
	// Lingers was reported done, or seen gone, and is there.
	Lingers
	// AbsenceHidden is reads that only fail after the delete, for a reason that is not the caller's credentials.
	AbsenceHidden
	// ChecksDenied is a wait that ended in a denial, and PollsFail one that ended in errors from the operation's URL.
	ChecksDenied
	PollsFail
	// NonTerminal is a wait on a word that says the work is over, and by the contract ends nothing.
	NonTerminal
	// EmptyReads is reads that succeed with no content.
	EmptyReads
	// Misled is a wait that stopped at a malformed answer.
	Misled
	// UnexpectedState is a wait that the client broke off, with time left, on an answer that showed progress.
	UnexpectedState
	// OperationUnread is a wait in which the client only read the resource, although it could have polled.
	OperationUnread
	// WaitedInVain is any other wait that the client gave up.
	WaitedInVain
)

// A Clash is a create's encounter with a destroy of the same resource.
type Clash uint8

// The clashes.
const (
	NoClash Clash = iota
	// Raced began before the delete was over, while the client still waited for that.
	Raced
	// NameReserved was refused because what was deleted keeps its name.
	NameReserved
	// GoneEarly was refused after a not-found answer, with the operation not known to be over.
	GoneEarly
	// NotAwaited was refused while the delete had only been accepted, and the client had not waited.
	NotAwaited
	// NameTaken was refused because the resource was still there, although its delete was reported done.
	NameTaken
)

const (
	// fewestForWaiting is how many checks show that a client was waiting.
	fewestForWaiting = 2
	// fewestErrors is how many 5xx answers in a row are more than a hiccup.
	fewestErrors = 3
	// NoticeableLag is how long a resource may stay, where no contract sets a limit, before that is worth a warning.
	NoticeableLag = time.Minute
	// LongLag is how long a delay must last to be held against anyone where no contract sets a limit.
	LongLag = 5 * time.Minute
	// LongestBackoff is the longest that clients pause between two tries.
	LongestBackoff = 35 * time.Second
)

// conclude sets the outcome and the times, once all steps are in.
func (d *Destroy) conclude() {
	d.takeSilenceAsDone()
	d.takeReturnAsFailure()
	d.Outcome = d.outcome()
	if d.Client != noClient {
		d.Client.noteResult(d)
	}
	if d.steps == nil {
		d.Start, d.End = d.Client.Start, d.Client.Start
	}
}

func (a *Address) noteResult(d *Destroy) {
	if !d.Failure.Happened() {
		a.LastAccepted = later(a.LastAccepted, d.LastAttempt().Request)
	}
	if d.failedOnWire() {
		a.failedOnWire = true
	}
}

// failedOnWire reports whether the last that the service said of the delete was an error or a hold.
func (d *Destroy) failedOnWire() bool {
	return d.Failure.Happened() || d.Checks.Errors.Happened() || d.Reads.Held.Happened()
}

func (d *Destroy) outcome() verdict.Outcome {
	op := &d.Operation
	switch {
	case d.IsGone(), d.IsReserved():
		return verdict.Gone
	case d.Attempts == nil:
		return d.outcomeByClient()
	case d.Reads.Lingering.Happened(), d.Reads.Returned.Last().After(op.Accepted):
		return verdict.StillExists
	case d.Failure.Cause().Blocks():
		return verdict.Blocked
	case d.Failure.Happened():
		return verdict.Failed
	case d.Reads.Held.Happened():
		return verdict.Blocked
	case op.Done.Happened(), d.lastAnswerMayBeEnd():
		return verdict.Unverified
	case !op.Accepted.Happened(), d.LastSeenPending().After(later(op.NotFound.Last(), d.Recreated)):
		return verdict.Unfinished
	}
	return verdict.Unverified
}

// outcomeByClient covers a destroy of which no request is known.
func (d *Destroy) outcomeByClient() verdict.Outcome {
	a, seen := d.Client, d.Target.Sighting
	switch {
	case a.Completed && seen.ByProbe() && seen.State.Absent():
		return verdict.Gone
	case a.wasCutShort(), d.isRunning():
		return verdict.Unfinished
	case a.Failed != "":
		return verdict.Failed
	}
	return verdict.Unverified
}

// lastAnswerMayBeEnd reports whether the client stopped at a malformed or unreadable answer, which may have
// said that the delete was over.
func (d *Destroy) lastAnswerMayBeEnd() bool {
	return d.MayBeMisled() && !d.LastSeenPending().After(d.Operation.Malformed) ||
		d.Client.Failed == "" && d.Checks.Last.isUnreadable()
}

// isRunning reports whether the client had not ended the destroy. A log may show no ends at all.
func (d *Destroy) isRunning() bool {
	a := d.Client
	return a.endedAt == 0 && (d.Run.Live || a.Duration() > 0 || !d.Run.HasTraffic)
}

// isPending reports whether nothing has said how the delete ended.
func (d *Destroy) isPending() bool { return !d.ReportedDone().Happened() && !d.Failure.Happened() }

// takeSilenceAsDone covers a service that offers nothing to poll and never shows any progress: its plain
// success is then all the report that there will be.
func (d *Destroy) takeSilenceAsDone() {
	op := &d.Operation
	neverChanged := d.Reads.Unchanged.Happened() && !op.Running.Happened()
	if neverChanged && d.isPending() && op.Accepted.isPlainSuccess() && !d.stoppedAtOnce() {
		op.Done, d.Reads.Lingering = op.Accepted, d.Reads.Unchanged
	}
}

// steadyStates are the words for a resource that is in service, with nothing under way.
var steadyStates = []string{"ready", "available", "active", "running", "inservice", "in_service"}

// takeReturnAsFailure covers a service that tells of a failed delete only by putting the resource back in service.
func (d *Destroy) takeReturnAsFailure() {
	running, back := d.Operation.Running, d.Reads.Unchanged.Last()
	// Soon after the delete, such a read can just be stale.
	wentBack := running.Length() >= settlingTime && back.Happened() && back == d.Checks.Last &&
		slices.Contains(steadyStates, strings.ToLower(back.Word))
	if !wentBack || !d.isPending() {
		return
	}
	// An operation, later reads, the client or a new create may know better.
	if d.Operation.CanBePolled() || d.Run.Live || d.Client.Completed || d.Ended() {
		return
	}
	failure := *back.Event
	failure.Problem = &cloud.Problem{
		Code:        back.Word,
		Explanation: "It went from " + running.Last().Word + " back to that state, so the service gave the delete up.",
	}
	d.fail(Step{&failure, back.Call})
}

// isPlainSuccess reports whether an accepted delete gave no sign that work goes on.
func (s Step) isPlainSuccess() bool {
	return s.Exchange() != 0 && s.links == nil && s.State != cloud.Deleting && s.Call.Status != http.StatusAccepted
}

func (t *tracker) classify(d *Destroy) {
	d.Ending = t.endingOf(d)
	if d.Ending == Finished && t.failedOnSuccess(d) {
		d.Ending = FailedOnSuccess
	}
	d.Clash = d.clash()
	d.InProgress = t.run.Live && !d.isOver()
}

// isOver reports whether nothing more will come of the destroy, although the run goes on.
func (d *Destroy) isOver() bool {
	switch a, cause := d.Client, d.Failure.Cause(); {
	case d.Ended(), d.IsGone(), d.Operation.Done.Happened(), a.endedAt != 0, !a.Started && d.Attempts == nil:
		return true
	case !d.Failure.Happened():
		return false
	case d.failedOnCheck(), cause.Denies(), cause.Protects(), cause == cloud.Misconfigured:
		return true // no client tries these again
	}
	return d.LastAttempt().Failure.Happened() && d.Run.Now-d.End > LongestBackoff && !d.Target.isBeingEmptied(d.Failure)
}

// isBeingEmptied reports whether the client has deleted some of the contents since.
func (r *Resource) isBeingEmptied(since Step) bool {
	return slices.ContainsFunc(latest(r.members), func(member *Resource) bool {
		return member.destroys != nil && member.LastDestroy().LastStep().After(since)
	})
}
