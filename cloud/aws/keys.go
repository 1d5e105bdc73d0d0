package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// A namespace is where a name is unique. It leaves out the account, which few calls show.
type namespace struct {
	cloud           cloud.Name
	region, service string
}

func namespaceOf(cloud cloud.Name, call *awsapi.Call) namespace {
	n := namespace{cloud, call.Region, call.Service.Signing}
	switch call.Service.Name {
	case "elbv2", "cloudwatch":
		n.service = call.Service.Name
	case "s3":
		n.region = ""
	}
	return n
}

// key spells such as "aws:eu-west-1/eks/nodegroup/shop/workers".
func (n namespace) key(noun string, path ...string) string {
	key := append(make([]byte, 0, 192), n.cloud...)
	key = append(append(key, ':'), n.region...)
	key = append(append(key, '/'), n.service...)
	key = awsapi.AppendLower(append(key, '/'), noun)
	for _, part := range path {
		key = append(append(key, '/'), n.plain(part)...)
	}
	return string(key)
}

// plain gives one spelling to the forms of a name that a service takes as the same.
func (n namespace) plain(name string) string {
	switch n.service {
	case "sqs":
		return lastPart(name)
	case "route53":
		return strings.TrimPrefix(strings.TrimPrefix(name, "/"), "hostedzone/")
	case "ssm":
		return strings.TrimPrefix(name, "/")
	case "logs":
		return strings.TrimSuffix(name, ":*")
	case "rds", "elasticache", "redshift", "iam", "glue":
		return strings.ToLower(name)
	}
	return name
}

// keys are what one identifier gives a resource. An ARN is a key itself, and has that of the name in it as an alias.
type keys struct{ main, alias string }

func (k keys) found() bool { return k.main != "" }

// plainest is the key that a call by name would give too.
func (k keys) plainest() string { return cmp.Or(k.alias, k.main) }

func (k keys) list() []string { return k.appendTo(nil) }

func (k keys) appendTo(list []string) []string {
	switch {
	case k.alias != "":
		return append(list, k.main, k.alias)
	case k.main != "":
		return append(list, k.main)
	}
	return list
}

func (k keys) assign(r *cloud.Resource) {
	r.Key, r.Aliases = k.main, nil
	addAliases(r, k.alias)
}

// keysOf returns the keys of a resource that one of this service's calls identifies. An ARN or id
// stands as a key only if it is this service's own: a load balancer's target is not the instance.
func (n namespace) keysOf(noun string, scope []string, id string) keys {
	if arn, ok := awsapi.ParseARN(id); ok && (arn.Service == n.service || arnSpace(arn).service == n.service) {
		return keys{id, nameKey(arn)}
	}
	if awsapi.IsUniqueID(id) && (n.service == "ec2" || !awsapi.IsEC2ID(id)) {
		return keys{main: id}
	}
	return keys{main: n.key(noun, append(scope, id)...)}
}

// referenceKeys returns the keys under which a run may know what an ARN or a unique id names. Any other text has none.
func referenceKeys(text string) keys {
	if arn, ok := awsapi.ParseARN(text); ok {
		return keys{text, nameKey(arn)}
	}
	if awsapi.IsUniqueID(text) {
		return keys{main: text}
	}
	return keys{}
}

// referenced returns the resource of which only an ARN or a unique id is known.
func referenced(text string) cloud.Resource {
	r := cloud.Resource{Name: text, Short: shorten(text), IDs: []string{text}}
	referenceKeys(text).assign(&r)
	return r
}

// nameKey returns the key that a call gives an ARN's resource if it uses the name or the id.
func nameKey(arn awsapi.ARN) string {
	name := arn.Name
	switch suffix := len(name) - len("-AbCdEf"); {
	case (arn.Service == "ec2" || arn.Service == "elasticfilesystem") && awsapi.IsUniqueID(name):
		return name
	case arn.Service == "iam":
		name = lastPart(name) // a path is no part of the name
	case arn.Service == "secretsmanager" && suffix > 0 && name[suffix] == '-':
		name = name[:suffix] // nor are the six random characters
	}
	return arnSpace(arn).key(nounOfARN(arn), name)
}

func nounOfARN(arn awsapi.ARN) string {
	return cmp.Or(arnNouns[arn.Service+":"+arn.Type], strings.ReplaceAll(arn.Type, "-", ""))
}

func arnSpace(arn awsapi.ARN) namespace {
	n := namespace{Name, arn.Region, arn.Service}
	if arn.Service == "elasticloadbalancing" && (arn.Type != "loadbalancer" || strings.Contains(arn.Name, "/")) {
		n.service = "elbv2"
	}
	return n
}

// arnNouns holds the types that an ARN spells otherwise than the API does.
var arnNouns = map[string]string{
	"s3:": "Bucket", "sqs:": "Queue", "sns:": "Topic",
	"rds:db": "DBInstance", "rds:cluster": "DBCluster", "rds:subgrp": "DBSubnetGroup", "rds:pg": "DBParameterGroup",
	"rds:cluster-pg": "DBClusterParameterGroup", "rds:og": "OptionGroup", "rds:snapshot": "DBSnapshot",
	"elasticache:cluster": "CacheCluster", "elasticache:subnetgroup": "CacheSubnetGroup",
}

// withoutRegion returns the keys that have a region as a text would spell them that does not show it.
func withoutRegion(regional []string) []string {
	var bare []string
	for _, key := range regional {
		if rest, ok := strings.CutPrefix(key, string(Name)+":"); ok && strings.IndexByte(rest, '/') > 0 {
			bare = append(bare, string(Name)+":"+rest[strings.IndexByte(rest, '/'):])
		}
	}
	return slices.Compact(bare)
}
