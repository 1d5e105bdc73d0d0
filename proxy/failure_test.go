package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deletetrace/deletetrace/trace"
)

func reset(w wire) {
	conn := w.Conn.(*tls.Conn).NetConn().(*net.TCPConn)
	_ = conn.SetLinger(0)
	_ = conn.Close()
}

func TestUpstreamFailureStaysAFailure(t *testing.T) {
	for name, c := range map[string]struct {
		talk   func(wire)
		status int
	}{
		"closes":      {func(wire) {}, 0},
		"resets":      {reset, 0},
		"babbles":     {func(w wire) { w.send("not HTTP\r\n\r\n") }, 0},
		"cuts a head": {func(w wire) { w.send("HTTP/1.1 200 OK\r\nContent-Le") }, 0},
		"cuts a body": {func(w wire) { w.send("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart") }, 200},
		"cuts chunks": {func(w wire) { w.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npart\r\n") }, 200},
	} {
		t.Run(name, func(t *testing.T) {
			inEachWay(t, func(t *testing.T, r *rig, major int) {
				addr := r.serveHTTP1(func(w wire) {
					w.head()
					c.talk(w)
				})
				if got, err := get(r.client(major), "https://"+addr); err == nil || got.status != c.status {
					t.Errorf("the client got %+v, %v", got, err)
				}
				x := r.final(t)
				if x.Failure != trace.TransportError || x.Error == "" || x.Response.Status != c.status || x.End.Before(x.Start) {
					t.Errorf("recorded %+v", x)
				}
				if body := x.Response.Body; c.status != 0 && (body.Text != "part" || body.Loss != trace.Cut) {
					t.Errorf("recorded the body as %+v", body)
				}
			})
		})
	}
}

func TestCutBodyStaysCut(t *testing.T) {
	cut := func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "part")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
	r := newRig(t)
	for _, service := range []string{r.serve(cut), r.servePlain(cut)} {
		if got, err := get(r.client(2), service); err == nil || r.final(t).Failure != trace.TransportError {
			t.Errorf("%s: the client got %+v, %v", service, got, err)
		}
	}
}

func TestHostThatStopsVerifyingGetsNoRequest(t *testing.T) {
	for name, bad := range map[string]func(*rig) *tls.Certificate{
		"unknown CA": func(*rig) *tls.Certificate { return must(must(NewCA()).Leaf("127.0.0.1")) },
		"wrong name": func(r *rig) *tls.Certificate { return must(r.serviceCA.Leaf("other.test")) },
	} {
		t.Run(name, func(t *testing.T) {
			overBothProtocols(t, func(t *testing.T, r *rig, major int) {
				var checked atomic.Bool
				config := &tls.Config{NextProtos: httpProtocols, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
					if checked.Swap(true) {
						return bad(r), nil
					}
					return r.serviceCA.Leaf("127.0.0.1")
				}}
				if got, err := get(r.client(major), "https://"+r.serveBytes(config, answerOK)); err == nil {
					t.Errorf("the client got %+v", got)
				}
				if x, n := r.final(t), receive(t, r.noticed); !strings.Contains(x.Error, "x509") || n.Kind != Untrusted {
					t.Errorf("recorded %+v, noticed %+v", x, n)
				}
			})
		})
	}
}

func TestHangIsHandedOverAndThenCancelled(t *testing.T) {
	t.Parallel()
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		released := make(chan bool, 1)
		service := r.serve(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
			released <- true
			panic(http.ErrAbortHandler) // returning would answer 200, which can outrun the hang-up
		})
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		go func() {
			_, _ = do(r.client(major), must(http.NewRequestWithContext(ctx, http.MethodPost, service, strings.NewReader("Action=Delete"))))
		}()
		waiting := receive(t, r.exchanges)
		if waiting.Failure != trace.Unanswered || !waiting.End.IsZero() || waiting.Request.Body != trace.NewBody("Action=Delete") {
			t.Errorf("while it hung: %+v", waiting)
		}
		hangUp()
		if x := receive(t, r.exchanges); x.Failure != trace.Cancelled || x.ID != waiting.ID || !x.Start.Equal(waiting.Start) {
			t.Errorf("after the client left: %+v", x)
		}
		receive(t, released)
	})
}

func TestClientVanishesMidway(t *testing.T) {
	r := newRig(t)
	started, ended := make(chan bool), make(chan error)
	addr := strings.TrimPrefix(r.serve(func(w http.ResponseWriter, r *http.Request) {
		started <- true
		_, err := io.Copy(io.Discard, r.Body)
		for err == nil {
			_, err = w.Write(make([]byte, 4096))
		}
		ended <- err
	}), "https://")
	for _, request := range []string{
		"GET / HTTP/1.1\r\nHost: h\r\n\r\n",
		"PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\npart",
		"PUT / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npart\r\n",
	} {
		client := r.connectTLS(addr)
		client.send(request)
		receive(t, started)
		upload := strings.HasPrefix(request, "PUT")
		if !upload {
			client.head()
		}
		_ = client.Close()
		if err := receive(t, ended); upload && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("the service took a cut upload for whole: %v", err)
		}
		if x := r.final(t); x.Failure != trace.Cancelled || x.Request.Body.Whole() == upload {
			t.Errorf("%q: recorded %s with %+v", request, x.Failure, x.Request.Body)
		}
	}
}

func TestCloseHandsOverWhatIsOpen(t *testing.T) {
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		arrived, failed := make(chan bool), make(chan error)
		service := r.serve(func(_ http.ResponseWriter, r *http.Request) {
			arrived <- true
			<-r.Context().Done()
			panic(http.ErrAbortHandler)
		})
		go func() {
			_, err := get(r.client(major), service)
			failed <- err
		}()
		receive(t, arrived)
		r.Close()
		if len(r.exchanges) == 0 || receive(t, failed) == nil || r.Lost() != 0 {
			t.Fatalf("%d exchanges, %d lost", len(r.exchanges), r.Lost())
		}
		for len(r.exchanges) > 0 {
			if x := <-r.exchanges; x.Failure != trace.Unanswered || x.ID != 1 {
				t.Errorf("recorded %+v", x)
			}
		}
	})
}

func TestObserverCannotHarmTraffic(t *testing.T) {
	t.Parallel()
	unstick := make(chan bool)
	defer close(unstick)
	for name, observer := range map[string]func(*trace.Exchange){
		"panics": func(*trace.Exchange) { panic("bug") },
		"stalls": func(*trace.Exchange) { <-unstick },
	} {
		r := newRig(t, func(o *Options) { o.OnExchange = observer })
		body := strings.Repeat("x", headOfLongBody)
		service, client := r.serve(say(body)), r.client(1)
		for range backlogBytes/len(body) + 10 {
			if got, err := get(client, service); err != nil || got.body != body {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if r.Lost() == 0 {
			t.Errorf("%s: the loss went unreported", name)
		}
	}
}

func TestPortInUse(t *testing.T) {
	if second, err := Listen(Options{Addr: newRig(t).Addr().String()}); err == nil {
		second.Close()
		t.Error("two proxies share a port")
	}
}
