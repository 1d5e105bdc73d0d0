package proxy

import (
	"crypto/tls"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/deletetrace/deletetrace/trace"
)

// scriptedReply returns the reply that a seed stands for. The service hangs up after one that is last.
func scriptedReply(seed uint64, method string) (reply string, last bool) {
	random := rand.New(rand.NewPCG(seed, 1))
	status := []int{200, 202, 204, 304, 404, 500}[random.IntN(6)]
	body := strings.Repeat("b", 1+random.IntN(1<<random.IntN(18)))
	framing, cut := random.IntN(3), random.IntN(8) == 0
	head := fmt.Sprintf("HTTP/1.1 %d Any\r\nx-seed: %d\r\n", status, seed)
	if random.IntN(4) == 0 {
		head = "HTTP/1.1 103 Hints\r\n\r\n" + head
	}
	switch framing {
	case 0:
		head += fmt.Sprintf("Content-Length: %d\r\n", len(body))
	case 1:
		head += "Transfer-Encoding: chunked\r\n"
		body = fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(body), body)
	}
	if last = framing == 2 || cut; last {
		head += "Connection: close\r\n"
	}
	if method == http.MethodHead || status == http.StatusNoContent || status == http.StatusNotModified {
		body = ""
	} else if cut {
		body = body[:len(body)/2]
	}
	return head + "\r\n" + body, last
}

func TestClientAndServiceSeeTheSameAsOnADirectConnection(t *testing.T) {
	r := newRig(t)
	var mu sync.Mutex
	var served []string
	service := "https://" + r.serveBytes(r.serviceTLS(), func(w wire) {
		for last := false; !last; {
			request, err := http.ReadRequest(w.in)
			if err != nil {
				return
			}
			if request.Header.Get("Expect") != "" {
				w.send("HTTP/1.1 100 Continue\r\n\r\n")
			}
			body, err := io.ReadAll(request.Body)
			mu.Lock()
			served = append(served, fmt.Sprint(request.Method, request.URL, request.Header, crc32.ChecksumIEEE(body), err))
			mu.Unlock()
			seed := must(strconv.ParseUint(request.URL.Path[1:], 10, 64))
			var reply string
			reply, last = scriptedReply(seed, request.Method)
			sendInPieces(w, reply, seed)
		}
	})
	direct, proxied := r.client(1), r.client(1)
	direct.Transport.(*http.Transport).Proxy = nil
	direct.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: poolOf(r.serviceCA)}
	send := func(client *http.Client, seed uint64) (answer, error) {
		random := rand.New(rand.NewPCG(seed, 2))
		method := []string{"GET", "HEAD", "DELETE", "POST", "PUT"}[random.IntN(5)]
		body := []io.Reader{nil, strings.NewReader(strings.Repeat("q", 1<<random.IntN(18))), io.MultiReader(strings.NewReader("chunked"))}[random.IntN(3)]
		request := must(http.NewRequest(method, fmt.Sprint(service, "/", seed), body))
		if body != nil && random.IntN(3) == 0 {
			request.Header.Set("Expect", "100-continue")
		}
		return do(client, request)
	}
	for seed := range uint64(200) {
		want, wantErr := send(direct, seed)
		got, err := send(proxied, seed)
		if fmt.Sprint(got, err) != fmt.Sprint(want, wantErr) {
			t.Fatalf("seed %d: got %.200v, %v\nwant %.200v, %v", seed, got, err, want, wantErr)
		}
		mu.Lock()
		if len(served) != 2 || len(slices.Compact(served)) != 1 {
			t.Errorf("seed %d: the service got %q", seed, served)
		}
		served = nil
		mu.Unlock()
		x := r.final(t)
		recorded := x.Response.Header.Get("X-Seed") == fmt.Sprint(seed) && x.Request.URL == fmt.Sprint(service, "/", seed)
		if !recorded || x.Response.Status != got.status || x.Response.Body.Text != got.body || (x.Failure == trace.TransportError) != (err != nil) {
			t.Fatalf("seed %d: the client got %d, %v; recorded %.200v", seed, got.status, err, x)
		}
	}
}
