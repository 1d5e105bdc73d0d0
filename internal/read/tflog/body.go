package tflog

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

const unknownSize = -1

func declaredSize(contentLength string) int {
	if contentLength != "" {
		if size, err := strconv.Atoi(contentLength); err == nil && size >= 0 {
			return size
		}
	}
	return unknownSize
}

func isStructured(text []byte) bool {
	return len(text) > 0 && bytes.IndexByte([]byte("{[<"), text[0]) >= 0
}

// newBody judges the text that a log shows for a body of the given size. Masking and lost carriage returns
// change its length, so JSON and XML of another length speak for themselves. Whatever follows them is not the body's.
func newBody(text string, size int) trace.Body {
	body := trace.Body{Text: text, Size: int64(size)}
	if size == unknownSize {
		body.Size = int64(len(text))
	}
	var whole bool
	switch start := strings.TrimLeft(strings.TrimPrefix(text, "\ufeff"), " \t\r\n"); {
	case size == 0:
		return trace.Body{}
	case start == "" && size != len(text), isPlaceholder(start):
		return trace.Body{Size: int64(max(size, 0)), Loss: trace.Dropped}
	case len(text) > maxBody:
		body.Text = strings.Clone(text[:maxBody])
	case size == len(text) && len(start) == len(text) && anyof.HasSuffix(text, "}", ">"):
		whole = true
	case strings.HasPrefix(start, "{"), strings.HasPrefix(start, "["):
		body.Text, whole = wholeJSON(start)
	case strings.HasPrefix(start, "<"):
		body.Text, whole = wholeXML(start)
	case 0 < size && size < len(text) && text[size] == '\n':
		body.Text, whole = text[:size], true
	default:
		// Each line can have lost a carriage return, and the last, unless it is a form, its ending.
		lost := strings.Count(text, "\n")
		if !strings.Contains(text, "&") {
			lost += len("\r\n")
		}
		whole = len(text)+lost >= size
	}
	if !whole {
		body.Loss = trace.Cut
	}
	return body
}

// replaceMask puts our own mask for a library's.
func replaceMask(body *trace.Body, mask string) {
	if body.Whole() && strings.Contains(body.Text, mask) {
		body.Text, body.Loss = strings.ReplaceAll(body.Text, mask, trace.Mask), trace.Masked
	}
}

// isPlaceholder recognises what providers and people put in place of a whole body.
func isPlaceholder(text string) bool {
	if len(text) > 100 {
		return false
	}
	word := strings.Trim(text, "[]<>{}.*… \n")
	return word == "" && strings.ContainsAny(text, ".*…") || len(word) >= 8 && strings.EqualFold(word[:8], "redacted")
}

func wholeJSON(text string) (string, bool) {
	if gjson.Valid(text) {
		return text, true
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if first, err := decoder.ReadValue(); err == nil {
		return string(first), true
	}
	return text, false
}

// wholeXML looks for the end of the root element.
func wholeXML(text string) (string, bool) {
	root := text
	for strings.HasPrefix(root, "<?") || strings.HasPrefix(root, "<!") {
		_, root, _ = strings.Cut(root, ">")
		root = strings.TrimLeft(root, " \t\r\n")
	}
	tag, _, ok := strings.Cut(root, ">")
	if !ok || len(tag) < 2 {
		return text, false
	}
	if strings.HasSuffix(tag, "/") {
		return text[:len(text)-len(root)+len(tag)+1], true
	}
	if n := strings.IndexAny(tag, " \t\r\n"); n > 0 {
		tag = tag[:n]
	}
	closing := "</" + tag[1:] + ">"
	if end := strings.LastIndex(text, closing); end >= 0 {
		return text[:end+len(closing)], true
	}
	return text, false
}
