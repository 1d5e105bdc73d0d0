package ibm

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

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
