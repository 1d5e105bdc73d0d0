package kubernetes

import (
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
)

// caseOf takes the first exchange for the target's, and the rest for its blockers'.
func caseOf(t *testing.T, exchanges ...*trace.Exchange) *cloud.Case {
	c := &cloud.Case{Terraform: true}
	for i, x := range exchanges {
		e := eventOf(t, x)
		if s := (cloud.Subject{API: cloud.API{Cloud: Name}, Resource: e.Resource}); i == 0 {
			c.Target, c.Problem = s, e.Problem
		} else {
			c.Blockers = append(c.Blockers, s)
		}
	}
	return c
}

func TestFixesComeLastAndAreMarked(t *testing.T) {
	get := func(path, body string) *trace.Exchange { return exchange("GET "+path, 60, 200, body) }
	const shop = "/api/v1/namespaces/shop"
	const mounts = `"spec":{"nodeName":"n1","volumes":[{"persistentVolumeClaim":{"claimName":"data"}}]}`
	claim := get(shop+"/persistentvolumeclaims/data", heldJSON("PersistentVolumeClaim", "data", claimProtection))
	widget := get("/apis/example.com/v1/namespaces/shop/widgets/w", objectJSON("Widget", "w", marked+`,"finalizers":["foregroundDeletion","example.com/cleanup"]`))
	const patch = `kubectl -n shop patch widgets.example.com w --type=json -p '[{"op":"test","path":"/metadata/uid","value":"u-w"},` +
		`{"op":"test","path":"/metadata/finalizers/1","value":"example.com/cleanup"},{"op":"remove","path":"/metadata/finalizers/1"}]'`
	for name, row := range map[string]struct {
		exchanges []*trace.Exchange
		fix       string
	}{
		"an object":                  {[]*trace.Exchange{widget}, patch},
		"a namespace and its holder": {[]*trace.Exchange{get(shop, namespaceJSON(finalizersRemain)), widget}, patch},
		"a namespace alone":          {[]*trace.Exchange{get(shop, namespaceJSON(contentRemains, finalizersRemain))}, ""},
		"an API that nobody checked": {[]*trace.Exchange{get(shop, namespaceJSON(discoveryFails))}, ""},
		"a claim alone":              {[]*trace.Exchange{claim}, ""},
		"a claim and its pod":        {[]*trace.Exchange{claim, get(shop+"/pods/web", objectJSON("Pod", "web", "", mounts))}, "kubectl -n shop delete pods web --wait=false"},
		"a pod on a silent node":     {[]*trace.Exchange{claim, get(shop+"/pods/web", objectJSON("Pod", "web", marked, mounts))}, "kubectl -n shop delete pods web --force --grace-period=0"},
		"a definition":               {[]*trace.Exchange{get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/a.example.com", heldJSON("X", "a.example.com", instanceCleanup))}, ""},
		"a webhook":                  {[]*trace.Exchange{exchange("DELETE "+shop, 0, 500, failureJSON("", webhookIsDown))}, ""},
		"a name that is a flag":      {[]*trace.Exchange{get(shop+"/services/--all", heldJSON("Service", "--all", cleanupOfBalancer))}, ""},
	} {
		actions, fix := advise(caseOf(t, row.exchanges...)), ""
		for i, action := range actions {
			if action.Kind == advice.Fix {
				fix += action.Command
			}
			if action.Kind == advice.Fix && (i == 0 || !action.Destroys) || action.Kind != advice.Fix && fix != "" || strings.Contains(action.Command, "--all") {
				t.Errorf("%s: action %d is out of place:\n%s", name, i, advice.Text(actions))
			}
		}
		if fix != row.fix || actions == nil {
			t.Errorf("%s: want the fix %q in:\n%s", name, row.fix, advice.Text(actions))
		}
	}
}

func TestCommandsGoToTheClusterThatWasAsked(t *testing.T) {
	x := exchange("GET /api/v1/namespaces/shop/services/web", 60, 200, heldJSON("Service", "web", cleanupOfBalancer))
	x.Probe, x.Request.Header = true, trace.Header{{Name: contextHeader, Value: "my test"}, {Name: variableHeader, Value: "KUBE_CONFIG_PATH"}}
	if text := advice.Text(advise(caseOf(t, x))); !strings.Contains(text, `KUBECONFIG="$KUBE_CONFIG_PATH" kubectl '--context=my test' -n shop patch`) {
		t.Error(text)
	}
	x.Request.Header[1].Value = "(reboot)"
	if text := advice.Text(advise(caseOf(t, x))); strings.Contains(text, "reboot") {
		t.Error(text)
	}
}
