package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// Text removes the credentials that it recognises from a message, an id or a URL. Clean text is returned
// as it is, without allocating.
func Text(text string) string { return untilSettled(text, readText) }

// identifier is Text for what is known to be an id, which may well look random.
func identifier(text string) string { return untilSettled(text, readIdentifier) }

var cleanIdentifiers memo

// commonIdentifier is identifier, for values that many exchanges repeat.
func commonIdentifier(text string) string {
	if len(text) < shortestToken && consistsOf(text, wordByte) || isGUID(text) {
		return text
	}
	if cleanIdentifiers.get(keyOf(text), func() answer { return answer(bit(identifier(text) == text)) }) == 1 {
		return text
	}
	return identifier(text)
}

// A scrubber reads text word by word. Each of its finders looks at one word and what follows it, and
// returns where to go on if it dealt with that, or else 0.
type scrubber struct {
	splicer
	guess bool // whether looking random is enough
}

func readText(text string) string {
	s := scrubber{splicer: splicer{text: text}, guess: true}
	s.read()
	if s.done == 0 {
		return followHints(text)
	}
	return s.result()
}

func readIdentifier(text string) string {
	s := scrubber{splicer: splicer{text: text}}
	s.read()
	return s.result()
}

// untilSettled reads changed text again, because a mask can complete a pattern that the secret broke.
func untilSettled(text string, clean func(string) string) string {
	for range 8 {
		cleaned := clean(text)
		if cleaned == text {
			return text
		}
		text = cleaned
	}
	return trace.Mask
}

// read is the hot loop, so it calls a finder only for the few words that could interest it.
func (s *scrubber) read() {
	text := s.text
	run := 0 // where the words that are joined as in base64 began
	for i := 0; i < len(text); {
		if !is(text[i], wordByte) {
			i++
			if !is(text[i-1], base64Extra) {
				run = i
			}
			continue
		}
		start, next := i, 0
		i = span(text, i, wordByte)
		var after byte
		if i < len(text) {
			after = text[i]
		}
		if i-start >= shortestToken && (is(text[start], tokenStart) || start > 0 && text[start-1] == '%' || after == ' ') || after == '~' {
			next = s.token(start, i)
		}
		if next == 0 && s.guess && i-run >= shortestKey && !is(after, base64Extra) {
			next = s.key(run, i)
		}
		if next == 0 && after != '/' && after != '.' && after != 0 {
			next = s.afterWord(start, i)
		}
		if next != 0 {
			i, run = next, next
		}
	}
}

func (s *scrubber) afterWord(start, end int) int {
	rest := s.text[end:]
	switch {
	case rest[0] == '@' && s.guess && followsUser(s.text[:start]):
		return s.mask(start, end) // user:password@host, without a scheme
	case rest[0] == '?':
		return s.query(end + 1)
	case strings.HasPrefix(rest, "://"):
		return s.address(end + len("://"))
	case len(rest) > 1 && rest[0] == ' ' && is(rest[1], tokenByte):
		return s.afterScheme(start, end)
	}
	return s.assignment(start, end)
}

func followsUser(before string) bool {
	n := len(before)
	return n > 1 && before[n-1] == ':' && is(before[n-2], wordByte) && !strings.Contains(before[max(0, n-24):], "mailto:")
}

// mask removes a value, unless it is gone already.
func (s *scrubber) mask(start, end int) int {
	if start < end && !isMasked(s.text[start:end]) {
		s.replace(start, end, trace.Mask)
	}
	return end
}

// query applies the allow-list to the parameters of a URL in a sentence.
func (s *scrubber) query(start int) int {
	end := until(s.text, start, delimiter)
	query := strings.TrimRight(s.text[start:end], `.,;:)]\`)
	s.replace(start, start+len(query), rewritePairs(query, true, func(name, value string) string {
		if strings.Contains(value, "?") {
			return trace.Mask // a URL in a URL, and so on without end
		}
		return quotedParameter(name, value)
	}))
	return start + len(query)
}

// address removes the user information from the URL whose host starts at start.
func (s *scrubber) address(start int) int {
	if length := docLinkLength(s.text[start:]); length > 0 {
		return start + length
	}
	end := start
	for end < len(s.text) && s.text[end] != '/' && s.text[end] != '?' && !is(s.text[end], delimiter) {
		end++
	}
	host := s.text[start:end]
	if _, port, ok := strings.Cut(host, ":"); ok && host[0] != '[' && !consistsOf(port, digit) && !strings.Contains(host, "@") {
		// What is no port is a password with a slash in it.
		host = s.text[start:until(s.text[:min(len(s.text), start+128)], start, delimiter)]
	}
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		return s.mask(start, start+at)
	}
	return start
}

// afterScheme removes the credential in "Bearer abc123", and spares "Bearer token" and "Basic SKU".
func (s *scrubber) afterScheme(start, end int) int {
	switch s.text[start:end] {
	case "token", "Token", "ApiKey":
		if !anyof.HasSuffix(s.text[:start], "Authorization: ", "authorization: ") {
			return 0
		}
		fallthrough
	case "Bearer", "bearer", "Basic", "SharedKey", "SharedKeyLite":
		stop := until(s.text, end+1, delimiter)
		value := strings.TrimRight(s.text[end+1:stop], `.,;:)\`)
		parameter, _, _ := strings.Cut(value, "=") // of a challenge: realm="..."
		if len(value) >= 8 && !consistsOf(parameter[min(1, len(parameter)):], lower|joiner) {
			return s.mask(end+1, end+1+len(value))
		}
	}
	return 0
}
