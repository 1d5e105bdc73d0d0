package proxy

import (
	"bytes"
	"crypto/tls"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/deletetrace/deletetrace/trace"
)

// Python sends all of a request before it reads anything.
func TestEarlyReplyWaitsForAClientThatSendsEverythingFirst(t *testing.T) {
	const size, refusal = 32 << 20, "HTTP/1.1 403 Forbidden\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\n\r\n"
	r := newRig(t)
	refuse := func(w wire) {
		w.head()
		w.send(refusal)
		_, _ = io.Copy(io.Discard, w)
	}
	for target, client := range map[string]wire{"/": r.connectTLS(r.serveHTTP1(refuse)), "http://" + r.serveBytes(nil, refuse): r.dial()} {
		client.send("PUT " + target + " HTTP/1.1\r\nHost: h\r\nContent-Length: " + strconv.Itoa(size) + "\r\n\r\n")
		if _, err := client.Write(make([]byte, size)); err != nil {
			t.Fatalf("%s: %v", target, err)
		}
		if head, body := client.head(), client.take(12); !strings.HasPrefix(head, "HTTP/1.1 403") || body != "2\r\nno\r\n0\r\n\r\n" {
			t.Errorf("%s: got %q, %q", target, head, body)
		}
	}
}

// curl forgets a status if the stream is reset while it is still sending.
func TestEarlyReplyEndsTheStreamOfAnHTTP2ClientWithoutAReset(t *testing.T) {
	r := newRig(t)
	addr := r.serveHTTP1(func(w wire) {
		w.head()
		w.send("HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\nno")
		_, _ = io.Copy(io.Discard, w)
	})
	w := newWire(tls.Client(r.connectTo(addr).Conn, &tls.Config{RootCAs: poolOf(r.ca), ServerName: "127.0.0.1", NextProtos: []string{"h2"}}))
	var head bytes.Buffer
	for _, field := range [][2]string{{":method", "PUT"}, {":scheme", "https"}, {":authority", "h"}, {":path", "/"}} {
		_ = hpack.NewEncoder(&head).WriteField(hpack.HeaderField{Name: field[0], Value: field[1]})
	}
	w.send(http2.ClientPreface)
	frames := http2.NewFramer(w, w)
	_ = frames.WriteSettings()
	_ = frames.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, BlockFragment: head.Bytes(), EndHeaders: true})
	_ = frames.WriteData(1, false, []byte("start"))
	for {
		switch frame := must(frames.ReadFrame()).(type) {
		case *http2.DataFrame:
			if frame.StreamEnded() {
				if string(frame.Data()) == "no" {
					t.Error("the stream was ended together with the reply, before the client could stop")
				}
				return
			}
			_ = frames.WriteData(1, true, nil)
		case *http2.RSTStreamFrame:
			t.Fatalf("got %v", frame)
		}
	}
}

func TestEarlyReplyOfAServiceThatReadsOnArrivesWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	service := r.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stated" {
			w.Header().Set("Content-Length", "2")
		}
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "no")
		w.(http.Flusher).Flush()
		_, _ = io.Copy(io.Discard, r.Body)
	})
	for _, path := range []string{"/stated", "/unstated"} {
		got, err := do(r.client(2), must(http.NewRequest(http.MethodPut, service+path, bytes.NewReader(make([]byte, 32<<20)))))
		if x := r.final(t); err != nil || got.status != http.StatusForbidden || got.body != "no" || x.Failure != trace.NoFailure {
			t.Errorf("%s: got %+v, %v; recorded %s", path, got, err, x.Failure)
		}
	}
}

func TestGRPCPassesBothWaysUnrecorded(t *testing.T) {
	r := newRig(t)
	service := r.serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Content-Length"] = nil
		if r.URL.Path == "/refused" {
			w.Header().Set("Grpc-Status", "5")
			return
		}
		for message := make([]byte, 4); ; w.(http.Flusher).Flush() {
			if _, err := io.ReadFull(r.Body, message); err != nil {
				w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
				return
			}
			_, _ = w.Write(message)
		}
	})
	call := func(path string) (*http.Response, *io.PipeWriter) {
		body, send := io.Pipe()
		request := must(http.NewRequest(http.MethodPost, service+path, body))
		request.Header = http.Header{"Content-Type": {"application/grpc+proto"}, "Te": {"trailers"}}
		go func() { _, _ = io.WriteString(send, "ping") }()
		return must(r.client(2).Do(request)), send
	}
	stream, send := call("/echo")
	defer stream.Body.Close()
	first := must(io.ReadAll(io.LimitReader(stream.Body, 4)))
	_, _ = io.WriteString(send, "pong")
	_ = send.Close()
	if got := string(first) + string(must(io.ReadAll(stream.Body))); got != "pingpong" || stream.Trailer.Get("Grpc-Status") != "0" {
		t.Errorf("got %q and %v", got, stream.Trailer)
	}
	// An error is one frame of headers that ends the stream, which net/http shows as a length of 0.
	refused, send := call("/refused")
	_, _ = send.Close(), refused.Body.Close()
	if refused.Header.Get("Grpc-Status") != "5" || refused.ContentLength != 0 {
		t.Errorf("got %+v", refused)
	}
	if r.Close(); receive(t, r.noticed).Kind != GRPC || len(r.exchanges) > 0 {
		t.Errorf("wrong notice, or %d exchanges", len(r.exchanges))
	}
}

func TestBodiesThatWillBeDroppedAreNotKept(t *testing.T) {
	r := newRig(t, func(o *Options) {
		o.Drops = func(head *trace.Exchange) (bool, bool) { return head.Request.Method == http.MethodPut, true }
	})
	text := strings.Repeat("x", 1<<20)
	service := r.serve(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = w.Write(body)
	})
	for method, want := range map[string]int{http.MethodPut: headOfLongBody, http.MethodPost: len(text)} {
		got := must(do(r.client(1), must(http.NewRequest(method, service, strings.NewReader(text)))))
		x := r.final(t)
		if got.body != text || len(x.Request.Body.Text) != want || len(x.Response.Body.Text) != want || x.Request.Body.Size != 1<<20 {
			t.Errorf("%s: kept %d and %d bytes", method, len(x.Request.Body.Text), len(x.Response.Body.Text))
		}
	}
}

func TestLongBodiesShareABudget(t *testing.T) {
	const fitting, uploads = longBodiesBudget / maxRequestBody, 8
	r := newRig(t)
	text := strings.Repeat("x", maxRequestBody)
	var arrived, clients sync.WaitGroup
	arrived.Add(uploads)
	service := r.serve(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		arrived.Done()
		arrived.Wait()
	})
	for range uploads {
		clients.Go(func() { must(do(r.client(1), must(http.NewRequest(http.MethodPut, service, strings.NewReader(text))))) })
	}
	clients.Wait()
	whole := 0
	for range uploads {
		if r.final(t).Request.Body.Whole() {
			whole++
		}
	}
	if left := r.captures.reserved.Load(); whole != fitting || left != 0 {
		t.Errorf("%d bodies are whole, and %d bytes still reserved", whole, left)
	}
}
