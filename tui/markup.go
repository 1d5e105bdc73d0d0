package tui

import (
	"strings"
	"sync"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// toneStyles uses only the terminal's own background, text colour and basic palette, which its theme has made
// readable, be it light or dark. Attributes are spelled as in tview's tags.
var toneStyles = [...]struct{ colour, attributes string }{
	styled.Plain:        {},
	styled.Strong:       {"", "b"},
	styled.Muted:        {"", "d"},
	styled.Accent:       {"teal", ""},
	styled.Heading:      {"teal", "b"},
	styled.Selected:     {"teal", "r"},
	styled.Good:         {"green", ""},
	styled.Warning:      {"olive", "b"},
	styled.Bad:          {"maroon", "b"},
	styled.Name:         {"teal", ""},
	styled.Quoted:       {"green", ""},
	styled.Literal:      {"purple", ""},
	styled.Masked:       {"", "di"},
	styled.Match:        {"olive", "bu"},
	styled.CurrentMatch: {"olive", "r"},
}

// setUpTview replaces tview's black background and square corners.
var setUpTview = sync.OnceFunc(func() {
	tview.Styles = tview.Theme{}
	b := &tview.Borders
	b.TopLeft, b.TopRight, b.BottomLeft, b.BottomRight = '╭', '╮', '╰', '╯'
})

// asciiGlyphs stand in where the locale is not UTF-8. tcell has its own for straight lines and arrows.
var asciiGlyphs = map[rune]string{
	'╭': "+", '╮': "+", '╰': "+", '╯': "+", '╷': "|", '▸': ">", '‹': "<", '›': ">", '…': "~", '⋮': ":",
	'✗': "X", '✓': "+", '━': "=", '×': "x", '○': "o", '●': "*", '•': "*",
}

// A theme turns tones into tview's styles.
type theme struct{ coloured bool }

func (t theme) colour(tone styled.Tone) tcell.Color {
	if !t.coloured {
		return tcell.ColorDefault
	}
	return tcell.ColorNames[toneStyles[tone].colour]
}

// markup spells a line in tview's tags. tview.Escape lets a link tag through, so here a tag of our own
// follows each "[" of the text, which can then start none.
func (t theme) markup(line styled.Line) string {
	var out strings.Builder
	current, afterBracket := styled.Plain, false
	for _, span := range line {
		for piece := range strings.SplitAfterSeq(span.String(), "[") {
			if piece == "" {
				continue
			}
			if span.Tone != current || afterBracket {
				colour := toneStyles[span.Tone].colour
				if colour == "" || !t.coloured {
					colour = "-"
				}
				out.WriteString("[" + colour + "::BDIRU" + toneStyles[span.Tone].attributes + "]")
			}
			out.WriteString(piece)
			current, afterBracket = span.Tone, strings.HasSuffix(piece, "[")
		}
	}
	if current != styled.Plain {
		out.WriteString("[-::BDIRU]")
	}
	return out.String()
}
