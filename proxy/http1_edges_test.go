package proxy

import (
	"crypto/tls"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// Python drops such bytes with the reply's buffer, and goes on using the connection.
func TestBytesPastTheEndOfAReplyAreNotTheNextReply(t *testing.T) {
	for _, reply := range []string{
		"HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n{}",
		"HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\ntoo long\n",
		okReply + "HTTP/1.1 500 One Too Many\r\nContent-Length: 0\r\n\r\n",
	} {
		r := newRig(t)
		client := r.connectTLS(r.serveBytes(r.serviceTLS(), func(w wire) {
			w.head()
			w.send(reply)
			answerOK(w)
		}))
		for _, want := range []string{reply, okReply} {
			client.send("DELETE / HTTP/1.1\r\n\r\n")
			if got := client.take(len(want)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		if r.Close(); len(r.noticed) > 0 {
			t.Errorf("%q: noticed %+v", reply, <-r.noticed)
		} else if first, second := r.final(t), r.final(t); first.Failure != trace.NoFailure || second.Response.Body.Text != "ok" {
			t.Errorf("%q: recorded %+v and %+v", reply, first, second)
		}
	}
}

func TestReplyThatComesAsTheClientLeavesIsStillHTTP(t *testing.T) {
	arrived, leaving, passed := make(chan bool), make(chan bool), make(chan bool)
	var calls atomic.Int32
	r := newRig(t, func(o *Options) {
		o.Now = func() time.Time {
			if calls.Add(1) == 2 { // The exchange is ending.
				close(leaving)
				<-passed
			}
			return time.Now()
		}
	})
	client := r.connectTLS(r.serveBytes(r.serviceTLS(), func(w wire) {
		w.head()
		close(arrived)
		<-leaving
		w.send(okReply)
	}))
	client.send("GET / HTTP/1.1\r\n\r\n")
	receive(t, arrived)
	_ = closeWrite(client.Conn)
	client.head()
	close(passed)
	if r.Close(); r.final(t).Failure != trace.Cancelled || len(r.noticed) > 0 {
		t.Errorf("not cancelled, or %d notices", len(r.noticed))
	}
}

// Closing the bare socket is all that happens at a kill, too.
func TestEndOfTheProxyDoesNotCompleteABodyOfUnstatedLength(t *testing.T) {
	r := newRig(t)
	addr := r.serveBytes(r.serviceTLS(), func(w wire) {
		w.head()
		w.send("HTTP/1.1 200 OK\r\n\r\npart")
		_, _ = io.Copy(io.Discard, w)
	})
	clients := make([]wire, 20)
	for i := range clients {
		clients[i] = r.connectTLS(addr)
		clients[i].send("GET / HTTP/1.1\r\n\r\n")
		clients[i].head()
	}
	r.Close()
	for _, client := range clients {
		if _, err := io.ReadAll(client); err == nil {
			t.Fatal("a client got a whole body")
		}
	}
}

func TestProtocolWithoutLinesPasses(t *testing.T) {
	converse(t, newRig(t), "\x00\x01binary", "hi", 1)
}

func TestProtocolInWhichTheServiceSpeaksFirstPasses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	client := r.connectTLS(r.serveBytes(nil, func(w wire) {
		w = newWire(tls.Server(w, r.serviceTLS()))
		w.send("hello")
		w.send(w.take(4))
	}))
	got := client.take(5)
	client.send("ping")
	if got += client.take(4); got != "helloping" {
		t.Errorf("got %q", got)
	}
}

func TestHTTP1RequestForAnHTTPSURLKeepsItsProtocol(t *testing.T) {
	r := newRig(t)
	service := r.serve(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) })
	client := r.dial()
	client.send("DELETE " + service + "/ HTTP/1.1\r\nHost: h\r\nTE: gzip\r\nConnection: TE\r\n\r\n")
	if head, body := client.head(), client.take(8); body != "HTTP/1.1" {
		t.Errorf("got %q", head+body)
	}
}

func TestReplyThatGoesOnAfterItsExchangeTakesNoBudget(t *testing.T) {
	r := newRig(t)
	c := r.captures.open(trace.Request{Method: http.MethodGet}, 0, true)
	c.answer(http.StatusBadGateway, nil, 1<<20)
	c.finish(trace.Cancelled, errClientLeft)
	r.final(t)
	if c.keepReply([]byte("late")); r.captures.reserved.Load() != 0 {
		t.Errorf("%d bytes stay reserved", r.captures.reserved.Load())
	}
}
