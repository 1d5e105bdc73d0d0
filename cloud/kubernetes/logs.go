package kubernetes

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

var logs = cloud.Logs{
	Fit:    fit,
	Mend:   mend,
	Suits:  suits,
	FullID: "uid", FullIDDepth: 1, // in the metadata block
	Tools: []cloud.Tool{
		{Name: "kubectl", Marks: []string{
			"Error from server", "timed out waiting for the condition on ", "Unable to connect to the server: ", "The connection to the server ",
			"You must be logged in to the server",
		}},
		{Name: "helm"},
	},
}

// mend turns protobuf that a log has damaged into JSON, if the whole message can still be made out.
func mend(x *trace.Exchange, _ string) bool {
	if body := &x.Response.Body; strings.HasPrefix(body.Text, magic) {
		if text, ok := protobufToJSON(body.Text); ok {
			body.Text, body.Loss = text, trace.Masked
		}
	}
	return false
}

// suits matters because these providers' errors name no address, and often no object.
func suits(text, resourceType string) int {
	at, _ := refOfType(resourceType, "any")
	only := func(fits bool) int {
		if fits {
			return 1
		}
		return -1
	}
	switch {
	case anyof.HasPrefix(text, "Timed out when waiting for resource", "Error deleting resource ", "Error waiting for deletion."):
		return only(resourceType == "kubernetes_manifest")
	case anyof.HasPrefix(text, "Error uninstalling release", "uninstallation completed with"):
		return only(at.typeName == releases)
	case strings.TrimSpace(text) != "context deadline exceeded":
	case at.typeName == namespaces:
		return 1
	case resourceType == "kubernetes_manifest", kindOf(at.typeName) != nil && !at.has(awaited):
		return -1
	}
	return 0
}

// fit pairs the dumps of providers before 2.25, which carry no id, by the name in the answer.
func fit(request *trace.Request, response *trace.Response) int {
	r, ok := routeOf(&trace.Exchange{Request: *request, Response: *response})
	if !ok || r.name == "" {
		return 0
	}
	o := readBody(response.Body, r.typeName)
	if o == nil {
		return 0
	}
	at := ref{calledRef(o.Kind, "", "").typeName, o.Metadata.Namespace, o.Metadata.Name}
	if o.Kind == "Status" {
		at = statusSubject(response.Body.Text)
		at.namespace = r.namespace
	}
	switch {
	case at.name == "":
		return 0
	case at.id() != r.id() || kindOf(at.typeName) != nil && at.typeName != r.typeName:
		return -1
	case o.Kind == "Status" && o.Message == "" && request.Method != http.MethodDelete:
		return -1 // only a delete is answered with Success
	}
	return 1
}

// statusSubject is the object that a Status in JSON is about.
func statusSubject(text string) ref {
	details := gjson.Get(text, "details")
	return newRef(joinType(details.Get("kind").Str, details.Get("group").Str), "", details.Get("name").Str)
}
