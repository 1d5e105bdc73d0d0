package track

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// The methods here move a destroy on by a poll of its operation, or a read of its resource.

func (d *Destroy) polled(s Step, byStatus bool) {
	defer d.record(s, verdict.RolePoll)
	op := &d.Operation
	if !s.ByProbe() {
		d.Checks.LastPoll = s
	}
	if !d.noteCheck(s) {
		return
	}
	if s.Progress == cloud.Running && op.Done.Precedes(s) && op.Done.Action == cloud.Delete && op.Done != op.Accepted {
		d.clearDone() // a repeated delete found nothing more to do, and the first still runs
	}
	if op.Done.Happened() {
		return
	}
	progress := d.progressOf(s, byStatus)
	if s == op.Malformed && !s.ByProbe() {
		op.firstMalformed = cmp.Or(op.firstMalformed, s)
	}
	if progress != cloud.NoProgress {
		d.progressed(s, progress)
	}
}

// progressOf returns what a poll says of the operation, and notes an answer that is not in order.
func (d *Destroy) progressOf(s Step, byStatus bool) cloud.Progress {
	op := &d.Operation
	lacksStatus := byStatus && s.has(cloud.NoStatus)
	switch {
	case s.Answer == cloud.NotFound && s.Progress != cloud.Failed:
		if !s.ByProbe() && !d.Failure.Happened() {
			extend(&op.NotFound, s)
		}
		return cloud.NoProgress
	case s.Answer == cloud.Refused && (lacksStatus || s.faultsThePoll()):
		return cloud.NoProgress
	case lacksStatus && s.Progress == cloud.Succeeded:
		op.Malformed = s
		return cloud.NoProgress
	case s.has(cloud.NoStatus) && s.State == cloud.DeleteFailed && !d.wasFailedBefore():
		return cloud.Failed // the Location answers with the resource
	}
	runsWithOK := !byStatus && s.Progress == cloud.Running && s.Call.Status == http.StatusOK
	if d.API.Terms().StrictOperations && (runsWithOK || s.has(cloud.NoReason)) {
		op.Malformed = s
	}
	return s.Progress
}

// faultsThePoll reports whether an error is about the request for an operation, and says nothing of the delete.
func (e *Event) faultsThePoll() bool {
	return e.Cause().Denies() || e.Cause() == cloud.Throttled || e.has(cloud.BadURL)
}

func (d *Destroy) progressed(s Step, progress cloud.Progress) {
	op := &d.Operation
	op.Seen = true
	// An operation's own answer outranks an error from its Location, and the resource's state.
	if d.failedOnCheck() && (d.Failure.Answer == cloud.Refused || d.Failure.State == cloud.DeleteFailed) {
		d.retractFailure()
	}
	switch progress {
	case cloud.Running:
		extend(&op.Running, s)
		if s.State == cloud.Gone && !d.IsGone() {
			d.Reads.noteGone(s) // its word is "Deleted", which does not end an operation
		}
		if d.Reads.Gone.First().Precedes(s) {
			extend(&op.RunningAfterGone, s)
		}
	case cloud.Succeeded:
		d.markDone(s)
		if s.Action == cloud.Poll && s.State == cloud.Gone {
			d.markGone(s)
		}
	case cloud.Failed:
		d.Checks.Errors = nil
		if !d.Failure.Happened() && !d.IsGone() {
			d.fail(s)
		}
	}
}

func (d *Destroy) observed(s Step) {
	role := verdict.RoleRead
	if s.Action != cloud.Read {
		role = verdict.RoleList
	}
	defer d.record(s, role)
	if !d.noteCheck(s) {
		return
	}
	reads, accepted, last := &d.Reads, d.Operation.Accepted, d.LastAttempt().Request
	if s.isClientRead() && s.overlaps(last) && last.Answer != cloud.NoAnswer {
		reads.Overlapping = cmp.Or(reads.Overlapping, s)
	}
	switch {
	case s.State.Absent():
		d.markGone(s)
		if s.Answer == cloud.NotFound && !s.ByProbe() {
			extend(&reads.NotFound, s)
		}
	case !s.State.Present(): // it shows nothing
	case last.Singleton && s.State == cloud.Live: // it was reset to its defaults
	case d.IsGone() && !reads.Gone.First().Precedes(s): // it may be older than the answer that it is gone
	case d.IsGone() && s.Action == cloud.Listed && reads.FirstGone.Answer == cloud.NotFound:
		extend(&reads.StaleListing, s)
	case d.IsGone() || reads.Returned.First().After(accepted):
		extend(&reads.Returned, s)
		reads.GoneBeforeReturn = cmp.Or(reads.GoneBeforeReturn, reads.Gone.Last())
		reads.Gone, reads.NotFound = nil, nil
	case accepted.Precedes(s), d.Failure.Precedes(s):
		d.noteHold(s)
		if d.Failure.Happened() {
			d.stillThereAfterFailure(s)
		} else {
			d.stillThere(s)
		}
	}
}

func (d *Destroy) stillThereAfterFailure(s Step) {
	byState := d.Failure.State == cloud.DeleteFailed
	switch {
	case byState && s.State == cloud.Deleting:
		d.retractFailure()
		extend(&d.Operation.Running, s)
	case byState && d.Failure.Cause() == cloud.Rejected && s.Cause() != cloud.Rejected:
		d.fail(s) // a later read, as of a stack's events, gives the reason
	case !s.ByProbe():
		extend(&d.Checks.AfterFailure, s)
	}
}

func (d *Destroy) stillThere(s Step) {
	op := &d.Operation
	// Such an answer may only have meant that work had begun.
	doneByRequest := op.Done.Happened() && op.Done.Action == cloud.Delete
	doneWhileDeleting := op.Done.shows() == cloud.Deleting
	switch {
	case d.showsNewFailure(s) && (!op.Done.Happened() || doneByRequest):
		op.Done = Step{}
		d.fail(s)
	case s.State == cloud.Deleting && (doneByRequest || doneWhileDeleting) && !d.Reads.Lingering.Happened():
		d.clearDone()
		extend(&op.Running, s)
	case op.Done.Precedes(s):
		extend(&d.Reads.Lingering, s)
	case s.State == cloud.Deleting:
		extend(&op.Running, s)
	default:
		extend(&d.Reads.Unchanged, s)
	}
}

// showsNewFailure reports whether a read shows a failed state that this delete brought about.
func (d *Destroy) showsNewFailure(s Step) bool {
	if s.State != cloud.DeleteFailed || d.wasFailedBefore() {
		return false
	}
	// A state that says only that something failed may be old, unless a read has shown another.
	return !s.has(cloud.FailedAtAnything) || d.Reads.Before.showsUnfailedState() ||
		slices.ContainsFunc(latest(d.steps), shownStep.showsUnfailedState)
}

// wasFailedBefore reports whether a failed state could be left over from before the delete.
func (d *Destroy) wasFailedBefore() bool {
	return d.Reads.Before.shows() == cloud.DeleteFailed && !d.Operation.Running.Happened()
}

func (s Step) showsUnfailedState() bool {
	return s.Happened() && s.isRead() && s.Word != "" && s.State != cloud.DeleteFailed
}
