package render

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// Options say how text is laid out.
type Options struct {
	Color bool
	// Verbose adds info findings and each healthy delete, and shortens nothing.
	Verbose bool
	// Width is the terminal's, or 0 if there is none.
	Width int
}

// Prose is wrapped between these widths. Ids, URLs and commands are never broken, since users copy them.
const (
	narrowest = 60
	widest    = 100
)

type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

func styleOf(severity verdict.Severity) style {
	return [...]style{green, dim, yellow, red}[severity]
}

func styleOfMark(mark string) style {
	switch mark {
	case timeline.MarkError:
		return red
	case timeline.MarkFine:
		return green
	case timeline.MarkNeutral:
		return dim
	}
	return yellow
}

// oneLine returns recorded text as one line that means nothing to a terminal or a CI runner.
func oneLine(text string) string { return printable.Line(printable.Escape(text)) }

// A page writes lines. All text reaches it through paint, which makes it safe for a terminal.
type page struct {
	Options
	// Run is the one that is being written, if any.
	Run
	out *bufio.Writer
	// advised holds the destroy under which each advice was given.
	advised map[string]*verdict.Sequence
}

func newPage(w io.Writer, options Options) *page {
	if options.Width == 0 {
		options.Width = widest
	}
	options.Width = min(max(options.Width, narrowest), widest)
	return &page{Options: options, out: bufio.NewWriter(w), advised: map[string]*verdict.Sequence{}}
}

func (p *page) paint(s style, text string) string {
	text = oneLine(text)
	if !p.Color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// mark returns a painted mark, and a space.
func (p *page) mark(mark string) string { return p.paint(styleOfMark(mark), mark) + " " }

// line writes painted parts. Errors surface in Flush.
func (p *page) line(parts ...string) {
	text := strings.TrimRight(strings.Join(parts, ""), " ")
	_, _ = p.out.WriteString(text)
	_ = p.out.WriteByte('\n')
}

// wrap writes text after a painted lead that is indent cells wide.
func (p *page) wrap(lead string, indent int, s style, text string) {
	text = oneLine(text)
	for {
		row, rest := printable.CutRow(text, p.Width-indent)
		p.line(lead, p.paint(s, strings.TrimRight(row, " ")))
		if rest == "" {
			return
		}
		lead, text = pad("", indent), rest
	}
}

// field wraps text after a label.
func (p *page) field(label, text string) { p.wrap(p.paint(dim, label), len(label), plain, text) }

// room returns how many of a list's items to write: all with Verbose, and else up to most.
func (p *page) room(items, most int) int {
	if p.Verbose {
		return items
	}
	return min(items, most)
}

// more ends a list that leaves out so many items.
func (p *page) more(count int) {
	if count > 0 {
		p.line(p.paint(dim, fmt.Sprintf("  ⋮ --verbose lists %d more", count)))
	}
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-uniseg.StringWidth(text), 0))
}
