package tflog

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

// A message is a request or a response as it was logged. A response's request holds what it says of that.
type message struct {
	// format is nil if an excerpt has lost the heading. Otherwise only messages of one format pair.
	format     *cloud.LogFormat
	source     *source
	isResponse bool
	at         time.Time
	request    trace.Request
	response   trace.Response
	// key and operation are the same on both messages of an exchange, and on some others.
	key, operation       string
	region, resourceType string
	// sent is when a response says that its request went out.
	sent time.Time
	// lastID is the latest request's when the message was logged. Its body can come after later ones.
	lastID int
	// doubtful is set when the message may hold lines of another.
	doubtful bool
}

// A call is a request that waits for its response.
type call struct {
	*trace.Exchange
	format *cloud.LogFormat
	source *source
	key    string
	// logged is when the request, or the note of its last retry, was. Start can be later.
	logged time.Time
	// announced is the status that the log has said its response will have.
	announced int
	ambiguity *ambiguity
}

// A pairer ties responses to requests, and hands on the exchanges.
type pairer struct {
	each  func(*trace.Exchange)
	tally *tally

	pending      []*call
	pendingBytes int
	candidates   []*call
	orphans
	lastID, emitted int
	// lastAt is when the latest message was logged, and deleted is set once a call was plainly a delete.
	lastAt  time.Time
	deleted bool
}

func (p *pairer) nextID() int {
	p.lastID++
	return p.lastID
}

func (p *pairer) add(m *message) {
	p.lastAt = m.at
	if m.isResponse {
		p.answer(m)
		return
	}
	e := &trace.Exchange{ID: p.nextID(), Start: m.at, Request: m.request, Operation: m.operation, ResourceType: m.resourceType}
	p.deleted = p.deleted || e.Request.Method == http.MethodDelete || strings.Contains(e.Operation, "/Delete")
	p.pending = append(p.pending, &call{Exchange: e, format: m.format, source: m.source, key: m.key, logged: m.at})
	p.pendingBytes += size(e)
	for len(p.pending) > maxPending || len(p.pending) > 1 && p.pendingBytes > maxPendingBytes {
		p.abandon(p.pending[0])
	}
}

func size(e *trace.Exchange) int {
	n := len(e.Request.URL) + len(e.Request.Body.Text)
	for _, field := range e.Request.Header {
		n += len(field.Value)
	}
	return n
}

func (p *pairer) addWhole(e *trace.Exchange) {
	e.ID, p.deleted = p.nextID(), p.deleted || e.Request.Method == http.MethodDelete
	p.emit(&call{Exchange: e})
}

func (p *pairer) answer(m *message) {
	c, rivals := p.choose(m)
	if c == nil {
		p.addOrphan(m)
		return
	}
	if len(rivals) > 0 {
		markAmbiguous(c, rivals)
	} else {
		p.resolve(c)
	}
	p.remove(c)
	c.format = cmp.Or(c.format, m.format)
	if !strings.Contains(c.Request.URL, "://") && m.request.URL != "" {
		c.Request.URL = m.request.URL // an excerpt with no Host line
	}
	c.Response, c.Uncertain = m.response, m.doubtful
	if c.Request.Method == http.MethodHead {
		c.Response.Body = trace.Body{}
	}
	c.Failure, c.Error = trace.NoFailure, ""
	c.endAt(m.at)
	p.settle(c)
}

func (p *pairer) remove(c *call) {
	i := slices.Index(p.pending, c)
	p.pending = slices.Delete(p.pending, i, i+1)
	p.pendingBytes -= size(c.Exchange)
}

// abandon gives up on a response.
func (p *pairer) abandon(c *call) {
	p.remove(c)
	if c.Failure == trace.NoFailure {
		c.Failure = trace.NotLogged
		p.tally.unanswered++
	}
	p.settle(c)
}

func (p *pairer) finish() {
	for len(p.pending) > 0 {
		p.abandon(p.pending[0])
	}
	p.releaseUnseen()
}

// emit hands on a call, once the clouds have repaired what they can.
func (p *pairer) emit(c *call) {
	if c.format != nil {
		for _, mask := range c.format.Masks {
			replaceMask(&c.Request.Body, mask)
			replaceMask(&c.Response.Body, mask)
		}
	}
	for _, known := range all.Clouds {
		if mend := known.Logs.Mend; mend != nil && mend(c.Exchange, c.key) {
			p.tally.unknownIDs = true
		}
	}
	p.deliver(c.Exchange, c.format)
}

func (p *pairer) deliver(e *trace.Exchange, format *cloud.LogFormat) {
	if !isReal(e.Start) {
		e.Start = e.End
	}
	if !isReal(e.Start) {
		e.Start, e.End = time.Time{}, time.Time{}
	}
	p.emitted++
	p.tally.count(e)
	if !p.hold(e, format) {
		p.each(e)
	}
}

// findCall returns the latest request with this method and URL.
func (p *pairer) findCall(method, url string) *call {
	for _, c := range slices.Backward(p.pending) {
		if c.Request.Method == method && c.hasURL(url) {
			return c
		}
	}
	return nil
}

// retry makes an exchange of an attempt that left only a note. The call goes on as the next attempt.
func (p *pairer) retry(c *call, status int, at time.Time, wait time.Duration) {
	c.endAt(at)
	attempt := *c.Exchange
	if isStatus(status) {
		attempt.Response = trace.Response{Status: status, Body: trace.Body{Loss: trace.Dropped}}
		attempt.Failure, attempt.Error = trace.NoFailure, ""
	} else if attempt.Failure == trace.NoFailure {
		attempt.Failure = trace.TransportError
	}
	p.tally.retries++
	p.emit(&call{Exchange: &attempt, format: c.format, key: c.key})
	c.ID, c.logged, c.announced = p.nextID(), at, 0
	c.Start, c.End, c.Failure, c.Error = at.Add(max(wait, 1)), time.Time{}, trace.NoFailure, ""
}

// fail records that no response will come, unless the call is retried.
func (c *call) fail(reason string, at time.Time) {
	c.endAt(at)
	c.Failure, c.Error = failureOf(reason)
}

// endAt also corrects the start of a retry that did not wait for as long as it announced.
func (c *call) endAt(at time.Time) {
	c.End = at
	if !c.Start.Before(at) {
		c.Start = c.logged
	}
}

// failLatest fails the latest request for an operation.
func (p *pairer) failLatest(operation, reason string, at time.Time) {
	for _, c := range slices.Backward(p.pending) {
		if c.Operation == operation && c.Failure == trace.NoFailure {
			c.fail(reason, at)
			return
		}
	}
}

// failureOf reads the error of Go's HTTP client, without the URL that it starts with, which can be signed.
func failureOf(reason string) (trace.Failure, string) {
	if _, cause, ok := strings.Cut(reason, `": `); ok {
		reason = cause
	}
	if strings.Contains(reason, "context canceled") || strings.Contains(reason, "context deadline exceeded") {
		return trace.Cancelled, reason
	}
	return trace.TransportError, reason
}
