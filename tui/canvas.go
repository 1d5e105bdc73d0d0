package tui

import (
	"image"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// style uses only the terminal's own background, text colour and basic palette, which its theme has made
// readable, be it light or dark.
func style(tone styled.Tone, coloured bool) tcell.Style {
	plain := tcell.StyleDefault
	in := func(colour tcell.Color) tcell.Style {
		if !coloured {
			return plain
		}
		return plain.Foreground(colour)
	}
	switch tone {
	case styled.Strong:
		return plain.Bold(true)
	case styled.Muted:
		return plain.Dim(true)
	case styled.Accent, styled.Name:
		return in(tcell.ColorTeal)
	case styled.Heading:
		return in(tcell.ColorTeal).Bold(true)
	case styled.Selected:
		return in(tcell.ColorTeal).Reverse(true)
	case styled.Good, styled.Quoted:
		return in(tcell.ColorGreen)
	case styled.Warning:
		return in(tcell.ColorOlive).Bold(true)
	case styled.Bad:
		return in(tcell.ColorMaroon).Bold(true)
	case styled.Literal:
		return in(tcell.ColorPurple)
	case styled.Masked:
		return plain.Dim(true).Italic(true)
	case styled.Match:
		return in(tcell.ColorOlive).Bold(true).Underline(true)
	case styled.CurrentMatch:
		return in(tcell.ColorOlive).Reverse(true)
	}
	return plain
}

// asciiGlyphs stand in where the locale is not UTF-8. tcell has its own for straight lines and arrows.
func asciiGlyphs() map[rune]string {
	return map[rune]string{
		'╭': "+", '╮': "+", '╰': "+", '╯': "+", '╷': "|", '▸': ">", '‹': "<", '›': ">", '…': "~", '⋮': ":",
		'✗': "X", '✓': "+", '━': "=", '×': "x", '○': "o", '●': "*", '•': "*",
	}
}

// A canvas is one frame being drawn, and what a click on each part of it will do.
type canvas struct {
	screen   tcell.Screen
	coloured bool
	hotspots []hotspot
}

type hotspot struct {
	area  image.Rectangle
	click func()
}

// row returns one row of an area, which is empty if the area has no such row.
func row(area image.Rectangle, index int) image.Rectangle {
	return image.Rect(area.Min.X, area.Min.Y+index, area.Max.X, area.Min.Y+index+1).Intersect(area)
}

// split cuts an area into its first rows and the rest.
func split(area image.Rectangle, rows int) (upper, lower image.Rectangle) {
	upper, lower = area, area
	upper.Max.Y = area.Min.Y + max(min(rows, area.Dy()), 0)
	lower.Min.Y = upper.Max.Y
	return upper, lower
}

// print draws a line at the start of an area, and returns the rest of that area.
func (c *canvas) print(area image.Rectangle, line styled.Line) image.Rectangle {
	if area.Empty() {
		return area
	}
	for _, span := range line.Clip(area.Dx()) {
		look := style(span.Tone, c.coloured)
		for glyph, width := range span.Glyphs() {
			// The screen was cleared, and a glyph of no width would join its neighbour.
			if width > 0 && (glyph != " " || look != tcell.StyleDefault) {
				c.screen.Put(area.Min.X, area.Min.Y, glyph, look)
			}
			area.Min.X += width
		}
	}
	return area
}

func (c *canvas) printAll(area image.Rectangle, lines []styled.Line) {
	for i, line := range lines {
		c.print(row(area, i), line)
	}
}

// button prints a line that can be clicked, and returns the rest of the area.
func (c *canvas) button(area image.Rectangle, line styled.Line, click func()) image.Rectangle {
	rest := c.print(area, line)
	area.Max.X = rest.Min.X
	c.onClick(area, click)
	return rest
}

// onClick covers any hotspot that the area had before.
func (c *canvas) onClick(area image.Rectangle, click func()) {
	c.hotspots = append(c.hotspots, hotspot{area, click})
}

// inside returns the part of an area that a frame around it leaves free.
func inside(area image.Rectangle) image.Rectangle {
	if area.Dx() <= 4 || area.Dy() <= 2 {
		return image.Rectangle{}
	}
	return image.Rect(area.Min.X+2, area.Min.Y+1, area.Max.X-2, area.Max.Y-1)
}

// A frame is the border of a panel, with the text that is set into it.
type frame struct {
	title, status, footer, position styled.Line
	focused                         bool
}

func (f frame) tone() styled.Tone {
	if f.focused {
		return styled.Accent
	}
	return styled.Muted
}

func (c *canvas) frame(area image.Rectangle, f frame) {
	tone := f.tone()
	side := styled.Line{tone.Of("│")}
	for y := 1; y < area.Dy()-1; y++ {
		edge := row(area, y)
		c.print(edge, side)
		edge.Min.X = edge.Max.X - 1
		c.print(edge, side)
	}
	c.print(row(area, 0), rule(tone, "╭", f.title, f.status, "╮", area.Dx()))
	c.print(row(area, area.Dy()-1), rule(tone, "╰", f.footer, f.position, "╯", area.Dx()))
}

func rule(tone styled.Tone, start string, left, right styled.Line, stop string, width int) styled.Line {
	spaced := func(line styled.Line) styled.Line {
		if line.Len() == 0 {
			return nil
		}
		return slices.Concat(styled.Line{styled.Gap(1)}, line, styled.Line{styled.Gap(1)})
	}
	right = spaced(right.Clip(width - 24))
	left = spaced(left.ClipMiddle(width - 5 - right.Width()))
	dashes := strings.Repeat("─", max(width-2-left.Width()-right.Width(), 0))
	return slices.Concat(styled.Line{tone.Of(start)}, left, styled.Line{tone.Of(dashes)}, right, styled.Line{tone.Of(stop)})
}
