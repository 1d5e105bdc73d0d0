// Package logline recovers the line that Terraform printed from what CI systems, wrappers and
// terminals made of it. It hardly ever allocates, since it sees every line of very large logs.
package logline

import (
	"bytes"
	"strconv"
	"strings"
)

// A Line is one line without its colours, prefixes and line ending.
type Line struct {
	// Text keeps the indentation that Terraform gave it.
	Text []byte
	// Unit names the Terragrunt unit or the job that printed the line, if a prefix did.
	Unit []byte
	// Terragrunt is set if a prefix was Terragrunt's.
	Terragrunt bool
}

const longLine = 32 << 10

var noBreakSpace = []byte("\u00a0")

// Clean strips a raw line, which it overwrites.
func Clean(raw []byte) Line {
	raw = uncolour(raw)
	if bytes.Contains(raw, noBreakSpace) { // from a web page
		raw = bytes.ReplaceAll(raw, noBreakSpace, []byte(" "))
	}
	for len(raw) > 0 && isPadding(raw[len(raw)-1], len(raw)) {
		raw = raw[:len(raw)-1]
	}
	line := Line{Text: raw}
	for len(line.Text) > 0 && line.cutPrefix() {
		continue
	}
	return line
}

// isPadding reports whether the last byte of a line says nothing. Consoles pad lines with spaces, but a very long
// line can be a piece of a longer one, and keeps its own.
func isPadding(last byte, length int) bool {
	return last == '\n' || last == '\r' || length < longLine && (last == ' ' || last == '\t')
}

// maxLabel bounds the search for the end of a job's, step's or unit's name.
const maxLabel = 200

// cutPrefix removes the outermost prefix, if there is one.
func (l *Line) cutPrefix() bool {
	text := l.Text
	if text[0] == ' ' && StampLen(text[1:]) > 0 { // Schematics
		text = text[1:]
	}
	if n := StampLen(text); n > 0 {
		if n < len(text) && LevelLen(text[n+1:]) > 0 {
			l.Text = text
			return false // the stamp is the log's own
		}
		return l.skip(text, n+streamLen(text[n:]))
	}
	if n := clockLen(text); n > 0 {
		return l.cutClock(text, n)
	}
	switch text[0] {
	case '{', '<', '"', ' ':
		return false
	case '[':
		return l.cutBrackets()
	case '>': // a Markdown quotation
		return l.skip(text, 1)
	case '#', ':', "\ufeff"[0]:
		for _, mark := range [...]string{"\ufeff", "##[error]", "##[warning]", "##[debug]", "##[section]", "##[group]", "::debug::"} {
			if Matches(text, mark) {
				l.Text = text[len(mark):]
				return true
			}
		}
	}
	return l.cutFields() || l.cutLabel()
}

// skip drops n bytes and the space after them. It refuses a prefix that no space ends.
func (l *Line) skip(text []byte, n int) bool {
	if n < len(text) && text[n] != ' ' && text[n] != '\t' {
		return false
	}
	l.Text = text[min(n+1, len(text)):]
	return true
}

// streamLen measures what GitLab, Kubernetes, Schematics and Terratest put after their time stamp.
func streamLen(text []byte) int {
	for _, shape := range [...]string{" 00O", " 00E", " stdout F", " stderr F"} {
		if Matches(text, shape) {
			return len(shape)
		}
	}
	head := text[:min(len(text), 40)]
	if Matches(text, " Terraform ") {
		if bar := bytes.Index(head, []byte(" |")); bar > 0 {
			return bar + 2
		}
	}
	for _, file := range [...]string{" logger.go:", " command.go:"} {
		if Matches(text, file) {
			return len(file) + bytes.IndexByte(head[len(file):], ':') + 1
		}
	}
	return 0
}

// cutClock removes Jenkins's "15:04:05  " and Terragrunt's "15:04:05.000 STDOUT [unit] tofu: ".
func (l *Line) cutClock(text []byte, n int) bool {
	if n < len(text) && LevelLen(text[n+1:]) > 0 || !l.skip(text, n) {
		return false
	}
	if Matches(l.Text, "STDOUT ") || Matches(l.Text, "STDERR ") {
		l.Text, l.Terragrunt = l.Text[len("STDOUT "):], true
		if Matches(l.Text, "[") {
			l.cutBrackets()
		}
		if program, _, ok := bytes.Cut(l.Text[:min(len(l.Text), maxLabel)], []byte(":")); ok && bytes.IndexByte(program, ' ') < 0 {
			l.skip(l.Text, len(program)+1)
		}
	} else if n == len("15:04:05") && Matches(l.Text, " ") && !Matches(l.Text, "  |") {
		l.Text = l.Text[1:]
	}
	return true
}

// cutBrackets removes "[2006-01-02T15:04:05.000Z] ", "[15:04:05] " or "[unit] ".
func (l *Line) cutBrackets() bool {
	end := bytes.IndexByte(l.Text[:min(len(l.Text), maxLabel)], ']')
	if end < 2 || LevelLen(l.Text) > 0 {
		return false
	}
	label := l.Text[1:end]
	if StampLen(label) > 0 || clockLen(label) > 0 {
		return l.skip(l.Text, end+1)
	}
	if bytes.ContainsAny(label, `"{[`) || bytes.Contains(label, []byte("-sdk-")) || !l.skip(l.Text, end+1) {
		return false
	}
	l.Unit = label
	return true
}

// cutFields removes the key-value fields before a logger's message, such as Terragrunt's.
func (l *Line) cutFields() bool {
	if !Matches(l.Text, "time=") && !Matches(l.Text, "level=") {
		return false
	}
	fields, message, ok := bytes.Cut(l.Text, []byte(" msg="))
	if !ok {
		return false
	}
	if _, unit, named := bytes.Cut(fields, []byte(" prefix=")); named {
		l.Unit, _, _ = bytes.Cut(unit, []byte(" "))
		l.Terragrunt = true
	}
	l.Text = unquote(message)
	return true
}

// cutLabel removes a name that leads the line: Compose's "service  | ", the job and step that
// `gh run view --log` puts before the time, or a Terratest test's name.
func (l *Line) cutLabel() bool {
	head := l.Text[:min(len(l.Text), maxLabel)]
	if bytes.IndexByte(head, '\t') > 0 {
		job, rest, _ := bytes.Cut(l.Text, []byte("\t"))
		_, rest, _ = bytes.Cut(rest, []byte("\t"))
		if Matches(bytes.TrimPrefix(rest, []byte("\ufeff")), "0000-00-00T00:00:00.0000000Z") {
			l.Unit, l.Text = job, rest
			return true
		}
	}
	end := bytes.IndexByte(head, ' ')
	if end <= 0 {
		return false
	}
	name, bar := head[:end], bytes.TrimLeft(head[end:], " ")
	switch {
	case Matches(name, "Test") && StampLen(head[end+1:]) > 0:
	case Matches(bar, "|"):
		end = len(head) - len(bar) + 1
	default:
		return false
	}
	if name[0] > 'z' || bytes.ContainsAny(name, `:="`) || !l.skip(l.Text, end) {
		return false
	}
	l.Unit = name
	return true
}

// unquote reads a message that a logger has put in quotes, and drops the fields after it.
func unquote(message []byte) []byte {
	if !Matches(message, `"`) {
		return message
	}
	quoted, _ := strconv.QuotedPrefix(string(message))
	plain, err := strconv.Unquote(quoted)
	if err != nil || strings.Contains(strings.TrimSpace(plain), "\n") {
		return message
	}
	return uncolour([]byte(strings.TrimRight(plain, " \r\n")))
}
