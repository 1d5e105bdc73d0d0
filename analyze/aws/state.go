package aws

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/event"
	"github.com/deletetrace/deletetrace/internal/anyof"
	"github.com/deletetrace/deletetrace/internal/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// observe sets the state that an item of the result shows. Of several fields, the most telling wins.
func (t *translator) observe(e *event.Event, item *awsapi.Node) {
	kind := t.Op.Kind
	isCertain := !kind.Stays && (!kind.Lingers || len(t.Op.States) > 0)
	for _, field := range t.Op.States {
		word := item.Get(field)
		state, word := stateOf(kind, path.Base(field), word)
		if state > e.State || e.Word == "" {
			e.Word = cmp.Or(word, e.Word)
		}
		e.State, isCertain = max(e.State, state), isCertain && state != event.Unknown
	}
	switch {
	case e.State == event.DeleteFailed:
		e.Problem = t.failure(e, item)
	case e.State > event.Live:
	case isCertain:
		e.State = event.Live
	default:
		e.State = event.Unknown
	}
}

// stateOf reads one field, and returns the word to show for it.
func stateOf(kind *awsapi.Kind, field, value string) (event.State, string) {
	// A flag or a time, such as Deleted and DeletedDate.
	if strings.HasPrefix(awsapi.Lower(field), "delet") && !strings.Contains(field, "Stat") {
		switch value {
		case "", "false", "0":
			return event.Live, ""
		case "true":
			return event.Deleting, field
		}
		return event.SoftDeleted, field
	}
	if value == trace.Mask {
		return event.Unknown, ""
	}
	folded := awsapi.Fold(value)
	if slices.Contains(kind.Gone, folded) {
		return event.Gone, value
	}
	if !kind.Relation && anyof.Contains(folded, "detach", "disassociat") {
		return event.Unknown, value // of its ties, and not of itself
	}
	switch awsapi.StageOf(value) {
	case awsapi.Deleting:
		return event.Deleting, value
	case awsapi.DeleteFailed:
		return event.DeleteFailed, value
	case awsapi.Deleted:
		return event.Gone, value
	case awsapi.Scheduled:
		return event.SoftDeleted, value
	}
	switch folded {
	case "inactive", "archived", "closed", "cancelled", "canceled", "expired", "rejected", "retired", "revoked", "unused":
		return event.Unknown, value // some service leaves each of these behind as a tombstone
	}
	return event.Live, value
}

// failure gives the reason why a resource says that its delete failed.
func (t *translator) failure(e *event.Event, item *awsapi.Node) *event.Problem {
	err := awsapi.Error{Code: item.Get(awsapi.FailureCodes...), Message: item.Get(awsapi.FailureMessages...)}
	problem := t.problem(&e.Resource, event.Delete, err, 0)
	problem.Code = cmp.Or(problem.Code, e.Word)
	return problem
}
