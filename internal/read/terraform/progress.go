package terraform

import (
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/address"
)

// A progress is a line such as "cloud_network.main: Destroying... [id=net-1]", or a heading of the plan.
type progress struct {
	address, id       string
	verb              verb
	phase             phase
	seconds           float64
	deposed, replaced bool
	// logged is set if it comes from the log and not the console.
	logged bool
}

type phase uint8

const (
	began phase = iota
	continued
	completed
	errored
)

var phrases = [...]struct {
	words string
	verb  verb
	phase phase
}{
	{"Still destroying...", destroy, continued},
	{"Refreshing state...", refresh, began},
	{"Destroying...", destroy, began},
	{"Destruction complete", destroy, completed},
	{"Destruction errored", destroy, errored},
	{"Creating...", create, began},
	{"Still creating...", create, continued},
	{"Creation complete", create, completed},
	{"Creation errored", create, errored},
	{"Modifying...", update, began},
	{"Still modifying...", update, continued},
	{"Modifications complete", update, completed},
	{"Modifications errored", update, errored},
}

// cutAddress reads an address from the start of text. It turns the index of Terraform 0.11, name.0, into
// today's name[0].
func cutAddress(text string) (addr, rest string, ok bool) {
	n := address.Len(text)
	addr, rest = text[:n], text[n:]
	if index, dotted := strings.CutPrefix(rest, "."); dotted && n > 0 {
		if after := strings.TrimLeft(index, "0123456789"); after != index {
			addr, rest = addr+"["+index[:len(index)-len(after)]+"]", after
		}
	}
	return addr, rest, n > 0
}

// findAddress also looks behind a prefix of a kind that logline does not know. It gives up at anything that
// suggests a plan's value.
func findAddress(text string) (prefix, addr, rest string) {
	const maxWords = 16
	at := 0
	for range maxWords {
		if addr, rest, ok := cutAddress(text[at:]); ok {
			return text[:at], addr, rest
		}
		word, _, more := strings.Cut(text[at:], " ")
		if !more || word == "=" {
			break
		}
		at += len(word) + 1
	}
	return "", "", ""
}

// readProgress reads what follows an address.
func readProgress(addr, rest string) (progress, bool) {
	rest, current := strings.CutPrefix(rest, ": ")
	if !current {
		var object string
		object, rest, _ = strings.Cut(rest, ": ")
		if !strings.Contains(object, "deposed") {
			return progress{}, false
		}
	}
	for i := range phrases {
		phrase := &phrases[i]
		if tail, ok := strings.CutPrefix(rest, phrase.words); ok {
			p := progress{address: addr, verb: phrase.verb, phase: phrase.phase, deposed: !current}
			p.readTail(tail)
			return p, true
		}
	}
	return progress{}, false
}

// readTail reads "after 1s", and "[id=ID, 10s elapsed]" or Terraform 0.11's "(ID: ID)".
func (p *progress) readTail(tail string) {
	if took, ok := strings.CutPrefix(tail, " after "); ok {
		took, tail, _ = strings.Cut(took, " ")
		p.seconds = seconds(took)
	}
	closing := "]"
	_, id, ok := strings.Cut(tail, "[id=")
	if !ok {
		_, id, _ = strings.Cut(tail, "(ID: ")
		closing = ")"
	}
	if p.phase == continued {
		if before, _, ok := strings.Cut(tail, " elapsed"); ok {
			p.seconds = seconds(before[strings.LastIndexAny(before, " [(")+1:])
			id, _, _ = strings.Cut(id, " elapsed")
			closing = ", "
		}
	}
	if n := strings.LastIndex(id, closing); 0 <= n && n <= maxID {
		p.id = id[:n]
	}
}

func seconds(text string) float64 {
	d, _ := time.ParseDuration(text)
	return max(d, 0).Seconds()
}
