// Package tflog reads the debug logs of Terraform and OpenTofu, and console output, alone or mixed. It rebuilds
// HTTP exchanges from them, in the formats that the clouds declare.
//
// Lines become entries (lines.go, entry.go). Those that start or continue a provider's account of a request or
// a response become messages (route.go, dump.go, fields.go), and messages are paired (pair.go). Terraform's own
// entries (core.go) and all other lines go to package terraform.
package tflog

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/internal/read/logline"
	"github.com/deletetrace/deletetrace/internal/read/terraform"
	"github.com/deletetrace/deletetrace/trace"
)

// The formats of a run with entries of the log, and of one without.
const (
	LogFormat     = "Terraform log"
	ConsoleFormat = "console output"
)

// Limits, all well above real use.
const (
	maxLine = 32 << 20
	// maxBody is where a body is cut.
	maxBody = 16 << 20
	// maxSources bounds both the jobs that a log tells apart and the providers in each.
	maxSources = 256
	// Past maxPending requests or maxPendingBytes of their bodies, the oldest counts as unanswered.
	maxPending      = 1024
	maxPendingBytes = 32 << 20
)

// A Scanner reads a text in UTF-8. Terraform appends to its log, and people join files, so that it can hold
// several runs.
type Scanner struct {
	lines   *lines
	formats *formats
	// next is the first line of the next run, if more is set.
	next logline.Line
	more bool
}

// NewScanner returns a scanner at the first run of the text.
func NewScanner(text io.Reader) *Scanner {
	return &Scanner{lines: newLines(text), formats: newFormats()}
}

// More reports whether another run follows the one that was scanned.
func (s *Scanner) More() bool { return s.more }

// A reader holds the state of one run.
type reader struct {
	*formats
	units map[string]*unit
	unit  *unit
	texts textBlock

	clock   clock
	pairs   pairer
	tally   tally
	parser  *terraform.Parser
	console *terraform.Stream
	// started is set by the first request or response. Before it, the text can be in the middle of one.
	started bool
	// lastPlugin is when a provider was last started.
	lastPlugin time.Time
	// atNextRun is set by a line that is not this run's.
	atNextRun bool
}

// Scan reads the next run. If the text is of another kind, the error says what it is and what to do.
func (s *Scanner) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	r := &reader{formats: s.formats, units: map[string]*unit{}, parser: terraform.NewParser(nil)}
	r.console = r.parser.Stream()
	r.pairs = pairer{each: each, tally: &r.tally}
	r.tally.isLater = s.more
	if s.more {
		s.more = false
		r.readLine(s.next)
	}
	for midLine := false; ; {
		if r.isIdle() {
			s.lines.skip(r.console.ReadPlain)
		}
		raw, err := s.lines.next()
		if errors.Is(err, io.EOF) {
			return r.finish(midLine)
		} else if err != nil {
			return trace.Run{}, err
		}
		midLine = raw[len(raw)-1] != '\n'
		r.tally.ending = midLine
		line := logline.Clean(raw)
		r.readLine(line)
		if r.atNextRun {
			s.next, s.more = line, true
			return r.finish(false)
		}
	}
}

// isIdle reports whether the text is console output so far, with no prefix.
func (r *reader) isIdle() bool {
	return !r.started && !r.tally.ofTerraform && r.unit != nil && r.unit.prefix == ""
}

func (r *reader) finish(midLine bool) (trace.Run, error) {
	r.tally.ending = true
	for _, u := range r.sortedUnits() {
		for _, s := range u.sources {
			r.drain(s, midLine)
		}
		if !r.isRunning() && !u.hidesFailures {
			r.console.LoggedEnd([]byte(u.name), "terraform") // its own resources have no process that exits
		}
	}
	r.pairs.finish()
	hasTraffic := r.pairs.emitted > 0
	if !hasTraffic && !r.console.HasDestroyed() {
		for _, text := range r.pairs.refusals {
			r.console.LoggedDiagnostic(nil, "", text, r.clock.real())
		}
	}
	run, recognised := r.parser.Run(hasTraffic)
	isLog := hasTraffic || r.tally.ofTerraform
	switch {
	case !hasTraffic && !r.tally.isLater && len(run.Terraform) == 0 && (isLog || r.tally.orphans+r.tally.broken > 0):
		return trace.Run{}, errNoTraffic
	case !isLog && !recognised && !r.tally.isLater:
		return trace.Run{}, errUnknown
	}
	run.Format = ConsoleFormat
	if isLog {
		run.Format = LogFormat
	}
	if !r.clock.stamped && (hasTraffic || !slices.ContainsFunc(run.Terraform, func(e trace.TerraformEvent) bool { return !e.Time.IsZero() })) {
		run.Clock = trace.NoClock
	}
	for _, version := range run.Versions {
		r.tally.addVersion(version, true)
	}
	notes, gaps := r.tally.notes(r.isRunning())
	if isLog && !hasTraffic {
		notes = append(notes, noTrafficNote)
	}
	run.Versions, run.Notes, run.Gaps = r.tally.versions, append(run.Notes, notes...), gaps
	return run, nil
}
