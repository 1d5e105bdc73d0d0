package recorder

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/fixtures"
	"github.com/deletetrace/deletetrace/fixtures/fake"
	"github.com/deletetrace/deletetrace/proxy"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a recorder in front of a fake cloud.
type rig struct {
	*Recorder
	stage  fixtures.Stage
	server *fake.Server
	// transport trusts the recorder and the cloud.
	transport *http.Transport
	said      chan string
}

func newRig(t *testing.T, changes ...func(*Options)) *rig {
	r := &rig{stage: fixtures.NewStage(time.Now()), said: make(chan string, 100)}
	r.server = must(r.stage.Cloud.Serve())
	t.Cleanup(r.server.Close)
	o := Options{
		Path: filepath.Join(t.TempDir(), "run.dtrace"), CA: must(proxy.NewCA()), Now: r.stage.Clock.Now,
		Upstream: &httpproxy.Config{HTTPSProxy: r.server.URL.String()}, Roots: r.server.Roots(),
		Scope:     fixtures.OwnHosts,
		Warn:      func(message string) { r.said <- message },
		OnFinding: func(_ *verdict.Sequence, f verdict.Finding) { r.said <- f.Rule },
	}
	for _, change := range changes {
		change(&o)
	}
	r.Recorder = must(Start(o))
	roots := r.server.Roots()
	roots.AddCert(o.CA.Certificate)
	r.transport = r.transportTrusting(roots)
	return r
}

func (r *rig) transportTrusting(roots *x509.CertPool) *http.Transport {
	return &http.Transport{Proxy: http.ProxyURL(must(url.Parse(r.Proxy().URL()))), TLSClientConfig: &tls.Config{RootCAs: roots}}
}

func (r *rig) next(t *testing.T) string {
	t.Helper()
	select {
	case message := <-r.said:
		return message
	case <-time.After(20 * time.Second):
		t.Fatal("nothing was said")
		return ""
	}
}

func visit(transport http.RoundTripper, host string) {
	if reply, err := transport.RoundTrip(must(http.NewRequest(http.MethodGet, "https://"+host+"/", nil))); err == nil {
		_, _ = io.Copy(io.Discard, reply.Body)
		_ = reply.Body.Close()
	}
}

func outline(result *verdict.Result) (lines []string) {
	for _, s := range result.Sequences {
		lines = append(lines, fmt.Sprint(s.Address, " ", s.Outcome, " ", s.End-s.Start))
		for _, f := range s.Findings {
			lines = append(lines, fmt.Sprint(f.Rule, " ", f.Severity, " ", f.Fault))
		}
	}
	return lines
}

func TestVerdictIsThatOfTheTrafficAndOfTheRecording(t *testing.T) {
	for _, scenario := range fixtures.Scenarios() {
		t.Run(scenario.Name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			must(scenario.Play(r.stage, r.transport, r.Console()))
			live := must(r.Stop(true))
			saved := must(analyze.Run(must(store.Open(r.Path()))))
			want := outline(must(analyze.Run(must(scenario.Capture()))))
			if !slices.Equal(outline(live), want) || !slices.Equal(outline(saved), want) || len(want) == 0 {
				t.Errorf("live %q\nsaved %q\nwant %q", outline(live), outline(saved), want)
			}
			if !saved.Run.Complete || len(saved.Run.Notes) > 0 || len(saved.Run.Terraform) == 0 {
				t.Errorf("the run is %+v", saved.Run)
			}
		})
	}
}

func TestErrorIsToldOnceWhileItRuns(t *testing.T) {
	t.Parallel()
	deletes := make(chan string, 100)
	r := newRig(t, func(o *Options) { o.OnDelete = func(_ *verdict.Result, s *verdict.Sequence) { deletes <- s.Resource } })
	must(fixtures.Scenarios()[0].Play(r.stage, r.transport, r.Console()))
	if got := r.next(t); got != "still-exists-after-delete" {
		t.Errorf("told %s", got)
	}
	// A later delete is announced by a later round, which looks at the first finding again.
	request := must(http.NewRequest(http.MethodDelete, "https://"+fake.ARMHost+"/subscriptions/s/resourceGroups/later?api-version=1", nil))
	if reply, err := r.transport.RoundTrip(request); err == nil {
		_ = reply.Body.Close()
	}
	for resource := ""; !strings.HasSuffix(resource, "later"); {
		resource = <-deletes
	}
	must(r.Stop(true))
	for len(r.said) > 0 {
		if got := <-r.said; got == "still-exists-after-delete" {
			t.Errorf("told again: %s", got)
		}
	}
}

// That verdict is also told to the user.
func TestVerdictForProbesLosesWhatTheTrafficLost(t *testing.T) {
	r := newRig(t)
	defer func() { must(r.Stop(true)) }()
	const secret = "quietly-kept-words"
	r.keep(&trace.Exchange{ID: 1, Request: trace.Request{
		Method: http.MethodPut, URL: "https://api.example.test/things/1", Body: trace.NewBody(`{"password":"` + secret + `"}`),
	}})
	_, _ = io.WriteString(r.Console(), "aws_vpc.main: Destroying... [id=vpc-1]\n\nError: deleting EC2 VPC (vpc-1): cannot use "+secret+" here\n")
	r.console.flush(t.Context())
	if said := fmt.Sprint(r.verdictSoFar(t.Context()).Run.Terraform); strings.Contains(said, secret) || !strings.Contains(said, "cannot use") {
		t.Errorf("the verdict has %s", said)
	}
}

func TestWhyThereAreNoDeletes(t *testing.T) {
	for want, c := range map[string]struct {
		hosts    []string
		complete bool
	}{
		"nothing came through":           {nil, false},
		"only login.microsoftonline.com": {[]string{fake.AzureSignInHost}, false},
		"api.example.test was tunnelled": {[]string{fake.ARMHost, "api.example.test"}, false},
		"no delete was recognised":       {[]string{fake.AzureSignInHost, "checkpoint-api.hashicorp.com", fake.ARMHost}, true},
	} {
		r := newRig(t)
		for _, host := range c.hosts {
			visit(r.transport, host)
		}
		notes := strings.Join(must(r.Stop(true)).Notes, "\n")
		saved := must(must(store.Open(r.Path())).Scan(func(*trace.Exchange) {}))
		if !strings.Contains(notes, want) || len(saved.Notes) != 1 || !strings.Contains(saved.Notes[0], want) || saved.Complete != c.complete {
			t.Errorf("%s: the notes are %q, and the run is %+v", want, notes, saved)
		}
	}
}

func TestTunnelledCloudHostsAreNamedBesideOtherDeletes(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(o *Options) { o.Scope = Scope{"*.azmk8s.io"} })
	must(fixtures.Scenarios()[0].Play(r.stage, r.transport, r.Console()))
	hosts := []string{"a.hcp.westeurope.azmk8s.io", "a.westeurope.kusto.windows.net"}
	for _, host := range hosts {
		visit(r.transport, host)
	}
	result := must(r.Stop(true))
	if notes := result.Run.Notes; len(result.Sequences) == 0 || result.Run.Complete || len(notes) != 2 ||
		!strings.Contains(notes[0], hosts[0]) || !strings.Contains(notes[1], hosts[1]) {
		t.Errorf("the run is %+v", result.Run)
	}
}

func TestRejectedCertificateIsExplainedOnce(t *testing.T) {
	r := newRig(t)
	visit(r.transport, fake.IBMControllerHost)
	for _, host := range []string{fake.ARMHost, fake.AWSHost("ec2")} {
		visit(r.transportTrusting(r.server.Roots()), host)
	}
	if got := r.next(t); !strings.Contains(got, "rejected our certificate") || !strings.Contains(got, "deletetrace ca") {
		t.Errorf("said %s", got)
	}
	if result := must(r.Stop(true)); result.Run.Complete || !result.Run.Gaps || len(result.Run.Notes) != 1 || len(r.said) > 0 {
		t.Errorf("said %d more; the run is %+v", len(r.said), result.Run)
	}
}

func TestHostThatDoesNotVerifyIsExplained(t *testing.T) {
	r := newRig(t, func(o *Options) { o.Roots = x509.NewCertPool() })
	visit(r.transport, fake.ARMHost)
	if got, result := r.next(t), must(r.Stop(true)); !strings.Contains(got, "SSL_CERT_FILE") || !strings.Contains(result.Run.Notes[0], "did not verify") {
		t.Errorf("said %q and noted %q", got, result.Run.Notes)
	}
}

func TestBrokenAnalysisAndParsingHarmNothing(t *testing.T) {
	t.Parallel()
	scenario := fixtures.Scenarios()[0]
	unstick := make(chan bool)
	defer close(unstick)
	for name, breakIt := range map[string]func(r *rig){
		"analysis panics": func(r *rig) { r.live.jobs.Put(func() { panic("bug") }, 0) },
		"analysis stalls": func(r *rig) { r.live.jobs.Put(func() { <-unstick }, liveBacklog) },
		"parser panics":   func(r *rig) { r.console.jobs.Put(func() { panic("bug") }, 0) },
	} {
		r := newRig(t)
		breakIt(r)
		must(scenario.Play(r.stage, r.transport, r.Console()))
		result := must(r.Stop(true))
		if want := outline(must(analyze.Run(must(scenario.Capture())))); !slices.Equal(outline(result), want) || result.Run.Gaps {
			t.Errorf("%s: got %q, want %q", name, outline(result), want)
		}
		if result.Run.Complete == (name == "parser panics") {
			t.Errorf("%s: the run is %+v", name, result.Run)
		}
	}
}

func TestTroubleWithTheFileIsToldPlainly(t *testing.T) {
	r := newRig(t)
	defer func() { must(r.Stop(true)) }()
	if err := os.Truncate(r.Path(), 0); err != nil {
		t.Skip(err)
	}
	visit(r.transport, fake.ARMHost)
	if got := r.next(t); strings.Count(got, "cannot write the recording") != 1 || !strings.HasSuffix(got, "traffic goes on") {
		t.Errorf("said %s", got)
	}
}

func TestRecordingFallsBackToTheTemporaryFolder(t *testing.T) {
	temporary, removed := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Chdir(removed)
	// A folder that is gone cannot be written to, even by root.
	if err := os.Remove(removed); err != nil {
		t.Skip(err)
	}
	r := newRig(t, func(o *Options) { o.Path = "" })
	if must(r.Stop(true)); filepath.Dir(r.Path()) != temporary {
		t.Errorf("recorded to %s", r.Path())
	}
}
