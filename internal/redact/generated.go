package redact

import (
	"strings"
)

// What a value's looks alone say about it. Names and ids are what the user needs to read, so each test
// asks for more the less else is known.

const (
	shortestOpaque    = 24
	shortestRandomRun = 16
)

// isOpaque reports whether a word is too random to be a name, and too long to be one of the usual ids.
// Some services name operations with encoded JSON, which stays.
func isOpaque(word string) bool {
	if len(word) < shortestOpaque || strings.HasPrefix(word, "eyJ") {
		return false
	}
	run := longestRun(word)
	return len(run) >= shortestRandomRun && isMixedCaseNoise(run) || len(run) >= 36 && isOneCaseNoise(run)
}

// couldBeKey reports whether a word is random enough to be the key that its label says it is.
func couldBeKey(word string) bool {
	run := longestRun(word)
	return len(run) >= shortestRandomRun && isMixedCaseNoise(run) || len(run) >= 20 && isOneCaseNoise(run)
}

// longestRun returns the longest stretch of letters and digits. Generated names, such as
// shop-Role-aB3dE5fG7hI9, keep their random part short.
func longestRun(word string) (longest string) {
	for start := 0; start < len(word); {
		end := span(word, start, alphanumeric)
		if end-start > len(longest) {
			longest = word[start:end]
		}
		start = end + 1
	}
	return longest
}

// isMixedCaseNoise tells base64 from CamelCase by how unlike English its characters are. The weights pass
// about one random run in a hundred for a name, and take fewer than one of a thousand long API names for noise.
func isMixedCaseNoise(run string) bool {
	if !has(run, upper) || !has(run, lower) {
		return false
	}
	score := 0
	for i := range len(run) {
		score--
		if !is(run[i], lower) {
			score += 3
		}
		switch run[i] | 0x20 {
		case 'j', 'q', 'x', 'z':
			score += 4
		case 'b', 'f', 'h', 'k', 'v', 'w', 'y':
			score++
		case 'a', 'e', 'i', 'n', 'o', 'r', 's', 't':
			score -= 2
		}
	}
	return score > -8
}

// isOneCaseNoise tells hex and base 36 from a name with a number or a time in it.
func isOneCaseNoise(run string) bool {
	changes, uppers, lowers := census(run)
	return (uppers == 0 || lowers == 0) && changes*6 >= len(run)
}

// looksRandom tells base64 from names and paths, which stay with one kind of character for longer.
func looksRandom(text string) bool {
	changes, uppers, lowers := census(text)
	return changes*100 >= len(text)*45 && uppers*5 >= len(text) && lowers*6 >= len(text) && !isID(text)
}

// census counts the changes from one kind of character to another, and the letters of each case.
func census(text string) (changes, uppers, lowers int) {
	for i := 1; i < len(text); i++ {
		class := byteClasses[text[i]] & tokenByte
		if class != byteClasses[text[i-1]]&tokenByte {
			changes++
		}
		switch class {
		case upper:
			uppers++
		case lower:
			lowers++
		}
	}
	return changes, uppers, lowers
}

// meetsPasswordPolicy reports whether a word has all that services demand of a password and refuse in a name.
func meetsPasswordPolicy(word string) bool {
	return len(word) >= 8 && has(word, symbol) && has(word, upper) && has(word, lower) && has(word, digit) &&
		!strings.Contains(word, ".")
}

// couldBePassword reports whether what follows the word "password" is no part of the sentence.
func couldBePassword(word string) bool {
	return len(word) >= 6 && has(word, letter) && (has(word, digit) || has(word[:len(word)-1], symbol))
}
