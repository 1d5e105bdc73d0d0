package probe

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/fixtures/fake"
	"github.com/deletetrace/deletetrace/proxy"
	"github.com/deletetrace/deletetrace/trace"
)

// A rig is a client and a prober before a fake cloud, all in this process and in simulated time.
type rig struct {
	*testing.T
	*Prober
	cloud *fake.Cloud
	token string
	// script, if it writes a status, answers in the cloud's place.
	script func(http.ResponseWriter, *http.Request)

	log       sync.Mutex
	exchanges []*trace.Exchange
	analyzer  *analyze.Analyzer
	said      []trace.TerraformEvent
	lastID    int
	finished  bool
}

func simulate(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, cloud: fake.New(fake.RealTime{}), token: fake.AzureToken(), analyzer: analyze.New()}
		r.Prober = New(Options{Transport: r, NextID: r.nextID, Record: r.record, Judge: r.judge})
		defer func() {
			if !r.finished {
				r.exit()
			}
			r.wantNoNote(errOwnFault)
		}()
		test(r)
	})
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.script != nil {
		reply := httptest.NewRecorder()
		reply.Code = 0
		time.Sleep(time.Millisecond)
		if r.script(reply, request); request.Context().Err() != nil {
			return nil, request.Context().Err()
		} else if reply.Code != 0 {
			return reply.Result(), nil
		}
	}
	return r.cloud.RoundTrip(request)
}

func (r *rig) nextID() int {
	r.log.Lock()
	defer r.log.Unlock()
	r.lastID++
	return r.lastID
}

func (r *rig) record(x *trace.Exchange) {
	r.log.Lock()
	defer r.log.Unlock()
	r.exchanges = append(r.exchanges, x)
	r.analyzer.Add(x)
}

func (r *rig) judge(context.Context) *verdict.Result {
	r.log.Lock()
	defer r.log.Unlock()
	return r.analyzer.Result(trace.Run{Live: true, Probed: true, Terraform: r.said})
}

// say is the client's output.
func (r *rig) say(kind trace.TerraformKind, address, id string) {
	defer r.Changed()
	r.log.Lock()
	defer r.log.Unlock()
	r.said = append(r.said, trace.TerraformEvent{Kind: kind, Time: time.Now(), Address: address, ID: id})
}

// TestMain keeps the AWS SDK from the user's configuration, and from any metadata service.
func TestMain(m *testing.M) {
	os.Clearenv()
	for name, value := range map[string]string{"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func (r *rig) useAWSKey(key string) {
	r.Setenv("AWS_ACCESS_KEY_ID", key)
	r.Setenv("AWS_SECRET_ACCESS_KEY", fake.AWSSecretKey)
	r.Setenv("AWS_SESSION_TOKEN", fake.AWSSessionToken)
}

// send is the client.
func (r *rig) send(method, url, body string, prepare func(*http.Request)) trace.Response {
	request, _ := http.NewRequest(method, url, strings.NewReader(body))
	prepare(request)
	x := &trace.Exchange{ID: r.nextID(), Start: time.Now(), Request: trace.Request{
		Method: method, URL: url, Header: proxy.Fields(request.Header), Body: trace.NewBody(body),
	}}
	reply, err := r.RoundTrip(request)
	if err != nil {
		r.Fatal(err)
	}
	defer reply.Body.Close()
	x.Response, x.End = proxy.ReadReply(reply), time.Now()
	r.record(x)
	r.Observe(x)
	return x.Response
}

func (r *rig) call(method, url string) trace.Response {
	return r.send(method, url, "{}"[:2*strings.Count(method, "PUT")], func(request *http.Request) {
		request.Header.Set("Authorization", "Bearer "+r.token)
	})
}

var group = fake.ARMGroup("rg")

func armID(path string) string { return group + "/providers/Microsoft.Network/" + path }
func armURL(id string) string  { return "https://" + fake.ARMHost + id + "?api-version=2025-01-01" }

// deleteARM makes a resource and sends its delete.
func (r *rig) deleteARM(name string, script fake.ARMDelete) (url string, answer trace.Response) {
	id := armID("publicIPAddresses/" + name)
	r.cloud.ARM.Add(id, nil, script)
	return armURL(id), r.call("DELETE", armURL(id))
}

func (r *rig) callAWS(service, form string) {
	form += "&Version=" + map[string]string{"ec2": "2016-11-15", "iam": "2010-05-08", fake.ELB: "2012-06-01"}[service]
	r.send("POST", "https://"+fake.AWSHost(service)+"/", form, func(request *http.Request) {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		fake.SignAWS(request, form, service, time.Now())
	})
}

// repeat is a client that does something every so often, for a while.
func repeat(every, during time.Duration, do func()) {
	for end := time.Now().Add(during); time.Now().Before(end); {
		time.Sleep(every)
		do()
	}
}

// exit returns how long the user waited.
func (r *rig) exit() time.Duration { return r.exitWith(context.Background()) }

func (r *rig) exitWith(ctx context.Context) time.Duration {
	start := time.Now()
	r.Wait(ctx, func(int, time.Duration) {})
	r.Close()
	r.finished = true
	return time.Since(start)
}

// probes returns those whose URL or body holds the text, in any case.
func (r *rig) probes(text string) []*trace.Exchange {
	r.log.Lock()
	defer r.log.Unlock()
	return slices.DeleteFunc(slices.Clone(r.exchanges), func(x *trace.Exchange) bool {
		return !x.Probe || !strings.Contains(strings.ToLower(x.Request.URL+x.Request.Body.Text), strings.ToLower(text))
	})
}

func (r *rig) wantProbes(text string, count int) []*trace.Exchange {
	r.Helper()
	probes := r.probes(text)
	if len(probes) != count {
		r.Fatalf("got %d probes of %q, want %d; all probes:\n%s\nnotes: %q", len(probes), text, count, r.story(), r.Notes())
	}
	return probes
}

func (r *rig) story() string {
	var story strings.Builder
	for _, x := range r.probes("") {
		fmt.Fprintln(&story, x.Start.Format("04:05.0"), x.Request.Method, x.Request.URL, x.Request.Body.Text, x.Response.Status)
	}
	return story.String()
}

func (r *rig) wantNote(why cloud.Skip) {
	r.Helper()
	if !strings.Contains(strings.Join(r.Notes(), "\n"), string(why)) {
		r.Errorf("got notes %q, want one on %q", r.Notes(), why)
	}
}

func (r *rig) wantNoNote(why cloud.Skip) {
	r.Helper()
	if notes := r.Notes(); len(notes) > 0 && strings.Contains(strings.Join(notes, "\n"), string(why)) {
		r.Errorf("got notes %q", notes)
	}
}

// wantVerdict checks each delete's outcome and its findings above info, as in "gone; failed operation-failed".
func (r *rig) wantVerdict(want string) *verdict.Result {
	r.Helper()
	result := r.analyzer.Result(trace.Run{Complete: true, Probed: true, Ended: time.Now(), Terraform: r.said})
	var got []string
	for _, s := range result.Sequences {
		words := string(s.Outcome)
		for _, f := range s.Findings {
			if f.Severity != verdict.Info {
				words += " " + f.Rule
			}
		}
		got = append(got, words)
	}
	if slices.Sort(got); strings.Join(got, "; ") != want {
		r.Errorf("got verdict %q, want %q; probes:\n%s", got, want, r.story())
	}
	return result
}

func answer(w http.ResponseWriter, status int, body string, header ...string) {
	for pair := range slices.Chunk(header, 2) {
		w.Header().Set(pair[0], pair[1])
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func isProbe(request *http.Request) bool { return request.UserAgent() == userAgent }

func jwt(subject string, serial int) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"sub":%q,"exp":%d}`, subject, serial)) + ".sig"
}
