package playback

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// maxRequestBody is far more than any request that names a resource.
const maxRequestBody = 4 << 20

// RoundTrip answers one request.
func (c *Cloud) RoundTrip(r *http.Request) (*http.Response, error) {
	x, err := capture(r)
	if err != nil {
		return nil, err
	}
	for _, setup := range c.Setups {
		if response, ok := setup.StartUp(&x.Request); ok {
			return respond(r, response), nil
		}
	}
	switch response := c.answer(r.Context(), x); {
	case response.Status != 0:
		return respond(r, response), nil
	case x.Failure == trace.TransportError:
		return nil, errors.New("the recorded connection failed")
	}
	<-r.Context().Done() // as the recorded request was never answered
	return nil, r.Context().Err()
}

func capture(r *http.Request) (*trace.Exchange, error) {
	x := &trace.Exchange{Request: trace.Request{Method: r.Method, URL: r.URL.String(), Proto: r.Proto}}
	if r.URL.Port() == "443" {
		x.Request.URL = strings.Replace(x.Request.URL, r.URL.Host, strings.TrimSuffix(r.URL.Host, ":443"), 1)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		for _, value := range r.Header[name] {
			x.Request.Header = append(x.Request.Header, trace.Field{Name: name, Value: value})
		}
	}
	if r.Body == nil {
		return x, nil
	}
	defer r.Body.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBody))
	x.Request.Body = trace.NewBody(string(body))
	if len(body) == maxRequestBody {
		x.Request.Body.Loss = trace.Cut
	}
	return x, err
}

// answer completes the exchange, logs it, and returns what the client gets.
func (c *Cloud) answer(ctx context.Context, x *trace.Exchange) trace.Response {
	live := describe(x)
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	logged := &entry{Exchange: x}
	c.log = append(c.log, logged)

	s := c.find(live)
	a, why := c.choose(s, now)
	var safe trace.Response
	if a != nil {
		var ok bool
		if safe, ok = sanitize(a.Response); !ok {
			a, why = nil, "its answer hides an address of this machine"
		}
	}
	if a == nil {
		c.refuse(logged, live, s, why, now)
		return x.Response
	}
	a.served, s.used = true, true
	x.Start, x.End = now, now
	if c.destroying {
		c.play(ctx, s, a, x, now)
	}
	x.Response, x.Failure, x.Error = a.Response, a.Failure, a.Error
	return safe
}

func (c *Cloud) choose(s *series, now time.Time) (a *answer, missing string) {
	switch {
	case s == nil:
		return nil, ""
	case c.destroying:
		if s.owner.begun.IsZero() {
			s.owner.begin(now)
		}
		s.owner.active = now
		return s.next(now)
	case s.request.Writes && !s.stages[0].early, s.stages[0].writes > 0:
		return nil, "recorded only during the destroy"
	}
	return s.stages[0].first(), ""
}

// play moves a destroy on to an answer, and times the exchange by the destroy's clock.
func (c *Cloud) play(ctx context.Context, s *series, a *answer, x *trace.Exchange, now time.Time) {
	d := s.owner
	d.skipTo(a.start, now)
	x.Start = d.clock.read(now)
	d.served = append(d.served, servedAt{a.start, x.Start})
	// A wait that the recorded client sat through to a good end is progress, however long.
	seen := len(s.stages[s.at].seen)
	if s.given <= min(max(seen, 1), repeatsPerStage) || s.given <= seen && d.finish > 0 {
		c.progressed = now
	}
	if a.request.Writes && a.refused {
		d.refusals++
		c.signal()
	}

	c.hold(ctx, d, a)
	now = time.Now()
	if a.Response.Status != 0 {
		d.skipTo(a.end, now)
	}
	x.End = d.clock.read(now)
	d.answered = x.End
	d.polled = d.polled || a.running || a.settles
	if a.settles {
		d.settled = max(d.settled, a.start)
	}
	if !a.isAccepted() {
		return
	}
	for _, earlier := range s.stages[s.at].answers {
		earlier.served = earlier.served || earlier.start < a.start
	}
	// A batch serves several destroys.
	for _, owner := range a.owners {
		if n := slices.Index(owner.writes, a) + 1; n > owner.written {
			owner.written = n
			if owner.begun.IsZero() {
				owner.begun = now
			}
			owner.setAnchor(a.end, now)
		}
	}
}

// hold waits, with the lock released, until the answer overtakes no other destroy.
func (c *Cloud) hold(ctx context.Context, d *Destroy, a *answer) {
	ctx, cancel := context.WithTimeout(ctx, c.holdFor)
	defer cancel()
	for other := d.overtakes(a); other != nil; other = d.overtakes(a) {
		if ctx.Err() != nil {
			if d.generated && other.refusals == 0 {
				other.doubt("the order of the recording could not be kept")
			}
			d.dependents = slices.DeleteFunc(d.dependents, func(held *Destroy) bool { return held == other })
			continue
		}
		changed := c.changed
		c.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		c.mu.Lock()
	}
}

func (c *Cloud) refuse(logged *entry, live *request, s *series, why string, now time.Time) {
	refuse := all.Named(live.call.API.Cloud).Replay.Refuse
	if refuse == nil {
		refuse = httpapi.Refuse
	}
	logged.unrecorded, logged.inRefresh = true, !c.destroying
	logged.Response = refuse(logged.Exchange, RefusalCode, "the recording that is being replayed holds no answer to this request")

	u := Unrecorded{Request: live.title(logged.Exchange), Why: why, InRefresh: !c.destroying, Destroy: c.namedBy(live)}
	for _, e := range live.call.Events {
		if d := c.ownerOf([]string{e.Polls, e.Resource.Key}); d != nil {
			u.Destroy = d
		}
	}
	if s != nil && s.owner.Sequences != nil {
		u.Destroy = s.owner
	}
	if u.Destroy != nil {
		now = u.Destroy.clock.read(now)
	}
	logged.Start, logged.End = now, now
	i := slices.IndexFunc(c.unrecorded, func(known *Unrecorded) bool { return known.Request == u.Request && known.InRefresh == u.InRefresh })
	if i < 0 {
		i = len(c.unrecorded)
		c.unrecorded = append(c.unrecorded, &u)
	}
	c.unrecorded[i].Count++
}

// namedBy returns the destroy whose resource's id is among a request's arguments, if there is just one.
func (c *Cloud) namedBy(live *request) (named *Destroy) {
	values := slices.Collect(maps.Values(live.Arguments))
	for _, d := range c.Destroys {
		if target := d.Main().Target; slices.ContainsFunc(target.IDs, func(id string) bool { return slices.Contains(values, id) }) {
			if named != nil {
				return nil
			}
			named = d
		}
	}
	return named
}

// title names a request by its operation, or by its URL where that is a mere method.
func (r *request) title(x *trace.Exchange) string {
	if r.call.Operation != x.Request.Method && r.call.Operation != "" {
		return strings.TrimSpace(r.call.Operation + " " + r.call.Target)
	}
	host, path, _ := trace.SplitURL(x.Request.URL)
	return x.Request.Method + " " + host + path
}
