package proxy

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/deletetrace/deletetrace/trace"
)

// longEnough ends a test that hangs. No test waits for it when it passes.
const longEnough = 20 * time.Second

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(longEnough):
		t.Fatalf("no %T came", *new(T))
		panic("unreachable")
	}
}

func poolOf(cas ...*CA) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, ca := range cas {
		pool.AddCert(ca.Certificate)
	}
	return pool
}

// A rig is a proxy that decrypts everything, and the CA of the services behind it.
type rig struct {
	*Proxy
	tb        testing.TB
	serviceCA *CA
	exchanges chan *trace.Exchange
	noticed   chan Notice
}

func newRig(tb testing.TB, changes ...func(*Options)) *rig {
	r := &rig{tb: tb, serviceCA: must(NewCA()), exchanges: make(chan *trace.Exchange, 1000), noticed: make(chan Notice, 100)}
	options := Options{
		CA: must(NewCA()), Roots: poolOf(r.serviceCA), Upstream: &httpproxy.Config{},
		Decrypt:    func(string) bool { return true },
		OnExchange: func(x *trace.Exchange) { r.exchanges <- x },
		OnNotice:   func(n Notice) { r.noticed <- n },
	}
	for _, change := range changes {
		change(&options)
	}
	r.Proxy = must(Listen(options))
	tb.Cleanup(r.Close)
	return r
}

func decryptNothing(o *Options) { o.Decrypt = func(string) bool { return false } }

func (r *rig) serviceTLS() *tls.Config {
	return &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if hello.ServerName == "" {
			return r.serviceCA.Leaf("127.0.0.1")
		}
		return r.serviceCA.Leaf(hello.ServerName)
	}}
}

// serve starts a service that speaks HTTP/1.1 and HTTP/2, and returns its URL.
func (r *rig) serve(handler http.HandlerFunc) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	server := &http.Server{Handler: handler, TLSConfig: r.serviceTLS(), ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.ServeTLS(listener, "", "") }()
	r.tb.Cleanup(func() { _ = server.Close() })
	return "https://" + listener.Addr().String()
}

func (r *rig) servePlain(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	r.tb.Cleanup(server.Close)
	return server.URL
}

// serveBytes starts a service whose every byte the test decides, and returns its address.
func (r *rig) serveBytes(config *tls.Config, talk func(wire)) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r.tb.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if config != nil {
				conn = tls.Server(conn, config)
			}
			go func() {
				defer conn.Close()
				w := newWire(conn)
				if config != nil {
					if _, err := w.in.Peek(1); err != nil {
						return // the proxy's check of the certificate
					}
				}
				talk(w)
			}()
		}
	}()
	return listener.Addr().String()
}

// serveHTTP1 is serveBytes for a service that offers HTTP/2 to the proxy's check alone, as servers behind one
// name can. So a client that asks for HTTP/2 gets it.
func (r *rig) serveHTTP1(talk func(wire)) string {
	var checked atomic.Bool
	return r.serveBytes(&tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config := r.serviceTLS()
		if !checked.Swap(true) && r.upstream.replacement == nil {
			config.NextProtos = httpProtocols
		}
		return config, nil
	}}, talk)
}

// client trusts the proxy's CA, or else those given.
func (r *rig) client(major int, trusted ...*CA) *http.Client {
	if trusted == nil {
		trusted = []*CA{r.ca}
	}
	transport := &http.Transport{
		Proxy: http.ProxyURL(must(url.Parse(r.URL()))), TLSClientConfig: &tls.Config{RootCAs: poolOf(trusted...)},
		ForceAttemptHTTP2: major == 2, DisableCompression: true, ExpectContinueTimeout: longEnough, MaxIdleConnsPerHost: 64,
	}
	r.tb.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport, Timeout: longEnough}
}

// dial opens a connection to the proxy itself.
func (r *rig) dial() wire {
	conn := must(net.Dial("tcp", r.Addr().String()))
	r.tb.Cleanup(func() { _ = conn.Close() })
	return newWire(conn)
}

// connectTo opens a tunnel.
func (r *rig) connectTo(addr string) wire {
	w := r.dial()
	w.send(fmt.Sprintf("CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", addr))
	if head := w.head(); head != "HTTP/1.1 200 Connection established\r\n\r\n" {
		r.tb.Fatalf("CONNECT got %q", head)
	}
	return w
}

func (r *rig) connectTLS(addr string) wire {
	return newWire(tls.Client(r.connectTo(addr).Conn, &tls.Config{RootCAs: poolOf(r.ca), ServerName: hostOf(addr)}))
}

// final returns the next exchange that has ended.
func (r *rig) final(t *testing.T) *trace.Exchange {
	t.Helper()
	for {
		if x := receive(t, r.exchanges); x.Failure != trace.Unanswered {
			return x
		}
	}
}

// A wire is a connection on which a test speaks by hand. Errors show as missing text.
type wire struct {
	net.Conn
	in *bufio.Reader
}

func newWire(conn net.Conn) wire {
	_ = conn.SetDeadline(time.Now().Add(longEnough))
	return wire{conn, bufio.NewReader(conn)}
}

func (w wire) Read(p []byte) (int, error) { return w.in.Read(p) }
func (w wire) send(text string)           { _, _ = io.WriteString(w, text) }

// head reads up to and including an empty line.
func (w wire) head() (head string) {
	for {
		line, err := w.in.ReadString('\n')
		if head += line; err != nil || line == "\r\n" {
			return head
		}
	}
}

func (w wire) take(n int) string {
	text, _ := io.ReadAll(io.LimitReader(w, int64(n)))
	return string(text)
}

type answer struct {
	status, major   int
	header, trailer http.Header
	body            string
}

func do(client *http.Client, request *http.Request) (answer, error) {
	reply, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return answer{reply.StatusCode, reply.ProtoMajor, reply.Header, reply.Trailer, string(body)}, err
}

func get(client *http.Client, url string) (answer, error) {
	return do(client, must(http.NewRequest(http.MethodGet, url, nil)))
}

func say(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

// throughTransport sends HTTP/1.1 the way that plain HTTP and a replay take.
func throughTransport(o *Options) {
	o.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: o.Roots}, DisableCompression: true, ExpectContinueTimeout: continueWait}
}

func overBothProtocols(t *testing.T, test func(t *testing.T, r *rig, major int)) {
	for major := 1; major <= 2; major++ {
		t.Run(fmt.Sprint("HTTP", major), func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t), major)
		})
	}
}

// inEachWay also takes HTTP/1.1 through a Transport.
func inEachWay(t *testing.T, test func(t *testing.T, r *rig, major int)) {
	overBothProtocols(t, test)
	t.Run("Transport", func(t *testing.T) {
		t.Parallel()
		test(t, newRig(t, throughTransport), 1)
	})
}
