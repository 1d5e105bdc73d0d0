package httpapi

import (
	"slices"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/analyze/event"
)

// A sign is a cause with what points to it in codes and in messages. Each fragment starts at a word.
type sign struct {
	cause          event.Cause
	codes, phrases []string
}

// signs are tried in order, all codes before any phrase, because messages can be translated.
var signs = []sign{
	{
		event.Reserved,
		[]string{"soft delete", "deleted but recoverable", "flag must be set for restore", "reclamation"},
		[]string{"soft delete", "soft-delete", "softdelete", "deleted state", "deleted but recoverable", "reclamation"},
	},
	{
		event.Busy,
		[]string{"another operation", "operation in progress", "being deleted", "retryable", "transitioning", "busy", "nic reserved", "concurrent"},
		[]string{"another operation", "operation is in progress", "operation in progress", "being deleted", "is busy"},
	},
	{
		event.Locked,
		[]string{"locked", "deletion protect", "delete protect", "purge protect", "deny assignment", "lease id missing", "legal hold"},
		[]string{"is locked", "are locked", "deletion protection", "delete protection", "purge protection"},
	},
	{
		event.NotEmpty,
		[]string{"not empty", "cannot delete resource"},
		[]string{"not empty", "nested resources", "child resources"},
	},
	{
		event.Exists,
		[]string{"already exist", "already taken", "name already in use", "name unavailable", "name not available", "duplicate"},
		[]string{"already exists", "already taken", "name is not available", "name is already in use"},
	},
	{
		event.InUse,
		[]string{"in use", "dependen", "referenced", "deletion blocked"},
		[]string{
			"in use", "used by", "being used", "referenc", "attached to", "associated with", "dependent", "dependencies",
			"linked", "still has", "allocated to",
		},
	},
	{event.Throttled, []string{"throttl", "too many requests", "rate limit"}, nil},
	{event.Denied, []string{"authoriz", "unauthoriz", "authentic", "forbidden", "access denied"}, nil},
	{
		event.Internal,
		[]string{"internal error", "internal server", "internal operation", "internal execution", "internal failure", "server error", "service unavailable", "unexpected error"},
		[]string{"internal error", "internal server error", "intermittent error", "unexpected error"},
	},
	{event.Busy, nil, []string{"try again", "retry"}},
}

// CauseOf classifies an error by its code, then its message, then its HTTP status. The status of an
// error inside an operation's body is 0 or 200.
func CauseOf(problem *event.Problem, status int) event.Cause {
	code := wordsOfCode(problem.Code)
	for _, sign := range signs {
		if hasAny(code, sign.codes) {
			return sign.cause
		}
	}
	if byStatus := event.CauseOfStatus(status); byStatus != event.Rejected {
		return byStatus // a loose phrase in a 5xx page must not turn it into a refusal
	}
	message := prose(problem.Message)
	for _, sign := range signs {
		if hasAny(message, sign.phrases) {
			return sign.cause
		}
	}
	return event.Rejected
}

// wordsOfCode turns ScopeLocked or SCOPE_LOCKED into " scope locked", so that DeletionBlocked is no lock.
func wordsOfCode(code string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range code {
		if unicode.IsLetter(r) {
			if !unicode.IsLetter(previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
				words.WriteByte(' ')
			}
			words.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return words.String()
}

// prose returns a message without its ids and quoted names, which users choose.
func prose(message string) string {
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(message)), func(word string) bool { return strings.ContainsAny(word, `/_"`) || word[0] == '\'' })
	return " " + strings.Join(words, " ")
}

func hasAny(words string, fragments []string) bool {
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(words, " "+fragment) })
}
