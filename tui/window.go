package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/tui/internal/model"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// A window fills the screen: the tabs, the visible page, and the hint bar or prompt. All state is the
// browser's, so each frame is laid out anew from it.
type window struct {
	*tview.Flex
	theme
	screen  tcell.Screen
	browser *model.Browser
	prompt  *tview.InputField
}

func newWindow(browser *model.Browser) *window {
	setUpTview()
	w := &window{Flex: rows(), browser: browser, prompt: tview.NewInputField()}
	w.prompt.Focus(func(tview.Primitive) {})
	return w
}

// Draw implements tview.Primitive.
func (w *window) Draw(screen tcell.Screen) {
	w.screen, w.coloured = screen, screen.Colors() > 0
	width, height := screen.Size()
	screen.HideCursor()
	w.SetRect(0, 0, width, height)
	w.Clear().
		AddItem(w.header(width), 1, 0, false).
		AddItem(w.page(width, height-2), 0, 1, false).
		AddItem(w.footer(width), 1, 0, false)
	w.Flex.Draw(screen)
}

// HasFocus implements tview.Primitive. The window takes every key itself.
func (w *window) HasFocus() bool { return true }

func (w *window) header(width int) tview.Primitive {
	bar := tview.NewFlex()
	add := func(line styled.Line, key string) {
		w.addButton(bar, line, func() { w.press(key) })
		width -= line.Width()
	}
	if width >= 100 {
		add(styled.Line{styled.Strong.Of(" deletetrace ")}, "?")
	}
	for i, name := range model.TabNames {
		key := fmt.Sprint(i + 1)
		tab := styled.Line{styled.Accent.Of(" " + key), styled.Plain.Of(" " + name + " ")}
		if i == w.browser.Tab {
			tab = tab.Toned(styled.Selected)
		}
		add(tab, key)
	}
	var signs styled.Line
	if notes := len(w.browser.Run.Notes); notes > 0 {
		signs = append(signs, styled.Accent.Of("  i "), styled.Warning.Of(printable.Count(notes, "note")))
	}
	if w.browser.Run.Run.Live {
		signs = append(signs, styled.Good.Of("  ● live"))
	}
	bar.AddItem(nil, 0, 1, false)
	source := styled.Line{styled.Muted.Of(w.browser.Subject.Name)}.ClipMiddle(width - signs.Width() - 2)
	add(slices.Concat(source, signs, styled.Line{styled.Gap(1)}), "i")
	return bar
}

func (w *window) footer(width int) tview.Primitive {
	switch {
	case w.browser.Editing:
		return w.promptBar(width)
	case w.browser.Notice != nil:
		return w.label(1, w.browser.Notice)
	case w.browser.Stalled != nil:
		return w.label(1, styled.Line{styled.Bad.Of("✗ Cannot follow the recording: " + w.browser.Stalled.Error())})
	}
	return w.hintBar(width)
}

// hintBar leaves out the later hints when room is short, but never help and quit.
func (w *window) hintBar(room int) tview.Primitive {
	hints := w.browser.Hints()
	label := func(hint model.Binding) styled.Line {
		return styled.Line{styled.Heading.Of(" " + hint.Keys[0]), styled.Plain.Of(" " + hint.Hint + " ")}
	}
	for _, hint := range hints {
		room -= label(hint).Width()
	}
	for i := len(hints) - 3; room < 0 && i >= 0; i-- {
		room += label(hints[i]).Width()
		hints = slices.Delete(hints, i, i+1)
	}
	bar := tview.NewFlex()
	for i, hint := range hints {
		if i == len(hints)-2 {
			bar.AddItem(nil, 0, 1, false)
		}
		w.addButton(bar, label(hint), func() { w.press(hint.Keys[0]) })
	}
	return bar
}

func (w *window) promptBar(width int) tview.Primitive {
	bar := tview.NewFlex().AddItem(w.label(1, styled.Line{styled.Heading.Of("/")}), 3, 0, false).AddItem(w.prompt, 0, 1, false)
	tip := "enter keeps, esc clears "
	if _, filters := w.browser.Page().(model.List); filters {
		tip = "text or " + strings.Join(model.FilterFields, " ") + " "
	}
	if width-len(tip) > len(w.prompt.GetText())+5 {
		bar.AddItem(w.label(0, styled.Line{styled.Muted.Of(tip)}), len(tip), 0, false)
	}
	return bar
}
