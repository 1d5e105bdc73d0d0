package kubernetes

import (
	"cmp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A ref names an object, or without a name a collection. A type of "" is unknown, as for a kubernetes_manifest.
type ref struct{ typeName, namespace, name string }

// releases is the type of Helm's releases, which are no objects. Terraform knows them by name alone.
const releases = "helm-release"

func namespaceRef(name string) ref { return ref{typeName: namespaces, name: name} }
func releaseRef(name string) ref   { return ref{typeName: releases, name: name} }

// newRef spells a built-in type in its one way.
func newRef(typeName, namespace, name string) ref {
	if k := kindOf(typeName); k != nil {
		typeName = k.typeName()
		if k.traits&clusterWide != 0 {
			namespace = ""
		}
	}
	return ref{typeName, namespace, name}
}

// String is such as "deployments.apps/shop/web". parseRef reads it.
func (r ref) String() string {
	if r.typeName == "" {
		return r.name
	}
	return r.typeName + "/" + r.id()
}

func parseRef(text string) ref {
	switch parts := strings.SplitN(text, "/", 3); len(parts) {
	case 1:
		return ref{name: text}
	case 2:
		return ref{typeName: parts[0], name: parts[1]}
	default:
		return ref{parts[0], parts[1], parts[2]}
	}
}

// refOf returns nothing for a resource that has only Terraform's id or address for a name.
func refOf(resource *cloud.Resource) ref {
	if at := parseRef(resource.Name); strings.HasSuffix(resource.Key, at.key()) {
		return at
	}
	return ref{}
}

// id is the kubernetes provider's.
func (r ref) id() string {
	if r.namespace == "" {
		return r.name
	}
	return r.namespace + "/" + r.name
}

// key leaves out the cluster, which neither Terraform's ids nor most errors show. Traffic adds it: see inCluster.
// That of a collection starts those of its objects.
func (r ref) key() string {
	plural, _, _ := strings.Cut(r.typeName, ".")
	return "kubernetes:" + stem(plural) + r.typeName[len(plural):] + "/" + r.namespace + "/" + r.name
}

func (r ref) noun() string {
	if k := kindOf(r.typeName); k != nil {
		return k.name
	}
	if r.typeName == releases {
		return "Helm release"
	}
	return cmp.Or(r.typeName, "object")
}

// short is such as "Deployment shop/web".
func (r ref) short() string {
	return strings.TrimSpace(r.noun() + " " + strings.TrimSuffix(r.id(), "/"))
}

func (r ref) has(t traits) bool {
	k := kindOf(r.typeName)
	return k != nil && k.traits&t != 0
}

func (r ref) mention() cloud.Mention { return cloud.Mention{Name: r.short(), Keys: []string{r.key()}} }

// resource is all that the name tells.
func (r ref) resource() cloud.Resource {
	if r.name == "" {
		return cloud.Resource{Kind: r.noun(), Short: r.noun()}
	}
	key := r.key()
	resource := cloud.Resource{
		Key: key, Name: r.String(), Short: r.short(), Kind: r.noun(),
		IDs: []string{r.id()}, Collections: []string{strings.TrimSuffix(key, r.name)},
	}
	if r.namespace != "" {
		resource.Parent = namespaceRef(r.namespace).key()
	}
	switch {
	case r.typeName == releases || r.has(runsPods):
		resource.Enables = controllerKeys(r.name)
	case r.typeName == services:
		resource.Enables = []string{backendKey(r)}
	}
	return resource
}

func (r ref) api(server string) cloud.API {
	_, group, _ := strings.Cut(r.typeName, ".")
	if r.typeName == releases {
		group = "helm"
	}
	return cloud.API{Cloud: Name, Contract: &contract, Service: cmp.Or(group, string(Name)), Region: server}
}

// valid reports whether recorded text is fit to name an object in a request or a command.
func (r ref) valid() bool {
	return isName(r.name) && (r.namespace == "" || isName(r.namespace)) && (r.typeName == "" || isName(r.typeName))
}

// isName accepts DNS names, and the colons and capitals of RBAC's.
func isName(text string) bool {
	return text != "" && len(text) <= 253 && text[0] != '-' && text[0] != '.' && !strings.Contains(text, trace.Mask) && consistsOf(text, "-._:")
}

// consistsOf reports whether text has only ASCII letters, digits and the given punctuation.
func consistsOf(text, punctuation string) bool {
	for i := range len(text) {
		if c := text[i]; (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && strings.IndexByte(punctuation, c) < 0 {
			return false
		}
	}
	return true
}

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
