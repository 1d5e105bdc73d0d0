package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// This file finds the call and the resource that an error's text is about.

var (
	// nameInText matches the identifiers that tools print outside any grammar.
	nameInText    = lazy.Compile(`s3://([\w.-]+)|/hostedzone/(\w+)`)
	nameInCommand = lazy.Compile(` --(?:[\w-]+-(?:name|id|ids|arn|identifier|url)|bucket|cluster|service|name|id)[ =]["']?([^\s"']+)`)
	nameInMessage = lazy.Compile(`^(?:The )?[\w ]{3,40}? (?:with name )?'([^' ]+)'(?:$|[^ ]| [^a]| a[^t])|^[A-Z][a-z]+ ([a-z]\w*[\d-][\w-]*) (?:not found|does not exist)`)
	commandCall   = lazy.Compile(`\baws (?:--\S+ \S+ )*([\w-]+) `)
)

// commonServices are tried for an operation whose service the text does not name.
var commonServices = []string{
	"ec2", "s3", "iam", "rds", "elbv2", "route53", "lambda", "ecr", "dynamodb", "autoscaling", "cloudformation", "acm", "kms", "secretsmanager",
	"logs", "sqs", "sns", "efs", "elasticache", "cloudfront", "backup", "ecs", "eks", "events", "wafv2",
}

// sharedNouns are those that too many services have for the order of commonServices to be a fair guess.
var sharedNouns = []string{"Cluster", "Service", "Rule", "Alias", "Certificate", "ResourcePolicy", "Endpoint", "Table"}

// ownCodes are the parts of codes and messages that give away which delete was refused.
var ownCodes = []struct{ code, service, operation string }{
	{"ClusterContains", "ecs", "DeleteCluster"}, {"scaled above 0", "ecs", "DeleteService"}, {"groups attached", "eks", "DeleteCluster"},
	{"InvalidClusterState", "redshift", "DeleteCluster"}, {"since it has targets", "events", "DeleteRule"},
	{"registered instances", "servicediscovery", "DeleteService"}, {"contains recovery points", "backup", "DeleteBackupVault"},
	{"policy has more than one version", "iam", "DeletePolicy"}, {"attached to entities", "iam", "DeletePolicy"}, {"users from group", "iam", "DeleteGroup"},
	{"InvalidCacheParameterGroupState", "elasticache", "DeleteCacheParameterGroup"}, {"CacheSubnetGroupInUse", "elasticache", "DeleteCacheSubnetGroup"},
	{"InvalidDBSubnetGroupState", "rds", "DeleteDBSubnetGroup"}, {"InvalidOptionGroupState", "rds", "DeleteOptionGroup"}, {"WorkGroup ", "athena", "DeleteWorkGroup"},
	{"RepositoryNotEmpty", "ecr", "DeleteRepository"}, {"BucketNotEmpty", "s3", "DeleteBucket"}, {"HostedZoneNotEmpty", "route53", "DeleteHostedZone"},
}

// callOf finds the service and operation of the call that failed. Either can be nil.
func callOf(t *errtext.Text, serviceName, operation string) (*awsapi.Service, *awsapi.Operation) {
	names := []string{serviceName, strings.TrimSuffix(commandCall.Find(t.Command+" "), "api")}
	for _, own := range ownCodes {
		if strings.Contains(t.Flat, own.code) && (operation == own.operation || operation == "" && t.Noun == "") {
			names, operation = append(names, own.service), own.operation
		}
	}
	for _, word := range wordsOf(t.Flat) {
		if arn, ok := awsapi.ParseARN(word); ok && arn.Service != "sts" && arn.Service != "iam" && len(names) < 8 {
			names = append(names, arnSpace(arn).service)
		}
	}
	for _, name := range names {
		for s := range awsapi.ServicesCalled(name) {
			if op := s.Operation(operation); op != nil || name == serviceName && operation == "" {
				return s, op
			}
		}
	}
	if operation == "" || serviceName != "" {
		return nil, nil
	}
	_, noun := awsapi.CutVerb(operation)
	if slices.Contains(sharedNouns, noun) {
		return nil, nil
	}
	for _, name := range commonServices {
		if s := awsapi.ServiceNamed(name); s.Operation(operation) != nil {
			return s, s.Operation(operation)
		}
	}
	return nil, nil
}

// subjectOf returns the resource that the client was at, and the translator of its delete.
func (t *translator) subjectOf(parsed *errtext.Text, text cloud.ErrorText, region string) (*translator, cloud.Resource) {
	noun := strings.TrimPrefix(strings.TrimPrefix(parsed.Noun, "AWS "), "Amazon ")
	words := strings.Fields(noun)
	if _, name, ok := strings.Cut(text.Type, "_"); ok {
		noun, words = name, strings.Split(name, "_")
	}
	isNameless := text.Type == "" && parsed.Name == ""
	if last := len(words) - 1; isNameless && last > 1 && !isOwnNoun(noun) && isOwnNoun(strings.Join(words[:last], " ")) {
		parsed.Name, words, isNameless = words[last], words[:last], false // "IAM User ci"
	}
	message := subjectMessage(parsed, noun)

	owner := t
	isDelete := t.Op.Verb == cloud.Delete
	isDeleteOfNoun := isDelete && (noun == "" || strings.HasSuffix(awsapi.Fold(noun), awsapi.Fold(t.Op.Kind.Noun)))
	if text.Type != "" || !isDeleteOfNoun {
		isSetting := anyof.HasSuffix(strings.ToLower(noun), settingNouns...)
		service, op := deleteOf(words)
		if op == nil && isNameless && !isSetting {
			service, op = deleteOf(wordsOfID(message))
		}
		if op == nil && t.Service.Name != "" {
			service = t.Service
			if isDelete && t.Op.Kind.Own && !isSetting && strings.Contains(awsapi.Fold(noun), awsapi.Fold(t.Op.Kind.Noun)) {
				op = t.Op
			}
		}
		owner = textTranslator(service, op, region)
	}

	r := owner.identified(noun, owner.subjectID(parsed, text.ID, message))
	if _, known, ok := identify(text.Type, text.ID); ok && !errtext.IsMasked(text.ID) {
		merge(&r, &known)
		r.Enables = known.Enables
	}
	return owner, r
}

// settingNouns end the nouns of what belongs to another resource, and often has its id.
var settingNouns = []string{"policy", "attachment", "association", "configuration", "accepter", "rule"}

// subjectMessage returns as much of the service's words as may name the subject.
func subjectMessage(parsed *errtext.Text, noun string) string {
	message := parsed.Flat[len(parsed.Head):]
	if len(parsed.Reasons) > 0 {
		message = parsed.Reasons[0].Message
	} else if message == "" && noun == "" {
		message = parsed.Flat
	}
	// What follows these is in the way.
	return errtext.Before(message, " use by ", " used by ", " attached to ", " associated with ", " referenced ")
}

// subjectID returns the best identifier that a text shows of what the translator's operation deletes.
func (t *translator) subjectID(parsed *errtext.Text, terraformID, message string) string {
	inMessage := ""
	if kind := t.Op.Kind; kind != nil {
		inMessage = t.firstOfKind(referencesIn(message), kind.Noun)
	}
	ids := []string{nameInText.Find(parsed.Command + " " + parsed.Flat), inMessage, nameInCommand.Find(parsed.Command), nameInMessage.Find(message)}
	if parsed.Type != "" { // Pulumi's own name for it is the last resort
		ids = append(ids, parsed.Name)
	} else {
		ids = slices.Insert(ids, 0, terraformID, parsed.Name)
	}
	isWhole := func(id string) bool { return id != "" && !errtext.IsMasked(id) }
	id := cmp.Or(cmp.Or(filter(ids, isWhole)...), cmp.Or(ids...))
	// An id can be other than what calls take, as a database's is.
	if _, op := deleteOf(strings.Fields(parsed.Noun)); op == t.Op && isWhole(parsed.Name) && !awsapi.IsReference(id) {
		return parsed.Name
	}
	return id
}

// wordsOfID names the kind of the first resource in a message, for a text that says nothing else of it.
func wordsOfID(message string) []string {
	for _, word := range wordsOf(message) {
		if arn, ok := awsapi.ParseARN(word); ok && arn.Service != "sts" && arn.Service != "iam" {
			return []string{arnSpace(arn).service, nounOfARN(arn)}
		}
		if noun := nounOfID(word); noun != "" {
			return []string{noun}
		}
	}
	if strings.Contains(message, "hosted zone") {
		return []string{"route53", "zone"}
	}
	return nil
}

// isOwnNoun reports whether a noun starts with a service and names what that deletes, as "ECS Service" does.
func isOwnNoun(noun string) bool {
	words := strings.Fields(noun)
	if len(words) < 2 || words[0] == strings.ToLower(words[0]) {
		return false
	}
	service, op := deleteOf(words)
	return op != nil && (!slices.Contains([]string{"ec2", "iam", "elbv2"}, service.Name) || words[0] == strings.ToUpper(words[0]) || words[0] == "ELBv2")
}
