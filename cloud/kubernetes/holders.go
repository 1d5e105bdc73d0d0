package kubernetes

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"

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
	if o, _ := in.read(at, func(o *object, _ *trace.Exchange) bool { return o != nil || in.wasSeen(at) }); o != nil {
		in.found = append(in.found, at)
		if !slices.Contains(in.history.holders, at) {
			in.history.holders = append(in.history.holders, at)
		}
		in.findUsers(at, o)
	}
}
