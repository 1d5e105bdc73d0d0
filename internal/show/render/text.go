package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// Without Verbose, a verdict stays readable by telling this many causes in full, and for each the commands
// of this many more deletes.
const (
	mostInFull     = 20
	mostSameCause  = 20
	mostAsHeadings = 40
)

// Text writes one run's verdict: each cause once, worst first, and then what is left.
func Text(w io.Writer, run Run, options Options) error {
	p, result := newPage(w, options), run.Result
	p.Run = run
	if p.Source != "" {
		about := "  " + result.Run.Format
		if len(result.Calls) > 0 {
			about += ", " + printable.Count(len(result.Calls), "exchange")
		}
		p.line(p.paint(bold, p.Source), p.paint(dim, about))
		p.line()
	}
	entries, headings, untold := p.entries(), 0, 0
	for i, e := range entries {
		switch {
		case len(e.findings) > 0 && (p.Verbose || i < mostInFull), p.Verbose && !e.EndedWell():
			p.entry(e)
		case p.Verbose:
			p.heading(e.Sequence)
			headings++
		case !e.EndedWell(): // the closing summary lists it
			untold += min(len(e.findings), 1)
		case headings < mostAsHeadings:
			p.heading(e.Sequence)
			headings++
		default:
			untold++
		}
	}
	if untold > 0 {
		p.line(p.paint(dim, fmt.Sprintf("⋮ --verbose tells %d more in full", untold)))
	}
	if headings+untold > 0 {
		p.line()
	}
	p.closing(len(entries) == 1 && len(entries[0].findings) > 0)
	return p.out.Flush()
}

// An entry is a destroy with the findings that are told under it.
type entry struct {
	*verdict.Sequence
	findings []*cause
}

// A cause is a finding, with those of other destroys that would only repeat it.
type cause struct {
	verdict.Finding
	others []*verdict.Sequence
	// moreActions are the commands and edits that only the others have.
	moreActions []advice.Action
}

// entries returns what there is to tell, worst first. Known findings get a heading at most.
func (p *page) entries() (entries []entry) {
	type identity struct {
		cause, rule, summary, advice string
	}
	causes := map[identity]*cause{}
	sequences := timeline.WorstFirst(p.Result.Sequences)
	slices.SortStableFunc(sequences, func(a, b *verdict.Sequence) int {
		return cmp.Compare(p.Baseline.Severity(b), p.Baseline.Severity(a))
	})
	for _, s := range sequences {
		e, toldElsewhere := entry{Sequence: s}, false
		for _, f := range s.Findings {
			harmless := f.Severity == verdict.Info && (s.EndedWell() || s.Severity() > verdict.Info)
			if !p.Verbose && (harmless || p.Baseline.Status(s, f) == baseline.Known) {
				continue
			}
			id := identity{cause: f.Cause}
			if f.Cause == "" {
				id = identity{"", f.Rule, f.Summary, advice.Text(f.Actions)}
			}
			if first := causes[id]; first != nil && !p.Verbose && !slices.Contains(e.findings, first) {
				first.join(s, f)
				toldElsewhere = true
				continue
			}
			causes[id] = &cause{Finding: f}
			e.findings = append(e.findings, causes[id])
		}
		if p.Verbose || e.findings != nil || !toldElsewhere && s.Severity() > verdict.Info {
			entries = append(entries, e)
		}
	}
	return entries
}

// join adds another destroy that the cause stopped.
func (c *cause) join(s *verdict.Sequence, f verdict.Finding) {
	if len(c.others) == 0 || c.others[len(c.others)-1] != s {
		c.others = append(c.others, s)
	}
	if len(c.others) > mostSameCause {
		return
	}
	for _, action := range f.Actions {
		if action.Kind == advice.Inspect || action.Command+action.Code == "" {
			continue
		}
		same := func(a advice.Action) bool {
			return a.Command == action.Command && a.Code == action.Code && (a.Command != "" || a.Text == action.Text)
		}
		if !slices.ContainsFunc(c.Actions, same) && !slices.ContainsFunc(c.moreActions, same) {
			c.moreActions = append(c.moreActions, action)
		}
	}
}

// actions puts those of the others before the closing advice, such as to run the client again.
func (c *cause) actions() []advice.Action {
	closes := func(a advice.Action) bool {
		return a.Kind == advice.Rerun && a.Command == "" || a.Kind == advice.Report
	}
	at := len(c.Actions)
	for at > 0 && closes(c.Actions[at-1]) {
		at--
	}
	return slices.Concat(c.Actions[:at], c.moreActions, c.Actions[at:])
}

// baselineStatus is how the sequence's warnings and errors stand to the baseline, or "".
func (p *page) baselineStatus(s *verdict.Sequence) (status baseline.Status) {
	for _, f := range s.Findings {
		if f.Severity > verdict.Info && (status == "" || status == baseline.Known) {
			status = p.Baseline.Status(s, f)
		}
	}
	return status
}

func (p *page) heading(s *verdict.Sequence) {
	state := timeline.Status(p.Result, s)
	if status := p.baselineStatus(s); status != "" {
		state = string(status) + " · " + state
	}
	title, mark := oneLine(timeline.Title(s)), timeline.Mark(s)
	gap := max(p.Width-2-uniseg.StringWidth(title)-uniseg.StringWidth(state), 2)
	p.line(p.mark(mark), p.paint(bold, title), pad("", gap), p.paint(styleOfMark(mark), state))
}

func (p *page) entry(e entry) {
	p.heading(e.Sequence)
	said := e.Title()
	for i, f := range e.findings {
		if i == 0 {
			p.wrap("  ", 2, plain, f.Summary)
		}
		said += " " + f.Summary + " " + advice.Text(f.Actions)
	}
	if len(e.Steps) > 0 {
		p.line()
		said += " " + p.timeline(e.Sequence)
	}
	p.line()
	// An id is given only if it cannot be copied from another line.
	if e.Resource != "" && e.Contents == 0 && (p.Verbose || !strings.Contains(said, e.Resource)) {
		p.line(p.paint(dim, "  Id     "), p.paint(plain, e.Resource))
	}
	if text := timeline.UnquotedError(e.Sequence); p.Verbose && text != "" {
		p.field("  Error  ", text)
	}
	for i, f := range e.findings {
		if i > 0 {
			p.line()
			p.wrap("  ", 2, plain, f.Summary)
		}
		p.finding(e.Sequence, f, said)
	}
	p.line()
}

// finding leaves out the related resources that the entry has already named in said.
func (p *page) finding(s *verdict.Sequence, f *cause, said string) {
	var with []string
	for _, related := range f.Related {
		named := related.Sequence != nil && strings.Contains(said, related.Sequence.Title())
		if p.Verbose || !named && !strings.Contains(said, related.Resource) {
			with = append(with, related.Resource)
		}
	}
	if p.Verbose && with != nil {
		p.field("  With   ", strings.Join(with, ", "))
	} else if with != nil {
		p.field("  With   ", printable.List(with))
	}
	if f.others != nil {
		titles := make([]string, len(f.others))
		for i, other := range f.others {
			titles[i] = timeline.Title(other)
		}
		p.field("  Also   ", printable.List(titles)+", for the same reason")
	}
	rule := f.Rule + ", " + f.Severity.String()
	if f.Inferred {
		rule += ", inferred"
	}
	if status := p.Baseline.Status(s, f.Finding); status != "" && status != p.baselineStatus(s) {
		rule += ", " + string(status)
	}
	p.line(p.paint(dim, "  Fault  "), p.paint(styleOf(f.Severity), timeline.Fault(s, f.Finding)), p.paint(dim, "   "+rule))
	if f.Clause.Text != "" {
		p.field("  Spec   ", f.Clause.Text)
	}
	if f.Clause.URL != "" {
		p.line("         ", p.paint(dim, f.Clause.URL))
	}
	actions := f.actions()
	text := advice.Text(actions)
	isLongProse := len(text) > p.Width/2 && !strings.Contains(text, "\n ")
	if earlier := p.advised[text]; earlier != nil && isLongProse && !p.Verbose {
		p.field("  Next   ", "As for "+timeline.Title(earlier)+".")
	} else {
		p.advised[text] = s
		p.actions("  Next   ", actions)
	}
	if len(f.others) > mostSameCause && f.moreActions != nil {
		p.line("         ", p.paint(dim, "⋮ --verbose gives the commands for the rest"))
	}
}

// actions writes commands and code on lines of their own, whole, so that they can be pasted.
func (p *page) actions(label string, actions []advice.Action) {
	lead, indent := p.paint(dim, label), pad("", len(label))
	for i, action := range actions {
		if i == 0 || action.Sentence() != actions[i-1].Sentence() {
			s := plain
			if action.Destroys {
				s = red
			}
			p.wrap(lead, len(label), s, action.Sentence())
			lead = indent
		}
		for line := range strings.Lines(action.Code) {
			p.line(indent, "    ", p.paint(bold, strings.TrimSuffix(line, "\n")))
		}
		if action.Kind == advice.Report && action.Command == "" {
			action.Command, p.ReportCommand = p.ReportCommand, "" // one report covers all
		}
		if action.Command != "" {
			p.line(indent, "    ", p.paint(bold, action.Command))
		}
	}
}

// Alert words a finding in one line that is safe for a terminal.
func Alert(s *verdict.Sequence, f verdict.Finding) string {
	return oneLine(fmt.Sprintf("%s %s: %s Fault: %s (%s).", timeline.Mark(s), timeline.Title(s), f.Summary, f.Fault, f.Rule))
}

// Actions writes what to do, indented to stand under an Alert.
func Actions(w io.Writer, actions []advice.Action, options Options) error {
	p := newPage(w, options)
	p.actions("  ", actions)
	return p.out.Flush()
}
