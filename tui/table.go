package tui

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/deletetrace/deletetrace/tui/internal/model"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

const (
	columnGap = 2
	// sampledRows is how many rows out of sight help to size the columns, so that scrolling seldom moves them.
	sampledRows = 40
)

type column struct {
	title string
	// narrowest is how far the column can shrink. With 0, it does not.
	narrowest int
	// optional columns get the room that the others leave, from left to right.
	optional bool
	right    bool
	// name columns lose their middle, and not their end, when they shrink.
	name bool
}

// A table is the content of a tview.Table. It makes only the rows that are shown, so its length does not matter.
type table struct {
	tview.TableContentReadOnly
	theme
	columns []column
	cursor  *model.Cursor
	cells   func(index int) []styled.Line
	// heading, if set, replaces the columns' titles.
	heading []styled.Line
	// open opens the selected row. A preview has none, and no selection.
	open func()
	// highlighted is how many columns show the selection, or 0 for all.
	highlighted int

	// shown holds the indexes of the columns that have room, and made the rows that were asked for.
	shown, widths []int
	made          map[int][]*tview.TableCell
}

func (t *table) view() *tview.Table {
	view := tview.NewTable().SetContent(t).SetFixed(1, 0)
	view.SetSelectedStyle(tcell.StyleDefault.Foreground(t.colour(styled.Selected)).Reverse(true)).Select(1+t.cursor.Index(), 0)
	view.SetDrawFunc(func(_ tcell.Screen, x, y, width, height int) (int, int, int, int) {
		first, limit := t.cursor.Window(height - 1)
		t.layOut(first, limit, width-2)
		view.SetOffset(first, 0).SetSelectable(t.open != nil && len(t.shown) > 0, false)
		return x, y, max(width, 0), height
	})
	onClick(view.Box, func(x, y int) {
		// A click selects a row, and a second one opens it.
		switch row, _ := view.CellAt(x, y); {
		case row < 1 || t.open == nil:
		case row-1 == t.cursor.Index():
			t.open()
		default:
			t.cursor.Move(row - 1 - t.cursor.Index())
		}
	})
	return view
}

// layOut sizes the columns, as tview would only cut off the last ones.
func (t *table) layOut(first, limit, room int) {
	var sample [][]styled.Line
	for i := first; i < limit; i++ {
		sample = append(sample, t.cells(i))
	}
	for i := 0; i < t.cursor.Len(); i += t.cursor.Len()/sampledRows + 1 {
		sample = append(sample, t.cells(i))
	}
	t.widths, t.shown, t.made = t.fit(sample, room), nil, map[int][]*tview.TableCell{}
	for i, width := range t.widths {
		if width > 0 {
			t.shown = append(t.shown, i)
		}
	}
}

func (t *table) GetRowCount() int { return 1 + t.cursor.Len() }

func (t *table) GetColumnCount() int { return len(t.shown) }

func (t *table) GetCell(row, column int) *tview.TableCell {
	if row < 0 || row >= t.GetRowCount() || column < 0 || column >= len(t.shown) {
		return nil
	}
	if t.made[row] == nil {
		t.made[row] = t.makeRow(row)
	}
	return t.made[row][column]
}

// makeRow starts each cell with a blank, which with tview's own makes the gap, or with the selection's mark.
func (t *table) makeRow(row int) (cells []*tview.TableCell) {
	lines := t.heading
	if row > 0 {
		lines = t.cells(row - 1)
	} else if lines == nil {
		for _, column := range t.columns {
			lines = append(lines, styled.Line{styled.Muted.Of(column.title)})
		}
	}
	for place, i := range t.shown {
		line := lines[i]
		if t.columns[i].name {
			line = line.ClipMiddle(t.widths[i])
		}
		line = line.Clip(t.widths[i])
		lead := styled.Gap(1)
		if t.columns[i].right {
			lead = styled.Gap(1 + t.widths[i] - line.Width())
		}
		line = append(styled.Line{lead}, line...)
		if row == 0 {
			line = line.Pad(1 + t.widths[i]) // the heading holds the column open
		}
		cell := &tview.TableCell{Transparent: true}
		if t.open != nil && row-1 == t.cursor.Index() && (t.highlighted == 0 || place < t.highlighted) {
			line = line.Toned(styled.Plain)
			if place == 0 {
				_, rest := line.Cut(1)
				line = append(styled.Line{styled.Plain.Of("▸")}, rest...)
			}
		} else {
			cell.NotSelectable = true
		}
		if place == len(t.shown)-1 {
			cell.Expansion = 1
		}
		cells = append(cells, cell.SetText(t.markup(line)))
	}
	return cells
}

// fit returns each column's width, which is 0 for one that is empty or has no room.
func (t *table) fit(rows [][]styled.Line, room int) []int {
	natural, widths := make([]int, len(t.columns)), make([]int, len(t.columns))
	room += columnGap
	for i, column := range t.columns {
		for _, cells := range rows {
			if width := cells[i].Width(); width > 0 {
				natural[i] = min(max(natural[i], width, len(column.title)), 400)
			}
		}
		if natural[i] > 0 && !column.optional {
			widths[i] = natural[i]
			room -= widths[i] + columnGap
		}
	}
	for ; room < 0; room++ {
		widest, slack := -1, 0
		for i, column := range t.columns {
			if column.narrowest > 0 && widths[i]-column.narrowest > slack {
				widest, slack = i, widths[i]-column.narrowest
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	for i, column := range t.columns {
		width := min(natural[i], room-columnGap)
		if column.optional && width > 0 && (width == natural[i] || column.narrowest > 0 && width >= column.narrowest) {
			widths[i] = width
			room -= width + columnGap
		}
	}
	return widths
}
