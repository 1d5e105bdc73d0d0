package track

import (
	"cmp"
	"sort"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// The methods here move a destroy on by one step. They take steps in order.

func (d *Destroy) attempted(s Step, role verdict.Role) {
	defer d.record(s, role)
	d.Attempts = append(d.Attempts, Attempt{Request: s})
	switch {
	case s.Cause() == cloud.AlreadyDeleting:
		if !d.isUnderWay() {
			d.restart(s)
			extend(&d.Operation.Running, s)
		}
	case s.Answer == cloud.Refused, s.Answer == cloud.OK && s.Progress == cloud.Failed:
		// Refusing to delete what is already on its way out takes nothing back.
		if !d.isUnderWay() && !d.IsGone() {
			d.fail(s)
		}
	case s.Answer == cloud.NotFound:
		d.markGone(s)
	case s.Answer == cloud.OK:
		d.accepted(s)
	}
}

func (d *Destroy) accepted(s Step) {
	isBack := d.Reads.Returned.Happened() && !d.IsGone()
	worksAgain := d.Reads.Lingering.Happened() && s.Progress == cloud.Running
	if !d.isUnderWay() || isBack || worksAgain {
		d.restart(s)
	}
	d.noteHold(s)
	if s.Progress == cloud.Succeeded && s.State != cloud.Deleting {
		d.markDone(s)
	}
	if s.State.Absent() {
		d.markGone(s)
	}
}

// restart begins a new wait, which the earlier results say nothing about.
func (d *Destroy) restart(accepted Step) {
	op, reads := &d.Operation, &d.Reads
	d.clearFailure(accepted)
	if reads.Lingering.Count() > 1 {
		reads.Outlived, reads.OutlivedDone = reads.Lingering, op.Done
	}
	d.clearDone()
	op.Accepted = accepted
	op.Running, reads.Unchanged, d.Checks.Errors = nil, nil, nil
	if !d.IsGone() {
		reads.FirstGone, reads.StaleListing = Step{}, nil
	}
}

// attemptOf returns the attempt to which a failure belongs: its own, or the one whose work failed.
func (d *Destroy) attemptOf(failure Step) *Attempt {
	for _, request := range []Step{failure, d.Operation.Accepted} {
		i := sort.Search(len(d.Attempts), func(i int) bool { return d.Attempts[i].Request.After(request) }) - 1
		if i >= 0 && d.Attempts[i].Request == request {
			return &d.Attempts[i]
		}
	}
	return &d.Attempts[len(d.Attempts)-1]
}

func (d *Destroy) fail(s Step) {
	d.attemptOf(s).Failure = s
	d.Failure, d.Cleared = s, Step{}
	d.Checks.AfterFailure = nil
}

func (d *Destroy) clearFailure(s Step) {
	if d.Failure.Happened() {
		d.Failure, d.Cleared = Step{}, s
	}
}

// retractFailure takes back a failure that proved to be a bad answer, and not the operation's result.
func (d *Destroy) retractFailure() {
	d.attemptOf(d.Failure).Failure = Step{}
	d.Failure = Step{}
}

// failedOnCheck reports whether the failure came from a poll or a read, and not from a request.
func (d *Destroy) failedOnCheck() bool {
	return d.Failure.Happened() && d.attemptOf(d.Failure).Request != d.Failure
}

func (d *Destroy) markDone(s Step) {
	d.Operation.Done = cmp.Or(d.Operation.Done, s)
	d.Checks.noteEnd(s)
}

func (d *Destroy) clearDone() {
	d.Operation.Done, d.Checks.SawEnd, d.Reads.Lingering = Step{}, Step{}, nil
}

func (d *Destroy) markGone(s Step) {
	pollFailed := d.failedOnCheck() && d.Failure.Answer == cloud.Refused && d.Failure.Cause() == cloud.Internal
	if pollFailed && s.Action != cloud.Delete {
		d.retractFailure() // the 5xx was the poll's own
	}
	d.clearFailure(s)
	d.Reads.noteGone(s)
	d.Checks.noteEnd(s)
}

func (reads *Reads) noteGone(s Step) {
	extend(&reads.Gone, s)
	reads.FirstGone = cmp.Or(reads.FirstGone, s)
	reads.Held = Step{}
}

// noteHold keeps what a resource that is being deleted says it waits for. A listing may leave that out.
func (d *Destroy) noteHold(s Step) {
	if s.Cause() == cloud.Finalizer {
		d.Reads.Held = s
	} else if s.Action == cloud.Read {
		d.Reads.Held = Step{}
	}
}

func (checks *Checks) noteEnd(s Step) {
	if !s.ByProbe() {
		checks.SawEnd = cmp.Or(checks.SawEnd, s)
	}
}

// noteCheck notes a poll or read, and reports whether it is evidence of anything.
func (d *Destroy) noteCheck(s Step) bool {
	informs := s.Answer == cloud.OK || s.Answer == cloud.NotFound
	if s.has(cloud.NonTerminalEnd) {
		extend(&d.Operation.NonTerminal, s)
	} else if informs && !s.ByProbe() {
		d.Operation.NonTerminal = nil
	}
	if s.ByProbe() {
		return informs
	}
	if checks := &d.Checks; d.Operation.Accepted.Precedes(s) {
		checks.Last = s
		checks.Count++
		if s.Answer == cloud.Refused {
			extend(&checks.Errors, s)
		} else if informs {
			checks.Errors = nil
		}
	}
	return s.Answer != cloud.NoAnswer
}

func (d *Destroy) created(s Step) {
	if d.Failure.Happened() && d.LastAttempt().Request.Precedes(s) {
		return // the resource never went, so this is an update
	}
	d.record(s, verdict.RoleCreate)
	switch s.Answer {
	case cloud.Refused:
		d.RefusedCreate = s
	case cloud.OK, cloud.NoAnswer:
		d.Recreated, d.endedBy = s, s.order()
	}
}
