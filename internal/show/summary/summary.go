// Package summary words how a whole run ended, once for the text verdict, the viewer and the report: what
// is still there, what holds it, and where the time went. Each medium escapes the text.
package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/trace"
)

// A Summary is the end of one run.
type Summary struct {
	// Total counts the resources that were to be destroyed, and Destroyed those that are not in Left.
	Total, Destroyed int
	// Gone counts those of Destroyed that were confirmed gone.
	Gone int
	// Clean is set when there were destroys, and all of them were tried and ended well.
	Clean bool
	// Headline is such as "53 of 56 destroyed in 17m20s".
	Headline string
	Left     []Left
	// Time holds a line or two on where the time went, if enough of it did.
	Time []string
}

// Left is one thing that is still there.
type Left struct {
	Mark, Title, Reason string
	Severity            verdict.Severity
	// Sequence is nil if the destroy was not attempted.
	Sequence *verdict.Sequence
}

// notable is the least time that is worth a line.
const notable = 10 * time.Second

// Of sums a run up.
func Of(result *verdict.Result) Summary {
	var failed, others []Left
	listed, skipped := map[object]bool{}, false
	for _, left := range result.Left {
		if left.Sequence != nil {
			listed[objectOf(left.Sequence)] = true
		}
		skipped = skipped || left.Why == verdict.NotAttempted
		if left.Why == verdict.DestroyFailed {
			failed = append(failed, newLeft(left))
		} else {
			others = append(others, newLeft(left))
		}
	}
	// A destroy that is still running, or failed although the resource went, must not pass for a good one.
	sum := Summary{Clean: len(result.Sequences) > 0 && !skipped && failed == nil}
	for _, s := range result.Sequences {
		if s.EndedWell() {
			continue
		}
		sum.Clean = false
		if !listed[objectOf(s)] {
			listed[objectOf(s)] = true
			failed = append(failed, newLeft(verdict.Left{Why: verdict.DestroyFailed, Sequence: s}))
		}
	}
	sum.Left = slices.Concat(failed, others)
	sum.count(result.Sequences, listed)
	sum.Headline = headline(result, sum)
	if len(result.Sequences) > 1 {
		sum.Time = whereTimeWent(result)
	}
	return sum
}

func newLeft(left verdict.Left) Left {
	line := Left{Mark: timeline.MarkNeutral, Title: verdict.InUnit(left.Unit, cmp.Or(left.Address, left.Resource)), Sequence: left.Sequence}
	fallback := map[verdict.Why]string{
		verdict.DestroyFailed: "failed",
		verdict.NotAttempted:  "not attempted",
		verdict.Kept:          "left the state without being deleted",
		verdict.Scheduled:     "scheduled for deletion",
	}[left.Why]
	if s := left.Sequence; s != nil {
		line.Title = timeline.Title(s)
		if !s.EndedWell() || s.Severity() >= verdict.Warning {
			line.Mark, line.Severity = timeline.Mark(s), s.Severity()
		}
		if left.Why == verdict.DestroyFailed {
			fallback = timeline.Outcome(s)
		}
	}
	line.Reason = cmp.Or(left.Reason, fallback)
	return line
}

// An object is what the client destroys, however many deletes that takes. Without an address, it is one delete.
type object struct {
	unit, address string
	deposed       bool
	sequence      *verdict.Sequence
}

func objectOf(s *verdict.Sequence) object {
	if s.Address == "" {
		return object{sequence: s}
	}
	return object{unit: s.Client.Unit, address: s.Address, deposed: s.Client.Deposed}
}

// count counts as the client does, if it named any addresses: the other deletes are then parts of those.
func (sum *Summary) count(sequences []*verdict.Sequence, left map[object]bool) {
	named := slices.ContainsFunc(sequences, func(s *verdict.Sequence) bool { return s.Address != "" && s.Client.Completed })
	counted := map[object]bool{}
	for _, s := range slices.Backward(sequences) { // the last delete is that of the resource itself
		o := objectOf(s)
		if left[o] || counted[o] || named && s.Address == "" {
			continue
		}
		if s.Address != "" {
			counted[o] = true
		}
		sum.Destroyed++
		if s.Outcome == verdict.Gone {
			sum.Gone++
		}
	}
	sum.Total = sum.Destroyed + len(sum.Left)
}

func headline(result *verdict.Result, sum Summary) string {
	var text string
	switch {
	case sum.Total == 0 && result.Run.Live:
		return "No deletes so far, among " + printable.Count(len(result.Calls), "exchange")
	case sum.Total == 0 && len(result.Calls) == 0 && result.Run.Ended.IsZero():
		if slices.ContainsFunc(result.Run.Terraform, func(e trace.TerraformEvent) bool { return e.Kind == trace.OtherFailed }) {
			return "No failed delete in this text. Nothing says that its errors are a delete's: if they are, put the command, or the lines before them, above"
		}
		return "No failed delete in this text"
	case sum.Total == 0:
		return "No deletes among " + printable.Count(len(result.Calls), "exchange")
	case len(sum.Left) == 0:
		text = fmt.Sprint(sum.Total, " destroyed")
	default:
		text = fmt.Sprintf("%d of %d destroyed", sum.Destroyed, sum.Total)
	}
	from, to, _ := timeline.Extent(result, result.Sequences...) // which leaves out a wait at the prompt
	if result.Run.Live {
		text += " so far"
	} else if result.Run.Clock != trace.NoClock && to-from >= time.Second {
		text += " in " + printable.Duration(to-from)
	}
	var counts [verdict.Error + 1]int
	for _, s := range result.Sequences {
		counts[s.Severity()]++
	}
	for _, severity := range []verdict.Severity{verdict.Error, verdict.Warning} {
		if counts[severity] > 0 && len(sum.Left) == 0 {
			text += ", with " + printable.Count(counts[severity], severity.String())
			break
		}
	}
	return text
}

func whereTimeWent(result *verdict.Result) (lines []string) {
	var slowest *verdict.Sequence
	label := "Slowest"
	for _, s := range result.Sequences {
		if !s.EndedWell() {
			label = "Slowest of the rest"
		} else if slowest == nil || s.End-s.Start > slowest.End-slowest.Start {
			slowest = s
		}
	}
	if slowest != nil && slowest.End-slowest.Start >= notable {
		took := printable.Duration(slowest.End - slowest.Start)
		lines = append(lines, fmt.Sprintf("%s: %s, %s%s", label, timeline.Title(slowest), took, idleTime(result, slowest)))
	}
	var chain []string
	for _, s := range result.SlowestPath {
		if took := s.End - s.Start; took >= notable && took >= result.Duration/10 {
			chain = append(chain, timeline.Title(s)+" "+printable.Duration(took))
		}
	}
	if len(chain) > 1 {
		lines = append(lines, "Longest chain: "+strings.Join(chain, ", then "))
	}
	return lines
}

// idleTime says so if most of a destroy came after the answer that settled it.
func idleTime(result *verdict.Result, s *verdict.Sequence) string {
	if len(s.Steps) == 0 || s.Settled <= s.Start || s.Settled-s.Start > (s.End-s.Start)/2 {
		return ""
	}
	state, then := "accepted", "waited"
	if s.Outcome == verdict.Gone {
		state = "gone"
	}
	for _, step := range s.Steps {
		if call := result.Calls[step.Exchange-1]; !call.Probe && call.Start > s.Settled {
			then = "kept checking"
		}
	}
	return fmt.Sprintf(" (%s after %s; the provider %s)", state, printable.Duration(s.Settled-s.Start), then)
}
