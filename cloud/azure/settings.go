package azure

import "github.com/deletetrace/deletetrace/cloud"

// settings all lie in the provider's features block.
var settings = []cloud.Setting{
	{
		Type: "azurerm_resource_group", Kind: "Microsoft.Resources/subscriptions/resourceGroups", Causes: whenNotEmpty, OfProvider: true, Destroys: true,
		Argument: "features.resource_group.prevent_deletion_if_contains_resources", Value: "false", Effect: "every group goes with all that is in it, whoever put it there",
	},
	{
		Type: "azurerm_recovery_services_vault", Kind: "Microsoft.RecoveryServices/vaults", Causes: whenNotEmpty, OfProvider: true, Destroys: true,
		Argument: "features.recovery_service.purge_protected_items_from_vault_on_destroy", Value: "true", Effect: "a vault goes with its backups",
	},
	{
		Type: "azurerm_netapp_backup_vault", Causes: whenNotEmpty, OfProvider: true, Destroys: true,
		Argument: "features.netapp.delete_backups_on_backup_vault_destroy", Value: "true", Effect: "a vault goes with its backups",
	},
	{
		Type: "azurerm_netapp_volume", Causes: []cloud.Cause{cloud.Locked}, Phrase: "prevent_volume_destruction", OfProvider: true, Destroys: true,
		Argument: "features.netapp.prevent_volume_destruction", Value: "false", Effect: "it deletes volumes, with their data",
	},
	{
		Type: "azurerm_key_vault", Kind: "Microsoft.KeyVault/vaults", Causes: whenReserved, OfProvider: true,
		Argument: "features.key_vault.recover_soft_deleted_key_vaults", Value: "true", Effect: "it recovers the deleted vault in place of making a new one",
	},
	recovering("azurerm_key_vault_secret", "key_vault.recover_soft_deleted_secrets"),
	recovering("azurerm_key_vault_key", "key_vault.recover_soft_deleted_keys"),
	recovering("azurerm_key_vault_certificate", "key_vault.recover_soft_deleted_certificates"),
	recovering("azurerm_api_management", "api_management.recover_soft_deleted"),
	recovering("azurerm_app_configuration", "app_configuration.recover_soft_deleted"),
	notPurging("azurerm_key_vault_secret", "Secret", "secrets purge permission", "purge_soft_deleted_secrets_on_destroy"),
	notPurging("azurerm_key_vault_key", "Key", "keys purge permission", "purge_soft_deleted_keys_on_destroy"),
	notPurging("azurerm_key_vault_certificate", "Certificate", "certificates purge permission", "purge_soft_deleted_certificates_on_destroy"),
	notPurging("azurerm_key_vault_secret", "", "purge protection", "purge_soft_deleted_secrets_on_destroy"),
	notPurging("azurerm_key_vault_key", "", "purge protection", "purge_soft_deleted_keys_on_destroy"),
	notPurging("azurerm_key_vault_certificate", "", "purge protection", "purge_soft_deleted_certificates_on_destroy"),
	notPurging("azurerm_key_vault", "", "purge protection", "purge_soft_delete_on_destroy"),
	purging("azurerm_cognitive_account", "cognitive_account.purge_soft_delete_on_destroy"),
	purging("azurerm_machine_learning_workspace", "machine_learning.purge_soft_deleted_workspace_on_destroy"),
}

var (
	whenNotEmpty = []cloud.Cause{cloud.NotEmpty}
	whenReserved = []cloud.Cause{cloud.Reserved}
)

func recovering(resourceType, feature string) cloud.Setting {
	return cloud.Setting{
		Type: resourceType, Causes: whenReserved, OfProvider: true, Argument: "features." + feature, Value: "true",
		Effect: "it recovers the deleted one in place of making a new one",
	}
}

func purging(resourceType, feature string) cloud.Setting {
	return cloud.Setting{
		Type: resourceType, Causes: whenReserved, OfProvider: true, Argument: "features." + feature, Value: "true",
		Effect: "later destroys purge it, which frees its name and cannot be undone", Destroys: true,
	}
}

func notPurging(resourceType, kind, phrase, feature string) cloud.Setting {
	return cloud.Setting{
		Type: resourceType, Kind: kind, Phrase: phrase, OfProvider: true, Argument: "features.key_vault." + feature, Value: "false",
		Effect: "it leaves what it deletes soft-deleted, and does not try to purge it",
	}
}
