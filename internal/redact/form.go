package redact

import (
	"net/url"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// isActionForm goes by content, since logs can leave out the content type and star the Action.
func isActionForm(text string) bool {
	return strings.HasPrefix(text, "Action=") || anyof.Contains(text, "&Action=", "&Version=20")
}

func walkForm(v visitor, root place, text string) (string, bool) {
	if !isActionForm(text) {
		// Anything can be sent under a form's content type, and would then pass for a name.
		for pair := range strings.SplitSeq(text, "&") {
			if name, _, ok := strings.Cut(pair, "="); pair != "" && (!ok || !isParameterName(name)) {
				return "", false
			}
		}
	}
	return rewritePairs(text, false, func(name, value string) string {
		return v.value(placeOf(v, root, name), value)
	}), true
}

// placeOf follows a flattened name, such as Filter.1.Value.2.
func placeOf(v visitor, at place, name string) place {
	for step := range strings.SplitSeq(name, ".") {
		if isListStep(step) {
			at = v.element(at)
		} else {
			at, _ = v.member(at, step)
		}
	}
	return at
}

func isListStep(step string) bool { return step == "member" || consistsOf(step, digit) }

// rewritePairs passes each decoded name and value of a query or form through rewrite. A parameter
// without an equals sign is a value without a name. A quoted query can spell its ampersands as XML or JSON do.
func rewritePairs(text string, quoted bool, rewrite func(name, value string) string) string {
	s := splicer{text: text}
	for start := 0; start < len(text); {
		length, separator := pairLength(text[start:], quoted)
		name, raw, named := strings.Cut(text[start:start+length], "=")
		if !named || !isParameterName(name) {
			name, raw = "", text[start:start+length]
		}
		old := trace.UnescapeQuery(raw)
		if value := rewrite(trace.UnescapeQuery(name), old); value != old {
			s.replace(start+length-len(raw), start+length, url.QueryEscape(value))
		}
		start += length + separator
	}
	return s.result()
}

func pairLength(text string, quoted bool) (length, separator int) {
	for i := range len(text) {
		switch rest := text[i:]; {
		case rest[0] != '&' && rest[0] != '\\':
		case quoted && strings.HasPrefix(rest, "&amp;"):
			return i, len("&amp;")
		case quoted && strings.HasPrefix(rest, `\u0026`):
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
	return name != "" && len(name) <= 256
}
