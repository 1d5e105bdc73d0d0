package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// shortestID is the length below which a text is in many a request by chance.
const shortestID = 12

// runningDestroys follows, call by call, which of the extract's destroys have begun, and the ids by which a
// provider looks for their leftovers: what the resource uses or lies in, and the end of its own id.
type runningDestroys struct {
	// waiting are those that have not begun, in order of start.
	waiting []*verdict.Sequence
	// until holds when the last destroy with an id ends, and lengths those of the ids that start with a text.
	until   map[cloudID]time.Duration
	lengths map[string][]int
	// end is the latest of until.
	end time.Duration
}

type cloudID struct {
	cloud cloud.Name
	id    string
}

func (x *extract) runningDestroys() *runningDestroys {
	byStart := slices.SortedFunc(maps.Keys(x.sequences), func(a, b *verdict.Sequence) int { return cmp.Compare(a.Start, b.Start) })
	return &runningDestroys{waiting: byStart, until: map[cloudID]time.Duration{}, lengths: map[string][]int{}}
}

func (r *runningDestroys) begin(s *verdict.Sequence) {
	for _, id := range slices.Concat(s.Target.Uses, []string{s.Target.Parent, s.Resource[strings.LastIndexByte(s.Resource, '/')+1:]}) {
		id = strings.ToLower(id)
		if len(id) < shortestID || isPath(id) {
			continue
		}
		key, start := cloudID{s.API.Cloud, id}, id[:shortestID]
		r.until[key], r.end = max(r.until[key], s.End), max(r.end, s.End)
		if !slices.Contains(r.lengths[start], len(id)) {
			r.lengths[start] = append(r.lengths[start], len(id))
		}
	}
}

// concern reports whether the client's request quotes an id of a destroy that was running. Calls must come in order.
func (r *runningDestroys) concern(call verdict.Call, request *trace.Request) bool {
	for len(r.waiting) > 0 && r.waiting[0].Start <= call.Start {
		r.begin(r.waiting[0])
		r.waiting = r.waiting[1:]
	}
	if call.Probe || call.Start > r.end {
		return false
	}
	text := strings.ToLower(trace.UnescapeQuery(request.URL + " " + request.Body.Text))
	for ; len(text) >= shortestID; text = text[1:] {
		for _, length := range r.lengths[text[:shortestID]] {
			if end, known := r.until[cloudID{call.API.Cloud, text[:min(length, len(text))]}]; known && call.Start <= end {
				return true
			}
		}
	}
	return false
}
