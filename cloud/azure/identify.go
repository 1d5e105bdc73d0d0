package azure

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

// identify is Cloud.Identify.
func identify(resourceType, given string) (cloud.API, cloud.Resource, bool) {
	provider, noun, _ := strings.Cut(resourceType, "_")
	switch {
	case given == "":
		return cloud.API{}, cloud.Resource{}, false
	case strings.HasPrefix(given, "https://"):
		api, r := atURL(given)
		return api, r, true
	case provider == "azuread" || provider == "msgraph":
		r := errtext.Named(string(Name), noun, given)
		if segments := httpapi.Segments(given); given[0] == '/' && len(segments) == 2 {
			_, r = atURL("https://graph.microsoft.com/v1.0" + given)
		}
		return cloud.API{Cloud: Name, Contract: &dataContract, Service: graphService}, r, true
	case !isARMPath(given) || strings.Contains(given, "..."):
		return cloud.API{Cloud: Name, Contract: &armContract}, errtext.Named(string(Name), noun, given), true
	}
	first, second, _ := strings.Cut(given, "|")
	first, _, _ = strings.Cut(first, "?")
	target := parseID(httpapi.CleanPath(first))
	r := target.resource()
	// These are settings of the resource whose id they borrow.
	isSetting := !strings.Contains(target.key, "association") &&
		anyof.HasSuffix(noun, "_association", "_customer_managed_key", "_network_rules", "update_resource", "resource_action")
	switch {
	case target.is("objectId"):
		r = accessPolicy(target.parent(), target.name())
	case target.is("roleAssignments"):
		r.Enables = grants(someone, target.parent())
	case isSetting, isARMPath(second):
		r = cloud.Resource{Key: keyOf(given) + "#" + noun, Name: given, Short: noun + " of " + r.Short, Kind: noun, Ends: []string{target.key}}
		if isARMPath(second) {
			r.Ends = append(r.Ends, keyOf(second))
		}
	}
	return target.api(), r, true
}

func isARMPath(text string) bool {
	return anyof.HasPrefix(strings.ToLower(text), "//subscriptions/", "/subscriptions/", "/providers/")
}

// atURL returns what a URL addresses, as a request to it would.
func atURL(url string) (cloud.API, cloud.Resource) {
	host, path, query := trace.SplitURL(url)
	if planeOf(host) == managerPlane || isARMPath(path) {
		target := parseID(httpapi.CleanPath(path))
		return target.api(), target.resource()
	}
	// A vault's items are deleted without the version that their ids end in.
	if segments := httpapi.Segments(path); strings.Contains(host, ".vault.") && len(segments) == 3 {
		path = "/" + segments[0] + "/" + segments[1]
	}
	return dataPlaneResource(host, httpapi.CleanPath(path), httpapi.Selector(query))
}

// labelTypes holds the types behind the labels with which azurerm spells an id, for the resources that are most
// often held. A child's has no namespace.
var labelTypes = map[string]string{
	"Virtual Network": "Microsoft.Network/virtualNetworks", "Subnet": "subnets", "Network Interface": "Microsoft.Network/networkInterfaces",
	"Network Security Group": "Microsoft.Network/networkSecurityGroups", "Route Table": "Microsoft.Network/routeTables",
	"Public I P Addresses": "Microsoft.Network/publicIPAddresses", "Public IP Addresses": "Microsoft.Network/publicIPAddresses",
	"Private Endpoint": "Microsoft.Network/privateEndpoints", "Private Dns Zone": "Microsoft.Network/privateDnsZones",
	"Load Balancer": "Microsoft.Network/loadBalancers", "Nat Gateway": "Microsoft.Network/natGateways",
	"Virtual Machine": "Microsoft.Compute/virtualMachines", "Disk": "Microsoft.Compute/disks",
	"Storage Account": "Microsoft.Storage/storageAccounts", "Key Vault": "Microsoft.KeyVault/vaults",
	"Server Farm": "Microsoft.Web/serverFarms", "Site": "Microsoft.Web/sites", "Managed Cluster": "Microsoft.ContainerService/managedClusters",
	"Agent Pool": "agentPools",
}

var label = lazy.Compile(`(?:\(|" (?:/ )?)((?:[A-Za-z]+ ?)+?):? "([^"]*)"`)

// spelled is an id as azurerm words it: `(Subscription: "s" Resource Group Name: "g" Subnet Name: "n")`, or in the
// older way, innermost first: `(Name "n" / Resource Group "g")`.
type spelled struct {
	subscription, group, name string
	// path is what follows the group, if every label is known.
	path string
}

func readSpelled(head string) (s spelled) {
	known, outermostFirst := true, strings.Contains(head, `(Subscription: "`)
	for rest := head; ; {
		at := label().FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		name, value := strings.TrimSuffix(rest[at[2]:at[3]], " Name"), rest[at[4]:at[5]]
		rest = rest[at[5]:]
		switch strings.ToLower(name) {
		case "subscription":
			s.subscription = value
		case "resource group":
			s.group = value
		default:
			if outermostFirst || s.name == "" || strings.HasSuffix(name, "Name") {
				s.name = value
			}
			s.path += "/" + labelTypes[name] + "/" + value
			known = known && labelTypes[name] != ""
		}
		if strings.HasPrefix(rest, `")`) {
			break
		}
	}
	if !known || !outermostFirst || !strings.HasPrefix(s.path, "/Microsoft.") {
		s.path = ""
	}
	return s
}
