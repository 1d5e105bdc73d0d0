package redact

import (
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/redact/words"
)

// A byteClass is a set of kinds of byte.
type byteClass uint16

const (
	lower byteClass = 1 << iota
	upper
	digit
	hexLetter
	joiner      // - _
	base64Extra // + /
	space
	tokenStart // can start a credential that its prefix gives away
	delimiter  // ends a URL or an unquoted value
	symbol     // is in passwords, and in no names
	escapeStart
	punctuation // parts the words of a sentence, a path or a document

	letter       = lower | upper
	alphanumeric = letter | digit
	hexDigit     = digit | hexLetter
	wordByte     = alphanumeric | joiner
	tokenByte    = wordByte | base64Extra
)

var byteClasses = func() (table [256]byteClass) {
	for class, members := range map[byteClass]string{
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789",
		hexLetter: "abcdefABCDEF", joiner: "-_", base64Extra: "+/", space: " ", tokenStart: "Adegknrsx",
		symbol: "!#$^*@", escapeStart: `%\&`, punctuation: `=:,;(){}[]/\&|?`, delimiter: " \t\r\n\"'`<>",
	} {
		for _, c := range []byte(members) {
			table[c] |= class
		}
	}
	return table
}()

func is(c byte, class byteClass) bool { return byteClasses[c]&class != 0 }

// span returns where the run of bytes of a class that starts at i ends.
func span(text string, i int, class byteClass) int {
	for i < len(text) && is(text[i], class) {
		i++
	}
	return i
}

// until returns the first position from i that holds a byte of the class, or the end.
func until(text string, i int, class byteClass) int {
	for i < len(text) && !is(text[i], class) {
		i++
	}
	return i
}

func consistsOf(text string, class byteClass) bool {
	return text != "" && span(text, 0, class) == len(text)
}

func has(text string, class byteClass) bool { return until(text, 0, class) < len(text) }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// isOneValue rules out a document or a log that merely starts like an id.
func isOneValue(value string) bool {
	return strings.IndexByte(value, '\n') < 0 && strings.IndexByte(value, '"') < 0
}

const guidLength = 36

func isGUID(value string) bool {
	return len(value) == guidLength && value[8] == '-' && value[13] == '-' && value[18] == '-' && value[23] == '-' &&
		consistsOf(value[:8], hexDigit) && consistsOf(value[9:13], hexDigit) && consistsOf(value[14:18], hexDigit) &&
		consistsOf(value[19:23], hexDigit) && consistsOf(value[24:], hexDigit)
}

func isURL(value string) bool {
	return anyof.HasPrefix(value, "https://", "http://", "/") && isOneValue(value)
}

func isTimestamp(value string) bool {
	if len(value) < 19 || len(value) > 35 || value[4] != '-' || value[7] != '-' || value[13] != ':' {
		return false
	}
	return strings.Trim(value, "0123456789-:.+TZ ") == ""
}

func isNumber(value string) bool {
	digits := strings.TrimPrefix(value, "-")
	end := span(digits, 0, digit)
	if end == 0 || len(value) > 32 {
		return false
	}
	if end < len(digits) && digits[end] == '.' {
		end = span(digits, end+1, digit)
	}
	exponent := digits[end:]
	return exponent == "" || len(exponent) <= 5 && exponent[0]|0x20 == 'e' && consistsOf(strings.TrimLeft(exponent[1:], "+-"), digit)
}

// isSmallNumber matches counts, ports and sizes, and no account's or telephone's number.
func isSmallNumber(value string) bool {
	return len(value) <= 5 && isNumber(value) && span(value, 0, digit) <= 4
}

// fold appends name in lower case, as far as there is room.
func fold(buffer []byte, name string) []byte {
	buffer = buffer[:min(len(name), cap(buffer))]
	for i := range buffer {
		buffer[i] = name[i]
		if is(name[i], upper) {
			buffer[i] |= 0x20
		}
	}
	return buffer
}

// longestNumber returns the length of the longest run of digits.
func longestNumber(text string) (longest int) {
	for start := until(text, 0, digit); start < len(text); {
		end := span(text, start, digit)
		longest, start = max(longest, end-start), until(text, end, digit)
	}
	return longest
}

func holdsGUID(word string) bool {
	for at := 0; at+guidLength <= len(word); at++ {
		if isGUID(word[at : at+guidLength]) {
			return true
		}
	}
	return false
}

func isDate(word string) bool {
	_, err := time.Parse(time.DateOnly, strings.TrimSuffix(word, "-preview"))
	return err == nil && word[0] == '2'
}

func isDuration(word string) bool {
	if !is(word[0], digit) || !is(word[len(word)-1], lower) || longestNumber(word[:until(word, 0, letter)]) > 9 {
		return false
	}
	_, err := time.ParseDuration(word)
	return err == nil
}

// isVersion matches such as "1.9" and "v4.74.0". With a fourth part it could be an address.
func isVersion(word string) bool {
	word = strings.TrimPrefix(word, "v")
	dots := strings.Count(word, ".")
	return dots >= 1 && dots <= 2 && strings.Trim(word, "0123456789.") == "" && longestNumber(word) <= 3
}

// isRequestID reports whether an id is all generated, with no word of the user's.
func isRequestID(id string) bool {
	for start := until(id, 0, alphanumeric); start < len(id); {
		end := span(id, start, alphanumeric)
		if word := id[start:end]; len(word) > 3 && consistsOf(word[1:], lower) && !consistsOf(word, hexDigit) && !words.Ordinary(word) && len(id) < 48 {
			return false
		}
		start = until(id, end, alphanumeric)
	}
	return true
}
