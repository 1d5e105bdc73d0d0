package probe

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
)

const (
	// A client has this long, beyond any Retry-After, to show that it polls or reads by itself.
	firstPollGrace = 12 * time.Second
	firstReadGrace = 2 * time.Second
	// A client that polled or read has stopped once it is silent for this long.
	pollSilence = 90 * time.Second
	readSilence = track.LongestBackoff

	// After the client's exit, a resource that is still there is worth waiting for until its contract's time,
	// or else track.NoticeableLag, is over by lagMargin.
	lagMargin = 3 * time.Second
	// While the client runs, reads go on for longer, in case it does go.
	watchDone    = track.LongLag + readInterval
	watchPending = 30 * time.Minute

	pollInterval = 10 * time.Second
	readInterval = 30 * time.Second
)

// A confirmation is the job that follows an accepted delete: its operation to the end, then its resource
// until that is gone.
type confirmation struct {
	progress
	own      *task
	sequence *verdict.Sequence
	// Exactly one is the job's: the poll of the operation while there is one, or else the read.
	poll, read *request
	byStatus   bool
	// foreign is set when the operation cannot be polled, because its link leads elsewhere.
	foreign bool
}

// progress holds the times of a sequence's steps that decide when to read.
type progress struct {
	// deleteID is the exchange of the last accepted delete. done is zero until the service says so.
	deleteID       int32
	accepted, done time.Time
	// These are the latest that were answered since, by anyone and by the client.
	polledAt, clientPolledAt, readAt, clientReadAt time.Time
	// retryAt is when the service's last answer lets anyone ask again.
	retryAt time.Time
	// links are the latest that it announced.
	links [][]cloud.Link
}

func (p *Prober) progressOf(result *verdict.Result, s *verdict.Sequence) (at progress) {
	for _, step := range s.Steps {
		call := &result.Calls[step.Exchange-1]
		start, end, answered := result.Began.Add(call.Start), result.Began.Add(call.End), call.Status/100 == 2
		switch {
		case step.Role == verdict.RoleDelete && answered:
			at = progress{deleteID: call.ID, accepted: end, polledAt: end}
		case step.Role == verdict.RoleCreate && answered:
			return progress{}
		case step.Role == verdict.RolePoll:
			at.polledAt = end
			if !call.Probe {
				at.clientPolledAt = end
			}
		case (step.Role == verdict.RoleRead || step.Role == verdict.RoleList) && answered:
			at.readAt = start
			if !call.Probe {
				at.clientReadAt = start
			}
		}
		if kept := p.traffic.exchanges[call.ID]; kept != nil {
			at.retryAt = later(at.retryAt, kept.retryAt)
			if kept.links != nil {
				at.links = append(at.links[:min(len(at.links), 1)], kept.links) // the delete's, and the newest
			}
		}
		if step.Phase == verdict.Waiting {
			at.done = time.Time{}
		} else if at.done.IsZero() {
			at.done = end
		}
	}
	return at
}

func (p *Prober) planConfirmation(result *verdict.Result, s *verdict.Sequence) *confirmation {
	if p.fromFile || len(s.Steps) == 0 {
		return nil
	}
	if phase := s.Steps[len(s.Steps)-1].Phase; phase == verdict.Refused || phase == verdict.Absent {
		return nil
	}
	c := &confirmation{progress: p.progressOf(result, s), sequence: s}
	del := p.traffic.exchanges[c.deleteID]
	if del == nil {
		return nil
	}
	c.read = p.traffic.readOf(del.keys, s.Target)
	needsNoRead := s.Target.Singleton || len(s.Target.Ends) > 0 && c.read == nil
	if readLink := all.Named(s.API.Cloud).Probes.ReadLink; c.read == nil && readLink != nil && del.request != nil {
		if link := readLink(&del.request.Request); link != "" {
			c.read = del.request.get(link)
		}
	}
	if c.done.IsZero() {
		c.findOperation(del.request)
	}
	if c.poll != nil {
		c.own = p.taskFor(s, taskID{resource: s.Target.Key, deleteID: c.deleteID, operation: true})
		if !c.own.abandoned {
			return c
		}
		c.poll = nil // Its resource may still be readable.
	}
	if needsNoRead {
		return nil
	}
	c.own = p.taskFor(s, taskID{resource: s.Target.Key, deleteID: c.deleteID})
	return c
}

// findOperation takes the first link that may be polled, from the newest answer that has one.
func (c *confirmation) findOperation(del *request) {
	for _, links := range c.links {
		for _, link := range links {
			if link.Key == "" || link.URL == "" {
				continue
			}
			poll := del.get(link.URL)
			if poll == nil {
				c.foreign = c.poll == nil && c.clientPolledAt.IsZero() && del.get("") != nil
				continue
			}
			c.foreign = false
			if !strings.EqualFold(poll.path(), del.path()) { // A link to the resource itself is only a read.
				c.poll, c.byStatus = poll, link.ByStatus
			}
			break
		}
	}
}

func (c *confirmation) task() *task { return c.own }

func (c *confirmation) turn(exited bool) turn {
	if c.poll != nil {
		return c.pollTurn(exited)
	}
	return c.readTurn(exited)
}

func (c *confirmation) pollTurn(exited bool) turn {
	last := later(c.polledAt, c.own.last)
	due := later(c.retryAt, last.Add(interval(last.Sub(c.accepted), pollInterval, exited)))
	switch {
	case exited:
	case !c.clientPolledAt.IsZero():
		due = later(due, c.clientPolledAt.Add(pollSilence))
		if c.own.last.Before(c.clientPolledAt) {
			due = later(due, c.retryAt.Add(firstPollGrace))
		}
	case c.own.last.IsZero() && c.clientReadAt.IsZero():
		due = due.Add(firstPollGrace)
	}
	return turn{due: due, awaited: true, urgent: true}
}

func (c *confirmation) readTurn(exited bool) turn {
	readAt, since := c.readAt, later(c.accepted, c.done)
	if !c.own.retry {
		readAt = later(readAt, c.own.began) // An answer that tells nothing need not be a step.
	}
	seen, passed := !readAt.Before(since), readAt.Sub(since)
	lingers := c.sequence.Outcome == verdict.StillExists
	if seen && (c.sequence.Outcome == verdict.Unverified || passed > watchPending || lingers && passed > watchDone) {
		return turn{}
	}

	next := turn{due: since.Add(firstReadGrace), awaited: !seen, urgent: seen && lingers}
	if seen {
		next.due = readAt.Add(interval(passed, readInterval, exited))
		next.awaited = lingers && passed < cmp.Or(c.sequence.API.Terms().GoneWithin, track.NoticeableLag)+lagMargin
	} else if exited {
		next.due = since
	}
	if !exited {
		next.due = later(next.due, c.clientReadAt.Add(readSilence))
	}
	if c.own.retry {
		next.due = later(next.due, c.own.last.Add(exitInterval))
	}
	if c.done.IsZero() {
		next.due = later(next.due, c.retryAt)
		if !exited {
			next.due = later(next.due, c.clientPolledAt.Add(pollSilence))
		}
	}
	return next
}

func (c *confirmation) run(_ context.Context, s *sender) {
	if c.foreign {
		s.skip(errForeignLink, "the operation of "+s.name)
	}
	var err error
	switch {
	case c.poll != nil:
		s.name = "the operation of " + s.name
		_, err = s.send(c.poll, c.showsProgress)
	case c.read != nil:
		_, err = s.send(c.read, isAnswered)
	default:
		err = cloud.ErrNoRead
		s.skip(err, s.name)
	}
	s.over = s.over || err != nil && !s.retry && s.ctx.Err() == nil
}

// showsProgress leaves out what an answer says only of the poll itself.
func (c *confirmation) showsProgress(status int, call cloud.Call) bool {
	for _, e := range call.Events {
		if e.Progress != cloud.NoProgress && (e.Anomaly&cloud.NoStatus == 0 || !c.byStatus && status < 300) {
			return true
		}
	}
	return false
}
