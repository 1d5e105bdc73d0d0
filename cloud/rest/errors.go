package rest

import (
	"cmp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// readError is Cloud.ReadError for any provider or tool. It takes every text that shows an intent, an answer
// or a timeout.
func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	t := errtext.Parse(text.Text)
	api, resource, known := identify(text.Type, text.ID)
	if !known {
		t.NameFromMessage()
		resource = errtext.Named(string(Name), t.Noun, cmp.Or(text.ID, t.Name))
	}
	if host, path, query := trace.SplitURL(t.URL); t.URL != "" {
		api.Service = cmp.Or(host, api.Service)
		switch addressed := httpapi.Resource(host, host, httpapi.CleanPath(path), httpapi.Selector(query)); {
		case resource.Key == "", !known && t.NameIsGuess:
			resource = addressed
		case addressed.IDs[0] == resource.Name:
			addressed.Aliases = []string{resource.Key}
			resource = addressed
		}
	}
	failure := t.Failure(api, resource)
	explain(&failure.Events[0])
	return failure, errtext.Tells(&failure)
}

// identify is Cloud.Identify. With no URL to go by, the key is the type and the id.
func identify(resourceType, id string) (cloud.API, cloud.Resource, bool) {
	provider, noun, _ := strings.Cut(resourceType, "_")
	api := cloud.API{Cloud: Name, Service: provider}
	if resourceType == "" || id == "" {
		return api, cloud.Resource{}, false
	}
	resource := errtext.Named(provider, cmp.Or(noun, provider), id)
	// Other errors name it by its id alone.
	if errtext.IsUUID(id) {
		resource.Aliases = []string{id}
	}
	return api, resource, true
}

// knownErrors holds the refusals of other providers that are often reported, by words that only they use.
var knownErrors = []httpapi.Known{
	{Phrase: "vpc with members", Explanation: "A droplet, cluster or database can stay a member for some minutes after its own delete."},
	{Phrase: "tunnel because it has active connections", Explanation: "A connector still runs, or stopped only minutes ago. Destroy what runs cloudflared before the tunnel."},
	{Phrase: "firewall with id", Explanation: "A firewall is in use while it is applied to a server or to a label selector, even one that matches nothing."},
	{Phrase: "references the vnic", Explanation: "An instance, a load balancer, a mount target or a cluster's node owns that VNIC."},
	{Phrase: "references the service vnic", Explanation: "A managed service, such as a load balancer or a cluster's endpoint, owns that VNIC."},
	{Phrase: "is being accessed by other users", Explanation: "Sessions are still open on it. Stop its clients first."},
	{Phrase: "because some objects depend on it", Explanation: "A role stays while it owns objects or holds grants, in any database. Hand its objects to another role, and revoke its grants."},
	{Phrase: "failed to revoke entry", Cause: cloud.Misconfigured, Explanation: "Vault revokes a mount's leases before it removes the mount, so what they were issued for must still be there. Destroy the mount first."},
	{Phrase: "repository was archived", Cause: cloud.Locked, Explanation: "No permission overrides that. Unarchive the repository first."},
	{Code: "NotAuthorizedOrNotFound", Explanation: "This code also stands for a missing permission, so the resource may still be there."},
}

var settings = []cloud.Setting{
	{Type: "datadog_monitor", Phrase: "referenced in", Argument: "force_delete", Value: "true", Effect: "it goes although an SLO or a composite monitor refers to it", Destroys: true},
}

// explain completes an event's problem with what is known of it.
func explain(e *cloud.Event) {
	if e.Problem != nil {
		httpapi.Explain(e.Problem, knownErrors)
		httpapi.NameHolders(e)
	}
}
