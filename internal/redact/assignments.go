package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/redact/words"
)

// assignment removes the value in password=x, password: x, "password": "x", password 'x' and <Password>x.
func (s *scrubber) assignment(start, end int) int {
	text := s.text
	afterName, _ := quoteAt(text, end)
	quotedName := afterName > end
	sign, at := signAt(text, span(text, afterName, space))
	if sign == 0 && (quotedName || at == end) || sign == '>' && (start == 0 || text[start-1] != '<') {
		return 0
	}
	name := strings.TrimPrefix(text[start:end], "u0026")
	if start > 0 && text[start-1] == '%' && len(name) > 2 {
		name = name[2:]
	}
	if commonRole(name) != cloud.Secret && (sign != '=' || !s.guess || !strings.EqualFold(name, "key")) {
		return 0
	}
	isPassword := anyof.Contains(strings.ToLower(name), "pass", "pwd")
	if sign != '=' || at > end+1 {
		at = span(text, at, space)
	}
	from, quote := quoteAt(text, at)
	switch value := text[from:]; {
	case sign == 0 && (quote == "" || !isPassword): // secret 'name' was not found
		return 0
	case startsWithID(value), anyof.HasPrefix(value, "https://login.", "Bearer ", "Basic ", "token "), strings.Contains(firstWord(value), "-HMAC-"):
		return 0 // a reference to the secret, or something for another finder
	case anyof.HasPrefix(value, "N'", "(*string)"), strings.EqualFold(name, "key") && commonRole(firstWord(value)) == cloud.Secret:
		return 0 // the secret comes later, and followHints finds it
	case quote != "":
		return s.mask(from, closingQuote(text, from, quote))
	case sign == ':' && !quotedName:
		return s.afterColon(start, end, at)
	case sign == ':' && anyof.HasPrefix(value, "{", "["):
		return 0
	case sign == '=' && start > 0 && text[start-1] == ';':
		return s.mask(at, connectionValueEnd(text, at))
	}
	return s.mask(at, valueEnd(text, at, sign))
}

func firstWord(text string) string { return text[:span(text, 0, wordByte)] }

// afterColon spares the secret:name in an id, and the first word of "ExpiredToken: The token has expired".
func (s *scrubber) afterColon(start, end, at int) int {
	text := s.text
	if start > 0 && (text[start-1] == ':' || text[start-1] == '/') || at == end+1 && !s.guess {
		return 0
	}
	stop := valueEnd(text, at, ':')
	if stop > at+1 && text[stop-1] == ':' && words.Phrase(text[at:stop-1]) { // "creating Secret: InvalidRequestException: ..."
		return 0
	}
	if stop == at || consistsOf(strings.TrimRight(text[at+1:stop], ".,"), lower) && !strings.EqualFold(text[start:end], "password") {
		return 0
	}
	return s.mask(at, stop)
}

// signAt reads what ties a value to a name. The sign is 0 if there is none, and '%' for an escaped "=".
func signAt(text string, at int) (sign byte, after int) {
	switch {
	case at == len(text):
	case text[at] == '=', text[at] == ':', text[at] == '>':
		return text[at], at + 1
	case text[at] == '%' && hasPrefixFold(text[at:], "%3D"):
		return '%', at + len("%3D")
	}
	return 0, at
}

// quoteAt skips a quotation mark, which may be escaped because a message quotes a document.
func quoteAt(text string, at int) (after int, quote string) {
	end := at
	for end < len(text) && end < at+7 && text[end] == '\\' {
		end++
	}
	switch {
	case end == len(text):
	case text[end] == '"', text[end] == '\'':
		return end + 1, text[at : end+1]
	case strings.HasPrefix(text[at:], "&quot;"):
		return at + len("&quot;"), "&quot;"
	}
	return at, ""
}

func closingQuote(text string, from int, quote string) int {
	for {
		length := strings.Index(text[from:], quote)
		if length < 0 {
			return len(text)
		}
		from += length
		if text[from-1] != '\\' {
			return from
		}
		from += len(quote)
	}
}

func valueEnd(text string, at int, sign byte) int {
	for ; at < len(text); at++ {
		c := text[at]
		if is(c, delimiter) || c == ';' || c == '&' && startsParameter(text[at+1:]) || c == '\\' || sign == '%' && strings.HasPrefix(text[at:], "%26") ||
			(c == ',' || c == '}' || c == ')') && (at+1 == len(text) || is(text[at+1], delimiter)) {
			break
		}
	}
	return at
}

// startsParameter reports whether an ampersand before text ends a value, and is not just part of a password.
func startsParameter(text string) bool {
	end := span(text, 0, wordByte)
	return end == len(text) && end < 4 || end < len(text) && (text[end] == '=' || text[end] == ';')
}

// connectionValueEnd reads a value in a connection string, where blanks do not end it and braces quote it.
func connectionValueEnd(text string, at int) int {
	near := text[at:min(at+128, len(text))]
	if closing := strings.IndexByte(near, '}'); closing > 0 && near[0] == '{' {
		return at + closing + 1
	}
	if length := strings.IndexAny(near, ";\"'\n"); length >= 0 && near[length] == ';' {
		return at + length
	}
	return valueEnd(text, at, '=')
}

func startsWithID(text string) bool {
	return isID(strings.TrimRight(text[:until(text[:min(len(text), longestIdentifier)], 0, delimiter)], ".,;:)]"))
}
