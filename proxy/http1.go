package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

var errClientLeft = errors.New("the client closed its connection")

// An http1Pair is a decrypted HTTP/1.1 connection and one of its own to the service. Bytes pass between them as
// they are, and are recorded on the way.
type http1Pair struct {
	proxy           *Proxy
	socket          *ownedConn // under client
	client, service *tls.Conn
	fromClient      tee
	requests        *messageReader
	replying        sync.WaitGroup
	// unread is set once the bytes are no longer taken for HTTP.
	unread atomic.Bool

	mu sync.Mutex
	// open holds the exchanges that have not ended, oldest first.
	open []*capture
	// failure and err are set when either side has ended, and no more replies can come.
	failure trace.Failure
	err     error
}

// serveHTTP1 returns when the client has gone.
func (p *Proxy) serveHTTP1(socket *ownedConn, client *tls.Conn) {
	h := &http1Pair{proxy: p, socket: socket, client: client, fromClient: tee{from: client}}
	h.requests = h.fromClient.messages()
	defer h.close()
	if h.mayBeAnotherProtocol() {
		h.connect()
	}
	var err error
	for err == nil {
		err = h.readRequest()
	}
	if errors.Is(err, errNotHTTP) || h.unread.Load() {
		h.passUnread()
	}
}

// mayBeAnotherProtocol reports whether the client stays silent, or starts with anything but a request line. It may
// then be waiting for the service, and never send the head that we would wait for.
func (h *http1Pair) mayBeAnotherProtocol() bool {
	_ = h.client.SetReadDeadline(time.Now().Add(helloWait))
	isRequest, err := h.requests.startsRequest()
	_ = h.client.SetReadDeadline(time.Time{})
	return err == nil && !isRequest || errors.Is(err, os.ErrDeadlineExceeded)
}

// passUnread passes on the rest of the client's bytes. As in a tunnel, their end leaves the other direction open.
func (h *http1Pair) passUnread() {
	h.stopReading()
	h.connect()
	if _, err := io.Copy(io.Discard, h.requests); err == nil && h.service != nil {
		_ = h.fromClient.flush() // never fails
		_ = h.service.CloseWrite()
		h.replying.Wait()
	}
}

func (h *http1Pair) close() {
	h.end(trace.Cancelled, errClientLeft)
	if h.service != nil {
		_ = h.fromClient.flush() // The last bytes can come together with the end.
		_ = h.service.Close()
	}
	_ = h.socket.Close() // Only hangUp may end the TLS stream in good order.
}

func (h *http1Pair) stopReading() {
	if !h.unread.Swap(true) {
		h.proxy.notices.post(NotHTTPS, hostOf(h.socket.target.authority), nil)
	}
}

func (h *http1Pair) readRequest() error {
	head, err := h.requests.readHead(isRequestLine)
	if err != nil {
		return err
	}
	if h.unread.Load() {
		return errNotHTTP
	}
	if head.length == unstated {
		head.length = 0
	}
	to := h.socket.target
	request := trace.Request{Method: head.line[0], URL: to.origin + originForm(head.line[1]), Proto: head.line[2], Header: head.header}
	c := h.proxy.capture(to, request, head.length, true)
	h.connect()
	if !h.add(c) {
		// The body may be all that names the resource.
		defer c.finish(h.failure, h.err)
	}
	if head.length == 0 {
		return nil
	}
	if head.header.Get("Expect") != "" {
		// A client that is refused in place of 100 Continue may send its next request in place of the body.
		if next, err := h.requests.startsRequest(); err != nil || next && c.answered() {
			return err
		}
	}
	err = h.requests.readBody(head.length, func(piece []byte) { c.keepRequest(piece, false) })
	c.keepRequest(nil, err == nil)
	return err
}

// connect opens the connection to the service, if that has not been tried.
func (h *http1Pair) connect() {
	if h.fromClient.to != nil {
		return
	}
	ctx, cancel := context.WithCancel(h.proxy.serving)
	defer cancel()
	// The request of a client that gives up meanwhile must not be sent.
	var watching sync.WaitGroup
	watching.Go(func() {
		if _, err := h.requests.Peek(tlsRecordSize); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			cancel()
		}
	})
	service, err := h.proxy.dialHTTP1(ctx, h.socket.target.authority)
	_ = h.client.SetReadDeadline(time.Now())
	watching.Wait()
	_ = h.client.SetReadDeadline(time.Time{})

	h.fromClient.to = h.send
	switch {
	case ctx.Err() != nil:
		h.end(trace.Cancelled, errClientLeft)
		if err == nil {
			_ = service.Close()
		}
	case err != nil:
		h.proxy.explain(h.socket.target.authority, err)
		h.hangUp(err)
	default:
		h.service = service
		h.replying.Go(h.passReplies)
	}
}

func (p *Proxy) dialHTTP1(ctx context.Context, authority string) (*tls.Conn, error) {
	conn, err := p.upstream.dialSecure(ctx, "tcp", authority)
	if err != nil {
		return nil, err
	}
	service := tls.Client(p.own(conn), p.upstream.tlsConfig(hostOf(authority)))
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := service.HandshakeContext(ctx); err != nil {
		_ = service.Close()
		return nil, err
	}
	return service, nil
}

// send never fails. The service may have answered before it hung up, and a client that reads only after it has
// sent everything must get that far.
func (h *http1Pair) send(p []byte) error {
	if h.service != nil {
		if _, err := h.service.Write(p); err == nil {
			return nil
		}
	}
	_ = h.client.SetReadDeadline(time.Now().Add(lingerIdle))
	return nil
}

func (h *http1Pair) passReplies() {
	defer h.service.Close()
	defer func() {
		if fault := recover(); fault != nil { // It must cost this connection, and not the process.
			h.hangUp(fmt.Errorf("deletetrace failed: %v", fault))
		}
	}()
	fromService := &tee{from: h.service, to: func(p []byte) error {
		_, err := h.client.Write(p)
		if err != nil {
			h.end(trace.Cancelled, err)
		}
		return err
	}}
	replies := fromService.messages()
	var err error
	for err == nil {
		err = h.readReply(replies)
	}
	if errors.Is(err, errNotHTTP) {
		h.stopReading()
		h.end(trace.TransportError, err)
		_, _ = io.Copy(io.Discard, replies) // However it ends, the client is told so.
	}
	_ = fromService.flush() // The last bytes can come together with the end.
	h.hangUp(err)
}

func (h *http1Pair) readReply(replies *messageReader) error {
	if _, err := replies.Peek(1); err != nil {
		return err
	}
	c := h.oldest()
	if c == nil {
		// These bytes answer nothing: a 408 on an idle connection, a body after a 204, a reply to a client that left.
		_, err := replies.Discard(replies.Buffered())
		return err
	}
	head, err := replies.readHead(isStatusLine)
	if err != nil {
		return err
	}
	status, _ := strconv.Atoi(head.line[1])
	if status < http.StatusOK && status != http.StatusSwitchingProtocols {
		return nil
	}
	c.answer(status, head.header, head.length)
	if c.hasReplyBody(status) {
		if err := h.readReplyBody(replies, head.length, c); err != nil {
			return err
		}
	}
	c.finish(trace.NoFailure, nil)
	h.remove(c)
	if status == http.StatusSwitchingProtocols {
		h.unread.Store(true)
		return errNotHTTP
	}
	return nil
}

func (h *http1Pair) readReplyBody(replies *messageReader, length int64, c *capture) error {
	if length != unstated {
		return replies.readBody(length, c.keepReply)
	}
	// The client would take any other end of the connection for that of the body, even if we are killed.
	h.socket.resetOnClose(true)
	if err := replies.readBody(length, c.keepReply); err != nil {
		h.end(trace.TransportError, err)
		_ = h.socket.Close()
		return err
	}
	h.socket.resetOnClose(false)
	return nil
}

// hangUp tells the client that the service has gone, and leaves it to close the connection.
func (h *http1Pair) hangUp(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF // which it is, if an exchange is open
	}
	h.end(trace.TransportError, err)
	_ = h.client.CloseWrite()
	_ = h.socket.CloseWrite()
	_ = h.client.SetReadDeadline(time.Now().Add(lingerIdle))
}

// add reports whether a reply can still come. If not, failure and err no longer change.
func (h *http1Pair) add(c *capture) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.err == nil {
		h.open = append(h.open, c)
	}
	return h.err == nil
}

func (h *http1Pair) oldest() *capture {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.open) == 0 {
		return nil
	}
	return h.open[0]
}

func (h *http1Pair) remove(c *capture) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.open) > 0 && h.open[0] == c {
		h.open = slices.Delete(h.open, 0, 1)
	}
}

// end fails the open exchanges and all later ones. The side that breaks off first gets the blame.
func (h *http1Pair) end(failure trace.Failure, err error) {
	h.mu.Lock()
	if h.err == nil {
		h.failure, h.err = failure, err
	}
	open := h.open
	h.open = nil
	h.mu.Unlock()
	for _, c := range open {
		c.finish(failure, err)
	}
}
