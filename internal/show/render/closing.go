package render

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/summary"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// Without Verbose, a list of more than oneScreen lines is folded by reason, and cut at twice that.
const (
	oneScreen = 18
	mostNames = 12
)

// closing writes the notes and the summary. A run of one destroy that was told in full needs no summary.
func (p *page) closing(toldOne bool) {
	result := p.Result
	for _, note := range result.Notes {
		p.wrap(p.paint(dim, "Note: "), len("Note: "), dim, note)
	}
	sum := summary.Of(result)
	leftOnPurpose := len(result.Left) > 0 && result.Left[0].Why != verdict.DestroyFailed
	if sum.Total > 1 || !toldOne || p.Verbose || leftOnPurpose {
		if len(result.Notes) > 0 {
			p.line()
		}
		p.headline(sum)
		p.left(sum.Left)
		for _, line := range sum.Time {
			label, text, _ := strings.Cut(line, " ")
			p.wrap(label+" ", len(label)+1, plain, text)
		}
	}
	if p.Baseline != nil {
		p.againstBaseline()
	}
}

func (p *page) headline(sum summary.Summary) {
	result := p.Result
	var unsettled, harmless int
	var worst verdict.Severity
	for _, s := range result.Sequences {
		worst = max(worst, s.Severity())
		if s.ProbeWouldSettle && s.Outcome == verdict.Unverified {
			unsettled++
		}
		if s.Severity() == verdict.Info && !p.Verbose {
			harmless += len(s.Findings)
		}
	}
	mark := ""
	switch {
	case sum.Total == 0 && (len(result.Calls) > 0 || !result.Run.Ended.IsZero()):
		mark = p.mark(timeline.MarkUnexplained)
	case sum.Clean && worst <= verdict.Info:
		mark = p.mark(timeline.MarkFine)
	}
	if len(sum.Left) > 0 {
		p.line(mark, p.paint(bold, sum.Headline+". Still there:"))
		return
	}
	var parts []string
	unverified := sum.Destroyed - sum.Gone
	if sum.Gone > 0 && len(result.Calls) > 0 {
		parts = append(parts, fmt.Sprint(sum.Gone, " gone"))
	}
	if unverified > 0 && len(result.Calls) > 0 {
		parts = append(parts, fmt.Sprint(unverified, " unverified"))
	}
	detail, more := ".", ""
	if parts != nil {
		detail = ": " + strings.Join(parts, ", ")
	}
	if harmless > 0 {
		more = fmt.Sprintf("  (--verbose shows %s)", printable.Count(harmless, "harmless deviation"))
	}
	p.line(mark, p.paint(bold, sum.Headline), detail, p.paint(dim, more))
	if n := min(unsettled, unverified); n > 0 && parts != nil {
		p.wrap("  ", 2, dim, fmt.Sprintf("Unverified is normal: nothing read the resource afterwards. record --probe would check %d.", n))
	}
}

func (p *page) left(left []summary.Left) {
	groups := p.groupByReason(left)
	groups = groups[:p.room(len(groups), 2*oneScreen)]
	column, shown := 0, 0
	for _, group := range groups {
		shown += len(group)
		if len(group) == 1 {
			column = p.widen(column, group[0].Title)
		}
	}
	for _, group := range groups {
		first := group[0]
		if len(group) == 1 {
			p.listItem(first.Mark, first.Title, column, first.Reason)
			continue
		}
		var titles []string
		for _, l := range group[:min(len(group), mostNames)] {
			titles = append(titles, l.Title)
		}
		text := fmt.Sprintf("%s (%d): %s", first.Reason, len(group), strings.Join(titles, ", "))
		if more := len(group) - len(titles); more > 0 {
			text += fmt.Sprintf(" and %d more (--verbose lists them)", more)
		}
		p.wrap("  "+p.mark(first.Mark), 4, plain, text)
	}
	p.more(len(left) - shown)
}

// groupByReason leaves each item by itself if there is room for that.
func (p *page) groupByReason(left []summary.Left) (groups [][]summary.Left) {
	indexOf := map[[2]string]int{}
	for _, l := range left {
		if l.Sequence != nil && p.baselineStatus(l.Sequence) != "" {
			l.Reason += " (" + string(p.baselineStatus(l.Sequence)) + ")"
		}
		key := [2]string{l.Mark, l.Reason}
		if _, seen := indexOf[key]; !seen || p.Verbose || len(left) <= oneScreen {
			indexOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], l)
	}
	return groups
}

// widen makes room for a title in a column, unless that would leave too little for the text beside it.
func (p *page) widen(column int, title string) int {
	if width := uniseg.StringWidth(oneLine(title)); width <= p.Width*11/20 {
		return max(column, width)
	}
	return column
}

// listItem writes a marked title, and text beside it, or below it if there is no room.
func (p *page) listItem(mark, title string, column int, text string) {
	title = pad(oneLine(title), column)
	lead, indent := "  "+p.mark(mark)+title+"  ", 4+uniseg.StringWidth(title)+2
	if room := p.Width - indent; room < min(uniseg.StringWidth(text), 30) {
		p.line(lead)
		indent = max(min(4+column+2, p.Width-30), 8)
		lead = pad("", indent)
	}
	p.wrap(lead, indent, plain, text)
}

func (p *page) againstBaseline() {
	counts := map[baseline.Status]int{}
	for _, s := range p.Result.Sequences {
		for _, f := range s.Findings {
			if f.Severity > verdict.Info {
				counts[p.Baseline.Status(s, f)]++
			}
		}
	}
	text := fmt.Sprintf("Against the baseline: %d new", counts[baseline.New])
	if counts[baseline.Worse] > 0 {
		text += fmt.Sprintf(", %d worse", counts[baseline.Worse])
	}
	text += fmt.Sprintf(", %d known, %d fixed", counts[baseline.Known], len(p.Baseline.Fixed))
	if n := len(p.Baseline.Unsettled); n > 0 {
		text += fmt.Sprintf(", %d neither seen again nor shown fixed", n)
	}
	p.line(p.paint(bold, text+"."))
	fixed := p.Baseline.Fixed[:p.room(len(p.Baseline.Fixed), oneScreen)]
	column := 0
	for _, f := range fixed {
		column = p.widen(column, f.Title())
	}
	for _, f := range fixed {
		p.listItem(timeline.MarkFine, f.Title(), column, "fixed: "+f.Rule)
	}
	p.more(len(p.Baseline.Fixed) - len(fixed))
}
