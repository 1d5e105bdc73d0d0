package tui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// A panel stacks widgets inside a border that has text set into its corners.
type panel struct {
	*tview.Flex
	theme
	title, status, footer, position styled.Line
}

// panelFrame is the width that a panel's border and padding take.
const panelFrame = 4

func (t theme) panel(title styled.Line, focused bool) *panel {
	p := &panel{Flex: rows(), theme: t, title: title}
	border := tcell.StyleDefault.Dim(true)
	if focused {
		border = tcell.StyleDefault.Foreground(t.colour(styled.Accent))
	}
	p.SetBorder(true).SetBorderStyle(border)
	return p
}

// Draw implements tview.Primitive. The corners come last, as the widgets can fill them in while they are drawn.
func (p *panel) Draw(screen tcell.Screen) {
	x, y, width, height := p.GetRect()
	if width < panelFrame || height < 2 {
		return
	}
	p.Flex.Draw(screen)
	edge := func(y int, left, right styled.Line) {
		right = spaced(right.Clip(width - 24))
		left = spaced(left.ClipMiddle(width - 5 - right.Width()))
		tview.Print(screen, p.markup(left), x+1, y, width-2, tview.AlignLeft, tcell.ColorDefault)
		tview.Print(screen, p.markup(right), x+1, y, width-2, tview.AlignRight, tcell.ColorDefault)
	}
	edge(y, p.title, p.status)
	edge(y+height-1, p.footer, p.position)
}

func spaced(line styled.Line) styled.Line {
	if line.Len() == 0 {
		return nil
	}
	return slices.Concat(styled.Line{styled.Gap(1)}, line, styled.Line{styled.Gap(1)})
}

func rows() *tview.Flex { return tview.NewFlex().SetDirection(tview.FlexRow) }

// text shows the lines that fill gives for the room there is, less a margin on each side.
func (t theme) text(margin int, fill func(width, height int) []styled.Line) *tview.TextView {
	view := tview.NewTextView().SetDynamicColors(true).SetWrap(false)
	view.SetDrawFunc(func(_ tcell.Screen, x, y, width, height int) (int, int, int, int) {
		width = max(width-2*margin, 0)
		var lines []string
		for _, line := range fill(width, height) {
			lines = append(lines, t.markup(line.Clip(width)))
		}
		view.SetText(strings.Join(lines, "\n"))
		return x + margin, y, width, height
	})
	return view
}

func (t theme) label(margin int, line styled.Line) *tview.TextView {
	return t.text(margin, func(int, int) []styled.Line { return []styled.Line{line} })
}

// addButton appends to a bar a label that can be clicked.
func (t theme) addButton(bar *tview.Flex, line styled.Line, click func()) {
	if width := line.Width(); width > 0 {
		button := t.label(0, line)
		onClick(button.Box, func(int, int) { click() })
		bar.AddItem(button, width, 0, false)
	}
}

// onClick gives the clicks on a widget to click, and none to the widgets inside it.
func onClick(box *tview.Box, click func(x, y int)) {
	box.SetMouseCapture(func(action tview.MouseAction, event *tcell.EventMouse) (tview.MouseAction, *tcell.EventMouse) {
		if !box.InRect(event.Position()) {
			return action, event
		}
		click(event.Position())
		return tview.MouseConsumed, nil
	})
}
