package playback

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// A request is what was asked, in the terms in which recorded and live ones are compared.
type request struct {
	cloud.ReplayRequest
	call cloud.Call
	// key is equal for requests with the same route and arguments, and resources for those about the same resources.
	key, resources string
	// partial is set when the recording lacks the body, and so some arguments.
	partial bool
}

func describe(x *trace.Exchange) *request {
	// An answer can change what a resource is called, and a live request has none yet.
	asked := &trace.Exchange{Request: x.Request, Operation: x.Operation}
	r := &request{call: all.Translate(asked), partial: !x.Request.Body.Whole()}
	describe := all.Named(r.call.API.Cloud).Replay.Describe
	if describe == nil {
		describe = httpapi.Describe
	}
	r.ReplayRequest = describe(asked)
	parts := []string{r.Route}
	for _, name := range slices.Sorted(maps.Keys(r.Arguments)) {
		parts = append(parts, name, r.Arguments[name])
	}
	var keys []string
	for _, e := range r.call.Events {
		keys = append(keys, e.Resource.Key)
	}
	slices.Sort(keys)
	r.key, r.resources = strings.Join(parts, "\x00"), strings.Join(keys, "")
	return r
}

func isMasked(text string) bool { return strings.Contains(text, trace.Mask) }

// fit scores how well a recorded request stands for a live one, from 1. It is 0 if it cannot.
//
// A generated state lacks the user's settings, so a request about the same resources may leave arguments out
// or change them, and a read may ask for more detail. A write that adds an argument, or switches one on, asks for
// something that was never tried.
func (recorded *request) fit(live *request, isRecorded func(word string) bool) int {
	sameResources := recorded.resources == live.resources
	score := 1 + len(live.Arguments)
	for name, value := range live.Arguments {
		was, had := recorded.Arguments[name]
		switch {
		case value == was:
			score += 2
		case isMasked(was), sameResources && !live.Writes && standsFor(was, value, isRecorded):
			score++
		case sameResources && (value == "false" || value == "0" || !had && recorded.partial):
		case sameResources && live.resources != "" && live.Writes && had && value != "true":
		case sameResources && live.resources != "" && !live.Writes && !had && !isPageToken(name):
		default:
			return 0
		}
	}
	// A read lacks part of an identifier if the answer that held it was masked.
	lacksPart := !live.Writes && live.resources == "" && len(live.Arguments) > 0
	for name := range recorded.Arguments {
		if _, has := live.Arguments[name]; !has {
			if !sameResources && !lacksPart {
				return 0
			}
			score = max(score-1, 1)
		}
	}
	return score
}

// standsFor reports whether a report may have put one value in place of the other. It takes the words that a
// provider has built in, such as a filter's, for names. Their stand-ins keep their shape, and the words
// themselves are then nowhere in the report.
func standsFor(recorded, live string, isRecorded func(word string) bool) bool {
	shape := func(r rune) rune {
		if unicode.IsLetter(r) {
			return 'a'
		}
		return r
	}
	if strings.Map(shape, recorded) != strings.Map(shape, live) {
		return false
	}
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' }
	return slices.EqualFunc(strings.FieldsFunc(recorded, isBreak), strings.FieldsFunc(live, isBreak), func(was, word string) bool {
		// A part with a digit is an id, or part of one.
		keepsIDs := slices.EqualFunc(strings.Split(was, "-"), strings.Split(word, "-"), func(a, b string) bool {
			return a == b || !strings.ContainsAny(b, "0123456789")
		})
		return was == word || keepsIDs && !isRecorded(word)
	})
}

func (c *Cloud) isRecorded(word string) bool {
	return slices.ContainsFunc(c.answers, func(a *answer) bool {
		return strings.Contains(a.request.key, word) || strings.Contains(a.Response.Body.Text, word)
	})
}

// find returns the series that answers a live request, or nil.
func (c *Cloud) find(live *request) *series {
	candidates := c.byKey[live.key]
	if candidates == nil {
		best := 1
		for _, s := range c.byRoute[live.Route] {
			switch score := s.request.fit(live, c.isRecorded); {
			case score > best:
				best, candidates = score, []*series{s}
			case score == best:
				candidates = append(candidates, s)
			}
		}
	}
	var found *series
	for _, s := range candidates {
		if found == nil || s.suitsBetter(found, live) {
			found = s
		}
	}
	if found != nil {
		found.boundTo = live.key
	}
	return found
}

// suitsBetter chooses between series that fit alike. Otherwise the one that was recorded first wins.
func (s *series) suitsBetter(other *series, live *request) bool {
	isFree := func(s *series) bool { return s.boundTo == "" || s.boundTo == live.key }
	isAwaited := func(s *series) bool { return s.owner.expected && !s.owner.ended }
	switch {
	case isFree(s) != isFree(other):
		return isFree(s)
	case isAwaited(s) != isAwaited(other):
		return isAwaited(s)
	case live.Writes:
		return other.used && !s.used
	}
	return s.owner.active.After(other.owner.active)
}
