package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// service is the subject of a sentence about what the cloud did.
func service(d *track.Destroy) string { return d.Cloud().Title }

// client is the subject of a sentence about what the client said.
func client(d *track.Destroy) string {
	switch d.Run.Program {
	case "terraform":
		return "Terraform"
	case "tofu":
		return "OpenTofu"
	}
	return "The client"
}

// duration words a time after a preposition, or nothing if the clock does not show it.
func duration(preposition string, elapsed time.Duration) string {
	if elapsed >= printable.ShortestDuration {
		return " " + preposition + " " + printable.Duration(elapsed)
	}
	return ""
}

// later words how long after a that b came, or nothing if the clock does not show it.
func later(a, b track.Step) string {
	if elapsed := a.Until(b); elapsed >= printable.ShortestDuration {
		return " " + printable.Duration(elapsed) + " later"
	}
	return ""
}

// maxQuoted bounds a message inside a summary. The exchange itself has the rest.
const maxQuoted = 400

// quoted returns a message in quotes, as the end of a sentence. A long one first loses the starts of its ids.
func quoted(message string) string {
	words := strings.Fields(message)
	for i, word := range words {
		start := strings.IndexByte(word, '/')
		if start < 0 || len(message) <= maxQuoted/2 {
			continue
		}
		if short := track.AfterNamespace(word[start:]); short != word[start:] {
			words[i] = word[:start] + "…/" + short
		}
	}
	message = printable.Shorten(strings.Join(words, " "), maxQuoted)
	if strings.HasSuffix(message, ".") || strings.HasSuffix(message, "!") {
		return `"` + message + `"`
	}
	return `"` + message + `".`
}

// clientError returns the client's error without the command line that it may start with.
func clientError(a *track.Address) string {
	if rest := errtext.WithoutContext(a.Error); rest != a.Error {
		return rest
	}
	// A diagnostic's summary is no sentence, and would run into its detail.
	if summary, detail, ok := strings.Cut(a.Error, "\n\n"); ok && !strings.ContainsAny(summary, ".:\n") {
		return summary + ": " + detail
	}
	return a.Error
}

// lastClause drops the start of an error, where that only names the resource at length.
func lastClause(text string) string {
	if _, rest, found := strings.Cut(text, "\"): "); found {
		return rest
	}
	return text
}

// code names an error in a word or two.
func code(s track.Step) string {
	switch {
	case s.Code() != "":
		return s.Code()
	case s.Word != "":
		return "the state " + s.Word
	case s.Call.Status != 0:
		return fmt.Sprint("status ", s.Call.Status)
	}
	return ""
}

// quote ends a sentence with an error, as in `DependencyViolation: "The subnet has dependencies."`, and adds
// what the cloud's package knows of it.
func quote(d *track.Destroy, s track.Step) string {
	var problem cloud.Problem
	if s.Problem != nil {
		problem = *s.Problem
	}
	text := code(s)
	if problem.Message == "" && (s.FromText() || text == "" || s == d.Failure && text == s.Word && problem.Explanation == "") {
		problem.Message = clientError(d.Client)
	}
	switch {
	case problem.Message == "":
		text = cmp.Or(text, "no reason") + "."
	case text == "":
		text = quoted(problem.Message)
	default:
		text += ": " + quoted(problem.Message)
	}
	return text + explanation(s)
}

func explanation(s track.Step) string {
	if s.Problem == nil || s.Problem.Explanation == "" {
		return ""
	}
	return " " + s.Problem.Explanation
}

// request names the call that an attempt made: "the delete", or what stood in for it.
func request(d *track.Destroy, s track.Step) string {
	name := s.Call.Operation
	if !strings.Contains(name, " ") {
		name = strings.TrimSpace(name + " " + s.Call.Target)
	}
	switch {
	case d.Contents > 0:
		return "the delete of " + printable.Count(max(d.FailedContents, 1), "item")
	case s.Action == cloud.Delete || name == "":
		return "the delete"
	case s.FromText() && s.Call.Operation == "" && s.Action == cloud.Update:
		return "a call that the destroy needs"
	case s.Action == cloud.Read || s.Action == cloud.List || s.Action == cloud.Poll:
		return "a read that the destroy needs (" + name + ")"
	}
	return "a call that the destroy needs (" + name + ")"
}

func times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprint(n, " times")
}

func titles(blockers []track.Blocker) string {
	var names []string
	for _, b := range blockers {
		if !slices.Contains(names[:min(len(names), maxNamed)], b.Title()) {
			names = append(names, b.Title())
		}
	}
	return printable.List(names)
}

func shouldBeGone(d *track.Destroy, s track.Step) string {
	if d.API.Terms().NotFoundIsNot404 || s.Action != cloud.Read {
		return "should be gone"
	}
	return "should be 404"
}
