package terraform

import (
	"strings"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// continueMessage gives a line to the unit's open message, and reports whether it belongs there.
func (s *Stream) continueMessage(u *unit, line string, indent int) bool {
	m := u.message
	m.count++
	paused := !s.parser.saved && !m.boxed && s.parser.now().Sub(m.at) > maxPause
	if m.count > maxMessageLines || paused {
		return false
	}
	text := strings.TrimSpace(line)
	if m.boxed && u.prefix != "" {
		if at := strings.IndexAny(head(text, longestPrefix), "│╵"); at > 0 {
			text = text[at:] // behind a prefix that varies
		}
	}
	if inner, ok := strings.CutPrefix(text, "│"); ok && m.boxed && m.inSnippet && strings.HasPrefix(strings.TrimSpace(inner), "│") {
		return true // the values that a snippet refers to
	}
	text, boxed := unbox(text)
	switch {
	case isBoxEnd(text):
		m.whole = m.boxed
		return false
	case startsDiagnostic(text) && !m.quotes():
		return false
	case boxed && m.boxed:
	case m.boxed && text == "":
		return true // text that went through mail is double-spaced
	case text == "":
		if m.endsAtBlank() {
			return false
		}
	case m.blanks > 0 && m.quotesRequest() && anyof.HasPrefix(text, "--------", "RESPONSE ", "ERROR CODE", "URL: ", "{"):
	case m.blanks > 0 && (m.origin == unmarked || m.oldStyle) && !m.isUnfinished():
		return false
	case m.continuesList(text):
		return true
	case endsMessage(text), m.blanks > 1 && !m.inSnippet && !m.isUnfinished() && !anyof.HasPrefix(text, "with ", "on "):
		return false
	case m.origin != fromTerraform:
		if !m.continuesTool(text, indent) {
			return false
		}
		if m.origin == unmarked && (m.depth == 0 && (isValue(text) || s.diagnosticOffset(text) > 0) || u.note(text, indent)) {
			return false
		}
	case m.blanks > 0 && (m.boxed || isProse(text) || string(m.lines[m.previous:]) == "}"):
		return false
	}
	m.add(text)
	return true
}

// endsAtBlank reports whether the message is of a kind that has one paragraph.
func (m *message) endsAtBlank() bool {
	return (m.origin == unmarked || m.oldStyle && !m.isUnfinished()) && !m.quotesRequest()
}

// quotes reports whether a line that starts with "Error:" is only the next of this message.
func (m *message) quotes() bool {
	text := view(m.lines)
	return m.blanks == 0 && anyof.HasSuffix(text, " Original", " Client", " Server", " last", " Output:") ||
		m.boxed && strings.Contains(head(text, 40), "provisioner error")
}

// quotesRequest reports whether the text is of the SDKs that lay a call out in several paragraphs.
func (m *message) quotesRequest() bool {
	return anyof.Contains(view(m.lines), "DELETE http", "DELETE\nhttp", "Error making API request")
}

// isUnfinished reports whether the text so far promises more.
func (m *message) isUnfinished() bool {
	return m.depth > 0 || len(m.lines) == 0 || m.lines[len(m.lines)-1] == ':'
}

// continuesList takes the reason that Terraform 0.11 gives under "* ADDRESS (destroy): 1 error(s) occurred:".
// There the address has lost its modules.
func (m *message) continuesList(text string) bool {
	item, ok := strings.CutPrefix(text, "* ")
	if !ok || !m.oldStyle || !m.isHeading() {
		return false
	}
	addr, rest, named := cutAddress(item)
	base, _, _ := strings.Cut(addr, "[")
	if named && (!strings.Contains(m.address, base) || strings.Contains(rest, "(destroy)")) {
		return false
	}
	if named {
		_, item, _ = strings.Cut(rest, ": ")
	}
	m.lines, m.previous = m.lines[:0], 0
	m.add(item)
	return true
}

// continuesTool reports whether a line goes on with an error that has no box.
func (m *message) continuesTool(text string, indent int) bool {
	_, from := toolMark(text)
	if from != unmarked && m.depth == 0 && (m.origin == unmarked || indent <= m.indent && from != fromException) {
		return false
	}
	if m.blanks > 0 && !m.isUnfinished() {
		name, _, _ := strings.Cut(strings.ToLower(text), ": ")
		return len(name) < len(text) && len(name) < 20 && anyof.HasSuffix(name, "code", "message", " id", "details")
	}
	return m.count < maxToolLines || m.depth > 0
}

// endsMessage recognises the lines that follow an error with nothing between.
func endsMessage(text string) bool {
	item, starred := strings.CutPrefix(text, "* ")
	if prefix, addr, rest := findAddress(item); addr != "" {
		_, isProgress := readProgress(addr, rest)
		if isProgress || starred && prefix == "" || strings.Contains(rest, "-exec):") || strings.HasPrefix(rest, ": Error: ") {
			return true
		}
	}
	if program, rest := cutProgram(text); program != "" &&
		anyof.HasPrefix(rest, "will ", "used the ", "left the ", "encountered an ", "does not automatically", "has been ") {
		return true
	}
	_, isPlanned := readPlanned(strings.TrimPrefix(text, "# "))
	_, isVersion := readVersion(text)
	endsMarkup := strings.HasPrefix(text, "</") && !strings.HasPrefix(text, "</E") // but not an answer's </Error>
	return isPlanned || isVersion || endsMarkup || text == "FAIL" || anyof.HasPrefix(text, followers...) ||
		strings.Contains(text, ".tftest.hcl... ") || pulumiName(text) != "" || readCommand(text).tool != ""
}

// followers start the lines that are printed after an error.
var followers = []string{
	"```", "~~~", "$ ", "➜ ", "❯ ", // Markdown and shells
	"Releasing state lock", "Acquiring state lock", "Destroy complete!", "Apply complete!", "Plan: ", "Initializing ", "Failure! ", "Outputs:",
	"--- FAIL", "--- PASS", "=== ", "FAIL\t", "State: ", "Test:  ", // go test
	"Finishing: ", "Process completed with", "Bash exited", "Cleaning up ", "ERROR: Job failed", "[Pipeline]", // CI systems
	"exit status ", "make: ", "Traceback (", "Resources:", "ERRO[", "ERROR  ", "FATAL",
}

// unbox removes the left edges of boxes, also as Windows code pages and plain-text editors garble them.
func unbox(text string) (inner string, boxed bool) {
	for text != "" && (text[0] >= utf8.RuneSelf || text[0] == '|') {
		before := text
		for _, edge := range [...]string{"│", "|", "┃", "Γöé", "â”‚", "Ôöé", "тФВ"} {
			text = strings.TrimPrefix(text, edge)
		}
		if text == before {
			break
		}
		text, boxed = strings.TrimSpace(text), true
	}
	return text, boxed
}

func isBoxEnd(text string) bool {
	return anyof.HasPrefix(text, "╵", "╷", "└", "Γò", "â•", "Ôò", "тХ")
}
