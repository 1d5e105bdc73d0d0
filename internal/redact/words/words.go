// Package words knows which words are harmless wherever they stand, since they can be nobody's secret and say
// nothing of who the user is.
package words

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/cloud/all"
)

var (
	// ordinary is the English of errors and of APIs, without its regular endings. It holds no personal names.
	//go:embed ordinary.txt
	ordinary string
	// shared is to the rest of the program what Cloud.Words is to a cloud. Such a list has the reserved words, which
	// the code looks for by themselves, then the divider, and then those of its phrases and notes.
	//go:embed shared.txt
	shared string
)

const divider = "---"

// lists returns the reserved and the phrased words of all clouds.
func lists() (reserved, phrased string) {
	reserved, phrased, _ = strings.Cut(shared, divider)
	for _, c := range all.Clouds {
		alone, inPhrases, _ := strings.Cut(c.Words, divider)
		reserved, phrased = reserved+"\n"+alone, phrased+"\n"+inPhrases
	}
	return reserved, phrased
}

// A rank says which list a word is in, the last one counting.
type rank uint8

const (
	ordinaryRank rank = iota + 1
	phrasedRank
	reservedRank
)

// longest is beyond any word in the lists.
const longest = 64

var known = sync.OnceValue(func() map[string]rank {
	reserved, phrased := lists()
	set := make(map[string]rank, (len(ordinary)+len(phrased)+len(reserved))/8)
	for i, list := range [...]string{ordinary, phrased, reserved} {
		for word := range strings.FieldsSeq(list) {
			set[word] = ordinaryRank + rank(i)
		}
	}
	return set
})

func rankOf(word string) rank {
	if len(word) > longest {
		return 0
	}
	return known()[string(lower(make([]byte, 0, longest), word))]
}

func lower(buffer []byte, word string) []byte {
	buffer = append(buffer, word...)
	for i, c := range buffer {
		if c-'A' < 26 {
			buffer[i] = c | 0x20
		}
	}
	return buffer
}

// Reserved reports whether some cloud gives a meaning to a word, in any case. It may have hyphens and underscores.
func Reserved(word string) bool { return rankOf(word) == reservedRank }

// Phrased reports whether a sentence may need a word in order to be understood.
func Phrased(word string) bool { return rankOf(word) >= phrasedRank }

// distinct holds, by their first word, the reserved words that no user would choose by chance.
var distinct = sync.OnceValue(func() map[string][]string {
	isOrdinary, byFirst := map[string]rank{}, map[string][]string{}
	for word := range strings.FieldsSeq(ordinary) {
		isOrdinary[word] = ordinaryRank
	}
	reserved, _ := lists()
	for word := range strings.FieldsSeq(reserved) {
		if first := word[:strings.IndexAny(word+"-", "-_")]; len(word) > 3 && !inflects(isOrdinary, []byte(word)) {
			byFirst[first] = append(byFirst[first], word)
		}
	}
	return byFirst
})

// ReservedStart returns the length of the longest reserved word that a name starts with, as "keda-operator" does,
// or 0. An ordinary word does not count.
func ReservedStart(name string) (length int) {
	first := 0
	for first < len(name) && name[first] != '-' && name[first] != '_' {
		first++
	}
	for _, word := range distinct()[name[:first]] {
		if rest, ok := strings.CutPrefix(name, word); ok && (rest == "" || rest[0] == '-' || rest[0] == '_') {
			length = max(length, len(word))
		}
	}
	return length
}

var endings = [...]struct{ inflected, plain string }{
	{"s", ""}, {"es", ""}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ied", "y"}, {"ing", ""}, {"ing", "e"}, {"ly", ""},
}

// Ordinary reports whether one word is in the lists, in any case and with any regular ending.
func Ordinary(word string) bool {
	return len(word) <= longest && inflects(known(), lower(make([]byte, 0, longest), word))
}

// inflects reports whether a word in lower case is a form of one in the set.
func inflects(set map[string]rank, folded []byte) bool {
	if _, ok := set[string(folded)]; ok {
		return true
	}
	for _, e := range endings {
		if stem := len(folded) - len(e.inflected); stem >= 3 && string(folded[stem:]) == e.inflected {
			if _, ok := set[string(append(append(make([]byte, 0, longest), folded[:stem]...), e.plain...))]; ok {
				return true
			}
		}
	}
	return false
}

// Phrase reports whether a text is ordinary words alone, in camel case or joined by hyphens, underscores or
// blanks. It refuses digits that are no part of a word or a version, since "Admin2026" is a password.
func Phrase(text string) bool { return consistsOf(text, false) }

// Term is Phrase for what a cloud says is its own, which may have numbers, abbreviations and any punctuation.
func Term(text string) bool { return consistsOf(text, true) }

func consistsOf(text string, lenient bool) bool {
	if Ordinary(text) {
		return true
	}
	letters := 0
	for rest := text; rest != ""; {
		var word string
		word, rest = Cut(rest)
		stem := strings.TrimRight(word, "0123456789")
		switch c := word[0]; {
		case c >= 0x80:
			return false
		case !isLetter(c) && !isDigit(c):
			if !lenient && c != '-' && c != '_' && c != ' ' {
				return false
			}
		case lenient:
			if len(stem) > 3 && !Ordinary(word) && !Ordinary(stem) {
				return false
			}
		case len(word) == 1:
			letters++
			if letters > 2 {
				return false
			}
		case !Ordinary(word) && (len(word) != 2 || c|0x20 != 'v' || len(stem) != 1):
			return false
		}
	}
	return text != ""
}

// Cut takes the first word off a text: "DB" off "DBInstance", "Route53" off "Route53Zone", or one byte that is no
// letter or digit.
func Cut(text string) (word, rest string) {
	end := 0
	for end < len(text) && text[end]-'A' < 26 {
		end++
	}
	if end > 1 && end < len(text) && text[end]-'a' < 26 {
		if text[end] == 's' && (end+1 == len(text) || text[end+1]-'a' >= 26) { // as in "IPs"
			return text[:end+1], text[end+1:]
		}
		if text[end-2:end+1] != "IPv" || end > 2 {
			return text[:end-1], text[end-1:]
		}
	}
	for end < len(text) && text[end]-'a' < 26 {
		end++
	}
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	end = max(end, 1)
	return text[:end], text[end:]
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
