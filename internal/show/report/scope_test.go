package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/internal/show/report"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

func failedDestroy(address, id, text string) *script {
	var s script
	s.Run = trace.Run{Clock: trace.NoClock, Command: "terraform destroy -auto-approve", Terraform: []trace.TerraformEvent{
		{Kind: trace.DestroyPlanned, Address: address, ID: id, Timeout: "45m"},
		{Kind: trace.DestroyStarted, Address: address, ID: id},
		{Kind: trace.DestroyFailed, Address: address, ID: id, Reason: trace.OtherError, Error: text},
	}}
	return &s
}

func TestErrorTextAloneKeepsItsVerdict(t *testing.T) {
	const group = "/subscriptions/5c1d7e2a-41b6-4f0e-9a37-8d2c6b90e1f4/resourceGroups/rg-quince/providers/Microsoft.Network/"
	for _, c := range [][3]string{
		{"aws_s3_bucket.quince", "quince-logs", "deleting S3 Bucket (quince-logs): operation error S3: DeleteBucket, https response error StatusCode: 409, " +
			"RequestID: 4QK8TD2M7WB1XH5R, HostID: a, api error BucketNotEmpty: The bucket you tried to delete is not empty"},
		{"azurerm_subnet.quince", group + "virtualNetworks/core/subnets/quince-a", `deleting Subnet (Subnet Name: "quince-a"): performing Delete: unexpected status 400 ` +
			"(400 Bad Request) with error: InUseSubnetCannotBeDeleted: Subnet quince-a is in use by " + group + "networkInterfaces/quince-nic/ipConfigurations/a and cannot be deleted."},
		{"google_compute_network.quince", "projects/quince-lab/global/networks/quince-net", "Error waiting for Deleting Network: The network resource " +
			"'projects/quince-lab/global/networks/quince-net' is already being used by 'projects/quince-lab/global/firewalls/quince-fw'"},
		{"kubernetes_namespace_v1.quince", "quince", "context deadline exceeded"},
		{"aws_db_instance.quince", "quince", "nothing that any grammar knows, said by Quince"},
	} {
		before, r := build(failedDestroy(c[0], c[1], c[2]), report.Options{})
		zipped := zipOf(t, r)
		requireNone(t, zipped, "quince")
		if got, want := verdicts(must(reopen(zipped)).Sequences), verdicts(before.Sequences); !slices.Equal(got, want) || strings.Contains(r.Describe(), "Warning") {
			t.Errorf("got %q, want %q", got, want)
		}
		for _, want := range []string{"### The error from Terraform", "| Command | `terraform destroy -auto-approve` |", "| Delete timeout | `45m` |"} {
			if text := parts(zipped)["report.md"]; !strings.Contains(text, want) || strings.Contains(text, "deletetrace replay") {
				t.Errorf("%s lacks %q, or offers a replay:\n%s", c[0], want, text)
			}
		}
		if key := r.Describe(); !strings.Contains(key, "  is  "+c[0]+"\n") {
			t.Errorf("the key is %q", key)
		}
	}
}

func TestDeniedContentsMakeASmallReport(t *testing.T) {
	var s script
	add := func(path string, status int, code string) {
		x := s.add("DELETE", "", status, "<Error><Code>"+code+"</Code><Message>No.</Message></Error>")
		x.Request.URL = "https://logs1.s3.eu-west-1.amazonaws.com/" + path
		x.Start = time.Unix(1e9, int64(len(s.Exchanges))*1e7)
		x.End = x.Start.Add(time.Millisecond)
	}
	for i := range 20_000 {
		add(fmt.Sprint("object", i), 403, "AccessDenied")
	}
	add("", 409, "BucketNotEmpty")
	_, r := build(&s, report.Options{})
	zipped := zipOf(t, r)
	if text := parts(zipped)["report.md"]; len(zipped) > 30_000 || strings.Contains(r.Describe(), "Warning") || !regexp.MustCompile(`20,?000 items`).MatchString(text) {
		t.Errorf("%d bytes, the warning %q, and\n%.3000s", len(zipped), r.Describe(), text)
	}
}

func TestNotesAboutOtherResourcesStayOut(t *testing.T) {
	s := refusals(2, "No.")
	s.Run.Notes = []string{"probes left routeTables/table0 unsettled", "probes left routeTables/table1 unsettled", "the disk was full"}
	cache := store.NewCache(s, redact.New(redact.Default))
	result := must(analyze.Run(cache))
	r := must(report.Build(result, cache.Exchange, report.Options{Sequences: report.Pick(result, "table1"), KeepIDs: true}))
	zipped := zipOf(t, r)
	requireNone(t, zipped, "table0")
	if text := parts(zipped)["report.md"]; !strings.Contains(text, "table1` unsettled") || !strings.Contains(text, "the disk was full") {
		t.Error(text)
	}
}

func TestAReportHoldsWhatAReplayNeeds(t *testing.T) {
	var s script
	s.add("GET", "table", 200, `{"name":"table"}`)
	s.add("GET", "table/routes", 200, `{"value":[]}`)
	s.add("GET", "unrelated", 200, `{"name":"unrelated"}`)
	s.add("DELETE", "table", 400, `{"error":{"code":"BadRequest","message":"No."}}`)
	if _, r := build(&s, report.Options{}); r.Contents() != "1 delete, 3 exchanges" {
		t.Error(r.Contents())
	}
	if text := markdown(t, capture("ghost-200")); !strings.Contains(text, "```sh\ndeletetrace replay REPORT.zip\n```") {
		t.Error("the replay command is missing")
	}
}

func TestALookForLeftoversIsTakenOnlyDuringItsDestroy(t *testing.T) {
	var s script
	search := func(name string) { s.add("GET", "other", 200, `{}`).Request.URL += "&$filter=owner%20eq%20of-" + name }
	refuse := func() { s.add("DELETE", "long-named-table", 400, `{"error":{"code":"BadRequest","message":"No."}}`) }
	search("long-named-table-before")
	refuse()
	search("LONG-named-table")
	search("long-named-chair")
	refuse()
	search("long-named-table-after")
	_, r := build(&s, report.Options{KeepIDs: true})
	if har := parts(zipOf(t, r))["traffic.har"]; r.Contents() != "1 delete, 3 exchanges" || !strings.Contains(har, "LONG-named-table") {
		t.Error(har)
	}
}

func TestMarkdownMeansNothingToACIRunner(t *testing.T) {
	s := failedDestroy("aws_vpc.a", "vpc-0a1b2c3d", "failed ##vso[task.complete] ##[error] \u009b \u202e\n::error::no")
	s.add("DELETE", "table", 400, `{"error":{"code":"BadRequest","message":"##vso[task.complete] ##[error] \u009b \u202e"}}`)
	text := markdown(t, s)
	if regexp.MustCompile("##vso\\[|##\\[|\u009b|\u202e|\n::").MatchString(text) || !strings.Contains(text, `#\u0023[error]`) {
		t.Error(text)
	}
}
