// Package playback answers requests as a recorded cloud did. What a request gets depends on how far its
// resource's destroy has come, and on its blockers, and not on the order of the recording. It never dials.
package playback

import (
	"sync"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// RefusalCode is the error code of a request that the recording cannot answer.
const RefusalCode = "DeletetraceUnrecorded"

// A Cloud is a recording that answers requests. It is safe for concurrent use.
type Cloud struct {
	// Destroys are in the order of the recording.
	Destroys []*Destroy
	// Setups holds those of the clouds that can be replayed.
	Setups map[cloud.Name]cloud.ReplaySetup

	result         *verdict.Result
	answers        []*answer
	byKey, byRoute map[string][]*series
	// byResource finds a destroy by the key of its resource, or of its operation.
	byResource map[string]*Destroy
	began      time.Time

	mu sync.Mutex
	// changed is closed and replaced whenever a held answer may be free to go.
	changed    chan struct{}
	holdFor    time.Duration
	destroying bool
	progressed time.Time
	log        []*entry
	unrecorded []*Unrecorded
}

// A Client says what is known of the one that is served.
type Client struct {
	// Hold is the longest that an answer is held back for another destroy, which came first in the recording.
	Hold time.Duration
	// Generated is set when the replay chose its order and its timeouts, so that it gets no credit for either.
	Generated bool
}

// An Unrecorded is a request that was refused because the recording has no answer to it.
type Unrecorded struct {
	// Request is such as "GET experiments/demo". Why is empty if nothing like it was recorded.
	Request, Why string
	// Destroy is the one that it was about, or nil if that is not known.
	Destroy *Destroy
	// InRefresh is set if it came before Begin.
	InRefresh bool
	Count     int
}

// Begin ends the refresh, during which the cloud is as it was before any delete. The client is expected to
// destroy these resources, and those of one group bear on each other.
func (c *Cloud) Begin(groups [][]*Destroy, client Client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, group := range groups {
		shared := &clock{}
		for _, d := range group {
			d.expected, d.generated, d.clock = true, client.Generated, shared
		}
	}
	for _, ofRoute := range c.byRoute {
		for _, s := range ofRoute {
			s.boundTo = ""
		}
	}
	c.destroying, c.holdFor, c.progressed = true, client.Hold, time.Now()
}

// End tells the cloud that the client has stopped work on a destroy, and whether it called that complete.
func (c *Cloud) End(d *Destroy, completed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !d.ended {
		d.ended, d.completed, c.progressed = true, completed, time.Now()
		c.signal()
	}
}

// Idle returns how long it has been since the client last got any further in the recording.
func (c *Cloud) Idle() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.progressed)
}

// Overdue reports whether all that is left are hangs that have come back and outlasted their shortened
// timeouts, as they do where a provider has a limit of its own.
func (c *Cloud) Overdue() (overdue bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range c.Destroys {
		if d.expected && !d.ended {
			if timeout := d.Timeout(); timeout == 0 || d.begun.IsZero() || time.Since(d.begun) < timeout+slack || !d.progress().CaughtUp {
				return false
			}
			overdue = true
		}
	}
	return overdue
}

func (c *Cloud) signal() {
	close(c.changed)
	c.changed = make(chan struct{})
}
