package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// isBroken accepts the folded states with which services that have none for it show that a delete failed.
func isBroken(state string) bool { return state == "failed" || state == "error" || state == "invalid" }

// observe sets the state that an item of the result shows. Of several fields, the most telling wins.
func (t *translator) observe(e *cloud.Event, item *awsapi.Node) {
	kind := t.Op.Kind
	isCertain := !kind.Stays && (!kind.Lingers || len(t.Op.States) > 0)
	broken := ""
	for _, path := range t.Op.States {
		field, value := lastPart(path), item.Get(path)
		if isBroken(awsapi.Fold(value)) && !anyof.Contains(awsapi.Lower(field), "last", "health", "update") {
			broken = value
		}
		state, word := stateOf(kind, field, value)
		if state > e.State || e.Word == "" {
			e.Word = cmp.Or(word, e.Word)
		}
		e.State, isCertain = max(e.State, state), isCertain && state != cloud.Unknown
	}
	if broken == "" && item.Get("FailureDetails/Message") != "" { // FSx goes back into service, and says why
		broken = e.Word
	}
	switch {
	case e.State == cloud.DeleteFailed:
		e.Problem = t.failure(e, item)
	case e.State > cloud.Live:
	case broken != "" && e.Action == cloud.Read && !kind.Relation && (!kind.Stays || awsapi.Fold(broken) != "failed"): // a job that failed is over
		e.State, e.Word, e.Anomaly = cloud.DeleteFailed, broken, e.Anomaly|cloud.FailedAtAnything
		e.Problem = t.failure(e, item)
	case isCertain:
		e.State = cloud.Live
	default:
		e.State = cloud.Unknown
	}
}

// stateOf reads one field, and returns the word to show for it.
func stateOf(kind *awsapi.Kind, field, value string) (cloud.State, string) {
	// A flag or a time, such as Deleted and DeletedDate.
	if anyof.HasPrefix(field, "delet", "Delet") && !strings.Contains(field, "Stat") {
		switch value {
		case "", "false", "0":
			return cloud.Live, ""
		case "true":
			return cloud.Deleting, field
		}
		return cloud.SoftDeleted, field
	}
	if value == trace.Mask {
		return cloud.Unknown, ""
	}
	folded := awsapi.Fold(value)
	if slices.Contains(kind.Gone, folded) {
		return cloud.Gone, value
	}
	if !kind.Relation && anyof.Contains(folded, "detach", "disassociat") {
		return cloud.Unknown, value // of its relations, and not of itself
	}
	switch folded {
	case "deletedrunning", "deletedterminating", "cancelledrunning", "cancelledterminating", // a fleet that its instances outlive
		"deletesuccess", "disassociatecomplete", "terminatedwitherrors", "awsterminated", "customerterminated", "queueddeleted":
		return cloud.Gone, value
	case "deletescheduled", "deletionscheduled":
		return cloud.SoftDeleted, value
	case "deregisterfailed", "deregistrationerror", "deregistrationfailed", "faileddeprovision":
		return cloud.DeleteFailed, value
	case "pendingdeprovision":
		return cloud.Deleting, value
	case "inactive", "archived", "closed", "cancelled", "canceled", "expired", "rejected", "retired", "revoked", "unused":
		return cloud.Unknown, value // some service leaves each of these behind as a tombstone
	}
	return awsapi.StateOf(folded), value
}

// failure gives the reason why a resource says that its delete failed.
func (t *translator) failure(e *cloud.Event, item *awsapi.Node) *cloud.Problem {
	err := reasonIn(item)
	if err.Message == "" {
		addReason(&err, item, false)
	}
	problem := t.problem(&e.Resource, cloud.Delete, err, 0)
	problem.Code = cmp.Or(problem.Code, e.Word)
	if problem.Cause == cloud.InUse && problem.Blockers == nil {
		problem.Blockers = mentions(referencesIn(strings.Join(item.Values("Health/Issues/ResourceIds"), " ")), &e.Resource)
	}
	return problem
}

// reasonIn reads the usual places where a resource, an operation or an item of a batch says why it failed.
func reasonIn(item *awsapi.Node) awsapi.Error {
	return awsapi.Error{
		Code: item.Get("Code", "ErrorCode", "FailureCode", "Error/Code", "Error/ErrorCode", "ResponseError/Code", "Health/Issues/Code"),
		Message: item.Get("Message", "ErrorMessage", "FailureMessage", "FailureReason", "Error/Message", "Error/ErrorMessage", "ResponseError/Message",
			"Health/Issues/Message", "StackStatusReason", "StatusReason", "StatusMessage", "StateReason", "StateMessage", "Reason", "Reason/Reason"),
	}
}

// addReason takes the first field whose name says that it holds a reason. Inside one, any code and text count.
func addReason(err *awsapi.Error, node *awsapi.Node, inside bool) {
	for i := range node.Fields {
		field := &node.Fields[i]
		switch name := awsapi.Lower(field.Name); {
		case err.Message != "" || field.Text == trace.Mask:
		case field.Fields != nil && !inside && anyof.Contains(name, "reason", "error", "fail", "statusdetail"):
			addReason(err, field, true)
		case inside && anyof.HasSuffix(name, "code", "type"):
			err.Code = cmp.Or(err.Code, field.Text)
		case anyof.HasSuffix(name, "reason", "reasons", "statusmessage", "statusdetails"), inside && anyof.HasSuffix(name, "message", "detail", "details"):
			err.Message = field.Text
		}
	}
}
