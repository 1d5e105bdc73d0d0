package proxy

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/deletetrace/deletetrace/trace"
)

func TestClientSpeaksTheProtocolThatTheServiceWouldChoose(t *testing.T) {
	r := newRig(t)
	for service, want := range map[string]int{"https://" + r.serveBytes(r.serviceTLS(), answerOK): 1, r.serve(say("ok")): 2} {
		if got := must(get(r.client(2), service)); got.major != want || got.body != "ok" {
			t.Errorf("got %+v, want HTTP/%d", got, want)
		}
	}
}

// sendInPieces writes text in TLS records of any size.
func sendInPieces(w wire, text string, seed uint64) {
	for random := rand.New(rand.NewPCG(seed, 0)); text != ""; {
		n := min(1+random.IntN(1<<random.IntN(16)), len(text))
		w.send(text[:n])
		text = text[n:]
	}
}

// converse sends all requests at once. The service sends all replies once it has them, and hangs up.
func converse(t *testing.T, r *rig, requests, replies string, seed uint64) {
	t.Helper()
	client := r.connectTLS(r.serveBytes(r.serviceTLS(), func(w wire) {
		if got := w.take(len(requests)); got != requests {
			t.Errorf("the service got %q\nwant %q", got, requests)
		}
		sendInPieces(w, replies, seed)
	}))
	sendInPieces(client, requests, seed)
	if got, err := io.ReadAll(client); string(got) != replies || err != nil {
		t.Errorf("the client got %q, %v\nwant %q", got, err, replies)
	}
}

func TestHTTP1PassesByteForByteHoweverItIsCut(t *testing.T) {
	long := strings.Repeat("0123456789", 4000)
	requests := "DELETE //a%zz{b} HTTP/1.1\r\nhost: h\r\nz-LAST: 1\r\nFolded: a\r\n b: c\r\nPragma: no-cache\r\n\r\n" +
		"POST / HTTP/1.1\nX-Long: " + long + "\ncontent-length: 3\n\nabc\r\n" +
		"HEAD / HTTP/1.1\r\n\r\n" +
		"PUT / HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n2;x=y\r\nab\r\n9C40\r\n" + long + "\r\n0\r\nSum: 1\r\n\r\n"
	replies := "HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 204 Quite Gone\r\nContent-Length: 7\r\n\r\n" +
		"HTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n" +
		"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n" +
		"HTTP/1.0 500 No\r\n\r\n" + long
	want := []string{"DELETE  204 ", "POST abc 200 x", "HEAD  200 ", "PUT ab" + long + " 500 " + long}
	firstHeader := trace.Header{{Name: "z-LAST", Value: "1"}, {Name: "Folded", Value: "a"}, {Name: "Pragma", Value: "no-cache"}}
	r := newRig(t)
	for seed := range uint64(20) {
		converse(t, r, requests, replies, seed)
		for i, want := range want {
			x := r.final(t)
			got := fmt.Sprintf("%s %s %d %s", x.Request.Method, x.Request.Body.Text, x.Response.Status, x.Response.Body.Text)
			if got != want || x.Failure != trace.NoFailure || !x.Request.Body.Whole() || !x.Response.Body.Whole() {
				t.Fatalf("seed %d: exchange %d is %.60q, %q", seed, i, got, x.Failure)
			}
			if i == 0 && (!reflect.DeepEqual(x.Request.Header, firstHeader) || !strings.HasSuffix(x.Request.URL, "//a%zz{b}")) {
				t.Fatalf("recorded %+v", x.Request)
			}
		}
	}
	if r.Close(); len(r.noticed) > 0 {
		t.Errorf("noticed %+v", <-r.noticed)
	}
}

func TestWhatIsNotHTTPPassesUnreadAndIsNoticed(t *testing.T) {
	const request = "GET / HTTP/1.1\r\n\r\n"
	for name, c := range map[string]struct{ requests, replies string }{
		"first line":    {"hello\r\n", "hi"},
		"later request": {request + "hello\r\n" + request, okReply + okReply},
		"two lengths":   {"PUT / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab", okReply},
		"chunk":         {"PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", okReply},
		"endless head":  {"GET / HTTP/1.1\r\nX: " + strings.Repeat("x", 2<<20), okReply},
		"reply":         {request, "hello\r\n" + okReply},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			converse(t, r, c.requests, c.replies, 1)
			if n := receive(t, r.noticed); n.Kind != NotHTTPS {
				t.Errorf("noticed %+v", n)
			}
		})
	}
}

func TestDamagedMessagesPassUnchanged(t *testing.T) {
	const request = "GET / HTTP/1.1\r\n\r\n"
	const rest = "Transfer-Encoding: chunked\r\nContent-Length: 1\r\n\r\n2\r\nab\r\n0\r\nA: b\r\n\r\n"
	r, random := newRig(t), rand.New(rand.NewPCG(3, 4))
	damage := func(message string) string {
		text := []byte(message + message)
		text[random.IntN(len(text))] = "\r\n :;-0f\x00"[random.IntN(9)]
		return string(text)
	}
	for seed := range uint64(60) {
		converse(t, r, request+damage("PUT / HTTP/1.1\r\n"+rest), damage("HTTP/1.1 200 OK\r\n"+rest), seed)
	}
}

func TestEndOfAnIdleConnectionReachesTheClient(t *testing.T) {
	for _, farewell := range []string{"", "HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n"} {
		r := newRig(t)
		converse(t, r, "GET / HTTP/1.1\r\n\r\n", okReply+farewell, 1)
		if r.Close(); r.final(t).Response.Status != http.StatusOK || len(r.exchanges)+len(r.noticed) > 0 {
			t.Errorf("%q: %d more exchanges, and %d notices", farewell, len(r.exchanges), len(r.noticed))
		}
	}
}

func TestRequestOnAConnectionThatHasEndedIsRecordedAsFailed(t *testing.T) {
	r := newRig(t)
	client := r.connectTLS(r.serveBytes(r.serviceTLS(), answerOK))
	client.send("GET / HTTP/1.1\r\n\r\n")
	client.take(100)
	client.send("POST / HTTP/1.1\r\nContent-Length: 13\r\n\r\nAction=Delete")
	r.final(t)
	if x := r.final(t); x.Failure != trace.TransportError || x.Request.Body != trace.NewBody("Action=Delete") {
		t.Errorf("recorded %+v", x)
	}
}

func TestResetDoesNotCompleteABodyOfUnstatedLength(t *testing.T) {
	r := newRig(t)
	seen := make(chan bool)
	client := r.connectTLS(r.serveBytes(r.serviceTLS(), func(w wire) {
		w.head()
		w.send("HTTP/1.1 200 OK\r\n\r\npart")
		<-seen
		reset(w)
	}))
	client.send("GET / HTTP/1.1\r\n\r\n")
	client.head()
	close(seen)
	if _, err := io.ReadAll(client); err == nil {
		t.Error("the client got a whole body")
	}
	if x := r.final(t); x.Failure != trace.TransportError || x.Response.Body.Loss != trace.Cut {
		t.Errorf("recorded %+v", x)
	}
}

// botocore does so.
func TestNextRequestCanFollowABodyThatWasRefusedUnsent(t *testing.T) {
	r := newRig(t)
	client := r.connectTLS(r.serveBytes(r.serviceTLS(), func(w wire) {
		w.head()
		w.send("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
		answerOK(w)
	}))
	client.send("PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 999\r\n\r\n")
	client.head()
	client.send("DELETE / HTTP/1.1\r\n\r\n")
	if first, second := r.final(t), r.final(t); first.Request.Body.Text != "" || second.Request.Method != http.MethodDelete || second.Response.Body.Text != "ok" {
		t.Errorf("recorded %+v and %+v", first, second)
	}
}

func TestRequestOfAClientThatLeavesDuringTheDialIsNotSent(t *testing.T) {
	r := newRig(t)
	addr := r.serveBytes(r.serviceTLS(), func(w wire) { t.Errorf("the service got %q", w.head()) })
	var checked atomic.Bool
	dialling := make(chan bool)
	r.upstream.dialTCP = func(ctx context.Context, network, to string) (net.Conn, error) {
		if checked.Swap(true) {
			dialling <- true
			<-ctx.Done()
		}
		return net.Dial(network, to)
	}
	client := r.connectTLS(addr)
	client.send("POST / HTTP/1.1\r\nContent-Length: 13\r\n\r\nAction=Delete")
	receive(t, dialling)
	_ = client.Close()
	if x := r.final(t); x.Failure != trace.Cancelled || x.Request.Body.Text != "Action=Delete" {
		t.Errorf("recorded %+v", x)
	}
}

func TestRequestShowsWhileTheDialHangs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var checked atomic.Bool
	r.upstream.dialTCP = func(ctx context.Context, network, to string) (net.Conn, error) {
		if checked.Swap(true) {
			<-ctx.Done()
		}
		return net.Dial(network, to)
	}
	r.connectTLS(r.serveBytes(r.serviceTLS(), answerOK)).send("DELETE /x HTTP/1.1\r\n\r\n")
	if x := receive(t, r.exchanges); x.Failure != trace.Unanswered || x.Request.Method != http.MethodDelete {
		t.Errorf("recorded %+v", x)
	}
}
