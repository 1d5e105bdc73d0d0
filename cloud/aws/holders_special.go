package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// This file has what the rows of holders cannot say.

// gatewayKey and gatewayAttachmentKey name the one internet gateway of a VPC, for an answer that shows only the VPC.
func gatewayKey(vpc string) string           { return vpc + "/gateway" }
func gatewayAttachmentKey(vpc string) string { return vpc + "/gateway~" }

// nameGatewayByVPC leaves alone what the client reads, as a run can give one VPC two gateways in turn.
func nameGatewayByVPC(t *translator, r *cloud.Resource, item *awsapi.Node) {
	if t.x.Probe {
		r.Aliases = append(r.Aliases, gatewayAttachmentKey(item.Get("attachmentSet/vpcId")))
	}
}

// describeGroup notes, for each other group that its rules refer to, the rules as the CLI takes them.
func describeGroup(_ *translator, r *cloud.Resource, item *awsapi.Node) {
	if isVPCDefault(aGroup, item) {
		r.Holds = nil
	}
	if name := item.Get("groupName"); name == "" || isMasked(name) {
		r.Description = "security group " + r.Name
	}
	rules := map[string][]string{}
	var others []string
	for _, side := range [...]struct{ direction, path string }{{"ingress", "ipPermissions"}, {"egress", "ipPermissionsEgress"}} {
		for rule := range item.All(side.path) {
			spelled := "IpProtocol=" + rule.Get("ipProtocol")
			if rule.Get("fromPort") != "" && rule.Get("ipProtocol") != "-1" {
				spelled += ",FromPort=" + rule.Get("fromPort") + ",ToPort=" + rule.Get("toPort")
			}
			for _, other := range rule.Values("groups/groupId") {
				if other == r.Name || !awsapi.IsEC2ID(other) {
					continue
				}
				if !slices.Contains(others, other) {
					others = append(others, other)
				}
				for _, name := range [...]string{side.direction + " " + other, side.direction + " any"} {
					rules[name] = append(rules[name], spelled+",UserIdGroupPairs=[{GroupId="+other+"}]")
				}
			}
		}
	}
	r.Holds = append(r.Holds, others...)
	for _, other := range append(others, "any") {
		for _, name := range [...]string{"ingress " + other, "egress " + other} {
			r.Details = append(r.Details, cloud.Detail{Name: name, Value: strings.Join(rules[name], "\n")})
		}
	}
}

// describeListener names a listener, a rule or a listener's certificate by the load balancer in its ARN.
func describeListener(_ *translator, r *cloud.Resource, item *awsapi.Node) {
	arn, _ := awsapi.ParseARN(r.Detail("0"))
	balancer := "a load balancer"
	if parts := strings.Split(arn.Name, "/"); len(parts) > 2 {
		balancer = "load balancer " + parts[1]
	}
	switch port, priority := item.Get("Port"), item.Get("Priority"); {
	case port != "" && !isMasked(port):
		r.Description = "the listener on port " + port + " of " + balancer
	case priority != "" && !isMasked(priority):
		r.Description = "rule " + priority + " of a listener of " + balancer
	default:
		r.Description = "a listener of " + balancer
	}
}

func describeAttachedPolicy(_ *translator, r *cloud.Resource, _ *awsapi.Node) {
	entity := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(r.Kind, "iam "), "Policy attachment"))
	r.Description = "the attachment of policy " + lastPart(r.Detail("1")) + " to " + entity + " " + r.Detail("0")
}

// holdSubnetOfZone finds the subnet in which a database has its interface, where its group leaves no doubt.
func holdSubnetOfZone(_ *translator, r *cloud.Resource, item *awsapi.Node) {
	for _, zone := range [...]string{item.Get("AvailabilityZone"), item.Get("SecondaryAvailabilityZone")} {
		var subnets []string
		for subnet := range item.All("DBSubnetGroup/Subnets/Subnet") {
			if zone != "" && !isMasked(zone) && subnet.Get("SubnetAvailabilityZone/Name") == zone {
				subnets = append(subnets, subnet.Get("SubnetIdentifier"))
			}
		}
		if len(subnets) == 1 {
			r.Holds = append(r.Holds, subnets[0])
		}
	}
}
