package google

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

func fix(text, command string, destroys bool) advice.Action {
	return advice.Action{Kind: advice.Fix, Text: text, Command: command, Destroys: destroys}
}

// advise is Cloud.Advise. A lien gets no fix: one that the run does not manage is someone else's.
func advise(c *cloud.Case) []advice.Action {
	p := c.Problem
	if p == nil {
		return nil
	}
	if argument := protection.Find(p.Message); argument != "" {
		return ownProtection(c, argument)
	}
	target, whole := usable(c.Target.Key)
	edits := cloud.Edits(settings, c)
	switch {
	case p.Cause == cloud.Unauthenticated:
		return advice.Inspection("See who is signed in. Terraform uses the application default credentials, which gcloud auth application-default login renews:",
			"gcloud auth list")
	case strings.Contains(p.Message, serviceIsOff):
		return enableService(p, target.project())
	case strings.Contains(p.Message, notRunning):
		return []advice.Action{{Kind: advice.Rerun, Text: "If the instance is deleted by now, destroy again: this went with it. If it is only stopped, start it first."}}
	case !whole && strings.Contains(p.Message, producers):
		return []advice.Action{{Kind: advice.Inspect, Text: "If no Cloud SQL, Memorystore, Filestore or AlloyDB instance uses the network any more, wait, or delete its " +
			"peering servicenetworking-googleapis-com, which cuts off whatever is left behind it."}}
	case !whole:
		return edits
	case p.Cause == cloud.Denied && target.project() != "":
		return advice.Inspection("See who has which role:", gcloud("", "projects get-iam-policy", target.project()))
	case p.Cause == cloud.Busy:
		return runningOperations(target)
	case p.Cause == cloud.Reserved:
		return undelete(target)
	case p.Cause == cloud.Locked && edits == nil:
		return inspectLock(target, p)
	case p.Cause == cloud.NotEmpty:
		return emptyIt(target, edits)
	case strings.Contains(p.Message, producers):
		return leaveProducers(c, target, edits)
	case p.Cause == cloud.InUse && edits == nil && !p.ClearsItself:
		if actions := fixes(c, target); actions != nil {
			return actions
		}
		return inspectUsers(c, target)
	}
	return edits
}

// ownProtection lifts the argument that the provider's refusal names, which hundreds of types have.
func ownProtection(c *cloud.Case, argument string) []advice.Action {
	setting := cloud.Setting{Type: c.Target.Type, Causes: whenLocked, Argument: argument, Value: "false", Effect: "the provider deletes it, with its data", Destroys: true}
	if argument == "deletion_policy" {
		setting.Value = `"DELETE"`
	}
	return cloud.Edits([]cloud.Setting{setting}, c)
}

var disabledIn = lazy.Compile(`in project ([\w.:-]+) before`)

func enableService(p *cloud.Problem, project string) []advice.Action {
	// The project in which it is off can be the caller's, and not the resource's.
	service, project := disabledService.Find(p.Message), cmp.Or(disabledIn.Find(p.Message), project)
	if !isPlain(service) || !isPlain(project) {
		return nil
	}
	return []advice.Action{fix("Switch the API on:", gcloud("", "services enable", service, "--project", project), false)}
}

func runningOperations(target name) []advice.Action {
	const text = "See what is still running:"
	switch {
	case target.has(gke, "clusters"):
		return advice.Inspection(text, gcloud(target.project(), "container operations list", "--location", target.in("locations"), "--filter", "status!=DONE"))
	case target.has(sql, "instances"):
		return advice.Inspection(text, gcloud(target.project(), "sql operations list", "--instance", target.in("instances"), "--limit", "5"))
	case target.service == compute:
		return advice.Inspection(text, gcloud(target.project(), "compute operations list", "--filter", "status!=DONE"))
	}
	return nil
}

func undelete(target name) []advice.Action {
	var command string
	switch project := target.project(); {
	case project == "":
	case target.is(manager, "projects"):
		command = gcloud("", "projects undelete", project)
	case target.is("iam", "roles"):
		command = gcloud(project, "iam roles undelete", target.id())
	case target.is("iam", "workloadIdentityPools"):
		command = gcloud(project, "iam workload-identity-pools undelete", target.id(), "--location", target.in("locations"))
	case target.is("iam", "providers"):
		command = gcloud(project, "iam workload-identity-pools providers undelete", target.id(),
			"--workload-identity-pool", target.in("workloadIdentityPools"), "--location", target.in("locations"))
	}
	if command == "" {
		return nil
	}
	return []advice.Action{fix("Give the new one another id. Or restore the deleted one, with the access that it gave, and import it:", command, false)}
}

func inspectLock(target name, p *cloud.Problem) []advice.Action {
	switch {
	case target.is(manager, "projects") && strings.Contains(p.Message, "[xpn."):
		return advice.Inspection("See which projects still use its networks. Once none does, gcloud compute shared-vpc disable lifts the lien:",
			gcloud("", "compute shared-vpc list-associated-resources", target.id()))
	case target.is(manager, "projects"):
		return advice.Inspection("See who placed the lien, and why:", gcloud(target.id(), "alpha resource-manager liens list"))
	case target.has(storage, "b"):
		return advice.Inspection("See its retention policy and holds:", gcloud("", "storage buckets describe", "gs://"+target.in("b")))
	case target.is(compute, "instances"):
		return []advice.Action{fix("If it is meant to go, lift its protection:", computeCommand(target, "update", "--no-deletion-protection"), true)}
	case target.is(sql, "instances"):
		return []advice.Action{fix("If it is meant to go, lift its protection:",
			gcloud(target.project(), "sql instances patch", target.id(), "--no-deletion-protection"), true)}
	}
	return nil
}

func emptyIt(target name, edits []advice.Action) []advice.Action {
	const look = "See what is in it:"
	switch {
	case target.is(storage, "b"):
		all := "gs://" + target.id() + "/**"
		if edits == nil {
			edits = []advice.Action{fix("If no one needs them, delete every version of every object:", gcloud("", "storage rm --all-versions", all), true)}
		}
		return append(advice.Inspection(look, gcloud("", "storage ls --all-versions", all)), edits...)
	case target.is(dns, "managedZones"):
		return append(advice.Inspection(look, gcloud(target.project(), "dns record-sets list", "--zone", target.id())), edits...)
	case target.is(manager, "folders"):
		return append(advice.Inspection("See its projects:", gcloud("", "projects list", "--filter", "parent.id="+target.id())),
			advice.Inspection("See its folders:", gcloud("", "resource-manager folders list", "--folder", target.id()))...)
	}
	return edits
}

// leaveProducers is for a private connection. Its peering would hold the network even if Terraform forgot it.
func leaveProducers(c *cloud.Case, target name, edits []advice.Action) []advice.Action {
	project, network := target.project(), target.in("networks")
	actions := advice.Inspection("See whether a database still uses the network. Memorystore, Filestore and AlloyDB can too:",
		gcloud(project, "sql instances list", "--filter", "settings.ipConfiguration.privateNetwork~/"+network+"$"))
	if slices.ContainsFunc(slices.Concat(c.Blockers, c.Suspects), func(s cloud.Subject) bool { return s.Kind != "" }) {
		return actions // the run shows one that is still there
	}
	for i := range edits {
		edits[i].Text = "Or, if the network is to stay, s" + edits[i].Text[1:]
	}
	return slices.Concat(actions, []advice.Action{
		fix("If none does, remove the peering. That cuts off whatever is left behind it:",
			gcloud(project, "compute networks peerings delete", target.id(), "--network", network, "--quiet"), true),
	}, edits)
}

func inspectUsers(c *cloud.Case, target name) []advice.Action {
	for _, b := range slices.Concat(c.Blockers, c.Suspects) {
		if n, ok := usable(b.Key); ok {
			if _, known := groupOf(n); known {
				return advice.Inspection("See what it is, and whose:", computeCommand(n, "describe"))
			}
		}
	}
	if target.is(sql, "instances") {
		return advice.Inspection("See its replicas:", gcloud(target.project(), "sql instances describe", target.id(), "--format", "value(replicaNames)"))
	}
	return nil
}

var (
	whenNotEmpty = []cloud.Cause{cloud.NotEmpty}
	whenLocked   = []cloud.Cause{cloud.Locked}
)

const abandoned = "Terraform only forgets it, and it goes when its instance does"

// settings leaves out the arguments that the provider's own refusals name.
var settings = []cloud.Setting{
	emptying("google_storage_bucket", "storage/buckets", "force_destroy", "it goes with every version of every object"),
	emptying("google_storage_folder", "", "force_destroy", "it goes with its objects"),
	emptying("google_bigquery_dataset", "bigquery/datasets", "delete_contents_on_destroy", "it goes with its tables"),
	emptying("google_dns_managed_zone", "dns/managedZones", "force_destroy", "it goes with all its records"),
	emptying("google_spanner_instance", "spanner/instances", "force_destroy", "it goes with its backups"),
	{Type: "google_bigtable_instance", Phrase: "backup", Argument: "force_destroy", Value: "true", Effect: "it goes with its backups", Destroys: true},
	emptying("google_vertex_ai_featurestore", "", "force_destroy", "it goes with its features"),
	{Type: "google_alloydb_cluster", Kind: "alloydb/clusters", Causes: whenNotEmpty, Argument: "deletion_policy", Value: `"FORCE"`, Effect: "it goes with its instances", Destroys: true},
	emptying("google_backup_dr_backup_vault", "", "force_delete", "it goes with the backups that have expired"),
	{
		Type: "google_monitoring_notification_channel", Causes: []cloud.Cause{cloud.InUse}, Argument: "force_delete", Value: "true",
		Effect: "the alert policies that use it lose this channel", Destroys: true,
	},
	emptying("google_privateca_certificate_authority", "", "ignore_active_certificates_on_deletion",
		"it goes although its certificates can then no longer be revoked"),

	unprotecting("google_compute_instance", "compute/instances", "deletion_protection", "false"),
	unprotecting("google_sql_database_instance", "sqladmin/instances", "settings.deletion_protection_enabled", "false"),
	unprotecting("google_filestore_instance", "file/instances", "deletion_protection_enabled", "false"),
	unprotecting("google_redis_cluster", "redis/clusters", "deletion_protection_enabled", "false"),
	unprotecting("google_memorystore_instance", "memorystore/instances", "deletion_protection_enabled", "false"),
	unprotecting("google_spanner_database", "spanner/databases", "enable_drop_protection", "false"),
	unprotecting("google_firestore_database", "firestore/databases", "delete_protection_state", `"DELETE_PROTECTION_DISABLED"`),

	{Type: "google_sql_user", Kind: "sqladmin/users", Causes: []cloud.Cause{cloud.InUse, cloud.Misconfigured}, Argument: "deletion_policy", Value: `"ABANDON"`, Effect: abandoned},
	{Type: "google_sql_database", Kind: "sqladmin/databases", Causes: []cloud.Cause{cloud.InUse, cloud.Misconfigured}, Argument: "deletion_policy", Value: `"ABANDON"`, Effect: abandoned},
	{
		Type: "google_project_service", Kind: "serviceusage/services", Causes: []cloud.Cause{cloud.InUse}, Argument: "disable_on_destroy", Value: "false",
		Effect: "the API stays on for what still needs it",
	},
	{
		Type: "google_service_networking_connection", Kind: "servicenetworking/connections", Phrase: producers, Argument: "deletion_policy", Value: `"ABANDON"`,
		Effect: "Terraform only forgets the connection",
	},
}

func emptying(resourceType, kind, argument, effect string) cloud.Setting {
	return cloud.Setting{Type: resourceType, Kind: kind, Causes: whenNotEmpty, Argument: argument, Value: "true", Effect: effect, Destroys: true}
}

func unprotecting(resourceType, kind, argument, value string) cloud.Setting {
	const effect = "Google Cloud lets it be deleted, with its data"
	return cloud.Setting{Type: resourceType, Kind: kind, Causes: whenLocked, Argument: argument, Value: value, Effect: effect, Destroys: true}
}
