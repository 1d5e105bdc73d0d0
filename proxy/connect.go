package proxy

import (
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
	established        = "HTTP/1.1 200 Connection established\r\n\r\n"
)

var errTunnel = errors.New("the connection is to be tunnelled")

func (p *Proxy) chooseConnect(authority string, _ *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
	host := hostOf(authority)
	if p.decrypt(host) {
		return &goproxy.ConnectAction{Action: goproxy.ConnectHijack, Hijack: p.intercept}, authority
	}
	p.notices.post(Tunnelled, host, nil)
	if p.adopt != nil {
		return &goproxy.ConnectAction{Action: goproxy.ConnectHijack, Hijack: p.openTunnel}, authority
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

// openTunnel answers a CONNECT as goproxy would, but so that the tunnel can be adopted.
func (p *Proxy) openTunnel(r *http.Request, client net.Conn, _ *goproxy.ProxyCtx) {
	defer client.Close()
	server, err := p.dialTunnel(r, "tcp", r.URL.Host)
	if err != nil {
		_, _ = io.WriteString(client, "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
		return
	}
	_, _ = io.WriteString(client, established) // a failed write shows again in the tunnel
	p.tunnel(client.(*ownedConn), server.(*ownedConn))
}

// tunnel joins two connections, through Adopt if they are bare sockets.
func (p *Proxy) tunnel(client, server *ownedConn) {
	clientTCP, _ := client.Conn.(*net.TCPConn)
	serverTCP, _ := server.Conn.(*net.TCPConn)
	if p.adopt != nil && clientTCP != nil && serverTCP != nil {
		_, _ = server.Write(client.unread)
		_, _ = client.Write(server.unread)
		client.unread, server.unread = nil, nil
		if p.adopt(clientTCP, serverTCP) {
			_, _ = client.Close(), server.Close()
			return
		}
	}
	Splice(client, server)
}

// explain posts a notice for an upstream failure that the user can mend. The client sees only a
// broken connection.
func (p *Proxy) explain(authority string, err error) {
	if isChainError(err) {
		p.notices.post(ChainFailed, hostOf(authority), err)
	} else if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		p.notices.post(Untrusted, hostOf(authority), err)
	}
}

// intercept answers a CONNECT, and serves the decrypted connection. Where a client might not accept us in the
// host's place, it gets a tunnel instead, before it has seen a byte of ours.
func (p *Proxy) intercept(r *http.Request, conn net.Conn, _ *goproxy.ProxyCtx) {
	client, authority := conn.(*ownedConn), r.URL.Host
	decrypted, err := p.handshake(client, authority)
	if errors.Is(err, errTunnel) {
		if server, err := p.dialTunnel(r, "tcp", authority); err == nil {
			p.tunnel(client, server.(*ownedConn))
		}
	}
	if err != nil {
		_ = client.Close()
		return
	}
	client.target = newTarget("https", authority)
	if decrypted.ConnectionState().NegotiatedProtocol == http2Protocol || p.upstream.replacement != nil {
		p.decrypted.put(decrypted)
	} else {
		p.serveHTTP1(client, decrypted)
	}
}

// greet accepts the CONNECT and reports whether the client goes on with TLS.
func greet(c *ownedConn) (isTLS bool, err error) {
	if _, err := io.WriteString(c, established); err != nil {
		return false, err
	}
	if len(c.unread) == 0 {
		_ = c.SetReadDeadline(time.Now().Add(helloWait))
		first := make([]byte, 1)
		n, err := c.Read(first)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return false, err
		}
		c.unread = first[:n]
	}
	return len(c.unread) > 0 && c.unread[0] == tlsHandshakeRecord, c.SetReadDeadline(time.Time{})
}

// handshake decrypts a connection, or returns errTunnel and leaves it as it was.
func (p *Proxy) handshake(client *ownedConn, authority string) (*tls.Conn, error) {
	host, conn := hostOf(authority), &helloConn{ownedConn: client}
	if isTLS, err := greet(client); err != nil {
		return nil, err
	} else if !isTLS {
		p.notices.post(NotHTTPS, host, nil)
		return nil, errTunnel
	}
	var refusal error
	decrypted := tls.Server(conn, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		config := &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.ca.Leaf(host) },
			// Small first records help browsers on slow links. Here they only split each reply into more writes.
			DynamicRecordSizingDisabled: true,
			SessionTicketsDisabled:      true,
		}
		config.NextProtos, refusal = p.mayDecrypt(authority, hello)
		conn.accepted = refusal == nil
		return config, refusal
	}})
	switch err := decrypted.Handshake(); {
	case err == nil:
		conn.hello = nil
		return decrypted, nil
	case refusal != nil:
		client.unread = append(conn.hello, client.unread...)
		return nil, refusal
	case hungUp(err):
		p.notices.post(HungUp, host, err)
		return nil, err
	case !conn.accepted: // a hello that we cannot read
		p.notices.post(NotHTTPS, host, err)
		client.unread = append(conn.hello, client.unread...)
		return nil, errTunnel
	default:
		p.checks.Store(authority, func() (bool, error) { return false, errTunnel })
		p.notices.post(Rejected, host, err)
		return nil, err
	}
}

// A helloConn keeps what it reads, and sends nothing, until the client's hello has been accepted.
type helloConn struct {
	*ownedConn
	hello    []byte
	accepted bool
}

func (c *helloConn) Read(p []byte) (int, error) {
	n, err := c.ownedConn.Read(p)
	if !c.accepted {
		c.hello = append(c.hello, p[:n]...)
	}
	return n, err
}

func (c *helloConn) Write(p []byte) (int, error) {
	if !c.accepted {
		return len(p), nil
	}
	return c.ownedConn.Write(p)
}

// hungUp tells a client that left, as one does when it is cancelled or exits, from one that objected.
// An objection is an alert, or a record that we cannot read: OpenSSL sends its alert unencrypted.
func hungUp(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "read" || op.Op == "write" || strings.HasSuffix(op.Error(), "user canceled")
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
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
