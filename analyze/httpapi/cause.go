package httpapi

import (
	"strings"

	"github.com/deletetrace/deletetrace/analyze/event"
)

// A sign is a cause with the fragments of codes, and the phrases of messages, that point to it.
type sign struct {
	cause          event.Cause
	codes, phrases []string
}

// signs are tried in order, all codes before any phrase, because messages can be translated.
var signs = []sign{
	{
		event.Reserved,
		[]string{"softdelete", "deletedbutrecoverable", "flagmustbesetforrestore", "reclamation"},
		[]string{"soft delete", "soft-delete", "softdelete", "deleted state", "deleted but recoverable", "reclamation"},
	},
	{
		event.Busy,
		[]string{"anotheroperation", "operationinprogress", "beingdeleted", "retryable", "transitioning", "busy", "nicreserved", "concurrent"},
		[]string{"another operation", "operation is in progress", "operation in progress", "being deleted", "is busy"},
	},
	{
		event.Locked,
		[]string{"locked", "deletionprotect", "deleteprotect", "purgeprotect", "denyassignment", "leaseidmissing", "legalhold"},
		[]string{"is locked", "are locked", "deletion protection", "delete protection", "purge protection"},
	},
	{
		event.NotEmpty,
		[]string{"notempty", "cannotdeleteresource", "resourcegroupdeletionblocked"},
		[]string{"not empty", "nested resources", "child resources"},
	},
	{
		event.InUse,
		[]string{"inuse", "dependen", "referenced"},
		[]string{
			"in use", "used by", "being used", "referenc", "attached to", "associated with", "dependent", "dependencies",
			"linked", "still has", "allocated to",
		},
	},
	{
		event.Exists,
		[]string{"alreadyexist", "alreadytaken", "nameunavailable", "namenotavailable", "duplicate"},
		[]string{"already exists", "already taken", "name is not available"},
	},
	{event.Throttled, []string{"throttl", "toomanyrequests", "ratelimit"}, nil},
	{event.Denied, []string{"authoriz", "authentic", "forbidden", "accessdenied"}, nil},
	{event.Internal, []string{"internal", "servererror", "serviceunavailable", "unexpectederror", "gatewaytimeout"}, nil},
	{event.Busy, nil, []string{"try again", "retry"}},
}

// CauseOf classifies an error by its code, then its message, then its HTTP status. The status of an
// error inside an operation's body is 0.
func CauseOf(problem *event.Problem, status int) event.Cause {
	byStatus := event.CauseOfStatus(status)
	code := fold(problem.Code)
	if strings.HasSuffix(code, "alreadyinuse") {
		return event.Exists
	}
	for _, sign := range signs {
		if containsAny(code, sign.codes) {
			return sign.cause
		}
	}
	if byStatus != event.Rejected {
		return byStatus // a loose phrase in a 5xx page must not turn it into a refusal
	}
	message := strings.ToLower(problem.Message)
	for _, sign := range signs {
		if containsAny(message, sign.phrases) {
			return sign.cause
		}
	}
	return byStatus
}

func containsAny(text string, fragments []string) bool {
	for _, fragment := range fragments {
		if strings.Contains(text, fragment) {
			return true
		}
	}
	return false
}
