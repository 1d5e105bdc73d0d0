package kubernetes

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A rig is a cluster that answers from a table, and the Sender that leads to it.
type rig struct {
	*testing.T
	cloud.Sender
	prober cloud.Prober
	// answers are by path. Any other object is not found, and any other list empty.
	answers     map[string]string
	kept, notes []string
	sent        int
	recorded    []*trace.Exchange
}

func newRig(t *testing.T, answers map[string]string) *rig {
	r := &rig{T: t, prober: newProber(), answers: answers}
	api := httptest.NewTLSServer(http.HandlerFunc(r.serve))
	t.Cleanup(api.Close)
	ca := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw}))
	path := filepath.Join(t.TempDir(), "config")
	config := fmt.Sprintf(`{"current-context":"test","contexts":[{"name":"test","context":{"cluster":"c","user":"u"}}],"users":[{"name":"u","user":{"token":"t0"}}],
		"clusters":[{"name":"c","cluster":{"server":%q,"certificate-authority-data":%q}}]}`, api.URL, ca)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBE_CONFIG_PATH", path)
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "not-the-providers"))
	t.Setenv("KUBE_CTX", "")
	return r
}

func (r *rig) serve(w http.ResponseWriter, request *http.Request) {
	if request.Header.Get("Authorization") != "Bearer t0" || request.Header.Get(contextHeader) != "" {
		r.Errorf("the request has the headers %v", request.Header)
	}
	w.Header().Set("Audit-Id", "a1")
	answer, found := r.answers[request.URL.Path]
	switch {
	case request.URL.Path == "/apis":
		answer = `{"items":[{"metadata":{"name":"example.com"},"versions":[{"version":"v2","resources":[{"resource":"widgets","verbs":["list","delete"]}]}]}]}`
	case request.URL.Path == "/api":
		answer = `{"items":[{"versions":[{"version":"v1","resources":[{"resource":"secrets","verbs":["list","delete"]},{"resource":"services","verbs":["list","delete"]}]}]}]}`
	case request.URL.RawQuery != "":
		answer = `{"kind":"List","items":[` + answer + `]}`
	case !found:
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, answer)
}

func (r *rig) Note(sentence string) { r.notes = append(r.notes, sentence) }

func (r *rig) Send(p cloud.Probe) (*trace.Exchange, error) {
	r.sent++
	if err := check(&p.Request); err != nil {
		r.Errorf("%s: %v", p.Request.URL, err)
	}
	request, _ := http.NewRequestWithContext(r.Context(), p.Request.Method, p.Request.URL, nil)
	for _, field := range p.Request.Header {
		request.Header.Set(field.Name, field.Value)
	}
	response, err := p.Transport.RoundTrip(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	x := &trace.Exchange{Probe: true, Request: p.Request, Response: trace.Response{Status: response.StatusCode, Body: trace.NewBody(string(body))}}
	if p.Keep == nil || p.Keep(x) {
		call, _ := translate(x)
		r.kept, r.recorded = append(r.kept, outlines(call.Events)), append(r.recorded, x)
	}
	return x, nil
}

// ask checks what enters the run.
func (r *rig) ask(stage cloud.Stage, target cloud.Resource, want ...string) {
	r.Helper()
	r.kept = nil
	if err := r.prober.Investigate(r.Context(), &cloud.Question{Stage: stage, Target: cloud.Subject{Resource: target}, Run: new(trace.Run)}, r); err != nil {
		r.Fatal(err)
	}
	if got, want := strings.Join(r.kept, "\n"), strings.Join(want, "\n"); got != want {
		r.Errorf("%s: recorded\n%s\nwant\n%s", target.Name, cmp.Or(got, "nothing"), cmp.Or(want, "nothing"))
	}
}

func named(name string) cloud.Resource { return parseRef(name).resource() }

func inShop(kind, name, metadata string, rest ...string) string {
	return objectJSON(kind, name, `"namespace":"shop",`+metadata, rest...)
}

const cleanupHolds = marked + `,"finalizers":["example.com/cleanup"]`

func TestProbesNameWhatHoldsANamespaceAndSeeItGo(t *testing.T) {
	widget := inShop("Widget", "w", cleanupHolds)
	r := newRig(t, map[string]string{
		"/api/v1/namespaces/shop":                        namespaceJSON(contentRemains),
		"/apis/example.com/v2/namespaces/shop/widgets":   widget,
		"/apis/example.com/v2/namespaces/shop/widgets/w": widget,
	})
	r.ask(cloud.Silent, named("namespaces/shop"), "read ok deleting namespaces/shop finalizer", "read ok deleting widgets.example.com/shop/w finalizer")
	if !strings.Contains(r.notes[0], "127.0.0.1") || !strings.Contains(r.notes[0], "context test") {
		t.Errorf("the cluster is not named in %q", r.notes)
	}
	clear(r.answers)
	r.ask(cloud.Claimed, named("namespaces/shop"), "read not-found gone namespaces/shop", "read not-found gone widgets.example.com/shop/w")
}

func TestProbesRecordOnlyThePodsOfAClaim(t *testing.T) {
	pod := func(name, claim string) string {
		return inShop("Pod", name, `"x":0`, `"spec":{"nodeName":"n1","volumes":[{"persistentVolumeClaim":{"claimName":"`+claim+`"}}]}`)
	}
	r := newRig(t, map[string]string{
		"/api/v1/namespaces/shop/persistentvolumeclaims/data": heldJSON("PartialObjectMetadata", "data", claimProtection),
		"/api/v1/namespaces/shop/pods":                        pod("other", "logs") + "," + pod("web", "data"),
		"/api/v1/namespaces/shop/pods/web":                    pod("web", "data"),
	})
	r.ask(cloud.Stuck, named("persistentvolumeclaims/shop/data"), "read ok deleting persistentvolumeclaims/shop/data finalizer", "read ok live pods/shop/web")
}

func TestProbesSearchForAReleasesObjectsAndForAName(t *testing.T) {
	secret := func(name, release string) string {
		return inShop("Secret", name, cleanupHolds+`,"annotations":{"meta.helm.sh/release-name":"`+release+`"}`)
	}
	r := newRig(t, map[string]string{
		"/api/v1/secrets":                   secret("a", "demo") + "," + secret("b", "other"),
		"/api/v1/namespaces/shop/secrets":   secret("a", "demo"),
		"/api/v1/namespaces/shop/secrets/a": secret("a", "demo"),
	})
	const held = "read ok deleting secrets/shop/a finalizer"
	r.ask(cloud.Stuck, named("helm-release/demo"), held)
	r.ask(cloud.Stuck, named("a")) // the table ignores selectors, so that two match
	r.answers["/api/v1/secrets"] = secret("a", "demo")
	r.ask(cloud.Stuck, named("a"), held, held)
}

func TestAnotherClusterProvesNothing(t *testing.T) {
	r := newRig(t, map[string]string{
		"/api/v1/namespaces/live": objectJSON("Namespace", "live", ""),
		"/api/v1/namespaces/shop": namespaceJSON(discoveryFails),
	})
	r.ask(cloud.Stuck, named("namespaces/absent"))
	r.ask(cloud.Stuck, named("namespaces/live"))
	namesake := named("namespaces/shop")
	namesake.Details = []cloud.Detail{{Name: detailUID, Value: "the run's"}}
	r.ask(cloud.Stuck, namesake)
	if notes := strings.Join(r.notes, "\n"); strings.Count(notes, "proves nothing") != 3 {
		t.Error(notes)
	}
}

func TestProbesSendNothingWithoutNeed(t *testing.T) {
	r := newRig(t, nil)
	r.ask(cloud.Claimed, named("namespaces/shop"))
	r.ask(cloud.Claimed, named("helm-release/demo"))
	for _, hostile := range []string{"secrets/shop/../../x", "pods/shop/a?watch=1", "pods/shop/a/exec", "namespaces/..", "x@evil.test/a"} {
		r.ask(cloud.Stuck, named(hostile))
	}
	if r.sent > 0 {
		t.Errorf("%d requests were sent", r.sent)
	}
}

func TestCheck(t *testing.T) {
	for _, row := range []struct {
		method, path, accept string
		want                 error
	}{
		{"GET", "/api/v1/namespaces/a/secrets/b", acceptMetadata, nil},
		{"GET", "/api/v1/namespaces/a/secrets/b", acceptWhole, cloud.ErrSecret},
		{"GET", "/api/v1/secrets", acceptMetadataList + "," + acceptWhole, cloud.ErrSecret},
		{"GET", "/apis/example.com/v1/widgets", acceptWhole, cloud.ErrSecret},
		{"GET", "/api/v1/namespaces/a/pods/b/exec", acceptWhole, cloud.ErrNotARead},
		{"DELETE", "/api/v1/namespaces/a", acceptWhole, cloud.ErrNotARead},
	} {
		if got := check(&trace.Request{Method: row.method, URL: server + row.path, Header: trace.Header{{Name: "Accept", Value: row.accept}}}); !errors.Is(got, row.want) {
			t.Errorf("%s %s: got %v, want %v", row.method, row.path, got, row.want)
		}
	}
}
