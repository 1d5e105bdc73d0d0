package google

import "github.com/deletetrace/deletetrace/cloud"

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
