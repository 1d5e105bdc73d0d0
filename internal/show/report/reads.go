package report

import (
	"cmp"
	"hash/maphash"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

// maxRepeats is how often one read is taken along for a replay's sake.
const maxRepeats = 3

// subjects holds, in lower case, how requests name the resources of a report.
type subjects struct {
	// values are whole parameters or segments. paths are ids that are paths, and parents what those lie in.
	values, paths, parents map[string]bool
}

// addReads takes in the reads of the extract's resources and of their blockers, which a provider repeats in a
// replay as it refreshes them.
func (x *extract) addReads() error {
	named, seed := x.subjects(), maphash.MakeSeed()
	repeats, running := map[uint64]int{}, x.runningDestroys()
	for i, call := range x.source.Calls {
		if x.exchanges[i] || x.deletes[i+1] != nil {
			continue
		}
		e, err := x.fetch(int(call.ID))
		if err != nil {
			return err
		}
		request := &e.Trace().Request
		if !named.in(request) && !running.concern(call, request) {
			continue
		}
		key, meaning := maphash.String(seed, request.URL+request.Body.Text), all.Translate(e.Trace())
		if slices.ContainsFunc(meaning.Events, func(e cloud.Event) bool { return e.Resource.Content }) {
			key = maphash.String(seed, meaning.Operation) // the pages of a container's contents can be thousands
		}
		if repeats[key] < maxRepeats && !slices.ContainsFunc(meaning.Events, writes) {
			repeats[key]++
			x.exchanges[i] = true
		}
	}
	return nil
}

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

// addShown takes in the deletes of whatever the extract's exchanges show, which would else seem to be left.
func (x *extract) addShown() {
	byKey := map[string][]*verdict.Sequence{}
	for _, s := range x.source.Sequences {
		// A detach or a revoke changes what a read showed of its ends.
		for _, key := range slices.Concat([]string{s.Target.Key}, s.Target.Aliases, s.Target.Ends) {
			byKey[key] = append(byKey[key], s)
		}
	}
	delete(byKey, "")
	for _, i := range chosen(x.exchanges) {
		if e, err := x.fetch(int(x.source.Calls[i].ID)); err == nil { // Scan will meet the same error
			for _, event := range all.Translate(e.Trace()).Events {
				x.add(byKey[event.Resource.Key])
			}
		}
	}
}

func writes(e cloud.Event) bool {
	return e.Action == cloud.Delete || e.Action == cloud.Create || e.Action == cloud.Update || e.Action == cloud.Deploy
}

func (x *extract) subjects() subjects {
	named := subjects{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for s := range x.sequences {
		named.addResource(s.Target)
	}
	for _, relation := range x.source.Relations {
		if relation.Kind == verdict.Blocks && x.sequences[relation.To.Sequence] {
			named.addResource(relation.From)
		}
	}
	for _, i := range chosen(x.events) {
		named.add(x.source.Run.Terraform[i].ID)
	}
	return named
}

func (n subjects) addResource(r *verdict.Resource) {
	n.add(r.Name)
	// The last name of a path is not unique, and a request uses the path.
	if !isPath(r.Name) {
		for _, id := range r.IDs {
			n.add(id)
		}
	}
}

func isPath(id string) bool {
	return strings.Contains(id, "://") || strings.Count(id, "/") >= 3 && !strings.Contains(id, ":")
}

func (n subjects) add(id string) {
	for part := range strings.SplitSeq(strings.ToLower(id), "|") {
		if part == "" || strings.EqualFold(part, trace.Mask) {
			continue
		}
		n.values[part] = true
		if !isPath(part) {
			for piece := range strings.FieldsFuncSeq(part, func(c rune) bool { return strings.ContainsRune(",:/", c) }) {
				n.values[piece] = n.values[piece] || strings.Count(part, ":") < 4 && len(piece) > 3
			}
			continue
		}
		_, path, _ := trace.SplitURL(part)
		path = "/" + strings.Trim(path, "/")
		n.paths[path] = true
		for above := parentOf(path); above != ""; above = parentOf(above) {
			n.parents[above] = true
		}
	}
}

// in reports whether a request names one of the subjects, something below one, or what one lies in.
func (n subjects) in(request *trace.Request) bool {
	host, path, query := trace.SplitURL(request.URL)
	path = strings.ToLower(trace.UnescapePath(strings.TrimSuffix(path, "/")))
	// An id can leave out the start of a path, such as the API's version.
	for start := range len(path) {
		if (start == 0 || path[start] == '/') && n.hasPath(path[start:], request.Method) {
			return true
		}
	}
	for end := range len(host) {
		if host[end] == '.' && n.values[host[:end]] {
			return true
		}
	}
	text := strings.ReplaceAll(path, "/", "&") + "&" + query + "&" + request.Body.Text
	for value := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(`&="<>`, c) }) {
		if n.values[strings.ToLower(trace.UnescapeQuery(value))] {
			return true
		}
	}
	return false
}

func (n subjects) hasPath(path, method string) bool {
	if n.values[path[1:]] || n.parents[path] || method == http.MethodPost && n.parents[parentOf(path)] {
		return true
	}
	const deepest = 3 // levels below a subject
	for range deepest + 1 {
		if n.paths[path] {
			return true
		}
		path = parentOf(path)
	}
	return false
}

func parentOf(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }
