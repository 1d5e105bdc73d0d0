package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/trace"
)

// maxSpans bounds the bar of a delete that keeps changing its phase.
const maxSpans = 200

// A waterfall puts deletes on one time axis. Positions are percentages of its width.
type waterfall struct {
	// Ticks is empty when the run has no clock.
	Ticks []tick
	// DurationsOnly is set when all bars start together, as nothing says when each began.
	DurationsOnly bool
	Bars          []bar
	Phases        []verdict.Phase
}

type tick struct {
	Left  float64
	Label string
}

type bar struct {
	*verdict.Sequence
	Blocker bool
	Spans   []span
}

type span struct {
	Phase       verdict.Phase
	Left, Width float64
}

// waterfall puts the deletes in trouble and their blockers first, each group in order of time.
func (r *Report) waterfall(sequences []*verdict.Sequence) waterfall {
	w := waterfall{Phases: []verdict.Phase{verdict.Waiting, verdict.Refused, verdict.Done, verdict.Lingering, verdict.Absent}}
	from, to, placed := timeline.Extent(r.result, sequences...)
	timed := placed && !timeline.ByNumber(r.result)
	w.DurationsOnly = timed && r.result.Run.Clock == trace.NoClock
	length := max(to-from, time.Second)
	percent := func(d time.Duration) float64 { return math.Round(10000*float64(d)/float64(length)) / 100 }
	step := max(timeline.TickStep(length/5), time.Second)
	for at := time.Duration(0); timed && percent(at) < 92; at += step {
		w.Ticks = append(w.Ticks, tick{percent(at), printable.Duration(at)})
	}

	blockers := timeline.AllBlockers(sequences)
	for _, s := range sequences {
		b := bar{Sequence: s, Blocker: blockers[s]}
		if timed {
			spans := timeline.Spans(r.result, s)
			stride := len(spans)/maxSpans + 1
			for group := range slices.Chunk(spans, stride) {
				first, last := group[0], group[len(group)-1]
				b.Spans = append(b.Spans, span{last.Phase, percent(first.Start - from), percent(last.End - first.Start)})
			}
		}
		w.Bars = append(w.Bars, b)
	}
	rank := func(b bar) int {
		if b.Blocker || b.Severity() >= verdict.Warning {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(w.Bars, func(a, b bar) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Start, b.Start)) })
	return w
}
