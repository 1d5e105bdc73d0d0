package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/summary"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// Limits that keep the page quick to open. The HAR and the findings are always whole.
const (
	pageDeletes = 1000
	pageRows    = 120
	pageBody    = 32 << 10
	// pageText is the length of all transcripts, past which only the decisive exchanges unfold.
	pageText = 16 << 20
)

var (
	//go:embed page.html
	pageMarkup string
	//go:embed page.css
	pageStyle string
)

type page struct {
	Title, Privacy string
	Style          template.CSS
	Tally          []tally
	Summary        overview
	Facts          []fact
	Notes          []string
	Waterfall      waterfall
	Sections       []section
	// LeftOut counts the deletes that the page has no room for.
	LeftOut int
}

// An overview is the run's summary, and the picture of what holds what.
type overview struct {
	summary.Summary
	Trees []*summary.Node
	// MoreLeft and MoreTrees count what the page has no room for.
	MoreLeft, MoreTrees int
}

// A tally counts the deletes that have one mark and outcome.
type tally struct {
	Mark, Words string
	Severity    verdict.Severity
	Count       int
}

// A section tells one delete.
type section struct {
	*verdict.Sequence
	Open    bool
	Facts   []fact
	Diagram diagram
	// Elsewhere holds the decisive exchanges that are not in the diagram.
	Elsewhere  []transcript
	RequestIDs []lookup
}

// writeHTML writes a page that has no scripts and loads nothing.
func (r *Report) writeHTML(w io.Writer) error {
	// Related deletes follow the picked ones, so that a page that is cut short keeps the worst.
	shown := slices.Clone(r.picked[:min(len(r.picked), pageDeletes)])
	anchors := map[*verdict.Sequence]int{}
	for i, s := range shown {
		anchors[s] = i + 1
	}
	for _, s := range timeline.WorstFirst(r.result.Sequences) {
		if anchors[s] == 0 && len(shown) < pageDeletes {
			shown = append(shown, s)
			anchors[s] = len(shown)
		}
	}

	sum := overview{Summary: summary.Of(r.result)}
	sum.Trees, sum.MoreTrees = summary.Holds(r.result)
	if len(sum.Left) > pageDeletes {
		sum.Left, sum.MoreLeft = sum.Left[:pageDeletes], len(sum.Left)-pageDeletes
	}
	p := page{
		Title: r.title(), Privacy: r.privacy(), Style: template.CSS(pageStyle),
		Summary: sum, Tally: tallies(r.result.Sequences), Facts: r.runFacts(), Notes: r.result.Notes,
		Waterfall: r.waterfall(shown), LeftOut: len(r.result.Sequences) - len(shown),
	}
	diagrams := diagrammer{Report: r, room: pageText, timelines: map[*verdict.Sequence][]timeline.Row{}}
	for i, s := range shown {
		part := section{Sequence: s, Facts: r.deleteFacts(s), RequestIDs: r.requestIDs(s)}
		part.Open = i == 0 || i < markdownDeletes && s.Severity() >= verdict.Warning
		part.Diagram, part.Elsewhere = diagrams.draw(s)
		p.Sections = append(p.Sections, part)
	}
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"line":        func(text string) string { return clip(text, 4000) },
		"short":       func(text string) string { return clip(text, 120) },
		"code":        func(text string) string { return clipLines(text, 64<<10) },
		"anchor":      func(s *verdict.Sequence) int { return anchors[s] },
		"status":      func(s *verdict.Sequence) string { return timeline.Status(r.result, s) },
		"whereToFile": r.whereToFile,
		"title":       timeline.Title,
		"unquoted":    timeline.UnquotedError,
		"mark":        timeline.Mark,
		"fault":       timeline.Fault,
		"phase":       timeline.Phase,
	}).Parse(pageMarkup)).Execute(w, p)
}

func tallies(sequences []*verdict.Sequence) (all []tally) {
	for _, s := range timeline.WorstFirst(sequences) {
		mark, words := timeline.Mark(s), timeline.Outcome(s)
		i := slices.IndexFunc(all, func(t tally) bool { return t.Mark == mark && t.Words == words })
		if i < 0 {
			all = append(all, tally{Mark: mark, Words: words, Severity: s.Severity(), Count: 1})
		} else {
			all[i].Count++
		}
	}
	return all
}
