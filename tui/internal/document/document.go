// Package document holds long text, such as an exchange, and a reader's place in it. A Document takes
// time to build, in the background; after that, scrolling costs only as much as the screen holds.
package document

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// longestLine bounds, in bytes, the work of wrapping one line. Longer ones are stored in pieces.
const longestLine = 4096

// A Document is lines that can be wrapped and searched. Its zero value is empty.
type Document struct {
	lines    []line
	headings []int
	// folded is all the text in lower case, for searching.
	folded strings.Builder
}

type line struct {
	styled.Line
	hang int
	// offset is where the line starts in Document.folded.
	offset int
}

// Add appends a line. When it wraps, the later rows are indented by hang.
func (d *Document) Add(hang int, spans ...styled.Span) {
	piece := line{hang: hang, offset: d.folded.Len()}
	for _, span := range spans {
		for {
			head, rest := span.Cut(longestLine - (d.folded.Len() - piece.offset))
			piece.Line = append(piece.Line, head)
			d.folded.WriteString(fold(head.String()))
			span = rest
			if span.String() == "" {
				break
			}
			d.lines = append(d.lines, piece)
			piece = line{hang: hang, offset: d.folded.Len()}
		}
	}
	d.lines = append(d.lines, piece)
	d.folded.WriteByte('\n')
}

// Section starts a part of the document that the reader can jump to.
func (d *Document) Section(title string, remarks ...styled.Span) {
	if len(d.lines) > 0 {
		d.Add(0)
	}
	d.headings = append(d.headings, len(d.lines))
	d.Add(2, append(styled.Line{styled.Heading.Of(title)}, remarks...)...)
}

// Labelled appends a line whose spans stand beside a label of the given width.
func (d *Document) Labelled(label styled.Span, width int, spans ...styled.Span) {
	d.Add(width, append(styled.Line{label}.Pad(width), spans...)...)
}

// Field appends a value beside a label of the given width. The value can have several lines.
func (d *Document) Field(label string, width int, tone styled.Tone, value string) {
	for text := range strings.Lines(value) {
		d.Add(width+margin(text), styled.Muted.Of(label), styled.Gap(width-len(label)), tone.Of(strings.TrimRight(text, "\r\n")))
		label = ""
	}
}

// fold puts text in lower case without moving any character's offset.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}
