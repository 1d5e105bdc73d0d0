package google

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

var replay = cloud.Replay{Setup: replaySetup, ValidID: validID, Describe: describeRequest, Attributes: replayAttributes, Refuse: refuse}

func replaySetup(recorded []*trace.Exchange) cloud.ReplaySetup {
	var project string
	for _, x := range recorded {
		if r, _ := routeOf(x.Request.URL); isPlain(r.project()) && !isNumber(r.project()) {
			project = cmp.Or(project, r.project())
		}
	}
	return cloud.ReplaySetup{
		Blocks: map[string]string{"google": ""},
		// With a token the provider looks for no other credentials. Its libraries would ask a metadata server past any
		// proxy, and no port has the number 0.
		Variables: []string{"GOOGLE_OAUTH_ACCESS_TOKEN=replay", "GCE_METADATA_HOST=127.0.0.1:0", "GOOGLE_PROJECT=" + cmp.Or(project, "replay-project")},
		StartUp: func(r *trace.Request) (trace.Response, bool) {
			if serviceAt(r.Host()) != "openidconnect" {
				return trace.Response{}, false
			}
			return httpapi.ReplyJSON(http.StatusOK, `{"email":"replay@example.com"}`), true
		},
	}
}

func validID(id string) bool {
	_, isLink := routeOf(id)
	leadsElsewhere := strings.Contains(id, "://") && !isLink && !strings.Contains(id, "://iam."+domain+"/")
	return !leadsElsewhere && !strings.ContainsAny(id, `"\<>`) && !strings.Contains(id, "/../")
}

// describeRequest leaves out the version, in which google and google-beta differ.
func describeRequest(x *trace.Exchange) cloud.ReplayRequest {
	r, _ := routeOf(x.Request.URL)
	method := x.Request.Method
	writes := !isRead(method, &r) && r.polled(method) == ""
	request := cloud.ReplayRequest{Route: method + " " + r.key() + ":" + r.verb, Arguments: map[string]string{}, Writes: writes}
	for pair := range strings.SplitSeq(r.query, "&") {
		if key, value, _ := strings.Cut(pair, "="); !isOption(key) {
			request.Arguments[key] = trace.UnescapeQuery(value)
		}
	}
	return request
}

// replayAttributes spells out the names in a request, since the provider builds its URLs from those, and not from the id.
func replayAttributes(_ string, calls []*trace.Exchange) (attributes []cloud.ReplayAttribute) {
	add := func(value string, names ...string) {
		if value != "" {
			attributes = append(attributes, cloud.ReplayAttribute{Names: names, Value: value})
		}
	}
	sent := slices.IndexFunc(calls, func(x *trace.Exchange) bool { return describeRequest(x).Writes })
	if len(calls) == 0 {
		return nil
	}
	x := calls[max(sent, 0)]
	r, ok := routeOf(x.Request.URL)
	if !ok {
		return nil
	}
	if r.is(networking, "connections") {
		add(gjson.Get(x.Request.Body.Text, "consumerNetwork").Str, "network")
		add(r.in("services"), "service")
		return attributes
	}
	add(httpapi.Parameter(r.query, "name"), "name")
	add(httpapi.Parameter(r.query, "host"), "host")
	add(r.id(), "name")
	for i, p := range r.parts {
		singular := attributeOf(p.collection)
		switch {
		case p.collection == "b":
			add(p.id, "bucket")
		case r.service == compute && i == len(r.parts)-1: // Compute's ids are numbers
		case i == len(r.parts)-1 && r.trailing == "":
			add(p.id, singular+"_id")
		default:
			add(p.id, singular, singular+"_id")
		}
	}
	add(r.in("locations"), "region", "zone")
	if sent >= 0 { // so nothing of the provider's own forbade it
		add("DELETE", "deletion_policy")
		add("false", "deletion_protection")
	}
	return attributes
}

// attributeOf returns "access_policy" for "accessPolicies".
func attributeOf(collection string) string {
	plural := strings.Join(strings.Fields(httpapi.Words(collection)), "_")
	if stem, ok := strings.CutSuffix(plural, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(plural, "s")
}

func refuse(_ *trace.Exchange, code, message string) trace.Response {
	return httpapi.ReplyJSON(httpapi.RefusalStatus,
		fmt.Sprintf(`{"error":{"code":%d,"message":%[3]q,"errors":[{"reason":%[2]q,"message":%[3]q}]}}`, httpapi.RefusalStatus, code, message))
}
