package aws

import (
	"cmp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/errtext"
)

// An owner is the resource for which a service made a network interface. Such interfaces outlive
// their owners, and are what holds most subnets and security groups.
type owner struct {
	// prefix starts the interface's description, and name is what follows.
	prefix, name string
	// service is that of its namespace, and title what people call it.
	service, noun, title string
}

var owners = []owner{
	{prefix: "ELB ", service: "elasticloadbalancing", noun: "LoadBalancer", title: "load balancer"},
	{prefix: "AWS Lambda VPC ENI-", service: "lambda", noun: "Function", title: "Lambda function"},
	{prefix: "Amazon EKS ", service: "eks", noun: "Cluster", title: "EKS cluster"},
	{prefix: "EFS mount target for ", service: "elasticfilesystem", noun: "MountTarget", title: "EFS mount target"},
	{prefix: "Interface for NAT Gateway ", service: "ec2", noun: "NatGateway", title: "NAT gateway"},
	{prefix: "VPC Endpoint Interface ", service: "ec2", noun: "VpcEndpoint", title: "VPC endpoint"},
}

// interfaceOwner reads the description that a service gives to an interface of its making, such as
// "ELB app/shop/50dc6c495c0c9188". It reports whether that names one resource, and holds no other words.
func interfaceOwner(description string) (owner, bool) {
	const uuidLength = len("01234567-0123-0123-0123-0123456789ab")
	for _, o := range owners {
		name, ok := strings.CutPrefix(description, o.prefix)
		if !ok {
			continue
		}
		switch dash := len(name) - uuidLength - 1; {
		case o.noun == "LoadBalancer" && strings.Contains(name, "/"):
			o.service = "elbv2"
		case o.noun == "MountTarget":
			name = strings.TrimSuffix(name[strings.IndexByte(name, '(')+1:], ")")
		case o.noun == "Function" && dash > 0 && name[dash] == '-' && errtext.IsUUID(name[dash+1:]):
			name = name[:dash]
		}
		o.name = name
		return o, name != "" && !strings.ContainsAny(name, " =:")
	}
	return owner{}, false
}

func balancerName(description string) string {
	o, _ := interfaceOwner(description)
	if parts := strings.Split(o.name, "/"); o.service == "elbv2" && len(parts) == 3 {
		return parts[1]
	}
	return ""
}

func classicBalancerName(description string) string {
	if o, _ := interfaceOwner(description); o.service == "elasticloadbalancing" {
		return o.name
	}
	return ""
}

// findOwner notes with which resource a network interface should go.
func (t *translator) findOwner(r *cloud.Resource, item *awsapi.Node) {
	if o, known := interfaceOwner(item.Get("description")); known {
		r.Owner = namespace{Name, t.Region, o.service}.keysOf(o.noun, nil, o.name).main
	} else if item.Get("attachment/deleteOnTermination") == "true" {
		r.Owner = item.Get("attachment/instanceId")
	}
	if r.Owner == "" && item.Get("requesterManaged") == "true" {
		r.Uses = nil // the user cannot delete it, and so is not to blame for leaving it
	}
}

var interfaceDetails = []string{
	"networkInterfaceId", "status", "vpcId", "groupSet/groupId", "requesterManaged", "association/associationId", "association/publicIp",
	"attachment/attachmentId", "attachment/instanceId", "attachment/deviceIndex",
}

// describeInterface follows a network interface, or its attachment, to what the user knows it by.
func describeInterface(t *translator, r *cloud.Resource, item *awsapi.Node) {
	o, whose := whoseInterface(item)
	r.Details = append(r.Details, cloud.Detail{Name: "owner", Value: o.noun}, cloud.Detail{Name: "ownerName", Value: o.name})
	if r.Kind != anInterface {
		r.Description = "the attachment to " + cmp.Or(whose, "an instance")
		return
	}
	r.Description = "network interface " + r.Name
	if whose != "" {
		r.Description += " of " + whose
	}
	if item.Get("association/publicIp") != "" {
		r.Holds = append(r.Holds, gatewayKey(item.Get("vpcId")), gatewayAttachmentKey(item.Get("vpcId")))
	}
	if id := item.Get("association/associationId"); id != "" {
		r.Holds = append(r.Holds, t.resource(t.Service.Operation("DisassociateAddress").Kind, identity{id}).Key)
	}
}

// whoseInterface also takes an instance, or some service, for an owner. It returns the words for that.
func whoseInterface(item *awsapi.Node) (owner, string) {
	description := item.Get("description")
	if o, _ := interfaceOwner(description); o.noun != "" {
		return o, o.title + " " + cmp.Or(balancerName(description), o.name)
	}
	if instance := item.Get("attachment/instanceId"); instance != "" {
		return owner{noun: "Instance"}, "instance " + instance
	}
	if item.Get("requesterManaged") != "true" {
		return owner{}, ""
	}
	whose := "an AWS service"
	if requester := item.Get("requesterId"); strings.HasPrefix(requester, "amazon-") {
		whose = requester
	} else if kind := item.Get("interfaceType"); kind != "" && kind != "interface" && !isMasked(kind) {
		whose = "type " + kind
	}
	return owner{noun: "Service"}, whose
}
