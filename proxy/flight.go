package proxy

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// flightOverhead is about what a flight's headers take in memory.
const flightOverhead = 4 << 10

// A flight collects one exchange as it happens. It only copies bytes: the work of making a
// trace.Exchange is done later, off the client's path.
type flight struct {
	ledger             *ledger
	id                 int // 0 if it is not recorded
	start              time.Time
	method, url, proto string
	requestHeader      http.Header
	sweeps             int // belongs to the sweeper

	mu             sync.Mutex
	request, reply bodyCopy
	status         int
	replyHeader    http.Header
	end            time.Time
	failure        trace.Failure
	err            error
	finished       bool
	handedOver     bool
}

func (f *flight) keepRequest(p []byte, last bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.request.add(p)
	f.request.ended = f.request.ended || last
}

func (f *flight) keptRequest() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.request.kept.String()
}

func (f *flight) answer(reply *http.Response) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.status, f.replyHeader = reply.StatusCode, reply.Header
	if f.method != http.MethodHead && reply.StatusCode != http.StatusNotModified {
		f.reply.expect(reply.ContentLength)
	}
}

func (f *flight) keepReply(p []byte) {
	if f.id == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reply.add(p)
}

// finish settles the flight. Only the first call counts.
func (f *flight) finish(failure trace.Failure, err error) {
	f.mu.Lock()
	first := !f.finished
	if first {
		f.finished, f.failure, f.err = true, failure, err
		f.reply.ended = failure == trace.NoFailure
		if failure != trace.Unanswered {
			f.end = f.ledger.now()
		}
	}
	f.mu.Unlock()
	if first {
		f.ledger.settle(f)
	}
}

func (f *flight) size() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return flightOverhead + f.request.kept.Cap() + f.reply.kept.Cap()
}

// exchange returns what is known so far, or nil if the final state has been returned before.
func (f *flight) exchange() *trace.Exchange {
	f.mu.Lock()
	if f.handedOver {
		f.mu.Unlock()
		return nil
	}
	f.handedOver = f.finished
	x := &trace.Exchange{
		ID: f.id, Start: f.start, End: f.end, Failure: f.failure,
		Request:  trace.Request{Method: f.method, URL: f.url, Proto: f.proto, Body: f.request.body()},
		Response: trace.Response{Status: f.status},
	}
	if !f.finished {
		x.Failure = trace.Unanswered
	}
	if f.status != 0 {
		x.Response.Body = f.reply.body()
	}
	replyHeader, err := f.replyHeader, f.err
	f.mu.Unlock()

	if err != nil {
		x.Error = err.Error()
	}
	x.Request.Header, x.Response.Header = Fields(f.requestHeader), Fields(replyHeader)
	x.Request.Body = Decode(x.Request.Body, f.requestHeader)
	x.Response.Body = Decode(x.Response.Body, replyHeader)
	return x
}

// Fields returns a header as it is recorded: sorted by name, with the values of one name in their order.
func Fields(header http.Header) trace.Header {
	if len(header) == 0 {
		return nil
	}
	fields := make(trace.Header, 0, len(header))
	for name, values := range header {
		for _, value := range values {
			fields = append(fields, trace.Field{Name: name, Value: value})
		}
	}
	slices.SortStableFunc(fields, func(a, b trace.Field) int { return strings.Compare(a.Name, b.Name) })
	return fields
}
