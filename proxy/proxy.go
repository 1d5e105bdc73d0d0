// Package proxy is an HTTPS proxy that forwards traffic unchanged and hands each exchange with a
// decrypted host to a function. Nothing that the function does can break the traffic.
//
// A decrypted HTTP/1.1 connection is an http1Pair, whose bytes pass as they are. Every other request takes a relay.
package proxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/elazarl/goproxy"
	"golang.org/x/net/http/httpproxy"

	"github.com/deletetrace/deletetrace/trace"
)

const userName = "deletetrace"

// Options configure a Proxy. Decrypt is required, and CA and OnExchange if it picks any host.
type Options struct {
	// Addr is where to listen. The default is a free port on loopback.
	Addr string
	// Listener, if set, is served in place of Addr.
	Listener *net.TCPListener
	// Password is what clients must give. Beyond loopback, the default is a random one. URL holds it.
	Password string
	CA       *CA
	// Decrypt picks the hosts whose traffic is recorded. It gets a name or address in lower case, without
	// a port. All other traffic passes unseen, and so does that of a host whose certificate Roots do not
	// verify, or which asks for a client certificate.
	Decrypt func(host string) bool
	// OnExchange gets each exchange, one at a time and off the client's path, and may keep it. A request
	// that has waited for about a second comes as Unanswered, and later again under the same ID.
	OnExchange func(*trace.Exchange)
	// OnNotice gets each kind of notice once per host, one at a time.
	OnNotice func(Notice)
	// Now times the exchanges. The default is time.Now.
	Now func() time.Time
	// Upstream names the proxies to chain through. The default is the environment's.
	Upstream *httpproxy.Config
	// Roots verify upstream servers. The default is the system's.
	Roots *x509.CertPool
	// Transport, if set, answers in place of the services. Every host is then decrypted, and none dialled.
	Transport http.RoundTripper
	// Drops is asked, given a request's head, which long bodies OnExchange has no use for. Only their start
	// is kept, unless the reply is an error.
	Drops func(head *trace.Exchange) (request, reply bool)
	// Adopt is offered both ends of each tunnel. If it reports that it has copies of them, ours are closed.
	Adopt func(client, server *net.TCPConn) bool
}

// A Proxy serves from Listen until Close.
type Proxy struct {
	ca       *CA
	decrypt  func(host string) bool
	adopt    func(client, server *net.TCPConn) bool
	password string
	listener *net.TCPListener
	upstream *upstream
	captures *captureQueue
	notices  *notices
	connect  *goproxy.ProxyHttpServer

	// front takes CONNECT and plain HTTP; inner takes the decrypted connections that need a relay.
	front, inner *http.Server
	decrypted    *connQueue
	// checks holds, by host and port, the hostCheck that says whether it may be decrypted.
	checks sync.Map

	// serving ends at Close, and every request and tunnel with it.
	serving context.Context
	stop    context.CancelFunc
}

// Listen starts a proxy.
func Listen(o Options) (*Proxy, error) {
	if o.Addr == "" {
		o.Addr = "127.0.0.1:0"
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Upstream == nil {
		o.Upstream = upstreamFromEnvironment()
	}
	if o.Transport != nil {
		o.Upstream, o.Decrypt = &httpproxy.Config{}, func(string) bool { return true }
	}
	listener := o.Listener
	if listener == nil {
		opened, err := net.Listen("tcp", o.Addr)
		if err != nil {
			return nil, err
		}
		listener = opened.(*net.TCPListener)
	}
	addr := listener.Addr().(*net.TCPAddr)
	if o.Password == "" && !addr.IP.IsLoopback() {
		o.Password = rand.Text()
	}
	up, err := newUpstream(o.Upstream, o.Roots, addr)
	if err != nil {
		_ = listener.Close()
		return nil, err
	}
	up.replacement = o.Transport
	p := &Proxy{
		ca: o.CA, decrypt: o.Decrypt, adopt: o.Adopt, password: o.Password, listener: listener, upstream: up,
		captures:  newCaptureQueue(o.Now, o.Drops, o.OnExchange),
		notices:   newNotices(o.OnNotice),
		decrypted: newConnQueue(addr),
	}
	p.serving, p.stop = context.WithCancel(context.Background())

	silent := log.New(io.Discard, "", 0)
	p.connect = &goproxy.ProxyHttpServer{Logger: silent, ConnectDialWithReq: p.dialTunnel}
	p.connect.OnRequest().HandleConnectFunc(p.chooseConnect)
	p.front = &http.Server{Handler: http.HandlerFunc(p.serveFront), ErrorLog: silent, ConnContext: withClient}
	p.inner = &http.Server{
		Handler: http.HandlerFunc(p.serveDecrypted), ErrorLog: silent,
		ConnContext: withClient, DisableGeneralOptionsHandler: true,
		// The client is near, so a small window costs no speed, and many uploads at once little memory.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 128 << 10, MaxReadFrameSize: 64 << 10},
	}
	// Serve returns only at Close: it retries failed accepts by itself.
	go func() { _ = p.front.Serve(ownedListener{listener, p}) }()
	go func() { _ = p.inner.Serve(p.decrypted) }()
	return p, nil
}

// Addr is the address that the proxy listens on.
func (p *Proxy) Addr() *net.TCPAddr { return p.listener.Addr().(*net.TCPAddr) }

// URL is what a client on this machine sets HTTPS_PROXY to.
func (p *Proxy) URL() string {
	addr := *p.Addr()
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	if p.password != "" {
		return "http://" + userName + ":" + p.password + "@" + addr.String()
	}
	return "http://" + addr.String()
}

// Listener returns the proxy's socket and the password that guards it, for another process to take over.
func (p *Proxy) Listener() (listener *net.TCPListener, password string) {
	return p.listener, p.password
}

// Transport reaches services the way the client's requests do, without recording. It follows no
// redirects and undoes no Content-Encoding.
func (p *Proxy) Transport() http.RoundTripper { return p.upstream }

// NextID reserves an exchange ID, for a request that is about to go through Transport.
func (p *Proxy) NextID() int { return p.captures.nextID() }

// Lost counts the exchanges that OnExchange missed, because it stalled or panicked.
func (p *Proxy) Lost() int { return p.captures.backlog.Lost() }

// Close ends every connection. It returns when all exchanges have been handed over, those still open
// as Unanswered.
func (p *Proxy) Close() {
	p.captures.close()
	p.stop()
	_ = p.front.Close()
	_ = p.inner.Close()
	_ = p.listener.Close() // the server does not know it until Serve has begun
	p.upstream.closeIdle()
	p.notices.queue.Close(time.Second)
}

func (p *Proxy) serveFront(w http.ResponseWriter, r *http.Request) {
	switch {
	case !p.admits(r):
		w.Header().Set("Proxy-Authenticate", `Basic realm="deletetrace"`)
		http.Error(w, "This proxy needs the password in the variables that deletetrace printed.", http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		p.connect.ServeHTTP(hijacker{w}, r)
	case r.URL.Host != "" && (r.URL.Scheme == "http" || r.URL.Scheme == "https"):
		r.Header.Del("Proxy-Connection")
		r.Header.Del("Proxy-Authorization")
		host := hostOf(r.URL.Host)
		record := p.decrypt(host)
		if !record {
			p.notices.post(Tunnelled, host, nil)
		}
		p.forward(w, r, newTarget(r.URL.Scheme, r.URL.Host), record)
	default:
		http.Error(w, fmt.Sprintf("This is a proxy. Set HTTPS_PROXY=%s to use it.", p.URL()), http.StatusBadRequest)
	}
}

func (p *Proxy) serveDecrypted(w http.ResponseWriter, r *http.Request) {
	p.forward(w, r, clientOf(r).target, true)
}

// capture opens the capture of a request. The length of its body is negative if it is not known.
func (p *Proxy) capture(to *target, head trace.Request, bodyLength int64, record bool) *capture {
	if record && strings.HasPrefix(head.Header.Get("Content-Type"), "application/grpc") {
		p.notices.post(GRPC, hostOf(to.authority), nil)
		record = false
	}
	return p.captures.open(head, bodyLength, record)
}

func (p *Proxy) admits(r *http.Request) bool {
	if p.password == "" {
		return true
	}
	_, given, _ := (&http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}).BasicAuth()
	return subtle.ConstantTimeCompare([]byte(given), []byte(p.password)) == 1
}

// hostOf returns the name or address in host[:port], in lower case.
func hostOf(authority string) string {
	host, _, err := net.SplitHostPort(authority)
	if err != nil {
		host = strings.Trim(authority, "[]")
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}
