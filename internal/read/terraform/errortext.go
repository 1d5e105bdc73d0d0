package terraform

import (
	"strings"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

// subjectOf returns the part of an error that says what failed. What follows says why, and can name other resources.
func subjectOf(text string) string {
	for end := 0; ; {
		n := strings.Index(text[end:], "):")
		if n < 0 {
			return text
		}
		end += n + len("):")
		if end == len(text) || text[end] == ' ' || text[end] == '\n' {
			return text[:end-1]
		}
	}
}

// bracketedID returns the id in "deleting Role (ID): ...".
func bracketedID(text string) string {
	subject := subjectOf(text)
	open := strings.LastIndexByte(subject, '(')
	if subject == text || open < 0 || strings.Contains(subject, `"`) || strings.Contains(subject[:open], ":") {
		return ""
	}
	return subject[open+1 : len(subject)-1]
}

// existingID returns the id in `a resource with the ID "ID" already exists`, or the name in
// "creating Role (NAME): ... already exists".
func existingID(text string) string {
	if reasonOf(text) != trace.AlreadyExists {
		return ""
	}
	id := bracketedID(text)
	if _, rest, ok := strings.Cut(strings.ReplaceAll(text, "\n", " "), `with the ID "`); ok {
		id, _, _ = strings.Cut(rest, `"`)
		if strings.HasPrefix(id, "/") {
			id = strings.ReplaceAll(id, " ", "") // from a wrapped line
		}
	}
	if len(id) > maxID {
		return ""
	}
	return id
}

func reasonOf(text string) trace.TerraformReason {
	text = oneLine(strings.ToLower(text))
	switch {
	case anyof.Contains(text, "already exist", "alreadyexist", "alreadyownedbyyou", ".duplicate"):
		return trace.AlreadyExists
	case anyof.Contains(text, "deadline exceeded", "timeout while waiting", "timed out"):
		return trace.TimedOut
	case anyof.Contains(text, "context canceled", "execution halted", "request cancelled", "operation canceled", "operation was canceled"):
		return trace.Interrupted
	}
	return trace.OtherError
}

var labelledID = lazy.Compile(`(?i),? ?\b(?:request|response|trace|correlation)[ _-]?id[:=] ?[\w-]{8,}`)

func withoutRequestID(text string) string { return oneLine(labelledID().ReplaceAllString(text, "")) }

// words cuts an id or a message into the parts by which the two are compared.
func words(text string) []string { return strings.FieldsFunc(strings.ToLower(text), isSeparator) }

func isSeparator(r rune) bool { return !address.IsNameRune(r) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// withoutSpace makes texts equal that differ only in how they were wrapped.
func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// head returns no more than the first n bytes.
func head(text string, n int) string { return text[:min(len(text), n)] }

// shorten cuts a text between words where it can: half of a secret is not recognised as one.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if n := strings.LastIndexAny(text[:limit], " \n"); n >= 0 {
		return strings.Clone(text[:n])
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return strings.Clone(text[:limit])
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
