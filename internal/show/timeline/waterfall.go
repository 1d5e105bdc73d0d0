package timeline

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// ByNumber reports whether the run has traffic and no clock. Exchange numbers then stand in for the times
// of its waterfall.
func ByNumber(result *verdict.Result) bool {
	return result.Run.Clock == trace.NoClock && len(result.Calls) > 0
}

// Extent returns the part of the waterfall's axis that the destroys cover, and whether any has a place on it.
func Extent(result *verdict.Result, sequences ...*verdict.Sequence) (from, to time.Duration, placed bool) {
	for _, s := range sequences {
		start, end := s.Start, s.End
		if len(s.Steps) == 0 && (end == 0 || ByNumber(result)) {
			continue
		}
		if ByNumber(result) {
			start, end = time.Duration(s.Steps[0].Exchange), time.Duration(s.Steps[len(s.Steps)-1].Exchange)
		}
		if !placed {
			from, to, placed = start, end, true
		}
		from, to = min(from, start), max(to, end)
	}
	return from, to, placed
}

// A Span is a part of the run that a delete spent in one phase.
type Span struct {
	Phase verdict.Phase
	// Start and End are places on the axis. The last span of a finished delete has no length.
	Start, End time.Duration
}

// Spans returns the destroy's bar in a waterfall, or nil if it has no place there.
func Spans(result *verdict.Result, s *verdict.Sequence) []Span {
	start, end, placed := Extent(result, s)
	if !placed {
		return nil
	}
	spans := []Span{{Phase: verdict.Waiting, Start: start, End: start}}
	for _, step := range s.Steps {
		answered := result.Calls[step.Exchange-1].End
		if ByNumber(result) {
			answered = time.Duration(step.Exchange)
		}
		last := &spans[len(spans)-1]
		last.End = max(last.End, min(answered, end))
		if step.Phase != last.Phase {
			spans = append(spans, Span{Phase: step.Phase, Start: last.End, End: last.End})
		}
	}
	// The client can go on waiting after the last answer, or have sent nothing.
	if last := &spans[len(spans)-1]; last.Phase != verdict.Done && last.Phase != verdict.Absent {
		last.End = max(last.End, end)
	}
	return spans
}

// TickStep returns the shortest round duration that is at least so long.
func TickStep(least time.Duration) time.Duration {
	for _, unit := range [...]time.Duration{100 * time.Millisecond, time.Second, time.Minute, time.Hour} {
		for _, n := range [...]time.Duration{1, 2, 5, 10, 15, 30} {
			if unit < time.Second && n > 5 {
				break
			}
			if n*unit >= least {
				return n * unit
			}
		}
	}
	return least.Truncate(time.Hour) + time.Hour
}

// Related returns the other destroys that a destroy's findings name.
func Related(s *verdict.Sequence) (related []*verdict.Sequence) {
	seen := map[*verdict.Sequence]bool{nil: true, s: true}
	for _, finding := range s.Findings {
		for _, other := range finding.Related {
			if !seen[other.Sequence] {
				seen[other.Sequence] = true
				related = append(related, other.Sequence)
			}
		}
	}
	return related
}

// Blockers returns the related destroys of one that was refused.
func Blockers(s *verdict.Sequence) []*verdict.Sequence {
	refused := func(step verdict.Step) bool { return step.Phase == verdict.Refused }
	if s.Outcome == verdict.Blocked || slices.ContainsFunc(s.Steps, refused) {
		return Related(s)
	}
	return nil
}

// AllBlockers returns the destroys that are among the Blockers of another.
func AllBlockers(sequences []*verdict.Sequence) map[*verdict.Sequence]bool {
	all := map[*verdict.Sequence]bool{}
	for _, s := range sequences {
		for _, blocker := range Blockers(s) {
			all[blocker] = true
		}
	}
	return all
}
