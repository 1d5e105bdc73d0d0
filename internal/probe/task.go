package probe

import (
	"cmp"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	minInterval  = 2 * time.Second
	exitInterval = 5 * time.Second
)

// A taskID is the same for a job in one verdict and the next.
type taskID struct {
	resource string
	// stage is a question's.
	stage cloud.Stage
	// deleteID is the exchange of the delete that a confirmation follows, and operation is set while it polls.
	deleteID  int32
	operation bool
}

// A task is what has been done for a job so far.
type task struct {
	name string
	// host is where its last read went.
	host string
	// created is when it was first planned. began and last are the start and end of its latest run.
	created, began, last time.Time
	// change is the Prober's count of changes after that run. It waits for a verdict that has seen as many.
	change int
	// retry is set when that run lacked an answer that another may get.
	running, abandoned, retry bool

	// The rest belongs to whoever runs it.
	reads map[string]*readHistory
	sent  int
}

// A readHistory is what became of one request, however often it was sent.
type readHistory struct {
	failures int
	// Either of these ends it: why it was given up, or the answer that its resource is gone.
	err    error
	absent *trace.Exchange
}

func (p *Prober) taskFor(s *verdict.Sequence, id taskID) *task {
	t := p.tasks[id]
	if t == nil {
		t = &task{name: cmp.Or(s.Short, s.Address), created: time.Now(), reads: map[string]*readHistory{}}
		p.tasks[id] = t
	}
	return t
}

// interval starts short, for what ends soon, and grows with the time that has passed.
func interval(passed, longest time.Duration, exited bool) time.Duration {
	if exited {
		longest = exitInterval
	}
	return min(max(passed/2, minInterval), longest)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
