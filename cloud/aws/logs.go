package aws

import (
	"net/textproto"
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

var logs = cloud.Logs{
	Formats: []*cloud.LogFormat{
		{
			Fields:     &cloud.LogFields{Request: "HTTP Request Sent", Response: "HTTP Response Received", Key: logKey, Body: loggedBody},
			Unseen:     unseenRequest,
			NameUnseen: nameUnseen,
			StartUp:    isStartUpCall,
		},
		// The provider wrote dumps until 2023.
		{
			Starts:     []string{"[aws-sdk-go]"},
			Read:       readV1Statement,
			BodyFit:    v1BodyFit,
			Unseen:     unseenRequest,
			NameUnseen: nameUnseen,
			StartUp:    isStartUpCall,
		},
		{Starts: []string{"[aws-sdk-go-v2] Re"}, Read: readV2Statement},
	},
	Mend:   mendDelete,
	FullID: "arn",
	Tools:  []cloud.Tool{{Name: "aws", Marks: []string{"An error occurred ("}}, {Name: "eksctl"}},
}

func nameUnseen(x *trace.Exchange) bool { return nameUnknown(x, trace.UnknownID) }

func isStartUpCall(_, operation string) bool {
	return strings.HasSuffix(operation, "/GetCallerIdentity")
}

// logKey knows the names of three generations of the provider.
func logKey(key string) (cloud.LogField, string) {
	switch key {
	case "http.method", "http.request.method":
		return cloud.FieldMethod, ""
	case "http.url", "url.full":
		return cloud.FieldURL, ""
	case "http.status_code", "http.response.status_code":
		return cloud.FieldStatus, ""
	case "http.request.body", "http.response.body":
		return cloud.FieldBody, ""
	case "http.request_content_length", "http.response_content_length":
		return cloud.FieldSize, ""
	case "http.user_agent", "user_agent.original":
		return cloud.FieldHeader, "User-Agent"
	case "http.duration":
		return cloud.FieldMilliseconds, ""
	case "aws.service", "rpc.service":
		return cloud.FieldService, ""
	case "aws.operation", "rpc.method":
		return cloud.FieldOperation, ""
	case "aws.region":
		return cloud.FieldRegion, ""
	case "tf_req_id":
		return cloud.FieldKey, ""
	}
	if _, name, ok := strings.Cut(key, ".header."); ok && strings.HasPrefix(key, "http.re") {
		return cloud.FieldHeader, textproto.CanonicalMIMEHeaderKey(strings.ReplaceAll(name, "_", "-"))
	}
	return cloud.FieldIgnored, ""
}

func loggedBody(logged cloud.LoggedBody, judge func(string, int) trace.Body) trace.Body {
	if logged.Present && logged.Text == "" && logged.Size <= 0 {
		return trace.Body{}
	}
	// The marker also follows a whole body whose last line passed the limit.
	text, marked := strings.CutSuffix(strings.TrimSuffix(logged.Text, "\n"), "[truncated...]")
	if marked {
		text = strings.TrimSuffix(text, "\n")
	}
	logged.Text = text
	if text != "" && logged.Header.Get("Smithy-Protocol") == "rpc-v2-cbor" {
		return mendCBOR(logged)
	}
	// Any run of 40 letters is starred out like a secret key, and "Action=" with some names makes one.
	if strings.HasPrefix(text, "Acti****") {
		if _, action, _ := strings.Cut(logged.Operation, "/"); len("Action=")+len(action) == 40 && len(text) >= 40 {
			text = "Action=" + action + text[40:]
		}
	}
	body := judge(text, logged.Size)
	if marked && logged.Size < 0 && body.Whole() && strings.IndexAny(text, "{[<") != 0 {
		body.Loss = trace.Cut
	}
	if body.Loss == trace.NoLoss && strings.Contains(text, "********") {
		body.Loss = trace.Masked
	}
	return body
}

// readV1Statement reads "[aws-sdk-go] DEBUG: Request ec2/DeleteVpc Details:", the same of a response or of a
// failure to send, and the unlabelled statement that holds a body.
func readV1Statement(line []byte) (cloud.LogStatement, bool) {
	rest := line[len("[aws-sdk-go]"):]
	if len(rest) > 0 && rest[0] == ' ' {
		rest = rest[1:]
	}
	if len(rest) < len("DEBUG") || string(rest[:len("DEBUG")]) != "DEBUG" {
		return cloud.LogStatement{Kind: cloud.LogBody, Rest: rest}, true
	}
	switch words := strings.SplitN(string(rest), " ", 6); {
	case len(words) == 4 && words[3] == "Details:" && words[1] == "Response":
		return cloud.LogStatement{Kind: cloud.LogResponse, Operation: words[2]}, true
	case len(words) == 4 && words[3] == "Details:":
		return cloud.LogStatement{Kind: cloud.LogRequest, Operation: words[2]}, true
	case len(words) == 6 && words[1] == "Send":
		return cloud.LogStatement{Kind: cloud.LogFailure, Operation: words[3], Reason: words[5]}, true
	}
	return cloud.LogStatement{}, true
}

func v1BodyFit(operation string, response *trace.Response, body string) (fit int) {
	id := response.Header.Get("X-Amzn-Requestid")
	_, name, _ := strings.Cut(operation, "/")
	// The strongest evidence comes first.
	for _, holds := range [...]bool{
		id != "" && strings.Contains(body, id),
		strings.Contains(body, "<"+name+"Response"),
		response.Header.Get("Content-Length") == strconv.Itoa(len(body)),
		response.Status >= 400 == (strings.Contains(body, "<Error>") || strings.Contains(body, `"__type"`)),
	} {
		fit *= 2
		if holds {
			fit++
		}
	}
	return fit
}

func readV2Statement(line []byte) (cloud.LogStatement, bool) {
	switch string(line) {
	case "[aws-sdk-go-v2] Request":
		return cloud.LogStatement{Kind: cloud.LogRequest}, true
	case "[aws-sdk-go-v2] Response":
		return cloud.LogStatement{Kind: cloud.LogResponse}, true
	}
	return cloud.LogStatement{}, false
}
