package kubernetes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/trace"
)

func TestTranslate(t *testing.T) {
	const (
		shop    = "/api/v1/namespaces/shop"
		success = `{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Success"}`
		record  = "sh.helm.release.v1.my.app.v12"
		lookup  = "GET " + shop + "/secrets?labelSelector=name%3Dmy.app%2Cowner%3Dhelm"
	)
	list := func(metadata string, items ...string) string {
		return `{"kind":"PodList","metadata":{` + metadata + `},"items":[` + strings.Join(items, ",") + `]}`
	}
	revision := func(status string) string { return objectJSON("Secret", record, `"labels":{"status":"`+status+`"}`) }
	change := func(kind, object string) string { return `{"type":"` + kind + `","object":` + object + "}\n" }
	pod, claim := objectJSON("Pod", "web", ""), heldJSON("PersistentVolumeClaim", "data", claimProtection)
	for _, row := range []struct {
		name, request   string
		seconds, status int
		body, want      string
	}{
		{"removed at once", "DELETE " + shop + "/secrets/db", 0, 200, success, "delete ok succeeded secrets/shop/db"},
		{"a Service answers with itself", "DELETE " + shop + "/services/web", 0, 200, objectJSON("Service", "web", ""), "delete ok succeeded services/shop/web"},
		{"an answer that cannot be read", "DELETE " + shop + "/services/web", 0, 200, `{"kind":"Serv`, "delete ok services/shop/web"},
		{"already gone", "DELETE " + shop + "/services/web", 0, 404, "", "delete not-found gone services/shop/web"},
		{"a dry run", "DELETE " + shop + "?dryRun=All", 0, 200, success, ""},
		{"every claim is protected at first", "DELETE " + shop + "/persistentvolumeclaims/data", 0, 200, claim, "delete ok running deleting persistentvolumeclaims/shop/data"},
		{"and for a moment", "GET " + shop + "/persistentvolumeclaims/data", 2, 200, claim, "read ok deleting persistentvolumeclaims/shop/data"},
		{"but not for long", "GET " + shop + "/persistentvolumeclaims/data", 30, 200, claim, "read ok deleting persistentvolumeclaims/shop/data finalizer"},
		{"somebody's own finalizer", "DELETE " + shop + "/configmaps/a", 0, 200, heldJSON("ConfigMap", "a", "example.com/hold"), "delete ok running deleting configmaps/shop/a finalizer"},
		{"a finalizer on a live object", "GET " + shop + "/configmaps/a", 99, 200, objectJSON("ConfigMap", "a", `"finalizers":["example.com/hold"]`), "read ok live configmaps/shop/a"},
		{"a namespace with nothing to say", "GET " + shop, 99, 200, namespaceJSON(), "read ok deleting namespaces/shop"},
		{"a namespace with contents", "GET " + shop + "/status", 6, 200, namespaceJSON(contentRemains), "read ok deleting namespaces/shop finalizer"},
		{"the old group of Ingresses", "GET /apis/extensions/v1beta1/namespaces/shop/ingresses/a", 0, 404, "", "read not-found gone ingresses.networking.k8s.io/shop/a"},
		{"behind a gateway", "GET /k8s/clusters/c-1/apis/example.com/v1/widgets/w", 0, 404, "", "read not-found gone widgets.example.com/w"},
		{"a pod's log", "GET " + shop + "/pods/web/log", 0, 404, "", ""},
		{"an eviction", "POST " + shop + "/pods/web/eviction", 0, 201, success, "delete ok running pods/shop/web"},
		{"discovery", "GET /apis/apps/v1", 0, 200, "{}", ""},

		{"a webhook is down", "DELETE " + shop, 0, 500, failureJSON("InternalError", webhookIsDown), "delete refused namespaces/shop misconfigured"},
		{"a webhook forbids", "DELETE " + shop, 0, 403, failureJSON("Forbidden", `admission webhook "a.example" denied the request: no`), "delete refused namespaces/shop policy"},
		{"a webhook protects", "DELETE " + shop, 0, 400, failureJSON("", `admission webhook "a.example" denied the request: it is protected`), "delete refused namespaces/shop locked"},
		{"a token has expired", "DELETE " + shop, 0, 401, failureJSON("Unauthorized", "Unauthorized"), "delete refused namespaces/shop unauthenticated"},
		{"etcd fails", "DELETE " + shop, 0, 500, failureJSON("", "etcdserver: request timed out"), "delete refused namespaces/shop internal"},
		{"a name is still taken", "POST " + shop + "/pods", 0, 409, failureJSON("AlreadyExists", `object is being deleted: pods "web" already exists`), "create refused pods/shop/web exists"},

		{"a list", "GET " + shop + "/pods", 0, 200, list("", pod), "list ok complete; listed ok live pods/shop/web"},
		{"a page", "GET " + shop + "/pods?limit=1", 0, 200, list(`"continue":"x"`), "list ok"},
		{"a selection", "GET " + shop + "/pods?labelSelector=a", 0, 200, list(""), "list ok"},
		{"kubectl's read", "GET " + shop + "/pods?fieldSelector=metadata.name%3Dweb", 0, 200, list(""), "read not-found gone pods/shop/web"},
		{"a watch", "GET " + shop + "/pods?watch=true", 0, 200, change("MODIFIED", pod) + change("DELETED", pod) + `{"type":"ADD`, "read ok gone pods/shop/web"},
		{"a watch that ends held", "GET /api/v1/namespaces?watch=true", 0, 200, change("MODIFIED", namespaceJSON(discoveryFails)), "read ok deleting namespaces/shop finalizer"},
		{"a watch in protobuf", "GET " + shop + "/services?watch=1", 0, 200, frame(pb(1, "DELETED") + pb(2, pb(1, pbBody("Service", pbMetadata("web"))))), "read ok gone services/shop/web"},

		{"Helm finds its release", lookup, 0, 200, list("", revision("superseded"), revision("deployed")), "read ok live helm-release/my.app"},
		{"Helm finds none", lookup, 0, 200, list(""), "read ok gone helm-release/my.app"},
		{"Helm may not look", lookup, 0, 401, "", "read refused helm-release/my.app unauthenticated"},
		{"Helm begins", "PUT " + shop + "/secrets/" + record, 0, 200, revision("uninstalling"), "delete ok running deleting helm-release/my.app"},
		{"Helm upgrades", "PUT " + shop + "/secrets/" + record, 0, 200, revision("superseded"), ""},
		{"Helm drops a revision", "DELETE " + shop + "/secrets/" + record, 0, 200, success, ""},
	} {
		x := exchange(row.request, row.seconds, row.status, row.body)
		call, ours := translate(x)
		if got := outlines(call.Events); got != row.want || !ours {
			t.Errorf("%s:\n got %q\nwant %q", row.name, got, row.want)
		}
		traffic, _ := inspect(x)
		text, kept := traffic.Reduce(x.Response.Body)
		if x.Response.Body = (trace.Body{Text: text, Loss: trace.Masked}); !kept {
			x.Response.Body.Loss = trace.Dropped
		}
		if call, _ := translate(x); outlines(call.Events) != row.want {
			t.Errorf("%s, as stored:\n got %q\nwant %q", row.name, outlines(call.Events), row.want)
		}
	}
}

func frame(event string) string { return "\x00\x00\x00" + string([]byte{byte(len(event))}) + event }

func TestOtherAPIsAreLeftAlone(t *testing.T) {
	for url, want := range map[string]bool{
		"https://api.datadoghq.com/api/v1/monitor/7":                                         false,
		"https://pager.test/api/v1/services/7":                                               false,
		"https://registry.test/api/v1/namespaces/team":                                       false,
		"https://app.test/version":                                                           false,
		"https://eu-run.googleapis.com/apis/serving.knative.dev/v1/namespaces/p/services/a":  false,
		"https://management.azure.com/subscriptions/s/providers/Microsoft.Web/apis/a":        false,
		"https://a1.gr7.eu-west-1.eks.amazonaws.com/api/v1/namespaces/shop/configmaps/roles": true,
		"https://10.0.0.1/apis/example.com/v1alpha1/widgets/w":                               true,
	} {
		if _, got := translate(&trace.Exchange{Request: trace.Request{Method: "DELETE", URL: url}}); got != want {
			t.Errorf("%s: claimed is %v", url, got)
		}
	}
}

func TestAHeldObjectHoldsWhatItIsPartOf(t *testing.T) {
	const path = "GET /apis/example.com/v1/namespaces/shop/widgets/w"
	const ofRelease = `"finalizers":["example.com/cleanup"],"annotations":{"meta.helm.sh/release-name":"demo"}`
	var want []string
	for _, at := range []ref{namespaceRef("shop"), {definitions, "", "widgets.example.com"}, releaseRef("demo")} {
		want = append(want, "cluster.test:6443 "+at.key())
	}
	if got := eventOf(t, exchange(path, 0, 200, objectJSON("Widget", "w", marked+","+ofRelease))).Resource.Holds; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := eventOf(t, exchange(path, 0, 200, objectJSON("Widget", "w", ofRelease))).Resource.Holds; got != nil {
		t.Errorf("a live object holds %q", got)
	}
}

func TestWhatRemainsInANamespace(t *testing.T) {
	const undeleted = "Failed to delete all resource types, 1 remaining: unexpected items still remain in namespace: shop for gvr: apps/v1, Resource=deployments"
	got := readRemainder(strings.Join([]string{discoveryFails, undeleted, contentRemains, finalizersRemain}, "; "))
	if fmt.Sprint(got.types, got.finalizers, got.apis) != "[pods widgets.example.com deployments.apps] [example.com/cleanup] [metrics.k8s.io/v1beta1]" {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsNeededMatchesWhatWasRemoved(t *testing.T) {
	held := func(path, finalizer string) *trace.Exchange {
		return exchange("GET "+path, 60, 200, heldJSON("X", "a", finalizer))
	}
	const ingress, widget = "/apis/networking.k8s.io/v1/namespaces/shop/ingresses/a", "/apis/example.com/v1/widgets/a"
	for _, row := range []struct {
		x                *trace.Exchange
		resourceType, id string
		want             bool
	}{
		{held(ingress, "ingress.k8s.aws/resources"), "helm_release", "aws-load-balancer-controller", true},
		{held(ingress, "ingress.k8s.aws/resources"), "helm_release", "ingress", false},
		{held(widget, "resources-finalizer.argocd.argoproj.io"), "helm_release", "argo-cd", true},
		{held(widget, "karpenter.k8s.aws/termination"), "helm_release", "karpenter", true},
		{held(widget, "example.com/cleanup"), "kubernetes_deployment_v1", "infra/widget-operator", true},
		{held(widget, "example.com/cleanup"), "kubernetes_deployment_v1", "infra/widget", false},
		{held(widget, "example.com/cleanup"), "kubernetes_config_map", "infra/widget-operator", false},
		{exchange("GET /api/v1/namespaces/shop", 9, 200, namespaceJSON(discoveryFails)), "helm_release", "metrics-server", true},
		{exchange("DELETE "+widget, 0, 500, failureJSON("", webhookIsDown)), "kubernetes_service", "infra/gate-webhook", true},
		{exchange("DELETE "+widget, 0, 500, failureJSON("", webhookIsDown)), "kubernetes_service", "shop/gate-webhook", false},
	} {
		needs := eventOf(t, row.x).Problem.Needs
		_, removed, _ := identify(row.resourceType, row.id)
		if got := slices.ContainsFunc(removed.Enables, func(key string) bool { return slices.Contains(needs, key) }); got != row.want {
			t.Errorf("%s %s enables %q, and %q is needed", row.resourceType, row.id, removed.Enables, needs)
		}
	}
}

func TestIdentifyGivesTheKeyOfTheTraffic(t *testing.T) {
	for _, row := range [][3]string{
		{"kubernetes_namespace", "shop", "/api/v1/namespaces/shop"},
		{"kubernetes_config_map_v1", "shop/a", "/api/v1/namespaces/shop/configmaps/a"},
		{"kubernetes_endpoints", "shop/a", "/api/v1/namespaces/shop/endpoints/a"},
		{"kubernetes_daemonset", "shop/a", "/apis/apps/v1/namespaces/shop/daemonsets/a"},
		{"kubernetes_horizontal_pod_autoscaler_v2beta2", "shop/a", "/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers/a"},
		{"kubernetes_cluster_role", "system:a", "/apis/rbac.authorization.k8s.io/v1/clusterroles/system:a"},
		{"kubectl_manifest", "/apis/networking.k8s.io/v1/namespaces/shop/networkpolicys/a", "/apis/networking.k8s.io/v1/namespaces/shop/networkpolicies/a"},
		{"kubectl_manifest", "/apis/kyverno.io/v1/clusterpolicys/a", "/apis/kyverno.io/v1/clusterpolicies/a"},
		{"kubectl_manifest", "/apis/example.com/v1/gateways/a", "/apis/example.com/v1/gateways/a"},
		{"helm_release", "demo", "/api/v1/namespaces/shop/secrets?labelSelector=name%3Ddemo%2Cowner%3Dhelm"},
	} {
		_, got, _ := identify(row[0], row[1])
		if want := eventOf(t, exchange("GET "+row[2], 0, 404, "")).Resource; !slices.Contains(want.IDs, got.Key) || got.Name != want.Name {
			t.Errorf("%s %s is %q (%s), want %q (%s)", row[0], row[1], got.Key, got.Name, want.Key, want.Name)
		}
	}
	// These change an object, and leave it there.
	for _, resourceType := range []string{"kubernetes_config_map_v1_data", "kubernetes_labels", "kubernetes_default_service_account", "kubernetes_node_taint"} {
		if _, got, ok := identify(resourceType, "shop/a"); ok {
			t.Errorf("%s is taken for %s", resourceType, got.Name)
		}
	}
}

func TestAnOldLogsAnswersFindTheirRequests(t *testing.T) {
	const shop = " /api/v1/namespaces/shop/"
	for _, c := range []struct {
		request, answer string
		want            int
	}{
		{"GET" + shop + "pods/web", objectJSON("Pod", "web", `"namespace":"shop"`), 1},
		{"GET" + shop + "pods/db", objectJSON("Pod", "web", `"namespace":"shop"`), -1},
		{"GET" + shop + "services/web", objectJSON("Pod", "web", `"namespace":"shop"`), -1},
		{"DELETE" + shop + "pods/web", `{"kind":"Status","details":{"kind":"pods","name":"web"}}`, 1},
		{"GET" + shop + "pods/web", `{"kind":"Status","details":{"kind":"pods","name":"web"}}`, -1},
		{"GET" + shop + "pods/web", failureJSON("Forbidden", "No."), 0},
	} {
		x := exchange(c.request, 0, 200, c.answer)
		if got := fit(&x.Request, &x.Response); got != c.want {
			t.Errorf("%s and %s: got %d, want %d", c.request, c.answer, got, c.want)
		}
	}
}
