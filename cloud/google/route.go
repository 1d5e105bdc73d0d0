package google

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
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
