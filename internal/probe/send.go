package probe

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/proxy"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	requestTimeout  = 15 * time.Second
	recordWithin    = 10 * time.Second
	maxFailures     = 3
	maxReadsPerTask = 1000
)

// A sender sends the reads of one run of a job, one at a time, within the bounds.
type sender struct {
	*Prober
	ctx  context.Context
	task *task
	// name is what notes call the job.
	name string
	// cloud and source are the question's.
	cloud  cloud.Name
	source *request
	// retry is set when a read failed and may be sent again, and over when the job must not run again.
	retry, over bool
	// unrecorded holds answers back for a moment, so that the user is told of all the blockers at once.
	unrecorded []*trace.Exchange
}

func (s *sender) record() {
	for _, x := range s.unrecorded {
		s.options.Record(x)
	}
	s.unrecorded = nil
}

// isAnswered reports whether a read found out anything.
func isAnswered(status int, call cloud.Call) bool {
	return status/100 == 2 || status == http.StatusNotFound ||
		slices.ContainsFunc(call.Events, func(e cloud.Event) bool { return e.Answer == cloud.NotFound })
}

// isDenied leaves out a 401, which a newer token can cure.
func isDenied(status int, call cloud.Call) bool {
	return status == http.StatusForbidden || status != http.StatusUnauthorized && hasCause(call, cloud.Denied, cloud.Policy)
}

// showsAbsence reports whether a read found that the one thing it asked for is gone.
func showsAbsence(call cloud.Call) bool {
	return len(call.Events) == 1 && call.Events[0].Action == cloud.Read && call.Events[0].State.Absent()
}

// send is the one way in which a probe goes out. usable says whether an answer told anything.
func (s *sender) send(r *request, usable func(status int, call cloud.Call) bool) (*trace.Exchange, error) {
	history := s.historyOf(r)
	if history.err != nil || history.absent != nil {
		return history.absent, history.err
	}
	giveUp := func(why error) (*trace.Exchange, error) {
		history.err = why
		s.skip(why, s.name)
		return nil, why
	}
	s.task.sent++
	if s.task.sent > maxReadsPerTask {
		s.over = true
		return giveUp(errTooManyReads)
	}
	if err := r.check(); err != nil {
		return giveUp(err)
	}
	x, err := s.exchange(r)
	if s.ctx.Err() != nil && (x == nil || x.Failure != trace.NoFailure || !x.Response.Body.Whole()) {
		return nil, errOutOfTime // What Close cut off shows nothing of the service.
	} else if err != nil {
		return giveUp(err)
	}
	if r.own == nil || r.own.Keep == nil || r.own.Keep(x) {
		s.unrecorded = append(s.unrecorded, x)
		if time.Since(s.unrecorded[0].End) > recordWithin {
			s.record()
		}
	}

	call := all.Translate(x)
	s.mu.Lock()
	s.traffic.observeAnswer(x, &call)
	throttled := s.pace.observe(x, call)
	s.mu.Unlock()
	switch status := x.Response.Status; {
	case throttled:
	case usable(status, call):
		history.failures = 0
		if showsAbsence(call) {
			history.absent = x
		}
		return x, nil
	case isDenied(status, call):
		return giveUp(errDenied)
	case s.fromFile:
		return giveUp(errNoAnswer)
	default:
		history.failures++
		if history.failures == maxFailures {
			return giveUp(errUnanswered)
		}
	}
	s.retry = true
	return nil, errNoAnswer
}

func (s *sender) historyOf(r *request) *readHistory {
	operation := all.Translate(&trace.Exchange{Request: r.Request}).Operation // which a header can name
	id := r.Method + " " + r.URL + " " + r.Body.Text + " " + operation
	if s.task.reads[id] == nil {
		s.task.reads[id] = new(readHistory)
	}
	return s.task.reads[id]
}

// awaitTurn waits until the rate limit and any pause of the host let a probe go.
func (s *sender) awaitTurn(host string) error {
	for {
		s.mu.Lock()
		s.task.host = host
		wait := time.Until(s.pace.next(host, !s.deadline.IsZero()))
		if wait <= 0 {
			s.pace.sent = time.Now()
		}
		s.mu.Unlock()
		if wait <= 0 {
			return s.ctx.Err()
		}
		select {
		case <-s.ctx.Done():
			return s.ctx.Err()
		case <-time.After(min(wait, tick)): // The client's exit shortens the wait.
		}
	}
}

func (s *sender) exchange(r *request) (*trace.Exchange, error) {
	if err := s.awaitTurn(r.Host()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(s.ctx, requestTimeout)
	defer cancel()
	s.mu.Lock()
	outgoing, err := r.outgoing(ctx)
	s.mu.Unlock()
	if err == nil && r.hasStaleSignature() {
		err = s.signAgain(ctx, r, outgoing)
	}
	if err != nil {
		return nil, err
	}
	transport := s.options.Transport
	if r.own != nil && r.own.Transport != nil {
		transport = r.own.Transport
	}

	x := &trace.Exchange{ID: s.options.NextID(), Start: time.Now(), Probe: true, Request: trace.Request{
		Method: r.Method, URL: r.URL, Header: proxy.Fields(outgoing.Header), Body: trace.NewBody(r.Body.Text),
	}}
	reply, err := transport.RoundTrip(outgoing)
	if err == nil {
		defer reply.Body.Close()
		x.Request.Proto, x.Response = reply.Proto, proxy.ReadReply(reply)
	} else {
		x.Failure, x.Error = trace.TransportError, err.Error()
	}
	x.End = time.Now()
	return x, nil
}

func (s *sender) signAgain(ctx context.Context, r *request, outgoing *http.Request) error {
	sign := s.clouds[r.cloud].Sign
	if sign == nil {
		return errStaleSignature
	}
	// The reads that signing takes must not count as the job's own failures.
	signer := sender{Prober: s.Prober, ctx: s.ctx, task: s.task, name: s.name, cloud: r.cloud}
	defer signer.record()
	return sign(ctx, outgoing, r.Body.Text, &signer)
}
