package rules

import (
	"fmt"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// The rules here are about a destroy whose last attempt was turned down or failed, with nothing in the way.

func refusedAs(d *track.Destroy, causes ...cloud.Cause) bool {
	return d.Ending == track.Refused && slices.Contains(causes, d.Failure.Cause())
}

var deleteServerError = Rule{
	Name:       "delete-server-error",
	Meaning:    "The delete's last answer is a 5xx that is not a refusal, or a 5xx leaves the resource busy for every retry.",
	Severities: "Error.",
	Fault:      verdict.Service,
	Expected:   "The service accepts the delete, or refuses it with a reason.",
	Actions:    []advice.Action{rerun("Destroy again later."), reportIf("If it fails the same way", reportToService)},
	Example:    []string{"DELETE workspaces/logs  500 InternalServerError  ×4"},
	Outranks:   []*Rule{&gaveUpOnTransient},
	check: func(d *track.Destroy) *Finding {
		if refusedAs(d, cloud.Internal) {
			tries := ""
			if len(d.Attempts) > 1 {
				tries = " on the last of " + printable.Count(len(d.Attempts), "attempt")
			}
			return found(verdict.Error, d.Failure, "",
				fmt.Sprintf("%s answered %s with a server error%s: %s", service(d), request(d, d.Failure), tries, quote(d, d.Failure)))
		}
		if !refusedAs(d, cloud.Busy) || d.Attempts[0].Failure.Cause() != cloud.Internal {
			return nil
		}
		first := d.Attempts[0].Failure
		return found(verdict.Error, first, "server error",
			fmt.Sprintf("%s answered the delete with a server error: %s The resource then stayed busy, and the last retry got %s",
				service(d), quote(d, first), quote(d, d.Failure)), d.Failure)
	},
}

var deleteDenied = Rule{
	Name:       "delete-denied",
	Meaning:    "The delete, another call that the destroy needs, or the polling of it ends in an authentication or permission error. Also a container that stays because the deletes of its contents were denied.",
	Severities: "Error.",
	Fault:      verdict.Configuration,
	Expected:   "The credentials last, and allow the delete and the calls around it.",
	Actions:    []advice.Action{grantPermission, signIn},
	Example:    []string{"DELETE environments/app  202 Accepted", "GET    operation         200 InProgress  ×58", "GET    operation         401 ExpiredAuthenticationToken"},
	check: func(d *track.Destroy) *Finding {
		var f *Finding
		denial := d.Failure
		switch {
		case refusedAs(d, cloud.Denied, cloud.Unauthenticated):
			f = found(verdict.Error, denial, "", fmt.Sprintf("%s denied %s with %s", service(d), request(d, denial), quote(d, denial)))
			if d.Contents > 0 {
				f.Cause = "contents " + d.Target.Parent
			}
		case d.Ending == track.ChecksDenied:
			denial = d.Checks.Errors.Last()
			f = found(verdict.Error, denial, "",
				"The delete was accepted, but the client was denied its result, so it may still have gone through. The answer was "+quote(d, denial))
			f.Clause = d.API.Terms().Clauses[cloud.PollNeedsPermission]
		default:
			f = blocked(d, track.ContentsDenied)
			if f == nil {
				return nil
			}
			contents := d.Obstruction.Blockers[0].Destroy
			denial, f.Cause = contents.Failure, "contents "+contents.Target.Parent
			f.Summary = fmt.Sprintf("It could not be emptied: %s denied the delete of %s with %s", service(d), titles(d.Obstruction.Blockers), quote(contents, denial))
			f.Actions = []advice.Action{grantPermission}
			return f
		}
		if f.Cause == "" && denial.Problem.Message != "" {
			f.Cause = "denied " + denial.Problem.Message
		}
		f.Actions = remedy(d, grantPermission)
		if denial.Cause() == cloud.Unauthenticated {
			f.Actions, f.Cause = remedy(d, signIn), "credentials "+string(d.API.Cloud)+" "+code(denial)
		}
		return f
	},
}

var (
	grantPermission = rerun("Grant the permission that the error names, or use credentials that have it, and destroy again.")
	signIn          = rerun("Sign in again, and destroy again. A long delete needs credentials that can be renewed.")
)

var deleteRejected = Rule{
	Name:       "delete-rejected",
	Meaning:    "The last answer is a 4xx that no other rule explains. The fault is the configuration's if the error is known to come from something that the user set up, and the client's if the request was malformed.",
	Severities: "Error.",
	Fault:      verdict.Undetermined,
	Expected:   "The service accepts the delete.",
	Actions:    []advice.Action{followError, reportIf("If it faults the request itself", reportToProvider)},
	Example:    []string{"DELETE clusters/events  400 ClusterMoratoriumInEffect"},
	check: func(d *track.Destroy) *Finding {
		if !refusedAs(d, cloud.Rejected, cloud.Exists, cloud.Misconfigured) {
			return nil
		}
		f := found(verdict.Error, d.Failure, "", fmt.Sprintf("%s rejected %s with %s", service(d), request(d, d.Failure), quote(d, d.Failure)))
		if d.Unsent {
			f.Summary = "The delete was never sent: " + quote(d, d.Failure)
		}
		actions := remedy(d, followError)
		switch problem, status := d.Failure.Problem, int(d.Failure.Call.Status); {
		case httpapi.IsMalformed(problem, status):
			f.Summary += " The fault is in how the request was made, and not in the resource."
			f.Fault = verdict.Client
			f.Actions = []advice.Action{
				rerun("Try a newer or an older version of the client. Or delete the resource by other means, and destroy again."),
				reportToProvider,
			}
		case httpapi.IsOfDefault(problem) && isAddressable(d):
			f.Fault = verdict.Configuration
			f.Actions = []advice.Action{
				removeFromState(d, "Make another one the default, and destroy again. Or leave it in place, and take it out of the state"+inUnit(d)+":"),
			}
		case d.Failure.Cause() == cloud.Misconfigured:
			f.Fault, f.Actions = verdict.Configuration, remedy(d, rerun("Mend that, and destroy again."))
		case actions[0] != followError: // the cloud knows what to do
			f.Actions = actions
		case httpapi.IsUnsupported(problem, status):
			f.Summary += " That reads as a resource which has no delete of its own, so another try will not help."
			f.Actions = []advice.Action{leaveBehind(d)}
		default:
			f.Actions = append(actions, reportIf("If it faults the request itself", reportToProvider))
		}
		return f
	},
}

// leaveBehind gives up on a resource that the service never deletes.
func leaveBehind(d *track.Destroy) advice.Action {
	const forget = "If it can stay, or goes with what holds it, take it out of the state"
	switch {
	case isAddressable(d):
		return removeFromState(d, forget+inUnit(d)+", and destroy again:")
	case d.Run.Program != "":
		return rerun(forget + ", and destroy again.")
	}
	return rerun("Leave it out, or delete what holds it.")
}

var (
	followError     = rerun("If the error names a setting or a state, change that and destroy again.")
	destroyWhenIdle = rerun("Destroy again, once what the resource is busy with has ended.")
)

var gaveUpOnTransient = Rule{
	Name:       "gave-up-on-transient",
	Meaning:    "The last attempt was throttled, or told to try again, and the client did not.",
	Severities: "Warning.",
	Fault:      verdict.Client,
	Expected:   "The client retries until a passing refusal has passed.",
	Actions:    []advice.Action{rerun("Destroy again."), reportIf("If it recurs", reportToProvider)},
	Example:    []string{"DELETE users/ci-bot  429 TooManyRequests  ×3"},
	Promise:    cloud.ClientRetries,
	check: func(d *track.Destroy) *Finding {
		if !refusedAs(d, cloud.Throttled, cloud.Busy) {
			return nil
		}
		tried := "stopped"
		if !d.Failure.FromText() {
			tried = fmt.Sprintf("tried %s%s, and stopped", times(len(d.Attempts)), duration("in", d.First().Until(d.Failure)))
		}
		f := found(verdict.Warning, d.Failure, "could be retried",
			fmt.Sprintf("%s turned down %s for the moment, with %s The client %s although a later try could have worked.", service(d), request(d, d.Failure), quote(d, d.Failure), tried))
		f.Actions = []advice.Action{destroyWhenIdle, reportIf("If it recurs", reportToProvider)}
		f.Actions = slices.Insert(f.Actions, 1, cloudAdvice(d, advice.Inspect)...)
		if d.Failure.Cause() == cloud.Throttled {
			f.Actions[0].Text = "Destroy again. If it recurs, send fewer requests at once, or allow more retries."
			if d.Run.Program != "" {
				f.Actions[0].Text = "Destroy again, with a lower -parallelism or more retries in the provider."
			}
		}
		return f
	},
	needsWholeRun: true,
}

var operationFailed = Rule{
	Name:       "operation-failed",
	Meaning:    "The service accepted the delete, and then its operation, or the resource, reported failure. The error decides whose fault it is.",
	Severities: "Error. Warning if a retry got through.",
	Fault:      verdict.Service,
	Expected:   "An accepted delete finishes.",
	Actions:    []advice.Action{rerun("Destroy again."), reportIf("If it fails the same way", reportToService)},
	Example:    []string{"DELETE servers/ledger  202 Accepted", "GET    operation       200 Failed, InternalServerError"},
	check: func(d *track.Destroy) *Finding {
		var attempt track.Attempt
		for _, a := range d.Attempts {
			if a.FailedInProgress() {
				attempt = a
			}
		}
		failure := attempt.Failure
		if !failure.Happened() || failure.Cause().Blocks() || failure == d.Failure && d.Ending == track.Obstructed {
			return nil
		}
		f := found(verdict.Error, failure, "the delete failed", fmt.Sprintf("%s accepted %s, which then failed with %s", service(d), request(d, attempt.Request), quote(d, failure)))
		f.passed = failure != d.Failure
		if f.passed {
			f.Severity = verdict.Warning
		}
		switch cause := failure.Cause(); {
		case cause == cloud.Internal, failure.Problem == nil && d.API.Terms().HidesFailureReason:
		case cause.Denies():
			f.Fault, f.Actions = verdict.Configuration, remedy(d, grantPermission)
		case cause == cloud.Misconfigured:
			f.Fault, f.Actions = verdict.Configuration, remedy(d, followError)
		case cause == cloud.Busy || cause == cloud.Throttled:
			f.Fault, f.Actions = verdict.Undetermined, []advice.Action{destroyWhenIdle, reportIf("If it recurs", reportToProvider)}
		default:
			f.Fault = verdict.Undetermined
			f.Actions = append(remedy(d, rerun("Mend what the error, or the service's own log of the operation, names, and destroy again.")), reportIf("If neither names anything", reportToService))
		}
		return f
	},
}
