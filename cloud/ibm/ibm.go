// Package ibm is all that is known of IBM Cloud: resource groups, the Resource Controller, VPC, clusters, IAM,
// Key Protect, databases and classic infrastructure. Its other APIs are read as plain REST.
package ibm

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// translate is Cloud.Translate.
func translate(raw *trace.Exchange) (cloud.Call, bool) {
	host, path, query := trace.SplitURL(raw.Request.URL)
	switch {
	case isStorageHost(host): // it speaks S3
		return aws.ObjectStorage(raw, cloud.API{Cloud: Name, Contract: &contract, Service: "cos"})
	case cloud.Under(cloud.HostName(host), "softlayer.com") && strings.Contains(raw.Request.URL, "/rest/"):
		return softLayerCall(raw), true
	}
	removed := removedPath(raw, path)
	if removed != "" {
		path, query = removed, ""
	}
	target, ok := parseTarget(host, path, query)
	if !ok {
		return cloud.Call{}, false
	}
	x := httpapi.Read(raw)
	if removed != "" {
		x.Method = http.MethodDelete
	}
	call := x.Call(target.api, target.resource.Short, events(&x, &target))
	call.Operation = x.Method
	return call, true
}

func events(x *httpapi.Exchange, target *target) []cloud.Event {
	document := &x.Document
	if x.Response.Status < http.StatusBadRequest {
		unwrap(document, target)
	}
	e := x.Event(target.resource)
	explain(e.Problem, &e.Resource)
	if instance := x.Request.Header.Get("Bluemix-Instance"); instance != "" && instance != trace.Mask {
		e.Resource.Details = []cloud.Detail{{Name: "instance", Value: instance}}
	}
	if group := x.Request.Header.Get("X-Auth-Resource-Group"); group != "" && target.collection == "clusters" {
		e.Resource.Parent = group
	}
	showsOne := document.Root.IsObject() && !document.Items.Exists() && (!document.Tombstone || target.api.Service == kms)
	switch {
	case e.Action == cloud.Delete:
		readDelete(&e, document, target)
		return []cloud.Event{e}
	case e.Action == cloud.Read && (e.Answer == cloud.Refused || target.collection == "tasks"):
		return []cloud.Event{e}
	case e.Action == cloud.Read && target.id == "":
		return listEvents(e, document, target)
	case e.Action == cloud.Read && e.Answer == cloud.OK && showsOne:
		return describe(e, document.Root, target)
	case x.Method == http.MethodPost && target.id == "" && e.Answer == cloud.OK && document.Root.Get("id").Str != "":
		e.Action, e.Resource = cloud.Create, target.member(document.Root.Get("id").Str)
		return describe(e, document.Root, target)
	case target.collection == "reclamations" && strings.HasSuffix(target.resource.Name, "/restore"):
		return []cloud.Event{{Action: cloud.Deploy, Answer: e.Answer}}
	}
	return httpapi.Touches(e)
}

// removals holds the POSTs with which the clusters' API deletes, and the path that the fields of their bodies make.
var removals = map[string][]string{
	"removeController": {"locations", "controller"},
	"removeWorkerPool": {"clusters", "cluster", "workerpools", "workerpool"},
	"removeWorker":     {"clusters", "cluster", "workers", "workerID"},
	"removeHost":       {"locations", "controller", "hosts", "hostID"},
}

// removedPath returns the path of the DELETE that such a POST stands for, or "".
func removedPath(x *trace.Exchange, path string) string {
	fields := removals[path[strings.LastIndexByte(path, '/')+1:]]
	if x.Request.Method != http.MethodPost || fields == nil {
		return ""
	}
	body, removed := httpapi.JSON(x.Request.Body), "/v1"
	for pair := range slices.Chunk(fields, 2) {
		removed += "/" + pair[0] + "/" + url.PathEscape(cmp.Or(body.Get(pair[1]).Str, trace.UnknownID))
	}
	return removed
}

// unwrap makes a document of the one key, or the task, that an answer holds.
func unwrap(document *httpapi.Document, target *target) {
	switch {
	case target.api.Service == kms && target.id != "" && document.Items.Get("#").Int() == 1:
		*document = httpapi.DocumentOf(document.Items.Get("0"))
	case target.api.Service == databases && document.Root.Get("task").IsObject():
		*document = httpapi.DocumentOf(document.Root.Get("task"))
	}
}

func readDelete(e *cloud.Event, document *httpapi.Document, target *target) {
	switch id := document.Root.Get("id").Str; {
	case e.Answer != cloud.OK:
	case target.api.Service == databases && id != "":
		e.Progress, e.Links = cloud.Running, []cloud.Link{{Key: strings.ToLower("/v5/ibm/tasks/" + id), ByStatus: true}}
	case target.api.Service == kms && target.collection == "keys" && e.Resource.Parent == "":
		e.State, e.Resource.Parent = cloud.SoftDeleted, ringKey(document.Root.Get("keyRingID").Str)
	}
	name := target.resource.Name
	if strings.HasSuffix(name, "/lock") || strings.HasSuffix(name, "/last_operation") || strings.Contains(name, "/tags") {
		e.Action, e.State = cloud.Update, cloud.Unknown
	}
	// These answer 204 and then work in the background.
	if e.Answer == cloud.OK && (target.api.Service == vpc || target.api.Service == containers || target.collection == "resource_instances") {
		e.Progress = cloud.Running
	}
}

// A target is what a request's URL addresses.
type target struct {
	api   cloud.API
	query string
	// collection and id are the path's first pair, or what stands for it. id is empty for a listing.
	collection, id string
	resource       cloud.Resource
}

const (
	controller = "resource-controller"
	vpc        = "vpc"
	containers = "containers"
	databases  = "databases"
	iam        = "iam"
	kms        = "kms"
)

func parseTarget(host, path, query string) (target, bool) {
	t := target{query: query, api: apiOf(host, path, query)}
	if t.api.Cloud == "" {
		return t, false
	}
	segments := httpapi.Segments(strings.TrimPrefix(strings.TrimPrefix(path, "/global/"), "/api/"))
	if len(segments) > 0 && len(segments[0]) == 2 && segments[0][0] == 'v' {
		segments = segments[1:]
	}
	switch {
	case t.api.Service == containers:
		segments = clusterPath(segments, query)
	case t.api.Service == databases && len(segments) > 0 && segments[0] == "ibm":
		segments = segments[1:]
	}
	if len(segments) > 0 {
		t.collection = segments[0]
	}
	if len(segments) > 1 {
		t.id = segments[1]
	}
	hasUniqueIDs := slices.Contains([]string{controller, vpc, containers, iam, kms}, t.api.Service)
	if hasUniqueIDs && len(segments) == 2 {
		t.resource = t.member(t.id)
		return t, true
	}
	t.resource = httpapi.Resource(host, t.api.Service, httpapi.CleanPath(path), "")
	if !hasUniqueIDs || len(segments) < 2 {
		return t, true
	}
	top := t.member(t.id)
	below := "/" + strings.Join(segments[2:], "/")
	t.resource.Key, t.resource.Parent, t.resource.Short = top.Key+below, top.Key, httpapi.Tail(below)
	t.resource.Singleton = len(segments)%2 == 1
	if len(segments) == 4 {
		t.resource.IDs = []string{t.id + "/" + segments[3], segments[3]}
	}
	return t, true
}

// apiOf merges public and private endpoints. Endpoints can be overridden, so paths count too.
func apiOf(host, path, query string) cloud.API {
	api := cloud.API{Cloud: Name, Contract: &contract, Version: httpapi.Parameter(query, "version")}
	host = cloud.HostName(host)
	switch {
	case isSignIn(host, path):
		return cloud.API{}
	case hostKind(host) == cloud.APIHost:
		labels := labelsOf(host)
		api.Service = labels[len(labels)-1]
		if api.Service == "iaas" {
			api.Service, api.Region = vpc, labels[0]
		}
	case strings.HasPrefix(path, "/v2/resource_groups") || strings.HasPrefix(path, "/v2/resource_instances"):
		api.Service = controller
	case api.Version != "" && httpapi.Parameter(query, "generation") != "":
		api.Service = vpc
	default:
		return cloud.API{}
	}
	return api
}

// clusterPath rewrites the calls that name a cluster or a pool in their query as the paths that delete them.
func clusterPath(segments []string, query string) []string {
	if len(segments) == 0 {
		return nil
	}
	cluster := httpapi.Parameter(query, "cluster")
	switch segments[len(segments)-1] {
	case "getCluster":
		return []string{"clusters", cluster}
	case "getController":
		return []string{"locations", httpapi.Parameter(query, "controller")}
	case "getWorkerPool":
		return []string{"clusters", cluster, "workerpools", httpapi.Parameter(query, "workerpool")}
	}
	return segments
}

// member names a resource of the target's collection. IBM's ids are unique across services.
func (t *target) member(id string) cloud.Resource {
	key, owner := keyOf(id)
	if t.collection == "key_rings" {
		key = ringKey(id)
	}
	var enables []string
	if t.collection == "clusters" {
		enables = []string{cloud.AnyCluster}
	}
	return cloud.Resource{
		Enables:     enables,
		Key:         key,
		Name:        t.collection + "/" + id,
		Short:       t.collection + "/" + key[strings.LastIndexByte(key, ':')+1:],
		Kind:        t.api.Service + " " + t.collection,
		IDs:         []string{id},
		Owner:       owner,
		Collections: []string{t.api.Service + t.api.Region + "/" + t.collection},
		Group:       t.collection == "resource_groups",
	}
}

// ringKey keeps a ring's name, which its user chose, apart from ids.
func ringKey(name string) string {
	if name == "" || name == trace.Mask {
		return ""
	}
	return "ibm key ring:" + name
}

// keyOf reduces a CRN to the id that it also answers to. A CRN that names both an instance and something
// inside it, other than a key or a VPC resource, belongs to that instance.
func keyOf(id string) (key, owner string) {
	fields := strings.SplitN(id, ":", 10)
	if len(fields) < 10 || fields[0] != "crn" {
		return id, ""
	}
	instance, kind, resource := fields[7], fields[8], fields[9]
	switch {
	case resource == "":
		return instance, ""
	case instance == "" || kind == "key" || strings.HasPrefix(kind, "resource-"):
		return resource, ""
	}
	return id, instance
}
