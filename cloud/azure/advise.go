package azure

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

// detachments are the references that can be taken off a blocker, which then stays.
var detachments = []struct{ held, blocker, command, field string }{
	{"networkSecurityGroups", "subnets", "network vnet subnet update", "networkSecurityGroup"},
	{"routeTables", "subnets", "network vnet subnet update", "routeTable"},
	{"natGateways", "subnets", "network vnet subnet update", "natGateway"},
	{"networkSecurityGroups", "networkInterfaces", "network nic update", "networkSecurityGroup"},
}

// advise is Cloud.Advise. A lock gets no fix: one that the run does not manage is someone else's.
func advise(c *cloud.Case) []advice.Action {
	target, known := usableID(c.Target.Name)
	var actions []advice.Action
	switch p := c.Problem; {
	case p == nil:
		if target.isGroup() { // it goes only when the last thing in it has
			actions = inspections(c, target)
		}
		if known && len(target.ends) > 1 {
			actions = append(actions, advice.Inspection("See what the activity log says of its delete:",
				advice.Call("az monitor activity-log list --offset 1d --status Failed --query [].[resourceId,properties.statusMessage]", activityScope(target)...))...)
		}
	case p.Cause == cloud.Locked && (known || p.Blockers != nil) && strings.Contains(p.Code, "ScopeLocked"):
		actions = inspectLocks(c, target)
	case p.Cause == cloud.Unauthenticated:
		actions = advice.Inspection("See who is signed in:", "az account show")
	case p.Cause == cloud.Busy && target.isGroup():
		actions = inspections(c, target)
	case isARMPath(c.Target.Name) && (p.Cause == cloud.InUse || p.Cause == cloud.NotEmpty):
		if !p.ClearsItself {
			actions = fixes(c, target)
		}
		if actions == nil {
			actions = inspections(c, target)
		}
	}
	edits := cloud.Edits(settings, c)
	if len(edits) > 0 && len(actions) > 0 && actions[0].Kind == advice.Fix {
		edits[0].Text = "Or s" + edits[0].Text[1:]
	}
	return append(actions, edits...)
}

// usableID reports whether a name is a whole id, with its subscription, that a command can take.
func usableID(name string) (id, bool) {
	parsed := parseID(name)
	subscription := subscriptionOf(parsed)
	isWhole := subscription != "" && subscription != "/subscriptions/"+trace.UnknownID && parsed.trailing == ""
	return parsed, isWhole && utf8.ValidString(name) && !anyof.Contains(name, trace.Mask, "...", "<", "|", "*", "/-", "/@", "/.", "?", "#", "%")
}

// isArgument reports whether az would take a name for no more than that. It reads the file that follows an "@".
func isArgument(name string) bool { return !anyof.HasPrefix(name, "-", "@", trace.Mask) }

// flagsOf names a resource for the commands that take no --ids. Each flag takes one name of its id, after the group's.
func flagsOf(i id, flags ...string) (arguments []string) {
	flags = append([]string{"--subscription", "--resource-group"}, flags...)
	for n, end := range i.ends[:min(len(i.ends), len(flags))] {
		arguments = append(arguments, flags[n], i.path[strings.LastIndexByte(i.path[:end], '/')+1:end])
	}
	return arguments
}

func activityScope(target id) []string {
	if target.isGroup() {
		return flagsOf(target)
	}
	return append(flagsOf(target)[:2], "--resource-id", target.path)
}

func inspectLocks(c *cloud.Case, target id) (actions []advice.Action) {
	for _, lock := range c.Blockers {
		if named, ok := usableID(lock.Name); ok && lock.Lock {
			actions = append(actions, advice.Action{Kind: advice.Inspect, Text: "Its notes may say whose it is:", Command: advice.Call("az lock show --ids", named.path)})
		}
	}
	if actions != nil {
		return actions
	}
	for _, scope := range lockedScopes(c.Problem.Blockers, target) {
		if named, ok := usableID(scope); ok {
			action := advice.Action{Kind: advice.Inspect, Text: "List the locks:", Command: advice.Call("az lock list", flagsOf(named)...)}
			if !slices.Contains(actions, action) {
				actions = append(actions, action)
			}
		}
	}
	return actions
}

func inspections(c *cloud.Case, target id) []advice.Action {
	for _, blocker := range cmp.Or(c.Problem, &cloud.Problem{}).Blockers {
		if link, ok := usableID(blocker.Name); ok && isLink(link) {
			const links = "properties.[serviceAssociationLinks, resourceNavigationLinks][].properties"
			return advice.Inspection("See which service has the link. If that is gone, only Azure support can remove the link:",
				advice.Call("az resource show --ids", link.parent().path, "--query", links))
		}
	}
	for _, blocker := range c.Blockers {
		if named, ok := usableID(blocker.Name); ok && len(named.ends) > 2 {
			return advice.Inspection("See what it is:", advice.Call("az resource show --ids", named.path[:named.ends[2]]))
		}
	}
	switch _, known := usableID(target.path); {
	case !known && target.isGroup() && isArgument(target.name()): // CI masks the subscription.
		return advice.Inspection("List what is in it:", advice.Call("az resource list --output table --resource-group", target.name()))
	case !known:
		return nil
	case len(target.ends) <= 2:
		return advice.Inspection("List what is in it:", advice.Call("az resource list --output table", flagsOf(target)...))
	}
	return advice.Inspection("See what it says of its users:", advice.Call("az resource show --ids", target.path))
}

func fixes(c *cloud.Case, target id) (actions []advice.Action) {
	var contents, names []string
	_, known := usableID(target.path)
	for i := range c.Blockers {
		b := &c.Blockers[i]
		named, ok := usableID(b.Name)
		// Terraform's are for Terraform to change, and a service's for that service.
		isTerraforms := b.Address != "" || b.OwnedBy != nil && (b.OwnedBy.Address != "" || b.OwnedBy.Deleted)
		if !ok || isTerraforms || isManaged(named, named) || known && isManaged(named, target) {
			continue
		}
		if action, ok := fixOf(c, b, named, target); ok && !slices.Contains(actions, action) {
			actions = append(actions, action)
		} else if !ok && isWithin(named.key, target.key) && len(target.ends) > 1 && b.Owner == "" && !isPart(named) {
			contents, names = append(contents, named.path), append(names, named.short())
		}
	}
	if contents != nil {
		actions = append(actions, advice.Action{
			Kind: advice.Fix, Text: "Delete " + printable.List(names) + ", data included, unless someone needs that:",
			Command: advice.Call("az resource delete --ids", contents...), Destroys: true,
		})
	}
	return actions
}

func fixOf(c *cloud.Case, b *cloud.Subject, named, target id) (advice.Action, bool) {
	fix := func(destroys bool, text string, commands ...string) (advice.Action, bool) {
		return advice.Action{Kind: advice.Fix, Text: text, Command: strings.Join(commands, " && "), Destroys: destroys}, true
	}
	whole := named
	if isPart(named) {
		whole = named.parent()
	}
	short, inNetwork := whole.short(), target.is("subnets", "virtualNetworks")
	for _, d := range detachments {
		if target.is(d.held) && whole.is(d.blocker) {
			return fix(false, "Take it off "+short+", which then goes without:", advice.Call("az "+d.command+" --ids", whole.path, "--remove", d.field))
		}
	}
	switch {
	case target.is("publicIPAddresses") && whole.is("networkInterfaces"):
		for _, mention := range c.Problem.Blockers {
			if part, ok := usableID(mention.Name); ok && isPart(part) && isWithin(part.key, whole.key) {
				return fix(false, "Take it off "+short+":",
					advice.Call("az network nic ip-config update", append(flagsOf(part, "--nic-name", "--name"), "--remove", "publicIPAddress")...))
			}
		}
	case target.is("disks") && whole.is("virtualMachines") && isArgument(target.name()):
		return fix(false, "Unmount it on "+short+", then detach it:",
			advice.Call("az vm disk detach", append(flagsOf(whole, "--vm-name"), "--name", target.name())...))
	case !inNetwork:
	case whole.is("sites"):
		return fix(false, "Disconnect "+short+" from the network:", advice.Call("az webapp vnet-integration remove", flagsOf(whole, "--name")...))
	case whole.is("networkInterfaces"):
		if endpoint, ok := usableID(cmp.Or(b.Detail("endpoint"), interfaceOwner(whole))); ok && endpoint.is("privateEndpoints") {
			return fix(true, "Delete "+endpoint.short()+", whose interface that is:", advice.Call("az network private-endpoint delete --ids", endpoint.path))
		}
		remove := advice.Call("az network nic delete --ids", whole.path)
		if machine, ok := usableID(b.Detail("machine")); ok {
			return fix(true, "Unless it can move to another subnet, delete "+machine.short()+" and its interface:",
				advice.Call("az vm delete --yes --ids", machine.path), remove)
		}
		if b.Detail("read") == "" {
			return fix(true, "Delete "+short+". Azure refuses that while a machine has it:", remove)
		}
		return fix(true, "Delete "+short+", which no machine has:", remove)
	case whole.is("privateEndpoints") || b.Holds != nil:
		return fix(true, "Delete "+short+", with all its data. It cannot leave its subnet:", advice.Call("az resource delete --ids", whole.path))
	}
	return advice.Action{}, false
}

// settings all lie in the provider's features block.
var settings = []cloud.Setting{
	{
		Type: "azurerm_resource_group", Kind: "Microsoft.Resources/subscriptions/resourceGroups", Causes: whenNotEmpty, OfProvider: true, Destroys: true,
		Argument: "features.resource_group.prevent_deletion_if_contains_resources", Value: "false", Effect: "every group goes with all that is in it, whoever put it there",
	},
	{
		Type: "azurerm_recovery_services_vault", Kind: "Microsoft.RecoveryServices/vaults", Causes: whenNotEmpty, OfProvider: true, Destroys: true,
		Argument: "features.recovery_service.purge_protected_items_from_vault_on_destroy", Value: "true", Effect: "a vault goes with its backups",
	},
	{
		Type: "azurerm_netapp_backup_vault", Causes: whenNotEmpty, OfProvider: true, Destroys: true,
		Argument: "features.netapp.delete_backups_on_backup_vault_destroy", Value: "true", Effect: "a vault goes with its backups",
	},
	{
		Type: "azurerm_netapp_volume", Causes: []cloud.Cause{cloud.Locked}, Phrase: "prevent_volume_destruction", OfProvider: true, Destroys: true,
		Argument: "features.netapp.prevent_volume_destruction", Value: "false", Effect: "it deletes volumes, with their data",
	},
	{
		Type: "azurerm_key_vault", Kind: "Microsoft.KeyVault/vaults", Causes: whenReserved, OfProvider: true,
		Argument: "features.key_vault.recover_soft_deleted_key_vaults", Value: "true", Effect: "it recovers the deleted vault in place of making a new one",
	},
	recovering("azurerm_key_vault_secret", "key_vault.recover_soft_deleted_secrets"),
	recovering("azurerm_key_vault_key", "key_vault.recover_soft_deleted_keys"),
	recovering("azurerm_key_vault_certificate", "key_vault.recover_soft_deleted_certificates"),
	recovering("azurerm_api_management", "api_management.recover_soft_deleted"),
	recovering("azurerm_app_configuration", "app_configuration.recover_soft_deleted"),
	notPurging("azurerm_key_vault_secret", "Secret", "secrets purge permission", "purge_soft_deleted_secrets_on_destroy"),
	notPurging("azurerm_key_vault_key", "Key", "keys purge permission", "purge_soft_deleted_keys_on_destroy"),
	notPurging("azurerm_key_vault_certificate", "Certificate", "certificates purge permission", "purge_soft_deleted_certificates_on_destroy"),
	notPurging("azurerm_key_vault_secret", "", "purge protection", "purge_soft_deleted_secrets_on_destroy"),
	notPurging("azurerm_key_vault_key", "", "purge protection", "purge_soft_deleted_keys_on_destroy"),
	notPurging("azurerm_key_vault_certificate", "", "purge protection", "purge_soft_deleted_certificates_on_destroy"),
	notPurging("azurerm_key_vault", "", "purge protection", "purge_soft_delete_on_destroy"),
	purging("azurerm_cognitive_account", "cognitive_account.purge_soft_delete_on_destroy"),
	purging("azurerm_machine_learning_workspace", "machine_learning.purge_soft_deleted_workspace_on_destroy"),
}

var (
	whenNotEmpty = []cloud.Cause{cloud.NotEmpty}
	whenReserved = []cloud.Cause{cloud.Reserved}
)

func recovering(resourceType, feature string) cloud.Setting {
	return cloud.Setting{
		Type: resourceType, Causes: whenReserved, OfProvider: true, Argument: "features." + feature, Value: "true",
		Effect: "it recovers the deleted one in place of making a new one",
	}
}

func purging(resourceType, feature string) cloud.Setting {
	return cloud.Setting{
		Type: resourceType, Causes: whenReserved, OfProvider: true, Argument: "features." + feature, Value: "true",
		Effect: "later destroys purge it, which frees its name and cannot be undone", Destroys: true,
	}
}

func notPurging(resourceType, kind, phrase, feature string) cloud.Setting {
	return cloud.Setting{
		Type: resourceType, Kind: kind, Phrase: phrase, OfProvider: true, Argument: "features.key_vault." + feature, Value: "false",
		Effect: "it leaves what it deletes soft-deleted, and does not try to purge it",
	}
}
