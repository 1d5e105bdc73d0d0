package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// A refusal is what an error means, whichever resource it is about. A batch's can name each of its items, so it is
// read only once, and only as far as it is needed.
type refusal struct {
	awsapi.Error
	action cloud.Action
	status int

	notFound bool
	problem  *cloud.Problem
	// references are the ARNs and ids in its message, and words all of those in order of spelling.
	references, words []string
}

func (t *translator) refusalOf(action cloud.Action, err awsapi.Error, status int) *refusal {
	if last := t.lastRefusal; last == nil || last.Error != err || last.action != action || last.status != status {
		t.lastRefusal = &refusal{Error: err, action: action, status: status, notFound: isNotFound(t.Op.Kind, err, status)}
	}
	return t.lastRefusal
}

func (r *refusal) hasWord(word string) bool {
	if r.words == nil {
		r.words = slices.Sorted(slices.Values(wordsOf(r.Message)))
	}
	_, found := slices.BinarySearch(r.words, word)
	return found
}

// refuse makes the event tell of an error. The status is 0 for an error inside a successful answer.
func (t *translator) refuse(e *cloud.Event, err awsapi.Error, status int) {
	isDelete := e.Action == cloud.Delete
	switch {
	// What a create or an update does not find is often something else that it needs.
	case (isDelete || e.Action == cloud.Read) && t.refusalOf(e.Action, err, status).notFound:
		e.Answer, e.State = cloud.NotFound, cloud.Gone
	case isDelete && (t.space.service == "kms" || t.space.service == "secretsmanager") && isScheduled(err.Message):
		e.Answer, e.Progress, e.State, e.Word, e.Problem = cloud.OK, cloud.Succeeded, cloud.SoftDeleted, err.Code, nil
	default:
		e.Answer, e.Problem = cloud.Refused, t.problem(&e.Resource, e.Action, err, status)
		httpapi.FitCause(e)
	}
}

// narrowNotFound keeps a not-found error to the one of several targets that it names.
func (t *translator) narrowNotFound(e *cloud.Event, id identity, targets int) {
	if e.Answer == cloud.NotFound && targets > 1 && !t.lastRefusal.hasWord(id.last()) {
		e.Answer, e.State = cloud.Refused, cloud.Unknown
		e.Problem = &cloud.Problem{Code: t.err.Code, Message: t.err.Message}
	}
}

func isNotFound(kind *awsapi.Kind, err awsapi.Error, status int) bool {
	code, message := awsapi.Fold(err.Code), strings.ToLower(err.Message)
	switch {
	case anyof.Contains(code, "notfound", "nosuch", "notexist", "nonexistent", "notattached", "notassociated"),
		code == "goneexception", code == "invalidamiidunavailable", kind != nil && slices.Contains(kind.NotFound, err.Code):
		return true
	case code == "" || anyof.Contains(code, "validation", "invalid", "badrequest", "clientexception", "unknownresource"):
		return status == 404 || status == 410 || status < 500 && status != 403 && causeOfMessage(err.Message) == cloud.Rejected &&
			anyof.Contains(message, "does not exist", "doesn't exist", "not found", "not be found", "could not find", "unable to describe task definition")
	}
	return status == 404 && code != "unknownoperationexception"
}

// problem returns what an error means for a resource.
func (t *translator) problem(target *cloud.Resource, action cloud.Action, err awsapi.Error, status int) *cloud.Problem {
	r := t.refusalOf(action, err, status)
	if r.problem == nil {
		r.problem = t.classify(action, err, status)
		if isHeld(r.problem) {
			r.references, r.problem.Blockers = referencesIn(err.Message), t.blockersByName(err.Message)
		}
	}
	p := *r.problem
	if isHeld(&p) {
		p.Blockers = append(t.blockersByID(r.references, target), p.Blockers...)
	}
	return &p
}

// classify reads an error by the service's own table, then by AWS's, then as any cloud would.
func (t *translator) classify(action cloud.Action, err awsapi.Error, status int) *cloud.Problem {
	p := &cloud.Problem{Code: err.Code, Message: err.Message}
	p.Cause = httpapi.CauseOf(p, status)
	isInUse := p.Cause == cloud.InUse
	isTaken := anyof.Contains(err.Code, "NameExists", "ResourceExists") ||
		isInUse && (err.Code == "ResourceInUseException" || strings.Contains(err.Message, "already"))
	switch {
	case action == cloud.Create && isScheduled(err.Message):
		p.Cause = cloud.Reserved
		return p
	case action == cloud.Create && isTaken:
		p.Cause = cloud.Exists
		return p
	case strings.HasPrefix(err.Code, "LimitExceeded") && (action != cloud.Create || strings.Contains(strings.ToLower(err.Message), "rate")):
		p.Cause = cloud.Throttled
	// Several services say "in use" of what is only busy.
	case isInUse && strings.Contains(err.Code, "InUse") && causeOfMessage(err.Message) == cloud.Busy:
		p.Cause = cloud.Busy
	}
	httpapi.Explain(p, denials)
	if !p.Cause.Denies() && !p.Cause.Protects() && p.Cause != cloud.AlreadyDeleting {
		httpapi.Explain(p, commonErrors)
		httpapi.Explain(p, serviceErrors[t.Service.Name])
	}
	bareCode := strings.TrimSuffix(strings.TrimSuffix(p.Code, "Exception"), "Fault")
	if p.Cause == cloud.Rejected && p.Explanation == "" && anyof.HasSuffix(bareCode, "State", "Status") {
		p.Explanation = "This code means that a resource is in a state that rules the call out. If that one is still changing, a later try works."
	}
	if t.isHeldByService(err) {
		p.Cause, p.Explanation = cloud.InUse, "It reads as a denial, but means that a NAT gateway, a balancer or the like still holds it."
	}
	if !isHeld(p) {
		p.BlockerKinds = nil
	}
	if p.Cause.Denies() || strings.HasPrefix(p.Code, "KMS") {
		p.Needs = needs(p)
	}
	return p
}

// isHeldByService recognises how EC2 refuses an address that is not the user's to release.
func (t *translator) isHeldByService(err awsapi.Error) bool {
	switch t.Op.Name {
	case "ReleaseAddress", "DisassociateAddress", "DetachNetworkInterface":
		return err.Code == "AuthFailure" && strings.Contains(err.Message, "the specified resource")
	}
	return false
}

func isScheduled(message string) bool {
	return anyof.Contains(strings.ToLower(message), "scheduled for deletion", "marked for deletion", "pending deletion", "pending replica deletion")
}

// causeOfMessage returns Rejected if the wording does not tell.
func causeOfMessage(message string) cloud.Cause {
	return httpapi.CauseOf(&cloud.Problem{Message: message}, 0)
}
