package track

import (
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// join hands each event of a call to the destroy that it bears on.
func (t *tracker) join(call *verdict.Call) {
	var listings []Step
	firstPage := true
	for _, e := range t.table.eventsOf[call.Index] {
		switch s := (Step{e, call}); {
		case t.joinPoll(s):
		case e.Action == cloud.List:
			if e.listing != nil {
				listings, firstPage = append(listings, s), !e.listing.Continues
			}
		case e.Action == cloud.Deploy:
			if e.Answer != cloud.Refused {
				t.lastDeploy = s.order()
			}
		case e.key == 0:
		case e.Action == cloud.Delete:
			t.joinDelete(s)
		case e.isRead():
			t.joinRead(s, firstPage)
		case e.Action != cloud.Poll:
			t.joinWrite(s)
		}
	}
	for _, listing := range listings {
		t.joinListing(listing)
	}
}

func (t *tracker) joinPoll(s Step) bool {
	if s.polls == 0 {
		return false
	}
	op, announced := t.operations[s.polls]
	// A link can be the deleted resource's own URL, and a request for it is then a read all the same.
	if !announced || s.pollsOwnURL && t.resource(s.key).destroys != nil {
		return false
	}
	if op.destroy != nil {
		op.destroy.polled(s, op.byStatus)
		if s.Progress == cloud.Running {
			t.announce(s, op.destroy)
		}
	}
	return true
}

// announce gives the links in an answer to a destroy. A recorder that blanks ids makes links collide,
// so the latest to announce one owns it, even if that is no delete.
func (t *tracker) announce(s Step, d *Destroy) {
	for _, l := range s.links {
		if _, taken := t.operations[l.key]; l.key != 0 && (d != nil || taken) {
			t.operations[l.key] = operationLink{d, l.byStatus}
		}
	}
}

func (t *tracker) joinDelete(s Step) {
	r := t.learn(s)
	t.endIfAnotherLife(r, s)
	d := r.current()
	if d != nil && d.Operation.Done.Happened() && slices.ContainsFunc(s.IDs, trace.IsUnknownID) {
		d.endedBy, d = s.order(), nil // with no id, what follows a success is about another resource
	}
	if d == nil {
		d = t.newDestroy(r, s.Call.API)
		d.Name, d.Short = s.Name, s.Short
		r.destroys = append(r.destroys, d)
		if read := r.LastRead; read.Happened() && s.overlaps(read) {
			d.Reads.Overlapping = read
			d.record(read, verdict.RoleRead)
		}
	} else if s.overflow {
		d.End = max(d.End, s.Call.End)
		return
	}
	first := !d.Operation.Accepted.Happened()
	d.attempted(s, verdict.RoleDelete)
	t.announce(s, d)
	r.markContainersWritten()
	if first && d.Operation.Accepted.Happened() {
		kind := kindInRegion{s.Kind, d.API.Region}
		t.byKind[kind] = append(t.byKind[kind], d)
		t.detach(s)
	}
	t.watch(d)
}

func (t *tracker) joinRead(s Step, firstPage bool) {
	r := t.learn(s)
	if s.State.Present() {
		t.endIfAnotherLife(r, s)
	}
	if d := r.current(); d != nil {
		d.observed(s)
		t.watch(d)
	}
	if s.State != cloud.Unknown {
		r.Sighting = s
		if s.Action == cloud.Listed && r.parent != nil && firstPage {
			r.parent.listedSince = s.order()
		}
	}
	if s.isClientRead() {
		r.LastRead = s
	}
}

func (t *tracker) joinWrite(s Step) {
	r := t.learn(s)
	t.announce(s, nil)
	t.endAtBreak(r, s)
	if d := r.current(); d != nil && s.Action == cloud.Create {
		d.created(s)
	}
	if s.Answer != cloud.Refused && s.Answer != cloud.NotFound {
		r.LastWrite = s
		r.markContainersWritten()
	}
}

func (r *Resource) markContainersWritten() {
	for container := range r.containers {
		container.writtenBelow = true
	}
}

// endAtBreak ends a destroy from before a break in the run, since anything can have happened in between.
func (t *tracker) endAtBreak(r *Resource, s Step) {
	d := r.current()
	if d == nil {
		return
	}
	next, _ := slices.BinarySearch(t.breaks, d.LastStep().order()+1)
	if next < len(t.breaks) && t.breaks[next] <= s.order() {
		d.endedBy = t.breaks[next]
	}
}

// endIfAnotherLife also ends a finished destroy if anything since could have brought the resource back with no
// create of its own: a deployment, or a write to it or to a container, as a network's PUT makes its subnets.
func (t *tracker) endIfAnotherLife(r *Resource, s Step) {
	t.endAtBreak(r, s)
	d := r.current()
	if d == nil || !d.ReportedDone().Happened() {
		return
	}
	newest := max(t.lastDeploy, r.LastWrite.order())
	for container := range r.containers {
		newest = max(newest, container.LastWrite.order())
	}
	for _, end := range d.First().Ends {
		newest = max(newest, t.keyed(end).LastWrite.order())
	}
	if newest > d.First().order() {
		d.endedBy = newest
	}
}

// watch makes the listings that would include the resource confirm its destroy.
func (t *tracker) watch(d *Destroy) {
	if d.watched || d.IsGone() && !d.Reads.StaleListing.Happened() {
		return
	}
	d.watched = true
	for scope := range t.table.scopesOf(d.First().Key, d.First().Collections) {
		t.watchers[scope] = append(t.watchers[scope], d)
	}
}

// absentFromListing is what a complete listing shows of a resource which it does not hold.
var absentFromListing = &Event{Action: cloud.List, Answer: cloud.OK, State: cloud.Gone, Word: "not listed", identity: &identity{}}

func (t *tracker) joinListing(s Step) {
	if !s.listing.Complete {
		return
	}
	scope := listingScope{s.listing.Collection, s.listing.KeyPrefix}
	t.lastListing[scope] = s.order()
	t.watchers[scope] = slices.DeleteFunc(t.watchers[scope], func(d *Destroy) bool {
		if !d.watched || d.Ended() {
			return true
		}
		if listed := d.LastStep().Call == s.Call; !listed && d.Operation.Accepted.Precedes(s) {
			d.observed(Step{absentFromListing, s.Call})
			d.watched = false
		}
		return !d.watched
	})
}
