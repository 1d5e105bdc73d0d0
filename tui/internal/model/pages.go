package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/tui/internal/document"
)

// A Page is one thing to look at: a *DeleteList, *Waterfall, *Traffic, *Timeline, *Exchange or *Text.
type Page interface {
	Move(rows int)
	Height() int
	update(*Run)
}

// A List is a page with a selected row.
type List interface {
	Page
	// Preview is the page that opening the selected row leads to, or nil.
	Preview() Page
}

// A Searchable is a page that can be filtered or searched.
type Searchable interface {
	Query() string
	SetQuery(string)
}

// A DeleteList is a run's deletes, or some of them.
type DeleteList struct {
	Cursor
	filter
	Title string
	Rows  []*Delete
	// Total is the number of rows without the filter.
	Total int

	run     *Run
	source  func(*Run) []*Delete
	preview *Timeline
}

func (l *DeleteList) update(run *Run) {
	selected, all := l.Selected(), l.source(run)
	l.run, l.Total = run, len(all)
	l.Rows = slices.DeleteFunc(slices.Clone(all), func(d *Delete) bool { return l.terms != nil && !l.admits(d.filterText()) })
	index := -1
	if selected != nil {
		index = selected.findAgain(l.Rows)
	}
	l.reset(len(l.Rows), index)
}

// SetQuery filters the list.
func (l *DeleteList) SetQuery(query string) {
	l.filter, l.following = newFilter(query), false
	l.update(l.run)
}

// Selected returns the selected delete, or nil.
func (l *DeleteList) Selected() *Delete {
	if len(l.Rows) == 0 {
		return nil
	}
	return l.Rows[l.index]
}

// Preview returns the selected delete's timeline.
func (l *DeleteList) Preview() Page {
	selected := l.Selected()
	if selected == nil {
		return nil
	}
	if l.preview == nil || l.preview.Delete != selected {
		l.preview = newTimeline(selected)
	}
	return l.preview
}

// A Waterfall is the deletes on one time axis.
type Waterfall struct {
	DeleteList
	// Zoomed narrows the axis to the selected delete and those related to it.
	Zoomed       bool
	SlowestFirst bool
}

func newWaterfall() *Waterfall {
	w := new(Waterfall)
	w.Title = "Waterfall"
	w.source = func(run *Run) []*Delete {
		if !w.SlowestFirst {
			return run.Deletes
		}
		return slices.SortedStableFunc(slices.Values(run.Deletes), func(a, b *Delete) int { return cmp.Compare(b.Took(), a.Took()) })
	}
	return w
}

func (w *Waterfall) toggleOrder() {
	w.SlowestFirst = !w.SlowestFirst
	w.update(w.run)
	if w.SlowestFirst {
		w.Move(-end)
	}
}

// Axis returns the part of the run to draw.
func (w *Waterfall) Axis() (from, to time.Duration) {
	var shown []*verdict.Sequence
	if selected := w.Selected(); w.Zoomed && selected != nil {
		shown = append(timeline.Related(selected.Sequence), selected.Sequence)
	} else {
		for _, d := range w.Rows {
			shown = append(shown, d.Sequence)
		}
	}
	from, to, _ = timeline.Extent(w.run.Result, shown...)
	return from, max(to, from+1)
}

// Traffic is every exchange of the run.
type Traffic struct {
	Cursor
	filter
	// Rows holds exchange numbers.
	Rows []int

	run     *Run
	preview *Exchange
}

func (t *Traffic) update(run *Run) {
	selected := 0
	if len(t.Rows) > 0 {
		selected = run.numberOf(t.run.Calls[t.Rows[t.index]-1].ID)
	}
	t.run, t.Rows = run, slices.Grow(t.Rows[:0], len(run.Calls))
	for number := 1; number <= len(run.Calls); number++ {
		if t.terms == nil || t.admits(run.filterText(number)) {
			t.Rows = append(t.Rows, number)
		}
	}
	index, found := slices.BinarySearch(t.Rows, selected)
	if !found {
		index = -1
	}
	t.reset(len(t.Rows), index)
}

// SetQuery filters the list.
func (t *Traffic) SetQuery(query string) {
	t.filter, t.following = newFilter(query), false
	t.update(t.run)
}

// Preview returns the selected exchange.
func (t *Traffic) Preview() Page {
	if len(t.Rows) == 0 {
		return nil
	}
	number := t.Rows[t.index]
	t.preview = reuseExchange(t.preview, t.run, number, t.run.owners[number-1])
	return t.preview
}

// A Text is a page to read, such as the help.
type Text struct {
	document.Pager
	Title string
	write func(*Run) *document.Document
}

func (t *Text) update(run *Run) { t.Show(t.write(run)) }
