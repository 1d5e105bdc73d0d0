package tflog

import (
	"bytes"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// A response stops waiting for its body after maxBodyDelay, or behind maxBodiless others.
const (
	maxBodyDelay = 2 * time.Second
	maxBodiless  = 32
)

// closeSplitDump ends a request, a response's head or a body, in a format that logs the last two apart.
func (r *reader) closeSplitDump(s *source) {
	late := slices.IndexFunc(s.bodiless, func(m *message) bool { return s.dump.message.at.Sub(m.at) <= maxBodyDelay })
	if late < 0 {
		late = len(s.bodiless)
	}
	r.releaseBodiless(s, max(late, len(s.bodiless)-maxBodiless))
	if s.dump.onlyBody {
		s.dump.state, s.dump.bare = closed, false
		r.attachBody(s, string(bytes.TrimRight(s.dump.body, "\n")))
		return
	}
	s.dump.chunked = s.dump.chunked && !s.dump.message.isResponse
	inline := isStructured(s.dump.body)
	m, ok := s.dump.end()
	switch {
	case !ok && (m.isResponse || m.format.Unseen == nil):
		r.tally.leaveOut()
	case !ok: // an excerpt that kept only the heading
		m.request = m.format.Unseen(m.operation, "")
		r.pairs.add(m)
	case m.isResponse && !inline:
		m.response.Body = trace.Body{Loss: trace.Dropped}
		s.bodiless = append(s.bodiless, new(*m))
	default:
		r.pairs.add(m)
	}
}

// attachBody gives a body to the response that waits for it. Another can have been logged between them.
func (r *reader) attachBody(s *source, text string) {
	if len(s.bodiless) == 0 {
		return
	}
	fits := best(slices.Clone(s.bodiless), func(m *message) int { return m.format.BodyFit(m.operation, &m.response, text) })
	m := fits[0]
	for _, other := range fits[1:] {
		if other.operation != m.operation || other.response.Status != m.response.Status {
			m.doubtful, other.doubtful = true, true
		}
	}
	size := declaredSize(m.response.Header.Get("Content-Length"))
	if text == "" && size == unknownSize {
		size = 0
	}
	m.response.Body = newBody(text, size)
	s.bodiless = slices.DeleteFunc(s.bodiless, func(other *message) bool { return other == m })
	r.pairs.add(m)
}

// releaseBodiless gives up on the bodies of the n oldest responses.
func (r *reader) releaseBodiless(s *source, n int) {
	for _, m := range s.bodiless[:n] {
		r.pairs.add(m)
	}
	s.bodiless = slices.Delete(s.bodiless, 0, n)
}
