package all_test

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	group     = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/rg"
	arm       = "https://management.azure.com" + group
	vault     = "/providers/Microsoft.KeyVault/vaults/kv"
	principal = "22222222-2222-2222-2222-222222222222"
	uuid      = "0a1b2c3d-0000-4000-8000-000000000001"
)

// exchange takes "METHOD URL [BODY] -> STATUS [BODY]".
func exchange(line string) *trace.Exchange {
	sent, got, _ := strings.Cut(line, " -> ")
	request := append(strings.SplitN(sent, " ", 3), "")
	status, body, _ := strings.Cut(got, " ")
	x := &trace.Exchange{Request: trace.Request{Method: request[0], URL: request[1], Body: trace.NewBody(request[2])}}
	x.Response.Status, _ = strconv.Atoi(status)
	x.Response.Body, x.Response.Header = trace.NewBody(body), trace.Header{{Name: "X-Request-Id", Value: uuid}}
	return x
}

// translate checks that redaction keeps all that the call shows.
func translate(t *testing.T, line string) cloud.Call {
	t.Helper()
	x := exchange(line)
	call := all.Translate(x)
	if redacted := all.Translate(redact.New(redact.Default).Exchange(x).Trace()); !reflect.DeepEqual(call, redacted) {
		t.Errorf("redaction changes %s:\n%+v %+v\n%+v %+v", line, call.Events, problemOf(call), redacted.Events, problemOf(redacted))
	}
	if call.RequestID != uuid || len(call.Events) == 0 {
		t.Fatalf("%s gives %+v", line, call)
	}
	return call
}

func problemOf(call cloud.Call) *cloud.Problem {
	if len(call.Events) == 0 {
		return nil
	}
	return call.Events[0].Problem
}

func iam(action string) string {
	return "POST https://iam.amazonaws.com/ Action=" + action + "&Version=2010-05-08 -> "
}

func awsError(code, message string) string {
	return "<ErrorResponse><Error><Code>" + code + "</Code><Message>" + message + "</Message></Error></ErrorResponse>"
}

func TestTheInnermostReasonIsShown(t *testing.T) {
	for _, c := range []struct {
		call, code, message string
		cause               cloud.Cause
	}{
		{
			`DELETE ` + arm + ` -> 409 {"error":{"code":"Conflict","message":"See details.","details":[{"code":"DiskInUse","message":"No."}]}}`,
			"DiskInUse", "No.", cloud.InUse,
		},
		{
			`DELETE https://kv.vault.azure.net/keys/k -> 403 {"error":{"code":"Forbidden","message":"Not from there.","innererror":{"code":"ForbiddenByFirewall"}}}`,
			"ForbiddenByFirewall", "Not from there.", cloud.Policy,
		},
		{
			`GET ` + arm + `/providers/Microsoft.App/jobs/a -> 200 {"properties":{"provisioningState":"Failed","error":{"code":"ScopeLocked","message":"No."}}}`,
			"ScopeLocked", "No.", cloud.Locked,
		},
		{
			`DELETE https://logs.blob.core.windows.net/c?restype=container -> 412 <Error><Code>LeaseIdMissing</Code><Message>A lease.</Message></Error>`,
			"LeaseIdMissing", "A lease.", cloud.Locked,
		},
		{
			`DELETE https://eu-de.kms.cloud.ibm.com/api/v2/key_rings/db -> 409 {"resources":[{"errorMsg":"See reasons.","reasons":[{"code":"KEY_RING_NOT_EMPTY_ERR","message":"It has a key."}]}]}`,
			"KEY_RING_NOT_EMPTY_ERR", "It has a key.", cloud.NotEmpty,
		},
		{
			`DELETE https://iam.cloud.ibm.com/v1/serviceids/s -> 409 {"errors":[{"code":"delete_not_possible","message":"Unable to delete","details":"Object type 'ApiKey' stays."}]}`,
			"delete_not_possible", "Unable to delete. Object type 'ApiKey' stays.", cloud.InUse,
		},
		{
			`GET https://eu-de.iaas.cloud.ibm.com/v1/vpn_servers/v -> 200 {"id":"v","lifecycle_state":"failed","lifecycle_reasons":[{"code":"internal_error","message":"It broke."}]}`,
			"internal_error", "It broke.", cloud.Internal,
		},
		{
			`GET https://api.softlayer.com/rest/v3/SoftLayer_Billing_Item/7/cancelService.json -> 500 {"error":"It has an active transaction.","code":"SoftLayer_Exception_Public"}`,
			"SoftLayer_Exception_Public", "It has an active transaction.", cloud.Busy,
		},
		{
			`DELETE https://api.example.com/v2/subnets/7 -> 409 {"NeutronError":{"type":"SubnetInUse","message":"It has ports."}}`,
			"SubnetInUse", "It has ports.", cloud.InUse,
		},
		{`DELETE https://api.example.com/v2/zones/7 -> 400 {"errors":[{"code":1015,"message":"It is in use."}]}`, "1015", "It is in use.", cloud.InUse},
		{`DELETE https://api.example.com/v2/teams/7 -> 422 {"message":{"base":["It is not empty."]}}`, "", "It is not empty.", cloud.NotEmpty},
		{`DELETE https://api.example.com/v2/nets/7 -> 412 {"help_message":"It must be empty","message":"Precondition failed"}`, "", "It must be empty. Precondition failed", cloud.NotEmpty},
		{`DELETE https://api.example.com/v2/teams/7 -> 409 team is still in use`, "", "team is still in use", cloud.InUse},
		{`DELETE https://api.example.com/v2/vpcs/7 -> 403 {"message":"Can not delete default VPCs"}`, "", "Can not delete default VPCs", cloud.Rejected},
		{`DELETE https://api.example.com/v2/vpcs/7 -> 403 {"message":"Your role cannot delete it"}`, "", "Your role cannot delete it", cloud.Denied},
		{
			`GET https://eks.eu-west-1.amazonaws.com/clusters/shop/node-groups/a -> 200 {"nodegroup":{"nodegroupName":"a","status":"DELETE_FAILED",` +
				`"health":{"issues":[{"code":"Ec2SecurityGroupDeletionFailure","message":"It has a dependent object","resourceIds":["sg-0a1b2c3d"]}]}}}`,
			"Ec2SecurityGroupDeletionFailure", "It has a dependent object", cloud.InUse,
		},
		{
			`GET https://eks.eu-west-1.amazonaws.com/clusters/shop/node-groups/a -> 200 {"nodegroup":{"nodegroupName":"a","status":"DELETE_FAILED",` +
				`"FailureDescription":{"Type":"KMS_ACCESS_DENIED","Details":"The grant stays."}}}`,
			"KMS_ACCESS_DENIED", "The grant stays.", cloud.Denied,
		},
		{
			`POST https://cloudformation.eu-west-1.amazonaws.com/ Action=DescribeStackEvents&Version=2010-05-15&StackName=net -> 200 <DescribeStackEventsResponse><DescribeStackEventsResult><StackEvents>` +
				`<member><StackId>s</StackId><PhysicalResourceId>sg-0a1b2c3d</PhysicalResourceId><ResourceStatus>DELETE_FAILED</ResourceStatus>` +
				`<ResourceStatusReason>It has a dependent object</ResourceStatusReason></member></StackEvents></DescribeStackEventsResult></DescribeStackEventsResponse>`,
			"DELETE_FAILED", "It has a dependent object", cloud.InUse,
		},
	} {
		if p := problemOf(translate(t, c.call)); p == nil || p.Code != c.code || p.Message != c.message || p.Cause != c.cause {
			t.Errorf("%.70s gives %+v", c.call, p)
		}
	}
}

func TestAnyRefusedCallHasAnEvent(t *testing.T) {
	denied := "403 " + awsError("AccessDenied", "No.")
	for line, name := range map[string]string{
		iam("ListInstanceProfilesForRole&RoleName=ci") + denied:                                           "ci",
		iam("ListSomethingNew&RoleName=ci") + denied:                                                      "ci",
		iam("UpdateAccountPasswordPolicy") + denied:                                                       "",
		"POST " + arm + vault + `/listKeys -> 409 {"error":{"code":"ScopeLocked"}}`:                       group + vault,
		"GET " + arm + `/resources -> 403 {"error":{"code":"AuthorizationFailed"}}`:                       "",
		`GET https://eu-de.iaas.cloud.ibm.com/v1/subnets -> 403 {"errors":[{"code":"not_authorized"}]}`:   "",
		`PUT https://api.example.com/v1/things/7 {"owner":null} -> 409 {"error":{"code":"ThingIsInUse"}}`: "https://api.example.com/v1/things/7",
	} {
		if e := translate(t, line).Events[0]; e.Answer != cloud.Refused || e.Problem == nil || e.Resource.Key == "" || name != "" && e.Resource.Name != name {
			t.Errorf("%.70s gives %+v", line, e)
		}
	}
}

func TestADenialNeedsWhatItsCallerLost(t *testing.T) {
	vaultDenial := func(who string) string {
		return `DELETE https://kv.vault.azure.net/keys/k -> 403 {"error":{"code":"Forbidden","message":"The user 'appid=1;oid=` + who + `' does not have keys delete permission"}}`
	}
	policy := "PUT " + arm + vault + `/accessPolicies/remove {"properties":{"accessPolicies":[{"objectId":"` + principal + `"}]}} -> 200 {}`
	assignment := "DELETE " + arm + `/providers/Microsoft.Authorization/roleAssignments/a -> 200 {"properties":{"principalId":"` + principal + `"}}`
	armDenial := func(scope string) string {
		return "DELETE " + scope + vault + ` -> 403 {"error":{"code":"AuthorizationFailed","message":"The client with object id '` + principal + `' may not."}}`
	}
	roleDenial := iam("DeleteUser&UserName=u") + "403 " + awsError("AccessDenied", "User: arn:aws:sts::210987654321:assumed-role/ci/s is not authorized")
	for _, c := range []struct {
		removed, denied string
		want            bool
	}{
		{policy, vaultDenial(principal), true},
		{policy, vaultDenial(uuid), false},
		{assignment, armDenial(arm), true},
		{assignment, armDenial(arm + "2"), false},
		{iam("DetachRolePolicy&RoleName=ci&PolicyArn=arn:aws:iam::aws:policy/Admin") + "200", roleDenial, true},
		{iam("DeleteRolePolicy&RoleName=ci&PolicyName=inline") + "200", roleDenial, true},
		{iam("DeleteRolePolicy&RoleName=app&PolicyName=ci") + "200", roleDenial, false},
	} {
		removed, needs := translate(t, c.removed).Events[0], problemOf(translate(t, c.denied)).Needs
		got := slices.ContainsFunc(removed.Resource.Enables, func(key string) bool { return slices.Contains(needs, key) })
		if got != c.want || removed.Action != cloud.Delete {
			t.Errorf("%v and %v: got %v", removed.Resource.Enables, needs, got)
		}
	}
}

func TestTerraformsIDsGiveTheKeysOfTraffic(t *testing.T) {
	const crn = "crn:v1:bluemix:public:kms:eu-de:a/0a1b:" + principal + ":"
	for _, c := range [][3]string{
		{"aws_iam_role", "ci", iam("DeleteRole&RoleName=ci") + "200"},
		{"aws_s3_bucket", "logs", "DELETE https://logs.s3.eu-west-1.amazonaws.com/ -> 204"},
		{"aws_eip", "eipalloc-0a1b2c3d", "POST https://ec2.eu-west-1.amazonaws.com/ Action=ReleaseAddress&Version=2016-11-15&AllocationId=eipalloc-0a1b2c3d -> 200"},
		{"aws_route53_zone", "Z1", "DELETE https://route53.amazonaws.com/2013-04-01/hostedzone/Z1 -> 200"},
		{"azurerm_key_vault", group + vault, "DELETE " + arm + vault + " -> 200"},
		{"azurerm_key_vault_key", "https://kv.vault.azure.net/keys/k/4f1c", "DELETE https://kv.vault.azure.net/keys/k?api-version=7.4 -> 200"},
		{
			"azurerm_key_vault_access_policy", group + vault + "/objectId/" + principal,
			"PUT " + arm + vault + `/accessPolicies/remove {"properties":{"accessPolicies":[{"objectId":"` + principal + `"}]}} -> 200 {}`,
		},
		{"azuread_group", "/groups/" + uuid, "DELETE https://graph.microsoft.com/beta/groups/" + uuid + " -> 204"},
		{"ibm_is_subnet", "02b7-" + uuid, "DELETE https://eu-de.iaas.cloud.ibm.com/v1/subnets/02b7-" + uuid + " -> 204"},
		{"ibm_kms_key", crn + "key:" + uuid, "DELETE https://eu-de.kms.cloud.ibm.com/api/v2/keys/" + uuid + " -> 204"},
		{"ibm_kms_key_rings", "db:keyRing:" + crn + ":", "DELETE https://eu-de.kms.cloud.ibm.com/api/v2/key_rings/db -> 204"},
		{"ibm_satellite_location", "c1a2", `POST https://containers.cloud.ibm.com/global/v2/satellite/removeController {"controller":"c1a2"} -> 204`},
	} {
		own, _ := all.OfType(c[0])
		_, known, _ := own.Identify(c[0], c[1])
		if e := translate(t, c[2]).Events[0]; e.Action != cloud.Delete || known.Key != e.Resource.Key || known.Kind != e.Resource.Kind {
			t.Errorf("%s is %s (%s), but traffic gives %s (%s)", c[0], known.Key, known.Kind, e.Resource.Key, e.Resource.Kind)
		}
	}
	own, _ := all.OfType("aws_sns_topic")
	_, topic, _ := own.Identify("aws_sns_topic", "arn:aws:sns:eu-west-1:210987654321:alerts")
	if _, policy, _ := own.Identify("aws_sns_topic_policy", topic.Name); policy.Key == topic.Key || len(policy.Aliases) > 0 {
		t.Errorf("a policy passes for the topic whose id it has: %+v", policy)
	}
}

func TestOnlyThreeWordsEndAnARMOperation(t *testing.T) {
	for word, want := range map[string]cloud.Progress{"Succeeded": cloud.Succeeded, "Canceled": cloud.Failed, "Successful": cloud.Running, "Deleted": cloud.Running} {
		e := translate(t, `GET https://management.azure.com/providers/Microsoft.App/operations/o -> 200 {"status":"`+word+`"}`).Events[0]
		if e.Progress != want || (e.Anomaly&cloud.NonTerminalEnd != 0) != (want == cloud.Running) {
			t.Errorf("%s gives %+v", word, e)
		}
	}
}

func TestLaterPagesAndContentsAreMarked(t *testing.T) {
	for line, want := range map[string]bool{
		"GET " + arm + `/resources?%24top=10 -> 200 {"value":[]}`:                                        false,
		"GET " + arm + `/resources?%24skiptoken=REDACTED -> 200 {"value":[]}`:                            true,
		`GET https://eu-de.iaas.cloud.ibm.com/v1/subnets?start=a -> 200 {"subnets":[]}`:                  true,
		"GET https://logs.s3.amazonaws.com/?list-type=2&continuation-token=a -> 200 <ListBucketResult/>": true,
	} {
		if got := translate(t, line).Events[0].Listing.Continues; got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
	for url, want := range map[string]bool{
		"https://logs.s3.amazonaws.com/a/b?versionId=1": true, "https://logs.s3.amazonaws.com/": false,
		"https://logs.z1.blob.storage.azure.net/c/a/b": true, "https://logs.blob.core.windows.net/c?restype=container": false,
	} {
		if r := translate(t, "DELETE "+url+" -> 202").Events[0].Resource; r.Content != want {
			t.Errorf("%s gives %+v", url, r)
		}
	}
}

func TestIBMDatabaseTaskIsFollowed(t *testing.T) {
	const api = "https://api.eu-de.databases.cloud.ibm.com/v5/ibm/"
	remove := translate(t, "DELETE "+api+`deployments/d/users/database/app -> 202 {"task":{"id":"t1","status":"running"}}`).Events[0]
	poll := translate(t, "GET "+api+`tasks/t1 -> 200 {"task":{"id":"t1","status":"failed"}}`).Events[0]
	if len(remove.Links) != 1 || remove.Links[0].Key != poll.Polls || poll.Progress != cloud.Failed {
		t.Errorf("got %+v and %+v", remove, poll)
	}
}

func TestAdviceForIBMAndOtherAPIs(t *testing.T) {
	const groups = "https://resource-controller.cloud.ibm.com/v2/resource_groups/"
	full := &cloud.Problem{Cause: cloud.NotEmpty}
	subject := func(line string) cloud.Subject {
		call := translate(t, line)
		return cloud.Subject{API: call.API, Resource: call.Events[0].Resource}
	}
	protected := &cloud.Problem{Cause: cloud.Locked, Message: "delete_protection is enabled"}
	for _, c := range []struct {
		c    cloud.Case
		want string
	}{
		{cloud.Case{Problem: full, Target: subject("GET " + groups + `g1 -> 200 {"id":"g1","name":"my group"}`)}, "--type all -g 'my group'"},
		{cloud.Case{Problem: full, Target: subject("DELETE " + groups + "g1 -> 204")}, "--type all -g GROUP_NAME"},
		{cloud.Case{Problem: full, Target: subject("DELETE https://eu-de.iaas.cloud.ibm.com/v1/subnets/s1 -> 204")}, "ibmcloud is subnet-reserved-ips s1"},
		{cloud.Case{Problem: full, Target: subject("DELETE https://eu-de.iaas.cloud.ibm.com/v1/subnets/--all -> 204")}, "subnet-reserved-ips ID"},
		{cloud.Case{Problem: protected, Terraform: true}, "Set this on the resource, so that the provider agrees to delete it.\n    delete_protection = false"},
		{cloud.Case{Problem: protected, Terraform: true, Deposed: true}, ""},
	} {
		got := advice.Text(all.Named(c.c.Target.API.Cloud).Advise(&c.c))
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestARMReferencesKeepTheirKeysBeyondASCII(t *testing.T) {
	const table = group + "-Übung/providers/Microsoft.Network/routeTables/t"
	deleted := translate(t, "DELETE https://management.azure.com"+table+" -> 200").Events[0].Resource
	user := all.Translate(exchange("GET " + arm + vault + ` -> 200 {"properties":{"routeTable":{"id":"` + table + `"}}}`)).Events[0].Resource
	if !slices.Contains(user.Uses, deleted.Key) {
		t.Errorf("%q lacks %q", user.Uses, deleted.Key)
	}
}

func TestAnEndlessIDGivesFewKeys(t *testing.T) {
	id := group + strings.Repeat("/a/b", 5000)
	p := problemOf(all.Translate(exchange("DELETE " + arm + ` -> 403 {"error":{"code":"AuthorizationFailed","message":"Not over ` + id + `"}}`)))
	if len(p.Needs) == 0 || len(p.Needs) > 20 {
		t.Errorf("got %d keys", len(p.Needs))
	}
}

func TestADisksNameIsNoFileToAz(t *testing.T) {
	const compute = group + "/providers/Microsoft.Compute/"
	for name, want := range map[string]bool{"data": true, "@secrets.txt": false, "--debug": false} {
		c := cloud.Case{Problem: &cloud.Problem{Cause: cloud.InUse}, Blockers: make([]cloud.Subject, 1)}
		c.Target.Name, c.Blockers[0].Name = compute+"disks/"+name, compute+"virtualMachines/web"
		if got := advice.Text(all.Named("azure").Advise(&c)); strings.Contains(got, name) != want {
			t.Errorf("%s gives %s", name, got)
		}
	}
}
