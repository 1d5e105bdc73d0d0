package terraform

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// An origin says how an error was recognised.
type origin uint8

const (
	// fromTerraform starts with "Error:", as some other programs' errors do.
	fromTerraform origin = iota
	// fromLog is a provider's diagnostic in the log, which Terraform prints again at the end.
	fromLog
	fromTool
	fromException
	// unmarked text is an error only if it is in some cloud's grammar.
	unmarked
)

// Names for clients that do not give their own.
const (
	unknownClient = "another client"
	scriptClient  = "a script"
)

const (
	maxUnmarked   = 500
	longestPrefix = 160
)

func startsDiagnostic(text string) bool {
	return anyof.HasPrefix(text, "Error: ", "Error:\t", "Warning: ") || text == "Error:"
}

// readOther takes a line that is neither status nor part of an open error. It may start one, or say
// something of those that follow.
func (s *Stream) readOther(u *unit, line string, indent int) {
	text, boxed := unbox(line)
	if len(text) > 4 && strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && anyof.Contains(text, "rror", "RROR") {
		text = strings.TrimSpace(text[2 : len(text)-2]) // Markdown's bold
	}
	if s.takesAnyError() {
		text = unescaped(text)
	}
	// The frames are indented, and the exception is not.
	u.inTraceback = u.inTraceback && (indent > u.tracebackIndent || isFrame(text))
	if u.inTraceback {
		return
	}
	if !startsDiagnostic(text) {
		if s.takesAnyError() && (s.readQuoted(u, text) || s.readRecord(u, text) || s.readPulumiRow(u, text)) {
			return
		}
		if s.readItem(u, text) {
			return
		}
		if n := s.diagnosticOffset(text); n > 0 {
			u.note(text[:n], indent)
			u.learnPrefix(text[:n])
			text, boxed = unbox(text[n:])
		}
	}
	switch {
	case startsDiagnostic(text):
		kind, rest, _ := strings.Cut(text, ":")
		m := s.newMessage(u, fromTerraform)
		m.boxed, m.isWarning = boxed, kind == "Warning"
		m.append(strings.TrimSpace(rest))
		s.parser.recognised = s.parser.recognised || boxed
	case s.takesAnyError() && !u.note(text, indent) && hasHint(text):
		rest, from := toolMark(text)
		m := s.newMessage(u, from)
		m.indent = indent
		m.client = cmp.Or(m.client, markedTool(text))
		if m.client == "" && from == fromTool {
			m.client = unknownClient
		}
		m.append(rest)
	}
}

// unescaped takes a line out of the string in which a log holds it: an event's message before its fields, or JSON.
func unescaped(text string) string {
	if strings.HasPrefix(text, `{\"`) {
		return strings.ReplaceAll(text, `\"`, `"`)
	}
	if !strings.HasPrefix(text, `"`) || strings.Contains(text, "Error: ") {
		return text
	}
	if quoted, err := strconv.QuotedPrefix(text); err == nil && strings.Contains(quoted, `\"`) && !strings.HasPrefix(text[len(quoted):], ":") {
		text, _ = strconv.Unquote(quoted)
	}
	return text
}

// readItem takes "* ADDRESS: TEXT", as Terraform 0.11 lists its errors. Markdown changes or eats the star.
func (s *Stream) readItem(u *unit, text string) bool {
	item, starred := strings.CutPrefix(text, "* ")
	addr, rest, _ := cutAddress(strings.TrimPrefix(item, "- "))
	object, rest, ok := strings.Cut(rest, ": ")
	if addr == "" || !ok || object != "" && !strings.HasSuffix(object, ")") {
		return false
	}
	deleting := strings.Contains(object, "destroy")
	// Before 0.7, an error was printed as soon as it came.
	rest, early := strings.CutPrefix(rest, "Error: ")
	saysError := deleting || early || anyof.HasPrefix(rest, "Error ", "error ")
	if isItem := starred || s.parser.saved && saysError; !isItem {
		return false
	}
	m := s.newMessage(u, fromTerraform)
	m.address, m.deleting = strings.Clone(addr), deleting
	m.oldStyle, m.early = true, early && !starred
	m.append(rest)
	return true
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "", `\t`, "\t", `\"`, `"`, `\u2502`, "│", `\u2577`, "╷", `\u2575`, "╵")

// readQuoted takes a line that holds Terraform's output as one quoted string, as the status of a controller or
// of a task does.
func (s *Stream) readQuoted(u *unit, text string) bool {
	if s.inQuoted || !strings.Contains(text, `\n`) || !strings.Contains(text, "Error: ") {
		return false
	}
	plain := unescaper.Replace(text)
	later := plain[len(firstLine(plain)):]
	// The error starts a line, or follows a box's edge or a colour code.
	if !strings.Contains(later, "Error: ") || !anyof.Contains(later, "\nError: ", "│", "mError: ") {
		return false
	}
	s.inQuoted, s.stopAtRun = true, false
	for line := range strings.Lines(plain) {
		s.readPart(u, line)
	}
	s.endMessage(u)
	s.inQuoted = false
	return true
}

// diagnosticOffset finds an error behind a prefix of a kind that logline does not know, or returns 0.
func (s *Stream) diagnosticOffset(text string) int {
	start := head(text, longestPrefix)
	prefix, _, found := strings.Cut(start, "Error: ")
	if !found {
		return max(strings.Index(start, "│ Warning: "), 0)
	}
	if edge, boxed := strings.CutSuffix(prefix, "│ "); boxed {
		return len(edge)
	}
	if !s.takesAnyError() || !anyof.HasSuffix(prefix, " ", "=", "`", `="`, ">") {
		return 0
	}
	// What speaks of a delete or of a status is the start of the error, and no prefix.
	if _, from := toolMark(text); from != unmarked || anyof.Contains(prefix, "elet", "Original", "Client", "Server", "Status") {
		return 0
	}
	return len(prefix)
}

// toolMark recognises the first line of an error that is not Terraform's, and returns it without its mark.
func toolMark(text string) (rest string, from origin) {
	for _, mark := range [...]string{"ERROR: ", "error: ", "fatal error: "} {
		if rest, ok := strings.CutPrefix(text, mark); ok {
			return rest, fromTool
		}
	}
	if text == "FAILED" {
		return "", fromTool
	}
	rest = text
	if strings.HasPrefix(rest, `Exception in thread "`) {
		_, rest, _ = strings.Cut(rest, `" `)
	}
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "Unhandled exception. "), "Uncaught ")
	class, _, ok := strings.Cut(rest, ": ")
	switch {
	case ok && !strings.Contains(class, " ") && anyof.HasSuffix(class, "Exception", "Error"):
		return rest, fromException
	case strings.HasPrefix(text, "Error from server"), markedTool(text) != "":
		return text, fromTool
	}
	return text, unmarked
}

// markedTool returns the command-line client whose mark the line holds.
func markedTool(text string) string {
	for _, c := range all.Clouds {
		for _, tool := range c.Logs.Tools {
			if anyof.Contains(text, tool.Marks...) {
				return tool.Name
			}
		}
	}
	return ""
}

// isFrame recognises a line of a stack trace.
func isFrame(text string) bool {
	return strings.HasPrefix(text, "at ") && anyof.Contains(text, "(", ".js:") || strings.HasPrefix(text, `File "`)
}
