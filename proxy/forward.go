package proxy

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/trace"
)

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// A relay carries one request upstream and its reply back through net/http: over HTTP/2, over plain HTTP, or to
// Options.Transport. httputil.ReverseProxy will not do: it rewrites queries, drops and adds headers, and loses
// request trailers.
type relay struct {
	w       http.ResponseWriter
	in      *http.Request
	capture *capture
	upload  *upload // nil without a request body

	// mu keeps informational replies, which another goroutine writes, apart from the final one.
	mu       sync.Mutex
	answered bool
}

// forward never invents a status or completes a body: when either side fails, it breaks off the other.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, to *target, record bool) {
	restoreExpect(r)
	if _, sent := r.Header["User-Agent"]; !sent {
		r.Header["User-Agent"] = nil // keeps net/http from adding its own
	}
	uri := originForm(r.RequestURI)
	head := trace.Request{Method: r.Method, URL: to.origin + uri, Proto: r.Proto, Header: Fields(r.Header)}
	x := &relay{w: w, in: r, capture: p.capture(to, head, r.ContentLength, record)}
	out, needsHTTP1 := x.outbound(to, p.upstream.exactURL(r.URL, to, uri))

	reply, err := p.upstream.transport(out, needsHTTP1 || r.ProtoMajor == 1).RoundTrip(out)
	x.mu.Lock()
	x.answered = true
	x.mu.Unlock()
	if err != nil {
		x.fail(err)
		p.explain(to.authority, err)
		panic(http.ErrAbortHandler)
	}
	defer reply.Body.Close()
	x.capture.answer(reply.StatusCode, Fields(reply.Header), reply.ContentLength)
	if reply.StatusCode == http.StatusSwitchingProtocols {
		x.capture.finish(trace.NoFailure, nil)
		switchProtocols(hijacker{w}, reply)
		return
	}
	early := x.upload != nil && !x.upload.whole.Load()
	refused := early && reply.StatusCode >= http.StatusMultipleChoices
	x.writeHeader(reply, early)
	if refused && reply.ProtoMajor == 2 {
		reply.Body = &refusalBody{ReadCloser: reply.Body, left: reply.ContentLength}
	}
	if !x.copyBody(reply) {
		panic(http.ErrAbortHandler)
	}
	for name, values := range reply.Trailer {
		w.Header()[http.TrailerPrefix+name] = values
	}
	if refused && r.ProtoMajor == 2 && (x.upload.begun.Load() || r.Header["Expect"] == nil) {
		x.upload.drain(w)
	}
}

// restoreExpect puts back the header that the HTTP/2 server takes out, and keeps in a private field.
func restoreExpect(r *http.Request) {
	if r.ProtoMajor != 2 || r.ContentLength == 0 {
		return
	}
	if body := reflect.Indirect(reflect.ValueOf(r.Body)); body.Kind() == reflect.Struct {
		if field := body.FieldByName("needsContinue"); field.Kind() == reflect.Bool && field.Bool() {
			r.Header.Set("Expect", "100-continue")
		}
	}
}

// originForm returns the path and query of a request target, byte for byte.
func originForm(requestURI string) string {
	if strings.HasPrefix(requestURI, "/") || requestURI == "*" {
		return requestURI
	}
	_, rest, _ := strings.Cut(requestURI, "://")
	if end := strings.IndexAny(rest, "/?"); end >= 0 {
		return "/" + strings.TrimPrefix(rest[end:], "/")
	}
	return "/"
}

// exactURL returns a URL that net/http sends as uri. Left alone, it escapes a path anew if any
// character needs it, which turns %2F into a slash and breaks signatures.
func (u *upstream) exactURL(parsed *url.URL, to *target, uri string) *url.URL {
	exact := *parsed
	exact.Scheme, exact.Host, exact.User = to.scheme, to.authority, nil
	path, _, _ := strings.Cut(uri, "?")
	if exact.EscapedPath() == path {
		return &exact
	}
	exact.Opaque = path
	// An opaque path with two leading slashes would be taken for a host, and a proxy needs the host.
	via, _ := u.proxyFor(&exact)
	if strings.HasPrefix(path, "//") || to.scheme == "http" && via != nil {
		exact.Opaque = strings.TrimPrefix(to.origin, to.scheme+":") + path
	}
	return &exact
}

func (x *relay) outbound(to *target, u *url.URL) (out *http.Request, needsHTTP1 bool) {
	in := x.in
	out = in.WithContext(httptrace.WithClientTrace(in.Context(), &httptrace.ClientTrace{Got1xxResponse: x.inform}))
	out.URL, out.RequestURI, out.Body = u, "", nil
	if out.Host == "" {
		out.Host = to.authority
	}
	if in.ContentLength == 0 {
		_, stated := in.Header["Content-Length"]
		if stated && in.Method != http.MethodPost && in.Method != http.MethodPut && in.Method != http.MethodPatch {
			// net/http drops this header, which can be signed, unless it is spelled so and sent over HTTP/1.1.
			out.Header = maps.Clone(in.Header)
			out.Header["content-length"] = []string{"0"} //nolint:staticcheck // see above
			return out, true
		}
		return out, false
	}
	if in.ContentLength < 0 || len(in.Trailer) > 0 {
		if in.Trailer == nil {
			in.Trailer = http.Header{} // the server fills it at the body's end
		}
		out.ContentLength, out.TransferEncoding, out.Trailer = -1, []string{"chunked"}, in.Trailer
	}
	x.upload = &upload{capture: x.capture, body: in.Body}
	out.Body, _ = x.upload.rewind()
	out.GetBody = x.upload.rewind
	return out, false
}

// inform passes on a 1xx reply.
func (x *relay) inform(status int, header textproto.MIMEHeader) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.answered && status != http.StatusContinue { // Our server says that when the transport reads the body.
		maps.Copy(x.w.Header(), header)
		x.w.WriteHeader(status)
		clear(x.w.Header())
	}
	return nil
}

func (x *relay) writeHeader(reply *http.Response, early bool) {
	header := x.w.Header()
	header["Date"], header["Content-Type"], header["Content-Length"] = nil, nil, nil // or net/http adds them
	maps.Copy(header, reply.Header)
	if len(reply.Trailer) > 0 {
		header.Set("Trailer", strings.Join(slices.Sorted(maps.Keys(reply.Trailer)), ", "))
	}
	if x.in.ProtoMajor == 2 {
		for _, forbidden := range [...]string{"Connection", "Keep-Alive", "Proxy-Connection", "Upgrade"} {
			delete(header, forbidden)
		}
	} else if reply.Close || early {
		// On a connection that stays open, the server would swallow the rest of the request first.
		header.Set("Connection", "close")
		clientOf(x.in).linger.Store(early)
	}
	x.w.WriteHeader(reply.StatusCode)
}

// copyBody streams the reply's body, settles the capture, and reports whether the body was whole.
func (x *relay) copyBody(reply *http.Response) bool {
	buffer := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	flusher := x.w.(http.Flusher)
	if reply.ContentLength != 0 && x.capture.hasReplyBody(reply.StatusCode) {
		flusher.Flush() // The body can be long in coming.
	}
	for total := int64(0); ; {
		n, err := reply.Body.Read(buffer[:])
		total += int64(n)
		x.capture.keepReply(buffer[:n])
		if err == nil && total == reply.ContentLength {
			// The client may act on the last byte at once, so the exchange must end before it goes out.
			_, err = reply.Body.Read(make([]byte, 1))
		}
		if errors.Is(err, io.EOF) {
			x.capture.finish(trace.NoFailure, nil)
			_, _ = x.w.Write(buffer[:n]) // a client that has left misses nothing that we can mend
			return true
		}
		_, writeErr := x.w.Write(buffer[:n])
		flusher.Flush()
		if err != nil {
			x.fail(err)
			return false
		}
		if writeErr != nil {
			x.capture.finish(trace.Cancelled, writeErr)
			return false
		}
	}
}

// fail settles the capture, blaming the side that broke off first.
func (x *relay) fail(err error) {
	failure := trace.TransportError
	if x.in.Context().Err() != nil || x.upload != nil && x.upload.failed.Load() {
		failure = trace.Cancelled
	}
	x.capture.finish(failure, err)
}

// switchProtocols passes on a 101 reply, and then bytes both ways, unseen.
func switchProtocols(w hijacker, reply *http.Response) {
	server, upgraded := reply.Body.(io.ReadWriteCloser)
	if !upgraded {
		panic(http.ErrAbortHandler)
	}
	client, buffers, err := w.Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	// A failed write shows again in Splice.
	_, _ = fmt.Fprintf(buffers, "HTTP/1.1 %s\r\n", reply.Status)
	_ = reply.Header.Write(buffers)
	_, _ = buffers.WriteString("\r\n")
	_ = buffers.Flush()
	Splice(client, server)
}
