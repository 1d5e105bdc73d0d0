package redact_test

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	guid       = "5c1d7e2a-41b6-4f0e-9a37-8d2c6b90e1f4"
	awsAccount = "047183926510"
	ibmAccount = "9f3b2c7d41e84a6fb05c1d2e3f4a5b6c"
)

// publish takes a run through all that a report does.
func publish(keepNames bool, run trace.Run, exchanges ...*trace.Exchange) (trace.Run, []*trace.Exchange) {
	redactor, standIns := redact.New(redact.Default), redact.NewStandIns(keepNames)
	var stored []redact.Exchange
	for i, x := range exchanges {
		stored = append(stored, redactor.Exchange(x))
		standIns.Exchange(stored[i])
	}
	facts := redactor.Run(run)
	standIns.LearnRun(facts)
	var out []*trace.Exchange
	for _, x := range stored {
		x, _ = standIns.Exchange(x)
		out = append(out, x.Trace())
	}
	return standIns.Run(facts).Trace(), out
}

func published(exchanges ...*trace.Exchange) []*trace.Exchange {
	_, out := publish(false, trace.Run{}, exchanges...)
	return out
}

func failure(text string) trace.Run {
	return trace.Run{Terraform: []trace.TerraformEvent{{Kind: trace.DestroyFailed, Error: text}}}
}

func publishedText(text string) string {
	run, _ := publish(false, failure(text))
	return run.Terraform[0].Error
}

var marks = regexp.MustCompile(`«[^»]*»|‹[^›]*›|[^«‹]+`)

// checkMarked compares a text with one in which «x» must have got a stand-in of its shape, and ‹x› a mask.
func checkMarked(t *testing.T, marked string, through func(string) string) {
	t.Helper()
	var pattern string
	var names []string
	for _, part := range marks.FindAllString(marked, -1) {
		switch name := strings.Trim(part, "«»"); {
		case strings.HasPrefix(part, "‹"):
			pattern += `REDACTED(?:_[0-9a-f]{10})?`
		case name == part:
			pattern += regexp.QuoteMeta(part)
		default:
			names = append(names, name)
			pattern += "(" + regexp.MustCompile(`.`).ReplaceAllStringFunc(name, func(c string) string {
				for _, class := range []string{"[a-z]", "[A-Z]", "[0-9]"} {
					if regexp.MustCompile(class).MatchString(c) {
						return class
					}
				}
				return regexp.QuoteMeta(c)
			}) + ")"
		}
	}
	sent, _ := resolve(marked)
	got := through(sent)
	found := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(got)
	if found == nil {
		t.Errorf("%s\n got %s", marked, got)
		return
	}
	standIns := map[string]string{}
	for i, name := range names {
		name, standIn := strings.ToLower(name), strings.ToLower(found[i+1])
		if earlier, ok := standIns[name]; standIn == name || ok && earlier != standIn {
			t.Errorf("%s stayed, or has two stand-ins, in %s", name, got)
		}
		standIns[name] = standIn
	}
}

func TestStandInsInURLs(t *testing.T) {
	for _, marked := range []string{
		arm + "/subscriptions/«" + guid + "»/resourceGroups/«rg-Shop_eu»/providers/Microsoft.Quux/frobnicators/«billing»/widgetries/default?api-version=2024-03-01-preview",
		arm + "/subscriptions/«" + guid + "»/resourceGroups/MC_«shop_aks1»/providers/Microsoft.Network/virtualNetworks/«prod-db»/subnets/GatewaySubnet?forceDeletion=true&purgeMode=Hard",
		"https://«kv-northbank».vault.azure.net/secrets/«swift-signing»",
		"https://«logs-" + awsAccount + "».s3.eu-west-1.amazonaws.com/«customers»/«Maria».«pdf»?x-id=DeleteObject",
		"https://lambda.eu-west-1.amazonaws.com/2015-03-31/event-source-mappings/«" + guid + "»",
		"https://eks.eu-west-1.amazonaws.com/clusters/«shop»/node-groups/«shop»",
		"https://eu-de.iaas.cloud.ibm.com/v1/endpoint_gateways/r010-«" + guid + "»?version=2024-01-01&generation=2",
		"https://api.«northbank».example/v1/«theme»/w-«17»",
	} {
		checkMarked(t, marked, func(url string) string { return published(exchange("DELETE "+url, "", 204, ""))[0].Request.URL })
	}
}

func TestStandInsInBodies(t *testing.T) {
	for request, marked := range map[string]string{
		site: `{"name":"«shop»","type":"Microsoft.Web/sites","location":"westeurope","tags":{"«northbank-unit»":"‹a›"},"properties":{
			"«northbank»Mode":"Disabled","zone":"«corp».«northbank».example","identities":{"/subscriptions/«` + guid + `»":{}},"count":3}}`,
		ec2: `<R><requestId>` + guid + `</requestId><set><item><vpcId>vpc-«0a1b2c3d»</vpcId><ownerId>«` + awsAccount + `»</ownerId><state>available</state>
			<groupName>«db-admins»</groupName><attachmentId>tgw-attach-«0123a4b5c6d7e8f90»</attachmentId><a>arn:aws:iam::«` + awsAccount + `»:instance-profile/«db-admins»</a>
			<b>arn:aws:iam::aws:policy/AmazonEKSClusterPolicy</b></item></set></R>`,
		"GET https://a.blob.core.windows.net/?comp=list": `<R><Container><Name>«kyc»</Name><Metadata><«northbank»>‹x›</«northbank»></Metadata></Container></R>`,
	} {
		checkMarked(t, marked, func(body string) string { return published(exchange(request, "", 200, body))[0].Response.Body.Text })
	}
}

func TestMessagesKeepOnlyWhatIsHarmless(t *testing.T) {
	for _, marked := range []string{
		"The resource is soft-deleted and/or locked (ScopeLocked, DELETE_FAILED): retry after 180 seconds, timeout: 10m0s, at 2026-03-02T09:00:00Z.",
		"login as ‹jsmith› with ‹Admin2026› or ‹tangerine quartz wombat› failed; call ‹5555550142›",
		"See https://aka.ms/apimsoftdelete, or https://go.microsoft.com/fwlink/?linkid=2125287.",
		"‹svc_tf› and ‹prod-payments-db› may not",
		"deleting RDS DB Instance («marlin-02»): operation error RDS: DeleteDBInstance, https response error StatusCode: 400, RequestID: " + guid +
			", InvalidDBInstanceState: the instance «marlin-02» is not in the available state.",
		"User: arn:aws:sts::«" + awsAccount + "»:assumed-role/«billing»/«mary».«major» is not authorized to perform: logs:DeleteLogGroup",
		"The client '«jane».«doe»@«northbank».example' with object id '«" + guid + "»' of «dc01».«northbank».example",
		`Cannot read /«home»/«jdoe»/«vault1».«pfx» as «NORTHBANK»\«svc_tf»`,
		`with module.«billing»["«tango»"].aws_vpc.«main»[0], not «john_doe».«smith»`,
	} {
		checkMarked(t, marked, publishedText)
	}
}

func TestANameIsReplacedInMessagesThatCameBeforeIt(t *testing.T) {
	got := published(
		exchange("DELETE "+arm+siteID, "", 409, `{"error":{"code":"Conflict","message":"It is in use by INVOICE."}}`),
		exchange("GET "+arm+siteID+"/slots/invoice", "", 200, ""))
	standIn := got[1].Request.URL[strings.LastIndexByte(got[1].Request.URL, '/')+1:]
	if standIn == "invoice" || !strings.Contains(got[0].Response.Body.Text, "by "+strings.ToUpper(standIn)+".") {
		t.Errorf("%s, with the stand-in %s", got[0].Response.Body.Text, standIn)
	}
}

func TestStandInsInTerraformsEvents(t *testing.T) {
	run, sent := publish(false, trace.Run{
		Terraform: []trace.TerraformEvent{{Address: `module.main.aws_iam_role_policy.this["shop-eu"]`, Unit: "live/northbank", ID: "shop-eu:audit1"}},
		Versions:  []trace.Version{{Name: "terraform-provider-aws", Version: "6.46.0"}, {Name: "terraform-provider-northbank", Version: "1.0"}},
	}, exchange("POST https://iam.amazonaws.com/", "Action=DeleteRolePolicy&Version=2010-05-08&RoleName=shop-eu&PolicyName=audit1", 200, ""))
	role, policy, _ := strings.Cut(run.Terraform[0].ID, ":")
	if want := "Action=DeleteRolePolicy&Version=2010-05-08&RoleName=" + role + "&PolicyName=" + policy; sent[0].Request.Body.Text != want {
		t.Errorf("got %s, want %s", sent[0].Request.Body.Text, want)
	}
	text := fmt.Sprint(run)
	if regexp.MustCompile(`main|this|shop|audit|northbank`).MatchString(text) || !strings.Contains(text, `.aws_iam_role_policy.`) ||
		!strings.Contains(text, `["`+role+`"]`) || !strings.Contains(text, "6.46.0") {
		t.Error(text)
	}
}

func TestAddressesKeepTheirKindAndTheirNetwork(t *testing.T) {
	words := strings.Fields(publishedText("10.77.4.19 10.77.4.0/22 192.168.4.19 203.0.114.7 2603:1030:a0b::10 0.0.0.0/0 127.0.0.1"))
	host, network, other := netip.MustParseAddr(words[0]), netip.MustParsePrefix(words[1]), netip.MustParseAddr(words[2])
	if words[0] == "10.77.4.19" || !host.IsPrivate() || !network.Contains(host) || network != network.Masked() || !other.IsPrivate() || other == host ||
		strings.Join(words[3:], " ") != "240.0.3.7 2001:db8:4::10 0.0.0.0/0 127.0.0.1" {
		t.Error(words)
	}
}

func TestStandInsNeverCollide(t *testing.T) {
	var exchanges []*trace.Exchange
	for i := range 3000 {
		exchanges = append(exchanges, exchange(fmt.Sprintf("DELETE %s%s/slots/%c%c-%02d", arm, siteID, 'a'+i%26, 'a'+i/26%26, i%100), "", 200, ""))
	}
	seen := map[string]bool{}
	for _, x := range published(exchanges...) {
		seen[x.Request.URL] = true
	}
	if len(seen) != len(exchanges) {
		t.Errorf("%d names became %d", len(exchanges), len(seen))
	}
	if one, other := publishedText(guid), publishedText(guid); one == other {
		t.Error("two reports share stand-ins")
	}
}

func TestUserAgentsLoseTheirAdditions(t *testing.T) {
	checkMarked(t, "APN/1.0 HashiCorp/1.0 Terraform/1.9.0 (+https://www.terraform.io) terraform-provider-aws/6.46.0 "+
		"(+https://registry.terraform.io/providers/hashicorp/aws) aws-sdk-go-v2/1.30.0 os/linux lang/go#1.22 api/ec2#1.0 m/E "+
		"‹platform-team/deploy› ‹terraform-northbank/1.0› ‹app/jsmith›", func(agent string) string {
		x := exchange(site, "", 200, "")
		x.Request.Header = trace.Header{{Name: "User-Agent", Value: agent}}
		return published(x)[0].Request.Header.Get("User-Agent")
	})
}

func TestKeepingNamesStillMasksUnknownWords(t *testing.T) {
	x := exchange("DELETE "+arm+siteID, "", 409, `{"error":{"message":"shop at 10.1.2.3 refused tangerine"}}`)
	_, got := publish(true, trace.Run{}, x)
	if got[0].Request.URL != x.Request.URL || short(got[0].Response.Body.Text) != `{"error":{"message":"shop at 10.1.2.3 refused #"}}` {
		t.Errorf("%+v", got[0])
	}
}

func TestAnErrorCodeCanBeEmpty(t *testing.T) {
	for _, value := range []string{"", ":"} {
		x := exchange(ec2, "", 400, "")
		x.Response.Header = trace.Header{{Name: "X-Amzn-ErrorType", Value: value}}
		if got := published(x)[0].Response.Header[0].Value; got != value {
			t.Errorf("%q became %q", value, got)
		}
	}
}
