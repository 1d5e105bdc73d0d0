package timeline

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

// Answer words what came back, such as "202 Accepted" or, with a step's detail, "200 InProgress".
func Answer(call verdict.Call, detail string) string {
	if call.Status == 0 {
		return failureWords[call.Failure]
	}
	if detail == "" {
		detail = http.StatusText(int(call.Status))
	}
	answer := strings.TrimSpace(strconv.Itoa(int(call.Status)) + " " + detail)
	if call.Failure != trace.NoFailure {
		answer += ", then " + failureWords[call.Failure]
	}
	if call.Uncertain {
		answer += " (pairing uncertain)"
	}
	return answer
}

var failureWords = map[trace.Failure]string{
	trace.NoFailure:      "no answer",
	trace.TransportError: "connection failed",
	trace.Cancelled:      "client hung up",
	trace.Unanswered:     "no answer",
	trace.NotLogged:      "answer not logged",
}

// Title names a destroy among the others of its run.
func Title(s *verdict.Sequence) string {
	title := cmp.Or(s.Title(), s.Resource, "a resource that the text does not name")
	switch {
	case s.Contents > 0:
		title += " (" + printable.Count(s.Contents, "item") + ")"
	case s.Client.Deposed:
		title += " (deposed)"
	}
	return verdict.InUnit(s.Client.Unit, title)
}

// Took spells how long a destroy took, or nothing if that is not known.
func Took(result *verdict.Result, s *verdict.Sequence) string {
	if len(s.Steps) == 0 && s.End == s.Start {
		return ""
	}
	if len(s.Steps) == 0 { // the client's own figure needs no clock
		return printable.Duration(s.End - s.Start)
	}
	return Offset(result, s.End-s.Start)
}

// UnquotedError returns the client's error, unless a finding already quotes it.
func UnquotedError(s *verdict.Sequence) string {
	flat := strings.Join(strings.Fields(s.Client.Error), " ")
	for _, f := range s.Findings {
		if strings.Contains(f.Summary, flat) {
			return ""
		}
	}
	return s.Client.Error
}

// Outcome words how a delete ended, such as "still exists".
func Outcome(s *verdict.Sequence) string {
	switch {
	case s.InProgress:
		return "in progress"
	case s.Client.Failed != "" && s.Outcome == verdict.Gone:
		return "gone, but reported as failed"
	case s.Client.Failed != "" && s.Outcome == verdict.Unverified:
		return "accepted, but reported as failed"
	}
	return strings.ReplaceAll(string(s.Outcome), "-", " ")
}

// Status is the outcome with the time that it took, such as "still exists · 30m00s".
func Status(result *verdict.Result, s *verdict.Sequence) string {
	if took := Took(result, s); took != "" {
		return Outcome(s) + " · " + took
	}
	return Outcome(s)
}

// Offset spells a time in a run, or nothing if the run has no clock.
func Offset(result *verdict.Result, d time.Duration) string {
	if result.Run.Clock == trace.NoClock {
		return ""
	}
	return printable.Duration(d)
}

// A mark tells a destroy's state without colour, and each view takes the colour from it.
const (
	MarkError      = "✗"
	MarkWarning    = "!"
	MarkInProgress = "…"
	// MarkUnexplained did not end well, with nobody to blame.
	MarkUnexplained = "?"
	MarkFine        = "✓"
	// MarkNeutral is left although nothing went wrong with it.
	MarkNeutral = "·"
)

// Mark returns a destroy's mark.
func Mark(s *verdict.Sequence) string {
	switch {
	case s.Severity() == verdict.Error || s.Client.Failed != "":
		return MarkError
	case s.Severity() == verdict.Warning:
		return MarkWarning
	case s.InProgress:
		return MarkInProgress
	case !s.EndedWell():
		return MarkUnexplained
	}
	return MarkFine
}

// Fault words who can fix a finding, such as "the service (Microsoft.Chaos, api-version 2023-11-01)".
func Fault(s *verdict.Sequence, finding verdict.Finding) string {
	switch finding.Fault {
	case verdict.Client:
		return "the provider or its SDK"
	case verdict.Configuration:
		return "the configuration"
	case verdict.Undetermined:
		return "undetermined"
	}
	switch {
	case s.API.Service == "":
		return "the service"
	case s.API.Version == "":
		return "the service (" + s.API.Service + ")"
	}
	return "the service (" + s.API.Service + ", api-version " + s.API.Version + ")"
}

// Phase words a span of the waterfall.
func Phase(phase verdict.Phase) string {
	return [...]string{"waiting", "refused", "reported done", "still there", "gone"}[phase]
}
