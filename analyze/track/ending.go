package track

import (
	"net/http"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// endingOf takes the first ending that fits.
func (t *tracker) endingOf(d *Destroy) Ending {
	switch {
	case d.Obstruction != nil && (d.Failure.Happened() || d.Outcome == verdict.Blocked):
		return Obstructed
	case d.Attempts == nil:
		return d.endingByClient()
	case d.Failure.Happened() && d.LastFailed().FailedInProgress():
		return WorkFailed
	case d.Failure.Happened():
		return Refused
	case t.hidesAbsence(d):
		return AbsenceHidden
	case d.Checks.Errors.Last().Cause().Denies() && !d.Checks.SawEnd.Happened():
		return ChecksDenied
	case d.pollsOnlyFail():
		return PollsFail
	case d.waitedOnNonTerminal():
		return NonTerminal
	case d.Outcome == verdict.StillExists:
		return Lingers
	case d.AnswersEmpty() && !d.IsGone():
		return EmptyReads
	case d.Outcome == verdict.Unfinished && !d.Operation.Accepted.Happened():
		return Unanswered
	}
	return d.endingOfWait()
}

func (d *Destroy) endingByClient() Ending {
	switch {
	case d.Unsent:
		return NeverSent
	case d.isRunning(), d.Outcome == verdict.Unfinished && d.steps == nil:
		return StillRunning
	case d.Client.Failed != "":
		return ClientFailed
	}
	return Finished
}

func (d *Destroy) waitedOnNonTerminal() bool {
	answers := d.Operation.NonTerminal
	return answers.Count() >= fewestForWaiting && answers.Length() >= d.API.Terms().GoneWithin && !d.Client.Completed
}

func (d *Destroy) endingOfWait() Ending {
	unfinished := d.Outcome == verdict.Unfinished
	switch {
	case d.Checks.SawEnd.Happened(), d.Ended(), d.Client.Completed, d.containerWent(d.Operation.Accepted.startedBefore):
		return Finished
	case unfinished && d.Client.Failed == trace.OtherError && d.stoppedOnProgress():
		return UnexpectedState
	case !d.gaveUpWaiting():
		return Finished
	case d.MayBeMisled():
		return Misled
	case unfinished && d.ignoredOperation():
		return OperationUnread
	}
	return WaitedInVain
}

// gaveUpWaiting reports whether the client was waiting, by its checks or by its own word.
func (d *Destroy) gaveUpWaiting() bool {
	if d.Outcome == verdict.Unfinished && d.Checks.Count >= fewestForWaiting {
		return true
	}
	return d.Client.wasCutShort() && d.Checks.Last.Happened() && !d.Operation.NotFound.Happened()
}

// ignoredOperation reports whether nobody polled an operation that could have said why the resource stays as it was.
func (d *Destroy) ignoredOperation() bool {
	op := &d.Operation
	return op.CanBePolled() && !d.Checks.LastPoll.Happened() && !op.Seen && d.LastSeenPending() == d.Reads.Unchanged.Last()
}

// failedOnSuccess reports whether the client failed although all that it was told was success.
func (t *tracker) failedOnSuccess(d *Destroy) bool {
	a, checks := d.Client, &d.Checks
	switch {
	case a.Failed == "", a.Failed == trace.Interrupted, !d.WentThrough():
		return false
	case !checks.SawEnd.Happened() && (a.Failed == trace.TimedOut || !d.Operation.Accepted.Happened()):
		return false
	case d.Cleared.ByProbe(), t.lastUnmatched.After(d.First()), a.failedOnWire:
		return false // the last that it heard was a failure, or may have been
	}
	return !checks.Last.answered(cloud.NoAnswer)
}

// stoppedOnProgress reports whether the client's last check showed the delete under way: by a state that
// says so, or by a new one that its error names.
func (d *Destroy) stoppedOnProgress() bool {
	last, before := d.Checks.Last, d.Reads.Before
	if !last.Happened() {
		return d.Operation.Running.Last().Cause() == cloud.AlreadyDeleting
	}
	if last != d.Reads.Unchanged.Last() {
		return last == d.Operation.Running.Last()
	}
	isNew := !before.Happened() || before.Word != last.Word
	return d.Operation.Running.Happened() && isNew && hasWord(d.Client.Error, last.Word) || d.stoppedAtOnce()
}

// stoppedAtOnce reports whether the client failed on the state that its first read showed, before the delete
// could change it.
func (d *Destroy) stoppedAtOnce() bool {
	last := d.Checks.Last
	if d.Checks.Count != 1 || last != d.Reads.Unchanged.Last() || last.FromText() {
		return false
	}
	quotesState := d.Client.Failed == trace.OtherError && hasWord(d.Client.Error, "'"+last.Word+"'")
	return quotesState && last.State == cloud.Live && d.Operation.Accepted.Until(last) < settlingTime
}

// MayBeMisled reports whether the client stopped polling at the first answer that it could mistake for the result,
// and not for lack of time.
func (d *Destroy) MayBeMisled() bool {
	return d.Operation.firstMalformed.Happened() && d.Checks.LastPoll == d.Operation.firstMalformed && !d.Client.wasCutShort()
}

func (a *Address) wasCutShort() bool {
	return a.Failed == trace.TimedOut || a.Failed == trace.Interrupted
}

// AnswersEmpty leaves out an API, or a log, that never had a body to show.
func (d *Destroy) AnswersEmpty() bool {
	last, before := d.Reads.Unchanged.Last(), d.Reads.Before
	return last.has(cloud.EmptyBody) && !before.has(cloud.EmptyBody) && !d.Operation.Done.Happened() && !d.Failure.Happened()
}

// ContainerWentBefore reports whether a container's delete had begun, which takes all beneath it along.
func (d *Destroy) ContainerWentBefore(s Step) bool { return d.containerWent(s.After) }

func (d *Destroy) containerWent(when func(accepted Step) bool) bool {
	for container := range d.Target.containers {
		if other := container.LastDestroy(); other != nil && other.Operation.Accepted.Happened() && when(other.Operation.Accepted) {
			return true
		}
	}
	return false
}

func (d *Destroy) pollsOnlyFail() bool {
	errors := d.Checks.Errors
	if d.RoleOf(errors.Last()) != verdict.RolePoll || d.ReportedDone().Happened() {
		return false
	}
	return errors.Last().Cause() == cloud.Rejected || errors.Last().Cause() == cloud.Internal && errors.Count() >= fewestErrors
}

func (t *tracker) hidesAbsence(d *Destroy) bool {
	errors, before := d.Checks.Errors, d.Reads.Before
	if d.RoleOf(errors.Last()) != verdict.RoleRead || d.IsGone() || d.ContainerWentBefore(errors.Last()) {
		return false
	}
	if errors.Last().Call.Status != http.StatusForbidden {
		return errors.Last().Cause() == cloud.Internal && errors.Count() >= fewestErrors && (before.Happened() || d.Operation.Done.Happened())
	}
	// A destroy can take away the very role that it runs under.
	revoked := slices.ContainsFunc(latest(t.enablers[anything]), func(other *Destroy) bool {
		return other.Operation.Accepted.After(before) && errors.Last().After(other.Operation.Accepted)
	})
	return errors.Last().Cause() == cloud.Denied && before.Happened() && !revoked && !d.API.Terms().DeniesWhatIsAbsent
}
