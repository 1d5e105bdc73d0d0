// Package advice holds what a user is told to do next, as data that each view words.
package advice

import (
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// An Action is one thing to do. deletetrace never does it.
type Action struct {
	Kind Kind
	// Text is one or more whole sentences.
	Text string
	// Command is one line for a POSIX shell. A Fix and an Inspect have one unless none is known.
	Command string
	// Code is the configuration that an Edit adds, and can have several lines.
	Code string
	// Destroys says that data or a resource is lost by it.
	Destroys bool
}

// DestructiveMark starts the wording of an action that destroys something.
const DestructiveMark = "[destructive]"

// Sentence is the action's text, marked if it destroys something.
func (a Action) Sentence() string {
	if a.Destroys {
		return DestructiveMark + " " + a.Text
	}
	return a.Text
}

// Kind says what an action does.
type Kind string

// The kinds, as the JSON output spells them.
const (
	// Fix clears the way. Fixes run in the order given.
	Fix Kind = "fix"
	// Edit changes the configuration.
	Edit Kind = "edit"
	// Inspect only reads.
	Inspect Kind = "inspect"
	// Rerun runs the client again.
	Rerun Kind = "rerun"
	// Report files a bug.
	Report Kind = "report"
)

// Command joins words into a line for a shell, to which recorded text then means nothing. The caller
// must keep a recorded value that starts with "-" from being taken for a flag.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		word = strings.ReplaceAll(printable.ShellWord(word), "\n", `'$'\n''`)
		quoted[i] = strings.ReplaceAll(word, "\t", `'"$(printf '\t')"'`)
	}
	return strings.Join(quoted, " ")
}

// Call is Command for a tool's own words, which stand between blanks, and then the arguments.
func Call(tool string, arguments ...string) string {
	return Command(append(strings.Fields(tool), arguments...)...)
}

// Inspection returns the one action that runs a command which only reads.
func Inspection(text, command string) []Action {
	return []Action{{Kind: Inspect, Text: text, Command: command}}
}

// Text words actions as plain text, in which an indented line is there to be pasted.
func Text(actions []Action) string {
	var lines []string
	for _, action := range actions {
		lines = append(lines, action.Sentence())
		for line := range strings.Lines(action.Code) {
			lines = append(lines, "    "+strings.TrimSuffix(line, "\n"))
		}
		if action.Command != "" {
			lines = append(lines, "    "+action.Command)
		}
	}
	return strings.Join(lines, "\n")
}
