package model

import (
	"slices"

	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/tui/internal/document"
)

// A Timeline is one delete: its findings, and its steps with the repeats folded.
type Timeline struct {
	Cursor
	Delete   *Delete
	Findings document.Pager
	Rows     []Entry

	// unfolded holds the ID of the first exchange of each unfolded row.
	unfolded map[int32]bool
	preview  *Exchange
}

// An Entry is a row of a timeline, or one of the repeats under an unfolded row.
type Entry struct {
	*timeline.Row
	// Exchange is the number of the exchange that it opens.
	Exchange int
	Repeat   bool
}

// newTimeline selects the offending row, or else the last.
func newTimeline(d *Delete) *Timeline {
	t := &Timeline{Delete: d, unfolded: map[int32]bool{}}
	t.layOut()
	offending := d.Offending()
	index := slices.IndexFunc(t.Rows, func(e Entry) bool { return e.Exchange == offending })
	if index < 0 {
		index = len(t.Rows) - 1
	}
	t.reset(len(t.Rows), index)
	return t
}

func (t *Timeline) layOut() {
	t.Findings.Show(describeDelete(t.Delete, false))
	rows, offending := t.Delete.timeline(), t.Delete.Offending()
	t.Rows = make([]Entry, 0, len(rows))
	for i := range rows {
		entry := Entry{Row: &rows[i], Exchange: rows[i].Exchanges[0]}
		if _, holds := slices.BinarySearch(entry.Exchanges, offending); holds {
			entry.Exchange = offending
		}
		t.Rows = append(t.Rows, entry)
		if t.unfolded[t.id(entry.Anchor())] {
			for _, number := range entry.Exchanges {
				t.Rows = append(t.Rows, Entry{Row: entry.Row, Exchange: number, Repeat: true})
			}
		}
	}
}

func (t *Timeline) id(number int) int32 { return t.Delete.Run.Calls[number-1].ID }

func (t *Timeline) update(run *Run) {
	found := run.find(t.Delete)
	if found == nil {
		return // it was merged into another delete; what was known of it stays readable
	}
	var id int32
	selected, has := t.selected()
	if has {
		id = t.id(selected.Anchor())
	}
	t.Delete = found
	t.layOut()
	t.reselect(run.numberOf(id), selected.Repeat)
}

// Anchor is the first exchange that the entry stands for.
func (e Entry) Anchor() int {
	if e.Repeat {
		return e.Exchange
	}
	return e.Exchanges[0]
}

func (t *Timeline) reselect(number int, repeat bool) {
	index := slices.IndexFunc(t.Rows, func(e Entry) bool { return e.Repeat == repeat && e.Anchor() == number })
	if index < 0 {
		index = min(t.index, len(t.Rows)-1)
	}
	t.reset(len(t.Rows), index)
}

func (t *Timeline) selected() (Entry, bool) {
	if len(t.Rows) == 0 {
		return Entry{}, false
	}
	return t.Rows[t.index], true
}

func (t *Timeline) canFold() bool {
	selected, has := t.selected()
	return has && len(selected.Exchanges) > 1
}

func (t *Timeline) toggleFold() {
	first := t.Rows[t.index].Exchanges[0]
	t.unfolded[t.id(first)] = !t.unfolded[t.id(first)]
	t.layOut()
	t.following = false
	t.reselect(first, false)
}

// Preview returns the selected row's exchange.
func (t *Timeline) Preview() Page {
	selected, has := t.selected()
	if !has {
		return nil
	}
	t.preview = reuseExchange(t.preview, t.Delete.Run, selected.Exchange, t.Delete)
	return t.preview
}
