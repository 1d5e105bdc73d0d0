package tflog

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/trace"
)

const (
	requestSent      = "HTTP Request Sent"
	responseReceived = "HTTP Response Received"
	truncationMarker = "[truncated...]"
)

const azurePath = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/"

func azureRequest(method, name string) string {
	return fmt.Sprintf("[DEBUG] AzureRM Request: \n%s %s%s?api-version=1 HTTP/1.1\nHost: management.azure.com\n\n\n", method, azurePath, name)
}

func azureHeading(name string) string {
	return "[DEBUG] AzureRM Response for https://management.azure.com" + azurePath + name + "?api-version=1: \n"
}

func azureResponse(name string, status int, body string) string {
	return azureHeading(name) + fmt.Sprintf("HTTP/2.0 %d X\nContent-Length: %d\n\n%s\n", status, len(body), body)
}

// awsEntry gives a structured entry of the aws provider, with its body among its fields.
func awsEntry(message, fields, body string) string {
	kind := map[string]string{requestSent: "request", responseReceived: "response"}[message]
	return "2024-05-06T07:08:09.123+0200 [DEBUG] provider.terraform-provider-aws_v5.0.0_x5.exe: " + message + ": tf_req_id=1\n  http." + kind + ".body=\n  | " +
		strings.ReplaceAll(body, "\n", "\n  | ") + "\n   " + fields + " timestamp=\"2024-05-06T07:08:09.122+0200\"\n"
}

func awsCall(operation, request, fields, response string) string {
	return awsEntry(requestSent, operation+" http.method=POST http.url=https://aws.test/", request) +
		awsEntry(responseReceived, operation+" http.status_code=200 "+fields, response)
}

func azAPI(method string, status int, body string) string {
	traffic, _ := json.Marshal(map[string]any{
		"request":  map[string]any{"method": method, "url": "https://management.azure.com/a", "body": ""},
		"response": map[string]any{"statusCode": status, "headers": map[string]string{"Date": "today"}, "body": body},
	})
	return "[DEBUG] Live traffic: " + string(traffic)
}

func azureADDump(kind, text string) string {
	return statement("azuread", "2024/05/06 07:08:09 [DEBUG] ============================ Begin AzureAD "+kind+" ============================\n"+
		text+"\n============================= End AzureAD "+kind+" =============================")
}

var (
	longJSON  = `{"a":"` + strings.Repeat("x", 2*65536-8) + `"}`
	longEntry = `{"@caller":"x","@level":"debug","@message":"HTTP Response Received","http.response.body":"<a>` +
		strings.Repeat("x", 70000) + `</a>\n[truncated...]","http.status_code":200,"rpc.method":"S3/ListObjects","tf_req_id":"1"}`
	starredAction = "Acti" + strings.Repeat("*", 32) + "ment&Id=1"
	cborHeader    = "http.request.header.smithy_protocol=rpc-v2-cbor http.response.header.smithy_protocol=rpc-v2-cbor"
)

// formatCases follow the source of the libraries that write each format. request and response are the
// bodies of the last exchange, where they matter.
var formatCases = []struct{ name, log, want, request, response string }{
	{name: "a body in pieces of 64 KiB",
		log:  relay("azurerm", azureRequest("GET", "a")+azureResponse("a", 200, longJSON)+"[DEBUG] next"),
		want: "\nGET management.azure.com a 200", response: longJSON},
	{name: "azurerm statements that come whole",
		log: statement("azurerm", "AzureRM Request: \nDELETE /a HTTP/1.1\r\nHost: management.azure.com\r\n\r") +
			statement("azurerm", "AzureRM Response for https://management.azure.com/a: \nHTTP/2.0 202 Accepted\r\nContent-Length: 0"),
		want: "\nDELETE management.azure.com a 202 empty"},
	{name: "Terraform 0.12",
		log: strings.ReplaceAll(relay("azurerm_v1.44.0_x4", strings.ReplaceAll(azureRequest("GET", "a")+azureResponse("a", 404, "{}"), "[DEBUG]", "2024/05/06 07:08:09 [DEBUG]")),
			"provider.terraform", "plugin.terraform"),
		want: "\nGET management.azure.com a 404"},
	{name: "chunks that end inside a value",
		log:  relay("azurerm", azureRequest("GET", "a")+azureHeading("a")+"HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n9\n{\n \"a\":\"b\n4\nc\"\n}\n0\n\n"),
		want: "\nGET management.azure.com a 200", response: "{\n \"a\":\"bc\"\n}"},
	{name: "bodies that people removed are not empty",
		log: relay("azurerm", azureRequest("GET", "a")+azureHeading("a")+"HTTP/2.0 200 OK\nContent-Length: 90\n\n\n"+
			azureRequest("GET", "b")+azureHeading("b")+"HTTP/2.0 200 OK\nVary: x\n\n\n"+
			azureRequest("GET", "c")+azureResponse("c", 200, "{...}")+
			azureRequest("GET", "d")+azureResponse("d", 200, `{"id": ...`)),
		want: `
GET management.azure.com a 200 dropped
GET management.azure.com b 200 dropped
GET management.azure.com c 200 dropped
GET management.azure.com d 200 cut`},
	{name: "a subscription hidden in two ways",
		log: relay("azurerm", strings.Replace(azureRequest("DELETE", "a"), "00000000-0000-0000-0000-000000000001", "<my sub>", 1)+
			strings.Replace(azureResponse("a", 200, ""), "00000000-0000-0000-0000-000000000001", "***", 1)),
		want: "\nDELETE management.azure.com a 200 empty"},
	{name: "failures of the connection",
		log: relay("azurerm", azureRequest("DELETE", "a")+
			"[ERR] DELETE https://management.azure.com"+azurePath+"a?api-version=1 request failed: Delete \"x\": EOF\n"+
			"[DEBUG] DELETE https://management.azure.com"+azurePath+"a?api-version=1: retrying in 1s (3 left)\n"+
			azureResponse("a", 202, "")+azureRequest("GET", "a")+
			"[ERR] GET https://management.azure.com"+azurePath+"a?api-version=1 request failed: Get \"x\": context deadline exceeded\n"+
			azureRequest("GET", "b")),
		want: `
DELETE management.azure.com a 0 transport-error
DELETE management.azure.com a 202 empty
GET management.azure.com a 0 cancelled
GET management.azure.com b 0 not-logged`},
	{name: "responses without requests",
		log: relay("azurerm", azureResponse("a", 202, "")+azureResponse("a", 200, "{}")+azureResponse("b", 400, `{"code":"CannotBeDeleted"}`)),
		want: `
GET management.azure.com a 200 uncertain
DELETE management.azure.com b 400 uncertain`},
	{name: "two processes write at once",
		log: relay("azurerm", azureRequest("GET", "a")+azureRequest("GET", "b")+azureHeading("a")+azureHeading("b")+
			"HTTP/2.0 404 X\nHTTP/2.0 200 OK\nContent-Length: 0\n\n"),
		want: `
GET management.azure.com a 0 not-logged
GET management.azure.com b 404 dropped uncertain`},

	{name: "azuread",
		log: azureADDump("Request", "Request ID: 1\n\nDELETE /v1.0/groups/g HTTP/1.1\r\nHost: graph.microsoft.com\r\n\r\n") +
			azureADDump("Request", "Request ID: 2\n\nGET /v1.0/groups/g HTTP/1.1\r\nHost: graph.microsoft.com\r\n\r\n") +
			azureADDump("Response", "GET https://graph.microsoft.com/v1.0/groups/g\nRequest ID: 2\n\nHTTP/2.0 200 OK\r\nVary: x\r\n\r\n"+`{"@odata.context":"x"}`) +
			azureADDump("Response", "DELETE https://graph.microsoft.com/v1.0/groups/g\nRequest ID: 1\n\nHTTP/2.0 204 No Content\r\n\r\n"),
		want: "\nDELETE graph.microsoft.com g 204 empty\nGET graph.microsoft.com g 200", response: `{"@odata.context":"x"}`},
	{name: "azuread before it had request ids",
		log: relay("azuread", "[DEBUG] Begin AzureAD Request: =====\nDELETE /g HTTP/1.1\nHost: graph.microsoft.com\n\n\n==================== End AzureAD Request\n"+
			"[DEBUG] Begin AzureAD Response for DELETE https://graph.microsoft.com/g: =====\nHTTP/1.1 204 No Content\n\n\n==================== End AzureAD Response"),
		want: "\nDELETE graph.microsoft.com g 204 empty"},
	{name: "azapi",
		log: statement("azapi", azAPI("DELETE", 202, "")) + statement("azapi", azAPI("GET", 200, "REDACTED")) +
			statement("azapi", azAPI("GET", 0, `Get "https://x": EOF`)) + relay("azapi", azAPI("GET", 200, longJSON)),
		want: `
DELETE management.azure.com a 202 empty
GET management.azure.com a 200 dropped
GET management.azure.com a 0 transport-error
GET management.azure.com a 200`, response: longJSON},

	{name: "three generations of aws fields",
		log: awsCall("aws.service=EC2 aws.operation=DeleteVpc", "a=b", "", "<a/>") + awsCall(`rpc.method=DeleteJob rpc.service="S3 Control"`, "a=b", "", "<a/>") +
			awsCall("rpc.method=IAM/DeleteRole", "a=b", `http.response.header.server=["a b", c]`, "{\n\\t\"a\": 1\n}"),
		want: `
POST aws.test EC2/DeleteVpc 200
POST aws.test S3 Control/DeleteJob 200
POST aws.test IAM/DeleteRole 200`, request: "a=b", response: "{\n\t\"a\": 1\n}"},
	{name: "the truncation marker",
		log: awsCall("rpc.method=A/Cut", "a=b", "", "<a>\n<b></b>\n[truncated...]") + awsCall("rpc.method=A/CutInLine", "a=b", "", `{"a":"b[truncated...]`) +
			awsCall("rpc.method=S3/GetObject", "a=b", "", "[Redacted: 9 bytes]") + awsCall("rpc.method=A/Whole", "a=b", "", "<a></a>\n[truncated...]"),
		want: `
POST aws.test A/Cut 200 cut
POST aws.test A/CutInLine 200 cut
POST aws.test S3/GetObject 200 dropped
POST aws.test A/Whole 200`, response: "<a></a>"},
	{name: "an action that was taken for a secret key",
		log:  awsCall("rpc.method=EC2/DeleteTransitGatewayVpcAttachment", starredAction, "", "<a/>"),
		want: "\nPOST aws.test EC2/DeleteTransitGatewayVpcAttachment 200", request: "Action=DeleteTransitGatewayVpcAttachment&Id=1"},
	{name: "damaged CBOR",
		log: awsCall("rpc.method=CloudWatch/DescribeAlarms "+cborHeader, "\ufffd", "", "\ufffdaA\ufffd\ufffdaBaC") +
			awsCall("rpc.method=CloudWatch/DeleteAlarms "+cborHeader, "\ufffdeNames\ufffdaax\\x18"+strings.Repeat("b", 24), "", "\ufffdf__typeaE\ufffd"),
		want:    "\nPOST aws.test CloudWatch/DescribeAlarms 200 cut\nPOST aws.test CloudWatch/DeleteAlarms 200",
		request: "\xa1eNames\x82aax\x18" + strings.Repeat("b", 24), response: "\xa1f__typeaE"},
	{name: "an aws entry too long for Terraform to unpack",
		log:  awsEntry(requestSent, "rpc.method=S3/ListObjects http.method=GET http.url=https://aws.test/", "") + relay("aws_v5.0.0_x5.exe", longEntry),
		want: "\nGET aws.test S3/ListObjects 200"},
	{name: "an aws response alone",
		log:  awsEntry(responseReceived, "rpc.method=EC2/DeleteVpc aws.region=eu-west-1 http.status_code=400", "<a/>"),
		want: "\nPOST ec2.eu-west-1.amazonaws.com EC2/DeleteVpc 400"},
	{name: "an excerpt from Terraform 0.9",
		log: `I saw this:
2017/03/04 05:06:07 [DEBUG] plugin: terraform: aws-provider (internal) 2017/03/04 05:06:07 [DEBUG] [aws-sdk-go] DEBUG: Request ec2/DeleteSubnet Details:
...
05:06:08 [DEBUG] [aws-sdk-go] DEBUG: Response ec2/DeleteSubnet Details:
2017/03/04 05:06:08 [DEBUG] plugin: terraform: ---[ RESPONSE ]--------------------------------------
2017/03/04 05:06:08 [DEBUG] plugin: terraform: HTTP/1.1 400 Bad Request
2017/03/04 05:06:08 [DEBUG] plugin: terraform: <Response><Errors/></Response>
Any ideas?`,
		want: "\nPOST ec2.amazonaws.com ec2/DeleteSubnet 400", response: "<Response><Errors/></Response>"},
	{name: "aws-sdk-go bodies out of turn",
		log: statement("aws", "[aws-sdk-go] DEBUG: Response ec2/DeleteVpc Details:\n---[ RESPONSE ]---\nHTTP/1.1 200 OK\r\n\r\n\n---------------------") +
			statement("aws", "[aws-sdk-go] DEBUG: Response ec2/DeleteSubnet Details:\n---[ RESPONSE ]---\nHTTP/1.1 400 Bad\r\n\r\n\n---------------------") +
			statement("aws", "[aws-sdk-go] <Response><Error></Error></Response>") + statement("aws", "[aws-sdk-go] <DeleteVpcResponse/>"),
		want: "\nPOST ec2.amazonaws.com ec2/DeleteSubnet 400\nPOST ec2.amazonaws.com ec2/DeleteVpc 200", response: "<DeleteVpcResponse/>"},
	{name: "aws-sdk-go-v2 dumps",
		log: statement("aws", "[aws-sdk-go-v2] Request\nDELETE /zones/z HTTP/1.1\r\nHost: aws.test\r\n\r") +
			statement("aws", "[aws-sdk-go-v2] Response\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"),
		want: "\nDELETE aws.test z 200"},

	{name: "IBM's cluster client",
		log: statement("ibm", "2024/05/06 07:08:09 [DEBUG] REQUEST: [2024-05-06T07:08:09Z] GET /global/v2/getCluster?cluster=abc HTTP/1.1\r\nHost: containers.cloud.ibm.com\r\n\r") +
			statement("ibm", "2024/05/06 07:08:09 [DEBUG] RESPONSE: [2024-05-06T07:08:09Z] Elapsed: 1ms HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\n"+`{"token":"[PRIVATE DATA HIDDEN]"}`),
		want: "\nGET containers.cloud.ibm.com getCluster 200 masked", response: `{"token":"REDACTED"}`},
}

func TestFormats(t *testing.T) {
	for _, c := range formatCases {
		t.Run(c.name, func(t *testing.T) {
			exchanges, _ := expect(t, c.log, c.want)
			last := exchanges[len(exchanges)-1]
			for want, got := range map[string]trace.Body{c.request: last.Request.Body, c.response: last.Response.Body} {
				if want != "" && (got.Text != want || !got.Whole()) {
					t.Errorf("got body %.80q (%s), want %.80q", got.Text, got.Loss, want)
				}
			}
		})
	}
}

func TestAWSHeadersGetTheirWireNames(t *testing.T) {
	for _, name := range []string{"aws.log", "aws.jsonlog"} {
		exchanges, _ := scan(t, sample(t, name))
		header := exchanges[1].Request.Header
		if !strings.Contains(header.Get("Authorization"), "/us-east-1/ec2/aws4_request") || header.Get("Amz-Sdk-Request") != "attempt=1; max=25" ||
			!strings.Contains(header.Get("User-Agent"), "aws-sdk-go-v2/") {
			t.Errorf("%s: %v", name, header)
		}
	}
}

func TestRefusedDeleteWithoutItsRequestIsNamedUnknown(t *testing.T) {
	refusal := awsEntry(responseReceived, "rpc.method=EC2/DeleteVpc http.status_code=400", "<a/>")
	for log, want := range map[string]string{
		refusal: "https://ec2.amazonaws.com/?VpcId=unknown",
		refusal + awsCall("rpc.method=EC2/DeleteVpc", "VpcId=vpc-1", "", "<a/>"): "https://ec2.amazonaws.com/",
	} {
		if exchanges, _ := scan(t, log); !strings.EqualFold(exchanges[0].Request.URL, want) {
			t.Errorf("got %s, want %s", exchanges[0].Request.URL, want)
		}
	}
}

func TestJSONFieldsGoOnAfterNestedOnes(t *testing.T) {
	got := ""
	for name, value := range jsonFields([]byte(`{"a":{"b":1,"c":"}"},"d":[{"e":[1]}],"f":[[1],2],"g":3,"h":{"cut":`)) {
		got += string(name) + "=" + string(value) + " "
	}
	if want := `a={"b":1,"c":"}"} d=[{"e":[1]}] f=[[1],2] g=3 `; got != want {
		t.Errorf("got %s", got)
	}
}
