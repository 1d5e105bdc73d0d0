package rules

import (
	"cmp"
	"fmt"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
)

// The rules here are about how the client waits.

var operationNotPolled = Rule{
	Name:       "operation-not-polled",
	Meaning:    "The delete is accepted with an operation to poll. The client only reads the resource, which stays, and then stops. The reason never crossed the wire.",
	Severities: "Error.",
	Fault:      verdict.Undetermined,
	Expected:   "The client asks the operation for its result, which says why the resource stays.",
	Actions: []advice.Action{inspect("The operation's result settles it: it either failed for a reason, or succeeded and left the resource behind. " +
		"Destroy again under deletetrace record --probe, or look the delete up in the service's activity log.")},
	Example: []string{"DELETE securityGroups/web  202 Accepted", "GET    securityGroups/web  200 OK  ×179", "Error: context deadline exceeded"},
	Promise: cloud.ClientFollowsOperation,
	check: func(d *track.Destroy) *Finding {
		if d.Ending != track.OperationUnread {
			return nil
		}
		return found(verdict.Error, d.Reads.Unchanged.Last(), "the client stops here", fmt.Sprintf(
			"%s accepted the delete, and the resource stayed. The client read it %s%s and never asked for the operation's result, so the reason is not in this run.",
			service(d), times(d.Checks.Count), duration("in", d.Operation.Accepted.Until(d.Checks.Last))))
	},
	needsWholeRun: true,
}

var timedOutWhileDeleting = Rule{
	Name:       "timed-out-while-deleting",
	Meaning:    "The client stops waiting while the service still reports progress, or has yet to answer. Or its output shows no more than that time ran out.",
	Severities: "Warning.",
	Fault:      verdict.Undetermined,
	Expected:   "The delete finishes while the client waits.",
	Actions:    []advice.Action{raiseTimeout, reportIf("If it never goes", reportToService)},
	Example:    []string{"DELETE gateways/hub  202 Accepted", "GET    operation     200 InProgress  ×360"},
	check: func(d *track.Destroy) *Finding {
		switch last := d.LastAttempt().Request; {
		case d.Ending == track.Unanswered && last.Call.Failure != trace.NotLogged:
			f := found(verdict.Warning, last, "no answer", fmt.Sprintf("The delete was sent %s and never answered, so it may or may not have happened.", times(len(d.Attempts))))
			f.Actions = []advice.Action{inspect("Reading the resource settles it. Check the network and any proxy in between, and destroy again.")}
			return f
		case d.Ending == track.WaitedInVain:
			return waitedInVain(d)
		case d.Ending == track.StillRunning && (d.Client.Failed == trace.TimedOut || d.Client.Failed == "" && d.Client.Duration() > 0):
			return ranOutOfTime(d)
		}
		return nil
	},
	needsWholeRun: true,
}

var raiseTimeout = edit("Look at the resource later. If it has gone by then, the wait was too short, so raise it for next time:", "timeouts {\n  delete = \"2h\"\n}")

func waitAdvice(d *track.Destroy) []advice.Action {
	if d.API.Terms().SlowMeansHeld {
		return cloudAdvice(d, advice.Inspect, advice.Edit, advice.Fix, advice.Rerun)
	}
	first := raiseTimeout
	if d.Run.Program == "" {
		first = inspect("Look at the resource later. If it has gone by then, the wait was too short.")
	}
	return append(cloudAdvice(d, advice.Inspect), first)
}

func waitedInVain(d *track.Destroy) *Finding {
	accepted, last := d.Operation.Accepted, d.Checks.Last
	stopped, state := "stopped waiting", "while "+service(d)+" was still deleting the resource"
	if d.Client.Failed == trace.Interrupted {
		stopped = "was interrupted"
	}
	if d.LastSeenPending() == d.Reads.Unchanged.Last() {
		state = "and the resource was still there"
	}
	if last.Word != "" {
		state += ", in the state " + last.Word
	}
	f := found(verdict.Warning, last, "the client stops here",
		fmt.Sprintf("The client %s%s, %s.", stopped, duration("after", cmp.Or(accepted.Until(last), d.Client.Duration())), state))
	if last.Problem != nil {
		f.Summary += " It said " + quote(d, last)
	}
	if done := d.ReportedDone(); done.Happened() {
		f.Summary += fmt.Sprintf(" A probe saw the delete finish%s.", duration("after", accepted.Until(done)))
	}
	f.Actions = waitAdvice(d)
	if last.FromText() {
		f.Actions = append(f.Actions, probeAction(d, "what it waits for"))
	} else if !d.API.Terms().SlowMeansHeld {
		f.Actions = append(f.Actions, reportIf("If it never goes", reportToService))
	}
	return f
}

func ranOutOfTime(d *track.Destroy) *Finding {
	a := d.Client
	f := found(verdict.Warning, d.LastStep(), "the last call for it", fmt.Sprintf("The output ends with this destroy still running%s.", duration("after", a.Duration())))
	if a.Failed != "" {
		f.Summary = fmt.Sprintf("%s ran out of time%s", client(d), duration("after", a.Duration()))
		if a.Error == "" {
			f.Summary += "."
		} else {
			f.Summary += ": " + quoted(lastClause(clientError(a)))
		}
	}
	f.Summary += " That does not show whether the delete was refused, is slow, or is done and still reads as there."
	f.Actions = append([]advice.Action{probeAction(d, "which")}, waitAdvice(d)...)
	return f
}

var deleteNotAwaited = Rule{
	Name:       "delete-not-awaited",
	Meaning:    "The client never looked at a pending delete again, and a later call failed on it.",
	Severities: blockedSeverities,
	Fault:      verdict.Client,
	Expected:   "The client waits for a delete to finish before it reports it done.",
	Actions:    []advice.Action{rerun("Run again: the first delete has probably finished by now. A pause between the two avoids it."), reportToProvider},
	Example:    []string{"DELETE networkInterfaces/web  202 Accepted", "DELETE subnets/apps           400 InUseSubnetCannotBeDeleted"},
	Promise:    cloud.ClientAwaitsDelete,
	check: func(d *track.Destroy) *Finding {
		if f := blocked(d, track.DeleteNotAwaited); f != nil {
			f.Summary = refusedFor(d, "whose delete had only been accepted, and which the client did not wait for")
			f.Remark = "the blocker was still being deleted"
			return f
		}
		if d.Clash != track.NotAwaited {
			return nil
		}
		f := found(verdict.Warning, cmp.Or(d.RefusedCreate, d.LastSeenPending()), "the delete has not finished",
			"The delete had only been accepted, and the client did not wait for it. Creating the resource again failed because it still exists.")
		f.passed = true
		if d.CreateFailed() {
			f.Severity = verdict.Error
		}
		return f
	},
}

var pollingAfterGone = Rule{
	Name:       "polling-after-gone",
	Meaning:    "The client goes on reading for 5 minutes after the resource was not found.",
	Severities: "Warning.",
	Fault:      verdict.Client,
	Expected:   "The client takes not found as the end of the delete.",
	Actions:    []advice.Action{rerun("The resource is gone. If the next destroy still lists it, take it out of the state."), reportToProvider},
	Example:    []string{"DELETE resource_instances/b3d7  202 Accepted", "GET    resource_instances/b3d7  404 Not Found  ×120"},
	check: func(d *track.Destroy) *Finding {
		// A few confirmations, or a read before a later create, are not polling.
		const fewestReads = 5
		reads := d.Reads.NotFound
		if reads.Count() < fewestReads || reads.Length() < track.LongLag || d.Operation.RunningAfterGone.Happened() || d.Client.Completed ||
			d.LongestPause(reads) > reads.Length()/2 {
			return nil
		}
		return found(verdict.Warning, reads.Last(), "already gone",
			fmt.Sprintf("The resource was gone, and the client read it %s%s.", times(reads.Count()), duration("over", reads.Length())), reads.First())
	},
}
