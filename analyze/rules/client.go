package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
)

// The rules here compare what the client reported with what the service answered.

var failureIgnored = Rule{
	Name:       "failure-ignored",
	Meaning:    "The client reports a destruction although the last attempt was refused or failed, so a live resource has left the state. Or it waits on after being told that the delete failed.",
	Severities: "Error.",
	Fault:      verdict.Client,
	Expected:   "The client retries a failed delete, or reports its error.",
	Actions:    []advice.Action{rerun("The resource is still there. Import it if it has left the state, mend what the error names, and destroy again."), reportToProvider},
	Example:    []string{"DELETE endpoints/09f8  200 unsuccessful", "GET    endpoints/09f8  200 available  ×60"},
	Outranks:   []*Rule{&operationFailed, &deleteRejected, &gaveUpOnTransient},
	check: func(d *track.Destroy) *Finding {
		failure, after := d.Failure, d.Checks.AfterFailure
		if !failure.Happened() || failure.ByProbe() || d.Run.Gaps {
			return nil
		}
		reason := " with " + quote(d, failure)
		if d.Ending == track.Obstructed {
			reason = " (" + code(failure) + ")." // the finding on what was in the way has the rest
		}
		switch {
		// A provider may try to detach something first, and not mind if that fails.
		case d.Client.Completed && failure.After(d.Client.LastAccepted):
			f := found(verdict.Error, failure, "failure ignored", fmt.Sprintf(
				"%s reported the resource destroyed, and so dropped it from the state, but the last attempt to delete it had failed%s", client(d), reason))
			f.Actions = []advice.Action{importAgain(d), reportToProvider}
			return f
		case d.LastFailed().FailedInProgress() && after.Count() > 2 && failure.Until(after.Last()) >= hangTime && !d.Run.Live:
			f := found(verdict.Error, failure, "failure ignored", fmt.Sprintf(
				"%s said that the delete failed%s The client went on waiting for it%s.", service(d), reason, duration("for", failure.Until(after.Last()))), after.Last())
			f.Actions = []advice.Action{rerun("Mend what the error names, and destroy again."), reportToProvider}
			return f
		}
		return nil
	},
}

var successReportedAsFailure = Rule{
	Name:       "success-reported-as-failure",
	Meaning:    "The client reports an error for a delete that the service accepted or finished, or for a resource that is already gone.",
	Severities: "Error.",
	Fault:      verdict.Client,
	Expected:   "The provider takes the service's success as success.",
	Actions:    []advice.Action{rerun("Destroy again: it should find the resource gone."), reportToProvider},
	Example:    []string{"DELETE apis/orders  202 Accepted", "Error: unexpected status 202"},
	check: func(d *track.Destroy) *Finding {
		answer, said := cmp.Or(d.Checks.SawEnd, d.Operation.Accepted), "finished the delete"
		switch {
		case d.Ending != track.FailedOnSuccess && d.Ending != track.UnexpectedState:
			return nil
		case d.Ending == track.UnexpectedState && d.Checks.Last.Happened():
			answer, said = d.Checks.Last, "was still working on the delete"
			if !d.Operation.Running.Happened() {
				said = "had accepted the delete, and the state had yet to change"
			}
		case answer.Cause() == cloud.AlreadyDeleting:
			said = "was already deleting the resource"
		case !d.Checks.SawEnd.Happened():
			said = "accepted the delete"
		case answer == d.Reads.FirstGone:
			said = "said the resource was gone"
		}
		status := ""
		if answer.Call.Status != 0 && answer.Word == "" {
			status = fmt.Sprint(answer.Call.Status)
		}
		if sign := strings.Join(strings.Fields(status+" "+answer.Code()+" "+answer.Word), " "); sign != "" {
			said += " (" + sign + ")"
		}
		f := found(verdict.Error, answer, "not an error", fmt.Sprintf("%s %s, but the client reported an error.", service(d), said))
		if d.Client.Error != "" && (!answer.FromText() || !strings.HasSuffix(said, ")")) {
			f.Summary = strings.TrimSuffix(f.Summary, ".") + ": " + quoted(clientError(d.Client))
		}
		f.Summary += explanation(answer)
		switch {
		case answer.Answer != cloud.NotFound || !answer.FromText():
		case isCommandLine(d) && explanation(answer) == "":
			// To fail on what is not there is what such a tool is meant to do.
			f.Fault, f.Summary = verdict.Undetermined, service(d)+" found no such resource: "+quote(d, answer)
			f.Actions = []advice.Action{inspect("Check the name, and the account and the place in which the command looked. If those are right, it is gone already, and nothing is left to do.")}
		case isAddressable(d):
			f.Actions = []advice.Action{removeFromState(d, "Destroy again. If it fails the same way, and you have checked that the resource is gone, take it out of the state"+inUnit(d)+":"), reportToProvider}
		}
		return f
	},
	lastResort: true,
}

// isCommandLine reports whether the client is the cloud's own command-line tool.
func isCommandLine(d *track.Destroy) bool {
	return slices.ContainsFunc(d.Cloud().Logs.Tools, func(tool cloud.Tool) bool { return tool.Name == d.Run.Client })
}

var deleteNeverSent = Rule{
	Name:       "delete-never-sent",
	Meaning:    "The client reports a destruction, and a complete recording holds no write to that resource.",
	Severities: "Info.",
	Fault:      verdict.Client,
	Expected:   "A resource that the client reports destroyed has been deleted or reset.",
	Actions: []advice.Action{
		inspect("Some resources are only forgotten, by design or by a setting: see the resource's documentation. If this one should be gone, delete it by hand."),
	},
	Example: []string{"GET policies/audit  200 OK", "Destruction complete after 0s"},
	check: func(d *track.Destroy) *Finding {
		if d.Ending != track.NeverSent {
			return nil
		}
		return found(verdict.Info, track.Step{}, "", client(d)+" reported the resource destroyed, and sent no request that changes it.", d.Reads.Before)
	},
}

var destroyFailed = Rule{
	Name:       "destroy-failed",
	Meaning:    "The client reports a failed destroy, and no more specific rule explains it.",
	Severities: "Error.",
	Fault:      verdict.Undetermined,
	Expected:   "The destroy completes.",
	Actions:    []advice.Action{inspect("To learn which call fails, destroy again under deletetrace record --probe.")},
	Example:    []string{"POST groups/workers/drain  200 OK", "GET  groups/workers        200 OK  ×60", "Error: waiting for drain: timeout"},
	check: func(d *track.Destroy) *Finding {
		a, last := d.Client, d.LastStep()
		if a.Failed == "" {
			return nil
		}
		if refusedAs(d, cloud.Unreachable) {
			f := found(verdict.Error, track.Step{}, "", "The client could not reach the service: "+quote(d, d.Failure))
			f.Actions = remedy(d, inspect("Check that the endpoint still exists and can be reached from here, and destroy again."))
			return f
		}
		f := found(verdict.Error, last, "the last call for it", client(d)+" "+failedWords(a))
		switch {
		case a.Failed == trace.Interrupted:
			f.Actions = []advice.Action{rerun("Destroy again.")}
			return f
		case a.MisreadAnswer() && !d.Run.HasTraffic:
			f.Summary += " That is no refusal: an answer came, and the client could not decode it. The delete may have gone through."
			f.Actions = []advice.Action{
				rerun("Destroy again, which first looks whether the resource is gone."),
				inspect("If it fails the same way, see what the answer is, by destroying under deletetrace record."),
			}
			return f
		case stoppedOnLiveState(d):
			f.Summary += " That is no refusal: the provider's wait stopped at a read that showed the state " + d.Checks.Last.Word +
				", which it does not expect. The service may only have been slow to begin."
			f.Actions = []advice.Action{
				rerun("Destroy again, which first looks whether the resource is gone."),
				probeAction(d, "whether the delete ever begins"), reportIf("If the resource went by itself", reportToProvider),
			}
			return f
		case last.Happened() && !d.InTraffic() && d.Run.SawEverything():
			f.Summary += " It never sent a delete for the resource."
		case !last.Happened() && d.Run.Complete:
			f.Summary += " It sent no request for the resource, so the provider failed by itself."
		}
		// What holds the resource is beside the point of an error that tells of something else.
		if d.Run.HasTraffic || a.Error == "" || a.Failed == trace.TimedOut || strings.Contains(strings.ToLower(a.Error), "wait") {
			f.Actions = cloudAdvice(d, advice.Fix, advice.Inspect)
		}
		if d.Run.HasTraffic {
			f.Actions = append(f.Actions, followError, reportIf("If it names neither", reportToProvider))
		} else if len(f.Actions) == 0 {
			f.Actions = []advice.Action{followError, probeAction(d, "which call fails")}
		} else {
			f.Actions = append(f.Actions, probeAction(d, "which call fails"))
		}
		return f
	},
	lastResort:   true,
	certainEarly: true,
}

// stoppedOnLiveState reports whether output with no traffic tells of a wait that broke off at a resource in service.
func stoppedOnLiveState(d *track.Destroy) bool {
	read := d.Checks.Last
	return !d.Run.HasTraffic && d.Client.Failed == trace.OtherError && read.FromText() && read.State == cloud.Live
}

func failedWords(a *track.Address) string {
	text := map[trace.TerraformReason]string{trace.TimedOut: "ran out of time", trace.Interrupted: "was interrupted"}[a.Failed]
	text = cmp.Or(text, "failed to destroy it") + duration("after", a.Duration())
	if a.Error == "" {
		return text + "."
	}
	return text + ": " + quoted(clientError(a))
}
