package google

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// A name is a resource name in a service: collections and ids in turn, as in projects/p/zones/z/disks/d.
// Compute's "global" is a collection with no id.
type name struct {
	service string
	parts   []part
	// trailing is a last segment that has no id: a collection, a singleton, or one of Compute's verbs.
	trailing string
}

type part struct{ collection, id string }

// slashed reports whether a collection's ids can hold slashes, and so take the rest of a path.
func slashed(collection string) bool {
	switch collection {
	case "o", "managedFolders", "operations", "rrsets", "metricDescriptors", "metrics", "tagBindings", "documents":
		return true
	}
	return false
}

func nameOf(service string, segments []string) name {
	n := name{service: service, parts: make([]part, 0, len(segments)/2+1)}
	for len(segments) > 0 {
		switch first := segments[0]; {
		case (service == compute || service == networking) && (first == "global" || first == "aggregated"):
			n.parts, segments = append(n.parts, part{collection: first}), segments[1:]
		case len(segments) == 1:
			n.trailing, segments = first, nil
		case slashed(first):
			n.parts, segments = append(n.parts, part{first, strings.Join(segments[1:], "/")}), nil
		default:
			n.parts, segments = append(n.parts, part{first, segments[1]}), segments[2:]
		}
	}
	if n.has(gke, "clusters") && len(n.parts) > 1 && n.parts[1].collection == "zones" { // its older spelling
		n.parts[1].collection = "locations"
	}
	return n
}

func bucketNamed(bucket string) name { return name{service: storage}.child("b", bucket) }

func projectNamed(service, project string) name {
	return name{service: service}.child("projects", project)
}

func isVersion(segment string) bool {
	return segment == "beta" || segment == "alpha" ||
		len(segment) > 1 && segment[0] == 'v' && isNumber(segment[1:2]) && strings.Trim(segment[1:], "0123456789_abehlpt") == ""
}

func isNumber(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}

// parseName reads a link, a full resource name or a relative one. The last is taken for the given service's, unless
// its form shows another.
func parseName(service, text string) (name, bool) {
	switch {
	case strings.HasPrefix(text, "https://"):
		r, ok := routeOf(text)
		return r.name, ok && r.version != "" && len(r.parts) > 0
	case strings.HasPrefix(text, "gs://"):
		n := objectAt("", strings.Split(strings.TrimSuffix(text[len("gs://"):], "/"), "/"))
		return n, n.id() != ""
	case strings.HasPrefix(text, "//"):
		host, path, _ := strings.Cut(text[2:], "/")
		n := nameOf(serviceAt(host), strings.Split(path, "/"))
		return n, strings.HasSuffix(host, "."+domain) && len(n.parts) > 0
	case !anyof.HasPrefix(text, roots...):
		return name{}, false
	}
	segments := strings.Split(strings.TrimSuffix(text, "/"), "/")
	switch {
	case len(segments) == 2 && anyof.HasPrefix(text, "projects/", "folders/", "organizations/", "liens/", "tag"):
		service = manager
	case len(segments) < 4:
	case segments[2] == "global", (segments[2] == "regions" || segments[2] == "zones") && service != "dataproc" && !slices.Contains(segments, "clusters"):
		service = compute
	case segments[2] == "serviceAccounts":
		service = "iam"
	case slices.Contains(segments, "keyRings"):
		service = "cloudkms"
	}
	n := nameOf(service, segments)
	return n, len(n.parts) > 0
}

// roots start relative names.
var roots = []string{
	"projects/", "folders/", "organizations/", "billingAccounts/", "accessPolicies/", "liens/", "tagKeys/", "tagValues/", "tagBindings/", "locations/", "apps/",
}

func (n name) child(collection, id string) name {
	return name{service: n.service, parts: append(slices.Clip(n.parts), part{collection, id})}
}

// upTo returns the name of its first parts.
func (n name) upTo(parts int) name { return name{service: n.service, parts: n.parts[:parts]} }

// whole returns it without its trailing segment.
func (n name) whole() name { return n.upTo(len(n.parts)) }

func (n name) last() part {
	if len(n.parts) == 0 {
		return part{}
	}
	return n.parts[len(n.parts)-1]
}

func (n name) id() string { return n.last().id }

// is reports whether it names a resource in one of a service's collections.
func (n name) is(service string, collections ...string) bool {
	return n.service == service && n.trailing == "" && slices.Contains(collections, n.last().collection)
}

func (n name) has(service, collection string) bool {
	return n.service == service && n.in(collection) != ""
}

// in returns the id that it has in a collection, or "".
func (n name) in(collection string) string {
	for _, p := range n.parts {
		if p.collection == collection {
			return p.id
		}
	}
	return ""
}

func (n name) project() string { return n.in("projects") }

// withProject spells its project otherwise, as by number.
func (n name) withProject(project string) name {
	if len(n.parts) > 0 && n.parts[0].collection == "projects" {
		n.parts = slices.Clone(n.parts)
		n.parts[0].id = project
	}
	return n
}

// sameAs reports whether two names can be of one resource, since a project has an id and a number.
func (n name) sameAs(other name) bool {
	if isNumber(n.project()) != isNumber(other.project()) {
		other = other.withProject(n.project())
	}
	return n.trailing == other.trailing && slices.Equal(n.parts, other.parts)
}

// isScope reports whether it names only a project, or a place in one.
func (n name) isScope() bool {
	switch n.last().collection {
	case "", "projects", "organizations", "global", "aggregated", "locations", "regions", "namespaces":
		return len(n.parts) <= 2
	case "zones", "folders":
		return len(n.parts) <= 2 && n.service != storage
	}
	return false
}

// key is the full resource name.
func (n name) key() string {
	key := append(make([]byte, 0, 256), "//"...)
	key = append(key, n.service...)
	key = append(key, "."+domain...)
	for _, p := range n.parts {
		key = appendSegment(appendSegment(key, p.collection), p.id)
	}
	return string(appendSegment(key, n.trailing))
}

func appendSegment(key []byte, segment string) []byte {
	if segment == "" {
		return key
	}
	return append(append(key, '/'), segment...)
}

// path is the relative resource name.
func (n name) path() string { return pathIn(n.key()) }

func pathIn(key string) string {
	_, path, _ := strings.Cut(key[len("//"):], "/")
	return path
}

// noun is its collection, as a person would call that.
func (n name) noun() string {
	switch collection := n.last().collection; {
	case n.trailing != "":
		return n.trailing
	case n.service == storage && collection == "b":
		return "buckets"
	case n.service == storage && collection == "o":
		return "objects"
	default:
		return collection
	}
}

// short is such as "disks/data".
func (n name) short() string {
	switch {
	case n.trailing != "":
		return strings.TrimPrefix(n.id()+"/"+n.trailing, "/")
	case len(n.parts) == 0:
		return ""
	}
	return n.noun() + "/" + n.id()
}

func (n name) resource() cloud.Resource {
	if n.trailing == "" && len(n.parts) == 0 {
		return cloud.Resource{}
	}
	key := n.key()
	r := cloud.Resource{Key: key, Name: pathIn(key), Short: n.short(), Kind: n.service + "/" + n.noun()}
	if n.trailing != "" {
		r.Singleton = true
		if !n.isScope() {
			r.Parent = n.whole().key()
		}
		return r
	}
	parent := n.upTo(len(n.parts) - 1)
	r.IDs = []string{n.id()}
	// A listing at the top, such as that of projects, shows only what the caller may see, and so proves no absence.
	if len(parent.parts) > 0 {
		r.Collections = []string{strings.TrimSuffix(key, "/"+n.id())}
	}
	if !parent.isScope() {
		r.Parent = parent.key()
	}
	switch {
	case n.is(storage, "b"):
		r.Name = "gs://" + n.id()
	case n.is(storage, "o"):
		r.Name, r.Content, r.IDs = "gs://"+parent.id()+"/"+n.id(), true, []string{parent.id() + "-" + n.id()}
	case n.is(gke, "clusters"):
		r.Enables = []string{cloud.AnyCluster}
	case n.is(usage, "services"):
		r.Enables, r.IDs = []string{enabled(n.id())}, []string{n.project() + "/" + n.id()}
	case n.is("iam", "serviceAccounts"):
		r.Enables = []string{accessOf(n.id())}
	case n.is(compute, "peerings"):
		r.Ends, r.Parent, r.IDs = []string{parent.key()}, "", []string{parent.id() + "/" + n.id()}
	}
	return r
}

// connection is the private connection of a network to a producer of services. Traffic knows the network's
// project by number, and Terraform by id, so the end that they share has only the network's own name.
func connection(network name, producer string) cloud.Resource {
	n := network.child("connections", strings.ReplaceAll(producer, ".", "-"))
	return cloud.Resource{
		Key: "//" + networking + "." + domain + "/" + n.path(), Name: n.path(), Short: "connection of " + network.id(), Kind: networking + "/connections",
		IDs:  []string{"global%2Fnetworks%2F" + network.id()},
		Ends: []string{peeredNetwork(network)},
	}
}

func peeredNetwork(network name) string { return "google producers in " + network.id() }
