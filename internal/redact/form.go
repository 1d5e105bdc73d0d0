package redact

import (
	"net/url"
	"strings"
)

func walkForm[P any](v visitor[P], root P, text string) (string, bool) {
	for pair := range strings.SplitSeq(text, "&") {
		// Anything can be sent under a form's content type, and would then pass for a name.
		if name, _, ok := strings.Cut(pair, "="); pair != "" && (!ok || len(name) > 256 || !isParameterName(name)) {
			return "", false
		}
	}
	return rewritePairs(text, func(name, value string) string {
		return v.value(placeOf(v, root, name), value)
	}), true
}

// placeOf follows a flattened name, such as Filter.1.Value.2.
func placeOf[P any](v visitor[P], at P, name string) P {
	for step := range strings.SplitSeq(name, ".") {
		if step == "member" || all(step, digit) {
			at = v.element(at)
		} else {
			at, _ = v.member(at, step)
		}
	}
	return at
}

// rewritePairs passes each decoded name and value of a query or form through rewrite. A parameter
// without an equals sign is a value without a name.
func rewritePairs(text string, rewrite func(name, value string) string) string {
	s := splicer{text: text}
	for start := 0; start < len(text); {
		length, separator := pairLength(text[start:])
		name, raw, named := strings.Cut(text[start:start+length], "=")
		if !named || !isParameterName(name) {
			name, raw = "", text[start:start+length]
		}
		old := unescape(raw)
		if value := rewrite(unescape(name), old); value != old {
			s.replace(start+length-len(raw), start+length, url.QueryEscape(value))
		}
		start += length + separator
	}
	return s.result()
}

// pairLength finds the next ampersand, also as quoted XML and JSON spell it.
func pairLength(text string) (length, separator int) {
	for i := range len(text) {
		switch rest := text[i:]; {
		case rest[0] != '&' && rest[0] != '\\':
		case strings.HasPrefix(rest, "&amp;"):
			return i, len("&amp;")
		case strings.HasPrefix(rest, `\u0026`):
			return i, len(`\u0026`)
		case rest[0] == '&':
			return i, 1
		}
	}
	return len(text), 0
}

func isParameterName(name string) bool {
	for i := range len(name) {
		if !is(name[i], wordByte) && strings.IndexByte(".$%[]:@", name[i]) < 0 {
			return false
		}
	}
	return name != ""
}

func unescape(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}
