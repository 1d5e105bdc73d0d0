package kubernetes

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// The names of the details that advise and the probes read.
const (
	detailUID = "uid"
	// detailFinalizers lists metadata.finalizers in their order, with spaces between.
	detailFinalizers = "finalizers"
	detailNode       = "node"
	detailOwner      = "owner"
	// detailOverdue is on a pod that outlives its grace period.
	detailOverdue = "overdue"
	// detailUnavailable is why an APIService is, and detailBackend the Service behind it.
	detailUnavailable = "unavailable"
	detailBackend     = "backend"
	detailContext     = "context"
	detailVariable    = "variable"
)

// relate adds what an object's own fields say of it.
func relate(resource *cloud.Resource, at ref, o *object) {
	detail := func(name, value string) {
		if value != "" {
			resource.Details = append(resource.Details, cloud.Detail{Name: name, Value: value})
		}
	}
	detail(detailUID, o.Metadata.UID)
	detail(detailFinalizers, strings.Join(o.Metadata.Finalizers, " "))
	detail(detailNode, o.Spec.NodeName)
	if owners := o.Metadata.Owners; len(owners) > 0 && o.release() == "" {
		detail(detailOwner, owners[0].Kind+" "+owners[0].Name)
	}
	// A claim is protected from every pod that has been given a node, finished or not.
	if o.Spec.NodeName != "" {
		for _, v := range o.Spec.Volumes {
			resource.Holds = append(resource.Holds, ref{claims, at.namespace, v.Claim.Name}.key())
		}
	}
	if reason := o.unavailable(); reason != "" {
		detail(detailUnavailable, reason)
		detail(detailBackend, o.Spec.Service.Namespace+"/"+o.Spec.Service.Name)
	}
}

// unavailable returns why an APIService does not answer, or "".
func (o *object) unavailable() string {
	if c := o.Status.Conditions; len(c) == 1 && c[0].Type == "Available" && c[0].Status == "False" {
		return c[0].Reason
	}
	return ""
}

// containers are the keys of what waits for an object to go: its namespace, its definition and its release.
func containers(at ref, o *object) (keys []string) {
	if at.namespace != "" {
		keys = append(keys, namespaceRef(at.namespace).key())
	}
	if kindOf(at.typeName) == nil {
		keys = append(keys, ref{typeName: definitions, name: at.typeName}.key())
	}
	if release := o.release(); release != "" {
		keys = append(keys, releaseRef(release).key())
	}
	return keys
}

// inCluster puts the server before an event's keys, so that namesakes in two clusters stay apart. Probes ask only
// one cluster, and about what the client's output names, so what they find keeps its plain keys as well.
func inCluster(e *cloud.Event, server string, byProbe bool) {
	r, prefix := &e.Resource, server+" "
	scoped := func(keys []string) (all []string) {
		for _, key := range keys {
			all = append(all, prefix+key)
			if byProbe {
				all = append(all, key)
			}
		}
		return all
	}
	if e.Listing != nil {
		e.Listing.Collection = prefix + e.Listing.Collection
	}
	if r.Key == "" {
		return
	}
	if byProbe {
		r.Aliases = append(r.Aliases, r.Key)
	}
	if r.Parent != "" {
		r.Parent = prefix + r.Parent
	}
	r.IDs, r.Key = append(r.IDs, r.Key), prefix+r.Key
	r.Holds, r.Collections = scoped(r.Holds), scoped(r.Collections)
	if e.Problem != nil {
		for i, blocker := range e.Problem.Blockers {
			e.Problem.Blockers[i].Keys = scoped(blocker.Keys)
		}
	}
}
