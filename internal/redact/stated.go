package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/redact/words"
)

// statedSecret finds the value if the piece begins IDENTIFIED BY 'x' or "PIN is 1234", which need not look like a password.
func (h *hintReader) statedSecret(start, end int) (from, to int) {
	switch name, rest := h.text[start:end], h.text[end:]; {
	case strings.EqualFold(name, "identified") && (hasPrefixFold(rest, " by '") || hasPrefixFold(rest, ` by "`)) && name == strings.ToUpper(name):
		from = end + len(" by '")
		to = closingQuote(h.text, from, h.text[from-1:from])
	case hasSuffixFold(name, "passphrase"), hasSuffixFold(name, "password"):
		from, to = passphraseAfter(h.text, end)
	case name == "PIN", name == "OTP", strings.EqualFold(name, "passcode"):
		from = afterLink(h.text, end, " is ", ": ", "=", " ")
		if from > 0 {
			to = span(h.text, from, digit)
		}
	}
	if to-from < 4 || isMasked(h.text[from:to]) {
		return 0, 0
	}
	return from, to
}

// afterLink returns where a value starts, if one of the links follows the label that ends there, or else 0.
func afterLink(text string, label int, links ...string) int {
	for _, link := range links {
		if strings.HasPrefix(text[label:], link) {
			return label + len(link)
		}
	}
	return 0
}

// passphraseAfter finds the plain words that follow a password's label, as far as the last one that no error
// would use.
func passphraseAfter(text string, label int) (from, to int) {
	const longest = 128
	from = afterLink(text, label, " is ", " was ", ": ", "=", " ")
	if from == 0 {
		return 0, 0
	}
	// Without a sign or a verb, only the next word can be the password.
	several := from > label+1 || text[label] == '='
	ordinary := 0
	for start := from; start < min(len(text), from+longest) && ordinary < 2; {
		end := span(text, start, letter|joiner)
		if end == start || end < len(text) && !endsWord(text[end:]) {
			break
		}
		if word := text[start:end]; words.Phrase(word) {
			ordinary++
		} else if !isMasked(word) {
			to, ordinary = end, 0
		}
		if !several || !strings.HasPrefix(text[end:], " ") {
			break
		}
		start = end + 1
	}
	return from, to
}

// endsWord tells the end of a word in a sentence from the middle of an id or of an assignment.
func endsWord(rest string) bool {
	return is(rest[0], delimiter) || strings.IndexByte(".,;)", rest[0]) >= 0 && (len(rest) == 1 || is(rest[1], delimiter))
}

// isLicenceKey matches four or more equal groups of capitals and digits, as in 7QK3-M2XW-P4TB-6NDE.
func isLicenceKey(word string) bool {
	size := strings.IndexByte(word, '-')
	if size < 4 || size > 5 || len(word) < 4*size+3 || (len(word)+1)%(size+1) != 0 {
		return false
	}
	mixed := 0
	for group := range strings.SplitSeq(word, "-") {
		if len(group) != size || !consistsOf(group, upper|digit) {
			return false
		}
		if has(group, upper) && has(group, digit) && !consistsOf(group, hexDigit) {
			mixed++
		}
	}
	return mixed >= 3
}

// isCardNumber matches a payment card's number, by its issuer and its check digit.
func isCardNumber(word string) bool {
	if len(word) != 16 || !consistsOf(word, digit) || !anyof.HasPrefix(word, "4", "51", "52", "53", "54", "55") {
		return false
	}
	sum := 0
	for i := range len(word) {
		n := int(word[i]-'0') * (2 - i%2)
		sum += n/10 + n%10
	}
	return sum%10 == 0
}
