package google

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// bareName matches the errors that give a resource's name with no path.
var bareName = lazy.Compile(`(?:delet(?:e|ing) ?|editing )((?i:bucket|project|user|instance|cluster))(?: "([\w.@:-]+)"| ([\w.@-]*\w)(?::| in | without| containing))`)

var disabling = lazy.Compile(`disabling service "([\w.-]+)" for project "([\w.:-]+)"`)

// subjectOf returns the resource that was being destroyed.
func subjectOf(t *errtext.Text, text cloud.ErrorText, message string) (cloud.API, cloud.Resource) {
	api, r, _ := identify(text.Type, text.ID)
	if r.Key != "" && !strings.Contains(text.ID, "...") {
		return api, r
	}
	if command := gcloudCommand.Find(t.Flat); api.Service == "" && command != "" {
		api.Service = gcloudService(command)
	}
	candidates := namesIn(t.Head, api.Service)
	if called, ok := routeOf(cmp.Or(t.URL, requested.Find(t.Flat))); ok && called.trailing == "" && called.polled(http.MethodGet) == "" && len(called.parts) > 0 {
		candidates = append(candidates, called.name)
	}
	if match := disabling().FindStringSubmatch(t.Flat); match != nil {
		candidates = append(candidates, projectNamed(usage, match[2]).child("services", match[1]))
	}
	if n, ok := gcloudTarget(t.Command); ok {
		candidates = append(candidates, n)
	}
	if n, ok := parseName(api.Service, subject.Find(message)); ok && !n.isScope() && (!strings.Contains(message, "is not ready") || text.Type == "") {
		candidates = append(candidates, n)
	}
	if match := dataset().FindStringSubmatch(message); match != nil {
		candidates = append(candidates, projectNamed("bigquery", match[1]).child("datasets", match[2]))
	}
	t.NameFromMessage()
	noun, bare := t.Noun, cmp.Or(text.ID, t.Name)
	if match := bareName().FindStringSubmatch(t.Flat); match != nil {
		noun, bare = strings.ToLower(match[1]), match[2]+match[3]
	}
	switch {
	case len(candidates) > 0:
	case noun == "bucket" && bare != "":
		candidates = append(candidates, bucketNamed(bare))
	case strings.Contains(t.Flat, " ManagedZone: "):
		return apiOf("dns", ""), errtext.Named(string(Name), "dns/managedZones", bare)
	case noun == "project" && bare != "":
		candidates = append(candidates, projectNamed(manager, bare))
	default:
		return apiOf(api.Service, ""), errtext.Named(string(Name), cmp.Or(r.Kind, strings.TrimPrefix(noun, "or editing ")), bare)
	}
	return apiOf(candidates[0].service, ""), candidates[0].resource()
}

var (
	requested = lazy.Compile(`when requesting (https://\S+)`)
	dataset   = lazy.Compile(`^Dataset (\S+):(\w+) is still in use`)
)
