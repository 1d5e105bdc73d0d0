package ibm

import (
	"context"
	"net/url"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// checkRead is Probes.Check.
func checkRead(r *trace.Request) error {
	host, path, _ := trace.SplitURL(r.URL)
	switch {
	case isStorageHost(host):
		return aws.CheckStorageRead(r)
	case strings.Contains(host, "kms.") && !strings.HasSuffix(path, "/metadata") && httpapi.CheckMethod(r) == nil:
		return cloud.ErrSecret // A standard key comes with its material.
	}
	return httpapi.CheckRead(r)
}

func newProber() cloud.Prober { return cloud.Prober{Investigate: investigate} }

// investigate lists what is left in a resource group.
func investigate(_ context.Context, q *cloud.Question, send cloud.Sender) error {
	cloud.RepeatBlockers(q, send)
	if q.Request == nil || q.Problem == nil || !q.Problem.Cause.Blocks() || q.Problem.Cause.Protects() {
		return nil
	}
	_, path, _ := trace.SplitURL(q.Request.URL)
	if prefix, group, isGroup := strings.Cut(path, "/v2/resource_groups/"); isGroup {
		_, _ = send.Get(prefix + "/v2/resource_instances?resource_group_id=" + url.QueryEscape(group))
		if q.Problem.Cause == cloud.Reserved {
			_, _ = send.Get(prefix + "/v1/reclamations?resource_group_id=" + url.QueryEscape(group))
		}
	}
	return nil
}
