package proxy

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
)

// A bufferedConn gives back bytes that were read too early. It can be half closed, which goproxy
// needs to pass the end of one direction through a tunnel.
type bufferedConn struct {
	net.Conn
	unread []byte
}

// takeBuffered moves what r has read ahead back onto conn.
func takeBuffered(conn net.Conn, r *bufio.Reader) *bufferedConn {
	unread := make([]byte, r.Buffered())
	_, _ = io.ReadFull(r, unread) // reads only from the buffer
	return &bufferedConn{conn, unread}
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
}

func (p *Proxy) own(conn net.Conn) net.Conn {
	return &ownedConn{bufferedConn{Conn: conn}, context.AfterFunc(p.serving, func() { _ = conn.Close() })}
}

func (c *ownedConn) Close() error {
	c.release()
	return c.Conn.Close()
}

// A hijacker gives out a connection that the proxy still owns, with no bytes left in a buffer.
type hijacker struct {
	http.ResponseWriter
	proxy *Proxy
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	return h.proxy.own(takeBuffered(conn, buffers.Reader)), buffers, nil
}

// splice copies both ways until both have ended, and closes both.
func splice(a, b io.ReadWriteCloser) {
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
