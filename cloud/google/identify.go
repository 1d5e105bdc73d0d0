package google

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

// services gives the service of the types whose first word is not that. The first prefix that fits counts.
var services = [...]struct{ prefix, service string }{
	{"sql_", sql}, {"project_service", usage}, {"project_iam_custom_role", "iam"}, {"organization_iam_custom_role", "iam"}, {"service_account", "iam"},
	{"project", manager}, {"folder", manager}, {"organization", manager}, {"tags_", manager}, {"resource_manager_", manager},
	{"service_networking_", networking}, {"service_directory_", "servicedirectory"}, {"kms_", "cloudkms"}, {"cloud_run", "run"},
	{"cloudfunctions", "cloudfunctions"}, {"cloudbuild", "cloudbuild"}, {"filestore_", "file"}, {"vertex_ai_", "aiplatform"}, {"workbench_", "notebooks"},
	{"container_analysis_", "containeranalysis"}, {"bigquery_connection", "bigqueryconnection"}, {"bigquery_reservation", "bigqueryreservation"},
	{"bigtable_", "bigtableadmin"}, {"dataproc_metastore_", "metastore"}, {"pubsub_lite_", "pubsublite"}, {"storage_transfer_", "storagetransfer"},
	{"access_context_manager_", "accesscontextmanager"}, {"cloud_ids_", "ids"},
}

// twoWords start the types whose service is their first two words.
var twoWords = []string{
	"artifact_", "secret_", "vpc_", "network_", "certificate_", "cloud_", "gke_", "app_", "api_", "backup_", "binary_", "data_", "os_", "org_", "discovery_",
}

func serviceOfType(noun string) string {
	for _, s := range services {
		if strings.HasPrefix(noun, s.prefix) {
			return s.service
		}
	}
	first, rest, _ := strings.Cut(noun, "_")
	if second, _, _ := strings.Cut(rest, "_"); anyof.HasPrefix(noun, twoWords...) {
		return first + second
	}
	return first
}

// identify is Cloud.Identify.
func identify(resourceType, id string) (cloud.API, cloud.Resource, bool) {
	noun, ours := strings.CutPrefix(resourceType, "google_")
	if !ours {
		return cloud.API{}, cloud.Resource{}, false
	}
	service := serviceOfType(noun)
	api := apiOf(service, "")
	n, isName := parseName(service, id)
	first, second, _ := strings.Cut(id, "/")
	r := errtext.Named(string(Name), noun, id)
	switch {
	case id == "" || strings.Contains(id, "..."):
	case anyof.HasSuffix(noun, "_iam_member", "_iam_binding", "_iam_policy", "_iam_audit_config"):
		r.Short, r.Enables = noun+" "+id, grants(id)
	case noun == "storage_bucket":
		r = bucketNamed(id).resource()
	case noun == "project_service" && second != "":
		r = projectNamed(usage, first).child("services", second).resource()
	case noun == "service_networking_connection":
		network, producer, _ := strings.Cut(id, ":")
		if n, ok := parseName(compute, trace.UnescapePath(network)); ok {
			r = connection(n, producer)
		}
	case noun == "sql_database_instance" && !isName:
		r.Kind, r.Short = sql+"/instances", "instances/"+id
	case noun == "sql_user":
		r.Kind, r.Short = sql+"/users", "users/"+first
	case isName && n.trailing == "" && (!n.isScope() || noun == "project" || noun == "folder"):
		api, r = apiOf(n.service, ""), n.resource()
	}
	return api, r, true
}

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
