package playback

import (
	"slices"
	"time"
)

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
