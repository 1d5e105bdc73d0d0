package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/elazarl/goproxy"
)

const (
	// helloWait is how long a silent client has before we take its protocol for one in which the server
	// speaks first.
	helloWait          = 5 * time.Second
	tlsHandshakeRecord = 22
)

func (p *Proxy) chooseConnect(authority string, _ *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
	host := hostOf(authority)
	if !p.decrypt(host) {
		p.notices.post(Tunnelled, host, nil)
	} else if _, rejected := p.rejected.Load(host); !rejected {
		return &goproxy.ConnectAction{Action: goproxy.ConnectHijack, Hijack: p.intercept}, authority
	}
	return &goproxy.ConnectAction{Action: goproxy.ConnectAccept}, authority
}

func (p *Proxy) dialTunnel(_ *http.Request, network, authority string) (net.Conn, error) {
	conn, err := p.upstream.dialSecure(p.serving, network, authority)
	if err != nil {
		p.explain(authority, err)
		return nil, err
	}
	return p.own(conn), nil
}

// explain posts a notice for an upstream failure that the user can mend. The client sees only a
// broken connection.
func (p *Proxy) explain(authority string, err error) {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		p.notices.post(Untrusted, hostOf(authority), err)
	} else if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == opChain {
		p.notices.post(ChainFailed, hostOf(authority), err)
	}
}

// intercept answers a CONNECT in the host's name, and passes the decrypted connection to the inner server.
func (p *Proxy) intercept(r *http.Request, client net.Conn, _ *goproxy.ProxyCtx) {
	authority, host := r.URL.Host, hostOf(r.URL.Host)
	conn := &interceptedConn{bufferedConn: bufferedConn{Conn: client}, target: newTarget("https", authority)}
	isTLS, err := conn.greet()
	if err != nil {
		_ = conn.Close()
		return
	}
	if !isTLS {
		p.notices.post(NotTLS, host, nil)
		if server, err := p.dialTunnel(r, "tcp", authority); err == nil {
			splice(conn, server)
		}
		_ = conn.Close()
		return
	}
	decrypted := tls.Server(conn, &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.ca.Leaf(host) },
		NextProtos:     []string{"h2", "http/1.1"},
		// Small first records help browsers on slow links. Here they only split each reply into more writes.
		DynamicRecordSizingDisabled: true,
		SessionTicketsDisabled:      true,
	})
	switch err := decrypted.Handshake(); {
	case err == nil:
		p.decrypted.put(decrypted)
		return
	case hungUp(err):
		p.notices.post(HungUp, host, err)
	default:
		p.rejected.Store(host, true)
		p.notices.post(Rejected, host, err)
	}
	_ = conn.Close()
}

// hungUp tells a client that left, as one does when it is cancelled or exits, from one that objected.
// An objection is an alert, or a record that we cannot read: OpenSSL sends its alert unencrypted.
func hungUp(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "read" || op.Op == "write" || strings.HasSuffix(op.Error(), "user canceled")
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// An interceptedConn is a client's connection to a host that we decrypt.
type interceptedConn struct {
	bufferedConn
	target *target
}

// greet accepts the CONNECT and reports whether the client goes on with TLS.
func (c *interceptedConn) greet() (isTLS bool, err error) {
	if _, err := io.WriteString(c.Conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return false, err
	}
	_ = c.SetReadDeadline(time.Now().Add(helloWait))
	first := make([]byte, 1)
	n, err := c.Conn.Read(first)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return false, err
	}
	c.unread = first[:n]
	return first[0] == tlsHandshakeRecord, c.SetReadDeadline(time.Time{})
}

// A target is where a client's requests go.
type target struct {
	scheme, authority string
	// origin starts the URL of each exchange.
	origin string
}

func newTarget(scheme, authority string) *target {
	defaultPort := ":443"
	if scheme == "http" {
		defaultPort = ":80"
	}
	return &target{scheme, authority, scheme + "://" + strings.TrimSuffix(authority, defaultPort)}
}

type targetKey struct{}

func withTarget(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, targetKey{}, conn.(*tls.Conn).NetConn().(*interceptedConn).target)
}
