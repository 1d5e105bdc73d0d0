package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// No shorter word is recognised as a credential by its prefix, or by looking random.
const (
	shortestToken = len("-----BEGIN")
	shortestKey   = 40
)

// token removes a credential that shows what it is by how it starts.
func (s *scrubber) token(start, end int) int {
	text := s.text
	if start > 0 && text[start-1] == '%' && end-start > 2 {
		start += 2
	}
	switch word := text[start:end]; {
	case strings.HasSuffix(word, "-----BEGIN"):
		return s.privateKey(end)
	case strings.HasPrefix(word, "eyJ"):
		return s.tag(start, webTokenEnd(text, end))
	case isVendorToken(word):
		return s.tag(start, end)
	case end >= 5 && strings.HasPrefix(text[end-1:], "Q~") && is(text[end-2], digit):
		return s.tag(max(end-5, start), clientSecretEnd(text, end))
	}
	return 0
}

// tag leaves a tagged mask, because some credentials, such as access key ids, also identify resources.
func (s *scrubber) tag(start, end int) int {
	if end != 0 {
		s.replace(start, end, tagged(s.text[start:end], nil))
	}
	return end
}

// clientSecretEnd returns where an Entra client secret ends, given where its tilde is.
func clientSecretEnd(text string, tilde int) int {
	end := tilde
	for end < len(text) && (is(text[end], wordByte) || text[end] == '~' || text[end] == '.') {
		end++
	}
	if end-tilde < 30 {
		return 0
	}
	return end
}

func (s *scrubber) privateKey(at int) int {
	kind, _, _ := strings.Cut(s.text[at:min(at+48, len(s.text))], "-----")
	start := at + len(kind) + len("-----")
	if !strings.Contains(kind, "PRIVATE KEY") || start > len(s.text) {
		return 0
	}
	key, _, _ := strings.Cut(s.text[start:], "-----END")
	return s.mask(start, start+len(key))
}

// webTokenEnd returns where a JSON web token ends, given the end of its first part. Some operation ids
// are encoded JSON too, but have one part only.
func webTokenEnd(text string, end int) int {
	if !strings.HasPrefix(text[end:], ".") || span(text, end+1, wordByte) < end+8 && !strings.HasPrefix(text[end:], "..") {
		return 0
	}
	for end+1 < len(text) && text[end] == '.' && (is(text[end+1], wordByte) || text[end+1] == '.') {
		end = span(text, end+1, wordByte)
	}
	return end
}

func isVendorToken(word string) bool {
	switch {
	case anyof.HasPrefix(word, "AKIA", "ASIA"):
		return len(word) >= 16 && len(word) <= 24 && consistsOf(word, upper|digit)
	case len(word) < 24:
		return false
	case strings.HasPrefix(word, "AIza"):
		return len(word) == 39
	case anyof.HasPrefix(word, lowerCaseTokens...):
		return len(word) >= 30 && len(longestRun(word)) >= 26
	}
	return has(word, upper) && anyof.HasPrefix(word, mixedCaseTokens...)
}

// How vendors' tokens start.
var (
	lowerCaseTokens = []string{"da2-", "dapi", "dop_v1_", "shpat_", "key-"}
	mixedCaseTokens = []string{
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk_live_", "sk_test_", "rk_live_", "sk-",
		"xoxb-", "xoxp-", "xoxa-", "xapp-", "npm_", "dckr_pat_",
	}
)

// key removes an unlabelled key: random base64 that is no part of a URL.
func (s *scrubber) key(start, end int) int {
	text := s.text
	standsAlone := start == 0 || is(text[start-1], delimiter) || strings.IndexByte("=:([,;", text[start-1]) >= 0
	if !standsAlone || !looksRandom(text[start:end]) || followsRequestLabel(text[:start]) {
		return 0
	}
	return s.tag(start, len(text)-len(strings.TrimPrefix(strings.TrimPrefix(text[end:], "="), "=")))
}
