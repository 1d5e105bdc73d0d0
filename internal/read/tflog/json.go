package tflog

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/read/logline"
)

// isJSONEntry tells the log's own objects from bodies such as {"@odata.context":...}.
func isJSONEntry(text []byte) bool {
	return hasPrefix(text, `{"@level"`) || hasPrefix(text, `{"@caller"`)
}

// A jsonEntry is a line of TF_LOG=JSON, or of -json console output. Its parts are valid as long as the line is.
type jsonEntry struct {
	line, message, module, stamp []byte
}

func parseJSONEntry(line []byte) jsonEntry {
	e := jsonEntry{line: line}
	for name, value := range jsonFields(line) {
		switch string(name) {
		case "@message":
			e.message = unquoteJSON(value)
		case "@module":
			e.module = unquoteJSON(value)
		case "@timestamp":
			e.stamp = unquoteJSON(value)
			if e.message != nil {
				return e // keys are sorted
			}
		}
	}
	return e
}

// jsonFields yields an entry's names and raw values. Most are flat, and so can be measured as those of
// the text form are, in less than half of a JSON decoder's time.
func jsonFields(line []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for rest := line; hasPrefix(rest, "{") || hasPrefix(rest, ","); {
			rest = trimIndent(rest[1:])
			n := quotedLen(rest)
			if n == 0 || !hasPrefix(rest[n:], ":") {
				return
			}
			name := rest[1 : n-1]
			rest = trimIndent(rest[n+1:])
			n = jsonValueLen(rest)
			if n == 0 || !yield(name, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// jsonValueLen leaves a nested value to the decoder. It returns 0 for one that is cut off.
func jsonValueLen(text []byte) int {
	if hasPrefix(text, "{") || hasPrefix(text, "[{") || hasPrefix(text, "[[") {
		nested, _ := jsontext.NewDecoder(bytes.NewBuffer(text)).ReadValue()
		return len(nested)
	}
	return valueLen(text, ',')
}

// unquoteJSON reads a string, a literal, or a list of which the first item is enough.
func unquoteJSON(value []byte) []byte {
	switch {
	case value[0] == '[':
		return []byte(gjson.GetBytes(value, "0").String())
	case value[0] != '"':
		return bytes.TrimRight(value, " }") // of the entry, after its last value
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	}
	plain, _ := jsontext.AppendUnquote(make([]byte, 0, len(value)), value) // invalid UTF-8 is mended, and is the only error left
	return plain
}

func (r *reader) readJSON(u *unit, line logline.Line) {
	e := parseJSONEntry(line.Text)
	if bytes.HasSuffix(e.module, []byte(".ui")) {
		r.readConsole(line)
		return
	}
	if r.readJSONFields(u.sources[0], e) {
		return
	}
	s, relayed := u.sources[0], hasPrefix(e.module, "provider.")
	if relayed {
		s = r.source(u, e.module)
	} else if string(e.module) == "provider" {
		r.readPluginJSON(u, e)
	}
	first, rest, multiline := bytes.Cut(e.message, []byte("\n"))
	r.take(u, s, entry{e.stamp, bytes.TrimSuffix(first, []byte("\r")), relayed})
	if multiline {
		r.endSplit(s)
		for text := range bytes.Lines(rest) {
			if s.dump.isOpen() {
				s.dump.add(bytes.TrimRight(text, "\r\n"))
			} else if u.inError {
				u.inError = r.console.LoggedMore(text)
			}
		}
		s.dump.allHeaders = true
		r.closeStatement(s)
	}
}

// readJSONFields takes a structured entry, if its message says that it is one.
func (r *reader) readJSONFields(s *source, e jsonEntry) bool {
	if len(e.message) == 0 {
		return false
	}
	o := r.find(e.message)
	if o == nil || o.fields == nil || len(o.text) != len(e.message) {
		return false
	}
	r.tally.ofTerraform = true
	if !bytes.HasSuffix(bytes.TrimRight(e.line, " "), []byte("}")) {
		r.tally.leaveOut()
		return true
	}
	r.closeStatement(s)
	s.fields.begin(o.fields, o.kind, r.newMessage(s, e.stamp))
	for name, value := range jsonFields(e.line) {
		if key := o.fields.key(name); key.field != cloud.FieldIgnored {
			s.fields.set(key, r.texts.keep(unquoteJSON(value)))
		}
	}
	r.closeFields(s)
	return true
}
