// Package proxy is an HTTPS proxy that forwards traffic unchanged and hands each exchange with a
// decrypted host to a function. Nothing that the function does can break the traffic.
package proxy

import (
	"context"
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

// Options configure a Proxy. CA, Decrypt and OnExchange are required.
type Options struct {
	// Addr is where to listen. The default is a free port on loopback.
	Addr string
	CA   *CA
	// Decrypt picks the hosts whose traffic is recorded. It gets a name or address in lower case, without
	// a port. All other traffic passes unseen.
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
}

// A Proxy serves from Listen until Close.
type Proxy struct {
	ca       *CA
	decrypt  func(host string) bool
	listener net.Listener
	upstream *upstream
	ledger   *ledger
	notices  *notices
	connect  *goproxy.ProxyHttpServer

	// front takes CONNECT and plain HTTP; inner takes the connections that were decrypted.
	front, inner *http.Server
	decrypted    *connQueue
	// rejected holds the hosts that are tunnelled because a client refused our certificate.
	rejected sync.Map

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
		o.Upstream = httpproxy.FromEnvironment()
	}
	listener, err := net.Listen("tcp", o.Addr)
	if err != nil {
		return nil, err
	}
	addr := listener.Addr().(*net.TCPAddr)
	up, err := newUpstream(o.Upstream, o.Roots, addr)
	if err != nil {
		_ = listener.Close()
		return nil, err
	}
	p := &Proxy{
		ca: o.CA, decrypt: o.Decrypt, listener: listener, upstream: up,
		ledger:    newLedger(o.Now, o.OnExchange),
		notices:   newNotices(o.OnNotice),
		decrypted: newConnQueue(addr),
	}
	p.serving, p.stop = context.WithCancel(context.Background())

	silent := log.New(io.Discard, "", 0)
	p.connect = &goproxy.ProxyHttpServer{Logger: silent, ConnectDialWithReq: p.dialTunnel}
	p.connect.OnRequest().HandleConnectFunc(p.chooseConnect)
	p.front = &http.Server{Handler: http.HandlerFunc(p.serveFront), ErrorLog: silent}
	p.inner = &http.Server{
		Handler: http.HandlerFunc(p.serveDecrypted), ErrorLog: silent,
		ConnContext: withTarget, DisableGeneralOptionsHandler: true,
	}
	// Serve returns only at Close: it retries failed accepts by itself.
	go func() { _ = p.front.Serve(listener) }()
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
	return "http://" + addr.String()
}

// Transport reaches services the way the client's requests do, without recording. It follows no
// redirects and undoes no Content-Encoding.
func (p *Proxy) Transport() http.RoundTripper { return p.upstream }

// NextID reserves an exchange ID, for a request that is about to go through Transport.
func (p *Proxy) NextID() int { return p.ledger.nextID() }

// Lost counts the exchanges that OnExchange missed, because it stalled or panicked.
func (p *Proxy) Lost() int { return p.ledger.queue.Lost() }

// Close ends every connection. It returns when all exchanges have been handed over, those still open
// as Unanswered.
func (p *Proxy) Close() {
	p.ledger.close()
	p.stop()
	_ = p.front.Close()
	_ = p.inner.Close()
	_ = p.listener.Close() // the server does not know it until Serve has begun
	p.upstream.closeIdle()
	p.notices.queue.Close(time.Second)
}

func (p *Proxy) serveFront(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.connect.ServeHTTP(hijacker{w, p}, r)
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
	p.forward(w, r, r.Context().Value(targetKey{}).(*target), true)
}

// hostOf returns the name or address in host[:port], in lower case.
func hostOf(authority string) string {
	host, _, err := net.SplitHostPort(authority)
	if err != nil {
		host = strings.Trim(authority, "[]")
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}
