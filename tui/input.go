package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/tui/internal/model"
)

// wheelRows is how far one notch of the wheel scrolls text. In a list it moves by one row.
const wheelRows = 3

var keyNames = map[tcell.Key]string{
	tcell.KeyUp: "↑", tcell.KeyDown: "↓", tcell.KeyLeft: "←", tcell.KeyRight: "→",
	tcell.KeyBacktab: "shift-tab", tcell.KeyBackspace2: "backspace",
}

// keyName spells a key as the model's bindings do.
func keyName(event *tcell.EventKey) string {
	if event.Key() == tcell.KeyRune {
		return strings.Replace(string(event.Rune()), " ", "space", 1)
	}
	return cmp.Or(keyNames[event.Key()], strings.ToLower(tcell.KeyNames[event.Key()]))
}

// InputHandler implements tview.Primitive.
func (w *window) InputHandler() func(*tcell.EventKey, func(tview.Primitive)) {
	return func(event *tcell.EventKey, _ func(tview.Primitive)) {
		key := keyName(event)
		switch {
		case key == "ctrl-l":
			w.screen.Sync()
		case !w.browser.Editing:
			// A terminal sends Esc and a key that follows at once as that key with Alt.
			if event.Key() == tcell.KeyRune && event.Modifiers()&tcell.ModAlt != 0 {
				w.press("esc")
			}
			w.press(key)
		case key == "enter":
			w.browser.Editing = false
		case key == "esc":
			w.browser.Editing = false
			w.searched().SetQuery("")
		case slices.Contains([]string{"↑", "↓", "pgup", "pgdn"}, key):
			w.browser.Press(key)
		default:
			w.prompt.InputHandler()(event, func(tview.Primitive) {})
			w.applyPrompt()
		}
	}
}

// PasteHandler implements tview.Primitive.
func (w *window) PasteHandler() func(string, func(tview.Primitive)) {
	return func(text string, _ func(tview.Primitive)) {
		if w.browser.Editing {
			w.prompt.PasteHandler()(strings.TrimSpace(printable.Line(text)), func(tview.Primitive) {})
			w.applyPrompt()
		}
	}
}

// MouseHandler implements tview.Primitive.
func (w *window) MouseHandler() func(tview.MouseAction, *tcell.EventMouse, func(tview.Primitive)) (bool, tview.Primitive) {
	return func(action tview.MouseAction, event *tcell.EventMouse, _ func(tview.Primitive)) (bool, tview.Primitive) {
		rows := wheelRows
		if _, isList := w.browser.Page().(model.List); isList {
			rows = 1
		}
		switch action {
		case tview.MouseScrollUp:
			w.browser.Page().Move(-rows)
		case tview.MouseScrollDown:
			w.browser.Page().Move(rows)
		case tview.MouseLeftDown:
			w.browser.Editing, w.browser.Notice = false, nil
			w.Flex.MouseHandler()(action, event, func(tview.Primitive) {})
		default:
			return false, nil
		}
		return true, nil
	}
}

func (w *window) press(key string) {
	w.browser.Press(key)
	if w.browser.Editing {
		w.prompt.SetText(w.searched().Query())
	}
}

func (w *window) searched() model.Searchable { return w.browser.Page().(model.Searchable) }

func (w *window) applyPrompt() {
	if query := w.prompt.GetText(); query != w.searched().Query() {
		w.searched().SetQuery(query)
	}
}
