package google

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

var redaction = cloud.Redaction{
	Inspect: inspectTraffic,
	Fields: cloud.Fields{
		cloud.Identifier: `project projectid projectnumber targetproject targetid datasetid tableid roleid bucket instance host parent peering
			consumernetwork violations/subject`,
		cloud.Term:      `operationtype`,
		cloud.ErrorCode: `errors/reason details/reason`,
		cloud.Number:    `httperrorstatuscode generation metageneration`,
		cloud.Object:    `settings details`,
		cloud.FreeForm:  `liens/reason substitutions rrdatas databaseflags`,
		cloud.Secret: `keystring privatekeydata masterauth authstring rawkey rsaencryptedkey sharedsecrethash ciphertext keyvalue
			payload/data`,
	},
	Parameters: cloud.Fields{
		cloud.Identifier: `*id parent network host userproject`,
		cloud.Term:       `alt projection view uploadtype updatemask`,
		cloud.Secret:     `key access_token upload_id`,
	},
	Headers: cloud.Fields{
		cloud.Identifier: `x-goog-user-project`,
		cloud.Secret:     `x-goog-api-key x-goog-encryption-key x-goog-copy-source-encryption-key x-goog-iam-authorization-token x-guploader-uploadid`,
	},
	IsID:  isID,
	Terms: terms,
	Docs:  "cloud.google.com/ docs.cloud.google.com/ developers.google.com/",
	Names: `www gs k8s-* k8s1-* k8s2-* gke-* gk3-* aet-* serverless-ipv4-* serverless-ipv6-* default-route-* operation-* googleapi gcloud
		servicenetworking-googleapis-com servicenetworking xpn gserviceaccount iam rep eq json CloudSQL Memstore cloudsqlsuperuser`,
	Agents: "google-api google-cloud-sdk gcloud gl-go gdcl gapic gax grpc",
}

func inspectTraffic(x *trace.Exchange) (cloud.Traffic, bool) {
	r, ok := routeOf(x.Request.URL)
	if !ok {
		return cloud.Traffic{}, false
	}
	content := contentOf(&r)
	traffic := cloud.Traffic{Request: content, Response: content}
	if x.Probe && r.last().collection == "aggregated" {
		collection := r.trailing
		traffic.Reduce = func(body trace.Body) (string, bool) { return flatten(body, collection) }
	}
	return traffic, true
}

// flatten makes one list of an aggregated listing, whose keys would pass for a map of the user's.
func flatten(body trace.Body, collection string) (string, bool) {
	a := answerOf(httpapi.JSON(body))
	if !a.root.Get("items").IsObject() {
		return body.Text, body.Whole()
	}
	var items []string
	for _, item := range a.items(collection) {
		items = append(items, item.Raw)
	}
	flat := `{"items":[` + strings.Join(items, ",") + "]"
	if a.more {
		flat += `,"nextPageToken":"` + trace.Mask + `"`
	}
	return flat + "}", true
}

// contentOf takes any custom method for the user's data, unless it is known to manage a resource. Messages, rows,
// predictions, plain texts and secrets' values all travel in those.
func contentOf(r *route) cloud.Content {
	manages := r.verb == "" || anyof.HasPrefix(r.verb, "destroy", "delete", "undelete", "restore", "disable", "enable", "batchEnable", "wait", "cancel",
		"stop", "detach", "remove", "getIamPolicy", "setIamPolicy")
	switch {
	case !manages, r.signsIn, r.version == "", isPersonal(r.service), isTransfer(r), addressesData(r):
		return cloud.Payload
	case anyof.HasPrefix(r.service, "secretmanager", "parametermanager", "cloudkms", "apikeys", "iap", "identitytoolkit", "apigee", "runtimeconfig"),
		anyof.Contains(strings.ToLower(r.last().collection+" "+r.trailing), "keys", "users", "certs"):
		return cloud.Guarded
	}
	return cloud.Resources
}

// addressesData reports whether a plain method is for documents, rows, values or a machine's output.
func addressesData(r *route) bool {
	switch {
	case httpapi.Parameter(r.query, "alt") == "media", r.has("apigee", "entries"):
		return true
	case r.in("documents") != "", r.in("queries") != "", r.in("fhir") != "", r.in("variables") != "":
		return true
	case anyof.HasPrefix(r.trailing, "databases", "datasets", "dataS", "dataP", "dataE"):
		return false
	}
	return anyof.HasPrefix(r.trailing, "documents", "queries", "data", "insertAll", "keyString", "authString", "serialPort", "screenshot", "getGuestAttributes")
}

// isTransfer reports whether a route is one of those that carry contents, or other requests.
func isTransfer(r *route) bool {
	return len(r.prefix) > 1 && slices.Contains([]string{"upload", "download", "batch", "resumable"}, r.prefix[0])
}

// isID accepts a resource's name or link, with nothing after it.
func isID(value string) bool {
	const longest = 512
	isOfProject := anyof.HasPrefix(value, "projects/", "https://", "//") && strings.Contains(value, "projects/")
	if !isOfProject || len(value) > longest || strings.ContainsAny(value, "?#= \n\"") {
		return false
	}
	_, ok := parseName("", value)
	return ok
}
