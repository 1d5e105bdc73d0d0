package rules

import (
	"fmt"
	"net/http"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

// The rules here are about how the service reports on work that it has accepted.

var goneBeforeDone = Rule{
	Name:       "gone-before-done",
	Meaning:    "The resource is not found while its delete operation still runs.",
	Severities: "Info. Error if a create then failed.",
	Fault:      verdict.Service,
	Expected:   "The resource stays readable, as deleting, until its delete has finished.",
	Actions:    []advice.Action{edit("A client that waits for 404 goes on too early. Put a time_sleep before the create, or use another name.", ""), reportToService},
	Example:    []string{"DELETE servers/stock  202 Accepted", "GET    servers/stock  404 Not Found", "GET    operation      200 InProgress", "PUT    servers/stock  409 ServerNameAlreadyExists"},
	Promise:    cloud.ReadableWhileDeleting,
	check: func(d *track.Destroy) *Finding {
		running := d.Operation.RunningAfterGone
		if !running.Happened() && d.Clash != track.GoneEarly || d.RoleOf(d.Reads.FirstGone) == verdict.RolePoll {
			return nil
		}
		f := found(verdict.Info, d.Reads.FirstGone, "the delete has not finished",
			service(d)+" answered not found for the resource while its delete was still running.", running.Last())
		f.Inferred, f.passed = !running.Happened(), true
		if d.Clash == track.GoneEarly {
			f.Severity = verdict.Error
			f.Summary += " Creating it again then failed with " + createError(d)
			f.cite(d.RefusedCreate)
		}
		return f
	},
}

var operationNeverFinishes = Rule{
	Name:       "operation-never-finishes",
	Meaning:    "The resource is gone, and its operation still runs 5 minutes later.",
	Severities: "Error. Warning on an API of which nothing is known.",
	Fault:      verdict.Service,
	Expected:   "The operation ends once the resource is gone.",
	Actions:    []advice.Action{rerun("The resource is gone, so a second destroy should pass."), reportToService},
	Example:    []string{"DELETE watchlists/vips  202 Accepted", "GET    watchlists/vips  404 Not Found", "GET    operation        200 Deleting  ×240"},
	Promise:    cloud.OperationEnds,
	Outranks:   []*Rule{&goneBeforeDone, &malformedOperation},
	check: func(d *track.Destroy) *Finding {
		gone, last := d.Reads.FirstGone, d.Operation.RunningAfterGone.Last()
		if d.Operation.Done.Happened() || gone.Until(last) < track.LongLag {
			return nil
		}
		f := found(verdict.Error, last, "should have ended", fmt.Sprintf("The resource is gone, but its operation was still running%s.", later(gone, last)), gone)
		f.onTiming = true
		if d.API.Contract == nil {
			f.Severity = verdict.Warning
		}
		return f
	},
}

var nothingToPoll = Rule{
	Name:       "nothing-to-poll",
	Meaning:    "The service accepts the delete with 202, and gives no header that says what to poll, although its contract demands one.",
	Severities: "Warning.",
	Fault:      verdict.Service,
	Expected:   "A 202 carries a Location header.",
	Actions:    []advice.Action{rerun("Some clients fail on this, and others report success at once. Check that the resource is gone."), reportToService},
	Example:    []string{"DELETE accounts/catalog  202 Accepted, no Location"},
	Promise:    cloud.AcceptedHasLink,
	check: func(d *track.Destroy) *Finding {
		accepted := d.Operation.Accepted
		if d.Operation.HasLink() || !d.API.Terms().StrictOperations || accepted.Exchange() == 0 || accepted.Call.Status != http.StatusAccepted {
			return nil
		}
		f := found(verdict.Warning, accepted, "no Location header", service(d)+" accepted the delete with 202, and gave no URL at which to learn its result.")
		f.passed = d.Checks.Count > 0
		return f
	},
	certainEarly: true,
}

var pollURLBroken = Rule{
	Name:       "poll-url-broken",
	Meaning:    "The operation's URL cannot be used, only answers with errors, or answers 404 before it has given a result.",
	Severities: "Warning.",
	Fault:      verdict.Service,
	Expected:   "The operation's URL answers until it has given the result.",
	Actions:    []advice.Action{inspect("The delete may well have gone through: check the resource."), reportToService},
	Example:    []string{"DELETE namespaces/clicks  202 Accepted", "GET    operation          202 Accepted", "GET    operation          404 Not Found  ×4"},
	Promise:    cloud.LinkGivesResult,
	check: func(d *track.Destroy) *Finding {
		notFound := d.Operation.NotFound
		switch {
		case d.Operation.HasLink() && !d.Operation.CanBePolled() && d.API.Terms().StrictOperations:
			return found(verdict.Warning, d.Operation.Accepted, "unusable polling header", service(d)+" accepted the delete, and what it gave to poll is not a URL.")
		case d.Ending == track.PollsFail:
			last := d.Checks.Errors.Last()
			return found(verdict.Warning, last, "should give the result", "The delete's operation never gave a result. Its URL answered with "+quote(d, last))
		case notFound.Happened() && !d.ContainerWentBefore(notFound.First()):
			return found(verdict.Warning, notFound.First(), "should give the result",
				fmt.Sprintf("The delete's operation answered not found %s before it had given a result.", times(notFound.Count())))
		}
		return nil
	},
}

var malformedOperation = Rule{
	Name:       "malformed-operation",
	Meaning:    "The operation has no status, fails with no error, or its Location answers 200 with a state that is still running. Or the operation, or the resource, stays in a state that sounds final and by the contract is not.",
	Severities: "Info. Warning if the client was misled. Error if it waited on a state that never ends.",
	Fault:      verdict.Service,
	Expected:   "An operation states its status, ends in a terminal one, says why when it fails, and answers 202 at its Location while it runs.",
	Actions:    []advice.Action{reportToService},
	Example:    []string{"DELETE clusters/jobs  202 Accepted", "GET    operation      200 OK, no status"},
	Promise:    cloud.OperationHasStatus,
	check: func(d *track.Destroy) *Finding {
		if d.Ending == track.NonTerminal {
			return neverTerminal(d)
		}
		odd := d.Operation.Malformed
		switch {
		case !odd.Happened():
			return nil
		case odd.Progress == cloud.Failed:
			return found(verdict.Info, odd, "no error code", "The operation failed, and gave no error to say why.")
		}
		f := found(verdict.Info, odd, "no status", "The operation answered with no status.")
		if odd.Progress == cloud.Running {
			f.Summary, f.Remark = fmt.Sprintf("The operation's Location answered 200, which means done, with the state %s.", odd.Word), "should be 202"
		}
		harmed := d.Failed() || d.Obstructs != nil || d.RefusedCreate.Happened() || d.LastSeenPending().After(odd) && !d.IsGone()
		if d.MayBeMisled() && harmed {
			f.Severity = verdict.Warning
			f.Summary += " The client stopped polling there, before the delete had finished."
		}
		return f
	},
}

func neverTerminal(d *track.Destroy) *Finding {
	answers, what := d.Operation.NonTerminal, "resource"
	if d.RoleOf(answers.Last()) == verdict.RolePoll {
		what = "operation"
	}
	f := found(verdict.Error, answers.Last(), "ends nothing", fmt.Sprintf(
		"%s kept the %s in the state %s%s. That sounds final, but is no state that ends a wait, so the client was right to go on.",
		service(d), what, answers.Last().Word, duration("for", answers.Length())), answers.First())
	f.Clause = d.API.Terms().Clauses[cloud.OperationEnds]
	f.Actions = []advice.Action{inspect("The delete has probably gone through. If the resource is gone, take it out of the state."), reportToService}
	return f
}

var wrongStatusClass = Rule{
	Name:       "wrong-status-class",
	Meaning:    "A refusal is sent as a 5xx, or a read answers 403 or 5xx where it should say not found.",
	Severities: "Error if the delete never got through, else warning.",
	Fault:      verdict.Service,
	Expected:   "A refusal is a 4xx, and a resource that is gone is not found.",
	Actions:    []advice.Action{inspect("Check the resource by other means: a client cannot tell such an answer from an outage or lost access."), reportToService},
	Example:    []string{"DELETE resource_groups/4e8a  500 NOT_EMPTY  ×11"},
	Promise:    cloud.RefusalIsClientError,
	check: func(d *track.Destroy) *Finding {
		if refusal := d.LastFailed(); refusal.Failure.Cause().Blocks() && !refusal.FailedInProgress() && refusal.Failure.Call.Status >= 500 {
			f := found(verdict.Error, refusal.Failure, "should be 409", fmt.Sprintf(
				"%s answered that refusal with %d, which stands for a fault of its own, so clients retry it as if it were an outage.", service(d), refusal.Failure.Call.Status))
			f.Actions, f.passed = []advice.Action{reportToService}, true
			if !d.Failure.Happened() {
				f.Severity = verdict.Warning
			}
			return f
		}
		if d.Ending != track.AbsenceHidden {
			return nil
		}
		errors := d.Checks.Errors
		f := found(verdict.Warning, errors.First(), shouldBeGone(d, errors.First()), fmt.Sprintf(
			"After the delete, %s answered reads of the resource with %d, where it should say not found. The error was %s",
			service(d), errors.Last().Call.Status, quote(d, errors.Last())), d.Reads.Before)
		f.Clause = d.API.Terms().Clauses[cloud.AbsentIsNotFound]
		return f
	},
}
