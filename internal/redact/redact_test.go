package redact_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	arm    = "https://management.azure.com"
	siteID = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Web/sites/shop"
	site   = "GET " + arm + siteID
	ec2    = "POST https://ec2.eu-west-1.amazonaws.com/"
)

// exchange takes a request line, and a JSON request's target after a space if it has one.
func exchange(line, sent string, status int, received string) *trace.Exchange {
	words := strings.Fields(line)
	x := &trace.Exchange{
		Request:  trace.Request{Method: words[0], URL: words[1], Body: trace.NewBody(sent)},
		Response: trace.Response{Status: status, Body: trace.NewBody(received)},
	}
	if len(words) > 2 {
		x.Request.Header = trace.Header{{Name: "X-Amz-Target", Value: words[2]}}
	}
	return x
}

// redacted also checks what must hold for every exchange.
func redacted(t testing.TB, x *trace.Exchange, level redact.Level) *trace.Exchange {
	t.Helper()
	before := fmt.Sprint(x)
	got := once(x, level)
	if fmt.Sprint(x) != before {
		t.Errorf("the original was changed: %v", x)
	}
	if again := once(got, level); !reflect.DeepEqual(again, got) {
		t.Errorf("not idempotent:\n%#v\n%#v\n%#v", x, got, again)
	}
	for _, pair := range [][2]trace.Body{{x.Request.Body, got.Request.Body}, {x.Response.Body, got.Response.Body}} {
		if was, is := pair[0], pair[1]; is.Size != was.Size || is.Empty() != was.Empty() || is.Text != was.Text && is.Loss == trace.NoLoss {
			t.Errorf("body %+v became %+v", was, is)
		}
	}
	return got
}

// In these replies, «x» goes at the default level only, and ‹x› at both.
var replies = []struct {
	name, request string
	status        int
	body          string
}{
	{"resource", site, 200, `{"id":"` + siteID + `","name":"shop","type":"Microsoft.Web/sites","location":"West US 2","size":3,
		"properties":{"provisioningState":"Deleting","enabled":true,"none":null,"empty":"","created":"2026-03-02T09:00:00Z",
		"farm":"/subscriptions/s/resourceGroups/g","motto":"«x»","name":"a","message":"«x»","status":"«tangerine quartz»","purgeMode":"Hard","unlock":"«prod-db-20240101»","adminPassword":"‹x›"}}`},
	{"free-form maps", site, 200, `{"tags":{"id":"«` + siteID + `»","name":"«x»","status":"«x»","on":true,"token":"‹x›"},
		"properties":{"VAULT_ROLE_ID":"«` + guid + `»","db.status":"«x»","environmentVariables":{"error":"«x»"}}}`},
	{"pairs", site, 200, `{"list":[{"name":"A","value":"«` + siteID + `»"},{"name":"DB_PASSWORD","value":"‹x›"},{"value":"‹x›","name":"B"}]}`},
	{"halves of credentials", site, 200, `{"clientSecretId":"‹` + guid + `›","accessKeyId":"‹x›","primaryKey":"‹x›","principalId":"` + guid + `"}`},
	{"listing", site, 200, `{"value":[{"id":"/a","name":"a","sku":{"name":"b"}}],"url":"‹https://h/trigger›","nextLink":"/a?api-version=1&sig=‹x›"}`},
	{"failed operation", site, 200, `{"status":"Failed","error":{"code":"A.B1","message":"in use","input":"«x»","details":[{"target":"a","message":"by b"}]}}`},
	{"keys", "POST " + arm + siteID + "/listKeys", 200, `{"keys":[{"name":"‹a›","status":"‹x›","value":"‹x›"}]}`},
	{"refused keys", "POST " + arm + siteID + "/listKeys", 409, `{"error":{"code":"ScopeLocked","message":"locked"}}`},
	{"app settings", "POST " + arm + siteID + "/config/appsettings/list", 200, `{"id":"` + siteID + `","properties":{"status":"‹x›"}}`},
	{"vault secret", "GET https://v.vault.azure.net/secrets/a", 200, `{"id":"https://v.vault.azure.net/secrets/a/1","value":"‹x›"}`},
	{"IBM instance", "GET https://resource-controller.cloud.ibm.com/v2/resource_instances/a", 200, `{"guid":"a","state":"pending_reclamation",
		"resource_group":{"id":"` + ibmAccount + `"},"last_operation":{"type":"delete","state":"in progress","description":"Started"},
		"credentials":{"id":"‹x›"},"parameters":{"name":"«x»"}}`},
	{"IBM error", "DELETE https://containers.cloud.ibm.com/global/v1/clusters/a", 409, `{"incidentID":"1","code":"E0001","description":"in use"}`},
	{"XML", ec2, 200, `<?xml version="1.0"?><R xmlns="http://a/b"><requestId>1</requestId><set><item a="«x»"><vpcId>vpc-0a1b2c3d</vpcId><state>available</state>
		<note>«x»</note><tagSet><item><key>«id»</key><value>«x»</value></item></tagSet><userData><![CDATA[‹x›]]></userData><none/></item></set><!--«x»--></R>`},
	{"failed item", ec2, 200, `<R><unsuccessful><item><resourceId>a</resourceId><error><code>X.Y</code><message>a &amp; b</message></error></item></unsuccessful></R>`},
	{"parameter", "POST https://ssm.eu-west-1.amazonaws.com/ AmazonSSM.GetParameter", 200, `{"Parameter":{"Name":"/a","Value":"‹x›"}}`},
	{"parameters", "POST https://ssm.eu-west-1.amazonaws.com/ AmazonSSM.DescribeParameters", 200, `{"Parameters":[{"Name":"/a","Description":"‹x›"}]}`},
	{"function", "GET https://lambda.eu-west-1.amazonaws.com/2015-03-31/functions/a", 200,
		`{"Configuration":{"FunctionName":"a","State":"Active","Environment":{"Variables":{"FunctionName":"‹x›"}}}}`},
	{"bucket listing", "GET https://b.s3.amazonaws.com/?list-type=2", 200, `<R><Prefix>a/</Prefix><IsTruncated>false</IsTruncated><Contents><Key>a/b c</Key></Contents></R>`},
	{"missing object", "GET https://b.s3.amazonaws.com/a", 404, `<Error><Code>NoSuchKey</Code><StringToSign>‹x›</StringToSign></Error>`},
	{"error page", site, 502, `<html><body><h1>Bad Gateway</h1> token=‹x1›</body></html>`},
	{"wrapped tombstone", "GET https://h/things/a", 200, `{"data":{"name":"a","status":"deleted","state":"«x»","id":"«x»"}}`},
	{"flags", "GET https://h/things/a", 200, `{"id":7,"deleted":0,"next":2,"description":"«x»","ownerName":"«x»","roleId":"«x»"}`},
	{"failed job", "GET https://h/jobs/1", 200, `{"description":"in use","status":"failed"}`},
	{"script output", site, 200, `{"properties":{"instanceView":{"statuses":[{"message":"«x»"}]},"awsExternalId":"‹` + guid + `›"}}`},
	{"settings", site, 200, `{"properties":{"networkProperties":{"subnetId":"` + siteID + `","status":"«x»"}}}`},
	{"innocent names", site, 200, `{"properties":{"a":{"reason":"«` + shortKey + `»","state":{"name":"a"}},"stringData":{"type":"«x»"}}}`},
	{"references of an unknown API", "GET https://h/things/a", 200, `{"roleId":"«` + guid + `»","sessionId":"‹` + hexKey + `›"}`},
	{"refused value", "DELETE https://eu-de.iaas.cloud.ibm.com/v1/vpcs/a", 400, `{"errors":[{"target":{"name":"psk","value":"‹x›"}}]}`},
	{"blank", site, 200, " \n"},
}

// resolve gives a marked text as it was sent, and as each level leaves it.
func resolve(marked string) (sent string, byLevel map[redact.Level]string) {
	strip := strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace
	mask := func(text, opener, closer string) string {
		for {
			before, rest, found := strings.Cut(text, opener)
			if !found {
				return text
			}
			_, after, _ := strings.Cut(rest, closer)
			text = before + trace.Mask + after
			if strings.HasSuffix(before, `":`) {
				text = before + `"` + trace.Mask + `"` + after
			}
		}
	}
	full := mask(marked, "‹", "›")
	return strip(marked), map[redact.Level]string{redact.FullBodies: strip(full), redact.Default: mask(full, "«", "»")}
}

func TestReplies(t *testing.T) {
	for _, c := range replies {
		t.Run(c.name, func(t *testing.T) {
			sent, byLevel := resolve(c.body)
			x := exchange(c.request, "", c.status, sent)
			for level, want := range byLevel {
				if got := redacted(t, x, level).Response.Body; got.Text != want || !got.Whole() {
					t.Errorf("level %d\n got %+v\nwant %s", level, got, want)
				}
			}
			if got := once(once(x, redact.FullBodies), redact.Default); got.Response.Body.Text != byLevel[redact.Default] {
				t.Errorf("in two steps: %s", got.Response.Body.Text)
			}
		})
	}
}

func TestForm(t *testing.T) {
	sent, byLevel := resolve("Action=DescribeVpcs&Version=2016-11-15&VpcId.1=vpc-1&Filter.1.Name=tag%3Aa&Filter.1.Value.1=b+c&DryRun=true" +
		"&Note=«x»&Tags.member.1.Key=«a»&Tags.member.1.Value=«x»&MasterUserPassword=‹x›&Empty=")
	for level, want := range byLevel {
		if got := redacted(t, exchange(ec2, sent, 200, ""), level).Request.Body.Text; got != want {
			t.Errorf("level %d\n got %s\nwant %s", level, got, want)
		}
	}
}

func TestFormThatALogStarred(t *testing.T) {
	stars := strings.Repeat("*", 32)
	sent, byLevel := resolve("Acti" + stars + "ment&Tran" + stars + "=tgw-attach-0123a4b5c6d7e8f90&«Mast" + stars + "abcd-rest»&Version=2016-11-15")
	x := exchange(ec2, sent, 200, "")
	x.Operation = "EC2/DeleteTransitGatewayVpcAttachment"
	if got := redacted(t, x, redact.Default).Request.Body.Text; got != byLevel[redact.Default] {
		t.Error(got)
	}
}

func TestCBOR(t *testing.T) {
	sent, _ := cbor.Marshal(map[string]any{"AlarmNames": []string{"a"}, "Blob": []byte("x"), "Threshold": 123456.5, "Period": 60, "Tags": map[string]string{"Name": "x"}, "None": nil})
	body := redacted(t, exchange("POST https://monitoring.eu-west-1.amazonaws.com/service/GraniteServiceVersion20100801/operation/DeleteAlarms", string(sent), 200, ""), redact.Default).Request.Body
	var got map[string]any
	if err := cbor.Unmarshal([]byte(body.Text), &got); err != nil || short(fmt.Sprint(got)) != "map[AlarmNames:[a] Blob:[82 69 68 65 67 84 69 68] None:<nil> Period:60 Tags:map[Name:#] Threshold:0]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDroppedBodies(t *testing.T) {
	const document = `{"id":"x"}`
	cut := exchange(site, "", 200, "")
	cut.Response.Body = trace.Body{Text: document, Size: 99, Loss: trace.Cut}
	noForm := exchange("POST https://h/a", "a=b&a secret", 200, "")
	noForm.Request.Header = trace.Header{{Name: "Content-Type", Value: "application/x-www-form-urlencoded"}}
	for name, x := range map[string]*trace.Exchange{
		"object":            exchange("GET https://b.s3.eu-west-1.amazonaws.com/k", "", 200, document),
		"object by path":    exchange("PUT https://s3.amazonaws.com/b/k?partNumber=1&uploadId=1", document, 200, ""),
		"IBM object":        exchange("GET https://s3.eu-de.cloud-object-storage.appdomain.cloud/b/k", "", 200, document),
		"blob":              exchange("GET https://a.blob.core.windows.net/c/b", "", 206, document),
		"block":             exchange("PUT https://a.blob.core.windows.net/c/b?comp=block", document, 201, ""),
		"table row":         exchange("GET https://a.table.core.windows.net/t()", "", 200, document),
		"token":             exchange("POST https://login.microsoftonline.com/t/oauth2/v2.0/token", document, 200, document),
		"IBM token":         exchange("POST https://iam.cloud.ibm.com/identity/token", document, 200, document),
		"state":             exchange("POST https://h/state", `{"version":4,"terraform_version":"1.9.0","serial":1,"resources":[{"id":"x"}]}`, 200, ""),
		"text":              exchange(site, "", 200, "x"),
		"two documents":     exchange(site, "", 200, document+document),
		"broken JSON error": exchange(site, "", 400, `{"input":"x`),
		"broken XML":        exchange(site, "", 200, `<a><id>x</a>`),
		"binary error":      exchange(site, "", 500, "\x1f\x8b\x00x"),
		"too deep":          exchange(site, "", 200, strings.Repeat("[", 5000)+strings.Repeat("]", 5000)),
		"no form":           noForm,
		"cut":               cut,
	} {
		for _, level := range []redact.Level{redact.Default, redact.FullBodies} {
			if got := redacted(t, x, level); got.Request.Body.Text+got.Response.Body.Text != "" || got.Request.Body.Loss != trace.Dropped && got.Response.Body.Loss != trace.Dropped {
				t.Errorf("%s: %+v", name, got)
			}
		}
	}
}

func TestLongErrorPageKeepsItsStart(t *testing.T) {
	got := redacted(t, exchange(site, "", 503, "Service Unavailable"+strings.Repeat(" again", 9000)), redact.Default).Response.Body
	if !strings.HasPrefix(got.Text, "Service Unavailable") || len(got.Text) > 1024 || got.Loss != trace.Cut {
		t.Errorf("%+v", got)
	}
}

func TestHeaders(t *testing.T) {
	for _, c := range [][3]string{
		{"Authorization", "Bearer x", "Bearer #"},
		{"authorization", "x y", "#"},
		{"Authorization", "AWS4-HMAC-SHA256 Credential=K/20260302/eu-west-1/ec2/aws4_request, SignedHeaders=host, Signature=x",
			"AWS4-HMAC-SHA256 Credential=#/20260302/eu-west-1/ec2/aws4_request, SignedHeaders=#, Signature=#"},
		{"X-Ms-Authorization-Auxiliary", "Bearer x", "Bearer #"},
		{"X-Amz-Security-Token", "x", "#"},
		{"Set-Cookie", "a=x", "#"},
		{"X-Never-Heard-Of", "x", "#"},
		{"X-Never-Heard-Of", "", ""},
		{"Azure-AsyncOperation", "https://u:p@h/op/1?api-version=1&t=1&c=x&s=x&h=x&job=x7#x", "https://#@h/op/1?api-version=1&t=#&c=#&s=#&h=#&job=#####"},
		{"Location", "/op/1?monitor=true", "/op/1?monitor=true"},
		{"ETag", `"` + hexKey + `"`, "#"},
		{"Retry-After", "10", "10"},
		{"x-ms-correlation-request-id", guid, guid},
		{"amz-sdk-request", "attempt=2; max=25", "attempt=2; max=25"},
		{"X-Amzn-ErrorType", "ConflictException:http://a/b", "ConflictException:http://a/b"},
		{"X-Auth-Resource-Group", ibmAccount, ibmAccount},
		{"User-Agent", "tool/1.0 token=x", "tool/1.0 token=#"},
	} {
		x := exchange(site, "", 200, "")
		if strings.Contains(strings.ToLower(c[0]), "amz") || strings.HasPrefix(c[1], "AWS4") {
			x = exchange(ec2, "", 200, "")
		} else if c[1] == ibmAccount {
			x = exchange("GET https://containers.cloud.ibm.com/v1/clusters", "", 200, "")
		}
		x.Request.Header = trace.Header{{Name: c[0], Value: c[1]}}
		x.Response.Header = x.Request.Header
		if got := redacted(t, x, redact.FullBodies); short(got.Request.Header.Get(c[0])) != c[2] || short(got.Response.Header.Get(c[0])) != c[2] {
			t.Errorf("%s: got %v, want %s", c[0], got.Request.Header, c[2])
		}
	}
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		arm + "/a?api-version=1&$filter=name+eq+'a'&$skiptoken=x&empty=": arm + "/a?api-version=1&$filter=name+eq+'a'&$skiptoken=#&empty=",
		"https://a.blob.core.windows.net/c?restype=container&sig=x":      "https://a.blob.core.windows.net/c?restype=container&sig=#",
		"https://b.s3.amazonaws.com/?policy":                             "https://b.s3.amazonaws.com/?policy",
		"https://eo4k2j9x7q1m8zp.m.hooks.example/":                       "https://##.m.hooks.example/",
		"https://vault01-eu-central-1.internal.example/v1":               "https://vault01-eu-central-1.internal.example/v1",
		"https://h/a?x1y2z3":                                             "https://h/a?##",
		"https://h/keys/" + accessKey:                                    "https://h/keys/##",
		"https://b.s3.amazonaws.com/k?X-Amz-Credential=K%2F20260302%2Feu-west-1%2Fs3%2Faws4_request&X-Amz-Signature=x": "https://b.s3.amazonaws.com/k?X-Amz-Credential=#%2F20260302%2Feu-west-1%2Fs3%2Faws4_request&X-Amz-Signature=#",
	} {
		if got := short(redacted(t, exchange("GET "+url, "", 200, ""), redact.Default).Request.URL); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestPollsStillMatchTheirOwnOperationOnly(t *testing.T) {
	announced := exchange(site, "", 202, "")
	announced.Response.Header = trace.Header{{Name: "Location", Value: arm + "/op?job=one&s=a"}}
	link := once(announced, redact.Default).Response.Header.Get("Location")
	poll := func(query string) string {
		return once(exchange("GET "+arm+"/op?"+query, "", 200, ""), redact.Default).Request.URL
	}
	if poll("job=one&s=b") != link || poll("job=two&s=a") == link {
		t.Errorf("link %s, polls %s and %s", link, poll("job=one&s=b"), poll("job=two&s=a"))
	}
}

func TestEchoedSecretsGoAndNamesStay(t *testing.T) {
	x := exchange("PUT "+arm+siteID, `{"adminPassword":"letmein","tags":{"peer":"blocker-01","why":"dependency"},"odd":"Zx81-kq0p"}`, 400,
		`{"error":{"message":"'letmein', Zx81-kq0p and Opaque+/1 (Opaque%2B%2F1) are bad; dependency on `+siteID+`/slots/blocker-01"}}`)
	x.Request.Header = trace.Header{{Name: "Authorization", Value: "Bearer Opaque+/1"}}
	x.Error = "sent Opaque+/1"
	got := redacted(t, x, redact.Default)
	if text := short(got.Response.Body.Text + got.Error); text != `{"error":{"message":"'#', # and # (#) are bad; dependency on `+siteID+`/slots/blocker-01"}}sent #` {
		t.Error(text)
	}
}

func TestATagStaysOutOfAnIDThatWasRequested(t *testing.T) {
	const name = "cli-test-vm000002PublicIP"
	id := strings.Replace(siteID, "shop", name, 1)
	for request, stays := range map[string]bool{"DELETE " + arm + id: true, site: false} {
		r := redact.New(redact.Default)
		r.Exchange(exchange(request, "", 202, ""))
		if nested := r.Exchange(exchange(site, "", 200, `{"a":{"name":"`+name+`"}}`)).Trace().Response.Body.Text; strings.Contains(nested, name) {
			t.Fatalf("the name is not tagged in %s", nested)
		}
		if got := r.Exchange(refusal(id + " is in use")).Trace().Response.Body.Text; strings.Contains(got, id) != stays {
			t.Errorf("after %s: %s", request, got)
		}
	}
}

func TestRun(t *testing.T) {
	run := trace.Run{Notes: []string{"could not read https://h/op?s=x"}, Terraform: []trace.TerraformEvent{
		{Address: "module.a.random_string.b", ID: "letmein"},
		{Address: "module.random_string.aws_vpc.b", ID: "vpc-1"},
		{Address: "aws_iam_access_key.a", ID: accessKey},
	}}
	got := redactedRun(run)
	if text := short(got.Notes[0] + " " + got.Terraform[0].ID + " " + got.Terraform[1].ID); text != "could not read https://h/op?s=# ## vpc-1" {
		t.Error(text)
	}
	sent := once(exchange("POST https://iam.amazonaws.com/", "AccessKeyId="+accessKey+"&Action=DeleteAccessKey&Version=2010-05-08", 200, ""), redact.Default)
	if id := got.Terraform[2].ID; id == accessKey || !strings.Contains(sent.Request.Body.Text, "="+id+"&") {
		t.Errorf("Terraform's id %s does not match %s", id, sent.Request.Body.Text)
	}
	if run.Terraform[0].ID != "letmein" || !reflect.DeepEqual(redactedRun(got), got) {
		t.Error("Run changed its argument, or is not idempotent")
	}
}

// once redacts an exchange as the first of its run, whatever it has been through.
func once(x *trace.Exchange, level redact.Level) *trace.Exchange {
	unmarked := *x
	unmarked.Redaction = 0
	return redact.New(level).Exchange(&unmarked).Trace()
}

func redactedRun(run trace.Run) trace.Run { return redact.New(redact.Default).Run(run).Trace() }
