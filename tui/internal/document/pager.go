package document

import (
	"slices"
	"sort"
	"strings"

	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// A Pager is a reader's place in a document, and their search. Its zero value shows nothing.
type Pager struct {
	document      *Document
	width, height int
	top           place

	query, foldedQuery string
	// match is the offset of the current match, and matchNumber its rank from 1 among matchCount.
	match, matchNumber, matchCount int
}

// A place is one wrapped row of one line.
type place struct{ line, row int }

func (p place) before(other place) bool {
	return p.line < other.line || p.line == other.line && p.row < other.row
}

func (p place) atMost(limit place) place {
	if limit.before(p) {
		return limit
	}
	return p
}

// Show replaces the document, and keeps the place and the search.
func (p *Pager) Show(document *Document) {
	p.document = document
	p.findFrom(0)
}

func (p *Pager) lines() []line {
	if p.document == nil {
		return nil
	}
	return p.document.lines
}

// Rows returns what a window of that size shows, and remembers the size for scrolling.
func (p *Pager) Rows(width, height int) []styled.Line {
	p.width, p.height = width, height
	if len(p.lines()) == 0 {
		return nil
	}
	p.Move(0)
	rows := p.wrap(p.top.line)[p.top.row:]
	for i := p.top.line + 1; i < len(p.lines()) && len(rows) < height; i++ {
		rows = append(rows, p.wrap(i)...)
	}
	return rows[:min(len(rows), max(height, 0))]
}

// Height is that of the window last shown.
func (p *Pager) Height() int { return p.height }

// Progress reports how far down the window is, in percent, and whether there is anything to scroll.
func (p *Pager) Progress() (percent int, scrolls bool) {
	last := p.lastTop()
	if p.top == last {
		return 100, last != place{}
	}
	return 100 * p.top.line / (last.line + 1), true
}

// Move scrolls by that many rows, or as far as it can.
func (p *Pager) Move(rows int) {
	last := p.lastTop()
	switch {
	case last == place{} || rows <= -p.document.folded.Len():
		p.top = place{}
	case rows >= p.document.folded.Len():
		p.top = last
	default:
		p.top = p.step(p.top.atMost(last), rows).atMost(last)
	}
}

// NextSection scrolls to the next heading, and from the end back to the start.
func (p *Pager) NextSection() {
	from := p.top
	if from == p.lastTop() {
		p.top = place{}
		return
	}
	p.top = p.lastTop()
	if i := sort.SearchInts(p.document.headings, from.line+1); i < len(p.document.headings) {
		p.top = place{line: p.document.headings[i]}
	}
	p.Move(0)
}

func (p *Pager) lastTop() place {
	last := len(p.lines()) - 1
	if last < 0 {
		return place{}
	}
	return p.step(place{last, len(p.wrap(last)) - 1}, 1-max(p.height, 1))
}

func (p *Pager) step(from place, rows int) place {
	count := len(p.wrap(from.line))
	line, row := from.line, min(from.row, count-1)+rows
	for row < 0 && line > 0 {
		line--
		count = len(p.wrap(line))
		row += count
	}
	for row >= count && line < len(p.lines())-1 {
		row -= count
		line++
		count = len(p.wrap(line))
	}
	return place{line, max(min(row, count-1), 0)}
}

func (p *Pager) wrap(index int) []styled.Line {
	line := p.lines()[index]
	return p.highlight(line).Wrap(p.width, line.hang)
}

func (p *Pager) highlight(l line) styled.Line {
	if p.matchCount == 0 {
		return l.Line
	}
	// The text runs on a little, for a match that goes into the next piece of a long line.
	all, end := p.document.folded.String(), l.offset+l.Len()
	all = all[:min(len(all), end+len(p.foldedQuery)-1)]
	var done styled.Line
	rest := l.Line
	for offset := l.offset; offset < end; {
		skipped := strings.Index(all[offset:], p.foldedQuery)
		if skipped < 0 {
			break
		}
		tone := styled.Match
		if offset+skipped == p.match {
			tone = styled.CurrentMatch
		}
		before, after := rest.Cut(skipped)
		found, after := after.Cut(len(p.foldedQuery))
		done, rest = append(append(done, before...), found.Toned(tone)...), after
		offset += skipped + len(p.foldedQuery)
	}
	return append(done, rest...)
}

// Query returns what is being searched for.
func (p *Pager) Query() string { return p.query }

// SetQuery goes to the first match, in any case, from the top of the window on.
func (p *Pager) SetQuery(query string) {
	p.query, p.foldedQuery = query, fold(styled.Plain.Of(query).String())
	if len(p.lines()) > 0 {
		p.findFrom(p.lines()[min(p.top.line, len(p.lines())-1)].offset)
		p.reveal()
	}
}

// Matches returns the current match's rank, and how many there are.
func (p *Pager) Matches() (number, count int) { return p.matchNumber, p.matchCount }

// NextMatch goes to the next match, and from the last to the first.
func (p *Pager) NextMatch() {
	p.findFrom(p.match + len(p.foldedQuery))
	p.reveal()
}

// PreviousMatch goes to the previous match, and from the first to the last.
func (p *Pager) PreviousMatch() {
	if p.matchCount == 0 {
		return
	}
	text := p.document.folded.String()
	if p.matchNumber > 1 {
		text = text[:p.match]
	}
	p.findFrom(strings.LastIndex(text, p.foldedQuery))
	p.reveal()
}

func (p *Pager) findFrom(offset int) {
	p.match, p.matchNumber, p.matchCount = 0, 0, 0
	if p.document == nil || p.query == "" {
		return
	}
	text := p.document.folded.String()
	offset = min(offset, len(text))
	earlier, later := strings.Count(text[:offset], p.foldedQuery), strings.Count(text[offset:], p.foldedQuery)
	p.matchCount = earlier + later
	if later == 0 {
		offset, earlier = 0, 0
	}
	if p.matchCount > 0 {
		p.match, p.matchNumber = offset+strings.Index(text[offset:], p.foldedQuery), earlier+1
	}
}

// reveal scrolls only if the current match is out of sight.
func (p *Pager) reveal() {
	if p.matchCount == 0 {
		return
	}
	index := sort.Search(len(p.lines()), func(i int) bool { return p.lines()[i].offset > p.match }) - 1
	row := slices.IndexFunc(p.wrap(index), func(row styled.Line) bool {
		return slices.ContainsFunc(row, func(s styled.Span) bool { return s.Tone == styled.CurrentMatch && s.String() != "" })
	})
	p.Move(0)
	found := place{index, max(row, 0)}
	if found.before(p.top) || p.step(p.top, p.height-1).before(found) {
		p.top = p.step(found, -p.height/3)
	}
}
