package terraform

import (
	"strconv"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/address"
)

// Logged takes one of Terraform's own log entries, without its stamp and level. The lines with no stamp that
// follow an error belong to it, and go to LoggedMore. Like Line, it is for a caller that shares the parser with
// nobody. now is called only if the time is needed.
func (s *Stream) Logged(unitName, message []byte, now func() time.Time) (taken, isError bool) {
	text := view(message)
	if quoted, ok := strings.CutPrefix(text, "vertex "); ok {
		isError = s.readVertex(view(unitName), quoted, now)
		return isError, isError
	}
	addr, rest, ok := cutAddress(text)
	if !ok {
		return false, false
	}
	// Terraform 0.12 to 0.14.
	if summary, ok := strings.CutPrefix(rest, ": apply errored, but we're indicating that via the Error pointer rather than returning it: "); ok {
		r := s.round(view(unitName))
		if res := r.resources[addr]; res != nil && len(res.open) > 0 {
			s.fail(r, progress{address: addr, verb: res.open[0].verb, phase: errored, logged: true}, summary, now())
			return true, true
		}
	}
	line := progress{address: addr, logged: true}
	switch rest {
	case ": applying the planned Delete change":
		line.verb = destroy
	case ": applying the planned Create change", ": applying the planned DeleteThenCreate change", ": applying the planned CreateThenDelete change":
		line.verb = create
	default:
		return false, false
	}
	s.stopAtRun = false
	s.addProgress(s.unit(view(unitName)), line, now())
	return true, false
}

// readVertex reads `"ADDRESS (destroy)" error: SUMMARY`, and at the level TRACE `"ADDRESS (destroy)": visit complete`.
func (s *Stream) readVertex(unitName, text string, now func() time.Time) (isError bool) {
	quoted, err := strconv.QuotedPrefix(text)
	summary, isError := strings.CutPrefix(text[len(quoted):], " error: ")
	if err != nil || !isError && summary != ": visit complete" {
		return false
	}
	name, _ := strconv.Unquote(quoted)
	addr, node, ok := cutAddress(name)
	if !ok {
		return false
	}
	line := progress{address: addr, verb: create, phase: errored, logged: true, deposed: strings.Contains(node, "deposed")}
	if strings.HasPrefix(node, " (destroy") {
		line.verb = destroy
	} else if node != "" {
		return false
	}
	r := s.round(unitName)
	var begun *action
	if res := r.resources[addr]; res != nil {
		begun = res.find(line)
	}
	switch {
	case !isError:
		if begun != nil && !begun.errored && !begun.printed {
			s.parser.complete(r, begun, now())
		}
		return false
	case begun == nil && line.verb == create: // a refresh or an update
		return false
	}
	s.fail(r, line, summary, now())
	return true
}

func (s *Stream) round(unitName string) *round { return s.parser.round(s.unit(unitName).name) }

func (s *Stream) fail(r *round, line progress, summary string, at time.Time) {
	s.parser.addProgress(r, line, at)
	if res := r.resources[line.address]; res != nil {
		s.failing = res.find(line)
	} else {
		s.failing = new(action) // there are too many to follow
	}
	if s.failing.summary != "" {
		s.failing.summary += "\n\n"
	}
	s.failing.summary = shorten(s.failing.summary+strings.Clone(summary), maxMessage)
}

// LoggedMore takes a line that may go on with the error that Logged last took, and reports whether it does.
func (s *Stream) LoggedMore(line []byte) bool {
	text := strings.TrimSpace(view(line))
	if _, boxed := unbox(text); boxed || isBoxEnd(text) || startsDiagnostic(text) || endsMessage(text) || len(s.failing.summary) >= maxMessage {
		return false
	}
	s.failing.summary = shorten(s.failing.summary+"\n"+text, maxMessage)
	return true
}

// LoggedDiagnostic takes an error as a provider logged it, which unlike Terraform's entry has the detail.
func (s *Stream) LoggedDiagnostic(unitName []byte, resourceType, text string, at time.Time) {
	f := failure{round: s.round(view(unitName)), at: at, position: len(s.parser.entries), origin: fromLog, resourceType: resourceType}
	m := &message{failure: f}
	m.appendLines(text)
	for _, f := range m.failures() {
		s.parser.addFailure(f)
	}
}

// LoggedEnd is told that a provider has exited. Below the level TRACE the log does not say when an action ends,
// so that only now are those of that provider with no error known to have succeeded.
func (s *Stream) LoggedEnd(unitName []byte, provider string) {
	r := s.round(view(unitName))
	for _, a := range r.open() {
		if !a.printed && !a.errored && strings.HasPrefix(address.Type(a.resource.address), provider+"_") {
			s.parser.complete(r, a, time.Time{})
		}
	}
}

// HasDestroyed reports whether any destroy has begun.
func (s *Stream) HasDestroyed() bool { return len(s.parser.destroyedIn) > 0 }

// HasDestroyedIn reports whether a destroy has begun in the unit.
func (s *Stream) HasDestroyedIn(unitName string) bool { return s.parser.destroyedIn[unitName] }
