package tui

import (
	"image"
	"slices"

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

// A table asks only for the rows that it shows, so its length does not matter.
type table struct {
	columns []column
	cursor  *model.Cursor
	cells   func(index int) []styled.Line
	// remark, if set, gives the words that point at a row. About remarks rows have any.
	remark  func(index int) styled.Span
	remarks int
}

// drawTable draws a heading and the rows under it. Without open, it is a preview, and has no selection.
func (c *canvas) drawTable(area image.Rectangle, t table, open func()) {
	heading, body := split(area, 1)
	first, limit := t.cursor.Window(body.Dy() - min(t.remarks, body.Dy()/2))
	var rows [][]styled.Line
	for i := first; i < limit; i++ {
		rows = append(rows, t.cells(i))
	}
	for i := 0; i < t.cursor.Len(); i += t.cursor.Len()/sampledRows + 1 {
		rows = append(rows, t.cells(i))
	}
	widths := t.fit(rows, area.Dx())
	var titles []styled.Line
	for _, column := range t.columns {
		titles = append(titles, styled.Line{styled.Muted.Of(column.title)})
	}
	c.print(heading, t.join(titles, widths))
	for i, y := first, 0; i < limit; i, y = i+1, y+1 {
		line, below := t.withRemark(t.join(rows[i-first], widths), i, area.Dx())
		c.drawRow(row(body, y), line, t.cursor, i, open)
		if below != nil && y+limit-i < body.Dy() {
			y++
			c.print(row(body, y), below)
		}
	}
}

// withRemark puts a row's remark beside it if there is room, and otherwise below it.
func (t table) withRemark(line styled.Line, index, width int) (row, below styled.Line) {
	if t.remark == nil || t.remark(index).String() == "" {
		return line, nil
	}
	remark := t.remark(index)
	if beside := slices.Concat(line, styled.Line{remark.Tone.Of("  ← "), remark}); beside.Width() <= width {
		return beside, nil
	}
	below = styled.Line{remark.Tone.Of("↑ "), remark}
	return line, append(styled.Line{styled.Gap(line.Width() - below.Width())}, below...)
}

// drawRow draws one row of a list. Without open, it is part of a preview.
func (c *canvas) drawRow(area image.Rectangle, line styled.Line, cursor *model.Cursor, index int, open func()) {
	if open != nil {
		c.onRowClick(area, cursor, index, open)
	}
	if open != nil && index == cursor.Index() && !area.Empty() {
		line = append(styled.Line{styled.Plain.Of("▸")}, line.Clip(area.Dx())...).Pad(area.Dx() + 2).Toned(styled.Selected)
		area.Min.X, area.Max.X = area.Min.X-1, area.Max.X+1
	}
	c.print(area, line)
}

// onRowClick makes a click select the row, and a second one open it.
func (c *canvas) onRowClick(area image.Rectangle, cursor *model.Cursor, index int, open func()) {
	c.onClick(area, func() {
		if index == cursor.Index() {
			open()
		} else {
			cursor.Move(index - cursor.Index())
		}
	})
}

// fit returns each column's width, which is 0 for one that is empty or has no room.
func (t table) fit(rows [][]styled.Line, room int) []int {
	natural, widths := make([]int, len(t.columns)), make([]int, len(t.columns))
	room += columnGap
	for i, column := range t.columns {
		for _, cells := range rows {
			if width := cells[i].Width(); width > 0 {
				natural[i] = min(max(natural[i], width, len(column.title)), 200)
			}
		}
		if natural[i] > 0 && !column.optional {
			widths[i] = natural[i]
			room -= widths[i] + columnGap
		}
	}
	for ; room < 0; room++ {
		slackest, slack := -1, 0
		for i, column := range t.columns {
			if column.narrowest > 0 && widths[i]-column.narrowest > slack {
				slackest, slack = i, widths[i]-column.narrowest
			}
		}
		if slackest < 0 {
			break
		}
		widths[slackest]--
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

func (t table) join(cells []styled.Line, widths []int) styled.Line {
	var line styled.Line
	for i, cell := range cells {
		if widths[i] == 0 {
			continue
		}
		if len(line) > 0 {
			line = append(line, styled.Gap(columnGap))
		}
		if t.columns[i].name {
			cell = cell.ClipMiddle(widths[i])
		}
		cell = cell.Clip(widths[i])
		if t.columns[i].right {
			line = append(append(line, styled.Gap(widths[i]-cell.Width())), cell...)
		} else {
			line = append(line, cell.Pad(widths[i])...)
		}
	}
	return line
}
