package aws

import (
	"cmp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// grammars are how the clients quote an error. Each has some of the groups service, operation, code and message.
var grammars = []lazy.Regexp{
	// Cloud Control, through awscc and through Pulumi.
	lazy.Compile(`service (?P<operation>\w+) operation completion returned: .*?StatusMessage: (?P<message>.*?)\.? ErrorCode: (?P<code>\w+)`),
	lazy.Compile(`operation [A-Z]+ failed with "(?P<code>\w+)": (?P<message>.*)`),
	// CloudFormation.
	lazy.Compile(`Resource handler returned message: "(?P<message>.*)" \(RequestToken: .*?HandlerErrorCode: (?P<code>\w+)`),
	lazy.Compile(`The stack named \S+ is in a failed state.*?(?P<code>DELETE_FAILED) \((?P<message>The following resource\(s\) failed to delete: \[[^\]]*\])`),
	// aws-sdk-go-v2, also as SST shortens it.
	lazy.Compile(`(?:operation error|aws:\w+:\w+) (?P<service>[^:]+): (?P<operation>\w+),(?: exceeded maximum[^,]*, \d+,| failed to get rate limit[^,]*,[^,]*,[^,]*,)?` +
		`(?: https response error StatusCode: \d+,)?(?: RequestID: ?[^,]*,)?(?: HostID: ?[^,]*,)?(?: ,)?(?: (?:api error )?(?P<code>[A-Z][\w.]*):(?P<message>.*))?`),
	// botocore and the CLI.
	lazy.Compile(`An error occurred \((?P<code>[\w.]+)\) when calling the (?P<operation>\w+) operation(?: \([^)]*\))?: ?(?P<message>.*)`),
	// Java.
	lazy.Compile(`(?:^|Exception: |: )(?P<message>[^:]*(?::[^ ][^:]*)*) \(Service: (?:Amazon|AWS)? ?(?P<service>[\w ]+)[;,] Status Code: \d+(?:; Error Code: (?P<code>[\w.]+))?`),
	lazy.Compile(`(?P<code>\w+(?:Exception|Fault)): (?P<message>.*?) ?\{ RespMetadata`),
	lazy.Compile(`(?P<code>InvalidParameter): \d+ validation error\(s\) found\. - (?P<message>.*)`),
	// aws-sdk-go, whose codes can be one word.
	lazy.Compile(`(?:^|: )(?P<code>[A-Z][a-z]*[A-Z][a-z][\w.]*|[A-Z]\w+\.[\w.]+|Throttling|Forbidden|Conflict|Unsupported|Unavailable): (?P<message>.*?) ?status code: \d+`),
}

var (
	// ownWords are in errors of no other cloud.
	ownWords = lazy.Compile(`arn:aws|amazonaws\.com|\bAWS\b|s3://|\b(?:vpc|subnet|sg|eni|igw|vol|rtb|nat|eipalloc)-[0-9a-f]{8}|-[0-9a-f]{17}\b|: api error |Final(?:DB)?SnapshotIdentifier|final_snapshot_identifier|\bDB(?:Cluster|Instance)|` +
		`\b(?:DependencyViolation|DeleteConflict|BucketNotEmpty|HostedZoneNotEmpty|InvalidParameter(?:Combination|Value)|ResourceInUse(?:Exception)?|Invalid\w+StateFault|Invalid(?:DB|Cache)\w+State)\b[:\]]`)
	// interfacesOf is how the provider says that it was clearing the way for a subnet or a security group.
	interfacesOf = lazy.Compile(`deleting\s+(?:Lambda\s+)?ENIs\s+(?:for|using)\s+`)
	failedStack  = lazy.Compile(`The stack named (\S+) `)
	javaCode     = lazy.Compile(`\.model\.(\w+?)(?:Exception)?: `)
)

func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	t := errtext.Parse(interfacesOf().ReplaceAllString(text.Text, "deleting "))
	var quoted map[string]string
	for _, grammar := range grammars {
		quoted = grammar.Groups(t.Flat)
		if quoted != nil {
			break
		}
	}
	isOwnType := anyof.HasPrefix(text.Type, "aws_", "awscc_") || strings.HasPrefix(t.Type, "aws")
	if quoted == nil && !isOwnType && (text.Type != "" || !ownWords().MatchString(t.Flat) && !isOwnNoun(t.Noun)) {
		return cloud.Failure{}, false
	}
	readQuoted(t, quoted)
	if stack := failedStack.Find(t.Flat); stack != "" && quoted["code"] == "DELETE_FAILED" {
		t.Intent, t.Noun, t.Name, t.Failed = cloud.Delete, "CloudFormation Stack", stack, true
	}

	region := cmp.Or(regionIn(text.ID), regionIn(t.Command), regionIn(t.Flat))
	service, op := callOf(t, quoted["service"], quoted["operation"])
	call := textTranslator(service, op, region)
	if name := quoted["operation"]; name != "" {
		t.Operation = strings.TrimSpace(call.api.Service + " " + name)
		action := awsapi.VerbOf(name)
		if strings.HasPrefix(name, "Create") {
			action = cloud.Create
		} else if action == cloud.Create {
			action = cloud.Update // A destroy can put or set something too.
		}
		t.Called(action)
	}
	owner, resource := call.subjectOf(t, text, region)
	if service == nil {
		call = owner
	}
	if noun, ok := strings.CutPrefix(quoted["operation"], "Delete"); ok && resource.Short == "" {
		resource = errtext.Named(string(Name), noun, "")
	}
	failure := t.Failure(owner.api, resource)
	call.explain(&failure, t)
	return failure, errtext.Tells(&failure)
}

// readQuoted takes the code and message from a grammar, and cuts off what the SDK added to them.
func readQuoted(t *errtext.Text, quoted map[string]string) {
	code, message := cmp.Or(quoted["code"], javaCode.Find(t.Flat)), quoted["message"]
	if code == "" && message == "" && len(t.Reasons) > 0 {
		code, message = t.Reasons[0].Code, t.Reasons[0].Message
	}
	if code == "RequestError" || code == "RequestCanceled" || code == "StatusCode" {
		code, message = "", ""
	}
	t.Reasons = nil
	t.Says(code, errtext.Before(message,
		" status code: ", "(Service: ", " { RespMetadata", ": provider=", " Encoded authorization failure message", " at Request.", " at throwDefaultError"))
	t.Failed = t.Failed || anyof.Contains(t.Flat, "transitioned to FAILED", `failed with "`, "HandlerErrorCode") && code != "Throttling"
}

// explain reads the failure's error as Translate would have.
func (t *translator) explain(failure *cloud.Failure, text *errtext.Text) {
	e := &failure.Events[0]
	mentioned := mentions(referencesIn(strings.ReplaceAll(text.Head, "/", " ")), &e.Resource)
	held := filter(mentioned, func(m cloud.Mention) bool { return strings.HasPrefix(m.Name, "eni-") })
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
