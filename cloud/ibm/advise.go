package ibm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/trace"
)

// An inspection is a command of ibmcloud that shows what holds a kind. "{}" stands for the resource's id.
type inspection struct{ text, command string }

var inspections = map[string]inspection{
	controller + " resource_instances": {"List the instance's keys.", "resource service-keys --instance-id {}"},
	vpc + " subnets":                   {"List what has an address in the subnet.", "is subnet-reserved-ips {}"},
	vpc + " vpcs":                      {"List what is attached to the VPC.", "is vpc {} --show-attached"},
	vpc + " security_groups":           {"List the group's targets.", "is security-group-targets {}"},
	vpc + " public_gateways":           {"Find the subnets that use the gateway.", "is subnets"},
	vpc + " network_acls":              {"See the subnets that use the ACL.", "is network-acl {}"},
	vpc + " volumes":                   {"See what the volume is attached to.", "is volume {}"},
	iam + " serviceids":                {"List the service ID's API keys, and see whether one is locked.", "iam service-api-keys {}"},
	containers + " locations":          {"List the location's hosts.", "sat host ls --location {}"},
	kms + " keys":                      {"List what the key encrypts.", "kp registrations --instance-id {instance} --key-id {}"},
	kms + " key_rings":                 {"List the ring's keys, the deleted ones too.", "kp keys --instance-id {instance} --key-ring {} --key-states active,suspended,deactivated,destroyed"},
}

var settings = []cloud.Setting{
	{
		Type: "ibm_cos_bucket", Kind: "cos Bucket", Causes: []cloud.Cause{cloud.NotEmpty}, Argument: "force_delete", Value: "true",
		Effect: "the provider deletes every object in the bucket", Destroys: true,
	},
	{
		Type: "ibm_kms_key", Phrase: "protected_resource_err", Argument: "force_delete", Value: "true",
		Effect: "the key goes although it is in use, which leaves all that it encrypts unreadable", Destroys: true,
	},
	{Type: "ibm_database", Causes: []cloud.Cause{cloud.Locked}, Argument: "deletion_protection", Value: "false", Effect: "the provider agrees to delete it"},
}

// advise is Cloud.Advise. It offers no fix, since IBM's errors do not say whose a blocker is.
func advise(c *cloud.Case) []advice.Action {
	if c.Problem == nil || !c.Problem.Cause.Blocks() || c.Problem.Cause.Protects() {
		return cloud.Edits(settings, c)
	}
	target := &c.Target
	const reclamations = "ibmcloud resource reclamations"
	var actions []advice.Action
	switch {
	case target.Group || target.Kind == controller+" resource_groups":
		// -g takes a name, and most runs show only the id.
		name := argument(target.Detail("name"))
		if name == "" {
			name, actions = "GROUP_NAME", advice.Inspection("Find the group's name.", "ibmcloud resource groups")
		}
		return slices.Concat(actions,
			advice.Inspection("List what is left in the group.", advice.Call("ibmcloud resource service-instances --type all -g", name)),
			advice.Inspection("List the deleted instances that are still kept, since they also hold a group.", reclamations))
	case c.Problem.Cause == cloud.Reserved && target.Kind == controller+" resource_instances":
		return advice.Inspection("It is deleted already, and kept for a time. Find its reclamation.", reclamations)
	}
	if i, ok := inspections[target.Kind]; ok {
		words := strings.Fields(i.command)
		for n, word := range words {
			switch word {
			case "{}":
				words[n] = cmp.Or(idOf(target), "ID")
			case "{instance}":
				words[n] = cmp.Or(argument(target.Detail("instance")), "INSTANCE_ID")
			}
		}
		if region := target.API.Region; region != "" && target.API.Service == vpc {
			i.text = strings.TrimSuffix(i.text, ".") + ", with " + region + " as the targeted region."
		}
		actions = advice.Inspection(i.text, advice.Call("ibmcloud", words...))
	}
	return append(actions, cloud.Edits(settings, c)...)
}

func idOf(s *cloud.Subject) string {
	if len(s.IDs) == 0 {
		return ""
	}
	if s.API.Service == kms {
		return argument(s.IDs[0][strings.LastIndexByte(s.IDs[0], ':')+1:])
	}
	return argument(s.IDs[0])
}

// argument returns a recorded value, or "" if it is hidden or would pass for a flag.
func argument(value string) string {
	if strings.HasPrefix(value, "-") || trace.IsUnknownID(value) || errtext.IsMasked(value) {
		return ""
	}
	return value
}
