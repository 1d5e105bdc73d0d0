package kubernetes

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// A route is what a URL addresses. With no type, it is discovery or the like.
type route struct {
	ref
	server, version, subresource, query string
	// prefixed is set behind a gateway, such as Rancher's /k8s/clusters/ID.
	prefixed bool
}

// parseRoute reads /api/v1/… and /apis/GROUP/VERSION/….
func parseRoute(url string) (route, bool) {
	host, path, query := trace.SplitURL(url)
	r := route{server: host, query: query}
	if !strings.Contains(path, "/api") {
		return r, path == "/version" || strings.HasPrefix(path, "/openapi/v")
	}
	segments := httpapi.Segments(path)
	for i, segment := range segments {
		rest, group := segments[i+1:], ""
		switch {
		case segment == "apis" && len(rest) >= 2 && isGroup(rest[0]) && isVersion(rest[1]):
			group, rest = rest[0], rest[1:]
		case segment == "api" && len(rest) >= 1 && rest[0] == "v1":
		case segment == "apis" && len(rest) <= 1, segment == "api" && len(rest) == 0:
			return r, true
		default:
			continue
		}
		r.prefixed, r.version = i > 0, rest[0]
		r.address(group, rest[1:])
		return r, true
	}
	return r, false
}

func (r *route) address(group string, rest []string) {
	namespace := ""
	if len(rest) > 2 && rest[0] == namespaces && (group != "" || rest[2] != "status" && rest[2] != "finalize") {
		namespace, rest = rest[1], rest[2:]
	}
	if len(rest) == 0 {
		return
	}
	r.ref = newRef(joinType(rest[0], group), namespace, "")
	if len(rest) > 1 {
		r.name, r.subresource = rest[1], strings.Join(rest[2:], "/")
	}
}

func isVersion(word string) bool {
	return len(word) > 1 && word[0] == 'v' && word[1] >= '1' && word[1] <= '9' && consistsOf(word, "")
}

func (r *route) parameter(name string) string { return httpapi.Parameter(r.query, name) }

func (r *route) showsObject() bool {
	return r.subresource == "" || r.subresource == "status" || r.subresource == "finalize"
}

func (r *route) watches() bool { return slices.Contains([]string{"true", "1"}, r.parameter("watch")) }

// selected returns the value that a selector such as "name=demo,owner=helm" requires of a key.
func selected(selector, key string) string {
	for term := range strings.SplitSeq(selector, ",") {
		if value, found := strings.CutPrefix(term, key+"="); found {
			return strings.TrimPrefix(value, "=")
		}
	}
	return ""
}

// routeOf recognises a call to a cluster. Its host can be any, and many APIs have paths under /api/v1.
func routeOf(x *trace.Exchange) (route, bool) {
	r, ok := parseRoute(x.Request.URL)
	return r, ok && (r.unmistakable() || speaksKubernetes(x))
}

func (r *route) unmistakable() bool {
	builtIn := kindOf(r.typeName) != nil
	if !strings.Contains(r.typeName, ".") {
		return builtIn && !r.prefixed && r.namespace != ""
	}
	// Cloud Run borrows Knative's paths.
	return builtIn || !r.prefixed && !cloud.Under(cloud.HostName(r.server), "googleapis.com")
}

func speaksKubernetes(x *trace.Exchange) bool {
	request, response := x.Request.Header, x.Response.Header
	opening := x.Response.Body.Text[:min(len(x.Response.Body.Text), 100)]
	return response.Get("Audit-Id") != "" || response.Get("X-Kubernetes-Pf-Flowschema-Uid") != "" ||
		strings.Contains(request.Get("User-Agent"), " kubernetes/") || request.Get(contextHeader) != "" ||
		strings.Contains(request.Get("Accept"), "vnd.kubernetes.") || strings.HasPrefix(opening, magic) ||
		strings.Contains(opening, `"kind"`) && strings.Contains(opening, `"apiVersion"`)
}
