package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

// message keeps a sentence's ordinary words, codes and small numbers, gives its ids and known names their
// stand-ins, and masks the rest.
func (s *StandIns) message(text string) string {
	plain := unescaped(text)
	out := splicer{text: text}
	// cue is the last two words, and masked is where the last mask ended.
	var cue [2]string
	masked := -1
	for start, end := nextWord(plain.text, 0); start < end; start, end = nextWord(plain.text, end) {
		if length := address.Len(plain.text[start:]); length > 0 && s.isType(address.Type(plain.text[start:])) {
			end = start + length
			renamed := s.Address(plain.text[start:end])
			if strings.Contains(text[plain.source(start):plain.source(end)], `\"`) {
				renamed = strings.ReplaceAll(renamed, `"`, `\"`)
			}
			out.replace(plain.source(start), plain.source(end), renamed)
			continue
		}
		if link, ok := strings.CutPrefix(plain.text[start:], "https://"); ok && docLinkLength(link) > 0 {
			end = start + len("https://") + docLinkLength(link)
			continue
		}
		word, from, to := plain.text[start:end], plain.source(start), plain.source(end)
		renamed := text[from:to]
		if commonRole(cue[0]+cue[1]) != cloud.RequestID && commonRole(cue[1]) != cloud.RequestID || !has(word, digit) || !isRequestID(word) {
			if (isQuotedName(plain.text, start, end, cue) || isListedName(plain.text, start, end)) && s.isHarmless(word) && !contains(s.terms, word) {
				s.identifier(word)
			}
			// A resource may be called as a word that the sentence needs.
			if !words.Phrased(word) || start > 0 && !is(plain.text[start-1], space) && plain.text[start-1] != '\n' {
				renamed = s.word(word, renamed)
			}
		}
		if isInLongNumber(plain.text, start, end) {
			renamed = trace.Mask
		}
		cue = [2]string{cue[1], word}
		switch {
		case renamed != trace.Mask:
			out.replace(from, to, renamed)
		case masked == from-1 && masked >= 0 && text[masked] == ' ':
			out.replace(masked, to, "") // one mask for a run of words
			masked = to
		default:
			out.replace(from, to, trace.Mask)
			masked = to
		}
	}
	return out.result()
}

// isQuotedName reports whether a word stands in quotes by itself, and is no field's name, constant or code.
func isQuotedName(text string, start, end int, cue [2]string) bool {
	if start == 0 || end == len(text) || text[start-1] != text[end] || text[end] != '\'' && text[end] != '"' ||
		strings.HasPrefix(text[end+1:], ":") || !has(text[start:end], lower) || !consistsOf(text[start:end], wordByte) {
		return false
	}
	for _, word := range cue {
		if role := commonRole(word); role == cloud.Term || role == cloud.ErrorCode || role == cloud.Message || role == cloud.ErrorDetail {
			return false
		}
	}
	return !anyof.Contains(strings.ToLower(cue[1]), "field", "param", "property", "argument", "attribute") && cue[1] != "at" && cue[1] != "become"
}

// isListedName reports whether a word in CamelCase is in a list that a colon announces, as in "failed to delete: [A, B]".
func isListedName(text string, start, end int) bool {
	word := text[start:end]
	if !consistsOf(word, alphanumeric) || !has(word[1:], upper) || !has(word, lower) || !anyof.HasPrefix(text[end:], "]", ",") {
		return false
	}
	before := text[max(0, start-1000):start]
	open := strings.LastIndexAny(before, "[]")
	return open >= 0 && anyof.HasSuffix(before[:open+1], "delete: [", "create: [", "update: [")
}

// isInLongNumber reports whether a number is one of several groups that are long together, as a telephone's or a card's are.
func isInLongNumber(text string, start, end int) bool {
	if !consistsOf(text[start:end], digit) {
		return false
	}
	const reach = 24
	digits := end - start
	for i := start - 1; i >= max(0, start-reach) && is(text[i], digit|space); i-- {
		if is(text[i], digit) {
			digits++
		}
	}
	for i := end; i < min(len(text), end+reach) && is(text[i], digit|space); i++ {
		if is(text[i], digit) {
			digits++
		}
	}
	return digits >= 9 && end-start <= 4
}

// nextWord finds what stands between blanks, quotes and brackets, without the punctuation at its ends.
func nextWord(text string, from int) (start, end int) {
	start, _ = nextToken(text, from)
	if start > from && text[start-1] == '/' {
		start--
	}
	end = start
	for inPath := false; end < len(text) && !is(text[end], delimiter); end++ {
		// A name in a path can hold a semicolon.
		inPath = inPath || text[end] == '/'
		if strings.IndexByte("()[]{},=", text[end]) >= 0 || text[end] == ';' && !inPath {
			break
		}
	}
	for end > start && strings.IndexByte(".:;!?\\*", text[end-1]) >= 0 {
		end--
	}
	return start, end
}

// word returns what becomes of one word of a message. raw is the word with its escapes.
func (s *StandIns) word(word, raw string) string {
	switch {
	case word == "", isTimestamp(word), isDate(word), isDuration(word), isVersion(word):
		return raw
	case s.isIdentifier(word):
		return s.rename(raw, true)
	}
	out := splicer{text: word}
	for start, end := nextToken(word, 0); start < end; start, end = nextToken(word, end) {
		switch token := word[start:end]; {
		case s.isName(token):
			out.replace(start, end, s.rename(token, false))
		case s.isHarmless(token):
		case contains(s.codes, token):
			out.replace(start, end, s.unknownWords(token))
		default:
			out.replace(start, end, trace.Mask)
		}
	}
	if out.done == 0 {
		return raw
	}
	return out.result()
}

// isIdentifier reports whether a word has the form of an id, a path, a host or an address.
func (s *StandIns) isIdentifier(word string) bool {
	if _, length := addressAt(word, 0); length > 0 || isID(word) || holdsGUID(word) || isMasked(word) || strings.ContainsAny(word, `@\`) {
		return true
	}
	s.findTerms(word)
	found := len(s.fixed) > 0
	s.fixed = s.fixed[:0]
	if found || s.prefixLength(word, 0) > 0 && !s.isHarmless(word) {
		return true
	}
	if before, after, isPath := strings.Cut(word, "/"); isPath { // and not "and/or"
		return strings.Contains(after, "/") || before == "" || s.word(before, before) != before || s.word(after, after) != after
	}
	if strings.Contains(word, ".") && !has(word, upper) {
		for label := range strings.SplitSeq(word, ".") {
			found = found || !s.isHarmless(label)
		}
	}
	return found && !strings.Contains(word, ":") || found && consistsOf(word[strings.LastIndexByte(word, ':')+1:], digit)
}

// isHarmless reports whether a token is ordinary language or a cloud's own. Users name things with hyphens, so
// words that are joined so must be known as a whole.
func (s *StandIns) isHarmless(token string) bool {
	names, _ := defined()
	switch {
	case isSmallNumber(token), words.Ordinary(token), contains(s.terms, token), contains(names, token), isVersionWord(token):
		return true
	case !words.Phrase(token):
		return false
	case !has(token, joiner), !has(token, lower) && !strings.Contains(token, "-"), s.isHeader(token):
		return true
	}
	first, last := token[:until(token, 0, joiner)], token[strings.LastIndexAny(token, "-_")+1:]
	if strings.Contains(token, "_") { // an argument or a code
		return len(first) > 3 && len(last) > 1 && words.Reserved(first) && words.Reserved(last) || is(token[0], upper) && is(last[0], upper)
	}
	return anyof.HasPrefix(strings.ToLower(token), ordinaryPrefixes...) ||
		anyof.HasSuffix(token, "ed", "ing", "-only", "-level", "-specific", "-up") && strings.Count(token, "-") == 1
}

var ordinaryPrefixes = []string{
	"non-", "re-", "pre-", "post-", "soft-", "sub-", "auto-", "read-", "cross-", "long-", "in-", "x-", "content-", "cf-", "no-", "max-", "must-",
}

func (s *StandIns) isHeader(token string) bool {
	return strings.Contains(token, "-") && is(token[0], upper) && fallbackRules().headers().role("", token) != cloud.Undeclared
}
