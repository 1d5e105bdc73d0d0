package recorder

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/proxy"
)

// toolDomains serve Terraform itself: providers, modules, state and update checks. No delete goes there.
var toolDomains = []string{"terraform.io", "hashicorp.com", "opentofu.org", "github.com", "githubusercontent.com"}

// A hostLog remembers which hosts went unrecorded, and puts that into words.
type hostLog struct {
	mu     sync.Mutex
	byKind map[proxy.NoticeKind][]string
}

// add returns a warning for the first notice of each kind that the user can act on.
func (h *hostLog) add(n proxy.Notice) (warning string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byKind == nil {
		h.byKind = map[proxy.NoticeKind][]string{}
	}
	h.byKind[n.Kind] = append(h.byKind[n.Kind], n.Host)
	if len(h.byKind[n.Kind]) > 1 {
		return ""
	}
	switch n.Kind {
	case proxy.Rejected:
		warning = fmt.Sprintf("a client rejected our certificate for %s, so that host now passes unrecorded. %s", n.Host, trustAdvice())
	case proxy.PrivateCA:
		warning = fmt.Sprintf("%s passes unrecorded, as its certificate does not verify: %v. %s", n.Host, n.Err, inspectionAdvice)
	case proxy.WantsCertificate:
		warning = n.Host + " passes unrecorded, as it asks for a client certificate"
	case proxy.Untrusted:
		warning = fmt.Sprintf("did not connect to %s: %v. %s", n.Host, n.Err, inspectionAdvice)
	case proxy.ChainFailed:
		warning = fmt.Sprintf("cannot reach %s through your own proxy: %v. Check the HTTPS_PROXY that deletetrace was started with", n.Host, n.Err)
	}
	return redact.Text(warning)
}

const inspectionAdvice = "If your network inspects TLS, name its CA in SSL_CERT_FILE"

func trustAdvice() string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return "Providers built before Go 1.27 ignore SSL_CERT_FILE on macOS and Windows: 'deletetrace ca' says how to trust the CA"
	}
	return "The client must read SSL_CERT_FILE as deletetrace sets it, or trust the CA that 'deletetrace ca' names"
}

func (h *hostLog) of(kind proxy.NoticeKind) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.byKind[kind])
}

// tunnelled sorts the hosts that were out of scope, leaving out those that take no deletes.
func (h *hostLog) tunnelled() (clusters, ofClouds, unknown []string) {
	for _, host := range h.of(proxy.Tunnelled) {
		switch c, kind := all.Host(host); {
		case kind == cloud.SignInHost, cloud.Under(host, toolDomains...):
		case kind == cloud.ClusterHost:
			clusters = append(clusters, host)
		case c != nil:
			ofClouds = append(ofClouds, host)
		default:
			unknown = append(unknown, host)
		}
	}
	return clusters, ofClouds, unknown
}

// allSeen reports whether no delete can have passed unrecorded.
func (h *hostLog) allSeen() bool {
	clusters, ofClouds, unknown := h.tunnelled()
	return len(clusters)+len(ofClouds)+len(unknown) == 0 &&
		!slices.ContainsFunc(noticeNotes, func(n noticeNote) bool { return n.unseen && len(h.of(n.kind)) > 0 })
}

// gaps reports whether a host's traffic is recorded only in part.
func (h *hostLog) gaps() bool { return len(h.of(proxy.Rejected))+len(h.of(proxy.Unchecked)) > 0 }

type noticeNote struct {
	kind proxy.NoticeKind
	// unseen is set if traffic passed, and not if none got through.
	unseen bool
	format string
}

var noticeNotes = []noticeNote{
	{proxy.Rejected, true, "a client rejected the recorder's certificate, so traffic to %s is not recorded; see 'deletetrace ca'"},
	{proxy.PrivateCA, true, "traffic to %s was tunnelled unread, because the certificate there did not verify against the command's roots"},
	{proxy.WantsCertificate, true, "traffic to %s was tunnelled unread, because a client certificate is asked for there"},
	{proxy.Unchecked, true, "some traffic to %s was tunnelled unread, because the certificate there could not be checked in time"},
	{proxy.NotHTTPS, true, "connections to %s were not HTTPS under that name, and were tunnelled unread"},
	{proxy.GRPC, true, "gRPC calls to %s passed unread"},
	{proxy.Unreachable, false, "connections to %s failed, so the requests meant for them are not in the recording"},
	{proxy.Untrusted, false, "requests to %s were not sent, because a certificate on the way did not verify"},
	{proxy.ChainFailed, false, "requests to %s were not sent, because the upstream proxy failed"},
}

// notes are those that hold whatever the verdict is.
func (h *hostLog) notes() (notes []string) {
	note := func(format string, hosts []string) {
		if len(hosts) > 0 {
			notes = append(notes, fmt.Sprintf(format, printable.List(hosts)))
		}
	}
	for _, n := range noticeNotes {
		note(n.format, h.of(n.kind))
	}
	clusters, ofClouds, _ := h.tunnelled()
	note("traffic to %s was tunnelled unread, as a cluster is never decrypted", clusters)
	note("traffic to %s was tunnelled unread, as it is no known API of its cloud; if deletes go there, record with --host", ofClouds)
	return notes
}

// whyNoDeletes gives the likely reason, or "" if notes has given one.
func (h *hostLog) whyNoDeletes(exchanges int) string {
	_, _, unknown := h.tunnelled()
	hungUp, tunnelled := h.of(proxy.HungUp), h.of(proxy.Tunnelled)
	switch {
	case len(unknown) > 0:
		return "traffic to " + printable.List(unknown) + " was tunnelled unread, as it is no known cloud API; if the deletes go there, record with --host"
	case len(h.notes()) > 0:
		return ""
	case exchanges > 0:
		return "the cloud was reached, but no delete was recognised; perhaps there was nothing to destroy, or the command stopped before it began"
	case len(hungUp) > 0:
		return "clients of " + printable.List(hungUp) + " hung up during the TLS handshake, as some do when they distrust a certificate; see 'deletetrace ca'"
	case len(tunnelled) > 0:
		return "only " + printable.List(tunnelled) + " was reached, which is tunnelled unread; perhaps signing in failed, or the run is a remote one"
	}
	return "nothing came through the proxy; perhaps there was nothing to destroy, or the command runs in a container, " +
		"has a proxy setting of its own, or talks to localhost, which most clients never proxy"
}
