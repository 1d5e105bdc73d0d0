package probe

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	userAgent = "deletetrace-probe"
	// signatureLife is under the five minutes that the strictest services allow.
	signatureLife = 4 * time.Minute
	maxBody       = 16 << 10
)

// A request is one that the client sent, a GET made from one, or a cloud's own. The first two go where the
// client's went: get is the only way to change their URL.
type request struct {
	trace.Request
	cloud cloud.Name
	// credential, if not nil, holds the newest values of the credential headers, which Header then lacks.
	credential *credential
	// signedAt is set when a signature ties the request to its method, URL and time.
	signedAt time.Time
	own      *cloud.Probe
}

// newRequest returns nil if the client's request cannot be sent again as it was.
func newRequest(x *trace.Exchange, name cloud.Name, c *credential) *request {
	sent := x.Request
	if sent.Body.Loss != trace.NoLoss || len(sent.Body.Text) > maxBody || sent.Header.Get("Content-Encoding") != "" {
		return nil
	}
	r := &request{Request: sent, cloud: name, credential: c}
	if c != nil {
		r.Header = make(trace.Header, 0, len(sent.Header))
		for _, field := range sent.Header {
			if !isCredential(field) { // A field that is not copied can pin the token too.
				r.Header = append(r.Header, trace.Field{Name: strings.Clone(field.Name), Value: strings.Clone(field.Value)})
			}
		}
	}
	scheme, _, _ := strings.Cut(sent.Header.Get("Authorization"), " ")
	scheme = strings.ToLower(scheme)
	if strings.Contains(scheme, "sha") || scheme == "signature" || strings.Contains(sent.URL, "-Signature=") { // SharedKey too
		r.signedAt = x.Start
	}
	return r
}

func (r *request) path() string {
	_, path, _ := trace.SplitURL(r.URL)
	return path
}

// get returns a GET of link, which can be relative, with r's credential. It returns nil if link is on
// another scheme, host or port, or if r's credential is a signature.
func (r *request) get(link string) *request {
	if r == nil || !r.signedAt.IsZero() {
		return nil
	}
	base, err := url.Parse(r.URL)
	if err != nil {
		return nil
	}
	target, err := base.Parse(link)
	if err != nil || target.Scheme != base.Scheme || target.User != nil || target.Opaque != "" {
		return nil
	}
	target.Fragment = ""
	if host, _, _ := trace.SplitURL(target.String()); host != r.Host() {
		return nil
	}
	target.Host = base.Host
	read := trace.Request{Method: http.MethodGet, URL: target.String(), Header: r.Header}
	return &request{Request: read, cloud: r.cloud, credential: r.credential}
}

// check lets through only what the request's cloud knows to be a harmless read.
func (r *request) check() error {
	if check := all.Named(r.cloud).Probes.Check; check != nil {
		return check(&r.Request)
	}
	return cloud.ErrNotARead
}

func (r *request) hasStaleSignature() bool {
	return !r.signedAt.IsZero() && time.Since(r.signedAt) > signatureLife
}

func (r *request) outgoing(ctx context.Context) (*http.Request, error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.Method, r.URL, strings.NewReader(r.Body.Text))
	if err != nil {
		return nil, cloud.ErrNotARead
	}
	fields := r.Header
	if r.credential != nil {
		fields = slices.Concat(fields, r.credential.header)
	}
	for _, field := range fields {
		if r.own != nil || !r.signedAt.IsZero() || !isParticular(field.Name) {
			outgoing.Header.Add(field.Name, field.Value)
		}
	}
	if !strings.Contains(outgoing.Header.Get("Authorization"), ";user-agent") {
		outgoing.Header.Set("User-Agent", userAgent)
	}
	return outgoing, nil
}

// isParticular reports whether a header belongs to one request alone, or could make a GET something else.
func isParticular(name string) bool {
	name = strings.ToLower(name)
	return anyof.Contains(name, "if-", "content-", "range", "method", "request-id", "idempotency", "repeatability", "-encoding", "lease") ||
		slices.Contains([]string{"connection", "expect", "prefer", "te", "upgrade"}, name)
}
