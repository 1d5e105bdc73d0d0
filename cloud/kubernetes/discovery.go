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
)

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
