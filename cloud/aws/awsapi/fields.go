package awsapi

import (
	"path"
	"slices"
	"strings"
)

// FieldsRead returns the names, in lower case, of the identifiers and states that analysis reads in this operation.
// It also reads the URL's path, and whether a field is empty, but nothing inside a field that IsFreeForm.
func (c *Call) FieldsRead() (request, response map[string]bool) {
	op, followed := c.Op, followedFields[c.Service.Name]
	request = leafNames(slices.Concat(slices.Concat(op.Params...), Paths{op.Prefix, op.NewName, "DryRun"}, followed))
	inResult := slices.Concat(slices.Concat(op.Fields...), op.States, Paths{op.Label}, followed)
	if len(op.Fields) > 0 && slices.Contains(op.Fields[len(op.Fields)-1], "") { // a list of bare names
		inResult = append(inResult, op.Items...)
	}
	return request, leafNames(inResult)
}

// IsIDFilter reports whether an EC2-style filter's name is the likes of "group-id".
func IsIDFilter(name string) bool {
	return (strings.HasSuffix(name, "-id") || strings.HasSuffix(name, "-arn")) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == ""
}

// IsFreeForm reports whether a field holds keys and values that the user chose.
func IsFreeForm(name string) bool {
	switch string(AppendLower(make([]byte, 0, 64), name)) {
	case "tag", "tags", "tagset", "taglist", "tagspecification", "labels", "metadata", "environment", "variables",
		"environmentvariables", "parameters", "outputs", "attributes", "properties", "options", "defaultarguments":
		return true
	}
	return false
}

// followedFields are read in the calls that the table cannot describe, since they span several
// operations or bury the verb in the body.
var followedFields = map[string][]string{
	"apigateway":       {"deploymentid"},
	"cloudformation":   {"operationid", "status"},
	"sso-admin":        {"requestid", "accountassignmentdeletionrequestid", "status"},
	"cloudcontrol":     {"typename", "identifier", "requesttoken", "operation", "operationstatus"},
	"ec2":              {"default", "main", "groupname", "state", "status", "vpcid", "instanceid", "requestermanaged", "deleteontermination"},
	"servicediscovery": {"operationid", "status"},
	"iam":              {"deletiontaskid", "status"},
	"route53":          {"action", "name", "type", "setidentifier", "id", "status"},
	"s3":               {"key", "versionid", "prefix", "name", "deletemarker"},
}

func leafNames(paths Paths) map[string]bool {
	names := make(map[string]bool, len(paths))
	for _, p := range paths {
		if p != "" {
			names[strings.ToLower(path.Base(p))] = true
		}
	}
	return names
}
