//go:build linux

package main

import (
	"bufio"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// startOrigin serves a 1 KB ARM document for every request, on loopback, and saves its certificate.
func startOrigin() *httptest.Server {
	origin := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, field := range armResponseHeader() {
			w.Header().Set(field.Name, field.Value)
		}
		_, _ = io.WriteString(w, armResource(r.URL.Path, "Deleting"))
	}))
	check(os.WriteFile(inDir("origin.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: origin.Certificate().Raw}), 0o600))
	return origin
}

// A route is a way to the origin: through a proxy, or direct if there is none.
type route struct{ origin, proxy, caFile string }

func (r route) dial() (*tls.Conn, *bufio.Reader) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(r.caFile)))
	config := &tls.Config{RootCAs: roots, ServerName: "127.0.0.1", NextProtos: []string{"http/1.1"}}
	if r.proxy == "" {
		conn := must(tls.Dial("tcp", r.origin, config))
		return conn, bufio.NewReader(conn)
	}
	tunnel := must(net.Dial("tcp", r.proxy))
	must(fmt.Fprintf(tunnel, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", r.origin))
	must(http.ReadResponse(bufio.NewReader(tunnel), &http.Request{Method: http.MethodConnect})) //nolint:bodyclose // the body is the tunnel
	conn := tls.Client(tunnel, config)
	return conn, bufio.NewReader(conn)
}

// load sends requests, one in a hundred a DELETE, until the count or the time is reached, and returns each
// one's latency.
func (r route) load(connections, count int, limit time.Duration) (latencies []time.Duration) {
	var (
		sent    atomic.Int64
		mu      sync.Mutex
		workers sync.WaitGroup
	)
	token, deadline := strings.Repeat(rand.Text(), 24), time.Now().Add(limit)
	for range connections {
		workers.Go(func() {
			conn, replies := r.dial()
			defer conn.Close()
			check(conn.SetDeadline(deadline.Add(time.Minute)))
			var own []time.Duration
			for i := sent.Add(1); i <= int64(count) && time.Now().Before(deadline); i = sent.Add(1) {
				method := http.MethodGet
				if i%100 == 0 {
					method = http.MethodDelete
				}
				request := fmt.Appendf(nil, "%s %svirtualNetworks/vnet-%d?api-version=2024-05-01 HTTP/1.1\r\nHost: %s\r\nUser-Agent: %s\r\n"+
					"Accept: application/json\r\nAccept-Encoding: gzip\r\nAuthorization: Bearer %s\r\nX-Ms-Client-Request-Id: %s\r\n\r\n",
					method, network, i%499, r.origin, userAgent, token, uuid())
				start := time.Now()
				must(conn.Write(request))
				reply, err := http.ReadResponse(replies, nil)
				check(err)
				if size := must(io.Copy(io.Discard, reply.Body)); reply.StatusCode != http.StatusOK || size != replySize {
					log.Panicf("got %s with %d bytes", reply.Status, size)
				}
				check(reply.Body.Close())
				own = append(own, time.Since(start))
			}
			mu.Lock()
			defer mu.Unlock()
			latencies = slices.Concat(latencies, own)
		})
	}
	workers.Wait()
	return latencies
}
