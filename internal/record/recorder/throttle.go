package recorder

import "time"

const (
	// pauseFactor keeps repeated work, whose cost grows with the run, to about 2% of the time.
	pauseFactor = 50
	// longestPause lets a finding be told within half a minute, however large the run.
	longestPause = 10 * time.Second
)

// A throttle repeats work when something has changed, after a pause that grows with the last round's cost.
type throttle struct {
	changed bool
	due     time.Time
}

func (t *throttle) do(work func()) {
	start := time.Now()
	if !t.changed || start.Before(t.due) {
		return
	}
	t.changed = false
	work()
	t.due = time.Now().Add(min(pauseFactor*time.Since(start), longestPause))
}
