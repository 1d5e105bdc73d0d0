package redact

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/trace"
)

type jsonWalk struct {
	splicer
	visitor visitor
	input   bytes.Buffer
	decoder jsontext.Decoder
	// kind is that of the current token, which stands between start and end.
	kind       jsontext.Kind
	start, end int
}

var jsonWalks = sync.Pool{New: func() any { return new(jsonWalk) }}

func walkJSON(v visitor, root place, text string) (string, bool) {
	document, marked := strings.CutPrefix(text, byteOrderMark)
	w := jsonWalks.Get().(*jsonWalk)
	w.text, w.visitor, w.end = document, v, 0
	w.input.Reset()
	w.input.WriteString(document)
	w.decoder.Reset(&w.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

	ok := w.next() == nil && w.value(root) && errors.Is(w.next(), io.EOF)
	document = w.result()
	w.splicer, w.visitor = splicer{}, nil
	jsonWalks.Put(w)
	if marked {
		document = byteOrderMark + document
	}
	return document, ok
}

func (w *jsonWalk) next() error {
	token, err := w.decoder.ReadToken()
	if err != nil {
		return err
	}
	w.start = w.end
	for c := w.text[w.start]; c <= ' ' || c == ',' || c == ':'; c = w.text[w.start] {
		w.start++
	}
	w.kind, w.end = token.Kind(), int(w.decoder.InputOffset())
	return nil
}

// value rewrites the value that the current token starts.
func (w *jsonWalk) value(at place) bool {
	switch w.kind {
	case 'n':
		return true
	case '[':
		return w.decoder.StackDepth() <= maxDepth && w.elements(w.visitor.element(at))
	case '{':
		return w.decoder.StackDepth() <= maxDepth && w.members(at)
	}
	old := w.scalar()
	if text := w.visitor.value(at, old); text != old {
		w.write(text)
	}
	return true
}

func (w *jsonWalk) elements(at place) bool {
	for w.next() == nil {
		if w.kind == ']' {
			return true
		}
		if !w.value(at) {
			break
		}
	}
	return false
}

func (w *jsonWalk) members(parent place) bool {
	for w.next() == nil {
		if w.kind == '}' {
			return true
		}
		name := w.scalar()
		at, renamed := w.visitor.member(parent, name)
		if renamed != name {
			w.write(renamed)
		}
		if w.next() != nil || !w.value(at) {
			break
		}
	}
	return false
}

// scalar returns the current name, string or literal, decoded.
func (w *jsonWalk) scalar() string {
	raw := w.text[w.start:w.end]
	switch {
	case w.kind != '"':
		return raw
	case strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	decoded, _ := jsontext.AppendUnquote(nil, raw) // invalid UTF-8 is mended, and is the only error left
	return string(decoded)
}

// write replaces the current token. A number or a flag stays one, if its replacement can be.
func (w *jsonWalk) write(text string) {
	switch {
	case text == trace.Mask:
		text = `"` + trace.Mask + `"`
	case w.kind != '"' && (text == "false" || isNumber(text) && (text == "0" || text[0] != '0')):
	default:
		quoted, _ := jsontext.AppendQuote(nil, text) // as above
		text = string(quoted)
	}
	w.replace(w.start, w.end, text)
}
