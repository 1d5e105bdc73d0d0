// Package styled is text with a meaning attached, measured in terminal cells. It is the only way onto
// the screen, and it has no markup, so recorded text can neither style itself nor act on the terminal.
package styled

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// A Tone says what a piece of text is. The screen chooses how that looks.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Strong
	Muted
	Accent
	Heading
	Selected
	Good
	Warning
	Bad
	// Name, Quoted and Literal are the parts of a body.
	Name
	Quoted
	Literal
	Masked
	Match
	CurrentMatch
)

// A Span is printable text in one tone.
type Span struct {
	text string
	Tone Tone
}

// Of returns text in this tone, made printable.
func (t Tone) Of(text string) Span { return Span{printable.Line(text), t} }

// Gap returns that many blank cells.
func Gap(width int) Span { return Span{text: strings.Repeat(" ", max(width, 0))} }

func (s Span) String() string { return s.text }

// Cut splits the span after at most that many bytes, between characters.
func (s Span) Cut(bytes int) (before, after Span) {
	bytes = min(bytes, len(s.text))
	for bytes < len(s.text) && !utf8.RuneStart(s.text[bytes]) {
		bytes--
	}
	return Span{s.text[:bytes], s.Tone}, Span{s.text[bytes:], s.Tone}
}

// A Line is spans side by side.
type Line []Span

func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.text)
	}
	return text.String()
}

// Len is the line's length in bytes.
func (l Line) Len() (bytes int) {
	for _, span := range l {
		bytes += len(span.text)
	}
	return bytes
}

// Width is the line's length in cells.
func (l Line) Width() int {
	text := l.String()
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return uniseg.StringWidth(text)
		}
	}
	return len(text)
}

// Cut splits the line at a byte offset.
func (l Line) Cut(offset int) (before, after Line) {
	for i, span := range l {
		if offset < len(span.text) {
			left, right := span.Cut(offset)
			return append(l[:i:i], left), append(Line{right}, l[i+1:]...)
		}
		offset -= len(span.text)
	}
	return slices.Clip(l), nil
}

// Toned returns the line's text in a single tone.
func (l Line) Toned(tone Tone) Line { return Line{{l.String(), tone}} }

// Clip shortens the line to at most width cells, by putting "…" for its end.
func (l Line) Clip(width int) Line { return l.elide(width, 0) }

// ClipMiddle is Clip for names, which differ most at their ends.
func (l Line) ClipMiddle(width int) Line { return l.elide(width, width/2) }

func (l Line) elide(width, keptAtEnd int) Line {
	excess := l.Width() - width
	if excess <= 0 {
		return l
	}
	if width <= 0 {
		return nil
	}
	text := l.String()
	head, _ := l.Cut(printable.Fit(text, width-keptAtEnd-1))
	skipped := width + excess - keptAtEnd
	_, tail := l.Cut(printable.Fit(text, skipped))
	for tail.Width() > keptAtEnd { // a wide character straddles the cut
		skipped++
		_, tail = l.Cut(printable.Fit(text, skipped))
	}
	return slices.Concat(head, Line{{"…", head[len(head)-1].Tone}}, tail)
}

// Pad fills the line with blanks up to width cells.
func (l Line) Pad(width int) Line { return append(slices.Clip(l), Gap(width-l.Width())) }

// Wrap breaks the line into rows of at most width cells, between words where that wastes little. Rows
// after the first are indented by hang.
func (l Line) Wrap(width, hang int) []Line {
	width = max(width, 8) // room for the widest character
	hang = min(hang, max(width/2, width-20))
	var rows []Line
	for text, indent := l.String(), 0; ; indent = hang {
		// A screen cannot show a word that is wider than it, so such a one is broken.
		fits := printable.Fit(text, width-indent)
		taken := fits
		if fits < len(text) && strings.Contains(text[fits/3:fits+1], " ") {
			if words, _ := printable.CutRow(text, width-indent); len(strings.TrimRight(words, " ")) <= fits {
				taken = len(words)
			}
		}
		row, _ := l.Cut(min(taken, fits)) // without spaces that would hang over the edge
		_, l = l.Cut(taken)
		text = text[taken:]
		rows = append(rows, append(Line{Gap(indent)}, row...))
		if text == "" {
			return rows
		}
	}
}
