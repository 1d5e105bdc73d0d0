package google

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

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
