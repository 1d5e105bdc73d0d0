package proxy

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// lingerIdle is how long a client that was answered early may pause in its upload.
const lingerIdle = 30 * time.Second

// A bufferedConn gives back bytes that were read too early. It can be half closed, which passes the
// end of one direction through a tunnel.
type bufferedConn struct {
	net.Conn
	unread []byte
}

// buffered takes what r has read ahead.
func buffered(r *bufio.Reader) []byte {
	unread := make([]byte, r.Buffered())
	_, _ = io.ReadFull(r, unread) // reads only from the buffer
	return unread
}

func (c *bufferedConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *bufferedConn) CloseWrite() error { return closeWrite(c.Conn) }
func (c *bufferedConn) CloseRead() error  { return nil }

func closeWrite(conn io.Closer) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// An ownedConn is closed with the proxy. An http.Server forgets the connections that are hijacked.
type ownedConn struct {
	bufferedConn
	release func() bool
	// target is set on a client's connection once it is decrypted.
	target *target
	// linger is set when the client may still be sending a request that has been answered.
	linger atomic.Bool
}

func (p *Proxy) own(conn net.Conn) *ownedConn {
	owned := &ownedConn{bufferedConn: bufferedConn{Conn: conn}}
	owned.release = context.AfterFunc(p.serving, func() { _ = conn.Close() })
	if b, ok := conn.(*bufferedConn); ok {
		owned.bufferedConn = *b
	}
	return owned
}

// Close lets a lingering client finish first. Closing on unread bytes resets the connection, and a client
// that reads only after it has sent everything would lose the reply.
func (c *ownedConn) Close() error {
	if !c.linger.Swap(false) {
		c.release()
		return c.Conn.Close()
	}
	go func() {
		discard(c.Conn, c.SetReadDeadline, lingerIdle)
		_ = c.Close()
	}()
	return nil
}

// resetOnClose says whether closing breaks the connection, in a way that cannot be taken for its end.
func (c *ownedConn) resetOnClose(reset bool) {
	seconds := -1
	if reset {
		seconds = 0
	}
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(seconds)
	}
}

// discard reads until r ends or has been idle for so long.
func discard(r io.Reader, setDeadline func(time.Time) error, idle time.Duration) {
	buffer := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	for setDeadline(time.Now().Add(idle)) == nil {
		if _, err := r.Read(buffer[:]); err != nil {
			return
		}
	}
}

type ownedListener struct {
	net.Listener
	proxy *Proxy
}

func (l ownedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return l.proxy.own(conn), nil
}

type clientKey struct{}

// withClient notes a client's connection, from under its TLS if it has any, for clientOf.
func withClient(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = secure.NetConn().(*helloConn).ownedConn
	}
	return context.WithValue(ctx, clientKey{}, conn)
}

func clientOf(r *http.Request) *ownedConn { return r.Context().Value(clientKey{}).(*ownedConn) }

// A hijacker gives out a connection of the front server with no bytes left in a buffer.
type hijacker struct{ http.ResponseWriter }

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	conn.(*ownedConn).unread = buffered(buffers.Reader)
	return conn, buffers, nil
}

// Splice copies both ways until both have ended, and closes both.
func Splice(a, b io.ReadWriteCloser) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	pass := func(to, from io.ReadWriteCloser) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			closeBoth()
		}
	}
	var back sync.WaitGroup
	back.Go(func() { pass(a, b) })
	pass(b, a)
	back.Wait()
}

// A connQueue is a listener for connections that were accepted elsewhere.
type connQueue struct {
	addr   net.Addr
	conns  chan net.Conn
	closed chan struct{}
}

func newConnQueue(addr net.Addr) *connQueue {
	return &connQueue{addr, make(chan net.Conn), make(chan struct{})}
}

func (q *connQueue) put(conn net.Conn) {
	select {
	case q.conns <- conn:
	case <-q.closed:
		_ = conn.Close()
	}
}

func (q *connQueue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.closed:
		return nil, net.ErrClosed
	}
}

// Close is called once, by the server.
func (q *connQueue) Close() error {
	close(q.closed)
	return nil
}

func (q *connQueue) Addr() net.Addr { return q.addr }
