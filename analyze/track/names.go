package track

import (
	"slices"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// calledByName returns the resources of the run that a message calls by their bare names. A name can be
// an ordinary word, so it counts only where it stands out, and where one resource alone has it.
func (s *search) calledByName() (found []Blocker) {
	target := s.d.Target
	own := map[string]bool{target.bareName(): true}
	for container := range target.containers {
		own[container.bareName()] = true
	}
	for _, end := range target.Ends {
		own[s.keyed(end).bareName()] = true
	}
	for _, word := range namesIn(strings.ToLower(s.problem.Message)) {
		namesakes := s.named(word)
		if len(namesakes) == 1 && !own[word] && !namesakes[0].Group && s.fitsKinds(namesakes[0]) {
			found = append(found, s.blockerOf(namesakes[0], Named))
		}
	}
	return found
}

// namesIn returns the words that are quoted, hold a digit or a joiner, or follow a label such as "app(s)" or "users:".
func namesIn(message string) (names []string) {
	labelled := false
	for field := range strings.FieldsSeq(message) {
		for part := range strings.SplitSeq(field, ",") {
			word := lastPart(strings.TrimFunc(part, isPunctuation))
			standsOut := labelled || strings.ContainsAny(part, "0123456789-_\"[/") || strings.HasPrefix(part, "'")
			if standsOut && len(word) > 2 && strings.ContainsFunc(word, unicode.IsLetter) {
				names = append(names, word)
			}
		}
		labelled = anyof.HasSuffix(field, "(s)", "s:", "(s):") || labelled && strings.HasSuffix(field, ",")
	}
	return names
}

func (t *tracker) named(name string) []*Resource {
	if t.byName == nil {
		t.byName = map[string][]*Resource{}
		for _, r := range t.resources {
			if r.ifKnown() == nil || r.isSetting() || r.destroys == nil && !r.Sighting.Happened() {
				continue
			}
			if name := r.bareName(); !slices.Contains(latest(t.byName[name]), r) {
				t.byName[name] = append(t.byName[name], r)
			}
		}
	}
	return t.byName[name]
}

func (r *Resource) bareName() string {
	if r.identity == nil {
		return ""
	}
	return strings.ToLower(lastPart(r.Short[strings.LastIndexByte(r.Short, ' ')+1:]))
}

func isSeparator(r rune) bool { return strings.ContainsRune("/:,|;", r) }

// idParts splits the ids that providers build by joining others.
func idParts(id string) []string { return strings.FieldsFunc(id, isSeparator) }

func lastPart(id string) string {
	id = strings.TrimRightFunc(id, isSeparator)
	return id[strings.LastIndexFunc(id, isSeparator)+1:]
}

// allIDs returns the resource's identifiers, in lower case.
func (r *Resource) allIDs() []string {
	var ids []string
	for _, id := range r.identities {
		ids = append(append(ids, id.Name), id.IDs...)
	}
	for i := range ids {
		ids[i] = strings.ToLower(ids[i])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// names returns, in lower case, the last parts of the resource's ids, and of those that its own do not hold
// although it is nothing without them: its container's, and those of what it joins.
func (r *Resource) names() []string {
	ids := r.allIDs()
	if !strings.HasPrefix(r.Key, r.Parent) || r.isAuxiliary() {
		ids = append(append(ids, r.Parent), r.Ends...)
	}
	return mapped(ids, func(id string) string { return strings.ToLower(lastPart(id[strings.LastIndexByte(id, ' ')+1:])) })
}

// mentionsAny reports whether one of the names occurs in a text in lower case.
func mentionsAny(text string, names []string) bool {
	// A provider can run an id into a number of its own.
	const unmistakable = 12
	return slices.ContainsFunc(names, func(name string) bool {
		return hasWord(text, name) || len(name) >= unmistakable && strings.Contains(text, name)
	})
}

// hasWord reports whether a word occurs in a text with no letter or digit next to it.
func hasWord(text, word string) bool {
	isBoundary := func(i int) bool {
		return i < 0 || i >= len(text) || isPunctuation(rune(text[i]))
	}
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		from += i
		if isBoundary(from-1) && isBoundary(from+len(word)) {
			return true
		}
	}
	return false
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// shortID keeps the end of a long path or URL, which says what it is and which.
func shortID(id string) string {
	const longPath = 5
	if short := AfterNamespace(id); short != id {
		return short
	}
	segments := strings.Split(strings.TrimPrefix(id, "https://"), "/")
	if len(segments) < longPath || strings.Contains(segments[0], ":") {
		return id
	}
	return strings.Join(segments[len(segments)-2:], "/")
}

// AfterNamespace drops the start of a path, as far as its last provider's namespace.
func AfterNamespace(id string) string {
	segments := strings.Split(id, "/")
	for i := len(segments) - 3; i > 0; i-- {
		if strings.EqualFold(segments[i], "providers") && strings.Contains(segments[i+1], ".") {
			return strings.Join(segments[i+2:], "/")
		}
	}
	return id
}
