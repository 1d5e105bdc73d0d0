package cloud

import (
	"slices"
	"strings"
)

// Hosts is the part of a Cloud that tells its API hosts from all others.
type Hosts struct {
	// Domains hold all of its hosts, and the endpoints that it gives to customers.
	Domains []string
	// Kind classifies a host under Domains, as HostName spells it. If it is nil, each is an APIHost.
	Kind func(host string) HostKind
	// IsSignIn reports whether a request to one of its API hosts only signs in. Such a call is never stored.
	IsSignIn func(host, path string) bool
	// Bundle is how its SDKs are told of a CA bundle, if they have a way of their own.
	Bundle Bundle
}

// KindOf returns what a host under Domains serves.
func (h *Hosts) KindOf(host string) HostKind {
	if h.Kind == nil {
		return APIHost
	}
	return h.Kind(host)
}

// A Bundle is a setting that replaces an SDK's roots. Some programs refuse to start under it, so it is
// changed only if the user has it, or where nothing else will do.
type Bundle struct {
	Variable string
	// Configured returns the file that the user's configuration names in the variable's absence, or "".
	Configured func() string
}

// HostKind is what a host serves.
type HostKind uint8

// The kinds of host.
const (
	// OtherHost is a customer's own endpoint, or unknown. It is decrypted only if the user asks.
	OtherHost HostKind = iota
	// APIHost takes deletes, and is decrypted.
	APIHost
	// SignInHost only hands out tokens.
	SignInHost
	// ClusterHost is the API server of a cluster. Its clients pin their CA, so it is never decrypted.
	ClusterHost
)

// HostName returns a host in lower case, without its port or final dot.
func HostName(host string) string {
	if colon := strings.LastIndexByte(host, ':'); colon >= 0 && (host[0] != '[' && strings.IndexByte(host, ':') == colon || colon > 0 && host[colon-1] == ']') {
		host = host[:colon]
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// Under reports whether a host is one of the domains, or lies in one.
func Under(host string, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		below, ends := strings.CutSuffix(host, domain)
		return ends && (below == "" || below[len(below)-1] == '.')
	})
}
