package aws

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// grammars are how the clients quote an error. Each has some of the groups service, operation, code and message.
var grammars = []func() *regexp.Regexp{
	// Cloud Control, through awscc and through Pulumi.
	errtext.Pattern(`service (?P<operation>\w+) operation completion returned: .*?StatusMessage: (?P<message>.*?)\.? ErrorCode: (?P<code>\w+)`),
	errtext.Pattern(`operation [A-Z]+ failed with "(?P<code>\w+)": (?P<message>.*)`),
	// CloudFormation.
	errtext.Pattern(`Resource handler returned message: "(?P<message>.*)" \(RequestToken: .*?HandlerErrorCode: (?P<code>\w+)`),
	errtext.Pattern(`The stack named \S+ is in a failed state.*?(?P<code>DELETE_FAILED) \((?P<message>The following resource\(s\) failed to delete: \[[^\]]*\])`),
	// aws-sdk-go-v2, also as SST shortens it.
	errtext.Pattern(`(?:operation error|aws:\w+:\w+) (?P<service>[^:]+): (?P<operation>\w+),(?: exceeded maximum[^,]*, \d+,| failed to get rate limit[^,]*,[^,]*,[^,]*,)?` +
		`(?: https response error StatusCode: \d+,)?(?: RequestID: ?[^,]*,)?(?: HostID: ?[^,]*,)?(?: ,)?(?: (?:api error )?(?P<code>[A-Z][\w.]*):(?P<message>.*))?`),
	// botocore and the CLI.
	errtext.Pattern(`An error occurred \((?P<code>[\w.]+)\) when calling the (?P<operation>\w+) operation(?: \([^)]*\))?: ?(?P<message>.*)`),
	// Java.
	errtext.Pattern(`(?:^|Exception: |: )(?P<message>[^:]*(?::[^ ][^:]*)*) \(Service: (?:Amazon|AWS)? ?(?P<service>[\w ]+)[;,] Status Code: \d+(?:; Error Code: (?P<code>[\w.]+))?`),
	errtext.Pattern(`(?P<code>\w+(?:Exception|Fault)): (?P<message>.*?) ?\{ RespMetadata`),
	errtext.Pattern(`(?P<code>InvalidParameter): \d+ validation error\(s\) found\. - (?P<message>.*)`),
	// aws-sdk-go, whose codes can be one word.
	errtext.Pattern(`(?:^|: )(?P<code>[A-Z][a-z]*[A-Z][a-z][\w.]*|[A-Z]\w+\.[\w.]+|Throttling|Forbidden|Conflict|Unsupported|Unavailable): (?P<message>.*?) ?status code: \d+`),
}

var (
	// ownWords are in errors of no other cloud.
	ownWords = errtext.Pattern(`arn:aws|amazonaws\.com|\bAWS\b|s3://|\b(?:vpc|subnet|sg|eni|igw|vol|rtb|nat|eipalloc)-[0-9a-f]{8}|-[0-9a-f]{17}\b|: api error |Final(?:DB)?SnapshotIdentifier|final_snapshot_identifier|\bDB(?:Cluster|Instance)|` +
		`\b(?:DependencyViolation|DeleteConflict|BucketNotEmpty|HostedZoneNotEmpty|InvalidParameter(?:Combination|Value)|ResourceInUse(?:Exception)?|Invalid\w+StateFault|Invalid(?:DB|Cache)\w+State)\b[:\]]`)
	// interfacesOf is how the provider says that it was clearing the way for a subnet or a security group.
	interfacesOf = errtext.Pattern(`deleting\s+(?:Lambda\s+)?ENIs\s+(?:for|using)\s+`)
	failedStack  = errtext.Pattern(`The stack named (\S+) `)
	javaCode     = errtext.Pattern(`\.model\.(\w+?)(?:Exception)?: `)
	// nameInText matches the identifiers that tools print outside any grammar.
	nameInText    = errtext.Pattern(`s3://([\w.-]+)|/hostedzone/(\w+)`)
	nameInCommand = errtext.Pattern(` --(?:[\w-]+-(?:name|id|ids|arn|identifier|url)|bucket|cluster|service|name|id)[ =]["']?([^\s"']+)`)
	nameInMessage = errtext.Pattern(`^(?:The )?[\w ]{3,40}? (?:with name )?'([^' ]+)'(?:$|[^ ]| [^a]| a[^t])|^[A-Z][a-z]+ ([a-z]\w*[\d-][\w-]*) (?:not found|does not exist)`)
	commandCall   = errtext.Pattern(`\baws (?:--\S+ \S+ )*([\w-]+) `)
)

func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	t := errtext.Parse(interfacesOf().ReplaceAllString(text.Text, "deleting "))
	var quoted map[string]string
	for _, grammar := range grammars {
		if quoted = errtext.Groups(grammar, t.Flat); quoted != nil {
			break
		}
	}
	isOwnType := anyof.HasPrefix(text.Type, "aws_", "awscc_") || strings.HasPrefix(t.Type, "aws")
	if quoted == nil && !isOwnType && (text.Type != "" || !ownWords().MatchString(t.Flat) && !isOwnNoun(t.Noun)) {
		return cloud.Failure{}, false
	}
	readQuoted(t, quoted)
	if stack := errtext.Find(failedStack, t.Flat); stack != "" && quoted["code"] == "DELETE_FAILED" {
		t.Intent, t.Noun, t.Name, t.Failed = cloud.Delete, "CloudFormation Stack", stack, true
	}

	region := cmp.Or(regionIn(text.ID), regionIn(t.Command), regionIn(t.Flat))
	service, op := callOf(t, quoted["service"], quoted["operation"])
	call := textTranslator(service, op, region)
	if name := quoted["operation"]; name != "" {
		t.Operation = strings.TrimSpace(call.api.Service + " " + name)
		t.Called([...]cloud.Action{awsapi.Update: cloud.Update, awsapi.Read: cloud.Read, awsapi.Delete: cloud.Delete, awsapi.Create: cloud.Update}[awsapi.VerbOf(name)])
		if strings.HasPrefix(name, "Create") {
			t.Called(cloud.Create)
		}
	}
	owner, resource := call.subjectOf(t, text, region)
	if service == nil {
		call = owner
	}
	if noun, ok := strings.CutPrefix(quoted["operation"], "Delete"); ok && resource.Short == "" {
		resource = errtext.Named(string(Name), noun, "")
	}
	failure := t.Failure(owner.api, resource)
	call.classify(&failure, t)
	return failure, errtext.Tells(&failure)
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

// readQuoted takes the code and message from a grammar, and cuts off what the SDK added to them.
func readQuoted(t *errtext.Text, quoted map[string]string) {
	code, message := cmp.Or(quoted["code"], errtext.Find(javaCode, t.Flat)), quoted["message"]
	if code == "" && message == "" && len(t.Reasons) > 0 {
		code, message = t.Reasons[0].Code, t.Reasons[0].Message
	}
	if code == "RequestError" || code == "RequestCanceled" || code == "StatusCode" {
		code, message = "", ""
	}
	t.Reasons = nil
	t.Says(code, errtext.Before(message, " status code: ", "(Service: ", " { RespMetadata", ": provider=", " Encoded authorization failure message", " at Request.", " at throwDefaultError"))
	t.Failed = t.Failed || anyof.Contains(t.Flat, "transitioned to FAILED", `failed with "`, "HandlerErrorCode") && code != "Throttling"
}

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
	names := []string{serviceName, strings.TrimSuffix(errtext.Find(commandCall, t.Command+" "), "api")}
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
	if last := len(words) - 1; text.Type == "" && parsed.Name == "" && last > 1 && !isOwnNoun(noun) && isOwnNoun(strings.Join(words[:last], " ")) {
		parsed.Name, words = words[last], words[:last] // "IAM User ci"
	}
	message := parsed.Flat[len(parsed.Head):]
	if len(parsed.Reasons) > 0 {
		message = parsed.Reasons[0].Message
	} else if message == "" && noun == "" {
		message = parsed.Flat
	}
	// What follows these is in the way, and so is not the subject.
	message = errtext.Before(message, " use by ", " used by ", " attached to ", " associated with ", " referenced ")

	owner := t
	isDelete := t.Op.Verb == awsapi.Delete && t.Op.Kind != nil
	if text.Type != "" || !isDelete || !strings.HasSuffix(awsapi.Fold(noun), awsapi.Fold(t.Op.Kind.Noun)) && noun != "" {
		service, op := t.Service, (*awsapi.Operation)(nil)
		if _, remove := deleteOf(words); remove == nil && text.Type == "" && parsed.Name == "" && !anyof.HasSuffix(strings.ToLower(noun), settingNouns...) {
			words = wordsOfID(message)
		}
		if found, remove := deleteOf(words); remove != nil || service.Name == "" {
			service, op = found, remove
		} else if isDelete && t.Op.Kind.Own && strings.Contains(awsapi.Fold(noun), awsapi.Fold(t.Op.Kind.Noun)) && !anyof.HasSuffix(strings.ToLower(noun), settingNouns...) {
			op = t.Op
		}
		owner = textTranslator(service, op, region)
	}

	inMessage := ""
	if kind := owner.Op.Kind; kind != nil {
		inMessage = owner.idInMessage(message, kind.Noun)
	}
	ids := []string{text.ID, parsed.Name, errtext.Find(nameInText, parsed.Command+" "+parsed.Flat), inMessage, errtext.Find(nameInCommand, parsed.Command), errtext.Find(nameInMessage, message)}
	if parsed.Type != "" { // Pulumi's own name for it is the last resort
		ids = append(ids[2:], parsed.Name)
	}
	id := cmp.Or(ids...)
	if at := slices.IndexFunc(ids, func(id string) bool { return id != "" && !errtext.IsMasked(id) }); at >= 0 {
		id = ids[at]
	}
	// An id can be other than what calls take, as a database's is.
	if _, op := deleteOf(strings.Fields(parsed.Noun)); op == owner.Op && parsed.Name != "" && !errtext.IsMasked(parsed.Name) && !isReference(id) {
		id = parsed.Name
	}
	r := owner.identified(noun, id)
	if _, known, ok := identify(text.Type, text.ID); ok && !errtext.IsMasked(text.ID) {
		merge(&r, &known)
		r.Enables = known.Enables
	}
	return owner, r
}

// settingNouns end the nouns of what belongs to another resource, and often has its id.
var settingNouns = []string{"policy", "attachment", "association", "configuration", "accepter", "rule"}

// wordsOfID names the kind of the first resource in a message, for a text that says nothing else of it.
func wordsOfID(message string) []string {
	for _, word := range wordsOf(message) {
		if arn, ok := awsapi.ParseARN(word); ok && arn.Service != "sts" && arn.Service != "iam" {
			return []string{arnSpace(arn).service, cmp.Or(arnNouns[arn.Service+":"+arn.Type], arn.Type)}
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

// classify reads the failure's error as Translate would have.
func (t *translator) classify(failure *cloud.Failure, text *errtext.Text) {
	e := &failure.Events[0]
	held := slices.DeleteFunc(t.mentions(strings.ReplaceAll(text.Head, "/", " "), &e.Resource), func(m cloud.Mention) bool { return !strings.HasPrefix(m.Name, "eni-") })
	switch {
	case e.Word == "in-use" && len(held) > 0: // the provider waited in vain for a service to let an interface go
		e.Action, e.Answer, e.State = cloud.Delete, cloud.Refused, cloud.Unknown
		e.Problem = &cloud.Problem{Cause: cloud.InUse, Message: text.LastClause()}
	case e.Problem == nil && e.Word != "":
		e.State, _ = stateOf(cmp.Or(t.Op.Kind, &awsapi.Kind{}), "state", e.Word)
	case e.Problem == nil && failure.Intent != cloud.Create && anyof.Contains(text.Flat, "final_snapshot_identifier is required", "SnapshotIdentifier is required"):
		e.Action, e.Answer, failure.Intent, failure.Unsent = cloud.Delete, cloud.Refused, cloud.Delete, true
		e.Problem = &cloud.Problem{Cause: cloud.Misconfigured, Message: text.LastClause(), Explanation: "The provider asks for a final snapshot, and has no name for it."}
	case e.Answer == cloud.NoAnswer && failure.Intent == cloud.Delete && !failure.TimedOut && !failure.Unreadable:
		// The service's words can come without their code.
		if p := t.problem(&e.Resource, cloud.Delete, awsapi.Error{Message: text.LastClause()}, 0); p.Cause.Blocks() && p.Explanation != "" {
			e.Answer, e.Problem = cloud.Refused, p
		}
	case e.Problem == nil, failure.Unsent, e.Problem.Cause == cloud.Unreachable:
	case e.Progress == cloud.Failed:
		e.Problem = t.problem(&e.Resource, cmp.Or(failure.Intent, cloud.Delete), awsapi.Error{Code: e.Problem.Code, Message: e.Problem.Message}, 0)
	default:
		e.State = cloud.Unknown
		t.refuse(e, awsapi.Error{Code: e.Problem.Code, Message: e.Problem.Message}, failure.Status)
	}
	if e.Problem != nil {
		if e.Problem.Cause == cloud.InUse && len(e.Problem.Blockers) == 0 {
			e.Problem.Blockers = held
		}
		for i := range e.Problem.Blockers {
			blocker := &e.Problem.Blockers[i]
			blocker.Keys = append(blocker.Keys, withoutRegion(blocker.Keys)...)
		}
	}
}
