package proxy

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/backlog"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// sweepEvery is how often open requests are looked at. One that two sweeps have seen is overdue.
	sweepEvery = 500 * time.Millisecond
	// settleWait lets the requests of a client that has just exited end as what they are: cancelled.
	settleWait   = 100 * time.Millisecond
	backlogBytes = 24 << 20
	stuckAfter   = 5 * time.Second
)

// A captureQueue numbers the exchanges, knows which are open, and hands them over.
type captureQueue struct {
	now     func() time.Time
	backlog *backlog.Queue[*capture]
	drops   func(*trace.Exchange) (request, reply bool)
	// reserved is what long bodies have taken of their budget.
	reserved atomic.Int64
	stop     chan struct{}
	sweeper  sync.WaitGroup

	mu     sync.Mutex
	lastID int
	byID   map[int]*capture
	closed bool
}

func newCaptureQueue(now func() time.Time, drops func(*trace.Exchange) (request, reply bool), onExchange func(*trace.Exchange)) *captureQueue {
	q := &captureQueue{now: now, drops: drops, byID: map[int]*capture{}, stop: make(chan struct{})}
	q.backlog = backlog.New(backlogBytes, func(c *capture) {
		if exchange := c.exchange(); exchange != nil {
			onExchange(exchange)
		}
	})
	q.sweeper.Go(q.sweep)
	return q
}

func (q *captureQueue) nextID() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lastID++
	return q.lastID
}

// open starts a capture. One that is not recorded has no ID, and is never handed over.
func (q *captureQueue) open(head trace.Request, bodyLength int64, record bool) *capture {
	c := &capture{queue: q, head: head, request: bodyCopy{announced: bodyLength}}
	q.mu.Lock()
	defer q.mu.Unlock()
	if record && !q.closed {
		q.lastID++
		c.id, c.start = q.lastID, q.now()
		q.byID[c.id] = c
	}
	return c
}

func (q *captureQueue) settle(c *capture) {
	if c.id == 0 {
		return
	}
	// It stays open until it is queued, so that close cannot miss it.
	if !q.backlog.Put(c, c.size()) {
		c.mu.Lock()
		c.release()
		c.mu.Unlock()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.byID, c.id)
}

func (q *captureQueue) stillOpen() []*capture {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.SortedFunc(maps.Values(q.byID), func(a, b *capture) int { return cmp.Compare(a.id, b.id) })
}

// sweep hands over requests that are overdue, so that a hang shows while it lasts and survives a kill.
func (q *captureQueue) sweep() {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-q.stop:
			return
		case <-ticker.C:
		}
		for _, c := range q.stillOpen() {
			c.sweeps++
			if c.sweeps == 2 {
				q.backlog.Put(c, c.size())
			}
		}
	}
}

func (q *captureQueue) close() {
	q.mu.Lock()
	closed := q.closed
	q.closed = true
	q.mu.Unlock()
	if closed {
		return
	}
	close(q.stop)
	q.sweeper.Wait()
	q.awaitSettled()
	for _, c := range q.stillOpen() {
		c.finish(trace.Unanswered, nil)
	}
	q.awaitSettled() // those that were already on their way into the queue
	q.backlog.Close(stuckAfter)
}

func (q *captureQueue) awaitSettled() {
	for deadline := time.Now().Add(settleWait); len(q.stillOpen()) > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}
