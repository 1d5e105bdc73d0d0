package playback

import (
	"maps"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// An entry is one exchange of the replay.
type entry struct {
	*trace.Exchange
	unrecorded, inRefresh bool
}

// An Outcome is what a client did, as of one moment.
type Outcome struct {
	// Exchanges are in order of start, by clocks that count the skipped time. They include what the recording's
	// probes saw at the same stage, and the earlier reads that its verdict rests on.
	Exchanges []*trace.Exchange
	// Refused holds the IDs of the exchanges that the recording could not answer.
	Refused    map[int]bool
	Unrecorded []Unrecorded
	Progress   map[*Destroy]Progress
}

// Progress is how far a client came in one destroy.
type Progress struct {
	// First and Last span its exchanges, by its clock. They are zero if there were none.
	First, Last time.Time
	// Written is set when the client sent the last write that the recording accepted.
	Written bool
	// CaughtUp is set when it got as far as the recorded client.
	CaughtUp bool
	// AsRecorded is set when it got the same answers as the recorded client, and ended as that did.
	AsRecorded bool
	// Doubts are reasons why the recorded answers may not be those that the cloud would have given.
	Doubts []string
}

// Time returns what a destroy's clock showed at a real time.
func (c *Cloud) Time(d *Destroy, at time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return d.clock.read(at)
}

// Outcome returns what has happened so far.
func (c *Cloud) Outcome() *Outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := &Outcome{Refused: map[int]bool{}, Progress: map[*Destroy]Progress{}}
	var entries []entry
	for _, e := range c.log {
		// A refresh that failed is the replay's trouble, and no part of the destroy.
		if e.unrecorded && e.inRefresh {
			continue
		}
		x := *e.Exchange
		if x.Response.Status == 0 && x.Failure == trace.NoFailure {
			x.Failure = trace.Unanswered
		}
		entries = append(entries, entry{Exchange: &x, unrecorded: e.unrecorded})
	}
	added := map[*answer]bool{}
	add := func(a *answer, start time.Time, probe bool) {
		if !added[a] {
			added[a] = true
			x := *a.Exchange
			x.Start, x.End, x.Probe = start, start, probe
			entries = append(entries, entry{Exchange: &x})
		}
	}
	for _, d := range c.Destroys {
		if !d.expected {
			continue
		}
		o.Progress[d] = d.progress()
		var context []*answer
		for _, s := range d.Sequences {
			for _, n := range s.Context {
				context = append(context, c.answers[n-1])
			}
		}
		for _, a := range slices.Concat(d.answers, context) {
			if at, ok := d.probeTime(a); ok && d.isEvidence(a) {
				add(a, at, true)
			}
		}
		for _, a := range context {
			if !a.served && !a.Probe && !a.request.Writes && a.start < d.start {
				add(a, c.began.Add((a.start-d.start)/time.Millisecond), false)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.Start.Compare(b.Start) })
	for i, e := range entries {
		e.ID = i + 1
		o.Exchanges = append(o.Exchanges, e.Exchange)
		o.Refused[e.ID] = e.unrecorded
	}
	for _, u := range c.unrecorded {
		o.Unrecorded = append(o.Unrecorded, *u)
	}
	return o
}

func (d *Destroy) progress() Progress {
	p := Progress{Written: len(d.writes) > 0 && d.written == len(d.writes), Doubts: slices.Clone(d.doubts)}
	reached, recorded := map[string]bool{}, map[string]bool{}
	var last *answer
	for _, a := range d.answers {
		if a.start < d.start {
			continue
		}
		if a.served {
			reached[a.request.key+a.meaning] = true
		}
		if !a.Probe && a.Response.Status != 0 {
			last, recorded[a.request.key+a.meaning] = a, true
		}
	}
	p.CaughtUp = last == nil || reached[last.request.key+last.meaning]
	p.AsRecorded = maps.Equal(reached, recorded) && d.completed == (d.failure() == "")
	if len(d.served) > 0 {
		p.First, p.Last = d.served[0].at, d.answered
	}
	if i := slices.IndexFunc(d.writes[:d.written], func(w *answer) bool { return !w.served }); i >= 0 {
		w := d.writes[i]
		p.Doubts = append(p.Doubts, "the client left out "+w.request.title(w.Exchange)+", without which the cloud may have answered otherwise")
	}
	return p
}

// isEvidence reports whether a recorded answer belongs in the replay's verdict, though the client did not ask
// for it. How an operation ended always does. What probes read of the resource does not once the client has
// stopped failing: a service's fault that it copes with is what a patch is for.
func (d *Destroy) isEvidence(a *answer) bool {
	if a.running || a.settles {
		return a.Probe || !d.polled
	}
	return a.Probe && (!d.completed || d.failure() == "")
}

// probeTime returns when a probe for a recorded answer would have been sent in the replay: as long after the answer before
// it as it was then, and before the next.
func (d *Destroy) probeTime(probe *answer) (at time.Time, ok bool) {
	if d.writesBefore(probe) > d.written {
		return at, false
	}
	for _, m := range d.served {
		if m.recorded > probe.start {
			if latest := m.at.Add(-time.Microsecond); at.After(latest) {
				at = latest
			}
			break
		}
		at, ok = m.at.Add(probe.start-m.recorded+time.Microsecond), true
	}
	return at, ok
}
