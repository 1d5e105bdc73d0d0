package proxy

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// captureOverhead is about what a capture's headers take in memory.
const captureOverhead = 4 << 10

// A capture collects one exchange as it happens. It only copies bytes: a Content-Encoding is
// undone later, off the client's path.
type capture struct {
	queue  *captureQueue
	id     int // 0 if it is not recorded
	start  time.Time
	head   trace.Request // without its body
	sweeps int           // belongs to the sweeper

	mu             sync.Mutex
	request, reply bodyCopy
	status         int
	replyHeader    trace.Header
	end            time.Time
	failure        trace.Failure
	err            error
	finished       bool
	handedOver     bool
}

func (c *capture) keepRequest(p []byte, last bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return
	}
	c.request.add(p, func(bytes int64) bool {
		request, _ := c.dropped()
		return !request && max(c.request.size, c.request.announced) <= maxRequestBody && c.reserve(bytes)
	})
	c.request.ended = c.request.ended || last
}

func (c *capture) keptRequest() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.request.kept.String()
}

// answer takes a reply's head. The length of its body is negative if it is not known.
func (c *capture) answer(status int, header trace.Header, length int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status, c.replyHeader = status, header
	if c.hasReplyBody(status) {
		c.reply.announced = length
	}
}

func (c *capture) hasReplyBody(status int) bool {
	return c.head.Method != http.MethodHead && status >= http.StatusOK && status != http.StatusNoContent && status != http.StatusNotModified
}

func (c *capture) answered() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status != 0
}

func (c *capture) keepReply(p []byte) {
	if c.id == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return
	}
	c.reply.add(p, func(bytes int64) bool {
		_, reply := c.dropped()
		return (!reply || c.status >= http.StatusBadRequest) && c.reserve(bytes)
	})
}

// dropped reports which of the bodies nobody will read.
func (c *capture) dropped() (request, reply bool) {
	if c.id == 0 {
		return true, true
	}
	if c.queue.drops == nil {
		return false, false
	}
	// The function parses what the network sent, on the client's path.
	defer func() { _ = recover() }()
	return c.queue.drops(&trace.Exchange{Request: c.head})
}

// reserve takes bytes from the budget that all long bodies share, or reports that it is spent.
func (c *capture) reserve(bytes int64) bool {
	if c.queue.reserved.Add(bytes) > longBodiesBudget {
		c.queue.reserved.Add(-bytes)
		return false
	}
	return true
}

// release gives back what a finished capture has reserved.
func (c *capture) release() {
	c.queue.reserved.Add(-c.request.reserved - c.reply.reserved)
	c.request.reserved, c.reply.reserved = 0, 0
}

// finish settles the capture. Only the first call counts.
func (c *capture) finish(failure trace.Failure, err error) {
	c.mu.Lock()
	first := !c.finished
	if first {
		c.finished, c.failure, c.err = true, failure, err
		c.reply.ended = failure == trace.NoFailure
		if failure != trace.Unanswered {
			c.end = c.queue.now()
		}
	}
	c.mu.Unlock()
	if first {
		c.queue.settle(c)
	}
}

func (c *capture) size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return captureOverhead + c.request.kept.Cap() + c.reply.kept.Cap()
}

// exchange returns what is known so far, or nil if the final state has been returned before.
func (c *capture) exchange() *trace.Exchange {
	c.mu.Lock()
	if c.handedOver {
		c.mu.Unlock()
		return nil
	}
	x := &trace.Exchange{
		ID: c.id, Start: c.start, End: c.end, Failure: trace.Unanswered,
		Request: c.head, Response: trace.Response{Status: c.status, Header: c.replyHeader},
	}
	if c.finished {
		x.Failure, c.handedOver = c.failure, true
		c.release()
	}
	x.Request.Body = c.request.body()
	if c.status != 0 {
		x.Response.Body = c.reply.body()
	}
	err := c.err
	c.mu.Unlock()

	if err != nil {
		x.Error = err.Error()
	}
	x.Request.Body = decode(x.Request.Body, x.Request.Header)
	x.Response.Body = decode(x.Response.Body, x.Response.Header)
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
