package redact

import (
	"math/bits"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// shortestEcho is the length below which a value would be found in messages by chance.
	shortestEcho = 6
	// longestHashed is how much of a value is compared.
	longestHashed = 63
	// generation is how many values of one kind are remembered at least.
	generation = 1 << 16
)

// A memory holds hashes of the values that a run's redaction has masked, to find them again in messages:
// "'hunter22' is not a valid password".
type memory struct {
	// key tells this memory's notes from those of other runs, and from those made before it last forgot something.
	key atomic.Uint64

	mu sync.RWMutex
	// byFate keeps the kinds apart, so that a flood of plain values cannot push a credential out.
	byFate [fates]valueSet
}

// A fate is what became of a value.
type fate uint8

const (
	wasTagged fate = iota
	wasSecret
	// wasMasked may well be a name, which a message needs if wasKept shows that it is one.
	wasMasked
	wasKept
	fates
)

func newMemory() *memory {
	m := new(memory)
	m.key.Store(rand.Uint64())
	return m
}

// A valueSet forgets its older half when it is full.
type valueSet [2]struct {
	// lengths has, by the hash of a value's start, a bit for each length that is hashed.
	lengths map[key]uint64
	// values has each one's whole length.
	values map[key]int
}

// noted holds what was added last, since polling repeats the same values.
var noted memo

// note adds a value, unless that has just been done.
func (m *memory) note(text string, f fate) {
	if len(text) < shortestEcho {
		return
	}
	noted.get(key(m.key.Load()).with(uint64(f)).and(keyOf(text)), func() answer {
		switch f {
		case wasSecret:
			m.addSecret(text)
		case wasMasked:
			if len(text) >= 8 && !isID(text) && m.add(text, wasMasked) && text[0] == '{' {
				m.addPieces(text, false)
			}
		default:
			m.add(text, f)
		}
		return 0
	})
}

// add reports whether the value was worth remembering.
func (m *memory) add(text string, f fate) bool {
	// Ordinary words would be found in messages by chance, and hide nothing there.
	if f != wasKept && f != wasTagged && (len(text) < 16 && words.Phrase(text) || isTimestamp(text) || strings.Contains(text, trace.Mask)) {
		return false
	}
	hashed := text[:min(len(text), longestHashed)]
	hash := keyOf(hashed)
	m.mu.Lock()
	defer m.mu.Unlock()
	set := &m.byFate[f]
	if set[0].values == nil || len(set[0].values) >= generation {
		m.key.Store(rand.Uint64())
		set[1] = set[0]
		set[0].lengths, set[0].values = map[key]uint64{}, map[key]int{}
	}
	set[0].values[hash] = max(set[0].values[hash], len(text))
	if f != wasKept {
		set[0].lengths[keyOf(text[:shortestEcho])] |= 1 << len(hashed)
	}
	return true
}

// kept notes a value that stays as an identifier.
func (m *memory) kept(text string) { m.note(text, wasKept) }

// tag returns the tag for an identifier that may be a secret, and notes it.
func (m *memory) tag(text string) string {
	m.note(text, wasTagged)
	return tagged(text, processKey())
}

// masked notes a value that was removed.
func (m *memory) masked(text string, secret bool) {
	if secret {
		m.note(text, wasSecret)
	} else {
		m.note(text, wasMasked)
	}
}

// addSecret allows for a message that quotes the secret escaped, or only a part of a script or a document.
func (m *memory) addSecret(text string) {
	if !m.add(text, wasSecret) || len(text) > 1<<12 || consistsOf(text, wordByte) {
		return
	}
	if len(text) < 256 {
		m.add(url.QueryEscape(text), wasSecret)
	}
	if has(text, delimiter) || strings.Contains(text, ";") {
		m.addPieces(text, true)
	}
}

// addPieces notes the longer words of a text that are not ordinary. Outside a secret, those with hyphens are names.
func (m *memory) addPieces(text string, secret bool) {
	text = text[:min(len(text), 1<<12)]
	for start, end := nextPiece(text, 0); start < end; start, end = nextPiece(text, end) {
		if piece := text[start:end]; len(piece) >= 8 && has(piece, letter) && (secret || consistsOf(piece, alphanumeric)) && !words.Phrase(piece) {
			m.add(piece, wasMasked)
		}
	}
}

// find returns the length of the longest value of the set that text starts with, or 0.
func (s *valueSet) find(text string, start key) int {
	for _, half := range s {
		for lengths := half.lengths[start]; lengths != 0; {
			length := bits.Len64(lengths) - 1
			lengths &^= 1 << length
			if length <= len(text) {
				if whole := half.values[keyOf(text[:length])]; whole > 0 {
					return min(whole, len(text))
				}
			}
		}
	}
	return 0
}

func (s *valueSet) has(text string) bool {
	hash := keyOf(text[:min(len(text), longestHashed)])
	return s[0].values[hash] == len(text) || s[1].values[hash] == len(text)
}

// mask removes from a message every value that was masked before.
func (m *memory) mask(message string) string { return m.replace(message, wasMasked) }

// replace removes the values whose fate is at most last.
func (m *memory) replace(message string, last fate) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	s := splicer{text: message}
	for i := 0; i+shortestEcho <= len(message); i++ {
		start := keyOf(message[i : i+shortestEcho])
		for f := range last + 1 {
			if f != wasSecret && i > 0 && is(message[i-1], alphanumeric) {
				continue
			}
			end := i + m.byFate[f].find(message[i:], start)
			if end == i || !m.hides(f, message, i, end) {
				continue
			}
			if f == wasTagged {
				s.replace(i, end, tagged(message[i:end], processKey()))
			} else {
				s.replace(i, end, trace.Mask)
			}
			i = end - 1
			break
		}
	}
	return s.result()
}

// hides reports whether a value that was found in a message has to go. Only a long secret goes from inside a
// longer word, and a value that is not known for a secret stays where it is an identifier, or part of one.
func (m *memory) hides(f fate, message string, start, end int) bool {
	bordersOn := func(class byteClass) bool {
		return start > 0 && is(message[start-1], class) || end < len(message) && is(message[end], class)
	}
	value := message[start:end]
	inLongerID := func() bool {
		from := strings.LastIndexAny(message[max(0, start-512):start], " \t\n\"'([") + 1 + max(0, start-512)
		word := message[from:until(message, end, delimiter)]
		return len(word) > len(value) && isID(word)
	}
	switch {
	case f == wasTagged:
		// A name can look like a key in one field. A tag for it would make its resource's id another's.
		return !bordersOn(alphanumeric) && (!m.byFate[wasKept].has(value) || !inLongerID())
	case f == wasSecret && end-start >= 8:
		return !isID(value)
	case bordersOn(wordByte) || m.byFate[wasKept].has(value):
		return false
	}
	return !isID(value) && !inLongerID()
}
