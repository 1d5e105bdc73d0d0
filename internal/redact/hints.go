package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// A cue is what the words so far lead one to expect of the next.
type cue uint8

const (
	noCue       cue = iota
	keyCue          // a key, or else the id of one
	tokenCue        // a key, even if it is a GUID
	passwordCue     // anything but a word
)

// A hintReader finds the credentials that no syntax marks: by their looks, by the words before them, and in
// quoted documents. It reads through escapes, and pays no heed to the punctuation between words.
type hintReader struct {
	plainText
	out splicer
	cue cue
}

func followHints(text string) string {
	h := hintReader{plainText: unescaped(text), out: splicer{text: text}}
	for start, end := nextPiece(h.text, 0); start < end; {
		start, end = nextPiece(h.text, h.piece(start, end))
	}
	return h.out.result()
}

func nextPiece(text string, from int) (start, end int) {
	start = span(text, from, delimiter|punctuation)
	return start, until(text, start, delimiter|punctuation)
}

// piece deals with what stands between two marks of punctuation, and returns where to go on.
func (h *hintReader) piece(start, end int) int {
	text, expected := h.text, h.cue
	piece := strings.TrimRight(text[start:end], ".")
	inPath := start > 0 && text[start-1] == '/'
	h.cue = noCue
	switch {
	case len(piece) >= len(trace.Mask) && strings.Contains(piece, trace.Mask) && !strings.Contains(piece, "."):
		h.cue = min(expected, keyCue) // what was masked may only have been the scheme
		return end
	case h.isReference(start, end), len(piece) >= shortestOpaque && followsRequestLabel(text[:start]):
		return until(text, end, delimiter)
	case meetsPasswordPolicy(piece), expected == passwordCue && !inPath && couldBePassword(piece) && !isFiller(piece):
		return h.hide(start, start+len(strings.TrimRight(text[start:until(text, end, delimiter)], ".,;:)]}")))
	}
	if from, to := h.statedSecret(start, end); from < to {
		return h.hide(from, to)
	}
	if isLicenceKey(piece) && !inPath || isCardNumber(piece) && !inPath {
		return h.hide(start, start+len(piece))
	}
	if from, to := h.quotedSecret(start, end); from < to {
		return h.hide(from, to)
	}
	if h.tagKeys(start, end, expected) {
		return end
	}
	h.cue = cueOf(piece)
	if h.cue == noCue && expected != noCue && (isFiller(piece) || strings.HasPrefix(text[end:], ":")) {
		h.cue = expected
	}
	return end
}

// isReference reports whether a cloud's id or URL, or a digest, starts here. Random parts are normal in those.
func (h *hintReader) isReference(start, end int) bool {
	piece, rest := h.text[start:end], h.text[end:]
	switch {
	case strings.HasPrefix(rest, "://"):
		host := rest[len("://"):]
		c, kind := all.Host(host[:until(host, 0, delimiter|punctuation)])
		return c != nil && kind != cloud.OtherHost || docLinkLength(host) > 0
	case strings.HasPrefix(rest, ":"):
		return strings.HasSuffix(piece, "sha256") || len(piece) <= 4 && startsWithID(h.text[start:])
	}
	return start > 0 && h.text[start-1] == '/' && strings.HasSuffix(strings.ToLower(piece), "s") && startsWithID(h.text[start-1:])
}

func followsRequestLabel(before string) bool {
	before = strings.TrimRight(before, ":= '\"")
	return hasSuffixFold(before, "requestid") || hasSuffixFold(before, "request id") || hasSuffixFold(before, "hostid")
}

func (h *hintReader) hide(start, end int) int {
	h.out.replace(h.source(start), h.source(end), trace.Mask)
	return end
}

// tagKeys removes the random words of a piece, and reports whether there were any.
func (h *hintReader) tagKeys(start, end int, expected cue) (found bool) {
	text := h.text[:end]
	if end-start >= shortestOpaque && strings.Contains(text[start:], ".") && isOpaque(text[start:]) {
		expected = max(expected, keyCue) // a key in several parts
	}
	for end-start >= shortestRandomRun {
		stop := span(text, start, wordByte)
		word := text[start:stop]
		if !isMasked(word) && (isOpaque(word) || expected != noCue && couldBeKey(word) || expected >= tokenCue && isGUID(word)) {
			h.out.replace(h.source(start), h.source(stop), tagged(word, nil))
			found = true
		}
		start = until(text, stop, wordByte)
	}
	return found
}

// quotedSecret finds the value to remove if the piece is the name in "name": "value", or begins
// "Value 'x' at 'password'".
func (h *hintReader) quotedSecret(start, end int) (from, to int) {
	name, rest := h.text[start:end], h.text[end:]
	switch {
	case strings.HasPrefix(rest, `":`) && start > 0 && h.text[start-1] == '"':
		from = span(h.text, end+len(`":`), space) + 1
		if !strings.HasPrefix(h.text[from-1:], `"`) {
			return 0, 0
		}
		if value, _, _ := strings.Cut(h.text[from:], `"`); !staysInQuotedDocument(name, value) {
			return from, from + len(value)
		}
	case strings.EqualFold(name, "value") && anyof.HasPrefix(rest, ` '`, ` "`):
		value, after, _ := strings.Cut(rest[2:], rest[1:2])
		if !isMasked(value) && !isID(value) && namesCredential(after[:min(len(after), 64)]) {
			return end + 2, end + 2 + len(value)
		}
	}
	return 0, 0
}

// staysInQuotedDocument is the allow-list for JSON in a message, which is another service's error or else
// the user's own input. What stays is read on.
func staysInQuotedDocument(name, value string) bool {
	switch {
	case value == "", isMasked(value), value[0] == '{', value[0] == '[', isID(value), isTimestamp(value):
		return true
	case isUserChosen(name):
		return false
	}
	for _, r := range declarations() {
		switch role := r.fields().role("", name); {
		case role >= cloud.Identifier && role <= cloud.ErrorDetail, role == cloud.Message:
			return true
		}
	}
	return isSmallNumber(value) || len(value) == 5 && consistsOf(value, digit) || !isPairValue(name) && !isSecretName(name) && isEnumeration(value)
}

// namesCredential reads the field's name in " at 'masterUserPassword' failed" or " of parameter 'token'".
func namesCredential(text string) bool {
	for start, end := nextPiece(text, 0); start < end; start, end = nextPiece(text, end) {
		if piece := text[start:end]; !isFiller(piece) {
			return commonRole(strings.TrimRight(piece, ".")) == cloud.Secret
		}
	}
	return false
}

func cueOf(piece string) cue {
	if piece == "-p" || piece == "-P" || piece == "-u" || piece == "IDENTIFIED" {
		return passwordCue
	}
	var buffer [48]byte
	name := fold(buffer[:0], piece)
	found := noCue
	for i := range len(name) - 2 {
		switch rest := name[i:]; string(rest[:3]) {
		case "pas", "pwd":
			if anyof.HasPrefix(string(rest), "password", "passwd", "passphrase", "pwd") {
				found = passwordCue
			}
		case "tok", "api", "ses":
			if anyof.HasPrefix(string(rest), "token", "apikey", "api_key", "api-key", "session") || string(rest) == "sess" {
				found = max(found, tokenCue)
			}
		case "key", "sec", "cre", "aut", "hoo", "coo", "cod", "lic":
			if anyof.HasPrefix(string(rest), "key", "secret", "credential", "auth", "hook", "cookie", "licen") || string(name) == "code" {
				found = max(found, keyCue)
			}
		}
	}
	switch {
	case found == passwordCue && commonRole(piece) != cloud.Secret && !isUserChosen(piece):
		return keyCue // PasswordPolicy, passwordless
	case found == tokenCue && commonRole(piece) == cloud.RequestID:
		return noCue // RequestToken
	}
	return found
}

// isFiller reports whether a word can stand between a label and its value.
func isFiller(piece string) bool {
	var buffer [16]byte
	switch string(fold(buffer[:0], piece)) {
	case "is", "was", "of", "at", "for", "by", "with", "the", "value", "provided", "given", "supplied", "specified",
		"parameter", "property", "field", "n", "string", "*string", "td":
		return true
	}
	return strings.HasPrefix(piece, "0xc0") // Go prints a pointer before what it points to
}
