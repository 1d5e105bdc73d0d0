package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/event"
)

// explain adds what a refusal says of the thing in the way, and how to find out more.
func (t *translator) explain(p *event.Problem, target *event.Resource) {
	p.Blockers = t.mentions(p.Message, target)
	message := strings.ToLower(p.Message)
	for _, w := range wordings {
		if w.service != t.Service.Name || !strings.Contains(message, w.phrase) {
			continue
		}
		p.BlockerKinds = append(p.BlockerKinds, w.kinds...)
		if _, after, _ := strings.Cut(message, w.phrase); w.names != "" && len(message) == len(p.Message) {
			if names := wordsOf(p.Message[len(message)-len(after):]); len(names) > 0 {
				p.Blockers = append(p.Blockers, event.Mention{Name: names[0], Keys: t.space.keysOf(w.names, nil, names[0])})
			}
		}
	}
	p.ListCommand = t.listCommand(target)
}

// mentions returns the ARNs and ids in a message, without the target and what it lies in.
func (t *translator) mentions(message string, target *event.Resource) []event.Mention {
	var found []event.Mention
	seen := map[string]bool{target.Parent: true}
	for _, key := range slices.Concat(handles(target), target.Ends) {
		seen[key] = true
	}
	for _, word := range wordsOf(message) {
		keys := referenceKeys(word)
		isContainer := strings.HasPrefix(word, "vpc-") && target.Kind != "ec2 DhcpOptions"
		if keys != nil && !isContainer && !slices.ContainsFunc(keys, func(key string) bool { return seen[key] }) {
			seen[word] = true
			found = append(found, event.Mention{Name: word, Keys: keys})
		}
	}
	return found
}

// wordsOf splits a message into words, without the quotes and punctuation around them.
func wordsOf(message string) []string {
	words := strings.FieldsFunc(message, func(r rune) bool { return r <= ' ' || strings.ContainsRune("'\"`,;()[]{}<>", r) })
	for i, word := range words {
		words[i] = strings.TrimRight(word, ".:")
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// wordings are the phrases with which services say what sort of thing is in the way.
var wordings = []struct {
	service, phrase string
	kinds           []string
	// names is the noun of the resource whose name follows the phrase, if one does.
	names string
}{
	{"ec2", "mapped public address", []string{"ec2 Address", "ec2 NatGateway", "ec2 Instance", "elbv2 LoadBalancer", "elb LoadBalancer"}, ""},
	{"ec2", "vpc attachments", []string{"ec2 TransitGatewayVpcAttachment"}, ""},
	{"ec2", "vpc endpoint connections", []string{"ec2 VpcEndpoint"}, ""},
	{"elbv2", "by a listener or a rule", []string{"elbv2 Listener", "elbv2 Rule"}, ""},
	{"elbv2", "associated with another service", []string{"ec2 VpcEndpointServiceConfiguration", "apigateway VpcLink"}, ""},
	{"autoscaling", "attached to autoscalinggroup ", []string{"autoscaling AutoScalingGroup"}, "AutoScalingGroup"},
	{"rds", "database instance: ", []string{"rds DBInstance"}, "DBInstance"},
	{"rds", "database cluster: ", []string{"rds DBCluster"}, "DBCluster"},
	{"rds", "database instances", []string{"rds DBInstance"}, ""},
	{"rds", "db instances", []string{"rds DBInstance"}, ""},
	{"elasticache", "cache cluster", []string{"elasticache CacheCluster", "elasticache ReplicationGroup"}, ""},
	{"efs", "mount targets", []string{"efs MountTarget"}, ""},
	{"eks", "nodegroups", []string{"eks Nodegroup"}, ""},
	{"ecs", "services are active", []string{"ecs Service"}, ""},
	{"ecs", "container instances", []string{"ecs ContainerInstance"}, ""},
	{"events", "has targets", []string{"events Target attachment"}, ""},
	{"iam", "detach all policies", []string{"iam RolePolicy attachment", "iam UserPolicy attachment", "iam GroupPolicy attachment"}, ""},
	{"iam", "attached to entities", []string{"iam RolePolicy attachment", "iam UserPolicy attachment", "iam GroupPolicy attachment"}, ""},
	{"iam", "from instance profile", []string{"iam RoleInstanceProfile attachment"}, ""},
	{"iam", "users from group", []string{"iam UserGroup attachment"}, ""},
	{"cloudfront", "distribution", []string{"cloudfront Distribution"}, ""},
	{"apigateway", "active stages", []string{"apigateway Stage"}, ""},
}

// listCommands gives, for a kind, the CLI arguments that list what can hold it. ID stands for the
// identifier in the request, or for a relationship that of its far end.
var listCommands = map[string]string{
	"ec2 Vpc":                        "ec2 describe-network-interfaces --filters Name=vpc-id,Values=ID",
	"ec2 InternetGateway attachment": "ec2 describe-network-interfaces --filters Name=vpc-id,Values=ID 'Name=association.public-ip,Values=*'",
	"ec2 Subnet":                     "ec2 describe-network-interfaces --filters Name=subnet-id,Values=ID",
	"ec2 SecurityGroup":              "ec2 describe-network-interfaces --filters Name=group-id,Values=ID",
	"ec2 NetworkInterface":           "ec2 describe-network-interfaces --network-interface-ids ID",
	"ec2 RouteTable":                 "ec2 describe-route-tables --route-table-ids ID",
	"ec2 InternetGateway":            "ec2 describe-internet-gateways --internet-gateway-ids ID",
	"ec2 Volume":                     "ec2 describe-volumes --volume-ids ID",
	"ec2 TransitGateway":             "ec2 describe-transit-gateway-attachments --filters Name=transit-gateway-id,Values=ID",
	"acm Certificate":                "acm describe-certificate --certificate-arn ID --query Certificate.InUseBy",
	"backup BackupVault":             "backup list-recovery-points-by-backup-vault --backup-vault-name ID",
	"ecr Repository":                 "ecr list-images --repository-name ID",
	"ecs Cluster":                    "ecs describe-clusters --clusters ID",
	"efs FileSystem":                 "efs describe-mount-targets --file-system-id ID",
	"eks Cluster":                    "eks list-nodegroups --cluster-name ID",
	"elbv2 TargetGroup":              "elbv2 describe-target-groups --target-group-arns ID",
	"events Rule":                    "events list-targets-by-rule --rule ID",
	"iam Policy":                     "iam list-entities-for-policy --policy-arn ID",
	"iam Role":                       "iam list-attached-role-policies --role-name ID",
	"iam User":                       "iam list-attached-user-policies --user-name ID",
	"iam Group":                      "iam get-group --group-name ID",
	"rds DBCluster":                  "rds describe-db-instances --filters Name=db-cluster-id,Values=ID",
	"route53 HostedZone":             "route53 list-resource-record-sets --hosted-zone-id ID",
	"s3 Bucket":                      "s3api list-object-versions --bucket ID",
}

func (t *translator) listCommand(target *event.Resource) string {
	template := listCommands[target.Kind]
	if template == "" || t.api.Cloud != event.AWS {
		return ""
	}
	id := target.IDs[0]
	if len(target.Ends) > 0 {
		id = target.Ends[len(target.Ends)-1]
	}
	// The line is for pasting, so recorded text must mean nothing to a shell.
	if strings.HasPrefix(id, "-") || strings.ContainsFunc(id+t.Region, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_./:@+=", r)
	}) {
		return ""
	}
	command := "aws " + strings.Replace(template, "ID", id, 1)
	if t.Region != "" {
		command += " --region " + t.Region
	}
	return command
}
