package azure

import (
	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
)

// linkHolders are the kinds that keep a link in a subnet, with where their properties name that subnet.
var linkHolders = []struct{ kind, path string }{
	{"Microsoft.Web/sites", "virtualNetworkSubnetId"},
	{"Microsoft.ContainerInstance/containerGroups", "subnetIds.0.id"},
	{"Microsoft.App/managedEnvironments", "vnetConfiguration.infrastructureSubnetId"},
	{"Microsoft.DBforPostgreSQL/flexibleServers", "network.delegatedSubnetResourceId"},
	{"Microsoft.DBforMySQL/flexibleServers", "network.delegatedSubnetResourceId"},
	{"Microsoft.Sql/managedInstances", "subnetId"},
}

// addHolds notes what advice needs of a resource that was read. Only a probe's read comes late enough to be sure
// that a link still stands.
func addHolds(r *cloud.Resource, properties gjson.Result, byProbe bool) {
	if isOneOf(r.Kind, "Microsoft.Network/networkInterfaces") {
		r.Details = []cloud.Detail{
			{Name: "read", Value: "true"},
			{Name: "machine", Value: properties.Get("virtualMachine.id").Str},
			{Name: "endpoint", Value: properties.Get("privateEndpoint.id").Str},
		}
	}
	for _, holder := range linkHolders {
		if byProbe && isOneOf(r.Kind, holder.kind) && isARMPath(properties.Get(holder.path).Str) {
			r.Holds = []string{keyOf(properties.Get(holder.path).Str)}
		}
	}
}

func isLink(i id) bool { return i.is("serviceAssociationLinks", "resourceNavigationLinks") }

// linkedServices returns the resources for which services keep links in a subnet.
func linkedServices(subnet gjson.Result) (services []id) {
	for _, links := range [...]string{"serviceAssociationLinks", "resourceNavigationLinks"} {
		for _, link := range subnet.Get(links + ".#.properties.link").Array() {
			if service := parseID(httpapi.CleanPath(link.Str)); isARMPath(link.Str) && service.trailing == "" && len(service.ends) > 2 {
				services = append(services, service)
			}
		}
	}
	return services
}

// linkEvents names those services. A link can outlive its service, so it shows nothing of that one's state.
func linkEvents(properties gjson.Result, subnet id) (events []cloud.Event) {
	for _, service := range linkedServices(properties) {
		e := cloud.Event{Action: cloud.Listed, Answer: cloud.OK, Resource: service.resource()}
		e.Resource.Uses = []string{subnet.key}
		events = append(events, e)
	}
	return events
}
