package kubernetes

import (
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// Every body is first reduced to an object, so that no field of a spec, a Secret or an annotation can pass by
// its name or its looks. The fields here are those of that type.
var redaction = cloud.Redaction{
	Inspect: inspect,
	Fields: cloud.Fields{
		cloud.Object:     `metadata labels spec object items conditions`,
		cloud.Identifier: `namespace finalizers nodename claimname apiversion kind`,
		cloud.Term:       `reason dryrun continue`,
		cloud.Message:    `message`,
	},
	Parameters: cloud.Fields{
		cloud.Identifier: `labelselector fieldselector`,
		cloud.Term:       `dryrun watch propagationpolicy timeout`,
		cloud.Volatile:   `continue`,
	},
	Headers: cloud.Fields{
		cloud.RequestID:  `audit-id`,
		cloud.Identifier: contextHeader,
		cloud.Term:       variableHeader + " " + unprovenHeader,
	},
	Terms: terms,
	Docs:  "kubernetes.io/docs/ helm.sh/docs/",
	Names: `kube-system kube-public kube-node-lease default kubernetes k8s io svc helm sh release owner name metadata status apis
		v1 v2 v3 v1beta1 v1beta2 v2beta2 v1alpha1 Status PartialObjectMetadata WatchEventList DeleteOptions Release
		*-controller *-operator *-manager *-webhook *-admission *-application *-server *-apiserver *-system
		aws-load-balancer-controller prometheus-adapter config-connector argo-cd`,
	Agents: `kubectl/ kubernetes/ Helm/ HashiCorp/`,
}

func inspect(x *trace.Exchange) (cloud.Traffic, bool) {
	r, ok := routeOf(x)
	if !ok {
		return cloud.Traffic{}, false
	}
	return cloud.Traffic{Request: cloud.Guarded, Response: cloud.Guarded, Reduce: new(r).reduce}, true
}

func (r *route) reduce(body trace.Body) (string, bool) {
	var o *object
	if r.watches() {
		if events := readStream(body, r.typeName); events != nil {
			o = &object{Kind: "WatchEventList", Items: events}
		}
	}
	if o == nil {
		o = readBody(body, r.typeName)
	}
	// What a subresource such as proxy or log returns is the workload's own.
	if o == nil || o.Kind == "" && o.DryRun == nil || o.Kind != "Status" && (r.typeName == "" || !r.showsObject()) {
		return "", false
	}
	o.Message = withoutValues(o.Message)
	text, err := json.Marshal(o, jsontext.AllowInvalidUTF8(true))
	return string(text), err == nil
}

// withoutValues cuts a refusal where it starts to quote the object's own fields.
func withoutValues(message string) string {
	for _, marker := range []string{"Invalid value: ", "Unsupported value: ", "Duplicate value: ", "cannot be handled as a ", "error decoding patch", "map[", `{"`} {
		if before, _, found := strings.Cut(message, marker); found {
			message = before + trace.Mask
		}
	}
	return message
}

// builtIn holds the words of the built-in types, and whether each means that only as a whole text or in a path.
var builtIn = sync.OnceValue(func() map[string]bool {
	needsPath := map[string]bool{}
	for i := range kinds {
		k := &kinds[i]
		needsPath[k.plural], needsPath[k.group] = true, !strings.Contains(k.group, ".")
		needsPath[k.name], needsPath[k.name+"List"] = false, false
		if k.group != "" {
			needsPath[k.typeName()] = false
		}
	}
	return needsPath
})

// terms yields the built-in types and groups in a path or a word, and the finalizers that are published.
func terms(text string, yield func(string)) {
	path := strings.Contains(text, "/api/v1") || strings.Contains(text, "/apis/")
	if !path && strings.Count(text, "/") > 3 {
		return // another cloud's
	}
	for i := range finalizers {
		if prefix := finalizers[i].prefix; strings.Contains(text, prefix) && strings.ContainsAny(prefix, "./D") {
			yield(prefix)
		}
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '?' || r == '"' }) {
		if needsPath, ok := builtIn()[word]; ok && (!needsPath || path || word == text) || strings.HasSuffix(word, ".k8s.io") {
			yield(word)
		}
	}
}
