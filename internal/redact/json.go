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

type jsonReader struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

var jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}

type jsonWalk struct {
	splicer
	visitor visitor
	decoder *jsontext.Decoder
	offset  int // of the decoder's input in the text
}

func walkJSON(v visitor, root place, text string) (string, bool) {
	reader := jsonReaders.Get().(*jsonReader)
	defer jsonReaders.Put(reader)
	document := strings.TrimPrefix(text, byteOrderMark)
	reader.input.Reset()
	reader.input.WriteString(document)
	reader.decoder.Reset(&reader.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

	w := jsonWalk{splicer: splicer{text: text}, visitor: v, decoder: &reader.decoder, offset: len(text) - len(document)}
	if !w.value(root, 0) {
		return "", false
	}
	_, err := w.decoder.ReadToken()
	return w.result(), errors.Is(err, io.EOF)
}

func (w *jsonWalk) value(at place, depth int) bool {
	kind := w.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		text, start, end, ok := w.scalar()
		if ok && kind != 'n' {
			w.write(start, end, text, w.visitor.value(at, text))
		}
		return ok
	}
	if _, err := w.decoder.ReadToken(); err != nil || depth > maxDepth {
		return false
	}
	for next := w.decoder.PeekKind(); next != '}' && next != ']'; next = w.decoder.PeekKind() {
		var child place
		if kind == '[' {
			child = w.visitor.element(at)
		} else {
			name, start, end, ok := w.scalar()
			if !ok {
				return false
			}
			var renamed string
			child, renamed = w.visitor.member(at, name)
			w.write(start, end, name, renamed)
		}
		if !w.value(child, depth+1) {
			return false
		}
	}
	_, err := w.decoder.ReadToken()
	return err == nil
}

// scalar reads a name, string or literal, and gives its decoded text and where it stands.
func (w *jsonWalk) scalar() (text string, start, end int, ok bool) {
	raw, err := w.decoder.ReadValue()
	if err != nil {
		return "", 0, 0, false
	}
	end = w.offset + int(w.decoder.InputOffset())
	start = end - len(raw)
	switch {
	case raw[0] != '"':
		return w.text[start:end], start, end, true
	case bytes.IndexByte(raw, '\\') < 0:
		return w.text[start+1 : end-1], start, end, true
	}
	decoded, _ := jsontext.AppendUnquote(nil, raw) // invalid UTF-8 is mended, and is the only error left
	return string(decoded), start, end, true
}

// write leaves a number or a flag one, if its replacement can be.
func (w *jsonWalk) write(start, end int, old, text string) {
	switch {
	case text == old:
	case text == trace.Mask:
		w.replace(start, end, `"`+trace.Mask+`"`)
	case w.text[start] != '"' && (text == "false" || isNumber(text) && (text == "0" || text[0] != '0')):
		w.replace(start, end, text)
	default:
		quoted, _ := jsontext.AppendQuote(nil, text) // as above
		w.replace(start, end, string(quoted))
	}
}
