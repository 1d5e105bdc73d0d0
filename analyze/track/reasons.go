package track

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
)

// This file says what became of each thing that could be in the way.

// settlingTime is how long after a blocker's delete refusals still count as part of a race with it.
const settlingTime = 30 * time.Second

func (s *search) reasonOf(b Blocker) Reason {
	d, other, refusals := s.d, b.Destroy, s.Refusals
	switch {
	case other == nil:
		return s.reasonOfUndeleted(b)
	case b.IsGuess() && (s.holdEachOther(b) || d.Cleared.Happened() && other.First().After(d.Cleared)):
		return UnknownBlocker // it may wait for the target, or the target went while it was still there
	case s.holdEachOther(b):
		return NeverDeleted
	case s.isKeptAfterDelete(b):
		return SoftDeleted
	case !other.InTraffic() || refusals.First().FromText() && !d.Unsent:
		return s.reasonByClient(other.Client)
	case other.Checks.SawEnd.Precedes(refusals.First()), s.outlasts(other.ReportedDone()):
		return AlreadyDeleted
	case !other.wasAbandonedBefore(refusals.First()) && (!other.Client.EndedBefore(d.Client) || other.Failure.Happened()):
		return DeletedLater
	case b.Link != Named && b.Link != Owns && !d.Cleared.Happened() && refusals.Length() >= settlingTime:
		return UnknownBlocker // waiting did not help, and nothing says that this one is why
	}
	return DeleteNotAwaited
}

// outlasts reports whether the refusals never cleared, and went on for so long after a blocker's delete that the
// order of the two is not why.
func (s *search) outlasts(done Step) bool {
	return !s.d.Cleared.Happened() && (done.Precedes(s.Refusals.First()) || done.Until(s.Refusals.Last()) >= settlingTime)
}

// isKeptAfterDelete reports whether a blocker that the run deleted is in the way because it can be restored.
func (s *search) isKeptAfterDelete(b Blocker) bool {
	other := b.Destroy
	softly := other.Reads.Gone.First().shows() == cloud.SoftDeleted
	if s.problem.Cause == cloud.Reserved {
		return (other.ReportedDone().Happened() || other.Client.Completed) && (b.Link == Named || softly || !other.IsGone())
	}
	return s.problem.Cause == cloud.NotEmpty && softly && !b.Resource.Content
}

// holdEachOther reports whether the blocker is refused in its turn, and the target refers to it or is named for
// that. No order of deletes mends this.
func (s *search) holdEachOther(b Blocker) bool {
	failure := b.Destroy.Failure
	if failure.Cause() != cloud.InUse || s.d.Cleared.Happened() {
		return false
	}
	if failure.Problem.Blockers == nil {
		return s.d.Target.RefersTo(b.Resource)
	}
	return slices.ContainsFunc(failure.Problem.Blockers, func(m cloud.Mention) bool { return s.anyIs(m.Keys, s.d.Target) })
}

// reasonByClient goes by the order of the client's progress lines, where the traffic of either is not known.
func (s *search) reasonByClient(other *Address) Reason {
	own := s.d.Client
	switch {
	case !other.Completed:
		return DeletedLater
	case other.EndedBefore(own), !own.StartIsShown(), !s.d.Cleared.Happened() && own.End-other.End >= settlingTime:
		return AlreadyDeleted
	}
	return DeletedLater
}

// wasAbandonedBefore reports whether the client had stopped checking on this pending delete for good.
func (d *Destroy) wasAbandonedBefore(s Step) bool {
	return d.Operation.Accepted.Precedes(s) && (!d.Failure.Happened() || d.Failure.ByProbe()) &&
		!d.Checks.Last.Happened() && !d.Run.Gaps
}

func (s *search) reasonOfUndeleted(b Blocker) Reason {
	sighting := b.lastSighting()
	switch {
	case sighting.shows().Absent():
		return s.reasonOfAbsent(b, sighting)
	case s.isSurelyInTheWay(b, sighting):
		return NeverDeleted
	}
	return UnknownBlocker
}

// isSurelyInTheWay weighs a blocker that the run neither deletes nor finds gone.
func (s *search) isSurelyInTheWay(b Blocker, sighting Step) bool {
	// An error's text has no place among the calls, but any probe comes after it.
	first := s.Refusals.First()
	seenSince := !first.After(sighting) || sighting.ByProbe() && first.FromText()
	switch {
	case s.problem.ClearsItself:
		return false
	case b.Link == Holds && seenSince:
		return true
	case s.run.Gaps:
		return false // its delete may be in a gap
	case b.Link == Named:
		return true
	case s.d.Cleared.Happened(), !sighting.Happened():
		return false
	}
	fillsIt := b.Link == Inside && s.problem.Cause == cloud.NotEmpty
	return seenSince || b.Link == Holds || fillsIt || s.problem.BlockerKinds != nil
}

// lastSighting leaves out an answer that the resource was absent, if it has been created since.
func (b Blocker) lastSighting() Step {
	r := b.Resource
	if r == nil || r.Sighting.shows().Absent() && r.LastWrite.After(r.Sighting) {
		return Step{}
	}
	return r.Sighting
}

// reasonOfAbsent covers a blocker that the run found gone without deleting it.
func (s *search) reasonOfAbsent(b Blocker, sighting Step) Reason {
	switch last := s.Refusals.Last(); {
	case sighting.State == cloud.SoftDeleted && s.problem.Cause == cloud.Reserved:
		return SoftDeleted
	case sighting.ByProbe() && last.FromText(): // it may have gone since the error
	case b.Link == Named && sighting.Answer == cloud.NotFound && sighting.Precedes(last):
		return AlreadyDeleted
	}
	return UnknownBlocker
}

// lagExplains reports whether a deleted resource that no message names can fairly be taken as the cause.
// Something that the run never saw may be in the way instead, and then the service is not at fault.
func (s *search) lagExplains(b Blocker) bool {
	switch {
	case b.Link == Named || b.Link == Owns || s.d.Cleared.Happened():
		return true
	case b.Link == Inside && s.d.Unsent:
		return true // the provider's own listing still held it
	case b.Link == Inside, b.Resource.Ends != nil:
		return false
	case b.Link == OfTheKind || s.problem.BlockerKinds != nil:
		return s.Suspects == nil
	case b.Destroy.API.Service != s.d.API.Service:
		return true // it held the target through interfaces of its own, which are known to outlive it
	}
	return s.Suspects == nil && !s.d.Target.Group && b.Destroy.Settled().Until(s.Refusals.Last()) <= LongLag
}
