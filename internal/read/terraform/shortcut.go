package terraform

import (
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// ReadPlain takes the lines at the start of a raw text for as long as they are a plan's, or tell of progress, and
// have nothing to clean. It returns their length. This is a short cut for what Line would do, as such lines are the
// bulk of any long output. A line that begins another run is left to Line.
func (s *Stream) ReadPlain(raw []byte) (taken int) {
	u := s.last
	if u == nil || u.name != "" || u.message != nil || u.heredoc != noHeredoc {
		return 0
	}
	s.stopAtRun, s.stopped = true, false
	for {
		rest := view(raw[taken:])
		end := strings.IndexByte(rest, '\n')
		if end < 0 || !s.readPlainLine(u, strings.TrimSuffix(rest[:end], "\r")) || s.stopped {
			return taken
		}
		taken += end + 1
	}
}

func (s *Stream) readPlainLine(u *unit, line string) bool {
	text, indent := cutIndent(line)
	switch {
	case text == "":
		return true
	case indent == 0:
		return s.readPlainProgress(u, text)
	case indent == 1: // as some prefixes start
		return false
	case isValue(text):
		// Padding or a colour code can follow "<<-EOT", and a flattened plan goes on after a value.
		if !strings.HasSuffix(text, " -> null") && anyof.Contains(text, "EOT", " Plan: ") {
			return false
		}
		u.planned.read(text, indent)
		return true
	case strings.HasPrefix(text, "# ") && anyof.HasSuffix(text, " will be destroyed", " hidden)"):
		return !strings.Contains(text, ": ") && s.readHeading(u, text[len("# "):], indent)
	}
	return text == "{"
}

func (s *Stream) readPlainProgress(u *unit, text string) bool {
	addr, rest, ok := cutAddress(text)
	if !ok || !anyof.HasSuffix(rest, "]", "s", "...") || strings.Contains(rest[1:], ": ") {
		return false
	}
	line, ok := readProgress(addr, rest)
	if ok {
		s.takeProgress(u, line, time.Time{})
	}
	return ok
}
