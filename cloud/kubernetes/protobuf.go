package kubernetes

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/trace"
)

// magic starts a body in the API server's protobuf encoding.
const magic = "k8s\x00"

// lost stands for a byte of 0x80 or more that a log replaced by U+FFFD. No UTF-8 holds it.
const lost = 0xff

// protobufToJSON returns the fields that the schemas name, as the server's JSON would have them.
//
// It also reads what is left when a log has replaced each byte that is not UTF-8. Every offset is then still
// right, but a length of 128 or more has lost its low bits, so each candidate is tried until the
// whole message fits its schema. That is why no protobuf library does this job.
func protobufToJSON(body string) (string, bool) {
	data := strings.TrimPrefix(body, magic)
	if text, ok := newDecoder(data, false).document(); ok || !strings.Contains(data, "\ufffd") {
		return text, ok
	}
	return newDecoder(strings.ReplaceAll(data, "\ufffd", "\xff"), true).document()
}

type decoder struct {
	data    string
	damaged bool
	// steps bounds the search, so that its time is linear in the body's length.
	steps int
	// tried holds what came of reading on from each guessed end.
	tried map[attempt]outcome
}

type attempt struct {
	message           *message
	at, end, previous int
}

type outcome struct {
	rest *value
	fits bool
}

func newDecoder(data string, damaged bool) *decoder {
	return &decoder{data: data, damaged: damaged, steps: 100_000 + 100*len(data), tried: map[attempt]outcome{}}
}

// A value is one field as it was found, and the start of a list of those after it. Fields without a name get none.
type value struct {
	field *field
	text  string
	// number is negative if the log has lost some of it.
	number      int
	inner, next *value
}

func (d *decoder) document() (string, bool) {
	if len(d.data) < 2 || d.data[0] != '\n' || int(d.data[1])+2 > len(d.data) {
		return "", false
	}
	head, ok := d.fields(&typeMeta, 2, 2+int(d.data[1]), 0, 0)
	if !ok || head == nil || head.next == nil {
		return "", false
	}
	if d.damaged && strings.HasSuffix(head.next.text, "List") {
		return "", false // a wrong guess could swallow an item, which would then pass for gone
	}
	all, ok := d.fields(envelope(head.next.text), 0, len(d.data), 0, 0)
	if !ok {
		return "", false
	}
	return string(append(appendFields(append(make([]byte, 0, 512), '{'), all), '}')), true
}

// maxFields bounds the recursion, which goes one deeper for each field of a message.
const maxFields = 100_000

// fields reads data[at:end] as the rest of a message. The server writes fields in the order of their numbers.
func (d *decoder) fields(m *message, at, end, previous, count int) (*value, bool) {
	if at == end {
		return nil, previous >= m.always || !d.damaged
	}
	d.steps--
	if d.steps < 0 || count > maxFields {
		return nil, false
	}
	tag, slack, at := d.varint(at, end)
	if slack > 0 && tag == 0x80 {
		tag = 17<<3 | 2 // the only field past 15 that is read is managedFields
	}
	number, wireType := tag>>3, tag&7
	if at < 0 || number == 0 {
		return nil, false
	}
	if m.open && number > m.fields[len(m.fields)-1].number {
		return nil, previous >= m.always || !d.damaged
	}
	f := m.field(number, wireType, !d.damaged)
	if f == nil || number < previous || number == previous && !f.repeated {
		return nil, false
	}
	size, slack, start := d.varint(at, end)
	if start < 0 {
		return nil, false
	}
	if wireType == 0 {
		next, ok := d.fields(m, start, end, number, count+1)
		if !ok || f.name == "" {
			return next, ok
		}
		if slack > 0 {
			size = -1
		}
		return &value{field: f, number: size, next: next}, true
	}
	for stop := start + size; stop <= min(start+size+slack, end) && d.steps > 0; stop++ {
		// The next tag rules out most candidates at once.
		d.steps--
		if stop < end && d.data[stop] < 0x80 && (int(d.data[stop]>>3) < number || d.data[stop]&5 != 0) {
			continue
		}
		if v, ok := d.candidate(f, attempt{m, stop, end, number}, start, count, slack > 0); ok {
			return v, true
		}
	}
	return nil, false
}

// candidate reads a field that would end where the rest begins, and that rest.
func (d *decoder) candidate(f *field, rest attempt, start, count int, guessed bool) (*value, bool) {
	text := d.data[start:rest.at]
	if f.form == asWord && !consistsOf(text, "-._:/") {
		return nil, false
	}
	var after outcome
	known := false
	if guessed {
		after, known = d.tried[rest]
	}
	if !known {
		const cheap = 4 // most wrong guesses fail at once, which is quicker than to remember them
		before := d.steps
		after.rest, after.fits = d.fields(rest.message, rest.at, rest.end, rest.previous, count+1)
		if guessed && before-d.steps > cheap {
			d.tried[rest] = after
		}
	}
	var inner *value
	ok := after.fits
	if ok && f.of != nil {
		inner, ok = d.fields(f.of, start, rest.at, 0, 0)
	}
	if !ok || f.name == "" && f.form != asInline {
		return after.rest, ok
	}
	return &value{field: f, text: text, inner: inner, next: after.rest}, true
}

// varint returns the least that a number can be, and how much more. next is negative if there is none.
func (d *decoder) varint(at, end int) (n, slack, next int) {
	for shift := 0; at < end && shift < 70; at, shift = at+1, shift+7 {
		b := d.data[at]
		switch {
		case shift >= 42:
		case d.damaged && b == lost:
			slack |= 0x7f << shift
		default:
			n |= int(b&0x7f) << shift
		}
		if b < 0x80 {
			return n, slack, at + 1
		}
	}
	return 0, 0, -1
}

func timeOf(seconds *value) string {
	switch {
	case seconds == nil:
		return ""
	case seconds.number < 0:
		return trace.Mask
	}
	return time.Unix(int64(seconds.number), 0).UTC().Format(time.RFC3339)
}

func appendFields(out []byte, v *value) []byte {
	for previous := (*field)(nil); v != nil; previous, v = v.field, v.next {
		f := v.field
		if f.form == asInline {
			out = appendFields(out, v.inner)
			continue
		}
		brackets := "[]"
		if f.form == asEntry {
			brackets = "{}"
		}
		if out[len(out)-1] != '{' {
			out = append(out, ',')
		}
		if f != previous {
			out = append(appendString(out, f.name), ':')
			if f.repeated {
				out = append(out, brackets[0])
			}
		}
		out = appendValue(out, v)
		if f.repeated && (v.next == nil || v.next.field != f) {
			out = append(out, brackets[1])
		}
	}
	return out
}

func appendValue(out []byte, v *value) []byte {
	switch {
	case v.field.form == asEntry && v.inner == nil:
		return append(out, `"":""`...)
	case v.field.form == asEntry:
		return appendString(append(appendString(out, v.inner.text), ':'), v.inner.next.orEmpty())
	case v.field.form == asTime:
		return appendString(out, timeOf(v.inner))
	case v.field.of != nil:
		return append(appendFields(append(out, '{'), v.inner), '}')
	}
	return appendString(out, v.text)
}

func (v *value) orEmpty() string {
	if v == nil {
		return ""
	}
	return v.text
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, strings.ToValidUTF8(text, "\ufffd")) // it fails only on invalid UTF-8
	return out
}

// unlisted stands for any field that a schema leaves out.
var unlisted = field{repeated: true}

// field returns nil if the message can have no such field. Where nothing is guessed, any that a later version
// adds can be skipped.
func (m *message) field(number, wireType int, anyOther bool) *field {
	if wireType != 0 && wireType != 2 {
		return nil
	}
	for i := range m.fields {
		if f := &m.fields[i]; f.number == number {
			if (f.form == asNumber) != (wireType == 0) {
				return nil
			}
			return f
		}
	}
	if anyOther || m.open || number <= m.others {
		return &unlisted
	}
	return nil
}
