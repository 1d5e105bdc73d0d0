package terraform

import (
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// hasHint reports whether a line can be the first of an error.
func hasHint(text string) bool {
	text = head(text, 300)
	return hasCode(text) || anyof.Contains(text, "rror", "RROR", "elet", "ELET", "ail", "AIL", "xception", "tatus", "Code", "imeout", "imed out", "eadline", "enied", "annot ")
}

// hasCode looks for a word such as "NotEmpty: ".
func hasCode(text string) bool {
	for {
		before, after, found := strings.Cut(text, ": ")
		if !found {
			return false
		}
		word := before[strings.LastIndexByte(before, ' ')+1:]
		if len(word) > 4 && isUpper(word[0]) && isLower(word[1]) && strings.ContainsFunc(word[2:], unicode.IsUpper) {
			return true
		}
		text = after
	}
}

// splitUnmarked cuts a paragraph into errors, where several of its lines start alike and could each be one.
// It drops a sentence that only introduces them.
func splitUnmarked(f failure) (parts []*failure) {
	first, rest, _ := strings.Cut(f.text, "\n")
	if strings.HasSuffix(first, ":") && !strings.ContainsAny(first, `"(=`) && strings.Count(first, ": ") < 2 {
		f.text = rest
	}
	const alike = 8
	lead := head(f.text, alike)
	if colon := strings.IndexByte(lead, ':'); colon >= alike/2 {
		lead = lead[:colon+1] // a label, before what differs
	}
	for i, text := range strings.Split(f.text, "\n"+lead) {
		part := f
		part.text = text
		if i > 0 {
			part.text = lead + text
		}
		parts = append(parts, &part)
	}
	return parts
}

var startsAsFailedDelete = lazy.Compile(`^[*\x60]? ?Error (?:[a-z]+ ){0,3}(?:delet|destroy|remov)|^\x60?(?:cannot|unable to|could not) (?:delete|destroy|remove) [^:.]+: `)

// isInGrammar reports whether unmarked text is a program's error, and not someone's words about one.
func (f *failure) isInGrammar() bool {
	text := f.text
	if anyof.HasPrefix(text, "failed to delete ", "error deleting ", "Error deleting ", "deleting ", "waiting for ") && strings.Contains(text, ": ") ||
		anyof.Contains(text, "delete failed: ", "timeout while waiting for state") {
		return true
	}
	if isProse(text) || len(f.call().Events) == 0 {
		return false
	}
	call := f.call()
	if problem := f.problem(); problem != nil {
		isACloudsRefusal := call.Intent == cloud.Delete && problem.Cause.Blocks() && call.API.Cloud != all.Fallback().Name
		if problem.Code != "" || isACloudsRefusal || startsAsFailedDelete().MatchString(firstLine(text)) {
			return true
		}
	}
	if call.Status != 0 || call.RequestID != "" {
		return true
	}
	// A program's error is a chain of clauses, each the reason for the one before.
	ofADelete := f.deleting || call.Intent == cloud.Delete && strings.Count(firstLine(text), ": ") > 1
	return ofADelete && (call.Events[0].Answer != cloud.NoAnswer || call.TimedOut)
}

// isProse recognises what people write under an error that they paste.
func isProse(text string) bool {
	return anyof.HasPrefix(text, "#", "@", "**", "I ", "I'", "We ", "My ", "Our ", "Any ", "Thanks", "Expected ", "Steps to ", "<!--") ||
		anyof.Contains(text, " I ", " I'", " my ") || strings.HasSuffix(text, "?")
}
