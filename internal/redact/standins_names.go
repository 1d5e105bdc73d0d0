package redact

import (
	"net/netip"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

// A renamer gives identifiers their stand-ins.
//
// It reads a token at a time, which is letters and digits with the hyphens and underscores between them. A token
// stays only if a cloud defines it. In any other, each word gets a random one of the same shape, and the same one
// wherever it occurs, so that what was part of a longer id still is.
type renamer struct {
	keepNames bool
	// standIns holds the stand-in for each word, and originals the way back. Both are in lower case.
	standIns  map[string]string
	originals map[string]string
	// names holds the tokens that were replaced, and terms those that the run's clouds defined, in lower case.
	names, terms              map[string]struct{}
	networks                  map[netip.Prefix]int
	recentTokens, recentTerms cache

	// fixed holds the tokens that stay in the next text. One that ends in a hyphen is a prefix.
	fixed []string
	// fix adds a term's tokens to them.
	fix func(term string)
	// addresses is unset while a version is read, which can look like one.
	addresses bool
}

func newRenamer(keepNames bool) renamer {
	return renamer{
		keepNames: keepNames, addresses: true, networks: map[netip.Prefix]int{},
		standIns: map[string]string{}, originals: map[string]string{}, names: map[string]struct{}{}, terms: map[string]struct{}{},
	}
}

// defined holds, in lower case, the names and prefixes that the clouds declare.
var defined = sync.OnceValues(func() (names map[string]bool, prefixes []string) {
	names = map[string]bool{trace.UnknownID: true, strings.ToLower(trace.Mask): true}
	prefixes = []string{trace.Mask + "_"}
	for _, c := range all.Clouds {
		for name := range strings.FieldsSeq(c.Redaction.Names + " " + strings.Join(c.Hosts.Domains, " ")) {
			if prefix, ok := strings.CutSuffix(name, "*"); ok {
				prefixes = append(prefixes, prefix)
				continue
			}
			for start, end := nextToken(name, 0); name[0] != '*' && start < end; start, end = nextToken(name, end) {
				names[strings.ToLower(name[start:end])] = true
			}
		}
	}
	return names, prefixes
})

// suffixes holds the words that the clouds declare to stay after a name.
var suffixes = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, c := range all.Clouds {
		for name := range strings.FieldsSeq(c.Redaction.Names) {
			if suffix, ok := strings.CutPrefix(name, "*-"); ok {
				set[suffix] = true
			}
		}
	}
	return set
})

func nextToken(text string, from int) (start, end int) {
	for start = from; start < len(text) && !is(text[start], alphanumeric) && letterLength(text[start:]) == 0; {
		start++
	}
	for end = span(text, start, wordByte); letterLength(text[end:]) > 0; {
		end = span(text, end+letterLength(text[end:]), wordByte)
	}
	return start, end
}

// letterLength returns the length of the letter beyond ASCII that text starts with, or 0.
func letterLength(text string) int {
	if text == "" || text[0] < utf8.RuneSelf {
		return 0
	}
	if c, length := utf8.DecodeRuneInString(text); unicode.In(c, unicode.L, unicode.M, unicode.N) {
		return length
	}
	return 0
}

func contains[V any](set map[string]V, token string) bool {
	var buffer [96]byte
	if len(token) > len(buffer) {
		_, ok := set[strings.ToLower(token)]
		return ok
	}
	_, ok := set[string(fold(buffer[:0], token))]
	return ok
}

func insert(set map[string]struct{}, token string) {
	if !contains(set, token) {
		set[string(fold(make([]byte, 0, len(token)), token))] = struct{}{}
	}
}

func (r *renamer) isName(token string) bool { return contains(r.names, token) }

func (r *renamer) learnTerms(text string) {
	for start, end := nextToken(text, 0); start < end; start, end = nextToken(text, end) {
		insert(r.terms, text[start:end])
	}
}

// findTerms asks the clouds what they define of a text.
func (r *renamer) findTerms(text string) {
	for _, c := range all.Clouds {
		if c.Redaction.Terms != nil {
			c.Redaction.Terms(text, r.fix)
		}
	}
}

func (r *renamer) addFixed(term string) {
	for start, end := nextToken(term, 0); start < end; start, end = nextToken(term, end) {
		r.fixed = append(r.fixed, term[start:end])
	}
}

// standIn returns "" for a token that stays.
func (r *renamer) standIn(token string, learn, inPhrase bool) string {
	if inPhrase && words.Phrased(token) {
		return ""
	}
	decide := func(token string) string {
		if isDefined(token) {
			return ""
		}
		if learn {
			insert(r.names, token)
		}
		return r.token(token)
	}
	hasPrefix := false
	for _, term := range r.fixed {
		if term == token {
			r.recentTerms.get(token, func(token string) string { r.learnTerms(token); return "" })
			return ""
		}
		hasPrefix = hasPrefix || term[len(term)-1] == '-'
	}
	if hasPrefix || !learn {
		return decide(token)
	}
	return r.recentTokens.get(token, decide)
}

func isDefined(token string) bool {
	names, _ := defined()
	return len(token) == 1 || len(token) <= 4 && consistsOf(token, digit) || words.Reserved(token) || contains(names, token) || isVersionWord(token)
}

// rename returns an identifier's stand-in. With learn, its tokens count as names from now on.
func (r *renamer) rename(text string, learn bool) string {
	plain := unescaped(text)
	if strings.Contains(text, "/") && strings.Contains(text, "%2F") { // an escaped slash is then part of a name
		r.findTerms(unescaped(strings.ReplaceAll(text, "%2F", "_")).text)
	} else {
		r.findTerms(plain.text)
	}
	out, isPhrase := splicer{text: text}, strings.Contains(plain.text, " ")
	for start, end := nextToken(plain.text, 0); start < end; start, end = nextToken(plain.text, end) {
		standIn, length := r.address(plain.text, start)
		if length > 0 {
			end = start + length
			standIn = plain.escapeLike(start, end, standIn)
		} else if standIn = r.standIn(plain.text[start:end], learn, isPhrase); standIn == "" {
			continue
		}
		if !r.keepNames {
			out.replace(plain.source(start), plain.source(end), standIn)
		}
	}
	r.fixed = r.fixed[:0]
	return out.result()
}

// token replaces every word of a token, except in a prefix that a cloud defines.
func (r *renamer) token(token string) string {
	out := make([]byte, 0, 64)
	for at := 0; at < len(token); {
		if length := r.prefixLength(token, at); length > 0 {
			if rest := token[at+length:]; is(token[at+length-1], letter) && words.Phrase(rest) {
				length += len(rest)
			}
			out, at = append(out, token[at:at+length]...), at+length
			continue
		}
		end := at + words.ReservedStart(token[at:])
		if word := token[at:until(token, at, joiner)]; at > 0 && end == at && suffixes()[word] {
			end += len(word)
		}
		out = append(out, token[at:end]...)
		if end == at {
			end = until(token, at, joiner)
			known := r.knownStart(token[at:end])
			out = r.appendWord(r.appendWord(out, token[at:at+known]), token[at+known:end])
		}
		at = span(token, end, joiner)
		out = append(out, token[end:at]...)
	}
	return string(out)
}

// knownStart returns the length of the id, met before, to which a word only adds a number, or 0.
func (r *renamer) knownStart(word string) int {
	const shortest, longest = 8, 32
	if len(word) <= shortest+1 || !is(word[len(word)-1], digit) || !consistsOf(word, hexDigit) || contains(r.standIns, word) {
		return 0
	}
	for length := min(len(word)-2, longest); length >= shortest && is(word[length], digit); length-- {
		if contains(r.standIns, word[:length]) {
			return length
		}
	}
	return 0
}

func (r *renamer) prefixLength(token string, at int) int {
	for _, term := range r.fixed {
		if term[len(term)-1] == '-' && strings.HasPrefix(token[at:], term) {
			return len(term)
		}
	}
	if _, prefixes := defined(); at == 0 || token[at] == 'R' {
		for _, prefix := range prefixes {
			if token[at]|0x20 != prefix[0]|0x20 {
				continue // which spares nearly every comparison
			}
			// Case counts only in a prefix that no joiner ends.
			if strings.HasPrefix(token[at:], prefix) || is(prefix[len(prefix)-1], joiner) && hasPrefixFold(token[at:], prefix) {
				return len(prefix)
			}
		}
	}
	return 0
}
