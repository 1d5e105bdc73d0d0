package proxy

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/deletetrace/deletetrace/trace"
)

func TestExchange(t *testing.T) {
	var seconds atomic.Int64
	r := newRig(t, func(o *Options) { o.Now = func() time.Time { return time.Unix(seconds.Load(), 0) } })
	service := r.serve(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		seconds.Add(7)
		w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
		w.WriteHeader(http.StatusAccepted)
		_, _ = io.WriteString(w, "reply")
	})
	request := must(http.NewRequest(http.MethodDelete, service+"/a?b", strings.NewReader("why")))
	request.Header = http.Header{"User-Agent": nil, "X-Twice": {"b", "a"}}
	must(do(r.client(2), request))
	seconds.Add(60) // the exchange ended before the client had its reply
	want := &trace.Exchange{
		ID: 1, Start: time.Unix(0, 0), End: time.Unix(7, 0),
		Request: trace.Request{
			Method: "DELETE", URL: service + "/a?b", Proto: "HTTP/2.0", Body: trace.NewBody("why"),
			Header: trace.Header{{Name: "Content-Length", Value: "3"}, {Name: "X-Twice", Value: "b"}, {Name: "X-Twice", Value: "a"}},
		},
		Response: trace.Response{Status: 202, Header: trace.Header{{Name: "Content-Length", Value: "5"}}, Body: trace.NewBody("reply")},
	}
	if got := r.final(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestIDsFollowTheStart(t *testing.T) {
	r := newRig(t)
	service := r.serve(say("ok"))
	var clients sync.WaitGroup
	for i := range 10 {
		clients.Go(func() {
			client := r.client(1 + i%2)
			for range 20 {
				must(get(client, service))
			}
		})
	}
	clients.Wait()
	all := make([]*trace.Exchange, 200)
	for range all {
		x := r.final(t)
		all[x.ID-1] = x
	}
	if !slices.IsSortedFunc(all, func(a, b *trace.Exchange) int { return a.Start.Compare(b.Start) }) {
		t.Error("IDs and starts disagree")
	}
}

func TestOwnRequestsShareTheIDsAndAreNotRecorded(t *testing.T) {
	r := newRig(t)
	service := r.serve(say("ok"))
	id := r.NextID()
	own := must(get(&http.Client{Transport: r.Transport()}, service+"/own"))
	must(get(r.client(1), service+"/client"))
	if x := r.final(t); own.body != "ok" || id != 1 || x.ID != 2 || x.Request.URL != service+"/client" {
		t.Errorf("own request %d got %+v; recorded %+v", id, own, x)
	}
}

func TestLongBodies(t *testing.T) {
	r := newRig(t)
	for _, size := range []int{maxRequestBody, maxRequestBody + 1, maxBody + 1} {
		text := strings.Repeat("0123456789", size/10+1)[:size]
		service := r.serve(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body)
		})
		if got := must(do(r.client(1), must(http.NewRequest(http.MethodPut, service, strings.NewReader(text))))); got.body != text {
			t.Fatalf("%d bytes came back as %d", size, len(got.body))
		}
		want := func(limit int) trace.Body {
			if size > limit {
				return trace.Body{Text: text[:headOfLongBody], Size: int64(size), Loss: trace.Cut}
			}
			return trace.NewBody(text)
		}
		if x := r.final(t); x.Request.Body != want(maxRequestBody) || x.Response.Body != want(maxBody) {
			t.Errorf("%d bytes: kept %d and %d", size, len(x.Request.Body.Text), len(x.Response.Body.Text))
		}
	}
}

func compress[W io.WriteCloser](text string, newWriter func(io.Writer) W) string {
	var out bytes.Buffer
	w := newWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestContentEncodingIsUndoneOnlyInTheRecord(t *testing.T) {
	const text = `{"status":"Succeeded"}`
	zipped, whole := compress(text, gzip.NewWriter), trace.NewBody(text)
	r := newRig(t)
	for _, c := range []struct {
		encoding, sent string
		want           trace.Body
	}{
		{"gzip", zipped, whole},
		{"identity", text, whole},
		{"deflate", compress(text, zlib.NewWriter), whole},
		{"zstd", compress(text, func(w io.Writer) *zstd.Encoder { return must(zstd.NewWriter(w)) }), whole},
		{"GZIP, deflate", compress(zipped, zlib.NewWriter), whole},
		{"gzip", "", trace.Body{}},
		{"gzip", zipped[:len(zipped)-4], trace.Body{Text: text, Size: whole.Size, Loss: trace.Cut}},
		{"gzip", "plain", trace.Body{Size: 5, Loss: trace.Dropped}},
		{"br", "bytes", trace.Body{Size: 5, Loss: trace.Dropped}},
	} {
		got := must(get(r.client(1), r.serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", c.encoding)
			_, _ = io.WriteString(w, c.sent)
		})))
		if x := r.final(t); got.body != c.sent || x.Response.Body != c.want {
			t.Errorf("%s: the client got %q; recorded %+v", c.encoding, got.body, x.Response.Body)
		}
	}
}

func TestDecodingIsBounded(t *testing.T) {
	gigabytes := strings.Repeat(compress(strings.Repeat("0", 1<<20), gzip.NewWriter), 4096)
	got := decode(trace.NewBody(gigabytes), trace.Header{{Name: "Content-Encoding", Value: "gzip"}})
	if got.Loss != trace.Cut || len(got.Text) != headOfLongBody || got.Size > 2*maxBody {
		t.Errorf("kept %d of %d bytes, loss %q", len(got.Text), got.Size, got.Loss)
	}
}

func TestUploadCanBeSentAgain(t *testing.T) {
	u := &upload{capture: &capture{}, body: iotest.OneByteReader(strings.NewReader("content"))}
	start := must(io.ReadAll(io.LimitReader(must(u.rewind()), 3)))
	again, third := must(io.ReadAll(must(u.rewind()))), must(io.ReadAll(must(u.rewind())))
	if got := fmt.Sprintf("%s %s %s %s", start, again, third, u.capture.keptRequest()); got != "con content content content" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkForward(b *testing.B) {
	r := newRig(b, func(o *Options) { o.OnExchange = func(*trace.Exchange) {} })
	service, client := r.serve(say(strings.Repeat("x", 1024))), r.client(1)
	b.ReportAllocs()
	b.SetParallelism(5)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			must(get(client, service))
		}
	})
}
