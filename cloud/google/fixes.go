package google

import (
	"slices"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

// fixes clears the blockers that are certain, and that neither Terraform nor a service looks after. What only
// detaches comes first, and then deletes in the order of groups, which is from the least loss to the most.
func fixes(c *cloud.Case, target name) []advice.Action {
	var detachments, deletes []advice.Action
	var blockers []name
	for _, b := range c.Blockers {
		if n, ok := usable(b.Key); ok && b.Address == "" && !b.Deleted && !isManaged(n) && n.project() != "" && !slices.ContainsFunc(blockers, n.sameAs) {
			blockers = append(blockers, n)
		}
	}
	for _, g := range groups {
		for _, n := range blockers {
			if !n.is(compute, g.collection) {
				continue
			}
			if action, ok := detachment(target, n); ok {
				detachments = append(detachments, action)
			} else if g.loss != "" && target.is(compute, "networks", "subnetworks") && !c.Replaced && !c.Deposed {
				// What lies in a network cannot leave it. The user of anything else may be serving, and is better repointed.
				deletes = append(deletes, fix("If no one needs it, delete "+n.short()+". "+g.loss+":", computeCommand(n, "delete", "--quiet"), true))
			}
		}
	}
	// While something stays that has no fix, the network stays too, and its rules and routes are still needed.
	stays := func(s cloud.Subject) bool {
		n, _ := parseName("", s.Key)
		g, known := groupOf(n)
		return isManaged(n) || !s.Deleted && (!known || g.loss == "" || s.Address != "")
	}
	if slices.ContainsFunc(slices.Concat(c.Blockers, c.Suspects), stays) {
		return detachments
	}
	return append(detachments, deletes...)
}

// detachment takes the target off a blocker, which then stays.
func detachment(target, blocker name) (advice.Action, bool) {
	short := blocker.short()
	switch {
	case target.is(compute, "disks") && blocker.is(compute, "instances"):
		arguments := []string{"--disk", target.id()}
		if target.in("regions") != "" {
			arguments = append(arguments, "--disk-scope", "regional")
		}
		return fix("Unmount it on "+short+", then detach it:", computeCommand(blocker, "detach-disk", arguments...), false), true
	case target.is(compute, "resourcePolicies") && blocker.is(compute, "disks", "instances"):
		return fix("Take it off "+short+", which then goes without that schedule:",
			computeCommand(blocker, "remove-resource-policies", "--resource-policies", target.id()), false), true
	case target.is(compute, "networkEndpointGroups") && blocker.is(compute, "backendServices") && target.in("zones") != "":
		return fix("Take it out of "+short+", which then sends it no traffic:",
			computeCommand(blocker, "remove-backend", "--network-endpoint-group", target.id(), "--network-endpoint-group-zone", target.in("zones")), false), true
	case target.is(compute, "instanceGroups", "instanceGroupManagers") && blocker.is(compute, "backendServices") && target.in("zones") != "":
		return fix("Take it out of "+short+", which then sends it no traffic:",
			computeCommand(blocker, "remove-backend", "--instance-group", target.id(), "--instance-group-zone", target.in("zones")), false), true
	}
	return advice.Action{}, false
}
