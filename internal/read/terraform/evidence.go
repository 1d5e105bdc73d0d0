package terraform

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// What each piece of evidence is worth. An id that is named after the subject may be a blocker's.
const (
	idInSubject = 10_000
	sameSummary = 2_000
	idInText    = 1_000
	idPart      = 100
	typeWord    = 10
	// Past maxCompared open actions, an error is compared only with those whose id it shows.
	maxCompared = 256
)

// A candidate is an open action, cut into the words that an error may show.
type candidate struct {
	*action
	resourceType       string
	idWords, typeWords []string
	// suits is its cloud's opinion of an error's wording, if it has one.
	suits func(errorText, resourceType string) int
}

type candidates struct {
	all []*candidate
	// byID holds them by the last word of their ids.
	byID map[string][]*candidate
}

func newCandidates(open []*action) candidates {
	list := candidates{byID: map[string][]*candidate{}}
	for _, a := range open {
		c := &candidate{action: a, resourceType: address.Type(a.resource.address), idWords: words(a.id)}
		c.typeWords = strings.Split(c.resourceType, "_")[1:]
		if _, end, shortened := strings.Cut(a.id, "..."); shortened {
			c.idWords = words(end)
			if len(c.idWords) > 1 {
				c.idWords = c.idWords[1:] // the first word after the cut is only part of one
			}
		}
		if own, _ := all.OfType(c.resourceType); own != nil && a.verb == destroy {
			c.suits = own.Logs.Suits
		}
		list.all = append(list.all, c)
		if len(c.idWords) > 0 {
			if last := c.idWords[len(c.idWords)-1]; len(list.byID[last]) < maxCompared {
				list.byID[last] = append(list.byID[last], c)
			}
		}
	}
	return list
}

// A rankedError is an error with the actions that it can belong to, the likeliest first.
type rankedError struct {
	*failure
	unspaced string
	ranking  []rank
}

type rank struct {
	action *action
	score  int
}

func (e *rankedError) best() int {
	if len(e.ranking) == 0 {
		return 0
	}
	return e.ranking[0].score
}

func (list candidates) rank(f *failure) *rankedError {
	ranked := &rankedError{failure: f, unspaced: withoutSpace(f.text)}
	e := newEvidence(ranked)
	compared := list.all
	if len(compared) > maxCompared {
		compared = nil
		for word := range e.inSubject {
			compared = append(compared, list.byID[word]...)
		}
	}
	for _, c := range compared {
		if score := e.score(c); score >= 0 {
			ranked.ranking = append(ranked.ranking, rank{c.action, score})
		}
	}
	slices.SortStableFunc(ranked.ranking, func(a, b rank) int { return b.score - a.score })
	return ranked
}

// An evidence is an error, cut into words as a candidate is.
type evidence struct {
	*rankedError
	inSubject, inText map[string]bool
	// hasSubject is set unless the whole text must stand for its subject.
	hasSubject bool
	// noun is the subject's letters before any id, with nothing between them.
	noun, id string
}

func newEvidence(f *rankedError) *evidence {
	subject := subjectOf(f.text)
	noun, _, _ := strings.Cut(head(subject, 200), "(")
	return &evidence{
		rankedError: f,
		inSubject:   wordSet(subject),
		inText:      wordSet(f.text),
		hasSubject:  subject != f.text,
		noun:        strings.Join(words(strings.ReplaceAll(strings.ReplaceAll(noun, "-", ""), "_", "")), ""),
		id:          bracketedID(f.text),
	}
}

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range words(text) {
		set[word] = true
	}
	return set
}

// score says how well the error fits the action. It is negative if it cannot be the action's.
func (e *evidence) score(c *candidate) int {
	if e.resourceType != "" && e.resourceType != c.resourceType {
		return -1
	}
	score, shown := 0, 0
	for _, word := range c.typeWords {
		if e.hasSubject && e.inSubject[word] || len(word) > 2 && strings.Contains(e.noun, word) {
			shown++
		}
	}
	if 2*shown >= len(c.typeWords) || shown > 0 && strings.Contains(e.noun, c.typeWords[len(c.typeWords)-1]) {
		score = max(1, typeWord*shown-(len(c.typeWords)-shown))
	}
	if c.suits != nil {
		suits := c.suits(e.text, c.resourceType)
		if suits < 0 {
			return -1
		}
		score += typeWord * suits
	}
	if e.hasSummaryOf(c.action) {
		score += sameSummary
	}
	if len(c.idWords) == 0 || c.verb != destroy {
		return score
	}
	last := c.idWords[len(c.idWords)-1]
	switch {
	case e.inSubject[last], shown > 0 && len(c.idWords) > 3 && strings.Contains(e.unspaced, c.id):
		score += idInSubject
	case e.isAnothers(c, shown > 0):
		return -1
	case e.inText[last]:
		score += idInText
	default:
		return score
	}
	for _, word := range c.idWords[max(0, len(c.idWords)-9):] {
		if e.inSubject[word] {
			score += idPart
		}
	}
	return score
}

// hasSummaryOf reports whether the log gave this error for the action, or gave none where a provider of its type did.
func (e *evidence) hasSummaryOf(a *action) bool {
	if a.summary == "" {
		return a.errored && e.resourceType != ""
	}
	return strings.HasPrefix(e.unspaced, withoutSpace(a.summary))
}

// isAnothers reports whether the subject names some other resource, unless its owner hid the name.
func (e *evidence) isAnothers(c *candidate, sameType bool) bool {
	hidden := anyof.Contains(strings.ToLower(e.id), "xx", "**", "..", "<", "redacted")
	if e.id == "" || hidden || anyof.Contains(c.id, e.id, "...") {
		return false
	}
	return !sameType || len(e.id) == len(c.id)
}
