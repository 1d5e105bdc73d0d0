// Package cassette reads the HTTP recordings of test suites: go-vcr, vcrpy, Ruby VCR and Azure's
// test proxy.
package cassette

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// maxSize is the largest cassette that is read. Unlike a log or HAR, one in YAML is held in memory.
const maxSize = 64 << 20

var (
	errTooBig = fmt.Errorf("this cassette is larger than the limit of %d MiB; split it by test", maxSize>>20)
	errEmpty  = errors.New("this cassette holds no requests; record the test again")
)

// listKeys are the names that recorders give their list of interactions.
var listKeys = []string{"interactions", "http_interactions", "Entries"}

// A node is a value of a YAML or JSON document. One that is missing is empty.
type node interface {
	// get returns the member of a mapping.
	get(key string) node
	// each calls visit with the members of a mapping, or the items of a list.
	each(visit func(key string, value node))
	// text returns a scalar's content, and false for anything else.
	text() (string, bool)
	// json returns an object or array that a JSON cassette holds in place of a body.
	json() string
}

// A parser hands over a document's interactions. It returns what it has read beyond the document, or a
// damage if it could not reach the end.
type parser func(r io.Reader, visit func(node)) (rest []byte, err error)

// A damage ends the sentence "The cassette ...". It never quotes the file, which can hold secrets.
type damage string

func (d damage) Error() string { return "this cassette " + string(d) + "; copy or record it again" }

const cutShort damage = "is cut short"

// ScanYAML hands each interaction of a YAML cassette to each. r starts at the line of the top-level
// key that holds them. Unless the cassette is damaged, rest holds what was read beyond it, and is not nil.
func ScanYAML(r io.Reader, each func(*trace.Exchange)) (run trace.Run, rest []byte, err error) {
	return scan(r, parseYAML, each)
}

// ScanJSON is ScanYAML for a JSON cassette.
func ScanJSON(r io.Reader, each func(*trace.Exchange)) (run trace.Run, rest []byte, err error) {
	return scan(r, parseJSON, each)
}

func scan(r io.Reader, parse parser, each func(*trace.Exchange)) (run trace.Run, rest []byte, err error) {
	var latest time.Time
	var count, incomplete int
	run.Clock = trace.NoClock
	limited := &io.LimitedReader{R: r, N: maxSize + 1}
	rest, err = parse(limited, func(interaction node) {
		e, format := exchangeOf(interaction)
		if e.Request.Method == "" || e.Request.URL == "" || e.Response.Status <= 0 {
			incomplete++
			return
		}
		count++
		e.ID, run.Format = count, format
		// Some recorders remove all times, and some replace them with a constant.
		if !e.Start.IsZero() {
			if !latest.IsZero() && !e.Start.Equal(latest) {
				run.Clock = trace.RoughClock
			}
			latest = e.Start
		}
		each(e)
	})
	harm, damaged := errors.AsType[damage](err)
	switch {
	case limited.N == 0:
		return trace.Run{}, nil, errTooBig
	case err != nil && (!damaged || count == 0):
		return trace.Run{}, nil, err
	case count == 0 && incomplete > 0:
		return trace.Run{}, nil, damage("holds no request with its response")
	case count == 0:
		return trace.Run{}, nil, errEmpty
	case damaged:
		run.Notes = append(run.Notes, fmt.Sprintf("The cassette %s; nothing after interaction %d could be read.", string(harm), count))
	case incomplete > 0:
		run.Notes = append(run.Notes, fmt.Sprintf("Interactions that are cut, or lack a request or a response, were left out: %d.", incomplete))
	}
	run.Gaps = len(run.Notes) > 0
	return run, rest, nil
}
