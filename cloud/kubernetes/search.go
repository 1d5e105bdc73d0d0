package kubernetes

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// Listings show other people's objects, and are never recorded. Each holder in one is read again by its name.

const (
	// maxHolders bounds the objects that are named for one target.
	maxHolders = 20
	// maxSearches bounds the walks through all types for one target while the client still waits.
	maxSearches = 2
)

// findHolders looks for what the target waits for. o is nil if it was not seen deleting.
func (in *investigation) findHolders(o *object) {
	switch {
	case in.target.typeName == releases:
		in.findOfRelease()
	case o == nil:
	case in.target.typeName == namespaces:
		left := readRemainder(o.conditionMessages())
		for _, typeName := range left.types {
			in.findIn(ref{typeName: typeName, namespace: in.target.name}, nil, (*object).deleting)
		}
		for _, api := range left.apis {
			in.readHolder(apiServiceOf(api))
		}
	case in.target.typeName == definitions:
		in.findIn(ref{typeName: in.target.name}, nil, (*object).deleting)
	default:
		in.findUsers(in.target, o)
	}
}

// findUsers finds the pods of a protected claim.
func (in *investigation) findUsers(at ref, o *object) {
	if at.typeName != claims || !slices.Contains(o.Metadata.Finalizers, claimProtection) {
		return
	}
	in.findIn(ref{typeName: pods, namespace: at.namespace}, url.Values{"fieldSelector": {"spec.nodeName!="}}, func(pod *object) bool {
		return slices.ContainsFunc(pod.Spec.Volumes, func(v volume) bool { return v.Claim.Name == at.name })
	})
}

// findOfRelease has to ask for every type, because only the release's Secret lists its objects.
func (in *investigation) findOfRelease() {
	if len(in.found) > 0 && in.history.searched || !in.maySearch() {
		return
	}
	for _, t := range in.searchable() {
		in.findIn(ref{typeName: t.name}, url.Values{"labelSelector": {"app.kubernetes.io/managed-by=Helm"}}, func(o *object) bool {
			return o.deleting() && o.release() == in.target.name
		})
	}
	in.history.searched = !in.stopped()
	if in.history.searched && len(in.found) == 0 && in.Stage == cloud.Stuck {
		in.send.Note(fmt.Sprintf("No object of %s was found being deleted in the cluster at %s. That proves nothing, as the run may have used another cluster.",
			in.target.short(), in.cluster.host()))
	}
}

func (in *investigation) maySearch() bool {
	in.history.searches++
	return in.history.searches <= maxSearches || in.Stage == cloud.Stuck && len(in.found) == 0
}

// findByName looks for the one object being deleted that has the name, which is all that the error of a
// kubernetes_manifest gives. It then becomes the target.
func (in *investigation) findByName() *object {
	if !in.maySearch() {
		return nil
	}
	query := url.Values{"fieldSelector": {"metadata.name=" + in.target.name}}
	var matches []ref
	for _, t := range in.searchable() {
		in.list(ref{typeName: t.name}, query, func(at ref, o *object) {
			if o.deleting() {
				matches = append(matches, at)
			}
		})
	}
	if in.stopped() {
		return nil
	}
	if len(matches) != 1 {
		in.send.Note(fmt.Sprintf("%d objects called %s are being deleted in the cluster at %s, so the probes cannot tell which the run meant.",
			len(matches), in.target.name, in.cluster.host()))
		return nil
	}
	in.target, in.history.object = matches[0], matches[0]
	// translate takes this listing of one to mean that the name stands for the object.
	if path, ok := in.pathOf(ref{typeName: in.target.typeName, namespace: in.target.namespace}); ok {
		in.get(path+"?"+query.Encode(), acceptMetadataList, func(x *trace.Exchange) bool { return x.Response.Status == http.StatusOK })
	}
	return in.readTarget()
}

func (in *investigation) findIn(collection ref, query url.Values, holds func(*object) bool) {
	var matches []ref
	in.list(collection, query, func(at ref, o *object) {
		if holds(o) {
			matches = append(matches, at)
		}
	})
	for _, at := range matches {
		if len(in.found) >= maxHolders && !slices.Contains(in.found, at) {
			in.send.Note(fmt.Sprintf("More than %d objects hold %s. Only the first were read.", maxHolders, in.target.short()))
			return
		}
		in.readHolder(at)
	}
}

func (in *investigation) readHolder(at ref) {
	if slices.Contains(in.found, at) {
		return
	}
	if o, _ := in.read(at, func(o *object) bool { return o != nil || in.wasSeen(at) }); o != nil {
		in.found = append(in.found, at)
		if !slices.Contains(in.history.holders, at) {
			in.history.holders = append(in.history.holders, at)
		}
		in.findUsers(at, o)
	}
}

// An apiType is a type that a cluster serves, with its preferred version.
type apiType struct{ name, version string }

const (
	acceptDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList"
	// maxTypes bounds a search. A cluster with Crossplane can serve thousands.
	maxTypes = 120
	pageSize = "250"
	maxPages = 8
)

// served returns the types that can be listed and deleted. A cluster before 1.27 gives none.
func (in *investigation) served() []apiType {
	in.mu.Lock()
	types := in.types
	in.mu.Unlock()
	if types != nil {
		return types
	}
	for _, path := range []string{"/api", "/apis"} {
		x := in.get(path, acceptDiscovery, never)
		if x == nil {
			return nil
		}
		for _, group := range gjson.Get(x.Response.Body.Text, "items").Array() {
			types = appendTypes(types, group)
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.types = types
	return types
}

func appendTypes(types []apiType, group gjson.Result) []apiType {
	start := len(types)
	for _, version := range group.Get("versions").Array() {
		for _, resource := range version.Get("resources").Array() {
			t := apiType{joinType(resource.Get("resource").Str, group.Get("metadata.name").Str), version.Get("version").Str}
			verbs := wordsOf(resource.Get("verbs"))
			if slices.Contains(verbs, "list") && slices.Contains(verbs, "delete") && isVersion(t.version) &&
				!slices.ContainsFunc(types[start:], func(known apiType) bool { return known.name == t.name }) {
				types = append(types, t)
			}
		}
	}
	return types
}

// searchable returns the types in which to look for a held object, likeliest first.
func (in *investigation) searchable() []apiType {
	types := slices.DeleteFunc(slices.Clone(in.served()), func(t apiType) bool {
		_, group, _ := strings.Cut(t.name, ".")
		// These hold the cluster's own bookkeeping.
		return kindOf(t.name) == nil && slices.Contains([]string{
			"", "apps", "events.k8s.io", "coordination.k8s.io", "flowcontrol.apiserver.k8s.io", "certificates.k8s.io", "resource.k8s.io", "storage.k8s.io",
			"networking.k8s.io",
		}, group)
	})
	if len(types) == 0 {
		for i := range kinds {
			types = append(types, apiType{kinds[i].typeName(), "v1"})
		}
	}
	rank := func(t apiType) int {
		switch {
		case slices.Contains([]string{services, "ingresses.networking.k8s.io", claims, namespaces, definitions}, t.name):
			return 0
		case kindOf(t.name) == nil:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(types, func(a, b apiType) int { return cmp.Compare(rank(a), rank(b)) })
	if len(types) > maxTypes {
		in.send.Note(fmt.Sprintf("The cluster serves %d types, and the probes searched %d.", len(types), maxTypes))
	}
	return types[:min(len(types), maxTypes)]
}

// pathOf returns the path of an object or a collection.
func (in *investigation) pathOf(at ref) (string, bool) {
	if checked := (ref{at.typeName, at.namespace, cmp.Or(at.name, "all")}); !checked.valid() || at.typeName == "" {
		return "", false
	}
	t := apiType{at.typeName, "v1"}
	if kindOf(at.typeName) == nil {
		// The kubectl provider only guesses the plural.
		plural, group, _ := strings.Cut(at.typeName, ".")
		types := in.served()
		i := slices.IndexFunc(types, func(t apiType) bool {
			servedPlural, servedGroup, _ := strings.Cut(t.name, ".")
			return stem(servedPlural) == stem(plural) && servedGroup == group
		})
		if i < 0 {
			return "", false
		}
		t = types[i]
	}
	plural, group, _ := strings.Cut(t.name, ".")
	path := "/api/" + t.version
	if group != "" {
		path = "/apis/" + group + "/" + t.version
	}
	if at.namespace != "" {
		path += "/namespaces/" + at.namespace
	}
	return strings.TrimSuffix(path+"/"+plural+"/"+at.name, "/"), true
}

// list gives each object of a collection. Pods are whole only where the query is about their spec.
func (in *investigation) list(collection ref, filter url.Values, each func(ref, *object)) {
	path, ok := in.pathOf(collection)
	accept, query := acceptMetadataList, url.Values{"limit": {pageSize}}
	maps.Copy(query, filter)
	if strings.HasPrefix(query.Get("fieldSelector"), "spec.") {
		accept = acceptWhole
	}
	for page := 0; ok && page < maxPages; page++ {
		x := in.get(path+"?"+query.Encode(), accept, never)
		if x == nil || x.Response.Status != http.StatusOK {
			return
		}
		list := readBody(x.Response.Body, collection.typeName)
		if list == nil {
			return
		}
		for i := range list.Items {
			o := &list.Items[i]
			each(ref{collection.typeName, o.Metadata.Namespace, o.Metadata.Name}, o)
		}
		query.Set("continue", gjson.Get(x.Response.Body.Text, "metadata.continue").Str)
		ok = list.Metadata.Continue != ""
	}
}
