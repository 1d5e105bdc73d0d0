package redact

import "strings"

// shortestToken is the length below which no word is recognised as a credential by its form alone.
const shortestToken = 16

// token removes a credential that shows what it is by its form. It leaves a tag, because some of them,
// such as access key ids, are also the identifiers of resources.
func (s *scrubber) token(start, end int) int {
	text := s.text
	if start > 0 && text[start-1] == '%' && end-start > 2 {
		start += 2
	}
	stop := 0
	switch word := text[start:end]; {
	case word == "-----BEGIN":
		return s.privateKey(end)
	case strings.HasPrefix(word, "eyJ"):
		stop = webTokenEnd(text, end)
	case len(word) >= shortestToken && isVendorToken(word):
		stop = end
	case end < len(text) && text[end] == '~' || s.guess:
		start, stop = s.key(start)
	}
	if stop == 0 {
		return 0
	}
	s.replace(start, stop, tagged(text[start:stop], nil))
	return stop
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

// webTokenEnd returns where a JSON web token ends, given the end of its first part. ARM's operation ids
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
	switch word[0] {
	case 'A':
		return hasAnyPrefix(word, "AKIA", "ASIA") && len(word) <= 24 && all(word, upper|digit) || strings.HasPrefix(word, "AIza") && len(word) == 39
	case 'g', 's', 'r', 'x', 'n', 'd':
		return hasAnyPrefix(word, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk_live_", "sk_test_", "rk_live_",
			"sk-", "xoxb-", "xoxp-", "xoxa-", "xapp-", "npm_", "dckr_pat_") && has(word, upper) && len(word) >= 24
	}
	return false
}

// key finds an unlabelled key: an Entra client secret, or random base64 of a length that keys have.
func (s *scrubber) key(start int) (from, to int) {
	text := s.text
	for start > s.done && is(text[start-1], base64Extra) {
		start--
	}
	if start > 0 && !is(text[start-1], delimiter) && strings.IndexByte("=:([,;", text[start-1]) < 0 {
		return 0, 0
	}
	end := span(text, start, tokenByte)
	if end-start == 5 && strings.HasPrefix(text[end-1:], "Q~") {
		for end < len(text) && (is(text[end], wordByte) || text[end] == '~' || text[end] == '.') {
			end++
		}
		if end-start < 34 {
			return 0, 0
		}
		return start, end
	}
	length := end - start
	if length < 40 || !s.guess || !looksRandom(text[start:end]) {
		return 0, 0
	}
	for end < len(text) && end < start+length+2 && text[end] == '=' {
		end++
	}
	return start, end
}

// looksRandom tells base64 from names and paths, which stay with one kind of character for longer.
func looksRandom(text string) bool {
	changes, uppers, lowers := 0, 0, 0
	for i := 1; i < len(text); i++ {
		class := byteClasses[text[i]] &^ hexLetter
		if class != byteClasses[text[i-1]]&^hexLetter {
			changes++
		}
		switch class {
		case upper:
			uppers++
		case lower:
			lowers++
		}
	}
	return changes*100 >= len(text)*45 && uppers*5 >= len(text) && lowers*6 >= len(text) && !isResourceID(text)
}
