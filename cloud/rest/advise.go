package rest

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

var protectionFlag = lazy.Compile(`\b((?:delete|deletion|termination|destroy)_protect(?:ion|ed)(?:_enabled)?)\b`)

// advise is Cloud.Advise. Of an API that nobody has described, it knows only the argument that an error itself
// names, and what holds the resources of OpenStack's networks, which many clouds offer.
func advise(c *cloud.Case) []advice.Action {
	if c.Problem == nil || c.Problem.Cause == cloud.InUse || c.Problem.Cause == cloud.Rejected && c.Problem.Message == "" {
		return append(listPorts(&c.Target), cloud.Edits(settings, c)...)
	}
	flag := protectionFlag.Find(c.Problem.Message)
	if c.Problem.Cause != cloud.Locked || flag == "" {
		return nil
	}
	return cloud.Edits([]cloud.Setting{{Type: c.Target.Type, Phrase: flag, Argument: flag, Value: "false", Effect: "the provider agrees to delete it"}}, c)
}

// portFilters pick the ports that hold a resource, which its URL or its type tells.
var portFilters = []struct{ collection, resourceType, filter string }{
	{"subnets", "subnet", "--fixed-ip=subnet="},
	{"networks", "network", "--network="},
	{"routers", "router", "--router="},
	{"security-groups", "secgroup", "--security-group="},
}

func listPorts(target *cloud.Subject) []advice.Action {
	id := target.Name[strings.LastIndexByte(target.Name, '/')+1:]
	for _, f := range portFilters {
		if errtext.IsUUID(id) && (strings.HasSuffix(target.Name, "/v2.0/"+f.collection+"/"+id) || target.Type == "openstack_networking_"+f.resourceType+"_v2") {
			return advice.Inspection("List its ports, with what owns each:", advice.Call("openstack port list --long", f.filter+id))
		}
	}
	return nil
}
