// Command svg turns the output of "tmux capture-pane -e -p" into a picture that follows the reader's light
// or dark theme. It knows only the attributes that deletetrace uses, and characters one cell wide.
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const cellWidth, cellHeight, margin = 8, 18, 12

const stylesheet = `<style>
svg{--bg:#0d1117;--c0:#e6edf3;--c1:#ff7b72;--c2:#56d364;--c3:#e3b341;--c5:#d2a8ff;--c6:#56c8d8}
@media (prefers-color-scheme:light){svg{--bg:#f6f8fa;--c0:#1f2328;--c1:#cf222e;--c2:#116329;--c3:#9a6700;--c5:#8250df;--c6:#1b7c83}}
text{font:13.3px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;white-space:pre}
path{fill:none;stroke:currentColor}
</style>`

// borders are drawn as lines, since few fonts join theirs up. Each starts at the middle of its cell.
var borders = map[rune]string{
	'─': "m-4 0h8", '│': "m0-9v18", '├': "h4m-4-9v18", '┤': "h-4m4-9v18",
	'╭': "m4 0q-4 0-4 4v5", '╮': "m-4 0q4 0 4 4v5", '╰': "m4 0q-4 0-4-4v-5", '╯': "m-4 0q4 0 4-4v-5",
}

type pen struct {
	colour             int
	bold, dim, reverse bool
}

func (p *pen) apply(codes string) {
	for code := range strings.SplitSeq(codes, ";") {
		switch n, _ := strconv.Atoi(code); {
		case n == 0:
			*p = pen{}
		case n == 1:
			p.bold = true
		case n == 2:
			p.dim = true
		case n == 7:
			p.reverse = true
		case n > 30 && n < 38:
			p.colour = n - 30
		case n == 39:
			p.colour = 0
		}
	}
}

func (p *pen) write(out io.Writer, column, row int, text string) {
	x, y, width := margin+column*cellWidth, margin+row*cellHeight, utf8.RuneCountInString(text)*cellWidth
	style := fmt.Sprintf("color:var(--c%d);fill:currentColor", p.colour)
	if p.reverse {
		fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" style="%s"/>`, x, y, width, cellHeight, style)
		style = "color:var(--bg);fill:currentColor"
	}
	if p.bold {
		style += ";font-weight:bold"
	}
	if p.dim {
		style += ";opacity:.6"
	}
	var path string
	glyphs := []rune(text)
	for i, glyph := range glyphs {
		if border, is := borders[glyph]; is {
			path += fmt.Sprintf("M%d %d%s", x+i*cellWidth+cellWidth/2, y+cellHeight/2, border)
			glyphs[i] = ' '
		}
	}
	if path != "" {
		fmt.Fprintf(out, `<g style="%s"><path d="%s"/></g>`, style, path)
	}
	text = string(glyphs)
	if strings.TrimSpace(text) != "" {
		fmt.Fprintf(out, `<text x="%d" y="%d" textLength="%d" style="%s">%s</text>`, x, y+13, width, style, html.EscapeString(text))
	}
}

func main() {
	capture, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	piece := regexp.MustCompile("\x1b\\[([0-9;]*)m|([^\x1b\n]+)")
	var body strings.Builder
	var current pen
	var columns, rows int
	for line := range strings.Lines(string(capture)) {
		column := 0
		for _, match := range piece.FindAllStringSubmatch(line, -1) {
			if match[2] == "" {
				current.apply(match[1])
				continue
			}
			current.write(&body, column, rows, match[2])
			column += utf8.RuneCountInString(match[2])
		}
		body.WriteByte('\n')
		columns, rows = max(columns, column), rows+1
	}
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">
%s
<rect width="100%%" height="100%%" rx="8" style="fill:var(--bg)"/>
%s</svg>
`, columns*cellWidth+2*margin, rows*cellHeight+2*margin, stylesheet, &body)
}
