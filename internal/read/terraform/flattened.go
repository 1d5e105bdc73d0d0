package terraform

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// readFlattened takes a line that was several, before a web page or an unquoted shell variable made spaces of the
// line breaks. It reports whether the line is one.
func (s *Stream) readFlattened(u *unit, text string) bool {
	if strings.HasPrefix(text, "│ Error: ") && strings.Count(text, " │") > 1 {
		text = "╷ " + text
	}
	before, box, found := cutBox(text)
	if !found && !mayBeFlattened(text) || isValue(text) && !strings.Contains(text, " Plan: ") {
		return false
	}
	if !found {
		return !strings.HasPrefix(text, "│") && s.readFlattenedText(u, text)
	}
	for {
		if !s.readFlattenedText(u, before) {
			s.readPart(u, before)
		}
		if !found {
			return true
		}
		inside, after, closed := strings.Cut(box, "╵")
		for part := range strings.SplitSeq(inside, "│") {
			s.readPart(u, "│"+part)
		}
		if !closed {
			return true
		}
		s.readPart(u, "╵")
		before, box, found = cutBox(after)
	}
}

// cutBox finds the top of a box with its first edge on the same line.
func cutBox(text string) (before, box string, found bool) {
	before, box, _ = strings.Cut(text, "╷")
	box, found = strings.CutPrefix(strings.TrimLeft(box, " "), "│")
	if !found {
		return text, "", false
	}
	return before, box, true
}

// mayBeFlattened spares nearly all lines the pattern.
func mayBeFlattened(text string) bool {
	return strings.Count(text, ": ") > 1 && anyof.Contains(text, ": Destr", ": Still ", ": Refreshing ", ": Creat", ".tf line ")
}

// The groups of knownLines.
const (
	progressGroup = iota + 1
	statusGroup
	valuesGroup
	errorGroup
	snippetGroup
)

// knownLines matches the lines, or the starts of lines, that can be told by their words alone.
var knownLines = sync.OnceValue(func() *regexp.Regexp {
	var verbs []string
	for _, phrase := range phrases {
		verbs = append(verbs, regexp.QuoteMeta(phrase.words))
	}
	const object = `(?:\["[^"]*"\]|\S)+(?: \(deposed[^()]*\))?`
	return regexp.MustCompile(`(?:^|\s)(?:` +
		`(` + object + `: (?:` + strings.Join(verbs, "|") + `)(?: after \w+)?(?: \[(?:id=|\w+ elapsed)[^\[\]]*\]| \((?:ID: |\w+ elapsed)[^()]*\))?)|` +
		`(# ` + object + ` (?:will be \w+(?: from \w+)?|will no longer be managed|must be replaced|is tainted, so must)|# \(because \S+|` +
		`Plan: \d+|(?:Destroy|Apply) complete!|Releasing state lock)|` +
		`([-+~/]+ resource "|<= data "|Outputs:)|` +
		`(Error:|Warning:|with ` + object + `,)|` +
		`(on \S+ line \d+(?:, in [^:]+)?:))`)
})

// readFlattenedText takes what has no box, if it holds several known lines. Of a plan it reads only the headings:
// a value's end cannot be told, and its text must not pass for an error.
func (s *Stream) readFlattenedText(u *unit, text string) bool {
	if !s.takesAnyError() || !mayBeFlattened(text) {
		return false
	}
	known := knownLines().FindAllStringSubmatchIndex(text, -1)
	isIn := func(at []int, group int) bool { return at[2*group] >= 0 }
	isProof := func(at []int) bool { return isIn(at, progressGroup) || isIn(at, snippetGroup) }
	// In a quoted string the line breaks are still there.
	if len(known) <= 1+strings.Count(text, `\n`) || !slices.ContainsFunc(known, isProof) {
		return false
	}
	s.parser.flattened = true
	from, inValues := 0, false
	for _, at := range known {
		between := strings.TrimSpace(text[from:at[0]])
		ofAnError := isIn(at, errorGroup) || isIn(at, snippetGroup)
		if ofAnError && inValues || isIn(at, errorGroup) && strings.HasSuffix(between, ":") {
			continue
		}
		if between != "" && !inValues {
			s.readPart(u, between)
		}
		from, inValues = at[1], isIn(at, valuesGroup)
		if !inValues {
			s.readPart(u, strings.TrimSpace(text[at[0]:at[1]]))
		}
	}
	if !inValues {
		s.readPart(u, strings.TrimSpace(text[from:]))
	}
	return true
}
