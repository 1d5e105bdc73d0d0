package terraform

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/read/logline"
)

// A Stream takes one stream of output, such as stdout or stderr, in pieces of any size.
type Stream struct {
	// BesideTraffic is set by the caller once the text has shown itself to be a log of traffic. Only Terraform's
	// errors are looked for then, since other text can be a body.
	BesideTraffic bool

	parser  *Parser
	partial []byte
	units   map[string]*unit
	last    *unit
	// failing is the action whose error the log last told of.
	failing *action
	// stopAtRun is set while a line that begins another run is to be refused, and stopped once it was.
	stopAtRun, stopped bool
	// inQuoted is set while the lines come from a quoted string.
	inQuoted bool
}

// takesAnyError reports whether errors are looked for that Terraform has not marked as its own.
func (s *Stream) takesAnyError() bool { return s.parser.saved && !s.BesideTraffic }

// A unit is what one of the programs that share a stream is in the middle of.
type unit struct {
	name string
	// provisioned is the address whose provisioner this is, if it is one.
	provisioned string
	message     *message
	// prefix is the shape of what has stood before its lines, if logline did not know it.
	prefix string
	// heredoc is set while a multi-line value is being skipped.
	heredoc heredoc
	// listing says what the lines "- ADDRESS" that may follow are.
	listing listing
	planned planned
	preamble
}

type heredoc uint8

const (
	noHeredoc heredoc = iota
	// An output's value is not indented, and a plan's is.
	flushHeredoc
	indentedHeredoc
)

type listing uint8

const (
	noListing listing = iota
	ofPlan
	ofLeftovers
)

// Write never fails. It ignores what a line has beyond 64 KiB.
func (s *Stream) Write(p []byte) (int, error) {
	s.parser.mu.Lock()
	defer s.parser.mu.Unlock()
	for piece := range bytes.Lines(p) {
		s.partial = append(s.partial, piece[:min(len(piece), maxLine-len(s.partial))]...)
		if piece[len(piece)-1] == '\n' {
			s.endLine()
		}
	}
	return len(p), nil
}

// Close reads a last line that has no line ending.
func (s *Stream) Close() error {
	s.parser.mu.Lock()
	defer s.parser.mu.Unlock()
	s.endLine()
	return nil
}

func (s *Stream) endLine() {
	line := logline.Clean(s.partial)
	if _, _, logged := logline.Entry(line.Text); !logged && !logline.Matches(line.Text, "  | ") {
		s.read(line)
	}
	s.partial = s.partial[:0]
}

// Line takes a whole line from a caller that has cleaned it, and that shares the parser with nobody. If
// stopAtRun is set, it refuses a line with which another command begins after one that destroyed something.
func (s *Stream) Line(line logline.Line, stopAtRun bool) (taken bool) {
	s.stopAtRun, s.stopped = stopAtRun, false
	s.read(line)
	return !s.stopped
}

// view spares each line a copy. Whatever is kept of one must be cloned.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func (s *Stream) unit(name string) *unit {
	if s.last != nil && s.last.name == name && s.last.provisioned == "" {
		return s.last
	}
	u := s.units[name]
	if u == nil {
		if len(s.units) >= maxUnits && name != "" {
			return s.unit("")
		}
		u = &unit{name: strings.Clone(name)}
		s.units[u.name] = u
	}
	s.last = u
	return u
}

func (s *Stream) read(line logline.Line) {
	u := s.unit(view(line.Unit))
	if u.prefix != "" {
		if rest := logline.CutShape(line.Text, u.prefix); len(rest) < len(line.Text) {
			line.Text = logline.Clean(bytes.Clone(rest)).Text
		}
	}
	text := view(line.Text)
	if line.Terragrunt {
		s.parser.program = "terragrunt"
	} else if s.parser.program == "" && strings.HasPrefix(text, "OpenTofu ") {
		s.parser.program = "tofu"
	}
	if unindented, _ := cutIndent(text); u.heredoc == noHeredoc && (s.readJSON(u, unindented) || s.readFlattened(u, unindented)) {
		return
	}
	s.readText(u, text)
}

// readPart takes one of the lines that a single line of the text holds. A run can only begin at the first, because
// the next run would read them all again.
func (s *Stream) readPart(u *unit, line string) {
	if !s.stopped {
		s.readText(u, view(logline.Clean([]byte(line)).Text))
		s.stopAtRun = false
	}
}

func (s *Stream) readText(u *unit, line string) {
	line = head(line, maxLine)
	text, indent := cutIndent(line)
	if u.heredoc != noHeredoc && u.skipHeredoc(text, indent) {
		return
	}
	if u.message != nil {
		if s.continueMessage(u, line, indent) {
			return
		}
		s.endMessage(u)
	}
	switch {
	case text == "":
	case indent > 0 && strings.HasSuffix(text, "<<-EOT"):
		u.heredoc = indentedHeredoc
	case strings.HasSuffix(text, "<<-EOT"), strings.HasSuffix(text, "<<EOT"):
		u.heredoc = flushHeredoc
	case isValue(text):
		u.planned.read(text, indent)
	case strings.HasPrefix(text, "# ") && s.readHeading(u, text[len("# "):], indent):
	case s.readStatus(u, text, s.parser.now()):
	default:
		s.readOther(u, text, indent)
	}
}

func cutIndent(line string) (text string, indent int) {
	for indent < len(line) && (line[indent] == ' ' || line[indent] == '\t') {
		indent++
	}
	return line[indent:], indent
}

func (u *unit) learnPrefix(prefix string) {
	if strings.HasSuffix(prefix, " ") && len(prefix) <= longestPrefix {
		u.prefix = logline.ShapeOf([]byte(prefix))
	}
}

// skipHeredoc reports whether the line is still part of a multi-line value.
func (u *unit) skipHeredoc(text string, indent int) bool {
	if u.heredoc == indentedHeredoc && indent == 0 && text != "" && !anyof.HasPrefix(text, "- ", "+ ") {
		u.heredoc = noHeredoc // its end was cut off
		return false
	}
	if text == "EOT" || anyof.HasPrefix(text, "EOT ", "EOT,") {
		u.heredoc = noHeredoc
	}
	return true
}

// readProvisioner takes a line of a provisioner's output. Terraform's own error repeats it, but a paste can
// end before that.
func (s *Stream) readProvisioner(u *unit, addr, output string) {
	key := u.name + "\n" + addr
	child := s.units[key]
	if child == nil {
		if !s.parser.saved || len(s.units) >= maxUnits {
			return
		}
		child = &unit{name: u.name, provisioned: strings.Clone(addr)}
		s.units[key] = child
	}
	text := strings.TrimSpace(output)
	if arguments, ok := strings.CutPrefix(text, `Executing: [`); ok {
		s.endMessage(child)
		child.command = readCommand(strings.TrimSuffix(arguments[strings.LastIndex(arguments, `" "`)+1:], `"]`))
		return
	}
	if child.message != nil && s.continueMessage(child, text, 0) {
		return
	}
	s.endMessage(child)
	if text != "" {
		s.readOther(child, text, 0)
	}
}

func (s *Stream) addProgress(u *unit, line progress, at time.Time) {
	p := s.parser
	r := p.round(u.name)
	if r.isFollowedBy(line) {
		if s.stopsAt(r) {
			return
		}
		delete(p.rounds, r.unit)
		if p.overflowed && len(p.retired) < maxRunning {
			p.retired = append(p.retired, r.unlisted()...)
		}
		r = p.round(u.name)
	}
	p.addProgress(r, line, at)
}

// stopsAt is told that a command follows the round. It reports whether the line is refused, because that begins a
// run of its own.
func (s *Stream) stopsAt(r *round) bool {
	if !s.stopAtRun || !s.parser.destroyedIn[r.unit] {
		return false
	}
	for _, other := range s.parser.rounds {
		if other != r && other.running > 0 && !other.isOver() {
			return false
		}
	}
	s.stopped = true
	return true
}

// openMessages returns the errors that may still get more lines.
func (s *Stream) openMessages() (open []*message) {
	for _, key := range slices.Sorted(maps.Keys(s.units)) {
		if m := s.units[key].message; m != nil {
			open = append(open, m)
		}
	}
	return open
}
