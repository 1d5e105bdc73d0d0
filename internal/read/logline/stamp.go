package logline

import (
	"bytes"
	"strings"
	"time"
)

// Matches reports whether text starts with shape, in which a 0 stands for any digit.
func Matches(text []byte, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if c := text[i]; c != shape[i] && (shape[i] != '0' || !isDigit(c)) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// StampLen returns the length of the date and time that text starts with, or 0. It takes RFC 3339,
// the same with no colon in the offset, and the form of Go's log package.
func StampLen(text []byte) int {
	if len(text) < len("2006-01-02T15:04:05") || text[4] != '-' && text[4] != '/' || text[7] != text[4] ||
		text[10] != 'T' && text[10] != ' ' || !isDigit(text[0]) {
		return 0
	}
	if n := clockLen(text[11:]); n > 0 {
		return 11 + n
	}
	return 0
}

// clockLen returns the length of the time of day that text starts with, or 0.
func clockLen(text []byte) int {
	if len(text) < 8 || text[2] != ':' || text[5] != ':' || !isDigit(text[0]) || !isDigit(text[7]) {
		return 0
	}
	n := 8
	if n+1 < len(text) && (text[n] == '.' || text[n] == ',') && isDigit(text[n+1]) {
		for n++; n < len(text) && isDigit(text[n]); {
			n++
		}
	}
	switch {
	case n == len(text):
	case text[n] == 'Z':
		n++
	case text[n] != '+' && text[n] != '-':
	case Matches(text[n+1:], "0000"):
		n += 5
	case Matches(text[n+1:], "00:00"):
		n += 6
	}
	return n
}

// Time reads a stamp that StampLen measured. One with no zone is taken as UTC.
func Time(stamp []byte) time.Time {
	if len(stamp) == 0 || StampLen(stamp) != len(stamp) {
		return time.Time{}
	}
	nanos, rest := 0, stamp[19:]
	if len(rest) > 0 && (rest[0] == '.' || rest[0] == ',') {
		rest = rest[1:]
		for scale := int(time.Second / 10); len(rest) > 0 && isDigit(rest[0]); scale /= 10 {
			nanos += scale * int(rest[0]-'0')
			rest = rest[1:]
		}
	}
	offset := 0
	if len(rest) >= len("+0000") {
		offset = 60*number(rest[1:3]) + number(rest[len(rest)-2:])
		if rest[0] == '-' {
			offset = -offset
		}
	}
	return time.Date(number(stamp[:4]), time.Month(number(stamp[5:7])), number(stamp[8:10]),
		number(stamp[11:13]), number(stamp[14:16])-offset, number(stamp[17:19]), nanos, time.UTC)
}

func number(digits []byte) (n int) {
	for _, c := range digits {
		n = 10*n + int(c-'0')
	}
	return n
}

// LevelLen returns the length of the log level, such as "[DEBUG]", that text starts with, or 0.
func LevelLen(text []byte) int {
	if len(text) < len("[INFO]") || text[0] != '[' {
		return 0
	}
	end := bytes.IndexByte(text[:min(len(text), len("[DEBUG]"))], ']')
	switch string(text[:end+1]) {
	case "[TRACE]", "[DEBUG]", "[INFO]", "[WARN]", "[ERROR]", "[Debug]", "[Info]", "[Warn]", "[Error]":
		return end + 1
	}
	return 0
}

// Entry splits a line of Terraform's own log into its time stamp and what follows the level.
func Entry(text []byte) (stamp, message []byte, ok bool) {
	n := StampLen(text)
	if n == 0 || n == len(text) || text[n] != ' ' {
		return nil, text, false
	}
	level := LevelLen(text[n+1:])
	if level == 0 {
		return nil, text, false
	}
	message = text[n+1+level:]
	// Levels are padded to one width.
	for pad := len("[DEBUG] ") - level; pad > 0 && len(message) > 0 && message[0] == ' '; pad-- {
		message = message[1:]
	}
	return text[:n], message, true
}

// ShapeOf returns a prefix in the form that Matches takes.
func ShapeOf(prefix []byte) string {
	shape := bytes.Clone(prefix)
	for i, c := range shape {
		if '0' < c && c <= '9' {
			shape[i] = '0'
		}
	}
	return string(shape)
}

// CutShape removes a prefix of the given shape. On an empty line it can have lost its last spaces.
func CutShape(text []byte, shape string) []byte {
	if n := min(len(text), len(shape)); Matches(text, shape[:n]) && strings.TrimSpace(shape[n:]) == "" {
		return text[n:]
	}
	return text
}
