package redact_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

// Made up, and put together here so that secret scanners leave this file alone.
const (
	opaqueKey = "q7Zp3LmX9aK2vTbR" + "8sYc1NdW5eHu0JfG"
	hexKey    = "9f86d081884c7d65" + "9a2feaa0c55ad015"
	shortKey  = "Xq7Zp3LmK9wB"
)

// In these messages, ‹x› goes.
var hinted = []string{
	"Invalid API key: ‹" + hexKey + "›",
	"Incorrect API key provided: ‹" + opaqueKey[:18] + "›.",
	"token '‹" + guid + "›' has expired",
	"‹" + opaqueKey + "› and ‹" + hexKey + hexKey + "› were refused",
	"SG.‹" + opaqueKey[:20] + "›.‹" + opaqueKey + "›",
	"cannot delete ‹da2-" + "abcdefghijklmnopqrstuvwxyz›",
	"POST https://h/hooks/‹" + hexKey + "› failed",
	"Authorization: ‹SSWS› ‹" + hexKey + "›",
	"Cookie: ‹a=1›; sess=‹" + hexKey + "›",
	"secret_key_base: ‹" + hexKey + "›",
	"<td>API_KEY</td><td>‹" + hexKey + "›</td>",
	"The password ‹hunter22› is too weak",
	"password is ‹hunter22›.",
	"invalid passphrase: ‹correct horse battery staple›",
	"passphrase=‹correct horse battery staple›, retry",
	"The passphrase ‹correct-horse-battery-staple› is wrong",
	"The passphrase is ‹correct horse battery staple›.",
	"the password ‹correcthorsebatterystaple› was rejected",
	"Passphrase: must be at least 8 characters, and a password is required for northbank",
	"password authentication failed for user northbank",
	"password=‹hunter22› hostaddr=northbank",
	"Value '‹letmein›' at 'masterUserPassword' failed to satisfy constraint",
	"The value '‹let me in›' of parameter 'adminPassword' is invalid",
	"docker login --password ‹hunter22› && sqlcmd -P ‹hunter23› && curl -u admin:‹hunter24›",
	"ALTER USER a IDENTIFIED BY '‹hunter22›'",
	"CREATE USER a IDENTIFIED BY '‹tarragon›'",
	"Activation code ‹" + opaqueKey[:20] + "› rejected. The PIN is ‹849302›.",
	"license ‹7QK3-M2XW-P4TB-6NDE› and card ‹4111111111111111›",
	"the table identified by 'orders' has id 4111111111111112, and the PIN is wrong",
	"WITH PASSWORD = N'‹hunter22›'",
	`Password: (*string)(0xc000123abc)("‹hunter22›")`,
	`<add key="Password" value="‹hunter22›"/>`,
	"DB_PASSWORD_PROD=‹hunter22›",
	"password=‹ab&cdefg›",
	"login as sa with ‹Summer#2026› failed",
	"%22password%22%3A%22‹hunter22›%22 &lt;Password&gt;‹hunter23›&lt;/Password&gt;",
	`\u0022password\u0022:\u0022‹hunter22›\u0022`,
	`exceeded the 4KB limit. String measured: {"DB":"‹letmein›","VAULT_ROLE_ID": "‹a›"}`,
	`{\"name\":\"A\",\"value\":\"‹letmein›\"}`,
	`failed: {"error":{"code":"InUse","message":"by a","ExtendedCode":"51006","farm":"` + siteID + `","input":"‹x›"}}`,

	"RequestID: 8ZP3NC6V1KD9QW2T, HostID: " + opaqueKey + "=, api error",
	"The password policy of server sql-prod-01 needs PasswordLength 12",
	"KMS key " + guid + " and key pair deploy-2026 are in use",
	"assessments/" + guid + " failed (RequestToken: " + guid + ")",
	"Value 'a b' at 'roleName' failed to satisfy constraint",
	"Role shop-Role-aB3dE5fG7hI9 needs AWSServiceRoleForEC2Spot and AwsEc2ClientVpnEndpointClientConnectOptionsDetails",
	"Disk vm1_OsDisk_1_" + hexKey + " and terraform-20260302090000000000000001 are attached",
	"image sha256:" + hexKey + hexKey + " is in use",
	"in use by /subscriptions/" + guid + "/resourceGroups/g/providers/A.B/keys/" + opaqueKey,
	"in use by arn:aws:s3:::b/" + opaqueKey + " and https://graph.microsoft.com/v1.0/grants/" + opaqueKey,
	"Jo1_corp.io#EXT#@corp.onmicrosoft.com is an owner",
}

func TestHints(t *testing.T) {
	for _, marked := range hinted {
		sent, want := resolve(marked)
		got := redact.Text(sent)
		if tag.ReplaceAllString(got, trace.Mask) != want[redact.Default] || redact.Text(got) != got {
			t.Errorf("%s\n got %s", marked, got)
		}
	}
}

func TestRandomKeysGoUnderInnocentNames(t *testing.T) {
	const alphabet, rounds = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 2000
	p := planter{rand.New(rand.NewPCG(3, 1))}
	survivors := 0
	for range rounds {
		key := make([]byte, 24+p.IntN(24))
		for i := range key {
			key[i] = alphabet[p.IntN(len(alphabet))]
		}
		name := pick(p, "id", "name", "type", "status", "code", "key", "value", "reason", "message", p.name()+"id", p.name()+"Id", p.name()+"Name")
		body := `{"` + name + `":"` + string(key) + `"}`
		request := pick(p, site, "GET https://h/things/1", "GET https://eu-de.iaas.cloud.ibm.com/v1/vpcs/a")
		if !strings.Contains(request, "things") || p.IntN(2) == 0 { // a cloud's own ids are taken at their word
			body = `{"a":{"b":` + body + `}}`
		}
		if strings.Contains(redacted(t, exchange(request, "", pick(p, 200, 400), body), redact.Default).Response.Body.Text, string(key)) {
			survivors++
		}
	}
	if survivors > rounds/400 {
		t.Errorf("%d of %d keys survived", survivors, rounds)
	}
}

func TestKeysInTheURLsOfUnknownAPIs(t *testing.T) {
	for _, marked := range []string{
		"https://h/v1/tokens/‹" + guid + "›", "https://h/v1/api_keys/‹" + hexKey + "›", "https://h/‹" + opaqueKey + "›/things/1",
		"https://h/‹a;jsessionid=" + hexKey + "›", "https://h/a?state=‹" + opaqueKey + "›&roleId=‹" + guid + "›&id=7",
		"https://h/v1/things/‹" + guid + "›", "https://h/v1/things/‹tangerine›", "https://h/passwords/‹admin01›",
		"https://h/v1beta1/things/thing-17", "https://v.vault.azure.net/keys/" + hexKey,
	} {
		url, want := resolve(marked)
		announced := exchange(site, "", 202, "")
		announced.Response.Header = trace.Header{{Name: "Location", Value: url}}
		link := redacted(t, announced, redact.Default).Response.Header.Get("Location")
		if got := redacted(t, exchange("GET "+url, "", 200, ""), redact.Default).Request.URL; got != link || tag.ReplaceAllString(got, trace.Mask) != want[redact.Default] {
			t.Errorf("%s\n got %s, and as a link %s", marked, got, link)
		}
	}
}

func TestKeyInAPathGoesFromTheReplyAndFromTerraformsOutput(t *testing.T) {
	got := redacted(t, exchange("DELETE https://h/tokens/"+guid, "", 409, `{"id":"`+guid+`","error":"`+guid+` is in use"}`), redact.Default)
	if strings.Contains(got.Response.Body.Text, guid) {
		t.Error(got.Response.Body.Text)
	}
	events := redactedRun(trace.Run{Terraform: []trace.TerraformEvent{
		{Address: "acme_token.a", ID: guid}, {Address: "terraform_data.a", ID: opaqueKey}, {Address: "azuread_user.a", ID: awsAccount},
	}}).Terraform
	if got.Request.URL != "https://h/tokens/"+events[0].ID || short(events[0].ID+events[1].ID+events[2].ID) != "####"+awsAccount {
		t.Errorf("%s, %+v", got.Request.URL, events)
	}
}

func TestAnIDStaysWhereTheRequestHasAnotherCredential(t *testing.T) {
	for _, marked := range []string{"https://h/v2/networks/" + guid, "https://h/v2/key-auth/‹" + guid + "›", "https://h/‹" + guid + "›"} {
		url, want := resolve(marked)
		x := exchange("DELETE "+url, "", 204, "")
		x.Request.Header = trace.Header{{Name: "Authorization", Value: "Bearer x"}}
		if got := redacted(t, x, redact.Default).Request.URL; tag.ReplaceAllString(got, trace.Mask) != want[redact.Default] {
			t.Errorf("%s\n got %s", marked, got)
		}
	}
}
