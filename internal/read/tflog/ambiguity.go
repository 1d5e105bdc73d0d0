package tflog

import (
	"slices"

	"github.com/deletetrace/deletetrace/trace"
)

// An ambiguity is a set of different requests whose responses could not be told apart. It is held until
// all are answered, because the choice does not matter if the answers say the same.
type ambiguity struct {
	waiting, answered []*call
	bytes             int
	// first sums up the first answer, and differs is set once another is unlike it.
	first   summary
	differs bool
}

// Past these limits an ambiguity is judged by the answers so far.
const (
	maxHeld      = 256
	maxHeldBytes = 4 << 20
	maxGuesses   = 32
)

// markAmbiguous puts a call in one ambiguity with its rivals, and with those that they were already in.
func markAmbiguous(c *call, rivals []*call) {
	if c.ambiguity == nil {
		c.ambiguity = &ambiguity{waiting: []*call{c}}
	}
	a := c.ambiguity
	for _, rival := range rivals {
		switch other := rival.ambiguity; other {
		case a:
		case nil:
			rival.ambiguity, a.waiting = a, append(a.waiting, rival)
		default:
			for _, member := range other.waiting {
				member.ambiguity, a.waiting = a, append(a.waiting, member)
			}
			a.differs = a.differs || other.differs
			for _, member := range other.answered {
				a.hold(member)
			}
		}
	}
}

// latest returns the answered calls that are still worth a second thought.
func (a *ambiguity) latest() []*call { return a.answered[max(0, len(a.answered)-maxGuesses):] }

func (a *ambiguity) hold(c *call) {
	s := summarise(&c.Response)
	if a.first == (summary{}) {
		a.first = s
	}
	a.differs = a.differs || s != a.first
	c.ambiguity, a.answered = a, append(a.answered, c)
	a.bytes += len(c.Response.Body.Text) + size(c.Exchange)
}

// settle hands on a call that waits no longer, or holds it back with its ambiguity.
func (p *pairer) settle(c *call) {
	a := c.ambiguity
	if a == nil {
		p.emit(c)
		return
	}
	a.hold(c)
	p.leave(a, c)
}

// resolve frees a call whose response fits no other.
func (p *pairer) resolve(c *call) {
	if a := c.ambiguity; a != nil {
		c.ambiguity = nil
		p.leave(a, c)
	}
}

// leave hands on an ambiguity's exchanges when the last call stops waiting.
func (p *pairer) leave(a *ambiguity, c *call) {
	a.waiting = slices.DeleteFunc(a.waiting, func(other *call) bool { return other == c })
	if len(a.waiting) > 0 && len(a.answered) < maxHeld && a.bytes < maxHeldBytes {
		return
	}
	for _, c := range a.answered {
		c.Uncertain = c.Uncertain || a.differs && c.Response.Status != 0
		p.emit(c)
	}
	a.answered, a.bytes = nil, 0
}

// A summary is what an answer says, apart from ids and times.
type summary struct {
	status int
	words  uint32
}

func summarise(response *trace.Response) summary {
	s := summary{status: response.Status, words: 1}
	for _, c := range []byte(response.Body.Text) {
		c |= 0x20
		if 'f' < c && c <= 'z' { // no hexadecimal digit
			s.words = 31*s.words + uint32(c)
		}
	}
	return s
}
