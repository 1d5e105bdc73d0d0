package redact

import (
	"math/rand/v2"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

// unknownWords replaces the words of a text that are not ordinary, and reads camel case.
func (r *renamer) unknownWords(text string) string {
	if r.keepNames || words.Term(text) {
		return text
	}
	out := make([]byte, 0, len(text))
	for rest := text; rest != ""; {
		var word string
		word, rest = words.Cut(rest)
		if word[0] >= utf8.RuneSelf {
			return r.rename(text, false)
		}
		if names, _ := defined(); words.Term(word) || contains(names, word) {
			out = append(out, word...)
		} else {
			out = r.appendWord(out, word)
		}
	}
	return string(out)
}

// appendWord appends a word's stand-in, in the word's own case.
func (r *renamer) appendWord(out []byte, word string) []byte {
	if len(word) <= 1 || word == trace.Mask || strings.Trim(word, "0") == "" {
		return append(out, word...)
	}
	folded := strings.ToLower(word)
	standIn, ok := r.standIns[folded]
	if !ok {
		standIn = r.draw(folded)
		folded = strings.Clone(folded)
		r.standIns[folded], r.originals[standIn] = standIn, folded
	}
	return appendInCaseOf(out, standIn, word)
}

func appendInCaseOf(out []byte, text, word string) []byte {
	from := len(out)
	out = append(out, text...)
	if has(word, upper) || len(word) != len(text) {
		for _, c := range word {
			if from < len(out) && unicode.IsUpper(c) && is(out[from], lower) {
				out[from] &^= 0x20
			}
			from++
		}
	}
	return out
}

// draw makes a new word with digits where this one has them, which is hexadecimal if this one is and can else be
// pronounced. Nothing leads back from it. Only where all such words are taken is it longer.
func (r *renamer) draw(word string) string {
	isHex := consistsOf(word, hexDigit) && (len(word) >= 4 || has(word, digit))
	for try := 0; ; try++ {
		if try > 0 && try%24 == 0 {
			word += word[len(word)-1:]
		}
		drawn := make([]byte, 0, len(word))
		for _, c := range word {
			alphabet := "bdfgklmnprstv"
			switch {
			case c == '0' && len(drawn) == 0 && try < 12:
				alphabet = "0"
			case '1' <= c && c <= '9' && len(drawn) == 0 && try < 12:
				alphabet = "123456789"
			case '0' <= c && c <= '9':
				alphabet = "0123456789"
			case isHex && try < 12:
				alphabet = "abcdef"
			case try >= 12:
				alphabet = "abcdefghijklmnopqrstuvwxyz"
			case len(drawn)%2 == 1:
				alphabet = "aeiou"
			}
			drawn = append(drawn, alphabet[rand.IntN(len(alphabet))])
		}
		standIn := string(drawn)
		_, taken := r.originals[standIn]
		if !taken && standIn != word && !words.Ordinary(standIn) && !isVersionWord(standIn) && strings.Trim(standIn, "0") != "" {
			return standIn
		}
	}
}

// Original returns what a stand-in stands for. It is for the user's own eyes.
func (s *StandIns) Original(text string) string {
	out := splicer{text: text}
	for start, end := nextToken(text, 0); start < end && !s.keepNames; start, end = nextToken(text, end) {
		for at := start; at < end && !isSmallNumber(text[start:end]); {
			word := text[at:until(text[:end], at, joiner)]
			if original, ok := s.originals[strings.ToLower(word)]; ok {
				out.replace(at, at+len(word), string(appendInCaseOf(nil, original, word)))
			}
			at = span(text, at+len(word), joiner)
		}
	}
	return out.result()
}
