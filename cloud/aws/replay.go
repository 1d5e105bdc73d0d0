package aws

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

var replay = cloud.Replay{
	Setup: replaySetup, ValidID: validReplayID, Describe: describeForReplay, Attributes: replayAttributes, Refuse: refuseUnrecorded,
}

var shownAccount = lazy.Compile(`(?:<Account>|<ownerId>|arn:aws[a-z-]*:[a-z0-9-]+:[a-z0-9-]*:|https://)(\d{12})\b`)

// replaySetup finds the account too, since providers put its id into some requests.
func replaySetup(recorded []*trace.Exchange) cloud.ReplaySetup {
	account, region := "", ""
	for _, x := range recorded {
		if account == "" {
			account = shownAccount.Find(x.Request.URL + " " + x.Response.Body.Text)
		}
		if region == "" {
			if call, _ := Translate(x); awsapi.IsRegion(call.API.Region) {
				region = call.API.Region
			}
		}
	}
	account, region = cmp.Or(account, "123456789012"), cmp.Or(region, "us-east-1")
	return cloud.ReplaySetup{
		Blocks: map[string]string{"aws": "", "awscc": ""},
		Variables: []string{
			"AWS_ACCESS_KEY_ID=replay", "AWS_SECRET_ACCESS_KEY=replay", "AWS_EC2_METADATA_DISABLED=true",
			"AWS_REGION=" + region, "AWS_DEFAULT_REGION=" + region,
		},
		StartUp: func(r *trace.Request) (trace.Response, bool) {
			if call, _ := Translate(&trace.Exchange{Request: *r}); call.Operation != callerIdentity {
				return trace.Response{}, false
			}
			return httpapi.Reply(http.StatusOK, "text/xml", fmt.Sprintf("<GetCallerIdentityResponse><GetCallerIdentityResult>"+
				"<Arn>arn:%s:iam::%s:user/replay</Arn><UserId>replay</UserId><Account>%[2]s</Account>"+
				"</GetCallerIdentityResult></GetCallerIdentityResponse>", partitionOfRegion(region), account)), true
		},
	}
}

func partitionOfRegion(region string) string {
	for prefix, partition := range map[string]string{"cn-": "aws-cn", "us-gov-": "aws-us-gov", "eusc-": "aws-eusc"} {
		if strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return "aws"
}

// validReplayID can ask little, since ids are names, ARNs, URLs and object keys, joined in every way.
func validReplayID(id string) bool { return !strings.ContainsAny(id, `"\`) }

// describeForReplay leaves the host out, which differs with the SDK's version and for emulators.
func describeForReplay(x *trace.Exchange) cloud.ReplayRequest {
	call := awsapi.Recognize(x)
	if call == nil {
		return httpapi.Describe(x)
	}
	defer call.Release()
	request := cloud.ReplayRequest{
		Route:     call.Service.Name + " " + call.Op.Name,
		Arguments: map[string]string{},
		Writes:    call.Op.Verb != cloud.Read,
	}
	if call.Service.Name != "s3" { // whose clients look for a bucket in several regions
		request.Route += " " + call.Region
	}
	values := map[string][]string{}
	var collect func(path string, node *awsapi.Node)
	collect = func(path string, node *awsapi.Node) {
		if node.Text != "" {
			values[path] = append(values[path], node.Text)
		}
		for i := range node.Fields {
			collect(path+"/"+strings.ToLower(node.Fields[i].Name), &node.Fields[i])
		}
	}
	for i := range call.Params().Fields {
		field := &call.Params().Fields[i]
		if name := strings.ToLower(field.Name); !isIncidental(name, call) {
			collect(name, field)
		}
	}
	for path, texts := range values {
		slices.Sort(texts)
		request.Arguments[path] = strings.Join(texts, ",")
	}
	return request
}

// isIncidental reports whether a parameter, in lower case, belongs to the protocol or changes with each try.
func isIncidental(name string, call *awsapi.Call) bool {
	switch name {
	case "action", "version":
		return call.Service.Query
	case "x-id", "clienttoken", "clientrequesttoken", "idempotencytoken", "callerreference", "changetoken", "locktoken",
		"limit", "pagesize", "maxresults", "maxitems", "maxrecords", "max-keys":
		return true
	}
	return anyof.HasPrefix(name, "x-amz-", "signature")
}

func refuseUnrecorded(x *trace.Exchange, code, message string) trace.Response {
	call := awsapi.Recognize(x)
	if call == nil {
		return httpapi.Refuse(x, code, message)
	}
	defer call.Release()
	detail := fmt.Sprintf("<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
	contentType, body := "text/xml", ""
	header := trace.Header{{Name: "X-Amzn-Errortype", Value: code}}
	switch name := call.Service.Name; {
	case x.Request.Header.Get("Smithy-Protocol") != "":
		encoded, _ := cbor.Marshal(map[string]string{"__type": code, "message": message}) // strings always encode
		contentType, body = "application/cbor", string(encoded)
		header = append(header, trace.Field{Name: "Smithy-Protocol", Value: "rpc-v2-cbor"})
	case name == "ec2":
		body = "<Response><Errors>" + detail + "</Errors></Response>"
	case name == "s3":
		body = detail
	case call.Params().Has("Action") && call.Service.Query, name == "route53", name == "cloudfront", name == "s3control":
		body = "<ErrorResponse>" + detail + "</ErrorResponse>"
	default:
		contentType, body = "application/json", fmt.Sprintf(`{"__type":%q,"message":%q}`, code, message)
	}
	response := httpapi.Reply(httpapi.RefusalStatus, contentType, body)
	response.Header = append(response.Header, header...)
	return response
}
