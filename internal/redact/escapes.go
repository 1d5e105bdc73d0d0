package redact

import (
	"html"
	"sort"
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// plainText is a text with its percent, JSON and XML escapes undone, and the way back to the original.
type plainText struct {
	text     string
	original string
	escapes  []escape
}

// An escape stands at a position in the plain text, and ends at another in the original.
type escape struct{ at, sourceEnd int }

func unescaped(original string) plainText {
	plain := plainText{original: original}
	s := splicer{text: original}
	for i, shrunk := 0, 0; ; {
		i = until(original, i, escapeStart)
		if i == len(original) {
			break
		}
		c, length := escapeAt(original[i:])
		if c != 0 {
			s.replace(i, i+length, string([]byte{c}))
			plain.escapes = append(plain.escapes, escape{i - shrunk, i + length})
			shrunk += length - 1
		}
		i += length
	}
	plain.text = s.result()
	return plain
}

// escapeAt decodes the escape that text starts with, also if it was escaped again. The byte is 0 if there
// is none, and the length is then how much to skip.
func escapeAt(text string) (c byte, length int) {
	switch text[0] {
	case '%':
		length = 1
		for strings.HasPrefix(text[length:], "25") && span(text[:min(length+4, len(text))], length, hexDigit) == length+4 && length < 7 {
			length += 2
		}
		if n, err := strconv.ParseUint(text[length:min(length+2, len(text))], 16, 8); err == nil && n != 0 && length+2 <= len(text) {
			return byte(n), length + 2
		}
	case '\\':
		rest := strings.TrimLeft(text, `\`)
		length = len(text) - len(rest)
		if len(rest) >= 5 && rest[0] == 'u' {
			if n, err := strconv.ParseUint(rest[1:5], 16, 16); err == nil && n != 0 {
				return byte(min(n, 0xff)), length + 5
			}
		}
		switch {
		case anyof.HasPrefix(rest, "n", "r", "t", "b", "f") && length%2 == 1:
			return ' ', length + 1
		case anyof.HasPrefix(rest, "/", `"`):
			return rest[0], length + 1
		}
		return 0, length
	case '&':
		if end := strings.IndexByte(text[:min(8, len(text))], ';'); end > 0 {
			if decoded := html.UnescapeString(text[:end+1]); len(decoded) == 1 {
				return decoded[0], end + 1
			}
		}
	}
	return 0, 1
}

// source gives the position in the original that matches one in the plain text.
func (p plainText) source(at int) int {
	before := sort.Search(len(p.escapes), func(i int) bool { return p.escapes[i].at >= at })
	if before == 0 {
		return at
	}
	last := p.escapes[before-1]
	return last.sourceEnd + at - last.at - 1
}

// escapeLike spells the punctuation in a replacement as the original does between start and end.
func (p plainText) escapeLike(start, end int, replacement string) string {
	for _, mark := range []string{"@", ":"} {
		if at := strings.Index(p.text[start:end], mark); at >= 0 {
			replacement = strings.ReplaceAll(replacement, mark, p.original[p.source(start+at):p.source(start+at+1)])
		}
	}
	return replacement
}
