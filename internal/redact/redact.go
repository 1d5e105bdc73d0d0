// Package redact removes secrets from exchanges, and gives a report's names their stand-ins.
//
// A list of secret names always misses one, so it keeps what a cloud declares to be harmless and masks the
// rest. What it keeps is still searched for credentials.
package redact

import (
	"sync"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// Level says how much of a body is kept.
type Level uint8

// The levels.
const (
	// Default keeps identifiers, references, states, errors and times.
	Default Level = iota
	// FullBodies also keeps the other values in bodies, unless they are recognised as credentials.
	FullBodies
)

// revision rises whenever redaction learns to remove more, so that older recordings are redacted again.
const revision = 1

// stamp is the trace.Exchange.Redaction of what was redacted at this level.
func (l Level) stamp() uint8 { return revision<<1 | uint8(l) }

// An Exchange is one that holds no secrets. Only this package can make one, and whatever stores or shows
// traffic takes nothing else.
type Exchange struct{ x *trace.Exchange }

// Trace returns its content, which must not be changed. It is nil for the zero Exchange.
func (e Exchange) Trace() *trace.Exchange { return e.x }

// A Redactor redacts one run. It remembers what it has masked, so that no later message can repeat it.
// It is safe for concurrent use.
type Redactor struct {
	level  Level
	memory *memory
}

// New returns a redactor for one run.
func New(level Level) *Redactor { return &Redactor{level, newMemory()} }

// At returns a redactor for the same run at another level.
func (r *Redactor) At(level Level) *Redactor { return &Redactor{level, r.memory} }

var maskers = sync.Pool{New: func() any { return new(masker) }}

// Exchange returns x redacted, and leaves x itself unchanged. What has been redacted before, at either level, stays as it is.
func (r *Redactor) Exchange(x *trace.Exchange) Exchange {
	if x.Redaction == Default.stamp() || x.Redaction == FullBodies.stamp() {
		return Exchange{x}
	}
	return r.redact(x)
}

func (r *Redactor) redact(x *trace.Exchange) Exchange {
	m := maskers.Get().(*masker)
	m.layout, m.memory = layoutOf(x), r.memory
	m.full = r.level == FullBodies && m.Request != cloud.Guarded && m.Response != cloud.Guarded && m.Response != cloud.Secrets
	m.signedIn = m.UnknownAPI && x.Request.Header.Get("Authorization") != ""

	out := *x
	sent := len(x.Request.Header)
	fields := make(trace.Header, sent+len(x.Response.Header))

	m.inRequest = true
	out.Request.URL = m.url(x.Request.URL)
	out.Request.Header = m.header(fields[:sent:sent], x.Request.Header)
	out.Request.Body = m.body(x.Request.Body, x.Request.Header, m.Request, false)

	m.inRequest = false
	out.Response.Header = m.header(fields[sent:], x.Response.Header)
	out.Response.Body = m.body(x.Response.Body, x.Response.Header, m.Response, x.Response.Status >= 300)
	out.Error = m.message(x.Error)
	out.Redaction = r.level.stamp()

	m.release()
	clear(m.requested)
	*m = masker{requested: m.requested[:0]}
	maskers.Put(m)
	return Exchange{&out}
}

// Payloads reports, from a request's method, URL and headers alone, whether its body and that of a successful
// reply will be dropped.
func Payloads(x *trace.Exchange) (request, reply bool) {
	l := layoutOf(x)
	defer l.release()
	return l.Request == cloud.Payload, l.Response == cloud.Payload
}
