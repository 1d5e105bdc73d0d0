package ibm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

var (
	// ownWords are in errors of no other cloud.
	ownWords = lazy.Compile(`crn:v1:|\br\d{3}-[0-9a-f]{8}-[0-9a-f]{4}-|cloud\.ibm\.com|ibmcloud |\bibm_\w+|kp\.Error|ServerErrorResponse|SoftLayer_|WithContext failed|"StatusCode": \d+, "Headers"`)

	keyProtect = lazy.Compile(`kp\.Error: (?:.*reasons='\[)?(?P<code>[A-Z_]+_ERR)(?:: (?P<message>.*?)(?: - FOR_MORE_INFO|\]'|$))?|kp\.Error: .*msg='(?P<message>[^']*)`)
	softLayer  = lazy.Compile(`(?P<code>SoftLayer_Exception\w*): (?P<message>.*?)(?: \(HTTP \d+\)|$)`)
	cliError   = lazy.Compile(`Error code: (?P<code>\w+) Error message: (?P<message>.*?)(?: Error target| More information| Trace ID|$)`)
	// summarized is the YAML in which newer providers print an error.
	summarized    = lazy.Compile(`summary: [|'"]?-? ?(?P<summary>.*?)(?:['"]? severity: .*?(?:resource: (?P<type>\w+) )?operation: (?P<operation>\w+)|$)`)
	correlation   = lazy.Compile(`correlation_id='([\w-]+)'|Trace ID: ([\w-]+)`)
	instanceInCRN = lazy.Compile(`crn:v1:(?:[^:]*:){5}([\w-]+):`)
	idInCommand   = lazy.Compile(`(?:delete|rm) (?:(?:-c|--cluster) )?([^-\s]\S*)`)
)

// readError is Cloud.ReadError.
func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	t := errtext.Clean(text.Text)
	if !strings.HasPrefix(text.Type, "ibm_") && !strings.HasPrefix(t.Command, "ibmcloud ") && !ownWords().MatchString(t.Flat) {
		return cloud.Failure{}, false
	}
	t.Parse()
	if yaml := summarized.Groups(t.Flat); yaml != nil {
		whole := t
		t, text.Type = errtext.Parse(yaml["summary"]), cmp.Or(text.Type, yaml["type"])
		t.Intent, t.Status = cmp.Or(errtext.IntentOf(yaml["operation"]), t.Intent), cmp.Or(t.Status, whole.Status)
		if _, message, ok := strings.Cut(t.Flat, "WithContext failed: "); ok && t.Reasons == nil && !t.TimedOut {
			t.Says("", message)
		}
	}
	readReasons(t)

	id := cmp.Or(text.ID, t.Name, idInCommand.Find(t.Command))
	if errtext.IsMasked(id) && t.Name != "" {
		id = t.Name
	}
	noun := cmp.Or(strings.TrimPrefix(text.Type, "ibm_"), t.Noun)
	api, resource := identified(noun, id)
	failure := t.Failure(api, resource)
	if e := &failure.Events[0]; !failure.Unsent {
		explain(e.Problem, &e.Resource)
	}
	return failure, errtext.Tells(&failure)
}

// readReasons takes the service's error from whichever client's grammar quotes it.
func readReasons(t *errtext.Text) {
	t.RequestID = cmp.Or(t.RequestID, correlation.Find(t.Flat))
	if t.Body.Get("StatusCode").Exists() { // go-sdk-core's dump, after the message
		t.RequestID = cmp.Or(t.RequestID, t.Body.Get("Headers.Transaction-Id.0").Str)
		t.Reasons = httpapi.Reasons(t.Body.Get("Result"))
		if t.Reasons == nil {
			t.Says("", errtext.Before(t.LastClause(), " with response code", " with resp code"))
		}
		return
	}
	for _, grammar := range []lazy.Regexp{keyProtect, softLayer, cliError} {
		if quoted := grammar.Groups(t.Flat); quoted != nil {
			t.Says(quoted["code"], quoted["message"])
		}
	}
}

// A kind is where the resources of a Terraform type live, under the nouns that errors have for them.
type kind struct {
	service, collection string
	nouns               []string
}

var kinds = []kind{
	{controller, "resource_groups", []string{"resource_group"}},
	{controller, "resource_instances", []string{"resource_instance", "database", "database_instance", "cloudant", "hpcs", "pi_workspace", "cis"}},
	{controller, "resource_keys", []string{"resource_key"}},
	{containers, "clusters", []string{"container_cluster", "container_vpc_cluster", "satellite_cluster", "cluster"}},
	{containers, "locations", []string{"satellite_location"}},
	{kms, "keys", []string{"kms_key", "kp_key"}},
	{kms, "key_rings", []string{"kms_key_rings", "key_ring"}},
	{iam, "serviceids", []string{"iam_service_id", "serviceid"}},
	{iam, "apikeys", []string{"iam_api_key", "iam_service_api_key"}},
	{iam, "groups", []string{"iam_access_group"}},
	{iam, "policies", []string{"iam_authorization_policy"}},
	{vpc, "load_balancers", []string{"is_lb"}},
	{vpc, "keys", []string{"is_ssh_key"}},
	{vpc, "vpcs", []string{"vpc"}},
	{vpc, "subnets", []string{"subnet"}},
	{vpc, "security_groups", []string{"security_group"}},
	{vpc, "public_gateways", []string{"public_gateway"}},
}

// identify is Cloud.Identify.
func identify(resourceType, id string) (cloud.API, cloud.Resource, bool) {
	api, resource := identified(strings.TrimPrefix(resourceType, "ibm_"), id)
	return api, resource, id != ""
}

// identified takes a type without its "ibm_", or a noun. The id can be empty.
func identified(noun, id string) (cloud.API, cloud.Resource) {
	folded := strings.ReplaceAll(strings.ToLower(noun), " ", "_")
	t := target{api: cloud.API{Cloud: Name, Contract: &contract}}
	if at := slices.IndexFunc(kinds, func(k kind) bool { return slices.Contains(k.nouns, folded) }); at >= 0 {
		t.api.Service, t.collection = kinds[at].service, kinds[at].collection
	} else if thing, ok := strings.CutPrefix(folded, "is_"); ok {
		t.api.Service, t.collection = vpc, thing+"s"
	}
	var details []cloud.Detail
	if instance := instanceInCRN.Find(id); instance != "" && t.api.Service == kms {
		details = []cloud.Detail{{Name: "instance", Value: instance}}
	}
	if t.collection == "key_rings" {
		id, _, _ = strings.Cut(id, ":keyRing:")
	}
	isComposite := strings.Contains(id, "/") && !strings.HasPrefix(id, "crn:")
	if t.collection == "" || id == "" || isComposite || errtext.IsMasked(id) {
		resource := errtext.Named(string(Name), noun, id)
		if t.collection != "" {
			resource.Kind = t.api.Service + " " + t.collection
		}
		if outer, inner, _ := strings.Cut(id, "/"); isComposite {
			resource.Parent, resource.IDs = outer, append(resource.IDs, inner)
		}
		return t.api, resource
	}
	resource := t.member(id)
	resource.Details = details
	resource.Collections = nil // they are regional, and an id shows no region
	return t.api, resource
}

// knownErrors holds what IBM's errors mean, where the words that all clouds share do not tell.
var knownErrors = []httpapi.Known{
	{Code: "NOT_EMPTY", Phrase: "reclamation", Cause: cloud.Reserved},
	{Phrase: "pending reclamation instances", Cause: cloud.Reserved},
	{Phrase: "resource groups with active", Cause: cloud.NotEmpty},
	{Phrase: "resource keys must first be deleted", Cause: cloud.InUse, BlockerKinds: []string{controller + " resource_keys"}},
	{Phrase: "has resource key", Cause: cloud.InUse, BlockerKinds: []string{controller + " resource_keys"}},
	{Phrase: "active resource key", Cause: cloud.InUse, BlockerKinds: []string{controller + " resource_keys"}},
	{
		Code: "KEY_RING_NOT_EMPTY", BlockerKinds: []string{kms + " keys"},
		Explanation: "A deleted key stays in its ring until it is purged or moved to another.",
	},
	{Code: "PROTECTED_RESOURCE_ERR", Cause: cloud.InUse, Explanation: "A resource that it encrypts is still registered with the key."},
	{Code: "PREV_KEY_DEL_ERR", Cause: cloud.Locked, Explanation: "A resource that it encrypts has a retention policy."},
	{Code: "AUTHORIZATIONS_NOT_MET", Cause: cloud.Locked, Explanation: "The key has a dual authorization policy, so a second user must approve its delete."},
	{Code: "delete_not_possible", Phrase: "'apikey'", Cause: cloud.InUse, BlockerKinds: []string{iam + " apikeys"}},
	{Code: "group_not_empty", Cause: cloud.NotEmpty},
	{Code: "BXNIM0407E", Cause: cloud.Unauthenticated},
	{Phrase: "'update_pending'", Cause: cloud.Busy},
	{Phrase: "'create_pending'", Cause: cloud.Busy},
	{Phrase: "'delete_pending'", Cause: cloud.Busy},
	{Phrase: "outstanding transaction", Cause: cloud.Busy},
	{Phrase: "active transaction", Cause: cloud.Busy},
}

var identifiers = lazy.Compile(`crn:v1:[^\s'",\]\)]+|\b(?:[0-9a-z]{4}[-_]|[A-Z][A-Za-z]+-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`)

// explain completes an error from IBM's own table, and finds the resources that it names.
func explain(problem *cloud.Problem, target *cloud.Resource) {
	if problem == nil || problem.Cause == cloud.Unauthenticated {
		return
	}
	httpapi.Explain(problem, knownErrors)
	if !problem.Cause.Blocks() && problem.Cause != cloud.Busy {
		return
	}
	for _, id := range identifiers().FindAllString(problem.Message, 64) {
		key, _ := keyOf(id)
		isOwn := key == target.Key || key == target.Parent || slices.Contains(target.IDs, id) && problem.Cause != cloud.Busy
		if !isOwn && !slices.ContainsFunc(problem.Blockers, func(m cloud.Mention) bool { return m.Name == id }) {
			// Balancers, clusters and gateways hold interfaces that no read of them shows.
			managed := strings.Contains(problem.Code, "network_interface")
			problem.Blockers = append(problem.Blockers, cloud.Mention{Name: id, Keys: []string{key}, Managed: managed})
		}
	}
}
