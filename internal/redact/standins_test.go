package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	guid       = "5c1d7e2a-41b6-4f0e-9a37-8d2c6b90e1f4"
	awsAccount = "047183926510"
	ibmAccount = "9f3b2c7d41e84a6fb05c1d2e3f4a5b6c"
)

func learnedFrom(texts ...string) *redact.StandIns {
	s := redact.NewStandIns()
	s.LearnRun(trace.Run{Notes: texts})
	return s
}

func TestStandInsLearnFromLabels(t *testing.T) {
	for _, c := range []struct{ text, id, counted string }{
		{"/subscriptions/%s/resourceGroups/a", guid, "1 subscription id"},
		{"%%2FSUBSCRIPTIONS%%2F%s%%2F", strings.ToUpper(guid), "1 subscription id"},
		{"The subscription '%s' could not be found.", guid, "1 subscription id"},
		{`{"tenantId": "%s"}`, guid, "1 tenant id"},
		{`Bearer authorization="https://login.microsoftonline.com/%s"`, guid, "1 tenant id"},
		{"with object id '%s' does not have authorization", guid, "1 principal id"},
		{`{\"principalId\":\"%s\"}`, guid, "1 principal id"},
		{`{"principalIds":["11111111-2222-4333-8444-555555555555", "%s"]}`, guid, "2 principal ids"},
		{"the tenant with id %s", guid, "1 tenant id"},
		{"The identity '%s' was not found", guid, "1 principal id"},
		{"Application with identifier '%s'", guid, "1 principal id"},
		{"$filter=principalId%%20eq%%20'%s'", guid, "1 principal id"},
		{"$filter=assignedTo('%s')", guid, "1 principal id"},
		{"/billingAccounts/11111111-2222-4333-8444-555555555555:%s_2019-05-31", guid, "2 account ids"},
		{"iam-ServiceId-%s", guid, "1 principal id"},
		{"IBMid-%s", "550004ABCD", "1 principal id"},
		{"AROA%sWXYZ:session", "QK5B7N2MZ4TRC", "1 principal id"},
		{"arn:aws:iam::%s:role/a", awsAccount, "1 account id"},
		{"arn%%253Aaws%%253Aiam%%253A%%253A%s%%253Arole", awsAccount, "1 account id"},
		{"https://logs-%s.s3.amazonaws.com/", awsAccount, "1 account id"},
		{"<ownerId>%s</ownerId>", awsAccount, "1 account id"},
		{"arn:aws:iam::%s:root", "202603020900", "1 account id"},
		{"crn:v1:bluemix:public:is:eu-de:a%%2F%s::vpc:x", ibmAccount, "1 account id"},
		{"/v2/resource_groups?account_id=%s", ibmAccount, "1 account id"},
		{"<Owner><ID>" + strings.Repeat("ab", 16) + "%s</ID>", ibmAccount, "2 account ids"},
		{"The client '%s' may not", "o'neil+x@corp.co.uk", "1 e-mail address"},
		{"/users%%2F%s?a=b", "jo.doe%40corp.io", "1 e-mail address"},
		{`"first\n%s"`, `jo\u0040corp.io`, "1 e-mail address"},
		{"dial tcp %s:443: timeout", "52.14.9.200", "1 public IP address"},
		{"from %s.", "52.14.9.200", "1 public IP address"},
		{"ec2-%s.compute.amazonaws.com", "52-14-9-200", "1 public IP address"},
		{"dial tcp [%s]:443", "2603:1030:a0b::10", "1 public IP address"},
	} {
		text := fmt.Sprintf(c.text, c.id)
		s := learnedFrom(text)
		if got := s.Text(text); strings.Contains(got, c.id) || fmt.Sprint(s.Replaced()) != "["+c.counted+"]" {
			t.Errorf("%s\n got %s, counted as %v, want %s", text, got, s.Replaced(), c.counted)
		}
	}
}

func TestStandInsForADirectorysObjects(t *testing.T) {
	s := redact.NewStandIns()
	if id := s.Run(trace.Run{Terraform: []trace.TerraformEvent{{Address: "azuread_user.a", ID: guid}}}).Terraform[0].ID; id == guid {
		t.Error("Terraform's id stayed")
	}
	x, s := exchange("DELETE https://graph.microsoft.com/v1.0/groups/a", "", 404, "Resource '"+guid+"' does not exist"), redact.NewStandIns()
	if s.Learn(x); strings.Contains(s.Exchange(x).Response.Body.Text, guid) || !strings.Contains(x.Response.Body.Text, guid) {
		t.Error("the message's id stayed, or the original changed")
	}
}

func TestStandInsLeaveOtherValues(t *testing.T) {
	for _, text := range []string{
		"x-ms-client-request-id: " + guid,
		"/operations/7b0e4c52-9d13-4a68-b2f1-000000000007",
		"/v2/resource_groups/" + ibmAccount,
		"/subscriptions/00000000-0000-0000-0000-000000000000",
		"backup-202603020900 at 2026-03-02T09:00:01.123456789012Z",
		"10.0.0.4 192.168.1.1 127.0.0.1 0.0.0.0/0 255.255.255.0 100.64.0.1 fe80::1 ::1",
		`"contentVersion": "1.0.0.0", 1.2.3.4.5, v1.2.3.4`,
		"https://REDACTED@example.org/ owners@odata.bind tool@v1.2.3",
	} {
		if got := learnedFrom(text).Text(text); got != text {
			t.Errorf("%s\n became %s", text, got)
		}
	}
}

func TestStandInsAreTheSameInEverySpelling(t *testing.T) {
	s := learnedFrom("/subscriptions/" + guid)
	standIn := s.Text(guid)
	if !regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString(standIn) || standIn == guid {
		t.Fatalf("stand-in is %s", standIn)
	}
	for _, spell := range []func(string) string{
		strings.ToUpper,
		func(id string) string { return "DefaultWorkspace-" + id + "-WEU" },
		func(id string) string { return "cafe" + strings.ReplaceAll(id, "-", "") + "01" },
		func(id string) string { return strings.ReplaceAll(id, "-", "_") },
		func(id string) string { return `\u002F` + id + `%2F` },
		func(id string) string { return base64.RawURLEncoding.EncodeToString([]byte("job:/" + id + "/a")) },
		func(id string) string { return base64.URLEncoding.EncodeToString([]byte("j" + id)) },
	} {
		if got := s.Text(spell(guid)); got != spell(standIn) {
			t.Errorf("%s became %s, want %s", spell(guid), got, spell(standIn))
		}
	}
	if other := learnedFrom("/subscriptions/" + guid).Text(guid); other == standIn {
		t.Error("two reports share a stand-in")
	}
	if got := s.Text("Jo@Corp.io jo%40corp.io al@corp.io 8.8.8.8 8.8.4.4 8.8.8.8"); got != "user1@example.com user1%40example.com user2@example.com 240.0.0.1 240.0.0.2 240.0.0.1" {
		t.Error(got)
	}
}

func TestStandInsReachEveryPart(t *testing.T) {
	request, _ := cbor.Marshal(map[string]string{"OwnerId": awsAccount, "Contact": "jo@corp.io"})
	x := &trace.Exchange{
		Request: trace.Request{
			URL:    "https://" + awsAccount + ".s3-control.eu-west-1.amazonaws.com/a",
			Header: trace.Header{{Name: "X-Amz-Account-Id", Value: awsAccount}, {Name: "User-Agent", Value: "tool/4.7.2.1"}, {Name: "X-Service-Version", Value: "1.5.6.0"}},
			Body:   trace.NewBody(string(request)),
		},
		Response: trace.Response{Status: 400, Body: trace.NewBody(`{"owner":147183926510,"message":"x` + awsAccount + ` jo\u0040corp.io"}`)},
		Error:    "account" + awsAccount,
	}
	before := fmt.Sprint(x)
	s := redact.NewStandIns()
	s.Learn(x)
	got := s.Exchange(x)
	run := s.Run(trace.Run{
		Notes:     []string{"in " + awsAccount},
		Terraform: []trace.TerraformEvent{{Address: `aws_x.y["` + awsAccount + `"]`, ID: "arn:aws:x::" + awsAccount + ":y"}},
	})

	if all := fmt.Sprint(got, run); strings.Contains(all, "47183926510") || strings.Contains(all, "corp.io") || strings.Contains(all, "240.0.") {
		t.Error(all)
	}
	var sent map[string]string
	if err := cbor.Unmarshal([]byte(got.Request.Body.Text), &sent); err != nil || sent["OwnerId"] != s.Text(awsAccount) {
		t.Errorf("request is %v, %v", sent, err)
	}
	if !json.Valid([]byte(got.Response.Body.Text)) || got.Response.Body.Size != x.Response.Body.Size {
		t.Errorf("response is %+v", got.Response.Body)
	}
	if fmt.Sprint(x) != before {
		t.Error("the original was changed")
	}
}
