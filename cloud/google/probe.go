package google

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

var probes = cloud.Probes{Check: checkRead, ReadLink: readLink, New: func() cloud.Prober { return cloud.Prober{Investigate: investigate} }}

// checkRead is Probes.Check. A secret's value is behind a custom method, and its own read gives only metadata.
func checkRead(r *trace.Request) error {
	if err := httpapi.CheckMethod(r); err != nil {
		return err
	}
	switch to, ok := routeOf(r.URL); {
	case !ok:
		return cloud.ErrNotARead
	case to.verb != "" || contentOf(&to) == cloud.Payload:
		return cloud.ErrSecret
	}
	return nil
}

// readLink is Probes.ReadLink. The parameters of a delete, such as force or etag, are no part of a whole name.
func readLink(del *trace.Request) string {
	r, ok := routeOf(del.URL)
	// An object's other generations stay readable, and a tag binding has no read.
	if !ok || del.Method != http.MethodDelete || r.trailing != "" || r.verb != "" || r.version == "" || r.is(storage, "o") || r.is(manager, "tagBindings") {
		return ""
	}
	_, path, _ := trace.SplitURL(del.URL)
	return "/" + strings.TrimLeft(path, "/")
}

// investigate reads what a refusal names. Compute names one user at a time, so it also lists a network's others.
func investigate(_ context.Context, q *cloud.Question, send cloud.Sender) error {
	target, whole := usable(q.Target.Key)
	var r route
	if q.Request != nil {
		r, _ = routeOf(q.Request.URL)
	}
	if !whole || q.Problem == nil || r.service != target.service || r.version == "" {
		cloud.RepeatBlockers(q, send)
		return nil
	}
	if q.Problem.Cause == cloud.Locked && target.is(manager, "projects") {
		_, _ = send.Get(r.base() + "/liens?parent=" + url.QueryEscape(target.path()))
		return nil
	}
	for _, blocker := range q.Blockers() {
		key := cmp.Or(blocker.Keys...)
		_, err := send.Repeat(key)
		if n, ok := usable(key); errors.Is(err, cloud.ErrNoRead) && ok && n.service == r.service {
			_, _ = send.Get(r.base() + "/" + n.path())
		}
	}
	if q.Problem.Cause == cloud.InUse {
		for _, link := range listingsOfUsers(target) {
			_, _ = send.Get(r.base() + "/projects/" + target.project() + "/" + link)
		}
	}
	return nil
}

// listingsOfUsers returns, below its project, the listings of what can hold a network or a subnetwork.
func listingsOfUsers(target name) (links []string) {
	var field string
	switch region := "regions/" + target.in("regions"); {
	case target.is(compute, "networks"):
		field, links = "network", []string{"global/firewalls", "global/routes", "global/addresses", "aggregated/networkEndpointGroups", "aggregated/routers"}
	case target.is(compute, "subnetworks"):
		field, links = "subnetwork", []string{region + "/addresses", region + "/forwardingRules", "aggregated/networkEndpointGroups"}
	}
	for i := range links {
		links[i] += "?filter=" + url.QueryEscape(field+" eq .*/"+target.last().collection+"/"+target.id())
	}
	return links
}
