package azure

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// someone stands for a principal that a text does not show.
const someone = "someone"

// access is the key for a principal's rights at a scope: an id's key, or the name of a vault or an account.
func access(principal, scope string) string {
	return "azure access of " + strings.ToLower(principal+" to "+scope)
}

// grants returns what an assignment or a policy at a scope lets a principal do.
func grants(principal string, scope id) []string {
	keys := []string{access(principal, scope.key)}
	if scope.is("vaults", "storageAccounts", "configurationStores") {
		keys = append(keys, access(principal, scope.name())) // their data planes know them by name
	}
	return keys
}

// addGrants notes what a role assignment allows, and to whom if its properties say.
func addGrants(r *cloud.Resource, target id, properties gjson.Result) {
	if !target.is("roleAssignments") {
		return
	}
	principal := properties.Get("principalId").Str
	if !errtext.IsUUID(principal) {
		principal = someone
	}
	r.Enables = grants(principal, target.parent())
}

// accessPolicy is a vault's policy for one principal, under the id that azurerm makes up for it.
func accessPolicy(vault id, principal string) cloud.Resource {
	r := parseID(vault.path + "/objectId/" + principal).resource()
	r.Kind, r.Short, r.Collections = "Microsoft.KeyVault/vaults/accessPolicies", "accessPolicies/"+principal, nil
	r.Enables = append(grants(principal, vault), grants(someone, vault)...)
	return r
}

// removedPolicies reads the PUT that takes access policies off a vault as their deletes.
func removedPolicies(x *httpapi.Exchange, put *cloud.Event, target id) (events []cloud.Event) {
	if x.Method != http.MethodPut || !strings.HasSuffix(target.key, "/accesspolicies/remove") {
		return nil
	}
	e, vault := *put, target.parent()
	e.Action = cloud.Delete
	if e.Answer == cloud.OK {
		e.Progress = cloud.Succeeded
	}
	for _, principal := range httpapi.JSON(x.Request.Body).Get("properties.accessPolicies.#.objectId").Array() {
		if errtext.IsUUID(principal.Str) {
			e.Resource = accessPolicy(vault, principal.Str)
			events = append(events, e)
		}
	}
	return events
}

var (
	principalInMessage = lazy.Compile(`(?i)(?:object id '|oid=)([0-9a-f-]{36})`)
	vaultInMessage     = lazy.Compile(`on key vault '([\w-]+)`)
)

// needs returns the rights that a denied call may have lacked. host is a data plane's, if it went to one.
func needs(problem *cloud.Problem, target id, host string) []string {
	principal := cmp.Or(principalInMessage.Find(problem.Message), someone)
	scopes := target.lineage()
	if path := mentioned().FindString(problem.Message); strings.HasPrefix(path, "/") {
		scopes = parseID(httpapi.CleanPath(path)).lineage()
	}
	if name, _, _ := strings.Cut(cmp.Or(host, vaultInMessage.Find(problem.Message)), "."); name != "" {
		scopes = append(scopes, name)
	}
	keys := make([]string, len(scopes))
	for i, scope := range scopes {
		keys[i] = access(principal, scope)
	}
	return keys
}
