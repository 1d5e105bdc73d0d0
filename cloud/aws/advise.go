package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

const mayBeNamesake = "There is no fix yet: the probes went by its name, and may have found a namesake in another account or region. " +
	"To prove the place, give the destroy's whole output, whose plan has the ARN, or add --ran-in as the note says."

func advise(c *cloud.Case) []advice.Action {
	var actions []advice.Action
	if c.Problem == nil || !c.Problem.ClearsItself {
		actions = slices.Concat(blockerFixes(c), targetFixes(c))
	}
	withheld := actions != nil && c.MayBeNamesake()
	if withheld {
		actions = nil
	}
	// What a fix destroys unseen, the user should be able to look at first.
	if isHeld(c.Problem) && (len(c.Blockers) == 0 || actions == nil) {
		actions = slices.Concat(usualDelay(c), inspections(c), actions)
	}
	if c.Problem != nil && c.Problem.Cause == cloud.InUse {
		actions = append(actions, partInspections(c)...)
	}
	if withheld {
		actions = append(actions, advice.Action{Kind: advice.Inspect, Text: mayBeNamesake})
	}
	if c.Problem != nil && c.Problem.Cause == cloud.Unauthenticated {
		actions = append(actions, advice.Action{Kind: advice.Inspect, Text: "See whether the credentials work, and whose they are:", Command: "aws sts get-caller-identity"})
	}
	edits := cloud.Edits(settings, c)
	if len(edits) > 0 && slices.ContainsFunc(actions, func(a advice.Action) bool { return a.Kind == advice.Fix }) {
		edits[0].Text = strings.Replace(edits[0].Text, "Set", "Or set", 1)
	}
	return append(actions, edits...)
}

// blockerFixes returns each command once, in the order of the table.
func blockerFixes(c *cloud.Case) (actions []advice.Action) {
	var all []placedFix
	for i := range c.Blockers {
		b := blocker{&c.Blockers[i], c}
		found := b.fixes()
		// What must go for another destroy's sake need not be changed first, and cannot be afterwards.
		for _, other := range c.AlsoHeld {
			if c.Target.Kind != aGroup || other.Kind != "ec2 Subnet" || !slices.Contains(b.Holds, other.Key) {
				continue
			}
			b.c = &cloud.Case{Target: other}
			if theirs := b.fixes(); len(theirs) > 0 && theirs[0].Destroys {
				found = theirs
			}
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b placedFix) int { return a.place - b.place })
	seen := map[string]bool{}
	for _, f := range all {
		if !seen[f.Command] {
			seen[f.Command] = true
			actions = append(actions, f.Action)
		}
	}
	return actions
}

// A placedFix knows its place in fixes.
type placedFix struct {
	advice.Action
	place int
}

func (b blocker) fixes() (found []placedFix) {
	for place := range fixes {
		f := &fixes[place]
		if !b.fits(f) {
			continue
		}
		if command, ok := fill(f.command, cmp.Or(b.API.Region, b.c.Target.API.Region), b.values); ok && b.mayBeChanged(f) {
			text := expand(f.text, func(name string) string { return strings.Join(b.values(name), ", ") })
			found = append(found, placedFix{advice.Action{Kind: advice.Fix, Text: text, Command: command, Destroys: f.destroys}, place})
		}
		if !f.first {
			break
		}
	}
	return found
}

// A blocker is one of a case's.
type blocker struct {
	*cloud.Subject
	c *cloud.Case
}

func (b blocker) fits(f *fix) bool {
	if !isAmong(b.Kind, f.blocker) || f.held != "" && !isAmong(b.c.Target.Kind, f.held) {
		return false
	}
	for condition := range strings.FieldsSeq(f.when) {
		name, want, _ := strings.Cut(condition, "=")
		name, negated := strings.CutSuffix(name, "!")
		got := strings.Join(b.values(strings.ReplaceAll(name, "_", " ")), ",")
		if (got == want) == negated || isMasked(got) {
			return false
		}
	}
	return true
}

// mayBeChanged leaves to Terraform what that manages, or its state would be wrong. A group's rules can be
// anyone's, and what a service left behind is no one's.
func (b blocker) mayBeChanged(f *fix) bool {
	switch {
	case b.Address != "":
		return f.held == aGroup && f.command == revokeRules && !b.c.Replaced && !b.c.Deposed
	case b.OwnedBy != nil && (b.OwnedBy.Address != "" || b.OwnedBy.Deleted):
		return strings.HasSuffix(f.command, deleteInterface)
	}
	return true
}

// values gives a template the blocker's details, and what follows from them and the target.
func (b blocker) values(name string) []string {
	held := idOf(&b.c.Target.Resource)
	others := func(names ...string) (found []string) {
		for _, name := range names {
			found = append(found, b.values(name)...)
		}
		return slices.DeleteFunc(found, func(id string) bool { return id == held })
	}
	value := b.Detail(name)
	switch name {
	case "held":
		value = held
	case "it":
		value = cmp.Or(b.Description, b.Short)
	case "ingress", "egress":
		if b.c.Target.Kind == aGroup {
			value = b.Detail(name + " " + held)
		} else {
			value = b.Detail(name + " any")
		}
	case "vpc":
		return others("vpcId", "VpcId", "VPCId", "DBSubnetGroup/VpcId")
	case "other groups":
		return others("groupSet/groupId", "SecurityGroups", databaseGroups)
	case "other targets":
		return others("DefaultActions/ForwardConfig/TargetGroups/TargetGroupArn", "Actions/ForwardConfig/TargetGroups/TargetGroupArn")
	case "spare subnets": // An application load balancer needs two.
		if spare := others("AvailabilityZones/SubnetId"); len(spare) >= 2 {
			return spare
		}
	case "owner deleted":
		if b.OwnedBy != nil && b.OwnedBy.Deleted {
			value = "yes"
		}
	case "http":
		if strings.HasPrefix(b.Detail("Protocol"), "HTTP") {
			value = "yes"
		}
	case "replacement":
		value = "only its other security groups"
		if len(b.values("other groups")) == 0 {
			value = "the VPC's default security group in place of this one"
		}
	}
	if value == "" {
		return nil
	}
	return strings.Split(value, "\n")
}

var registryInText = lazy.Compile(`registry with id '(\d{12})'`)

func targetFixes(c *cloud.Case) (actions []advice.Action) {
	id, region := idOf(&c.Target.Resource), c.Target.API.Region
	for i := range c.Blockers {
		region = cmp.Or(region, c.Blockers[i].API.Region)
	}
	// In the user's default region, a bare name could be another resource's.
	service := serviceOf(c.Target.Kind)
	if c.Problem == nil || !awsapi.IsRegion(region) && service != "s3" && service != "route53" && !awsapi.IsUniqueID(id) {
		return nil
	}
	for _, f := range ownFixes {
		if f.held != c.Target.Kind || f.cause != c.Problem.Cause || !strings.Contains(strings.ToLower(c.Problem.Message), f.phrase) {
			continue
		}
		// Emptying would also take what Terraform still manages.
		if f.cause == cloud.NotEmpty && slices.ContainsFunc(c.Blockers, func(b cloud.Subject) bool { return b.Address != "" }) {
			continue
		}
		// With its account, a command under the wrong credentials cannot hit a namesake.
		template, registry := f.command, registryInText.Find(c.Problem.Message)
		if registry == "" {
			template = strings.Replace(template, " --registry-id <registry>", "", 1)
		}
		values := map[string][]string{"held": {id}, "registry": {registry}}
		if command, ok := fill(template, region, func(name string) []string { return values[name] }); ok {
			actions = append(actions, advice.Action{Kind: advice.Fix, Text: f.text, Command: command, Destroys: f.destroys})
		}
	}
	return actions
}
