// Package terraform reads what Terraform, OpenTofu, Terragrunt and other clients print into events: which
// address was destroyed or created, under which id, and how that ended. Of the text it keeps only errors,
// because plans show secrets. What an error means is for the clouds to say.
//
// A Stream sorts lines (stream.go) into progress, which opens and closes actions (round.go), and errors
// (errorstart.go, message.go). Errors are matched to actions only when events are asked for (match.go), since
// stdout can lag behind stderr.
package terraform

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// Limits that bound memory.
const (
	maxLine    = 64 << 10
	maxID      = 2 << 10
	maxMessage = 8 << 10
	// Past maxEntries, only what failed or never ended is kept. The refresh and the plan get half of them.
	maxEntries = 80_000
	// Past maxErrorBytes in all, errors are cut at shortMessage.
	maxErrorBytes = 16 << 20
	shortMessage  = 512
	maxFailures   = 20_000
	// maxRunning bounds the actions that are open at once, and maxObjects those of one address.
	maxRunning  = 50_000
	maxObjects  = 64
	maxUnits    = 1_000
	maxVersions = 100
)

// A Parser gathers events from one or more streams of output. It is safe for concurrent use.
type Parser struct {
	mu      sync.Mutex
	now     func() time.Time
	streams []*Stream
	// saved is set for a text that someone kept because it shows a failure. Only there are errors looked for
	// that have no mark, which in a live command's output could be anything.
	saved bool

	entries    []entry
	failures   []*failure
	errorBytes int
	// unmarked holds the latest paragraphs that may be errors.
	unmarked []*failure
	rounds   map[string]*round
	// retired holds the destroys of earlier rounds that never ended and have no entry.
	retired  []*action
	versions []trace.Version
	// program is "terragrunt" or "tofu", if the output shows that.
	program string
	// destroyedIn holds the units in which a destroy has begun.
	destroyedIn map[string]bool
	// recognised is set by any line that only such output has, overflowed once a limit is passed, and flattened
	// once a part of a line that was several could not be read.
	recognised, overflowed, flattened bool
}

// An entry is an event whose id may yet be learned.
type entry struct {
	action *action
	kind   trace.TerraformKind
	at     time.Time
}

// NewParser returns a parser that times a live command's events by now. If now is nil, the text is a saved
// one, and only -json output and logs have times.
func NewParser(now func() time.Time) *Parser {
	p := &Parser{now: now, rounds: map[string]*round{}, destroyedIn: map[string]bool{}}
	if now == nil {
		p.now, p.saved = func() time.Time { return time.Time{} }, true
	}
	return p
}

// Stream returns a writer for one more stream of the same command.
func (p *Parser) Stream() *Stream {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := &Stream{parser: p, units: map[string]*unit{}}
	p.streams = append(p.streams, s)
	return s
}

// Versions returns the versions that the output has stated so far.
func (p *Parser) Versions() []trace.Version {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.versions)
}

// Events returns the events so far, in the order in which they were printed. An id that Terraform only
// ever printed shortened keeps the "..." in its middle.
func (p *Parser) Events() []trace.TerraformEvent {
	run, _ := p.Run(false)
	return run.Terraform
}

// Run returns all that the output has said so far, and whether it is a client's output at all. Beside
// traffic, text with no mark of an error is not taken for one, since it can be a body.
func (p *Parser) Run(besideTraffic bool) (run trace.Run, recognised bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	failures := p.reportedFailures(besideTraffic)
	run = trace.Run{Terraform: p.events(failures), Client: p.client(failures), Command: p.program, Versions: slices.Clone(p.versions)}
	if p.overflowed {
		run.Notes = append(run.Notes, overflowNote)
	}
	if p.flattened {
		run.Notes = append(run.Notes, flattenedNote)
	}
	if slices.ContainsFunc(failures, isPresumed) {
		run.Notes = append(run.Notes, presumedNote)
	}
	recognised = p.recognised || slices.ContainsFunc(run.Terraform, showsAClient) || slices.ContainsFunc(failures, isRefusedDelete)
	return run, recognised
}

const (
	overflowNote  = "The output tells of more resources or errors than can be listed. Some are left out, those that went well first."
	flattenedNote = "The text has lost its line breaks. Its lines were told apart by their words; a plan's values, and what follows an error's source, were not read."
	presumedNote  = "The text does not say what Terraform was doing. Its errors are taken to be those of a destroy."
)

func isPresumed(f *failure) bool {
	return !f.inDestroy && f.isPresumedADestroys() && (f.address == "" || f.verb() == destroy)
}

// showsAClient is false for "error:" and one word, which can be a line of any program or document.
func showsAClient(e trace.TerraformEvent) bool {
	first := firstLine(e.Error)
	return e.Kind != trace.OtherFailed || strings.Contains(first, " ") && !strings.HasSuffix(first, `",`)
}

func isRefusedDelete(f *failure) bool {
	return f.origin == unmarked && f.isRefusal() && f.verb() == destroy
}

// client names the program that printed the errors, unless Terraform is at work.
func (p *Parser) client(failures []*failure) (name string) {
	if len(p.destroyedIn) > 0 {
		return ""
	}
	for _, f := range failures {
		switch {
		case f.isAboutTheRun():
		case f.client == "" && f.origin == fromTerraform:
			return ""
		case name == "" || name == unknownClient && f.client != "":
			name = f.client
		}
	}
	return name
}

func (p *Parser) addVersion(v trace.Version) {
	if len(p.versions) < maxVersions && !slices.Contains(p.versions, v) {
		p.versions = append(p.versions, v)
	}
}

func (p *Parser) addEntry(a *action, kind trace.TerraformKind, at time.Time) {
	// A destroy that is listed must be listed with its end.
	if len(p.entries) >= maxEntries && (!a.listed || kind == trace.DestroyStarted) {
		p.overflowed = true
		return
	}
	a.listed = true
	p.entries = append(p.entries, entry{a, kind, at})
}

func (p *Parser) addFailure(f *failure) {
	if f.origin == unmarked {
		p.unmarked = append(p.unmarked[max(0, len(p.unmarked)-maxUnmarked):], f)
		return
	}
	if len(p.failures) >= maxFailures {
		p.overflowed = true
		return
	}
	p.errorBytes += len(f.text)
	if p.errorBytes > maxErrorBytes {
		f.text = shorten(f.text, shortMessage)
	}
	p.failures = append(p.failures, f)
}
