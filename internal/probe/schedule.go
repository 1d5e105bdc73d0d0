package probe

import (
	"context"
	"sync"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// refresh replaces the jobs with those of a new verdict, if one is due.
func (p *Prober) refresh(ctx context.Context) {
	defer p.recoverFault()
	p.mu.Lock()
	began, changes := time.Now(), p.changes
	due := changes != p.judged && (!began.Before(p.nextVerdict) || !p.deadline.IsZero())
	p.mu.Unlock()
	if !due {
		return
	}
	result := p.options.Judge(ctx)
	if ctx.Err() != nil {
		return
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.jobs, p.judged = nil, changes
	if result == nil {
		p.notes.skip(errNoVerdict, "some deletes")
	} else {
		p.plan(result)
	}
	p.nextVerdict = began.Add(pauseFactor * time.Since(began))
}

func (p *Prober) plan(result *verdict.Result) {
	subjects := sync.OnceValue(func() (subjects []*cloud.Subject) {
		for _, r := range result.Resources {
			subjects = append(subjects, &r.Subject)
		}
		return subjects
	})
	for _, s := range result.Sequences {
		if s.Contents > 0 || s.Target.Sequence != s && s.Target.Sequence != nil {
			continue
		}
		if q := p.planQuestion(result, s, subjects); q != nil {
			p.jobs = append(p.jobs, q)
		}
		if c := p.planConfirmation(result, s); c != nil {
			p.jobs = append(p.jobs, c)
		}
	}
}

// startNext starts the most pressing job whose turn has come: an urgent one, and of those the one that has
// gone longest without, so that none starves.
func (p *Prober) startNext(ctx context.Context) {
	defer p.recoverFault()
	p.mu.Lock()
	defer p.mu.Unlock()
	now, exited := time.Now(), !p.deadline.IsZero()
	if p.running == maxInFlight {
		return
	}
	// A long search takes every turn that it can get, so a first question must join the queue beside it.
	busy := p.pace.next("", exited).After(now)
	var best job
	var bestIsUrgent bool
	for _, j := range p.jobs {
		t, next := j.task(), j.turn(exited)
		_, isQuestion := j.(*question)
		switch {
		case busy && (!isQuestion || !t.last.IsZero()):
		case t.running || t.abandoned || t.change > p.judged || next.due.IsZero():
		case exited && !next.awaited || p.pace.earliest(t.host, next.due).After(now):
		case best == nil, next.urgent && (!bestIsUrgent || t.last.Before(best.task().last)):
			best, bestIsUrgent = j, next.urgent
		}
	}
	if best != nil {
		best.task().running = true
		p.running++
		p.workers.Go(func() { p.run(ctx, best) })
	}
}

func (p *Prober) run(ctx context.Context, j job) {
	began, t := time.Now(), j.task()
	s := &sender{Prober: p, ctx: ctx, task: t, name: t.name}
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.running--
		p.changes++
		t.running, t.change, t.abandoned = false, p.changes, t.abandoned || s.over
		if ctx.Err() == nil {
			t.began, t.last, t.retry = began, time.Now(), s.retry
		}
	}()
	defer p.recoverFault()
	defer s.record()
	j.run(ctx, s)
}
