package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/redact/words"
)

const (
	longestIdentifier = 2048
	longestTerm       = 200
)

// A treatment is what is to become of a value.
type treatment answer

const (
	mask treatment = iota
	keep
	// keepID and scrubID also note that the value stays, for the rest of the exchange and for later messages.
	keepID
	scrubID
	scrubText
	scrubMessage
	scrubLink
	tagID
)

// A fieldValue is a text in a document, with all that its treatment depends on apart from its place.
type fieldValue struct {
	text string
	// requested is set if it is one of the identifiers that stayed in the request.
	requested bool
	// besideFailure is set on a detail at the top of a reply whose status is that of a failed operation.
	besideFailure bool
}

var treatments memo

func (l *layout) treatment(at place, v fieldValue) treatment {
	k := at.key.with(bit(v.requested)<<1 | bit(v.besideFailure)).and(keyOf(v.text))
	if strings.HasPrefix(v.text, "http") {
		k = k.and(keyOf(l.host)) // for isOwnLink
	}
	return treatment(treatments.get(k, func() answer { return answer(l.allow(at, v)) }))
}

// allow is the allow-list.
func (l *layout) allow(at place, v fieldValue) treatment {
	text := v.text
	switch {
	case at.zone == inSecret:
		return onlyIf(l.Response == cloud.Secrets && at.own && at.name == "id" && l.isOwnLink(text), scrubLink)
	case text == "true" || text == "false":
		return keep
	case at.role == cloud.SecretID:
		return tagID
	case at.name == "" && l.Model != nil && l.Model.Identifies(l.inRequest, "", text):
		return asID(text)
	case at.zone >= inSettings && l.UnknownAPI && at.depth == 2 && !l.inRequest && describesWrapped(at, v):
		return keep
	case at.zone == inFreeForm:
		return mask
	case isWholeID(at, text), at.zone == inFilter:
		return asID(text)
	case at.zone == inSettings:
		return mask
	}
	if declared := l.allowDeclared(at, v); declared != mask {
		return declared
	}
	switch {
	case at.role == cloud.Volatile:
		return mask
	case isTimestamp(text), text == "0":
		return keep
	case !l.inRequest && v.requested, l.Model != nil && l.Model.Identifies(l.inRequest, at.name, text):
		return asID(text)
	case l.UnknownAPI || isPairValue(at.name) || at.namesSecret:
		return mask
	}
	return onlyIf(isSmallNumber(text) || isEnumeration(text), keep)
}

// allowDeclared keeps a value if it is what its field's role promises. The name alone is not enough: it may be
// a key in a map that we do not know to be free-form.
func (l *layout) allowDeclared(at place, v fieldValue) treatment {
	text := v.text
	if l.isMessage(at) || v.besideFailure {
		isGenerated := consistsOf(text, alphanumeric) && has(text, digit) && has(text, lower) && !words.Phrase(text)
		return onlyIf(!isGenerated, scrubMessage)
	}
	switch at.role {
	case cloud.Identifier:
		return l.allowIdentifier(at, v)
	case cloud.ErrorCode:
		if at.zone == inError {
			return onlyIf(!l.UnknownAPI || !couldBeKey(text) || words.Term(text), scrubMessage)
		}
		return onlyIf(!l.inRequest && isEnumeration(text), keep)
	case cloud.Term:
		return l.allowTerm(v)
	case cloud.RequestID:
		if len(text) > longestTerm || has(text, delimiter) || l.UnknownAPI && at.depth > 2 && at.zone != inError {
			return mask
		}
		if commonIdentifier(text) != text {
			return scrubID
		}
		return keep
	case cloud.Number:
		return onlyIf(isNumber(text), keep)
	case cloud.URL:
		if isSmallNumber(text) { // the next page
			return keep
		}
		return onlyIf(l.isOwnLink(text), scrubLink)
	}
	return mask
}

func (l *layout) allowIdentifier(at place, v fieldValue) treatment {
	switch text := v.text; {
	case len(text) > longestIdentifier || strings.Contains(text, "\n"):
		return mask
	case strings.Contains(text, "://"):
		return onlyIf(l.isOwnLink(text), scrubLink)
	case l.Model == nil && !at.own && !v.requested && consistsOf(text, wordByte) && isOpaque(text):
		return tagID
	case !l.UnknownAPI:
		return asID(text)
	case isPlainID(text):
		return keep
	default:
		return onlyIf(!l.inRequest && !v.requested && !isNumber(text), tagID)
	}
}

func (l *layout) allowTerm(v fieldValue) treatment {
	switch text := v.text; {
	case len(text) > longestTerm:
		return mask
	case isPlainTerm(text):
		return keep
	case l.UnknownAPI || has(text, delimiter) || couldBeKey(text):
		return mask
	case strings.Contains(text, "://"):
		return onlyIf(l.isOwnLink(text), scrubLink)
	case Text(text) != text:
		return scrubText
	}
	return keep
}

// isWholeID tells an id from a text that only starts with one. A name in an id can have blanks, but only a
// declaration shows that.
func isWholeID(at place, text string) bool {
	return isID(text) && (at.role == cloud.Identifier || !strings.Contains(text, " "))
}

func onlyIf(allowed bool, t treatment) treatment {
	if allowed {
		return t
	}
	return mask
}

func asID(text string) treatment {
	if commonIdentifier(text) != text {
		return scrubID
	}
	return keepID
}

// isPlainTerm reports whether a value is known words alone, as a state or an XML namespace is.
func isPlainTerm(text string) bool {
	return isOneValue(text) && !strings.ContainsAny(text, "?@") && words.Term(text) && (!couldBeKey(text) || words.Phrase(text)) && Text(text) == text
}

// describesWrapped reports whether a value tells what became of a resource that an API wraps in a field
// of any name, be it "data". Only the name in the URL and a word for its state can, and neither is a secret.
func describesWrapped(at place, v fieldValue) bool {
	return at.role == cloud.Identifier && v.requested || at.role == cloud.Term && words.Reserved(v.text)
}

// isEnumeration reports whether a value is ordinary words in a style that APIs use for their constants, such as
// "Disabled", "denyAction" or "NOT_READY". Users name things in lower case.
func isEnumeration(text string) bool {
	if len(text) > 64 || !consistsOf(text, wordByte) {
		return false
	}
	if !has(text, upper) {
		return words.Reserved(text)
	}
	return words.Phrase(text)
}

// isPlainID reports whether an id is too plain to be a credential: ordinary words and short numbers, as in "w-17".
func isPlainID(text string) bool {
	for rest := text; rest != ""; {
		end := span(rest, 0, alphanumeric)
		if word := rest[:end]; end > 0 && (end > 3 || len(text) > 12) && !words.Phrase(word) && !isSmallNumber(word) && !isVersionWord(word) ||
			end < len(rest) && !is(rest[end], joiner) && rest[end] != '.' {
			return false
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return len(text) <= 64
}

// isVersionWord matches such as "v2" and "v1beta1".
func isVersionWord(word string) bool {
	if len(word) < 2 || word[0] != 'v' || !is(word[1], digit) {
		return false
	}
	stage := strings.Trim(word[1:], "0123456789")
	return len(word) <= 12 && (stage == "" || stage == "alpha" || stage == "beta")
}
