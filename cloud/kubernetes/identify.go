package kubernetes

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// identify is Cloud.Identify.
func identify(resourceType, id string) (cloud.API, cloud.Resource, bool) {
	at, ours := refOfType(resourceType, id)
	// A log gives no id, and the kind then ties the address to its calls.
	if !ours || at.name == "" && (id != "" || at.typeName == "") {
		return cloud.API{}, cloud.Resource{}, false
	}
	resource := at.resource()
	if id != at.id() {
		resource.IDs = append(resource.IDs, id)
	}
	return at.api(""), resource, true
}

// refOfType reports whether the type is one of these providers'. The ref has no name if its destroy deletes no
// object, as that of kubernetes_labels does not, or if the id does not tell which.
func refOfType(resourceType, id string) (at ref, ours bool) {
	provider, noun, _ := strings.Cut(resourceType, "_")
	switch {
	case resourceType == "helm_release":
		return releaseRef(id[strings.LastIndexByte(id, '/')+1:]), true
	case resourceType == "kubectl_manifest":
		return selfLink(id), true
	case provider != "kubernetes":
		return ref{}, provider == "helm" || provider == "kubectl"
	}
	if last := strings.LastIndexByte(noun, '_'); last > 0 && isVersion(noun[last+1:]) {
		noun = noun[:last]
	}
	k := kindCalled(noun)
	if k == nil {
		return ref{}, true
	}
	namespace, name, found := strings.Cut(id, "/")
	if !found {
		namespace, name = "", id
	}
	return newRef(k.typeName(), namespace, name), true
}

// selfLink reads the kubectl provider's id, a path in which the plural is a guess.
func selfLink(id string) ref {
	r, ok := parseRoute("https://cluster" + id)
	if !ok || !strings.HasPrefix(id, "/") {
		return ref{}
	}
	if k := kindCalled(r.typeName); k != nil {
		return newRef(k.typeName(), r.namespace, r.name)
	}
	plural, group, _ := strings.Cut(r.typeName, ".")
	if base, found := strings.CutSuffix(plural, "ys"); found && strings.TrimRight(base, "aeou") == base {
		r.typeName = joinType(base+"ies", group)
	}
	return r.ref
}
