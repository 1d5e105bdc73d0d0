// Package model is the terminal browser's state and navigation. It knows no widgets: keys come in by
// name, and the screen draws what the pages hold.
package model

import (
	"context"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// A Subject is the run to browse. Its functions are called in the background, and can overlap.
type Subject struct {
	// Name is shown in the header.
	Name string
	// Result is the first one.
	Result *verdict.Result
	// Next waits for a newer result. It is called again and again until one is no longer live, also after
	// an error, which is shown.
	Next func(context.Context) (*verdict.Result, error)
	// Fetch returns the exchange with that ID.
	Fetch func(id int) (redact.Exchange, error)
	// Report writes the bug report for one delete, and says where.
	Report func(*verdict.Result, *verdict.Sequence) (path string, err error)
}

// A Host does for the browser what takes a terminal or an event loop.
type Host struct {
	// Background runs work on another goroutine, and then what it returns on the browser's.
	Background func(work func() (apply func()))
	Copy       func(text string)
	Quit       func()
}

// A Browser is all that the user has opened. It belongs to one goroutine.
type Browser struct {
	Subject Subject
	Run     *Run
	// Notice answers the last key.
	Notice styled.Line
	// Stalled says why a live run is not being followed, until the next update.
	Stalled error
	// Editing is set while the user types a filter or a search.
	Editing bool
	// Tab indexes TabNames.
	Tab int

	host      Host
	deletes   *DeleteList
	waterfall *Waterfall
	traffic   *Traffic
	summary   *Text
	// opened are the pages above the tab, the visible one last.
	opened             []Page
	loading, reporting bool
}

// TabNames names the views of the whole run.
var TabNames = []string{"Deletes", "Waterfall", "Traffic", "Summary"}

// New opens on the worst delete.
func New(subject Subject, host Host) *Browser {
	b := &Browser{
		Subject:   subject,
		host:      host,
		deletes:   &DeleteList{Title: "Deletes", source: func(run *Run) []*Delete { return run.worstFirst }},
		waterfall: newWaterfall(),
		traffic:   new(Traffic),
		summary:   &Text{Title: "Summary", write: describeSummary},
	}
	b.Update(NewRun(subject.Result))
	return b
}

// Update moves every page to a newer result of the same run, and keeps the user's place in each.
func (b *Browser) Update(run *Run) {
	b.Run, b.Stalled = run, nil
	for _, page := range append(b.tabs(), b.opened...) {
		page.update(run)
	}
}

func (b *Browser) tabs() []Page { return []Page{b.deletes, b.waterfall, b.traffic, b.summary} }

// Page returns the visible page.
func (b *Browser) Page() Page { return b.pageBelow(0) }

// pageBelow returns the page that so many steps back lead to, or nil.
func (b *Browser) pageBelow(steps int) Page {
	switch i := len(b.opened) - 1 - steps; {
	case i >= 0:
		return b.opened[i]
	case i == -1:
		return b.tabs()[b.Tab]
	}
	return nil
}

func (b *Browser) fail(message string) { b.Notice = styled.Line{styled.Bad.Of("✗ " + message)} }

func (b *Browser) tell(message string) { b.Notice = styled.Line{styled.Strong.Of(message)} }

func (b *Browser) push(page Page) { b.opened = append(b.opened, page) }

func (b *Browser) pop() { b.opened = b.opened[:len(b.opened)-1] }

// showTab carries the selected delete along between the two lists of deletes.
func (b *Browser) showTab(tab int) {
	selected := b.delete()
	b.Tab, b.opened = (tab+len(TabNames))%len(TabNames), nil
	if list := deleteListOf(b.Page()); list != nil && selected != nil {
		if i := selected.findAgain(list.Rows); i >= 0 {
			list.Move(i - list.index)
		}
	}
}

func deleteListOf(page Page) *DeleteList {
	switch page := page.(type) {
	case *DeleteList:
		return page
	case *Waterfall:
		return &page.DeleteList
	}
	return nil
}

// delete returns the delete that the user is looking at, or nil.
func (b *Browser) delete() *Delete {
	if list := deleteListOf(b.Page()); list != nil {
		return list.Selected()
	}
	if page, is := b.Page().(*Timeline); is {
		return page.Delete
	}
	if exchange := b.exchange(); exchange != nil {
		return exchange.Within
	}
	return nil
}

// exchange returns the exchange that opening, and opening again, would lead to, or nil.
func (b *Browser) exchange() *Exchange {
	page := b.Page()
	for list, is := page.(List); is; list, is = page.(List) {
		page = list.Preview()
	}
	exchange, _ := page.(*Exchange)
	return exchange
}

func (b *Browser) canOpen() bool {
	list, is := b.Page().(List)
	return is && list.Preview() != nil
}

func (b *Browser) open() { b.push(b.Page().(List).Preview()) }

func (b *Browser) hasQuery() bool {
	page, is := b.Page().(Searchable)
	return is && page.Query() != ""
}

func (b *Browser) canGoBack() bool { return b.hasQuery() || len(b.opened) > 0 || b.Tab != 0 }

func (b *Browser) back() {
	switch {
	case b.hasQuery():
		b.Page().(Searchable).SetQuery("")
	case len(b.opened) > 0:
		b.pop()
	default:
		b.showTab(0)
	}
}

// canStep reports whether the visible page shows a row of the list below it.
func (b *Browser) canStep() bool {
	below := b.pageBelow(1)
	switch b.Page().(type) {
	case *Timeline:
		return deleteListOf(below) != nil
	case *Exchange:
		_, is := below.(List)
		return is && deleteListOf(below) == nil
	}
	return false
}

// step replaces the visible page by its neighbour in the list below, and keeps comparing if it was.
func (b *Browser) step(rows int) {
	list, old := b.pageBelow(1).(List), b.Page()
	list.Move(rows)
	next := list.Preview()
	if next == nil || next == old {
		b.tell("There is no more in that direction.")
		return
	}
	if old, is := old.(*Exchange); is {
		next.(*Exchange).comparing = old.comparing
	}
	b.pop()
	b.push(next)
}
