package awsapi

import (
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// A route is how a REST request names an operation. The table spells one as the method, the model's
// URI, and the parameters and headers that the operation requires: "DELETE /{Bucket}?metrics id".
type route struct {
	method, uri string
	segments    []string
	// query holds the "key" or "key=value" items that must be there, and needs those that should.
	query, needs []string
}

func parseRoute(template string) *route {
	words := strings.Fields(template)
	path, query, _ := strings.Cut(words[1], "?")
	r := &route{method: words[0], uri: words[1], segments: appendSegments(nil, path), needs: words[2:]}
	if query != "" {
		r.query = strings.Split(query, "&")
	}
	return r
}

// appendSegments splits a path. One of slashes alone has no segments, unless it is an object's key after a bucket.
func appendSegments(segments []string, path string) []string {
	path = strings.TrimPrefix(path, "/")
	if path == "" || len(segments) == 0 && strings.Trim(path, "/") == "" {
		return segments
	}
	for segment := range strings.SplitSeq(path, "/") {
		segments = append(segments, segment)
	}
	return segments
}

// bestRoute returns the operation whose route fits the request most closely, or nil.
func (s *Service) bestRoute(r *trace.Request, segments []string, query *Node) *entry {
	var best *entry
	var bestScore int
	for _, candidate := range s.routes[r.Method] {
		pathScore, ok := candidate.route.matchPath(segments, nil)
		if !ok {
			continue
		}
		queryScore, ok := candidate.route.matchQuery(query, r.Header)
		if score := pathScore + queryScore; ok && (best == nil || score > bestScore) {
			best, bestScore = candidate, score
		}
	}
	return best
}

// matchPath scores how well the path fits, literal segments above labels and early ones above late
// ones. It adds the labels' values to params, unless that is nil.
func (r *route) matchPath(segments []string, params *Node) (score int, ok bool) {
	for i, want := range r.segments {
		if want == "" {
			continue
		}
		if len(segments) == 0 {
			return 0, false
		}
		taken := 1
		switch {
		case want[0] != '{':
			if segments[0] != want {
				return 0, false
			}
			score += 1000 - i
		case strings.HasSuffix(want, "+}"):
			taken = max(1, len(segments)-(len(r.segments)-i-1))
		default:
			score += 100
		}
		if want[0] == '{' {
			if taken == 1 && segments[0] == "" {
				return 0, false
			}
			if params != nil {
				value := trace.UnescapePath(strings.Join(segments[:taken], "/"))
				params.Fields = append(params.Fields, Node{Name: strings.TrimSuffix(want[1:len(want)-1], "+"), Text: value})
			}
		}
		segments = segments[taken:]
	}
	return score, len(segments) == 0 || len(segments) == 1 && segments[0] == ""
}

func (r *route) matchQuery(query *Node, header trace.Header) (score int, ok bool) {
	for _, item := range r.query {
		key, value, _ := strings.Cut(item, "=")
		if !query.Has(key) || value != "" && query.Get(key) != value {
			return 0, false
		}
		score += 20
	}
	for _, name := range r.needs {
		if query.Has(name) || header.Get(name) != "" {
			score += 2
		} else {
			score -= 3
		}
	}
	return score, true
}
