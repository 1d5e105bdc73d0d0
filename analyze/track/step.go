package track

import (
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// A Step is one event at one call. The zero Step stands for something that did not happen.
type Step struct {
	*Event
	Call *verdict.Call
}

// Happened reports whether there is such a step.
func (s Step) Happened() bool { return s.Call != nil }

// FromText reports whether only the client's error tells of the call.
func (s Step) FromText() bool { return s.Happened() && s.Call.ID == 0 }

// Exchange is the number of the step's exchange, or 0 if it has none.
func (s Step) Exchange() int {
	if s.FromText() {
		return 0
	}
	return s.order()
}

// ByProbe reports whether deletetrace sent the call itself.
func (s Step) ByProbe() bool { return s.Happened() && s.Call.Probe }

func (s Step) isClientRead() bool { return s.Action == cloud.Read && !s.ByProbe() }

// order is the step's place in the run, from 1, or 0. Steps from text follow all exchanges.
func (s Step) order() int {
	if s.Call == nil {
		return 0
	}
	return int(s.Call.Number)
}

// After reports whether s started after other, or happened although other did not.
func (s Step) After(other Step) bool { return s.order() > other.order() }

func (s Step) startedBefore(other Step) bool { return other.After(s) }

// Precedes reports whether both happened, and s ended before other started.
func (s Step) Precedes(other Step) bool {
	return s.Happened() && other.After(s) && (other.FromText() || s.Call.End <= other.Call.Start)
}

// overlaps reports whether s began during an earlier call. Two events of one call do not overlap.
func (s Step) overlaps(earlier Step) bool { return s.Call != earlier.Call && !earlier.Precedes(s) }

// Until is the time from the end of s to the start of other. It is 0 without a clock, or without both.
func (s Step) Until(other Step) time.Duration {
	if s.Exchange() == 0 || other.Exchange() == 0 {
		return 0
	}
	return max(other.Call.Start-s.Call.End, 0)
}

func later(a, b Step) Step {
	if b.After(a) {
		return b
	}
	return a
}

// A Range is a run of like steps. A nil one is empty: a destroy has many, and few of them ever hold a step.
type Range struct {
	first, last Step
	count       int
}

// Only returns the range of one step.
func Only(s Step) *Range { return &Range{s, s, 1} }

// extend adds a step at the end of a range.
func extend(r **Range, next Step) {
	if *r == nil {
		*r = &Range{first: next}
	}
	(*r).last = next
	(*r).count++
}

// Happened reports whether the range holds any step.
func (r *Range) Happened() bool { return r != nil }

// First is the zero Step if the range is empty.
func (r *Range) First() Step {
	if r == nil {
		return Step{}
	}
	return r.first
}

// Last is the zero Step if the range is empty.
func (r *Range) Last() Step {
	if r == nil {
		return Step{}
	}
	return r.last
}

// Count is the number of steps.
func (r *Range) Count() int {
	if r == nil {
		return 0
	}
	return r.count
}

// Length is the time from the first step to the last.
func (r *Range) Length() time.Duration { return r.First().Until(r.Last()) }
