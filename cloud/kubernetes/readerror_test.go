package kubernetes

import (
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
)

func TestReadError(t *testing.T) {
	const hook = "Error uninstalling release\nUnable to uninstall Helm release demo: "
	for _, row := range []struct {
		resourceType, id, text string
		intent                 cloud.Action
		want                   string
	}{
		{"kubernetes_namespace", "shop", "context deadline exceeded", 0, "delete namespaces/shop timed-out"},
		{
			"kubernetes_namespace", "shop", "timeout while waiting for resource to be gone (last state: 'Terminating', timeout: 5m0s)",
			0, "read ok deleting namespaces/shop timed-out",
		},
		{"", "", "Ingress (shop/web) still exists", cloud.Delete, "read ok deleting ingresses.networking.k8s.io/shop/web timed-out"},
		{
			"kubernetes_persistent_volume_claim", "shop/data", "Persistent volume claim data still exists with finalizers:\n[kubernetes.io/pvc-protection]",
			cloud.Delete, "read ok deleting persistentvolumeclaims/shop/data finalizer timed-out",
		},
		{"", "", "Persistent volume disk-1 still exists (Bound)", cloud.Delete, "read ok deleting persistentvolumes/disk-1 finalizer timed-out"},
		{"kubernetes_manifest", "", `Timed out when waiting for resource "w" to be deleted`, cloud.Delete, "delete w timed-out"},
		{"kubernetes_manifest", "", "Error deleting resource w: " + webhookIsDown, cloud.Delete, "delete refused w misconfigured"},
		{"kubernetes_config_map", "shop/a", webhookIsDown, 0, "delete refused configmaps/shop/a misconfigured"},
		{"kubernetes_secret", "shop/a", "Unauthorized", 0, "delete refused secrets/shop/a unauthenticated"},
		{
			"", "", `Delete "http://localhost/api/v1/namespaces/kube-system/configmaps/roles": dial tcp 127.0.0.1:80: connect: connection refused`,
			cloud.Delete, "delete refused configmaps/kube-system/roles unreachable",
		},
		{"", "", `Get "https://c.test/api/v1/namespaces/shop": dial tcp: lookup c.test: no such host`, 0, "read refused namespaces/shop unreachable"},
		{
			"", "", `roles.rbac.authorization.k8s.io "a" is forbidden: User "ci" cannot delete resource "roles" in API group "rbac.authorization.k8s.io" in the namespace "shop"`,
			cloud.Delete, "delete refused roles.rbac.authorization.k8s.io/shop/a denied",
		},
		{
			"kubernetes_deployment", "", `Failed to create deployment: object is being deleted: deployments.apps "web" already exists`,
			cloud.Create, "create refused deployments.apps/web exists",
		},
		{"helm_release", "demo", hook + "uninstallation completed with 1\nerror(s): context deadline exceeded", cloud.Delete, "delete helm-release/demo timed-out"},
		{"helm_release", "demo", hook + "job cleanup failed: BackoffLimitExceeded", cloud.Delete, "delete refused helm-release/demo misconfigured"},
		{"helm_release", "demo", hook + `unable to build kubernetes objects for delete: no matches for kind "Widget"`, cloud.Delete, "delete refused helm-release/demo misconfigured"},
		{"helm_release", "demo", "Kubernetes cluster unreachable: invalid configuration: no configuration has been provided", 0, "delete refused helm-release/demo unreachable"},
		{"", "", "$ helm -n shop uninstall demo --wait\ntimed out waiting for the condition", cloud.Delete, "delete helm-release/demo timed-out"},
		{"", "", "$ helm install demo ./chart\ntimed out waiting for the condition", cloud.Create, "create timed-out"},
		{"", "", "$ kubectl -n shop delete pvc/data\ntimed out waiting for the condition on persistentvolumeclaims/data", cloud.Delete, "delete persistentvolumeclaims/shop/data timed-out"},
		{
			"", "", "$ kubectl delete ns default\n" + `Error from server (Forbidden): namespaces "default" is forbidden: this namespace may not be deleted`,
			cloud.Delete, "delete refused namespaces/default policy",
		},
		{
			"", "", "$ kubectl delete ns shop\n" + `Error from server (Conflict): Operation cannot be fulfilled on namespaces "shop": The system is ensuring all content is removed`,
			cloud.Delete, "read ok deleting namespaces/shop finalizer timed-out",
		},
		{"", "", "$ kubectl delete pod web\n" + `Error from server (NotFound): pods "web" not found`, cloud.Delete, "delete not-found gone pods/web"},
	} {
		failure, ok := readError(cloud.ErrorText{Text: row.text, Type: row.resourceType, ID: row.id})
		got := outlines(failure.Events)
		if failure.TimedOut {
			got += " timed-out"
		}
		if !ok || got != row.want || failure.Intent != row.intent {
			t.Errorf("%s:\n got %q, intent %d\nwant %q, intent %d", row.text, got, failure.Intent, row.want, row.intent)
		}
	}
}

func TestOtherErrorsAreLeftAlone(t *testing.T) {
	for _, text := range []cloud.ErrorText{
		{Text: "context deadline exceeded"},
		{Text: "Unauthorized"},
		{Text: `Delete "https://pager.test/api/v1/services/7": dial tcp: i/o timeout`},
		{Text: "Service (a) still exists", Type: "pager_service"},
		{Text: "deleting ECS Service (a): the service a still exists"},
	} {
		if failure, ok := readError(text); ok {
			t.Errorf("%q is read as %q", text.Text, outlines(failure.Events))
		}
	}
}
