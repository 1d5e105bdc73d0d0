package azure

import (
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// maxMentions bounds how many blockers are kept.
const maxMentions = 64

// explain completes an error from Azure's own table, and finds the resources that its reasons name. host is a
// data plane's, or empty.
func explain(e *cloud.Event, reasons []httpapi.Reason, target id, host string) {
	problem := e.Problem
	switch problem.Code {
	case "NoRegisteredProviderFound", "InvalidApiVersionParameter", "MissingApiVersionParameter", "InvalidResourceType", "UnsupportedApiVersion":
		e.Anomaly |= cloud.BadURL
	}
	httpapi.Explain(problem, knownErrors)
	isOfGroup := len(reasons) > 0 && strings.HasSuffix(reasons[0].Code, "DeletionBlocked")
	if problem.Cause == cloud.Rejected && isOfGroup {
		problem.Cause = cloud.InUse
	}
	switch problem.Cause {
	case cloud.Denied:
		problem.Needs = needs(problem, target, host)
		return
	case cloud.Policy, cloud.Unauthenticated:
		return
	}
	text := httpapi.AllText(reasons)
	problem.Blockers = append(mentions(text, target, problem.Cause == cloud.Locked), namedBare(text, target)...)
	if problem.Blockers != nil && !problem.Cause.Blocks() && isOfGroup && problem.Explanation == "" {
		problem.Explanation = "That is the answer for " + parseID(problem.Blockers[0].Name).short() + ", which is in the group."
	}
	if problem.Cause == cloud.Rejected && problem.Blockers != nil && strings.Contains(strings.ToLower(problem.Code), "delet") {
		problem.Cause = cloud.InUse // such as PublicIPAddressCannotBeDeleted, in any language
	}
}

// bareNames are the messages that name a blocker without its id, with its type where they tell that.
var bareNames = []struct {
	pattern lazy.Regexp
	kind    string
}{
	{lazy.Compile(`not allowed on VM '([^']+)' since the VM is marked for deletion`), "microsoft.compute/virtualmachines"},
	{lazy.Compile(`because it has web app\(s\) (\S+) assigned`), "microsoft.web/sites"},
	{lazy.Compile(`since it is referenced by ([\w,-]+)\.`), ""},
}

// namedBare returns such blockers, which are taken to lie in the target's group.
func namedBare(text string, target id) (found []cloud.Mention) {
	group, _, _ := strings.Cut(target.key, "/providers/")
	for _, bare := range bareNames {
		for name := range strings.SplitSeq(bare.pattern.Find(text), ",") {
			mention, key := cloud.Mention{Name: name}, group+"/providers/"+bare.kind+"/"+keyOf(name)
			if bare.kind != "" && strings.Contains(group, "/resourcegroups/") {
				mention.Keys = []string{key}
			}
			if name != "" && !isWithin(target.key, key) && len(found) < maxMentions {
				found = append(found, mention)
			}
		}
	}
	return found
}

// mentioned matches whole ids, and the quoted ones that start at the namespace.
var mentioned = lazy.Compile(`(?i)/subscriptions/[^\s'",;<>\\\]\)` + "`" + `]+|['\s,]Microsoft\.\w+/[^\s'",;<>\\\]\)]+`)

// mentions returns the resources that a text names. The target and its containers are left out, except
// as locked scopes.
func mentions(text string, target id, scopes bool) []cloud.Mention {
	var found []cloud.Mention
	text = strings.ReplaceAll(text, "and cannot be", " and cannot be") // some messages run it into the id
	for _, path := range mentioned().FindAllString(text, 4*maxMentions) {
		if path[0] != '/' {
			group, _, _ := strings.Cut(target.path, "/providers/")
			if target.path == "" && !scopes && strings.Contains(text, "nested resource IDs") && len(found) < maxMentions {
				found = append(found, cloud.Mention{Name: path[1:]})
			}
			if !strings.Contains(strings.ToLower(group), "/resourcegroups/") {
				continue // an operation's URL does not say which group is meant
			}
			path = group + "/providers/" + path[1:]
		}
		path, query, _ := strings.Cut(path, "?")
		named := parseID(httpapi.CleanPath(strings.TrimRight(path, ".:")))
		if query != "" && named.trailing != "" && !strings.Contains(named.key, "/operation") { // a service that names only its type
			found = append(found, cloud.Mention{Name: named.namespace() + "/" + named.trailing, Managed: true})
			continue
		}
		if named.trailing != "" && !strings.HasPrefix(keyOf(path), target.key) {
			named = named.owner()
		}
		mention := cloud.Mention{Name: named.path, Managed: isManaged(named, target)}
		for _, key := range named.lineage() {
			if isWithin(target.key, key) || target.key == "" && key != named.key && strings.Count(key, "/") <= 4 {
				if scopes && key == named.key {
					mention.Keys = append(mention.Keys, key)
				}
				break
			}
			mention.Keys = append(mention.Keys, key)
		}
		if owner := interfaceOwner(named); owner != "" && mention.Keys != nil {
			mention.Keys = slices.Insert(mention.Keys, 1, owner)
		}
		known := !scopes && slices.ContainsFunc(found, func(m cloud.Mention) bool { return strings.EqualFold(m.Name, mention.Name) })
		if mention.Keys != nil && !known && !strings.Contains(named.key, "/operation") && len(found) < maxMentions {
			found = append(found, mention)
		}
	}
	return found
}

// interfaceOwner returns the key of the resource after which Azure named a network interface: a private
// endpoint in "sql.nic.4f2a", or a scale set in "|providers|Microsoft.Compute|virtualMachineScaleSets|pool|...".
func interfaceOwner(named id) string {
	group, name, _ := strings.Cut(named.key, "/providers/microsoft.network/networkinterfaces/")
	if endpoint, _, ok := strings.Cut(name, ".nic."); ok {
		return group + "/providers/microsoft.network/privateendpoints/" + endpoint
	}
	if parts := strings.Split(name, "|"); len(parts) > 5 && parts[1] == "providers" {
		return group + strings.Join(parts[:5], "/")
	}
	return ""
}

// isManaged recognises what a service keeps in a customer's network for one of its own resources.
func isManaged(named, target id) bool {
	// A subscription that someone masked by hand may well be the same.
	theirs, ours := path.Base(subscriptionOf(named)), path.Base(subscriptionOf(target))
	otherSubscription := theirs != ours && errtext.IsUUID(theirs) && errtext.IsUUID(ours)
	return otherSubscription || strings.Contains(named.key, "|") || strings.Contains(named.key, "/resourcegroups/mc_") ||
		isLink(named) || strings.Contains(named.key, "/networkprofiles/")
}

// knownErrors holds what Azure's errors mean, where the words that all clouds share do not tell.
var knownErrors = []httpapi.Known{
	{Code: "NicReservedForAnotherVm", Cause: cloud.InUse, ClearsItself: true, Explanation: "Azure keeps an interface for its deleted machine for 180 seconds."},
	{Code: "NicInUseWithPrivateEndpoint", BlockerKinds: []string{"Microsoft.Network/privateEndpoints"}},
	{Code: "InUseSubnet", Phrase: "microsoft.apimanagement", Explanation: "API Management can hold a subnet for three hours after it is deleted."},
	{Code: "SubnetMissingRequiredDelegation", Cause: cloud.InUse},
	{Code: "ReferencedResourceNotProvisioned", Cause: cloud.Busy},
	{Code: "ClusterMoratoriumInEffect", ClearsItself: true, Explanation: "An Event Hubs cluster cannot be deleted in its first four hours."},
	{Code: "ResourcesExistingOnSubscription", Cause: cloud.NotEmpty},
	{Code: "CannotDeleteResource", Cause: cloud.NotEmpty},
	{Code: "ResourceGroupDeletionTimeout", Cause: cloud.Busy},
	{Code: "ResourceGroupDeletion", Phrase: "allowed time", Cause: cloud.Busy, Explanation: "Something in the group took too long to go, and may still be going."},
	{Code: "ScopeLocked", Cause: cloud.Locked},
	{
		Code: "OperationNotAllowed", Phrase: "since the vm is marked for deletion",
		Explanation: "This ran at the same time as the machine's own delete, and works once that has ended. Make the machine depend on it, so that the machine goes first.",
	},
	{Phrase: "linked to update management", Explanation: "The workspace's Updates and ChangeTracking solutions hold the link. They must go first, so make them depend on it."},
	{Phrase: "account is linked to a workspace", Explanation: "The link is a linked service of that Log Analytics workspace, which must go first."},
	{Code: "CannotDeleteOrUpdateEnabledEntitlement", Explanation: "A role or scope takes two steps: disable it, and then remove it."},
	{Code: "OperationNotAllowed", Phrase: "marked for deletion", Cause: cloud.Busy},
	{Code: "OperationNotAllowed", Phrase: "is not running", Cause: cloud.Misconfigured, Explanation: "The machine must be running for this change."},
	{Code: "ReadOnlyDisabledSubscription", Cause: cloud.Policy},
	{Code: "ForbiddenByFirewall", Cause: cloud.Policy, Explanation: "The resource's own firewall turns the caller's address away."},
	{Code: "ForbiddenByConnection", Cause: cloud.Policy, Explanation: "The resource takes calls only through a private endpoint."},
	{Phrase: " purge permission", Explanation: "It is deleted already. What failed is the purge that follows, which takes a permission of its own."},
	{Phrase: "because purge protection", Explanation: "It is deleted already, and only the purge that follows failed. Purge protection cannot be switched off."},
	{Code: "KeyBasedAuthenticationNotPermitted", Cause: cloud.Misconfigured, Explanation: "The account takes no shared keys, and the client signed with one."},
	{Code: "AuthorizationFailure", Explanation: "Storage also gives this code when its network rules turn the caller's address away."},
	{Code: "InvalidAuthenticationToken", Cause: cloud.Unauthenticated},
	{Code: "Authorization_RequestDenied", Cause: cloud.Denied},
	{Code: "OnImmutableItem", Cause: cloud.Locked, Explanation: "The vault is immutable, so its backups stay until they expire."},
	{Code: "SnapshotsPresent", Cause: cloud.NotEmpty},
	{Code: "ShareHasSnapshots", Cause: cloud.NotEmpty},
	{Code: "ContainerProtectedFromDeletion", Cause: cloud.Locked},
	{Code: "AccountProtectedFromDeletion", Cause: cloud.Locked},
	{Code: "DeleteShareWhenSnapshotLeased", Cause: cloud.Locked},
	{Code: "RoleDefinitionHasAssignments", Cause: cloud.InUse, BlockerKinds: []string{"Microsoft.Authorization/roleAssignments"}},
	{Code: "InvalidDeletePolicyDefinitionRequest", Cause: cloud.InUse},
	{Code: "InvalidDeletePolicySetDefinitionRequest", Cause: cloud.InUse, BlockerKinds: []string{"Microsoft.Authorization/policyAssignments"}, Explanation: "A set stays while it is assigned, at any scope."},
	{Code: "ServiceResourceNotEmpty", Cause: cloud.NotEmpty},
	{Phrase: "existing resources within the vault", Cause: cloud.NotEmpty},
	{Phrase: "management group with children", Cause: cloud.NotEmpty},
	{Phrase: "cannot be deleted because it has web app", Cause: cloud.InUse, BlockerKinds: []string{"Microsoft.Web/sites"}},
	{Phrase: "at least one system agent pool", Cause: cloud.Misconfigured, Explanation: "A cluster's last system pool goes only with the cluster."},
	{Phrase: "at least one agent pool", Cause: cloud.Misconfigured, Explanation: "A cluster's last pool goes only with the cluster. Add another pool first, or take this one out of the state and destroy the cluster."},
	{Code: "LeaseIdMissing", Explanation: "A machine whose disk lies there holds such a lease, and so do a backup and a lock on Terraform's state. Remove the holder, or break the lease."},
	{Phrase: "pod disruption budget", Cause: cloud.Misconfigured, Explanation: "A PodDisruptionBudget keeps a node from being drained."},
	{Phrase: "must have at least one owner", Cause: cloud.Misconfigured},
	{Code: "ServiceLocked", Phrase: "transitioning", Cause: cloud.Busy},
}
