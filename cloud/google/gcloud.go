package google

import (
	"cmp"
	"slices"
	"strings"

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
