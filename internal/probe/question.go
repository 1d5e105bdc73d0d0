package probe

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// silentAfter is how long a destroy may be under way with no delete seen, before its cloud is asked.
	silentAfter      = 10 * time.Second
	questionInterval = time.Minute
)

// A question is the job that has a cloud look into one destroy. It is asked again while the client keeps
// trying, less and less often.
type question struct {
	cloud.Question
	own      *task
	source   *request
	subjects func() []*cloud.Subject
	// triedAt is the client's last sign of trying. It is zero if the client is still at work, unseen.
	triedAt time.Time
}

// stageOf reports whether there is anything to ask about a destroy. While only probes have seen it, it is the
// client's word that says how far it has come.
func stageOf(result *verdict.Result, s *verdict.Sequence) (cloud.Stage, bool) {
	byClient := func(step verdict.Step) bool { return !result.Calls[step.Exchange-1].Probe }
	deleteSeen := slices.ContainsFunc(s.Steps, func(step verdict.Step) bool { return step.Role == verdict.RoleDelete })
	switch {
	case s.Outcome == verdict.Gone:
		return 0, false
	case s.Client.Failed != "", s.Problem != nil && (!s.Client.Started || slices.ContainsFunc(s.Steps, byClient)):
		return cloud.Stuck, true
	case deleteSeen:
		return 0, false
	case s.Client.Completed:
		return cloud.Claimed, true
	}
	return cloud.Silent, true
}

func (p *Prober) planQuestion(result *verdict.Result, s *verdict.Sequence, subjects func() []*cloud.Subject) *question {
	stage, open := stageOf(result, s)
	if !open {
		return nil
	}
	if c := all.Named(s.API.Cloud); p.fromFile && !c.Probes.OwnCredentials {
		if stage == cloud.Stuck {
			p.notes.skip(errOnlyLive, s.Title())
		}
		return nil
	}
	id := taskID{resource: cmp.Or(s.Target.Key, s.Client.Unit+" "+s.Address), stage: stage}
	q := &question{
		Question: cloud.Question{
			Stage: stage, Target: s.Target.Subject, Problem: s.Problem,
			Run: &result.Run, RanIn: p.options.RanIn, FromFile: p.fromFile,
		},
		own: p.taskFor(s, id), subjects: subjects,
	}
	if q.Target.API.Cloud == "" {
		q.Target.API = s.API
	}
	for _, step := range s.Steps {
		if call := &result.Calls[step.Exchange-1]; !call.Probe {
			q.triedAt = result.Began.Add(call.End)
			if kept := p.traffic.exchanges[call.ID]; kept != nil && kept.request != nil {
				q.source = kept.request
			}
		}
	}
	q.source = cmp.Or(q.source, p.traffic.readOf(nil, s.Target))
	if q.source != nil {
		q.Request = &q.source.Request
	}
	q.FromText = q.triedAt.IsZero()
	if p.fromFile || q.triedAt.IsZero() && stage != cloud.Silent {
		q.triedAt = q.own.created
	}
	return q
}

func (q *question) task() *task { return q.own }

func (q *question) turn(exited bool) turn {
	t := q.own
	next := turn{due: t.created, awaited: true, urgent: q.Stage == cloud.Stuck}
	switch {
	case t.last.IsZero():
		if q.Stage == cloud.Silent && !exited {
			next.due = t.created.Add(silentAfter)
		}
	case t.retry, t.began.Before(q.triedAt) && !exited, q.triedAt.IsZero() && !exited:
		next.due = t.last.Add(max(exitInterval, interval(2*t.last.Sub(t.created), questionInterval, exited)))
	case !t.began.Before(q.triedAt):
		return turn{}
	}
	return next
}

func (q *question) run(ctx context.Context, s *sender) {
	s.cloud, s.source = q.Target.API.Cloud, q.source
	investigate := s.clouds[s.cloud].Investigate
	if investigate == nil {
		cloud.RepeatBlockers(&q.Question, s)
		return
	}
	asked := q.Question
	asked.Resources = q.subjects()
	if err := investigate(ctx, &asked, s); err != nil && ctx.Err() == nil {
		s.skip(err, s.name)
		s.over = true
	}
}

// Get is part of cloud.Sender.
func (s *sender) Get(link string) (*trace.Exchange, error) {
	read := s.source.get(link)
	if read == nil {
		return nil, cloud.ErrNoRead
	}
	return s.send(read, isAnswered)
}

// Repeat is part of cloud.Sender.
func (s *sender) Repeat(key string) (*trace.Exchange, error) {
	s.mu.Lock()
	read := s.traffic.reads[key].request
	s.mu.Unlock()
	if read == nil {
		return nil, cloud.ErrNoRead
	}
	return s.send(read, isAnswered)
}

// Send is part of cloud.Sender.
func (s *sender) Send(own cloud.Probe) (*trace.Exchange, error) {
	return s.send(&request{Request: own.Request, cloud: s.cloud, own: &own}, isAnswered)
}

// Note is part of cloud.Sender.
func (s *sender) Note(sentence string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes.say(sentence)
}
