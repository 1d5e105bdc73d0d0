package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

// left lists what is still there after the run, once for each address.
func left(run *track.Run) []verdict.Left {
	destroys := slices.Clone(run.Destroys)
	slices.SortStableFunc(destroys, func(a, b *track.Destroy) int { return cmp.Compare(b.Sequence.Severity(), a.Sequence.Severity()) })
	var failed, others []verdict.Left
	listed := map[*track.Address]bool{}
	for _, d := range destroys {
		s, a := d.Sequence, d.Client
		why, reason := whyLeft(d, s)
		if why == "" || a.Started && listed[a] {
			continue
		}
		listed[a] = true
		item := verdict.Left{Unit: a.Unit, Address: a.Text, Resource: s.Resource, Why: why, Reason: reason, Sequence: s}
		if why == verdict.DestroyFailed {
			failed = append(failed, item)
		} else {
			others = append(others, item)
		}
	}
	for _, a := range run.Addresses {
		item := verdict.Left{Unit: a.Unit, Address: a.Text, Resource: a.ID}
		switch {
		case a.Started || run.Live:
			continue
		case a.Forgotten:
			item.Why, item.Reason = verdict.Kept, keptReason
		case a.Planned && failed != nil:
			item.Why, item.Reason = verdict.NotAttempted, "not attempted"
		default:
			continue
		}
		others = append(others, item)
	}
	return append(failed, others...)
}

const keptReason = "left the state without being deleted"

func whyLeft(d *track.Destroy, s *verdict.Sequence) (verdict.Why, string) {
	there := !d.WentThrough()
	switch a := d.Client; {
	case d.InProgress || d.Ended() && a.Failed == "":
	case a.Failed != "" && !there && d.Run.Program == "":
		return verdict.DestroyFailed, "gone, though the client failed"
	case a.Failed != "" && !there && !d.ReportedDone().Happened():
		return verdict.DestroyFailed, "delete accepted, result unknown"
	case a.Failed != "" && !there:
		return verdict.DestroyFailed, "deleted, but still in the state"
	case a.Failed != "", there && !a.Completed && s.Severity() > verdict.Info:
		return verdict.DestroyFailed, failureReason(d)
	case there && s.Severity() > verdict.Info, d.Ending == track.NeverSent:
		return verdict.Kept, keptReason
	case s.Scheduled:
		return verdict.Scheduled, "scheduled for deletion, and can be restored"
	}
	return "", ""
}

var causeWords = map[cloud.Cause]string{
	cloud.Denied: "denied", cloud.Unauthenticated: "not signed in", cloud.Internal: "server error",
	cloud.Throttled: "throttled", cloud.Busy: "busy", cloud.Unreachable: "service not reached",
}

func failureReason(d *track.Destroy) string {
	switch {
	case d.Ending == track.Obstructed:
		return obstructionReason(d.Obstruction)
	case d.Ending == track.ChecksDenied:
		return "denied"
	case causeWords[d.Failure.Cause()] != "":
		return causeWords[d.Failure.Cause()]
	case d.Failure.Happened() && d.Failure.Code() != "":
		return d.Failure.Code()
	case d.Outcome == verdict.StillExists:
		return "reported deleted, and still there"
	case d.Client.Failed == trace.Interrupted:
		return "interrupted"
	case d.Client.Failed == trace.TimedOut:
		return "timed out"
	}
	return string(d.Outcome)
}

func obstructionReason(o *track.Obstruction) string {
	switch last := o.Refusals.Last(); {
	case last.Cause() == cloud.Policy:
		return "forbidden by a policy"
	case o.Reason == track.Protected:
		return "protected"
	case o.Reason == track.Finalizers && len(o.Blockers) > 0 && o.Blockers[0].Link != track.Enables:
		return "waits for " + o.Blockers[0].Title()
	case o.Reason == track.Finalizers:
		return "held by " + cmp.Or(printable.List(last.Problem.Finalizers), "a finalizer")
	case o.Reason == track.AccessRemoved:
		return "needed " + o.Blockers[0].Title()
	case o.Reason == track.ContentsDenied:
		return "its contents may not be deleted"
	case len(o.Blockers) > 1:
		return fmt.Sprintf("held by %s and %d more", o.Blockers[0].Title(), len(o.Blockers)-1)
	case len(o.Blockers) == 1:
		return "held by " + o.Blockers[0].Title()
	case last.Cause() == cloud.NotEmpty:
		return "not empty"
	}
	return "in use"
}
