package terraform

import (
	"bytes"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// A message is an error, or a warning, that is being printed.
type message struct {
	failure
	lines []byte
	// previous is where the last line starts, and blanks counts the empty ones since.
	previous, blanks int
	// boxed is set if the lines have an edge.
	boxed  bool
	indent int
	// oldStyle marks Terraform 0.11's "* ADDRESS: TEXT".
	oldStyle  bool
	isWarning bool
	// inSnippet is set while the source is quoted, and inValues once the values that it refers to follow.
	inSnippet, inValues bool
	// early is set if it does not say that the command has ended.
	early bool
	// depth counts the braces that are open, and count the lines.
	depth, count int
}

const (
	maxMessageLines = 2000
	maxToolLines    = 60
	// Terraform prints an error at once, so what a live command prints after such a pause is something else.
	maxPause = 2 * time.Second
)

func (s *Stream) newMessage(u *unit, from origin) *message {
	p := s.parser
	m := &message{failure: failure{round: p.round(u.name), at: p.now(), position: len(p.entries), origin: from, provisioned: u.provisioned}}
	u.describe(&m.failure)
	// Where other units have told of their work, this one's silence says that it has none.
	m.alone = s.takesAnyError() && !u.applying && (len(p.entries) == 0 || len(m.round.resources) > 0)
	u.message = m
	return m
}

func (s *Stream) endMessage(u *unit) {
	m := u.message
	if m == nil {
		return
	}
	u.message = nil
	for _, f := range m.failures() {
		s.parser.addFailure(f)
		if f.origin == fromTerraform && !f.isAboutTheRun() && !m.early {
			f.round.errors++
			f.round.interrupted = f.round.interrupted || f.stopsAll()
		}
	}
}

// failures returns what the message amounts to so far.
func (m *message) failures() []*failure {
	f := m.failure
	f.text = strings.TrimSpace(string(m.lines))
	switch {
	case m.isWarning, f.text == "":
		return nil
	case m.isHeading() && m.oldStyle:
		f.text = ""
	case m.isHeading() && f.origin != unmarked:
		return nil
	case f.origin == unmarked:
		return splitUnmarked(f)
	}
	// Terraform's own refusal names the resource in its text.
	if _, rest, ok := strings.Cut(f.text, "Instance cannot be destroyed"); ok && f.address == "" {
		_, rest, _ = strings.Cut(rest, "Resource")
		f.address, _, _ = cutAddress(strings.TrimSpace(rest))
	}
	if f.address != "" || f.block != "" || m.boxed {
		// It is Terraform's after all.
		f.client, f.heading, f.name = "", "", ""
		f.deleting = f.deleting && m.oldStyle
	}
	return []*failure{&f}
}

// isHeading reports whether the text so far only announces a list of errors.
func (m *message) isHeading() bool {
	text := view(m.lines)
	return len(text) < 200 && anyof.HasSuffix(text, "error(s) occurred:", "error occurred:", "errors occurred:", "Error applying plan:")
}

// add takes a line of the error, or of the source snippet within it.
func (m *message) add(text string) {
	if rest, ok := strings.CutPrefix(text, "with "); ok {
		if addr, after, ok := cutAddress(rest); ok && (after == "," || after == "") {
			m.address = strings.Clone(addr)
			return
		}
		if strings.HasSuffix(rest, ",") && anyof.Contains(rest, "data.", "provider[") && !strings.Contains(rest, " ") {
			return
		}
	}
	if m.startsSnippet(text) {
		return
	}
	if (m.inSnippet || m.inValues) && m.continuesSnippet(text) {
		m.blanks, m.previous = 0, len(m.lines)
		return
	}
	m.inSnippet, m.inValues = false, m.inValues && text == ""
	if m.origin != fromTerraform && isFrame(text) {
		if m.client == "" || m.client == unknownClient {
			m.client = scriptClient
		}
		return
	}
	m.append(text)
}

// startsSnippet takes `on FILE line 1, in resource "TYPE" "NAME":`.
func (m *message) startsSnippet(text string) bool {
	file, place, _ := strings.Cut(text, " line ")
	if !strings.HasPrefix(file, "on ") || !strings.HasSuffix(place, ":") || !isDigit(place[0]) {
		return false
	}
	_, block, _ := strings.Cut(place, ", in ")
	labels := strings.Trim(strings.TrimPrefix(block, "resource "), `":`)
	m.block = strings.Clone(strings.ReplaceAll(labels, `" "`, "."))
	m.inRoot = !strings.ContainsAny(file, `/\`)
	m.inSnippet, m.hasSnippet = true, true
	return true
}

// continuesSnippet recognises a numbered line of source, and "NAME is VALUE" under it.
func (m *message) continuesSnippet(text string) bool {
	m.inValues = m.inValues || strings.HasPrefix(text, "├")
	unnumbered := strings.TrimLeft(text, "0123456789")
	if unnumbered != text && strings.HasPrefix(unnumbered, ":") || anyof.HasPrefix(text, "├", "---", "(source code") {
		return true
	}
	name, _, isPair := strings.Cut(text, " is ")
	followsSource := m.blanks == 0 && m.previous == len(m.lines)
	// In a box that was flattened, a value's own edge looks like an empty line.
	return isPair && (followsSource || m.inValues && !strings.Contains(name, " "))
}

func (m *message) appendLines(text string) {
	for line := range strings.Lines(text) {
		m.append(strings.TrimSpace(line))
	}
}

// append keeps a line, with at most one empty line before it.
func (m *message) append(text string) {
	if text == "" {
		m.blanks++
		return
	}
	if len(m.lines) < maxMessage {
		unwrapped, wrapped := bytes.CutSuffix(m.lines, []byte("↵"))
		switch {
		case wrapped:
			m.lines = append(bytes.TrimRight(unwrapped, " "), ' ')
		case len(m.lines) > 0 && m.blanks > 0:
			m.lines = append(m.lines, "\n\n"...)
		case len(m.lines) > 0:
			m.lines = append(m.lines, '\n')
		}
		m.previous = len(m.lines)
		m.lines = append(m.lines, shorten(text, max(0, maxMessage-len(m.lines)))...)
	}
	m.blanks = 0
	m.depth += strings.Count(text, "{") - strings.Count(text, "}")
}
