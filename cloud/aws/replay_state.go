package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// settingsShown are the settings that a destroy gives away by making a call, as "type operation".
var settingsShown = map[string]string{
	"aws_s3_bucket ListObjectVersions":                 "force_destroy",
	"aws_s3_directory_bucket ListObjectsV2":            "force_destroy",
	"aws_route53_zone ListResourceRecordSets":          "force_destroy",
	"aws_iam_role ListAttachedRolePolicies":            "force_detach_policies",
	"aws_iam_user ListAccessKeys":                      "force_destroy",
	"aws_backup_vault ListRecoveryPointsByBackupVault": "force_destroy",
	"aws_service_discovery_service ListInstances":      "force_destroy",
	"aws_security_group RevokeSecurityGroupIngress":    "revoke_rules_on_delete",
	"aws_security_group RevokeSecurityGroupEgress":     "revoke_rules_on_delete",
}

// attributesOfParams are the attributes that are not named after the parameter which they set.
var attributesOfParams = map[string][]string{
	"force":                             {"force_delete", "force_destroy"},
	"recursive_delete_option":           {"force_destroy"},
	"pending_window_in_days":            {"deletion_window_in_days"},
	"final_db_snapshot_identifier":      {"final_snapshot_identifier"},
	"skip_final_cluster_snapshot":       {"skip_final_snapshot"},
	"db_instance_identifier":            {"identifier"},
	"final_cluster_snapshot_identifier": {"final_snapshot_identifier"},
}

// identifierWords end the names of the parameters whose text may go into a state. Other text could be taken
// for a local path or a command.
var identifierWords = []string{
	"name", "names", "id", "ids", "arn", "arns", "identifier", "bucket", "key", "cluster", "service", "type", "block", "namespace",
	"dimension", "qualifier", "version",
}

// replayAttributes reads the parameters of a destroy's calls as attributes. Many resources are found by a
// name that is not their id, and settings such as force_delete are in no answer.
func replayAttributes(resourceType string, calls []*trace.Exchange) (attributes []cloud.ReplayAttribute) {
	add := func(value string, names ...string) {
		attributes = append(attributes, cloud.ReplayAttribute{Names: names, Value: value})
	}
	for _, x := range calls {
		call := awsapi.Recognize(x)
		if call == nil {
			continue
		}
		if setting := settingsShown[resourceType+" "+call.Op.Name]; setting != "" {
			add("true", setting)
		}
		if call.Region != "" {
			add(call.Region, "region")
		}
		for _, param := range call.Params().Children() {
			name := joinWords(param.Name, '_')
			words := strings.Split(name, "_")
			isSetting := param.Text == "true" || param.Text == "false" || strings.Trim(param.Text, "0123456789") == ""
			if param.Text != "" && !isIncidental(strings.ToLower(param.Name), call) && (isSetting || slices.Contains(identifierWords, words[len(words)-1])) {
				add(param.Text, slices.Concat(attributesOfParams[name], attributeNames(resourceType, words))...)
			}
		}
		call.Release()
	}
	return attributes
}

// attributeNames returns what a parameter such as RoleName may be called: role_name, and then name in the
// role itself, or role in another resource.
func attributeNames(resourceType string, words []string) []string {
	names := []string{strings.Join(words, "_")}
	last := len(words) - 1
	for i := 1; i < last; i++ {
		names = append(names, strings.Join(words[i:], "_"))
	}
	switch noun := words[:last]; {
	case last == 0 || !slices.Contains(identifierWords, words[last]):
	case strings.HasSuffix(resourceType, noun[last-1]):
		names = append(names, strings.TrimSuffix(words[last], "s"))
	default:
		names = append(names, strings.Join(noun, "_"))
	}
	return names
}
