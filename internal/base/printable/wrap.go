package printable

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Fit returns how many bytes of a line fit in width cells.
func Fit(line string, width int) (bytes int) {
	for bytes < len(line) {
		size, cells := 1, 1
		if rest := line[bytes:]; rest[0] >= utf8.RuneSelf || len(rest) > 1 && rest[1] >= utf8.RuneSelf {
			var glyph string
			glyph, _, cells, _ = uniseg.FirstGraphemeClusterInString(rest, -1)
			size = len(glyph)
		}
		width -= cells
		if width < 0 {
			break
		}
		bytes += size
	}
	return bytes
}

// CutRow takes from a line the words that fit in width cells, with the spaces after them. If none does, it
// takes the first one whole.
func CutRow(line string, width int) (row, rest string) {
	end := Fit(line, width)
	if end == len(line) {
		return line, ""
	}
	margin := len(line) - len(strings.TrimLeft(line, " "))
	end = strings.LastIndexByte(line[:end+1], ' ')
	if end < margin {
		word, _, _ := strings.Cut(line[margin:], " ")
		end = margin + len(word)
	}
	rest = strings.TrimLeft(line[end:], " ")
	return line[:len(line)-len(rest)], rest
}
