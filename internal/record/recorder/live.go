package recorder

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/backlog"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	liveBacklog = 32 << 20
	// liveStuck is far more than the verdict on a million exchanges takes.
	liveStuck = time.Minute
	// headerSize is about what an exchange takes apart from its bodies.
	headerSize = 2 << 10
)

// live analyses the run as it happens. All work on the analyzer is a job in its queue. Once a job is lost,
// the analyzer has seen only part of the run, and says no more.
type live struct {
	jobs   *backlog.Queue[func()]
	giveUp func()
	missed atomic.Bool

	// These belong to the jobs.
	analyzer *analyze.Analyzer
	throttle throttle
	alerts   alerts
}

func newLive(o Options) *live {
	l := &live{analyzer: analyze.New(), alerts: alerts{o.OnDelete, o.OnFinding, map[alertKey]bool{}}}
	l.giveUp = sync.OnceFunc(func() {
		o.Warn("live analysis has stopped; the recording goes on, and the verdict will come from it")
	})
	l.jobs = backlog.New(liveBacklog, func(job func()) {
		if !l.broken() {
			job()
		}
	})
	return l
}

func (l *live) broken() bool { return l.missed.Load() || l.jobs.Lost() > 0 }

// add takes nil for an exchange that could not be redacted.
func (l *live) add(x *trace.Exchange) {
	if x == nil {
		l.missed.Store(true)
	}
	if l.broken() {
		return
	}
	l.jobs.Put(func() {
		l.analyzer.Add(x)
		l.throttle.changed = true
	}, headerSize+len(x.Request.Body.Text)+len(x.Response.Body.Text))
}

// refresh asks for what is new to be told.
func (l *live) refresh(run redact.Run, changed bool) {
	if l.broken() {
		l.giveUp()
		return
	}
	if l.alerts.onDelete == nil && l.alerts.onFinding == nil {
		return
	}
	l.jobs.Put(func() {
		l.throttle.changed = l.throttle.changed || changed
		l.throttle.do(func() { l.alerts.tell(l.analyzer.Result(run.Trace())) })
	}, jobSize)
}

// judge returns the verdict so far, or nil if the analyzer has stopped. What is new in it is told at once.
func (l *live) judge(ctx context.Context, run redact.Run) *verdict.Result {
	judged := make(chan *verdict.Result, 1)
	l.jobs.Put(func() {
		result := l.analyzer.Result(run.Trace())
		l.throttle.changed = false
		l.alerts.tell(result)
		judged <- result
	}, jobSize)
	for !l.broken() && ctx.Err() == nil {
		select {
		case result := <-judged:
			return result
		case <-time.After(refreshEvery):
		}
	}
	return nil
}

// finish returns the verdict, or nil if the analyzer has not seen the whole run.
func (l *live) finish(run redact.Run) *verdict.Result {
	ctx, cancel := context.WithTimeout(context.Background(), liveStuck)
	defer cancel()
	defer l.jobs.Close(refreshEvery) // Nothing is left to wait for.
	return l.judge(ctx, run)
}
