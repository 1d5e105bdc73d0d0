package proxy

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// sortedHead puts a message's header lines in order, which net/http does not keep.
func sortedHead(head string) []string {
	lines := strings.Split(strings.TrimSpace(head), "\r\n")
	for i := 1; i < len(lines); i++ {
		name, value, _ := strings.Cut(lines[i], ":")
		lines[i] = strings.ToLower(name) + ":" + value
	}
	slices.Sort(lines[1:])
	return lines
}

func TestBytesOnTheWire(t *testing.T) {
	const noContent = "HTTP/1.1 204 No Content\r\n\r\n"
	for name, c := range map[string]struct{ request, reply string }{
		"nothing added": {"GET / HTTP/1.1\r\nHost: h\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>"},
		"nothing lost": {
			"GET / HTTP/1.1\r\nHost: h:443\r\nX-Forwarded-For: 192.0.2.1\r\nConnection: X-Hop\r\nX-Hop: 1\r\nTE: trailers\r\n" +
				"X-Twice: b\r\nX-Twice: a\r\nX-Empty: \r\nAccept-Encoding: identity\r\nUser-Agent: sdk\r\n\r\n",
			"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nKeep-Alive: timeout=5\r\nSet-Cookie: a\r\nSet-Cookie: b\r\n\r\n",
		},
		"empty delete": {"DELETE /x HTTP/1.1\r\nHost: h\r\nContent-Length: 0\r\n\r\n", noContent},
		"bare delete":  {"DELETE /x HTTP/1.1\r\nHost: h\r\n\r\n", noContent},
		"empty post":   {"POST /x HTTP/1.1\r\nHost: h\r\nContent-Length: 0\r\n\r\n", noContent},
		"delete body":  {"DELETE /x HTTP/1.1\r\nHost: h\r\nContent-Length: 2\r\n\r\n{}", noContent},
		"head":         {"HEAD /x HTTP/1.1\r\nHost: h\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n"},
		"options":      {"OPTIONS * HTTP/1.1\r\nHost: h\r\n\r\n", noContent},
		"redirect":     {"GET / HTTP/1.1\r\nHost: h\r\n\r\n", "HTTP/1.1 302 Found\r\nLocation: /y\r\nContent-Length: 0\r\n\r\n"},
		"close":        {"GET / HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n", "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 1\r\n\r\nx"},
		"chunks and trailers": {
			"PUT / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n2\r\nab\r\n0\r\nSum: 1\r\n\r\n",
			"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n2\r\ncd\r\n0\r\nSum: 2\r\n\r\n",
		},
		"unannounced trailers": {
			"PUT / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\nSum: 1\r\n\r\n",
			"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\ncd\r\n0\r\nSum: 2\r\n\r\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect := func(w wire, message string) {
				wantHead, wantBody, _ := strings.Cut(message, "\r\n\r\n")
				head, body := w.head(), w.take(len(wantBody))
				if !slices.Equal(sortedHead(head), sortedHead(wantHead)) || body != wantBody {
					t.Errorf("got %q\nwant %q", head+body, message)
				}
			}
			for _, r := range []*rig{newRig(t), newRig(t, throughTransport)} {
				client := r.connectTLS(r.serveHTTP1(func(w wire) {
					expect(w, c.request)
					w.send(c.reply)
				}))
				client.send(c.request)
				expect(client, c.reply)
				if x := r.final(t); x.Failure != trace.NoFailure || !x.Request.Body.Whole() || !x.Response.Body.Whole() {
					t.Errorf("recorded %+v", x)
				}
			}
		})
	}
}

func oddTargets() []string {
	targets := []string{
		"/a%2Fb", "/a%2fb/{x}|é", "//metadata/endpoints", "/a/../b/./c//d", "/x?", "/x?b=2;a=1&&c=%zz+d&e", "/%41%7e*'()^`\"<>\\[]",
	}
	pieces := []string{"%2F", "%2f", "%25", "%20", "/", "..", "+", "é", "{", "|", ";", "=", "&", ":", "@", "?", "~", "k"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		target := "/k"
		for range random.IntN(8) {
			target += pieces[random.IntN(len(pieces))]
		}
		targets = append(targets, target)
	}
	return targets
}

func TestTargetsPassByteForByte(t *testing.T) {
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		service := r.serve(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.ProtoMajor, " ", r.RequestURI) })
		client := r.client(major)
		for _, target := range oddTargets() {
			request := must(http.NewRequest(http.MethodGet, service+target, nil))
			if !strings.HasPrefix(target, "//") {
				request.URL.Opaque, _, _ = strings.Cut(target, "?")
			}
			if got, err := do(client, request); err != nil || got.body != fmt.Sprint(major, " ", target) || got.major != major {
				t.Errorf("%s arrived as %q over HTTP/%d, %v", target, got.body, got.major, err)
			}
			if got := r.final(t).Request.URL; got != service+target {
				t.Errorf("%s was recorded as %s", target, got)
			}
		}
	})
}

func TestOddPathWithTwoLeadingSlashesGoesInAbsoluteFormThroughNetHTTP(t *testing.T) {
	r := newRig(t, throughTransport)
	lines := make(chan string, 1)
	addr := r.serveHTTP1(func(w wire) { lines <- sortedHead(w.head())[0] })
	r.connectTLS(addr).send("GET //a%2Fb{c} HTTP/1.1\r\nHost: " + addr + "\r\n\r\n")
	if got := receive(t, lines); got != "GET https://"+addr+"//a%2Fb{c} HTTP/1.1" {
		t.Errorf("got %q", got)
	}
}

func TestSameAsWithoutTheProxy(t *testing.T) {
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		service := r.serve(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
			w.Header().Set("Trailer", "Announced")
			_, _ = fmt.Fprint(w, r.Proto, r.Host, r.Header, r.ContentLength, string(body), r.Trailer)
			w.Header().Set("Announced", "1")
			w.Header().Set(http.TrailerPrefix+"Late", "2")
		})
		ask := func(client *http.Client) answer {
			request := must(http.NewRequest(http.MethodPut, service, io.MultiReader(strings.NewReader("content"))))
			request.Header = http.Header{"User-Agent": nil, "X-Twice": {"b", "a"}, "Forwarded": {"for=x"}}
			request.Trailer = http.Header{"Checksum": {"abc"}}
			return must(do(client, request))
		}
		direct := r.client(major, r.serviceCA)
		direct.Transport.(*http.Transport).Proxy = nil
		if got, want := ask(r.client(major)), ask(direct); !reflect.DeepEqual(got, want) || len(got.trailer) != 2 {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	})
}

func TestHTTP2ClientOfAnHTTP1Service(t *testing.T) {
	r := newRig(t)
	addr := r.serveHTTP1(func(w wire) {
		w.head()
		w.send("HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nKeep-Alive: timeout=5\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n")
	})
	if got := must(get(r.client(2), "https://"+addr)); got.major != 2 || got.body != "ok" || len(got.header) != 0 {
		t.Errorf("got %+v", got)
	}
}

// Each side goes on only once the other has seen its last piece.
func TestBothDirectionsStream(t *testing.T) {
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		service := r.serve(func(w http.ResponseWriter, r *http.Request) {
			controller := http.NewResponseController(w)
			_ = controller.EnableFullDuplex()
			w.Header().Set("Content-Length", "8")
			_ = controller.Flush()
			for lines := bufio.NewScanner(r.Body); lines.Scan(); _ = controller.Flush() {
				_, _ = fmt.Fprintln(w, strings.ToUpper(lines.Text()))
			}
		})
		body, upload := io.Pipe()
		defer upload.Close()
		reply, err := r.client(major).Post(service, "text/plain", body)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		echo := bufio.NewReader(reply.Body)
		for _, line := range []string{"one\n", "two\n"} {
			_, _ = io.WriteString(upload, line)
			if line == "two\n" {
				_ = upload.Close()
			}
			if got, err := echo.ReadString('\n'); got != strings.ToUpper(line) {
				t.Fatalf("got %q, %v", got, err)
			}
		}
	})
}

func TestOnlyTheServiceSaysContinue(t *testing.T) {
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		service := r.serve(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/refuse" {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body)
		})
		for path, want := range map[string]string{"/refuse": "403 false ", "/accept": "200 true content"} {
			continued := false
			request := must(http.NewRequestWithContext(
				httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() { continued = true }}),
				http.MethodPut, service+path, strings.NewReader("content")))
			request.Header.Set("Expect", "100-continue")
			got := must(do(r.client(major), request))
			if got := fmt.Sprint(got.status, continued, " ", got.body); got != want {
				t.Errorf("%s: got %q, want %q", path, got, want)
			}
			if x := r.final(t); x.Request.Header.Get("Expect") == "" || x.Request.Body.Whole() != continued {
				t.Errorf("%s: recorded %+v", path, x.Request)
			}
		}
	})
}

func TestBodyReachesAServiceThatIgnoresExpect(t *testing.T) {
	t.Parallel()
	r := newRig(t, throughTransport)
	client := r.connectTLS(r.serveHTTP1(func(w wire) {
		w.head()
		w.send("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n" + w.take(2))
	}))
	client.send("PUT / HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nab")
	if x := r.final(t); x.Response.Body.Text != "ab" {
		t.Errorf("recorded %+v", x)
	}
}

func TestRefusalOfAnUnfinishedUploadArrives(t *testing.T) {
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		addr := r.serveHTTP1(func(w wire) {
			w.head()
			w.send("HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\nno")
			_, _ = io.Copy(io.Discard, w)
		})
		body, upload := io.Pipe()
		defer upload.Close()
		got, err := do(r.client(major), must(http.NewRequest(http.MethodPut, "https://"+addr, body)))
		if x := r.final(t); err != nil || got.body != "no" || x.Failure != trace.NoFailure || x.Request.Body.Whole() {
			t.Errorf("got %+v, %v; recorded %+v", got, err, x)
		}
	})
}

func TestEarlyHintsPass(t *testing.T) {
	inEachWay(t, func(t *testing.T, r *rig, major int) {
		service := r.serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "</a>")
			w.WriteHeader(http.StatusEarlyHints)
			w.Header().Del("Link")
		})
		var hint string
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got1xxResponse: func(status int, header textproto.MIMEHeader) error {
			hint = fmt.Sprint(status, header)
			return nil
		}})
		got := must(do(r.client(major), must(http.NewRequestWithContext(ctx, http.MethodGet, service, nil))))
		if hint != "103 map[Link:[</a>]]" || got.status != http.StatusOK || got.header.Get("Link") != "" {
			t.Errorf("got %s, then %+v", hint, got)
		}
	})
}

func TestUpgrade(t *testing.T) {
	testUpgrade(t, false)
	testUpgrade(t, true)
}

func testUpgrade(t *testing.T, plain bool) {
	const switching = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
	echo := func(w wire) {
		if strings.Contains(w.head(), "Upgrade: websocket") {
			w.send(switching + "hi")
			_, _ = io.Copy(w, w)
		}
	}
	r := newRig(t)
	client, target := r.dial(), "http://"+r.serveBytes(nil, echo)
	if !plain {
		client, target = r.connectTLS(r.serveHTTP1(echo)), "/"
	}
	client.send("GET " + target + " HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nearly")
	got := client.head() + client.take(7)
	client.send("late")
	if got += client.take(4); got != switching+"hiearlylate" {
		t.Errorf("got %q", got)
	}
	if x := r.final(t); x.Response.Status != http.StatusSwitchingProtocols || x.Failure != trace.NoFailure {
		t.Errorf("recorded %+v", x)
	}
	r.Close()
	if _, err := client.in.ReadByte(); err != io.EOF {
		t.Errorf("after Close: %v", err)
	}
	if len(r.noticed) > 0 {
		t.Errorf("noticed %+v", <-r.noticed)
	}
}

func TestPlainHTTP(t *testing.T) {
	for _, recorded := range []bool{true, false} {
		r := newRig(t, func(o *Options) { o.Decrypt = func(string) bool { return recorded } })
		service := r.servePlain(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.RequestURI, r.Header) })
		client := r.dial()
		client.send("DELETE " + service + "/a%2Fb{c}?x;y HTTP/1.1\r\nHost: h\r\nProxy-Connection: keep-alive\r\nProxy-Authorization: Basic eA==\r\n\r\n")
		const want = "/a%2Fb{c}?x;ymap[]"
		if head, body := client.head(), client.take(len(want)); body != want {
			t.Errorf("got %q", head+body)
		}
		r.Close()
		if got := len(r.exchanges) == 1; got != recorded || got && r.final(t).Request.URL != service+"/a%2Fb{c}?x;y" {
			t.Errorf("recorded: %v, want %v", got, recorded)
		}
	}
}

func TestRequestToTheProxyItselfSaysHowToUseIt(t *testing.T) {
	r := newRig(t)
	got := must(get(&http.Client{Transport: &http.Transport{}, Timeout: time.Minute}, r.URL()))
	if got.status != http.StatusBadRequest || !strings.Contains(got.body, "HTTPS_PROXY="+r.URL()) || !r.Addr().IP.IsLoopback() {
		t.Errorf("%s answered %+v", r.Addr(), got)
	}
}
