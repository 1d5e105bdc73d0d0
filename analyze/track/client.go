package track

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

// This file makes the destroys that no delete request stands for.

// newClientDestroy starts a destroy of the address's resource. named is the resource as a call or an error
// names it, and can be nil.
func (t *tracker) newClientDestroy(a *Address, api cloud.API, named *identity) *Destroy {
	r := a.resource
	if r == nil {
		r = t.resourceFromText(a, api, named)
	}
	if own := r.Address == a || r.Address == nil && r.destroys == nil; !own {
		// Several addresses can share one resource, as a rule does its group's. This one is a part of it.
		part := *r
		part.destroys, part.members, part.users = nil, nil, nil
		r = &part
	}
	d := t.newDestroy(r, cmp.Or(api, r.api))
	d.API.Region = cmp.Or(d.API.Region, a.api.Region)
	if d.API.Cloud == r.api.Cloud {
		d.API.Contract = cmp.Or(d.API.Contract, r.api.Contract)
	}
	d.adopt(a)
	if r.destroys == nil {
		r.destroys = []*Destroy{d}
	}
	return d
}

// resourceFromText returns a resource for an address that traffic knows nothing of under its id.
func (t *tracker) resourceFromText(a *Address, api cloud.API, named *identity) *Resource {
	var ids []*identity
	if a.failure != nil {
		ids = append(ids, t.table.identity(&a.failure.Events[0].Resource))
	}
	ids = without(append(ids, a.own), (*identity).isKeyless)
	if ids == nil {
		if a.ID != "" || named.isKeyless() || named.Name == "" {
			named = t.table.identity(a.bareResource())
		}
		ids = append(ids, named)
	}
	if api.Cloud == "" {
		api = cmp.Or(a.api, cloud.API{Cloud: all.Fallback().Name})
	}
	r := t.resource(ids[0].key)
	for _, id := range ids {
		if r.canLearn(id) {
			t.identify(r, id, api)
		}
		// An error and an id can spell one key in two ways, and a probe knows it by either.
		if other := t.resource(id.key); other.identity == nil {
			for _, known := range other.users {
				known.to = r
			}
			r.users, r.members = append(r.users, other.users...), append(r.members, other.members...)
			t.resources[t.table.root(id.key)] = r
		}
	}
	return r
}

func (id *identity) isKeyless() bool { return id == nil || id.key == 0 }

// bareResource stands for what no cloud has a key for.
func (a *Address) bareResource() *cloud.Resource {
	var named, own cloud.Resource
	if a.failure != nil {
		named = a.failure.Events[0].Resource
	}
	if a.own != nil {
		own = a.own.Resource
	}
	bare := &cloud.Resource{
		Key:     fmt.Sprint("client ", a.Events),
		Name:    cmp.Or(a.ID, named.Name, a.Text),
		Short:   cmp.Or(named.Short, lastPart(a.ID), a.Text, "a resource that the error does not name"),
		Kind:    cmp.Or(own.Kind, named.Kind, a.Type),
		Enables: own.Enables,
	}
	if a.ID != "" {
		bare.IDs = []string{a.ID}
	}
	return bare
}

// textStep makes a step of what an error says.
func (t *tracker) textStep(a *Address, f *cloud.Failure, e cloud.Event) Step {
	t.textSteps++
	return Step{t.table.event(&e), &verdict.Call{
		Label:  &verdict.Label{API: f.API, Operation: f.Operation, Target: f.Target, Status: int16(f.Status)},
		Number: int32(len(t.calls) + t.textSteps), Start: a.End, End: a.End,
	}}
}

// addFromText follows a failed destroy by its error alone.
func (t *tracker) addFromText(a *Address, calls *otherCalls) {
	f := a.failure
	e := f.Events[0]
	if f.TimedOut && e.State == cloud.Unknown {
		e.State = cloud.Live // whatever the word means, the client had yet to see the resource go
	}
	d := t.newClientDestroy(a, f.API, nil)
	d.addCallsAbout(calls)
	d.Unsent = f.Unsent
	switch {
	case e.Answer == cloud.NoAnswer:
	case e.Answer == cloud.OK && e.Action != cloud.Delete:
		// The text tells of a wait, so the delete had been accepted.
		accepted := cloud.Event{Action: cloud.Delete, Answer: cloud.OK, Progress: cloud.Running, Resource: e.Resource}
		d.attempted(t.textStep(a, f, accepted), verdict.RoleDelete)
		if s := t.textStep(a, f, e); e.Progress == cloud.Failed {
			d.Checks.Last = s
			d.fail(s)
		} else {
			d.Reads.Before = Step{}
			d.observed(s)
		}
	default:
		d.attempted(t.textStep(a, f, e), verdict.RoleDelete)
	}
}

// failFromText covers an accepted delete whose failure the client learnt from a call that we cannot read, or in a
// state that we do not know as one. It reports whether that is the case.
func (t *tracker) failFromText(a *Address) bool {
	if a.failure == nil || a.failure.Events[0].Progress != cloud.Failed || a.Destroys == nil {
		return false
	}
	d := a.Destroys[len(a.Destroys)-1]
	op := &d.Operation
	if d.IsGone() || !op.Accepted.Happened() || op.Done.Happened() && op.Done != op.Accepted {
		return false
	}
	d.clearDone()
	d.fail(t.textStep(a, a.failure, a.failure.Events[0]))
	return true
}

// errorTellsMore reports whether the address's error tells of a call that traffic does not show.
func (t *tracker) errorTellsMore(a *Address) bool {
	f := a.failure
	if f == nil {
		return false
	}
	p := a.problem()
	switch {
	case f.Events[0].Answer != cloud.Refused:
		if a.Destroys != nil {
			return false
		}
		trafficIsSilent := a.resource == nil || !a.resource.LastRead.Happened() || t.run.Gaps
		return trafficIsSilent || f.Events[0].Answer == cloud.NotFound && a.resource.Sighting.shows().Absent()
	case a.Destroys != nil:
		return f.Status >= http.StatusBadRequest && p.Cause != cloud.AlreadyDeleting || p.Cause == cloud.Unreachable
	}
	// Any prose can pass for a rejection.
	return a.showsCode() || p.Cause != cloud.Rejected
}

// addClientDestroy gives an address that has no destroy one from the client's word, and from the writes
// that were made to its resource.
func (t *tracker) addClientDestroy(a *Address, calls *otherCalls) {
	var api cloud.API
	if a.failure != nil {
		api = a.failure.API
	}
	neverSent := a.Completed && t.nothingWasSent(a)
	d := t.newClientDestroy(a, api, nil)
	d.addCallsAbout(calls)
	if neverSent {
		d.Unsent = true
		d.Target.destroys = nil
	}
	// A provider may list a group, and give up without a delete if it is not empty.
	r, gaveUp := d.Target, a.Failed != "" && a.Failed != trace.Interrupted
	if gaveUp && r.Group && t.run.SawEverything() && slices.ContainsFunc(r.members, r.stillLists) {
		refusal := cloud.Event{Action: cloud.Delete, Answer: cloud.Refused, Problem: &cloud.Problem{Cause: cloud.NotEmpty}}
		d.Unsent = true
		d.attempted(t.textStep(a, &cloud.Failure{Call: cloud.Call{API: d.API}}, refusal), verdict.RoleDelete)
	}
}

// stillLists reports whether the latest listing of a container, with all its pages, held the member.
func (r *Resource) stillLists(member *Resource) bool {
	seen := member.Sighting
	return seen.shows().Present() && seen.Action == cloud.Listed && seen.order() >= r.listedSince
}

// addCallsAbout shows the calls that the client made to the resource during its destroy.
func (d *Destroy) addCallsAbout(calls *otherCalls) {
	a := d.Client
	about := calls.about[a.resource]
	if len(about) > 0 && a.resource.Address != a {
		about = latest(about) // thousands of addresses can share it
	}
	for _, s := range about {
		if a.made(s) {
			d.insert(s, roleOfOther(s))
		}
	}
}

// made reports whether a call to the address's resource was made for its destroy.
func (a *Address) made(s Step) bool {
	switch {
	case a.beganAfter(s.Call.End), a.completedBefore(s.Call.Start):
		return false
	case a.resource.Address != a: // it is another's too
		return s.Call.ResourceType == a.Type && !s.isRead()
	}
	// Without times, reads cannot be told from those of the refresh, and count only where the destroy failed.
	return a.Timed || a.Failed != "" || !s.isRead() && s.Action != cloud.Create
}

// nothingWasSent reports whether a resource that the run did read was certainly never written to.
func (t *tracker) nothingWasSent(a *Address) bool {
	r := a.resource
	if r == nil || !t.run.SawEverything() || t.run.MayHaveBeenBypassed() {
		return false
	}
	if !r.Sighting.shows().Present() || r.destroys != nil || r.LastWrite.Happened() || r.writtenBelow {
		return false
	}
	for container := range r.containers {
		if container.LastWrite.Happened() {
			return false
		}
	}
	return true
}
