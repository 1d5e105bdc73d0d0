package analyze

import (
	"cmp"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// order sorts and numbers the calls. It returns the numbers of those at which the run goes on after a break.
func order(result *verdict.Result) (breaks []int) {
	if result.Run.Clock == trace.ExactClock {
		orderByStart(result)
	} else {
		breaks = orderByID(result)
	}
	for i := range result.Calls {
		result.Calls[i].Number = int32(i + 1)
	}
	return breaks
}

// orderByStart sorts the calls and turns their times into offsets. A call with no end lasts as long as the run.
func orderByStart(result *verdict.Result) {
	calls := result.Calls
	slices.SortFunc(calls, func(a, b verdict.Call) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Compare(a.ID, b.ID)
	})
	first := slices.IndexFunc(calls, func(c verdict.Call) bool { return c.Start != noTime })
	if first < 0 {
		orderByID(result)
		return
	}
	began, ended := calls[first].Start, max(calls[first].Start, sinceEpoch(result.Run.Ended))
	for _, call := range calls {
		// A probe of a saved run can come days after it.
		if !call.Probe || result.Run.Live {
			ended = max(ended, call.Start, call.End)
		}
	}
	for i := range calls {
		call := &calls[i]
		call.Start = max(call.Start, began)
		if call.Failure == trace.Unanswered {
			call.End = ended
		}
		call.Start, call.End = call.Start-began, max(call.End, call.Start)-began
	}
	result.Began, result.Duration = time.Unix(0, int64(began)).UTC(), ended-began
}

// longestRoughPause bounds one step of a rough clock. A longer one is where two recordings were joined.
const longestRoughPause = time.Hour

// orderByID puts the calls one after another, on a clock that never goes back.
func orderByID(result *verdict.Result) (breaks []int) {
	slices.SortFunc(result.Calls, func(a, b verdict.Call) int { return cmp.Compare(a.ID, b.ID) })
	previous := noTime
	for i := range result.Calls {
		call := &result.Calls[i]
		switch at := call.Start; {
		case at == noTime || result.Run.Clock == trace.NoClock:
		case previous == noTime:
			result.Began, previous = time.Unix(0, int64(at)).UTC(), at
		case (at - previous).Abs() > longestRoughPause:
			previous, breaks = at, append(breaks, i+1)
		case at > previous:
			result.Duration, previous = result.Duration+at-previous, at
		}
		call.Start, call.End = result.Duration, result.Duration
	}
	result.Run.Clock = trace.RoughClock
	if result.Began.IsZero() {
		result.Run.Clock = trace.NoClock
	}
	return breaks
}
