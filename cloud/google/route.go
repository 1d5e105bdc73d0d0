package google

import (
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// A route is what a request's URL addresses.
type route struct {
	name
	// prefix holds the segments up to and including the version.
	prefix  []string
	version string
	// verb is the custom method after a colon.
	verb, query string
	// signsIn is set on a call that only gets a token, or asks whose it is.
	signsIn bool
}

func routeOf(url string) (r route, ok bool) {
	host, path, query := trace.SplitURL(url)
	host = cloud.HostName(host)
	service := serviceAt(host)
	if service == "" {
		return route{}, false
	}
	r.query, r.signsIn = query, isSignInService(service) || isSignIn(host, path)
	segments := httpapi.Segments(path)
	at := slices.IndexFunc(segments[:min(len(segments), 3)], isVersion)
	if service == storage && (at < 1 || segments[at-1] != storage || !strings.HasPrefix(host, storage) || strings.Contains(host, "."+storage+".")) {
		r.name = objectAt(host, segments)
		return r, true
	}
	if service == "www" && at > 0 {
		service = strings.Replace(segments[at-1], "sql", sql, 1)
	}
	if at < 0 {
		r.service = service
		return r, true
	}
	r.prefix, r.version, segments = segments[:at+1], segments[at], segments[at+1:]
	if len(segments) > 1 && segments[0] == "admin" {
		segments = segments[1:]
	}
	if last := len(segments) - 1; last >= 0 && service != storage {
		if colon := strings.LastIndexByte(segments[last], ':'); colon >= 0 && isWord(segments[last][colon+1:]) {
			segments[last], r.verb = segments[last][:colon], segments[last][colon+1:]
		}
	}
	r.name = nameOf(service, segments)
	return r, true
}

// base is the path up to and including the version.
func (r *route) base() string { return strings.Join(append([]string{""}, r.prefix...), "/") }

// objectAt reads a URL of Storage's XML API.
func objectAt(host string, segments []string) name {
	if bucket, ok := strings.CutSuffix(host, "."+storage+"."+domain); ok {
		segments = append([]string{bucket}, segments...)
	}
	if len(segments) == 0 {
		return name{service: storage}
	}
	if len(segments) == 1 {
		return bucketNamed(segments[0])
	}
	return bucketNamed(segments[0]).child("o", strings.Join(segments[1:], "/"))
}

const domain = "googleapis.com"

// The services that need more than the common conventions.
const (
	compute    = "compute"
	sql        = "sqladmin"
	storage    = "storage"
	gke        = "container"
	dns        = "dns"
	manager    = "cloudresourcemanager"
	networking = "servicenetworking"
	usage      = "serviceusage"
)

var hosts = cloud.Hosts{
	Domains:  []string{domain, "accounts.google.com", "gke.goog"},
	Kind:     hostKind,
	IsSignIn: isSignIn,
	Bundle:   cloud.Bundle{Variable: "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE"},
}

func hostKind(host string) cloud.HostKind {
	switch service := serviceAt(host); {
	case cloud.Under(host, "gke.goog"), service == "connectgateway":
		return cloud.ClusterHost
	case host == "accounts.google.com", isSignInService(service):
		return cloud.SignInHost
	// A client certificate cannot pass through a proxy that decrypts.
	case service == "", isPersonal(service), strings.Contains(host, ".mtls."):
		return cloud.OtherHost
	}
	return cloud.APIHost
}

// isPersonal reports whether a service under the same domain holds people's own data, and no infrastructure.
func isPersonal(service string) bool {
	switch service {
	case "drive", "gmail", "sheets", "docs", "slides", "forms", "calendar", "people", "chat", "tasks", "photoslibrary", "youtube", "maps", "fonts", "generativelanguage":
		return true
	}
	return false
}

func isSignInService(service string) bool {
	return slices.Contains([]string{"oauth2", "sts", "iamcredentials", "openidconnect", "securetoken"}, service)
}

func isSignIn(host, urlPath string) bool {
	isShared := serviceAt(host) == "www"
	if !isShared && !strings.Contains(urlPath, ":") {
		return false
	}
	urlPath = path.Clean("/" + urlPath)
	return isShared && anyof.HasPrefix(urlPath, "/oauth2/", "/userinfo/", "/identitytoolkit/", "/token") ||
		anyof.HasSuffix(urlPath, ":signBlob", ":signJwt", ":generateAccessToken", ":generateIdToken")
}

// serviceAt returns the service of SERVICE, REGION-SERVICE, SERVICE.REGION.rep, SERVICE-ENDPOINT.p or BUCKET.storage
// under googleapis.com, or "".
func serviceAt(host string) string {
	below, ok := strings.CutSuffix(host, "."+domain)
	if !ok {
		return ""
	}
	if strings.HasSuffix(below, "."+storage) {
		return storage
	}
	first, rest, _ := strings.Cut(below, ".")
	if rest == "p" {
		first, _, _ = strings.Cut(first, "-")
	}
	return first[strings.LastIndexByte(first, '-')+1:]
}
