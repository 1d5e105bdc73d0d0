package ibm

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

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
