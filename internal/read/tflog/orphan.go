package tflog

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	maxUnseen    = 1000
	maxAnnounced = 64
	maxRefusals  = 16
)

// orphans holds what is known of the calls that an excerpt shows without their requests.
type orphans struct {
	// announced holds calls of which only a note is left.
	announced []trace.Request
	// refusals holds the errors of which nothing else is known.
	refusals []string

	// unseen holds back the calls of which only the operation is known. A refused delete among them is what the
	// excerpt was posted for, so it gets a resource named "unknown". That is safe only if no request of the same
	// operation is shown, which could be the retry that got through.
	unseen      []unseenCall
	unseenBytes int
	shown       map[string]bool
}

type unseenCall struct {
	*trace.Exchange
	format *cloud.LogFormat
}

func (o *orphans) announce(method, url string) {
	if len(o.announced) < maxAnnounced {
		o.announced = append(o.announced, trace.Request{Method: method, URL: url})
	}
}

// addOrphan keeps a response whose request is not in the log, if enough of that can be told.
func (p *pairer) addOrphan(m *message) {
	p.tally.orphans++
	// A log that begins with a call of a provider's start has lost no delete.
	if m.format == nil || m.format.StartUp == nil || !m.format.StartUp(m.request.URL, m.operation) {
		p.tally.lastOrphan = m.at
	}
	e := &trace.Exchange{
		Start: m.at.Add(-1), End: m.at, Request: m.request, Response: m.response,
		Operation: m.operation, ResourceType: m.resourceType, Uncertain: m.doubtful,
	}
	if !m.sent.IsZero() && isReal(m.at) && m.sent.Before(m.at) {
		e.Start = m.sent
	}
	switch {
	case m.operation != "" && m.format.Unseen != nil:
		e.ID, e.Request = p.nextID(), m.format.Unseen(m.operation, m.region)
		p.deliver(e, m.format)
	case p.inferRequest(e):
		p.addWhole(e)
	case e.Response.Status >= 400 && e.Response.Status != http.StatusNotFound && len(p.refusals) < maxRefusals:
		p.refusals = append(p.refusals, fmt.Sprintf("status code: %d\n%s", e.Response.Status, e.Response.Body.Text))
	}
}

func (p *pairer) inferRequest(e *trace.Exchange) bool {
	if e.Request.Method != "" {
		return true
	}
	if i := slices.IndexFunc(p.announced, func(r trace.Request) bool { return r.URL == e.Request.URL }); i >= 0 {
		e.Request = p.announced[i]
		p.announced = slices.Delete(p.announced, i, i+1)
		return true
	}
	e.Uncertain = true
	switch status, body := e.Response.Status, e.Response.Body; {
	case e.Request.URL == "":
		return false
	case status == http.StatusNotFound, status == http.StatusOK && body.Text != "":
		e.Request.Method = http.MethodGet
	case status >= 400 && strings.Contains(strings.ToLower(body.Text), "delet"):
		e.Request.Method = http.MethodDelete
	}
	return e.Request.Method != ""
}

// hold reports whether it has taken the exchange.
func (o *orphans) hold(e *trace.Exchange, format *cloud.LogFormat) bool {
	switch {
	case e.Operation == "" || format == nil || format.NameUnseen == nil:
	case e.Request.Header == nil && len(o.unseen) < maxUnseen && o.unseenBytes < maxHeldBytes:
		o.unseen, o.unseenBytes = append(o.unseen, unseenCall{e, format}), o.unseenBytes+len(e.Response.Body.Text)
		return true
	case !o.shown[e.Operation] && len(o.shown) < maxUnseen:
		if o.shown == nil {
			o.shown = map[string]bool{}
		}
		o.shown[strings.Clone(e.Operation)] = true
	}
	return false
}

// releaseUnseen hands on the held exchanges.
func (p *pairer) releaseUnseen() {
	for _, c := range p.unseen {
		refused := func(other unseenCall) bool { return other.Operation == c.Operation && other.Response.Status >= 400 }
		if !p.shown[c.Operation] && slices.ContainsFunc(p.unseen, refused) {
			p.tally.unknownIDs = c.format.NameUnseen(c.Exchange) || p.tally.unknownIDs
		}
	}
	for _, c := range p.unseen {
		p.each(c.Exchange)
	}
}
