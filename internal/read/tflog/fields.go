package tflog

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A fieldsEntry is a structured entry that is being read. Its fields come in any order. In text it is:
//
//	MESSAGE: key=value key="a value"
//	  body=
//	  | a line of the body
//	   key=value timestamp=...
type fieldsEntry struct {
	open   bool
	format *fieldsFormat
	kind   entryKind
	// long holds the lines so far of the value whose key is longKey.
	long    []byte
	longKey fieldKey
	inLong  bool

	message
	header                   trace.Header
	body                     cloud.LoggedBody
	service, summary, detail string
	isApply                  bool
}

func (f *fieldsEntry) begin(format *fieldsFormat, kind entryKind, m message) {
	m.format, m.isResponse = format.LogFormat, kind == responseEntry
	*f = fieldsEntry{open: true, format: format, kind: kind, message: m, long: reuse(f.long), header: f.header[:0]}
	f.body.Size = unknownSize
}

// continuesFields does not count on the indentation, which a web page loses.
func continuesFields(text []byte) bool {
	text = trimIndent(text)
	if hasPrefix(text, "|") {
		return true
	}
	equals := bytes.IndexByte(text[:min(len(text), 100)], '=')
	return equals > 0 && bytes.IndexByte(text[:equals], ' ') < 0
}

func trimIndent(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

// addFields takes a line of the source's entry, and closes that if the line is its last.
func (r *reader) addFields(s *source, text []byte) {
	f := &s.fields
	text = trimIndent(text)
	if line, ok := cutPrefix(text, "|"); ok {
		if f.inLong && len(f.long) <= maxBody {
			// Tabs are printed as escapes, which would spoil JSON that is indented with them.
			for line, _ = cutPrefix(line, " "); hasPrefix(line, `\t`); line = line[2:] {
				f.long = append(f.long, '\t')
			}
			f.long = append(append(f.long, line...), '\n')
		}
		return
	}
	r.endLong(f)
	for last := false; len(text) > 0; text = trimIndent(text) {
		equals := bytes.IndexByte(text, '=')
		if equals < 0 {
			break
		}
		name, rest := text[:equals], text[equals+1:]
		key := f.format.key(name)
		if len(rest) == 0 {
			f.longKey, f.inLong = key, key.field != cloud.FieldIgnored
			break
		}
		n := valueLen(rest, ' ')
		if key.field != cloud.FieldIgnored && n > 0 {
			f.set(key, textValue(r.texts.keep(rest[:n])))
		}
		text, last = rest[n:], string(name) == "timestamp"
		if last && len(text) == 0 {
			r.closeFields(s)
		}
	}
}

func (r *reader) endLong(f *fieldsEntry) {
	if f.inLong && len(f.long) > 0 {
		f.set(f.longKey, r.texts.keep(f.long[:len(f.long)-1]))
		f.body.Escaped = f.body.Escaped || f.longKey.field == cloud.FieldBody
	}
	f.inLong, f.long = false, f.long[:0]
}

// valueLen measures a quoted string, a list of them, or else a bare value up to the end byte. It returns 0 for one
// that is cut off.
func valueLen(text []byte, end byte) int {
	switch {
	case hasPrefix(text, `"`):
		return quotedLen(text)
	case hasPrefix(text, "["):
		for n := 1; n < len(text); n += max(1, quotedLen(text[n:])) {
			if text[n] == ']' {
				return n + 1
			}
		}
		return 0
	}
	if n := bytes.IndexByte(text, end); n >= 0 {
		return n
	}
	return len(text)
}

// quotedLen measures the quoted string that text starts with, or returns 0.
func quotedLen(text []byte) int {
	if !hasPrefix(text, `"`) {
		return 0
	}
	for n := 1; ; {
		i := bytes.IndexByte(text[n:], '"')
		if i < 0 {
			return 0
		}
		n += i + 1
		slashes := 0
		for text[n-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return n
		}
	}
}

// textValue reads a value that is bare, quoted, or a list of which the first item is enough.
func textValue(value string) string {
	if list, ok := strings.CutPrefix(value, "["); ok {
		value, _, _ = strings.Cut(strings.TrimSuffix(list, "]"), ", ")
		if strings.HasPrefix(list, `"`) {
			value, _ = strconv.QuotedPrefix(list)
		}
	}
	if len(value) < 2 || value[0] != '"' {
		return value
	}
	inner := value[1 : len(value)-1]
	if strings.IndexByte(inner, '\\') < 0 {
		return inner
	}
	if plain, err := strconv.Unquote(value); err == nil {
		return plain
	}
	return strings.ReplaceAll(inner, `\"`, `"`) // newer versions leave backslashes as they are
}

func (f *fieldsEntry) set(key fieldKey, value string) {
	switch key.field {
	case cloud.FieldHeader:
		if len(f.header) < maxHeaders {
			f.header = append(f.header, trace.Field{Name: key.header, Value: value})
		}
	case cloud.FieldMethod:
		f.request.Method = value
	case cloud.FieldURL:
		f.request.URL = value
	case cloud.FieldStatus:
		f.response.Status, _ = strconv.Atoi(value)
	case cloud.FieldBody:
		f.body.Text, f.body.Present = value, true
	case cloud.FieldSize:
		f.body.Size = declaredSize(value)
	case cloud.FieldMilliseconds:
		if ms, err := strconv.Atoi(value); err == nil {
			f.sent = f.at.Add(-time.Duration(ms) * time.Millisecond)
		}
	case cloud.FieldService:
		f.service = value
	case cloud.FieldOperation:
		f.operation = value
	case cloud.FieldRegion:
		f.region = value
	case cloud.FieldKey:
		f.key = value
	case fieldResourceType:
		f.resourceType = value
	case fieldCall:
		f.isApply = value == "ApplyResourceChange"
	case fieldSummary:
		f.summary = value
	case fieldDetail:
		f.detail = value
	}
}

const maxHeaders = 1000

func (r *reader) closeFields(s *source) {
	f := &s.fields
	r.endLong(f)
	f.open = false
	if !f.isApply {
		f.resourceType = ""
	}
	if f.kind == diagnosticEntry {
		if f.isApply {
			r.console.LoggedDiagnostic([]byte(r.unit.name), strings.Clone(f.resourceType), f.summary+"\n\n"+f.detail, r.clock.real())
		}
		return
	}
	m, header := &f.message, append(trace.Header{}, f.header...)
	if f.service != "" && m.operation != "" && !strings.Contains(m.operation, "/") {
		m.operation = f.service + "/" + m.operation
	}
	m.isResponse = m.isResponse || f.kind == headlessEntry && m.response.Status != 0
	f.body.Header, f.body.IsResponse, f.body.Operation = header, m.isResponse, m.operation
	switch {
	case m.isResponse && isStatus(m.response.Status):
		m.response.Header, m.response.Body = header, f.format.Fields.Body(f.body, newBody)
	case !m.isResponse && m.request.Method != "" && m.request.URL != "":
		m.request.Header, m.request.Body = header, f.format.Fields.Body(f.body, newBody)
		completeURL(&m.request)
	default:
		r.tally.leaveOut()
		return
	}
	r.pairs.add(m)
}

// resumeFields opens an entry whose first line an excerpt has lost, if the line has a key that a format knows.
func (r *reader) resumeFields(s *source, text []byte) bool {
	for _, format := range r.structured {
		for pair := range bytes.SplitSeq(trimIndent(text), []byte(" ")) {
			name, _, isPair := bytes.Cut(pair, []byte("="))
			if field := format.key(name).field; isPair && (field == cloud.FieldBody || field == cloud.FieldStatus || field == cloud.FieldURL) {
				s.fields.begin(format, headlessEntry, r.newMessage(s, nil))
				r.addFields(s, text)
				return true
			}
		}
	}
	return false
}
