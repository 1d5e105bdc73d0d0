package terraform

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// The groups of knownLines.
const (
	boxGroup = iota + 1
	progressGroup
	statusGroup
	valuesGroup
	errorGroup
	snippetGroup
)

// knownLines matches whole boxes, and the lines or starts of lines that can be told by their words alone.
var knownLines = sync.OnceValue(func() *regexp.Regexp {
	var verbs []string
	for _, phrase := range phrases {
		verbs = append(verbs, regexp.QuoteMeta(phrase.words))
	}
	const object = `(?:\["[^"]*"\]|\S)+(?: \(deposed[^()]*\))?`
	return regexp.MustCompile(`((?:╷ +│|^│ Error: [^│]* │)[^╵]*╵?)|(?:^|\s)(?:` +
		`(` + object + `: (?:` + strings.Join(verbs, "|") + `)(?: after \w+)?(?: \[(?:id=|\w+ elapsed)[^\[\]]*\]| \((?:ID: |\w+ elapsed)[^()]*\))?)|` +
		`(# ` + object + ` (?:will be \w+(?: from \w+)?|will no longer be managed|must be replaced|is tainted, so must)|# \(because \S+|` +
		`Plan: \d+ to (?:add|import)|(?:Destroy|Apply) complete!|Releasing state lock)|` +
		`([-+~/]+ resource "|<= data "|Outputs:)|` +
		`(Error:|Warning:|with ` + object + `,)|` +
		`(on \S+ line \d+(?:, in \w+(?: \S+){0,2})?:))`)
})

// mayBeFlattened spares nearly all lines the pattern.
func (s *Stream) mayBeFlattened(text string) bool {
	if isValue(text) && !strings.Contains(text, " Plan: ") {
		return false
	}
	if strings.HasPrefix(text, "│") {
		return strings.HasPrefix(text, "│ Error: ") && strings.Contains(text, " │")
	}
	return strings.Contains(text, "╷ ") ||
		s.takesAnyError() && strings.Count(text, ": ") > 1 && anyof.Contains(text, ": Destr", ": Still ", ": Refreshing ", ": Creat", ".tf line ")
}

// readFlattened takes a line that was several, before a web page or an unquoted shell variable made spaces of the
// line breaks. It reports whether the line is one. Of a plan it reads only the headings: a value's end cannot be
// told, and its text must not pass for an error.
func (s *Stream) readFlattened(u *unit, text string) bool {
	if !s.mayBeFlattened(text) {
		return false
	}
	known := knownLines().FindAllStringSubmatchIndex(text, -1)
	isIn := func(at []int, group int) bool { return at[2*group] >= 0 }
	// In a quoted string the line breaks are still there.
	several := len(known) > 1+strings.Count(text, `\n`)
	if !slices.ContainsFunc(known, func(at []int) bool {
		return isIn(at, boxGroup) || several && (isIn(at, progressGroup) || isIn(at, snippetGroup))
	}) {
		return false
	}
	read := func(part string) {
		part = strings.TrimSpace(part)
		if part != "" {
			s.readPart(u, part)
		}
	}
	from, inValues := 0, false
	for _, at := range known {
		between := text[from:at[0]]
		if isIn(at, errorGroup) && (inValues || strings.HasSuffix(between, ":")) || isIn(at, snippetGroup) && inValues {
			continue
		}
		if !inValues {
			read(between)
		}
		from, inValues = at[1], isIn(at, valuesGroup)
		if inValues || isIn(at, snippetGroup) {
			s.parser.flattened = true
		}
		if !inValues {
			for line := range strings.Lines(beforeEdges.Replace(text[at[0]:at[1]])) {
				read(line)
			}
		}
	}
	if !inValues {
		read(text[from:])
	}
	return true
}

var beforeEdges = strings.NewReplacer("│", "\n│", "╵", "\n╵")
