package track

import (
	"cmp"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// An Obstruction is why a destroy was refused or held, as far as the run shows.
type Obstruction struct {
	Reason Reason
	// Refusals are the answers that said something was in the way.
	Refusals *Range
	// Blockers all have that reason. The first is the likeliest.
	Blockers []Blocker
	// Suspects are related to the target, but the evidence does not make them the cause.
	Suspects []Blocker
	// Leftovers are in the way on behalf of a blocker that owns them.
	Leftovers []Blocker
	// Unrefused is set when the run shows only a wait. Refusals is then the probe that found a blocker.
	Unrefused bool
}

// A Reason says what was in the way by what became of it. Of those up to NeverDeleted, the highest explains a refusal.
type Reason uint8

// The reasons.
const (
	UnknownBlocker Reason = iota
	// AlreadyDeleted was reported deleted before the refusals.
	AlreadyDeleted
	// DeleteNotAwaited had only been accepted for deletion, and the client had stopped checking.
	DeleteNotAwaited
	// DeletedLater was deleted at the same time or later, or its delete failed.
	DeletedLater
	SoftDeleted
	NeverDeleted
	// Protected is a lock, a protection or a policy that the run does not remove.
	Protected
	// Finalizers hold the target, or what it waits for. Blockers are those resources, and a removed controller.
	Finalizers
	// ContentsDenied means that the deletes of the contents were denied.
	ContentsDenied
	// AccessRemoved means that the run first removed what this destroy needed: a role, a policy, a cluster.
	AccessRemoved
)

// A search is the work of finding one destroy's obstruction.
type search struct {
	*tracker
	Obstruction
	d *Destroy
	// problem is that of the last refusal. It is empty while there is none.
	problem cloud.Problem
}

func (t *tracker) findObstruction(d *Destroy) {
	s := search{tracker: t, d: d}
	if !s.isObstructed() {
		return
	}
	s.Leftovers = distinct(s.Leftovers)
	d.Obstruction = new(s.Obstruction)
	for _, b := range s.Blockers {
		if b.Destroy != nil {
			b.Destroy.Obstructs = append(b.Destroy.Obstructs, d)
		}
	}
}

// explain makes one answer, which must have a problem, the only refusal.
func (s *search) explain(answer Step) {
	s.Refusals, s.problem = Only(answer), *answer.Problem
}

// isObstructed reports whether anything stood in the way.
func (s *search) isObstructed() bool {
	d := s.d
	for _, attempt := range d.Attempts {
		if attempt.Failure.Cause().Blocks() {
			extend(&s.Refusals, attempt.Failure)
		}
	}
	// A refusal that gave way to another kind of failure is not why the destroy failed.
	overtaken := d.Failure.Happened() && !d.Failure.Cause().Blocks() && d.Failure.Cause() != cloud.Throttled
	switch {
	case !d.Failure.Happened() && d.Reads.Held.Happened():
		s.explain(d.Reads.Held)
		return s.findFinalizers()
	case s.Refusals.Happened() && !overtaken:
		s.problem = *s.Refusals.Last().Problem
		return s.findBlockers()
	case d.Failure.Happened():
		if d.Failure.Problem == nil {
			return false
		}
		s.explain(d.Failure)
		return s.findRemovedAccess() || s.findConcurrentDelete()
	case d.Outcome == verdict.Unfinished, d.Client.Failed != "" && !d.IsGone():
		return s.findHeldParts() || s.findProbedHolders()
	case d.Client.Completed && d.Attempts == nil && s.isHeld(d.Target):
		// What was seen while the client was still waiting is out of date.
		return d.Target.Sighting.ByProbe() && d.Client.hadEndedBy(d.Target.Sighting) && s.findHeldParts()
	}
	return false
}

func (s *search) findBlockers() bool {
	if s.problem.Cause == cloud.Finalizer {
		return s.findFinalizers()
	}
	for _, b := range distinct(s.candidates()) {
		switch reason := s.reasonOf(b); {
		case reason == UnknownBlocker:
			s.Suspects = append(s.Suspects, b)
		case reason > s.Reason:
			s.Reason, s.Blockers = reason, []Blocker{b}
		case reason == s.Reason:
			s.Blockers = append(s.Blockers, b)
		}
	}
	s.Suspects = distinct(s.Suspects)
	s.weighUnnamed()
	slices.SortStableFunc(s.Blockers, func(a, b Blocker) int {
		if a.Destroy == nil || b.Destroy == nil {
			return cmp.Compare(a.Link, b.Link)
		}
		return b.Destroy.Settled().order() - a.Destroy.Settled().order()
	})
	switch {
	case s.clearedByClient():
		return false
	case s.problem.Cause.Protects() && (s.Reason == UnknownBlocker || s.Reason == NeverDeleted):
		s.Reason = Protected
	case s.problem.Cause == cloud.Reserved && s.Reason == UnknownBlocker:
		s.Reason = SoftDeleted
	case s.problem.Cause == cloud.NotEmpty && !s.d.Cleared.Happened():
		s.findDeniedContents()
	}
	return true
}

// weighUnnamed settles what no message names. A live user outranks one that has gone, and that counts
// only where lag is a fair explanation.
func (s *search) weighUnnamed() {
	lasting := !s.d.Cleared.Happened() && !s.run.Gaps && !s.problem.ClearsItself
	live := s.liveUsers()
	isStillGoing := func(b Blocker) bool { return b.Destroy.Outcome == verdict.Unfinished }
	if lasting && live != nil && s.Reason < SoftDeleted && !slices.ContainsFunc(s.Blockers, isStillGoing) {
		s.Reason, s.Blockers = NeverDeleted, live
		s.Suspects, s.Leftovers = nil, nil
		return
	}
	if s.Reason == AlreadyDeleted {
		if explaining := without(s.Blockers, func(b Blocker) bool { return !s.lagExplains(b) }); explaining != nil {
			s.Blockers = explaining
			return
		}
		// One member or attachment that went says nothing of the others.
		s.Suspects = append(s.Suspects, without(s.Blockers, func(b Blocker) bool {
			return b.Resource.Ends != nil || b.Link == Inside && s.isFilledByUser()
		})...)
		s.Reason, s.Blockers = UnknownBlocker, nil
	}
	if lasting && s.Reason == UnknownBlocker && s.Suspects == nil && s.isFilledByUser() {
		s.Reason = NeverDeleted
	}
}

// isFilledByUser reports whether the target is refused for contents that no service can have put there unseen.
func (s *search) isFilledByUser() bool {
	return s.problem.Cause == cloud.NotEmpty && (!s.d.Target.Group || s.d.Unsent)
}

// liveUsers returns the suspects that refer to the target, and that the run leaves alone.
func (s *search) liveUsers() []Blocker {
	// A network has several users that go with it, such as its default routes, so there one among many proves nothing.
	if s.d.Target.Group && len(s.Suspects) > 1 {
		return nil
	}
	return without(s.Suspects, func(b Blocker) bool {
		return b.Link != Refers || b.Destroy != nil || !s.isPresent(b.Resource)
	})
}

// clearedByClient recognises a client that tries the delete first and, when refused, empties or detaches the
// resource and tries again.
func (s *search) clearedByClient() bool {
	d := s.d
	managedApart := func(b Blocker) bool { return b.Resource.Address != nil && b.Resource.Address != d.Target.Address }
	switch {
	case !d.Cleared.Happened() || d.Target.Group:
		return false
	case s.problem.Cause == cloud.NotEmpty && !d.API.Terms().ContentsAreResources:
		// Contents go at once. What takes a while, or has an address, is a resource in its own right.
		return !slices.ContainsFunc(s.Blockers, func(b Blocker) bool {
			return b.Destroy != nil && (managedApart(b) || b.Destroy.Operation.Running.Happened() || b.Destroy.First().shows() == cloud.Deleting)
		})
	}
	return s.Reason == DeletedLater && !slices.ContainsFunc(s.Blockers, func(b Blocker) bool {
		return b.Resource.Ends == nil || !s.Refusals.First().Precedes(b.Destroy.First()) || managedApart(b)
	})
}

// RootCause follows the blockers whose own destroys failed, and returns the last, or nil.
func (d *Destroy) RootCause() *Destroy {
	var root *Destroy
	for next, depth := d, 0; depth < maxDepth; depth++ {
		o := next.Obstruction
		if o == nil || o.Reason != DeletedLater && o.Reason != ContentsDenied || next.Cleared.Happened() {
			break
		}
		i := slices.IndexFunc(o.Blockers, func(b Blocker) bool { return b.Destroy.Failed() })
		if i < 0 {
			break
		}
		next = o.Blockers[i].Destroy
		if next == d {
			return nil // each blocks the other
		}
		root = next
	}
	return root
}
