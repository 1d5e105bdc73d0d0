package errtext

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// Failure makes the call that the text tells of. Its one event has a Problem that is classified as far as
// all clouds agree.
func (t *Text) Failure(api cloud.API, resource cloud.Resource) cloud.Failure {
	e := cloud.Event{Action: t.action(), Resource: resource}
	failure := cloud.Failure{Intent: t.Intent, Status: t.Status, TimedOut: t.TimedOut}
	switch {
	case t.Failed:
		e.Action, e.Answer, e.Progress, e.Word = cloud.Poll, cloud.OK, cloud.Failed, t.State
		e.Problem = httpapi.ProblemOf(t.Reasons, 0)
		e.Problem.Code = cmp.Or(e.Problem.Code, t.State)
	case t.Transport != "":
		e.Answer, e.Problem = cloud.Refused, &cloud.Problem{Cause: cloud.Unreachable, Message: t.Transport}
	case t.Status >= http.StatusBadRequest || t.Reasons != nil && t.State == "":
		e.Answer, e.Problem = cloud.Refused, httpapi.ProblemOf(t.Reasons, t.Status)
		httpapi.FitCause(&e)
		if t.Status == http.StatusNotFound || t.Status == http.StatusGone || httpapi.SaysNotFound(e.Problem.Code) {
			e.Answer = cloud.NotFound
		}
		if e.Answer == cloud.NotFound && (e.Action == cloud.Delete || e.Action == cloud.Read) {
			e.State = cloud.Gone
		}
	case t.State != "":
		e.Action, e.Answer, e.State, e.Word = cloud.Read, cloud.OK, httpapi.StateOf(t.State), t.State
	case t.TimedOut:
	case t.Intent == cloud.Delete && waitedForNothing().MatchString(t.Flat):
		e.Action, e.Answer, e.State = cloud.Read, cloud.NotFound, cloud.Gone
	case t.Intent == cloud.Delete && t.Action != cloud.Read && t.saysItIsGone():
		e.Answer, e.State, e.Problem = cloud.NotFound, cloud.Gone, &cloud.Problem{Message: t.LastClause()}
	case unreadable().MatchString(t.Flat):
		failure.Unreadable = true
	case t.Status >= http.StatusOK && t.Status <= http.StatusNoContent && e.Action == cloud.Delete && !waits().MatchString(t.Flat):
		e.Answer, e.Progress = cloud.OK, cloud.Running
	default:
		e.Problem, failure.Unsent = t.unanswered()
		if e.Problem != nil {
			e.Answer = cloud.Refused
		}
		if failure.Unsent && e.Problem.Cause != cloud.Unauthenticated {
			e.Action, failure.Intent = cloud.Delete, cmp.Or(t.Intent, cloud.Delete)
		}
	}
	// Only a create finds a name taken.
	if failure.Intent == 0 && e.Action == cloud.Update && e.Problem != nil && (e.Problem.Cause == cloud.Exists || e.Problem.Cause == cloud.Reserved) {
		failure.Intent, e.Action = cloud.Create, cloud.Create
	}
	failure.Call = cloud.Call{
		API: api, Operation: cmp.Or(t.Operation, t.Method), Target: resource.Short, RequestID: t.RequestID, Events: []cloud.Event{e},
	}
	return failure
}

// action takes any write that a delete consists of for the delete.
func (t *Text) action() cloud.Action {
	if t.Action == cloud.Read || t.Action == cloud.Delete {
		return t.Action
	}
	return cmp.Or(t.Intent, t.Action, cloud.Update)
}

var (
	// protection matches how providers refuse on a flag of their own.
	protection = lazy.Compile(`(?i)\b(?:delet(?:e|ion)|termination|destroy)_protect\w*|\bprevent_(?:destroy|deletion)\b|deletion_policy\b.{0,20}PREVENT`)
	protects   = lazy.Compile(`(?i)cannot|can't|can not|is (?:set to |still )?(?:true|enabled|set)|must be|without setting|has lifecycle`)
	refusal    = lazy.Compile(`(?i)in use|used by|can ?not|can't|unable|still|has dependen|being accessed|referenced|depend(?:s|ed)? on|is attached|are attached`)
	// unreadable matches how clients fail on an answer that is not of the shape that they expect.
	unreadable = lazy.Compile(`did not contain a body|unexpected end of JSON|looking for beginning of value|deserialization failed|json: (?:cannot u|U)nmarshal|[Uu]nmarshal+ing response|` +
		`async operation has an invalid status code|[Uu]nable to obtain polling URI|missing status (?:header|in)|no polling URI`)
	// waitedForNothing matches a waiter that took the resource's absence for an error.
	waitedForNothing = lazy.Compile(`^(?i:(?:error )?waiting for )[^:]*(?::\S[^:]*)*: couldn't find resource`)
	waits            = lazy.Compile(`(?i)wait|poll|cancel|retries`)
	// noCredentials matches how SDKs fail before they can sign a request.
	noCredentials = lazy.Compile(`(?i)failed to (?:refresh|retrieve) (?:cached )?(?:credentials|SSO token)|no valid credential sources|NoCredentialProviders|Unable to locate credentials|` +
		`(?:could not|unable to|failed to) (?:acquire|obtain|refresh) (?:an? |the )?(?:access |authorization )?token|cannot fetch token|AADSTS\d+`)
)

// stopsPlan explains the errors with which Terraform itself refuses to plan a destroy, or returns "".
func (t *Text) stopsPlan() string {
	switch {
	case strings.HasPrefix(t.Flat, "Cycle: ") && strings.Contains(t.Flat, "(destroy"):
		return "Terraform found no order for these steps, so it ran none. Usual causes are create_before_destroy on only some of them, " +
			"and a provider that is configured from one of them. Destroying one of them alone, with -target, can break the ring."
	case strings.HasPrefix(t.Flat, "Provider configuration not present") && strings.Contains(t.Flat, " to destroy "):
		return "A provider block went with the module that held it. Put the block back until the module's resources are destroyed."
	}
	return ""
}

var absent = lazy.Compile(`(?i)^(.*?) ?(?:does not exist|doesn't exist|(?:was |is )?not found|no longer exists|(?:has|was|is) already (?:been )?deleted)\.?$`)

// saysItIsGone reports whether the last words are that the resource itself, and not another, is not there.
func (t *Text) saysItIsGone() bool {
	last := t.LastClause()
	subject := strings.ToLower(absent.Find(last))
	return t.Name != "" && strings.HasSuffix(strings.Trim(subject, `"' `), strings.ToLower(t.Name)) && last != t.Head
}

// isProtected reports whether a provider refuses a delete on a flag of its own.
func (t *Text) isProtected() bool {
	isOfDelete := t.Intent == cloud.Delete || t.Intent == 0 && strings.Contains(t.Flat, "protection")
	return isOfDelete && protection().MatchString(t.Flat) && protects().MatchString(t.Flat)
}

// unanswered reads a text that shows no answer of the service's. It may still quote the words of one.
func (t *Text) unanswered() (problem *cloud.Problem, unsent bool) {
	problem = &cloud.Problem{Message: t.LastClause()}
	switch {
	case t.stopsPlan() != "":
		return &cloud.Problem{Cause: cloud.Misconfigured, Message: t.Flat, Explanation: t.stopsPlan()}, true
	case noCredentials().MatchString(t.Flat):
		problem.Cause = cloud.Unauthenticated
		return problem, true
	case t.isProtected():
		return &cloud.Problem{Cause: cloud.Locked, Message: t.Flat}, true
	}
	if first := Before(t.Head, ": "); httpapi.CauseOf(problem, 0) == cloud.Rejected && IntentOf(first) == 0 && strings.Contains(first, ". ") {
		problem.Message = t.Head // its colon is the service's own
	}
	// With no status or code, a loose word is as likely the provider's own as the service's.
	problem.Cause = httpapi.CauseOf(problem, 0)
	switch {
	case problem.Cause == cloud.Rejected, problem.Cause == cloud.Internal,
		problem.Cause == cloud.InUse && !refusal().MatchString(problem.Message):
		return nil, false
	}
	return problem, false
}

// Tells reports whether a failure says anything that Terraform's progress lines do not.
func Tells(failure *cloud.Failure) bool {
	return failure.Intent != 0 || failure.TimedOut || failure.Events[0].Answer != cloud.NoAnswer
}

// Named is a resource of which only a noun and a name are known. It has no key if it has no name.
func Named(scope, noun, name string) cloud.Resource {
	if name == "" {
		return cloud.Resource{Kind: noun, Short: noun}
	}
	short := name[strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/')+1:]
	return cloud.Resource{
		Key: scope + ":" + strings.ToLower(noun) + "/" + name, Name: name, Short: strings.TrimSpace(noun + " " + short), Kind: noun, IDs: []string{name},
	}
}

var uuid = lazy.Compile(`^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// IsUUID reports whether an id is unique by its shape.
func IsUUID(id string) bool { return len(id) == 36 && uuid().MatchString(id) }
