package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// addUses notes the keys of the other resources that a description or a request refers to. It leaves
// out the references that are known never to hold up a delete, since each could be blamed for one.
func (t *translator) addUses(r *cloud.Resource, node *awsapi.Node) {
	if isVPCDefault(r.Kind, node) {
		return
	}
	uses := t.appendUses(make([]string, 0, 16), node, t.Service.Named)
	holdsNetwork := !anyof.HasSuffix(r.Kind, holdNoNetwork...)
	uses = slices.DeleteFunc(uses, func(key string) bool {
		// A rule's id does not say which group the rule refers to.
		return hasKey(r, key) || slices.Contains(r.Ends, key) || !holdsNetwork && awsapi.IsEC2ID(key) || strings.HasPrefix(key, "sgr-")
	})
	slices.Sort(uses)
	r.Uses = append(r.Uses, slices.Compact(uses)...)
	if r.Kind == "apigateway Stage" {
		if deployment := node.Get("deploymentId"); deployment != "" && deployment != trace.Mask {
			r.Uses = append(r.Uses, t.space.key("Deployment", t.Params().Get("restapi_id"), deployment))
		}
	}
	if t.Service.Name == "acm" {
		for _, user := range node.Values("InUseBy") {
			r.UsedBy = referenceKeys(user).appendTo(r.UsedBy)
		}
	}
}

// holdNoNetwork are the kinds that name a VPC, a subnet or a security group without occupying it.
var holdNoNetwork = []string{
	"SubnetGroup", "LaunchTemplate", "LaunchTemplateVersion", "LaunchConfiguration", "FlowLog", "TargetGroup", "HostedZone",
}

// isVPCDefault reports whether the item is the security group, ACL or route table that goes with its VPC.
func isVPCDefault(kind string, item *awsapi.Node) bool {
	switch kind {
	case aGroup:
		return item.Get("groupName") == "default" && item.Has("ipPermissionsEgress")
	case "ec2 NetworkAcl":
		return item.Get("default") == "true"
	case "ec2 RouteTable":
		return slices.Contains(item.Values("associationSet/main"), "true")
	}
	return false
}

func (t *translator) appendUses(uses []string, node *awsapi.Node, named map[string]string) []string {
	for i := range node.Fields {
		field := &node.Fields[i]
		var k keys
		if noun := named[field.Name]; noun != "" && field.Text != "" && field.Text != trace.Mask {
			k = t.space.keysOf(noun, nil, field.Text)
		} else {
			k = referenceKeys(field.Text)
		}
		switch {
		case field.Fields == nil && !k.found(), awsapi.IsFreeForm(field.Name), listsUsers(field.Name):
		case field.Fields == nil:
			uses = k.appendTo(uses)
		case anyof.HasSuffix(field.Name, "Settings", "Properties"):
			uses = t.appendUses(uses, field, nil) // redaction leaves only ARNs and ids here
		default:
			uses = t.appendUses(uses, field, named)
		}
	}
	return uses
}

// listsUsers reports whether a field holds what depends on the resource, or what it lets go of freely.
func listsUsers(name string) bool {
	switch name {
	case "InUseBy", "associationSet", "routeSet", "LoadBalancerArns", "MemberClusters", "events":
		return true
	}
	return strings.HasSuffix(name, "Members") || strings.HasPrefix(name, "ReadReplicaDB")
}
