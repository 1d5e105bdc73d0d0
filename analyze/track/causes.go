package track

import (
	"cmp"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// This file finds the obstructions that are not a refusal's blockers.

// anything is the key under which all enablers are indexed once more.
const anything = ""

func (t *tracker) indexEnabler(d *Destroy) {
	if !d.WentThrough() && !d.isUnderWay() || d.Unsent {
		return
	}
	var enables []string
	for _, id := range d.Target.identities {
		enables = union(enables, id.Enables)
	}
	if own := d.Client.own; own != nil {
		enables = union(enables, own.Enables)
	}
	for _, key := range enables {
		t.enablers[key] = append(t.enablers[key], d)
	}
	if enables != nil {
		t.enablers[anything] = append(t.enablers[anything], d)
	}
}

// removedEnablers returns the destroys that took away what the target needed, before it failed.
func (s *search) removedEnablers(keys []string) (found []Blocker) {
	for _, key := range without(keys, func(key string) bool { return key == anything }) {
		for _, other := range latest(s.enablers[key]) {
			if other != s.d && !other.sharesAddress(s.d) && s.beganBeforeRefusal(other) {
				found = append(found, other.AsBlocker(Enables))
			}
		}
	}
	return distinct(found)
}

// beganBeforeRefusal goes by the order of the client's lines, where traffic does not show both.
func (s *search) beganBeforeRefusal(other *Destroy) bool {
	if other.InTraffic() && !s.Refusals.Last().FromText() {
		return s.Refusals.Last().After(cmp.Or(other.Operation.Accepted, other.First()))
	}
	return s.d.Client.endedAt == 0 || other.Client.startedAt < s.d.Client.endedAt
}

func (s *search) findRemovedAccess() bool {
	keys := slices.Clone(s.problem.Needs)
	switch s.problem.Cause {
	case cloud.Denied:
		keys = append(keys, s.d.Target.Key, s.d.Target.Parent)
		for container := range s.d.Target.containers {
			if container.identity != nil {
				keys = append(keys, container.Key, container.Parent)
			}
		}
	case cloud.Throttled, cloud.Busy:
		return false
	}
	s.Reason, s.Blockers = AccessRemoved, s.removedEnablers(keys)
	return s.Blockers != nil
}

// findConcurrentDelete covers an error that does not say "in use", and names a resource whose delete was under way.
func (s *search) findConcurrentDelete() bool {
	if !slices.Contains([]cloud.Cause{cloud.Busy, cloud.Rejected, cloud.AlreadyDeleting}, s.problem.Cause) {
		return false
	}
	named := distinct(append(s.mentioned(), s.calledByName()...))
	s.Reason = DeletedLater
	s.Blockers = without(named, func(b Blocker) bool {
		return b.Destroy == nil || b.Destroy.sharesAddress(s.d) || !b.Destroy.wasUnderWayFor(s.d)
	})
	return s.Blockers != nil
}

// wasUnderWayFor reports whether this delete overlapped the attempts of one that failed.
func (d *Destroy) wasUnderWayFor(failed *Destroy) bool {
	if !d.InTraffic() || failed.Failure.FromText() {
		return d.Client.Started && failed.Client.StartIsShown() && !d.Client.EndedBefore(failed.Client)
	}
	return d.Operation.Accepted.Happened() && failed.Failure.After(d.Operation.Accepted) && !d.ReportedDone().Precedes(failed.First())
}

func (s *search) findDeniedContents() {
	var denied []Blocker
	for _, member := range s.d.Target.members {
		if other := member.LastDestroy(); other != nil && other.Failure.Cause().Denies() {
			denied = append(denied, other.AsBlocker(Inside))
		}
	}
	if denied != nil {
		s.Reason, s.Blockers, s.Suspects = ContentsDenied, distinct(denied), nil
	}
}

// findFinalizers names what a held resource waits for, and the controller that the run took from it.
func (s *search) findFinalizers() bool {
	s.Reason = Finalizers
	found := append(s.mentioned(), s.holders()...)
	// A part that is held can wait for something in turn, as a release's claim does for a pod.
	for _, b := range latest(found) {
		if s.isHeld(b.Resource) {
			for _, holder := range s.holdersOf(b.Resource) {
				found = append(found, s.blockerOf(holder, Holds))
			}
		}
	}
	s.Blockers = without(distinct(found), func(b Blocker) bool {
		return b.Resource != nil && b.Resource.Sighting.Happened() && !s.isPresent(b.Resource)
	})
	needs := slices.Clone(s.problem.Needs)
	for _, b := range s.Blockers {
		if b.Resource != nil && b.Resource.Sighting.Cause() == cloud.Finalizer {
			needs = union(needs, b.Resource.Sighting.Problem.Needs)
		}
	}
	s.Blockers = append(s.Blockers, s.removedEnablers(needs)...)
	return true
}

func (s *search) isHeld(r *Resource) bool {
	return r != nil && r.Sighting.Cause() == cloud.Finalizer && s.isPresent(r)
}

// findHeldParts covers a wait that ran out with no refusal. A probe may have found the resource itself held, or
// what holds it.
func (s *search) findHeldParts() bool {
	answer, holders := s.d.Target.Sighting, s.holders()
	if !s.isHeld(s.d.Target) {
		i := slices.IndexFunc(holders, func(b Blocker) bool { return s.isHeld(b.Resource) })
		if i < 0 {
			return false
		}
		answer = holders[i].Resource.Sighting
	}
	s.explain(answer)
	s.d.Outcome = verdict.Blocked
	return s.findFinalizers()
}

// findProbedHolders covers a wait of which only the client's output tells, where a probe found what certainly holds
// the target, and the run does not delete that.
func (s *search) findProbedHolders() bool {
	if s.d.Attempts != nil {
		return false
	}
	var probes []Step
	for _, b := range s.holders() {
		if seen := b.Resource.Sighting; seen.ByProbe() && !b.Resource.Content {
			probes = append(probes, seen)
		}
	}
	if probes == nil {
		return false
	}
	s.Refusals = Only(slices.MinFunc(probes, func(a, b Step) int { return a.order() - b.order() }))
	s.problem.Cause = cloud.InUse
	s.findBlockers()
	if s.Reason != NeverDeleted {
		return false
	}
	s.Unrefused, s.d.Outcome = true, verdict.Blocked
	return true
}
