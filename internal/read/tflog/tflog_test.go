package tflog

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// scan returns a log's exchanges in order of start.
func scan(t testing.TB, log string) ([]*trace.Exchange, trace.Run) {
	t.Helper()
	var exchanges []*trace.Exchange
	run, err := NewScanner(strings.NewReader(log)).Scan(func(e *trace.Exchange) { exchanges = append(exchanges, e) })
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(exchanges, func(a, b *trace.Exchange) int { return a.ID - b.ID })
	return exchanges, run
}

// outline gives a line for each exchange: what was asked, the status, and what is amiss.
func outline(exchanges []*trace.Exchange) string {
	var text strings.Builder
	for _, e := range exchanges {
		host, path, _ := trace.SplitURL(e.Request.URL)
		line := fmt.Sprint(e.Request.Method, " ", host, " ", path[strings.LastIndexByte(path, '/')+1:], " ", e.Operation, " ",
			e.Response.Status, " ", e.Response.Body.Loss, " ", e.Failure)
		if e.Response.Status != 0 && e.Response.Body.Empty() {
			line += " empty"
		}
		if e.Uncertain {
			line += " uncertain"
		}
		text.WriteString("\n" + strings.Join(strings.Fields(line), " "))
	}
	return text.String()
}

func expect(t *testing.T, log, want string) ([]*trace.Exchange, trace.Run) {
	t.Helper()
	exchanges, run := scan(t, log)
	if got := outline(exchanges); got != want {
		t.Fatalf("got%s\nwant%s", got, want)
	}
	return exchanges, run
}

// relay prefixes each line as Terraform does with a provider's standard error.
func relay(provider, text string) string {
	var log strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		for {
			piece := line[:min(len(line), 65536)]
			log.WriteString("2024-05-06T07:08:09.123Z [DEBUG] provider.terraform-provider-" + provider + ": " + piece + "\n")
			line = line[len(piece):]
			if len(piece) < 65536 {
				break
			}
		}
	}
	return log.String()
}

// statement gives a provider's statement of many lines as Terraform prints one that came whole.
func statement(provider, text string) string {
	return "2024-05-06T07:08:09.123Z [INFO]  provider.terraform-provider-" + provider + ": " + text + ": timestamp=2024-05-06T07:08:09.122Z\n"
}

// The samples were written by real providers and SDKs, talking to mocks.
var samples = map[string]string{
	"azurerm.log": `
DELETE management.azure.com big-nsg 429 dropped
DELETE management.azure.com big-nsg 429 dropped
DELETE management.azure.com big-nsg 202 empty
GET management.azure.com big-nsg 404`,
	"azurerm-race.log": `
DELETE management.azure.com repro;rev=1 202 empty
GET management.azure.com repro;rev=1 200`,
	"azurerm.jsonlog": `
DELETE management.azure.com demo-rg 202 empty
GET management.azure.com demo-rg 200
GET management.azure.com demo-rg 404`,
	"aws.log": `
POST elasticloadbalancing.us-east-1.amazonaws.com Elastic Load Balancing/DeleteLoadBalancer 200
POST ec2.us-east-1.amazonaws.com EC2/DescribeNetworkInterfaces 200`,
	"aws.jsonlog": `
POST ec2.us-east-1.amazonaws.com EC2/DeleteVpc 200
POST ec2.us-east-1.amazonaws.com EC2/DescribeVpcs 400`,
	"aws-sdk-go.log": `
POST iam.amazonaws.com iam/DeleteRole 200
POST iam.amazonaws.com iam/DeleteRole 409
POST iam.amazonaws.com iam/GetRole 404`,
	"ibm-core.log": `
POST iam.cloud.ibm.com token 200 masked
GET resource-controller.cloud.ibm.com inst-1 200 masked
DELETE us-south.iaas.cloud.ibm.com sub-a 204 empty
DELETE us-south.iaas.cloud.ibm.com sub-b 409
GET us-south.iaas.cloud.ibm.com sub-a 404
DELETE resource-controller.cloud.ibm.com grp-1 500 dropped
DELETE resource-controller.cloud.ibm.com grp-1 500`,
	"ibm-error.txt": "",
}

func TestSamples(t *testing.T) {
	for name, want := range samples {
		t.Run(name, func(t *testing.T) { expect(t, sample(t, name), want) })
	}
}

func TestRetriesKeepTheirTimes(t *testing.T) {
	exchanges, run := scan(t, sample(t, "azurerm.log"))
	if wait := exchanges[1].Start.Sub(exchanges[0].End); wait != 2*time.Second {
		t.Errorf("the second attempt starts %v after the first", wait)
	}
	if got := exchanges[2].Response.Header.Get("Azure-AsyncOperation"); !strings.HasPrefix(got, "https://") {
		t.Errorf("the operation's URL is %q", got)
	}
	want := "[2 attempts were retried, and the log shows only how they ended.] [{Terraform 1.15.5} {terraform-provider-azurerm 4.74.0}] false"
	if got := fmt.Sprint(run.Notes, run.Versions, run.Gaps); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOrderSurvivesCoarseStamps(t *testing.T) {
	exchanges, _ := scan(t, relay("azurerm", azureRequest("DELETE", "a")+azureResponse("a", 200, "")+azureRequest("GET", "a")+azureResponse("a", 404, "{}")))
	if first, second := exchanges[0], exchanges[1]; !first.Start.Before(first.End) || !first.End.Before(second.Start) {
		t.Errorf("%v to %v, then %v", first.Start, first.End, second.Start)
	}
}

func TestLogWithoutStamps(t *testing.T) {
	exchanges, run := expect(t, azureRequest("DELETE", "a")+azureResponse("a", 409, `{"error":{}}`)+"That is all I have.\n", `
DELETE management.azure.com a 409`)
	if run.Clock != trace.NoClock || !exchanges[0].Start.IsZero() || exchanges[0].Response.Body.Text != `{"error":{}}` {
		t.Errorf("clock %q, exchange %+v", run.Clock, exchanges[0])
	}
}

func TestProvidersAndConsoleInterleave(t *testing.T) {
	console := "azurerm_lb.a: Destroying... [id=/a]\nazurerm_lb.a: Destruction complete after 1s\n"
	// A statement of many lines is written at once, and so stays together.
	var streams [][]string
	for _, text := range []string{sample(t, "azurerm.log"), sample(t, "aws.log"), sample(t, "ibm-core.log")} {
		streams = append(streams, strings.SplitAfter(strings.ReplaceAll(text, "\n2027-", "\n\x002027-"), "\x00"))
	}
	streams = append(streams, strings.SplitAfter(console, "\n"))
	var log strings.Builder
	for i := range 500 {
		for _, stream := range streams {
			if i < len(stream) {
				log.WriteString(strings.TrimSuffix(stream[i], "\x00"))
			}
		}
	}
	exchanges, run := scan(t, log.String())
	got := strings.Split(outline(exchanges), "\n")
	want := strings.Split(samples["azurerm.log"]+samples["aws.log"]+samples["ibm-core.log"], "\n")
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || !slices.ContainsFunc(run.Terraform, func(e trace.TerraformEvent) bool { return e.Kind == trace.DestroyDone && e.ID == "/a" }) {
		t.Errorf("got %q and events %v\nwant %q", got, run.Terraform, want)
	}
}

func TestTextWithoutTraffic(t *testing.T) {
	for text, want := range map[string]error{
		"2024-05-06T07:08:09.123Z [INFO]  Terraform version: 1.9.0\n":    errNoTraffic,
		relay("google_v5.0.0", "[DEBUG] Waiting"):                        errNoTraffic,
		"aws_vpc.a: Destroying... [id=vpc-1]\n":                          nil,
		"Destroy complete! Resources: 0 destroyed.\n":                    nil,
		`{"@level":"info","@message":"x","@module":"terraform.ui"}`:      nil,
		"2024-05-06T07:08:09.123Z [INFO] a web server has started\nhi\n": errUnknown,
		strings.Repeat("x", maxLine+1):                                   errLongLine,
	} {
		if _, err := NewScanner(strings.NewReader(text)).Scan(func(*trace.Exchange) {}); !errors.Is(err, want) {
			t.Errorf("%.60q: got %v, want %v", text, err, want)
		}
	}
}

func TestReadErrorsAreReported(t *testing.T) {
	broken := errors.New("disk")
	for _, log := range []string{"short", sample(t, "aws.log") + strings.Repeat("more\n", 300_000)} {
		if _, err := NewScanner(io.MultiReader(strings.NewReader(log), iotest.ErrReader(broken))).Scan(func(*trace.Exchange) {}); !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("2024-05-06T07:08:09.123Z [ERROR] vertex \"a_b.c (destroy)\" error: no\nmore\na_b.c: Destroying... [id=1]\nError: no\n")
	for name := range samples {
		text := sample(f, name)
		f.Add(text[:min(len(text), 4000)])
	}
	for _, c := range formatCases {
		if len(c.log) < 4000 {
			f.Add(c.log)
		}
	}
	f.Fuzz(func(t *testing.T, log string) {
		ids := map[int]bool{}
		_, err := NewScanner(strings.NewReader(log)).Scan(func(e *trace.Exchange) {
			if ids[e.ID] || e.Request.Method == "" || (e.Response.Status == 0) == (e.Failure == trace.NoFailure) {
				t.Errorf("malformed exchange %+v", e)
			}
			ids[e.ID] = true
		})
		if err != nil && len(ids) > 0 {
			t.Errorf("%d exchanges, and error %v", len(ids), err)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	for _, name := range []string{"azurerm.log", "azurerm.jsonlog", "aws.log", "aws.jsonlog", "aws-sdk-go.log", "ibm-core.log"} {
		log := strings.Repeat(sample(b, name), 1000)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := NewScanner(strings.NewReader(log)).Scan(func(*trace.Exchange) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
