package google

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

// A group is the gcloud commands of one of Compute's collections.
type group struct {
	collection, words string
	// global is the flag that a global resource needs where the commands also take regional ones.
	global string
	// loss says what goes with one, for those that can stand in a network's way.
	loss string
}

var groups = [...]group{
	{"firewalls", "firewall-rules", "", "It then no longer allows or denies anything"},
	{"routes", "routes", "", "Its traffic then takes another route, or none"},
	{"networkEndpointGroups", "network-endpoint-groups", "--global", "Its list of endpoints is lost"},
	{"forwardingRules", "forwarding-rules", "--global", "It then takes in no traffic"},
	{"addresses", "addresses", "--global", "The address is given up"},
	{"routers", "routers", "", "Its NAT and BGP sessions end"},
	{"instanceGroups", "instance-groups unmanaged", "", ""},
	{"instances", "instances", "", "Its data is lost"},
	{"subnetworks", "networks subnets", "", "Its range is given up"},
	{"networks", "networks", "", ""},
	{"disks", "disks", "", ""},
	{"instanceGroupManagers", "instance-groups managed", "", ""},
	{"instanceTemplates", "instance-templates", "--global", ""},
	{"backendServices", "backend-services", "--global", ""},
	{"healthChecks", "health-checks", "--global", ""},
	{"urlMaps", "url-maps", "--global", ""},
	{"targetHttpProxies", "target-http-proxies", "--global", ""},
	{"targetHttpsProxies", "target-https-proxies", "--global", ""},
	{"targetPools", "target-pools", "", ""},
	{"sslCertificates", "ssl-certificates", "--global", ""},
	{"vpnTunnels", "vpn-tunnels", "", ""},
	{"vpnGateways", "vpn-gateways", "", ""},
	{"serviceAttachments", "service-attachments", "", ""},
}

func groupOf(n name) (group, bool) {
	i := slices.IndexFunc(groups[:], func(g group) bool { return n.is(compute, g.collection) })
	return groups[max(i, 0)], i >= 0
}

// isPlain reports whether an id can be an argument: it is whole, and no flag.
func isPlain(id string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:@"
	return id != "" && id[0] != '-' && id[0] != '.' && strings.Trim(id, letters) == "" && !strings.Contains(id, "..") && !strings.Contains(id, trace.Mask)
}

// usable returns the name behind a key, if a command or a request can take all of it.
func usable(key string) (name, bool) {
	n, ok := parseName("", key)
	for _, p := range n.parts {
		ok = ok && isWord(p.collection) && (isPlain(p.id) || p.collection == "global")
	}
	return n, ok && n.trailing == ""
}

// gcloud writes a command that runs in a project, whatever the user's configuration says.
func gcloud(project, words string, arguments ...string) string {
	command := advice.Call("gcloud "+words, arguments...)
	switch {
	case project == "":
		return command
	case isNumber(project): // most commands refuse a number
		return command + ` --project "$(gcloud projects describe ` + project + ` --format 'value(projectId)')"`
	}
	return command + " " + advice.Command("--project", project)
}

// computeCommand writes a command on one of Compute's resources, with its zone or region.
func computeCommand(n name, verb string, arguments ...string) string {
	g, _ := groupOf(n)
	arguments = append([]string{n.id()}, arguments...)
	switch zone, region := n.in("zones"), n.in("regions"); {
	case zone != "":
		arguments = append(arguments, "--zone", zone)
	case region != "":
		arguments = append(arguments, "--region", region)
	case g.global != "":
		arguments = append(arguments, g.global)
	}
	return gcloud(n.project(), "compute "+g.words+" "+verb, arguments...)
}

var gcloudCommand = lazy.Compile(`\((gcloud\.[\w.-]+)\)`)

// gcloudService returns the service behind a command such as gcloud.beta.sql.users.delete.
func gcloudService(command string) string {
	words := slices.DeleteFunc(strings.Split(command, "."), func(word string) bool { return word == "gcloud" || word == "alpha" || word == "beta" })
	first := cmp.Or(words...)
	if first == "services" {
		return usage
	}
	return serviceOfType(strings.NewReplacer("-", "_", "projects", "project", "artifacts", "artifact_registry", "secrets", "secret_manager").Replace(first) + "_")
}

// gcloudTarget returns what a command line deletes, if it names all of that.
func gcloudTarget(line string) (name, bool) {
	words := strings.Fields(strings.NewReplacer("=", " ", `"`, "", "'", "").Replace(line))
	flag := func(names ...string) string {
		if i := slices.IndexFunc(words, func(word string) bool { return slices.Contains(names, word) }); i >= 0 && i+1 < len(words) {
			return words[i+1]
		}
		return ""
	}
	id, project := flag("delete"), flag("--project")
	if strings.HasPrefix(id, "gs://") {
		return parseName(storage, id)
	}
	says := func(command string) bool { return strings.Contains(strings.Join(words, " "), " "+command+" delete ") }
	cluster := projectNamed(gke, project).child("locations", flag("--location", "--region", "--zone"))
	var n name
	switch {
	case says("projects"):
		n = projectNamed(manager, id)
	case says("container clusters"):
		n = cluster.child("clusters", id)
	case says("container node-pools"):
		n = cluster.child("clusters", flag("--cluster")).child("nodePools", id)
	case says("sql instances"):
		n = projectNamed(sql, project).child("instances", id)
	default:
		return name{}, false
	}
	return usable(n.key())
}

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
