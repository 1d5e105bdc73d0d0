package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// Text removes the credentials that it recognises from a message, an id or a URL. Clean text is returned
// as it is, without allocating.
func Text(text string) string { return scrub(text, true) }

// identifier is Text for what is known to be an id, which may well look random.
func identifier(text string) string { return scrub(text, false) }

// A scrubber reads text word by word. Each of its finders looks at one word and what follows it, and
// returns where to go on if it dealt with that, or else 0.
type scrubber struct {
	splicer
	guess bool // whether looking random is enough
}

func scrub(text string, guess bool) string {
	s := scrubber{splicer: splicer{text: text}, guess: guess}
	for start := until(text, 0, wordByte); start < len(text); {
		end := span(text, start, wordByte)
		next := s.token(start, end)
		if next == 0 && end < len(text) {
			next = s.afterWord(start, end)
		}
		start = until(text, max(next, end), wordByte)
	}
	return s.result()
}

func (s *scrubber) afterWord(start, end int) int {
	if start > 0 && s.text[start-1] == '?' && s.text[end] == '=' {
		return s.query(start)
	}
	switch s.text[end] {
	case ':':
		if strings.HasPrefix(s.text[end:], "://") {
			return s.address(end + len("://"))
		}
		return s.assignment(start, end)
	case ' ':
		if next := s.afterScheme(start, end); next != 0 {
			return next
		}
		return s.assignment(start, end)
	case '=', '"', '\'', '\\', '>', '%', '&':
		return s.assignment(start, end)
	}
	return 0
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
	s.replace(start, start+len(query), rewritePairs(query, func(name, value string) string {
		if kept, ok := keepParameter(name, value); ok && !strings.Contains(value, "?") {
			return kept
		}
		return trace.Mask
	}))
	return start + len(query)
}

// webhooks are the addresses whose path is itself the credential.
var webhooks = [...]struct{ host, path string }{
	{"hooks.slack.com", "/"},
	{"discord.com", "/api/webhooks/"},
	{"discordapp.com", "/api/webhooks/"},
	{".webhook.office.com", "/"},
	{"outlook.office.com", "/webhook/"},
	{"api.telegram.org", "/bot"},
	{"events.pagerduty.com", "/integration/"},
	{"hooks.zapier.com", "/"},
	{"archivist.terraform.io", "/v1/object/"},
}

// address removes the user information from the URL whose host starts at start, and a webhook's path.
func (s *scrubber) address(start int) int {
	end := start
	for end < len(s.text) && s.text[end] != '/' && s.text[end] != '?' && !is(s.text[end], delimiter) {
		end++
	}
	if at := strings.LastIndexByte(s.text[start:end], '@'); at >= 0 {
		start = s.mask(start, start+at) + 1
	}
	for _, hook := range &webhooks {
		if strings.HasSuffix(s.text[start:end], hook.host) && strings.HasPrefix(s.text[end:], hook.path) {
			start = end + len(hook.path)
			end = until(s.text, start, delimiter)
			if secret, _, _ := strings.Cut(s.text[start:end], "?"); secret != "" && !isMasked(secret) {
				s.replace(start, start+len(secret), tagged(secret, nil))
				return start + len(secret)
			}
			break
		}
	}
	return start
}

// afterScheme removes the credential in "Bearer abc123", and spares "Bearer token" and "Basic SKU".
func (s *scrubber) afterScheme(start, end int) int {
	switch s.text[start:end] {
	case "Bearer", "bearer", "Basic", "SharedKey", "SharedKeyLite":
		stop := until(s.text, end+1, delimiter)
		value := strings.TrimRight(s.text[end+1:stop], `.,;:)\`)
		isChallenge := strings.Contains(strings.TrimRight(value, "="), "=") || strings.HasPrefix(s.text[stop:], `"`) && hasAnySuffix(value, "realm=", "error=", "authorization=", "authorization_uri=")
		if len(value) >= 8 && !isChallenge && !all(value[1:], lower|joiner) {
			return s.mask(end+1, end+1+len(value))
		}
	}
	return 0
}

// assignment removes the value in password=x, "password": "x", password 'x' and <Password>x.
func (s *scrubber) assignment(start, end int) int {
	text := s.text
	at, _ := quoteAt(text, end)
	quotedName := at > end
	at = span(text, at, space)
	var sign byte
	switch rest := text[at:]; {
	case hasAnyPrefix(rest, "=", ":"), !quotedName && at == end && strings.HasPrefix(rest, ">") && start > 0 && text[start-1] == '<':
		sign, at = rest[0], at+1
	case hasPrefixFold(rest, "%3D"):
		sign, at = '%', at+len("%3D")
	case quotedName || !hasAnyPrefix(rest, `'`, `"`):
		return 0
	}
	name := text[start:end]
	if start > 0 && text[start-1] == '%' && len(name) > 2 {
		name = name[2:]
	}
	if roleOf(strings.TrimPrefix(name, "u0026")) != credential && (sign != '=' || !strings.EqualFold(name, "key") || !s.guess) {
		return 0
	}
	isPassword := containsAny(strings.ToLower(name), "pass", "pwd")
	if sign != '=' || at > end+1 {
		at = span(text, at, space)
	}
	if opened, quote := quoteAt(text, at); quote != "" {
		if sign == 0 && !isPassword {
			return 0 // secret 'name' was not found
		}
		return s.maskUnlessID(opened, closingQuote(text, opened, quote))
	}
	if next := s.afterScheme(at, min(span(text, at, wordByte), len(text)-1)); at < len(text)-1 && next != 0 {
		return next
	}
	stop := valueEnd(text, at, sign)
	if value := text[at:stop]; sign == ':' && !quotedName {
		// Not the secret:name of an ARN, nor the first word of "ExpiredToken: The token has expired".
		inID := start > 0 && (text[start-1] == ':' || text[start-1] == '/') || at == end+1 && !isPassword && !s.guess
		if inID || value == "" || all(strings.TrimRight(value[1:], ".,"), lower) && !strings.EqualFold(name, "password") || strings.HasPrefix(value, "AWS4-") {
			return 0
		}
	} else if value == "Bearer" || hasAnyPrefix(value, "{", "[") {
		return 0
	}
	return s.maskUnlessID(at, stop)
}

func (s *scrubber) maskUnlessID(start, end int) int {
	if isResourceID(s.text[start:min(end, start+256)]) && !is(s.text[start], upper) && has(s.text[start:end], base64Extra) || strings.HasPrefix(s.text[start:end], "arn:") {
		return 0
	}
	return s.mask(start, end)
}

// quoteAt skips a quotation mark, which may be escaped because a message quotes a document.
func quoteAt(text string, at int) (after int, quote string) {
	end := at
	for end < len(text) && end < at+7 && text[end] == '\\' {
		end++
	}
	switch {
	case end < len(text) && (text[end] == '"' || text[end] == '\''):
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
		if from += length; text[from-1] != '\\' {
			return from
		}
		from += len(quote)
	}
}

func valueEnd(text string, at int, sign byte) int {
	for ; at < len(text); at++ {
		c := text[at]
		if is(c, delimiter) || c == ';' || c == '&' || c == '\\' || sign == '%' && strings.HasPrefix(text[at:], "%26") ||
			(c == ',' || c == '}' || c == ')') && (at+1 == len(text) || is(text[at+1], delimiter)) {
			break
		}
	}
	return at
}
