package redact

import (
	"net/url"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// shortestEcho is the length below which a value would be found in messages by chance.
const shortestEcho = 6

// echoes finds the request's masked values in the reply's messages: "'hunter22' is not a valid password".
type echoes struct {
	sent []echo
	// The index is built for the first message, which most exchanges do not have.
	anywhere map[string]bool  // by value: whether it goes even from inside a longer word
	lengths  map[string][]int // by the value's start, longest first
}

type echo struct {
	text string
	// secret is set for a known credential. Other values may well be words or names that the message needs.
	secret bool
}

func (e *echoes) add(text string, secret bool) {
	if len(text) >= shortestEcho {
		e.sent = append(e.sent, echo{text, secret})
	}
}

func (e *echoes) index(path string) {
	e.anywhere, e.lengths = map[string]bool{}, map[string][]int{}
	segments := map[string]bool{}
	for segment := range strings.SplitSeq(path, "/") {
		segments[trace.UnescapeQuery(segment)] = true
	}
	for _, sent := range e.sent {
		couldBeWords := len(sent.text) < 8 || len(sent.text) < 16 && all(sent.text, letter|space)
		if couldBeWords && !sent.secret || segments[sent.text] || isResourceID(sent.text) || strings.Contains(sent.text, trace.Mask) {
			continue
		}
		for _, text := range [...]string{sent.text, url.QueryEscape(sent.text)} {
			e.anywhere[text] = e.anywhere[text] || sent.secret && !couldBeWords
			start := text[:shortestEcho]
			if at, found := slices.BinarySearchFunc(e.lengths[start], len(text), func(a, b int) int { return b - a }); !found {
				e.lengths[start] = slices.Insert(e.lengths[start], at, len(text))
			}
		}
	}
}

// mask removes the echoes from a message. The segments of the request's path are no secrets.
func (e *echoes) mask(message, path string) string {
	if len(e.sent) == 0 {
		return message
	}
	if e.anywhere == nil {
		e.index(path)
	}
	s := splicer{text: message}
	for i := 0; i+shortestEcho <= len(message); i++ {
		for _, length := range e.lengths[message[i:i+shortestEcho]] {
			end := min(i+length, len(message))
			if anywhere, sent := e.anywhere[message[i:end]]; sent && (anywhere || standsAlone(message, i, end)) {
				s.replace(i, end, trace.Mask)
				i = end - 1
				break
			}
		}
	}
	return s.result()
}

// standsAlone reports whether text[start:end] is not just a part of a longer word or id.
func standsAlone(text string, start, end int) bool {
	return (start == 0 || !is(text[start-1], tokenByte)) && (end == len(text) || !is(text[end], tokenByte))
}
