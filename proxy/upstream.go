package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

// ErrLoop means that the upstream proxy is this one.
var ErrLoop = errors.New("the upstream proxy is this proxy's own address")

const (
	connectTimeout = 30 * time.Second
	idleTimeout    = 50 * time.Second
	// continueWait is how long a body waits for a service that ignores Expect: 100-continue.
	continueWait = time.Second
	// opChain marks a failure to use the upstream proxy. net/http uses the same word.
	opChain = "proxyconnect"
)

var defaultProxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

type dialFunc func(ctx context.Context, network, addr string) (net.Conn, error)

// upstream reaches services, directly or through the user's own proxy.
type upstream struct {
	proxyFor func(*url.URL) (*url.URL, error)
	roots    *x509.CertPool
	self     *net.TCPAddr
	dialTCP  dialFunc
	// replacement, if set, answers every request, and nothing is dialled.
	replacement http.RoundTripper
	// http1 is for the requests that came over HTTP/1.1, or that net/http would alter over HTTP/2.
	plain, http1, negotiated *http.Transport
}

// upstreamFromEnvironment reads the variables as Terraform does: upper case first.
func upstreamFromEnvironment() *httpproxy.Config {
	get := func(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name))) }
	return &httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
}

func newUpstream(config *httpproxy.Config, roots *x509.CertPool, self *net.TCPAddr) (*upstream, error) {
	u := &upstream{proxyFor: config.ProxyFunc(), roots: roots, self: self, dialTCP: (&net.Dialer{Timeout: connectTimeout}).DialContext}
	always := (&httpproxy.Config{HTTPProxy: config.HTTPProxy, HTTPSProxy: config.HTTPSProxy}).ProxyFunc()
	for _, scheme := range []string{"https", "http"} {
		if via, _ := always(&url.URL{Scheme: scheme, Host: "any.invalid"}); via != nil && u.namesSelf(via) {
			return nil, ErrLoop
		}
	}
	u.plain = u.newTransport(u.dial)
	u.plain.Proxy = func(r *http.Request) (*url.URL, error) { return u.proxyFor(r.URL) }
	u.http1 = u.newTransport(u.dialSecure)
	u.negotiated = u.newTransport(u.dialSecure)
	u.negotiated.ForceAttemptHTTP2 = true
	return u, nil
}

func (u *upstream) tlsConfig(host string) *tls.Config {
	return &tls.Config{RootCAs: u.roots, ServerName: host, DynamicRecordSizingDisabled: true, Renegotiation: tls.RenegotiateFreelyAsClient}
}

// newTransport sets no limit on the wait for a reply: that is the client's decision.
func (u *upstream) newTransport(dial dialFunc) *http.Transport {
	return &http.Transport{
		DialContext:           dial,
		TLSClientConfig:       u.tlsConfig(""),
		TLSHandshakeTimeout:   connectTimeout,
		DisableCompression:    true,
		ExpectContinueTimeout: continueWait,
		MaxIdleConnsPerHost:   256,
		IdleConnTimeout:       idleTimeout,
		// A client cannot escape a dead connection of ours by opening a new one of its own.
		HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute, PingTimeout: connectTimeout},
	}
}

// RoundTrip sends a request over the protocol that the service prefers.
func (u *upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	return u.transport(r, false).RoundTrip(r)
}

func (u *upstream) transport(r *http.Request, needsHTTP1 bool) http.RoundTripper {
	switch {
	case u.replacement != nil:
		return u.replacement
	case r.URL.Scheme == "http":
		return u.plain
	case needsHTTP1:
		return u.http1
	}
	return u.negotiated
}

func (u *upstream) closeIdle() {
	u.plain.CloseIdleConnections()
	u.http1.CloseIdleConnections()
	u.negotiated.CloseIdleConnections()
}

// namesSelf finds a loop without a look-up. dial finds those behind other names.
func (u *upstream) namesSelf(via *url.URL) bool {
	ip := net.ParseIP(via.Hostname())
	if strings.EqualFold(via.Hostname(), "localhost") || ip.IsUnspecified() {
		ip = net.IPv4(127, 0, 0, 1)
	}
	return via.Port() == strconv.Itoa(u.self.Port) &&
		(ip.Equal(u.self.IP) || u.self.IP.IsUnspecified() && ip.IsLoopback())
}

func (u *upstream) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	if u.replacement != nil {
		return nil, errors.New("this proxy opens no connections")
	}
	conn, err := u.dialTCP(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	local, remote := conn.LocalAddr().(*net.TCPAddr), conn.RemoteAddr().(*net.TCPAddr)
	thisMachine := remote.IP.IsLoopback() || remote.IP.Equal(local.IP)
	if remote.Port == u.self.Port && (remote.IP.Equal(u.self.IP) || u.self.IP.IsUnspecified() && thisMachine) {
		_ = conn.Close()
		return nil, ErrLoop
	}
	return conn, nil
}

// dialSecure connects to addr as HTTPS_PROXY and NO_PROXY say, for tunnels and decrypted hosts alike.
func (u *upstream) dialSecure(ctx context.Context, network, addr string) (net.Conn, error) {
	via, err := u.proxyFor(&url.URL{Scheme: "https", Host: addr})
	if err != nil {
		return nil, err
	}
	if via == nil {
		return u.dial(ctx, network, addr)
	}
	port, known := defaultProxyPorts[via.Scheme]
	if !known {
		// The URL is left out: a mistyped one can hold its password anywhere.
		return nil, chainError(errors.New("its URL must start with http://, https:// or socks5://"))
	}
	ctx, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	conn, err := u.dial(ctx, network, net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, chainError(err)
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	tunnel, err := u.openTunnel(conn, via, addr)
	if !keep() {
		return nil, fmt.Errorf("waiting for the upstream proxy: %w", ctx.Err())
	}
	if err != nil {
		_ = conn.Close()
	}
	return tunnel, err
}

func chainError(err error) error { return &net.OpError{Op: opChain, Net: "tcp", Err: err} }

func isChainError(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == opChain
}

// openTunnel asks the proxy at the other end of conn for a connection to addr.
func (u *upstream) openTunnel(conn net.Conn, via *url.URL, addr string) (net.Conn, error) {
	switch via.Scheme {
	case "socks5", "socks5h":
		dialer, err := socks.FromURL(via, dialled{conn})
		if err != nil {
			return nil, chainError(err)
		}
		return dialer.Dial("tcp", addr)
	case "https":
		conn = tls.Client(conn, &tls.Config{RootCAs: u.roots, ServerName: via.Hostname()})
	}
	connect := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: addr}, Host: addr, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(via.User.Username() + ":" + password))
		connect.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
	if err := connect.Write(conn); err != nil {
		return nil, chainError(err)
	}
	reader := bufio.NewReader(conn)
	reply, err := http.ReadResponse(reader, connect) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, chainError(err)
	}
	if reply.StatusCode/100 == 2 {
		return &bufferedConn{conn, buffered(reader)}, nil
	}
	err = fmt.Errorf("the upstream proxy answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	if reply.StatusCode == http.StatusProxyAuthRequired {
		err = chainError(err)
	}
	return nil, err
}

// dialled is a dialer whose connection is already made.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(string, string) (net.Conn, error) { return d.conn, nil }
