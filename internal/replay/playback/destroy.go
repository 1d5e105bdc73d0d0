package playback

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// A Destroy is one resource's part of the recording, and how far a client has come in it.
type Destroy struct {
	// Sequences share one address, or there is only one.
	Sequences []*verdict.Sequence
	// Related are the destroys that its findings involve, or that stood in its way.
	Related []*Destroy

	// answers are its recorded exchanges in order, and writes those of them that changed something.
	answers, writes []*answer
	// start is when its first call was recorded. finish is when it was first known to be done, or 0.
	start, finish time.Duration
	// dependents are the destroys to which this one is related.
	dependents []*Destroy

	// The rest is the replay's, and guarded by the Cloud's lock.
	clock *clock
	// expected is set when the client will destroy it, ended when it has stopped, and completed if it then
	// said that all went well.
	expected, ended, completed bool
	generated                  bool // as in Client
	// begun is when the first request came, and active when the last did.
	begun, active time.Time
	anchor        anchor
	// written counts the writes up to the last one that was sent.
	written, refusals int
	// settled is the recorded time of the last answer given that showed the work to be over.
	settled time.Duration
	polled  bool
	served  []servedAt
	// answered is when, by its clock, the last answer was complete.
	answered time.Time
	doubts   []string
}

// An anchor ties a recorded time to a moment of the replay.
type anchor struct {
	recorded, skipped time.Duration
	real              time.Time
}

// A servedAt says when, by the replay's clock, the answer of a recorded time was given.
type servedAt struct {
	recorded time.Duration
	at       time.Time
}

// Main is the sequence that speaks for the destroy: the one that the client's error is tied to, or the last.
func (d *Destroy) Main() *verdict.Sequence {
	if i := slices.IndexFunc(d.Sequences, func(s *verdict.Sequence) bool { return s.Client.Failed != "" }); i >= 0 {
		return d.Sequences[i]
	}
	return d.Sequences[len(d.Sequences)-1]
}

// Calls returns what the recorded client sent while it destroyed the resource.
func (d *Destroy) Calls() (calls []*trace.Exchange) {
	for _, a := range d.answers {
		if !a.Probe && a.start >= d.start {
			calls = append(calls, a.Exchange)
		}
	}
	return calls
}

// WasRefreshed reports whether the recorded client read the resource before it began to destroy it.
func (d *Destroy) WasRefreshed() bool {
	return slices.ContainsFunc(d.answers, func(a *answer) bool { return !a.Probe && !a.request.Writes && a.start < d.start })
}

// The bounds of a shortened timeout. A client that polls every ten seconds needs the first.
const shortestTimeout, longestTimeout = 30 * time.Second, 80 * time.Second

// Timeout returns how long a client needs, with idle time skipped, to get as far as the recorded one did
// before it gave up waiting. It is 0 if the recorded client did not fail while it waited.
func (d *Destroy) Timeout() time.Duration {
	const margin, longestPause = 10 * time.Second, 20 * time.Second
	needed, previous := margin, d.start
	repeats, last := map[string]int{}, ""
	for _, a := range d.answers {
		if a.Probe || a.start < d.start {
			continue
		}
		last = a.request.key + a.meaning
		repeats[last]++
		if repeats[last] <= repeatsPerStage {
			needed += min(a.start-previous, longestPause)
		}
		previous = a.start
	}
	if !d.timedOut() && (d.failure() == "" || repeats[last] < repeatsPerStage) {
		return 0
	}
	return min(max(needed, shortestTimeout), longestTimeout).Round(time.Second)
}

func (d *Destroy) failure() trace.TerraformReason {
	if len(d.Sequences) == 0 { // it only keeps the time of a request that belongs to no destroy
		return ""
	}
	return d.Main().Client.Failed
}

func (d *Destroy) timedOut() bool {
	return d.failure() == trace.TimedOut || d.failure() == trace.Interrupted
}

// begin starts the destroy's time. What has passed since its blockers went counts towards it.
func (d *Destroy) begin(now time.Time) {
	at := d.start
	for _, b := range d.Related {
		if b.isWritten() && b.finish <= d.start {
			at = max(at, b.waited(now))
		}
	}
	d.begun = now
	d.setAnchor(at, now)
}

func (d *Destroy) setAnchor(recorded time.Duration, now time.Time) {
	d.anchor = anchor{recorded: recorded, skipped: d.clock.skipped(), real: now}
}

// waited is the recorded time that the client has reached by really waiting.
func (d *Destroy) waited(now time.Time) time.Duration {
	return d.anchor.recorded + now.Sub(d.anchor.real)
}

// position is the recorded time that the destroy has reached.
func (d *Destroy) position(now time.Time) time.Duration {
	return d.waited(now) + d.clock.skipped() - d.anchor.skipped
}

func (d *Destroy) skipTo(recorded time.Duration, now time.Time) {
	d.clock.skip(recorded-d.position(now), now)
}

// isWritten reports whether the resource went in the recording, and the client has sent all that it took.
func (d *Destroy) isWritten() bool { return d.finish > 0 && d.written == len(d.writes) }

// isRunningAfter reports whether its operation was seen running later than a recorded time.
func (d *Destroy) isRunningAfter(recorded time.Duration) bool {
	return slices.ContainsFunc(d.answers, func(a *answer) bool { return a.running && a.start > recorded })
}

// blockers are the related destroys that the client is expected to finish, and that the recorded one had
// sent by a recorded time.
func (d *Destroy) blockers(by time.Duration) (blockers []*Destroy) {
	for _, b := range d.Related {
		if b.expected && b.finish > 0 && b.writes[len(b.writes)-1].start < by {
			blockers = append(blockers, b)
		}
	}
	return blockers
}

// overtakes returns a destroy whose refusals this answer would cut short, because in the recording they
// came first. Holding the answer back makes a race a race again.
func (d *Destroy) overtakes(a *answer) *Destroy {
	if d.finish == 0 || !a.request.Writes && a.end < d.finish {
		return nil
	}
	for _, other := range d.dependents {
		refusals, later := 0, false
		for _, theirs := range other.answers {
			switch {
			case !theirs.request.Writes:
			case theirs.start >= a.end:
				later = true
			case theirs.refused:
				refusals++
			}
		}
		if later {
			refusals = min(refusals, repeatsPerStage)
		}
		if other.expected && !other.ended && other.refusals < refusals {
			return other
		}
	}
	return nil
}

func (d *Destroy) doubt(reason string) {
	if !slices.Contains(d.doubts, reason) {
		d.doubts = append(d.doubts, reason)
	}
}

// A clock runs ahead of real time by the idle time that was skipped. Destroys that bear on each other share
// one, so that they stay in order, and others are not made to look slow.
type clock struct{ skips []skip }

type skip struct {
	at    time.Time
	total time.Duration
}

func (c *clock) skipped() time.Duration {
	if len(c.skips) == 0 {
		return 0
	}
	return c.skips[len(c.skips)-1].total
}

func (c *clock) skip(by time.Duration, now time.Time) {
	if by > 0 {
		c.skips = append(c.skips, skip{now, c.skipped() + by})
	}
}

// read returns what the clock showed at a real time.
func (c *clock) read(at time.Time) time.Time {
	for _, s := range slices.Backward(c.skips) {
		if !s.at.After(at) {
			return at.Add(s.total)
		}
	}
	return at
}
