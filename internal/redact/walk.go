package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// A visitor rewrites the names and values of a document, whatever its format.
type visitor interface {
	// member steps into the named member of parent, and gives the name to write in its place.
	member(parent place, name string) (place, string)
	// element steps into an element of a list.
	element(list place) place
	// value gives the text to write in place of a string, number or boolean.
	value(at place, text string) string
}

// maxDepth is far beyond any API's nesting. Deeper documents count as unparsable.
const maxDepth = 1000

// walk rewrites a JSON, XML, CBOR or form document, and reports whether it was one. All that the
// visitor leaves alone stays byte for byte.
func walk(v visitor, root place, text string, header trace.Header) (string, bool) {
	start := strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark))
	if start == "" {
		return text, true
	}
	switch first := start[0]; {
	case isCBOR(text):
		return walkCBOR(v, root, text)
	case first == '{' || first == '[' || first == '"' || is(first, digit) || start == "null" || start == "true" || start == "false":
		return walkJSON(v, root, text)
	case first == '<':
		return walkXML(v, root, text)
	case isActionForm(text) || strings.Contains(header.Get("Content-Type"), "x-www-form-urlencoded"):
		return walkForm(v, root, text)
	}
	return "", false
}

const byteOrderMark = "\xef\xbb\xbf"

// A splicer replaces parts of a text, from left to right. It allocates only once something changes.
type splicer struct {
	text string
	done int
	out  strings.Builder
}

func (s *splicer) replace(start, end int, with string) {
	if s.text[start:end] == with {
		return
	}
	if s.done == 0 {
		s.out.Grow(min(len(s.text), start+512) + len(with))
	}
	s.out.Grow(start - s.done + len(with)) // doubles, where a write alone would grow by a quarter
	s.out.WriteString(s.text[s.done:start])
	s.out.WriteString(with)
	s.done = end
}

func (s *splicer) result() string {
	if s.done == 0 {
		return s.text
	}
	s.out.WriteString(s.text[s.done:])
	return s.out.String()
}
