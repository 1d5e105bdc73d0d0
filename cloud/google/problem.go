package google

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

// A fault is an error of Google's, from a body or from a client's text.
type fault struct {
	code, message string
	// status is the HTTP status, or the one that the error's code stands for.
	status int
	// subjects are what its details say it is about.
	subjects []string
}

// rpcCodes are gRPC's codes in order, with their HTTP statuses.
var rpcCodes = [...]struct {
	name   string
	status int
}{
	{"OK", 0}, {"CANCELLED", 499}, {"UNKNOWN", 500}, {"INVALID_ARGUMENT", 400}, {"DEADLINE_EXCEEDED", 504}, {"NOT_FOUND", 404},
	{"ALREADY_EXISTS", 409}, {"PERMISSION_DENIED", 403}, {"RESOURCE_EXHAUSTED", 429}, {"FAILED_PRECONDITION", 400}, {"ABORTED", 409},
	{"OUT_OF_RANGE", 400}, {"UNIMPLEMENTED", 400}, {"INTERNAL", 500}, {"UNAVAILABLE", 503}, {"DATA_LOSS", 500}, {"UNAUTHENTICATED", 401},
}

func (f *fault) setCode(number int) {
	if number > 0 && number < len(rpcCodes) {
		f.code, f.status = rpcCodes[number].name, rpcCodes[number].status
	}
}

// setCodeName takes FAILED_PRECONDITION or FailedPrecondition, and reports whether it is a code.
func (f *fault) setCodeName(text string) bool {
	for number, code := range rpcCodes {
		if number > 0 && httpapi.Words(code.name) == httpapi.Words(text) {
			f.setCode(number)
			return true
		}
	}
	return false
}

// faultOf reads an error object: google.rpc.Status, or the older kind with a list of errors.
func faultOf(object gjson.Result) (f fault) {
	f.setCode(int(object.Get("code").Num))
	f.code, f.message = cmp.Or(text(object, "status"), f.code), text(object, "message")
	for i, inner := range object.Get("errors").Array() {
		if i == 0 {
			f.code = cmp.Or(text(inner, "code"), text(inner, "reason"), f.code)
		}
		f.add(text(inner, "message"))
	}
	f.addDetails(object.Get("details"))
	return f
}

func text(object gjson.Result, field string) string {
	if value := object.Get(field).Str; value != trace.Mask {
		return value
	}
	return ""
}

func (f *fault) addDetails(details gjson.Result) {
	var reason, violated string
	for _, detail := range details.Array() {
		reason = cmp.Or(text(detail, "reason"), reason)
		for _, violation := range detail.Get("violations").Array() {
			f.add(text(violation, "description"))
			f.subjects = append(f.subjects, text(violation, "subject"))
			if kind := text(violation, "type"); strings.Contains(kind, "_") {
				violated = kind
			}
		}
	}
	f.code = cmp.Or(reason, violated, f.code)
}

func (f *fault) add(sentence string) {
	const longest = 1000
	if len(f.message) < longest && !strings.Contains(f.message, sentence) {
		f.message = strings.TrimSpace(f.message + " " + sentence)
	}
}

// problem classifies the fault of a call that was about the target.
func (f fault) problem(target name) *cloud.Problem {
	p := &cloud.Problem{Code: f.code, Message: errtext.Before(f.message, "Help Token:")}
	p.Cause = f.cause(p)
	httpapi.Explain(p, known)
	if days := keptFor(target); p.Cause == cloud.Exists && days != "" {
		p.Cause, p.Explanation = cloud.Reserved, "A deleted one keeps its id for "+days+", and can be restored in that time."
	}
	switch {
	case p.Cause.Denies():
		p.Needs = neededAccess(p.Message, target)
	case p.Cause == cloud.Misconfigured && disabledService.Find(p.Message) != "":
		p.Needs = []string{enabled(disabledService.Find(p.Message))}
	case p.Cause == cloud.Locked:
	case p.Cause.Blocks() || p.Cause == cloud.Busy || p.Cause == cloud.Rejected:
		p.Blockers = mentions(p.Message+" "+strings.Join(f.subjects, " "), target)
	}
	return p
}

func (f fault) cause(p *cloud.Problem) cloud.Cause {
	if f.status == http.StatusUnauthorized {
		return cloud.Unauthenticated
	}
	// An operation's UNKNOWN, and Cloud SQL's INTERNAL_ERROR, often wrap a plain refusal.
	if f.code == "UNKNOWN" || f.code == "INTERNAL_ERROR" {
		if wrapped := httpapi.CauseOf(&cloud.Problem{Message: p.Message}, 0); wrapped.Blocks() {
			return wrapped
		}
	}
	cause := httpapi.CauseOf(p, f.status)
	if cause == cloud.Rejected && f.code == "ABORTED" {
		return cloud.Busy
	}
	return cause
}

// keptFor returns how long a deleted resource of that kind holds its name, or "".
func keptFor(n name) string {
	switch {
	case n.is("iam", "workloadIdentityPools", "workforcePools", "providers"), n.is(manager, "projects"), n.is("apikeys", "keys"):
		return "about 30 days"
	case n.is("iam", "roles"):
		return "up to 37 days"
	}
	return ""
}

var (
	mentioned       = lazy.Compile(`(?:https://[\w.-]+\.googleapis\.com/|//\w+\.googleapis\.com/|gs://|\b(?:projects|folders|organizations|tagKeys|tagValues|accessPolicies)/)[^\s'"\\,;\[\]]*[\w)>]`)
	dependents      = lazy.Compile(`following active service(?:s|\(s\))?: ([\w.,\s-]+)`)
	disabledService = lazy.Compile(`apis/api/([\w.-]+\.googleapis\.com)`)
	// connectorPart matches the firewall rules of a Serverless VPC Access connector, which hold its region and its name.
	connectorPart = lazy.Compile(`^aet-(us|europe|asia|australia|northamerica|southamerica|me|africa)([a-z]+\d+)-(.+)-[a-z]+$`)
	// subject matches the resource that a message is about.
	subject = lazy.Compile(`(?i)(?:(?:^|\bThe |\bInvalid |denied on )(?:\w+ )?resource|permission for|(?:can ?not|can't|failed to) delete(?: [a-z]+){0,3},?) ['"]*((?://)?[\w.]+/[^\s'",]*[\w>])`)
)

const maxMentions = 32

// namesIn returns the resources that a text names.
func namesIn(message, service string) (names []name) {
	for _, found := range mentioned().FindAllString(message, maxMentions) {
		if !strings.Contains(found, "(") {
			found = strings.TrimRight(found, ")")
		}
		if n, ok := parseName(service, found); ok && n.trailing == "" && n.last().collection != "operations" && !slices.ContainsFunc(names, n.sameAs) {
			names = append(names, n)
		}
	}
	return names
}

// mentions returns what a refusal names besides its target.
func mentions(message string, target name) (found []cloud.Mention) {
	names := namesIn(message, target.service)
	for service := range strings.FieldsFuncSeq(dependents.Find(message), func(r rune) bool { return r == ',' || r == ' ' }) {
		if strings.HasSuffix(service, "."+domain) && len(names) < 2*maxMentions {
			names = append(names, projectNamed(usage, cmp.Or(target.project(), "-")).child("services", service))
		}
	}
	for _, n := range names {
		if n.sameAs(target) || n.isScope() || strings.Contains(message, "'"+n.path()+"' is already being used") {
			continue
		}
		mention := cloud.Mention{Name: n.resource().Name, Keys: []string{n.key()}, Managed: isManaged(n)}
		if project := target.project(); project != "" && isNumber(n.project()) != isNumber(project) {
			mention.Keys = append(mention.Keys, n.withProject(project).key())
		}
		if match := connectorPart().FindStringSubmatch(n.id()); match != nil {
			connector := projectNamed("vpcaccess", n.project()).child("locations", match[1]+"-"+match[2]).child("connectors", strings.ReplaceAll(match[3], "--", "-"))
			mention.Keys = append(mention.Keys, connector.key())
		}
		found = append(found, mention)
	}
	return found
}

// isManaged reports whether a service made the resource for its own use, and removes it by itself.
func isManaged(n name) bool {
	return n.is(compute, "addresses") && strings.HasPrefix(n.id(), "serverless-ipv") ||
		n.service == compute && strings.HasPrefix(n.id(), "aet-") || n.is(compute, "networkInstances") ||
		n.is(compute, "instances", "instanceGroups", "instanceGroupManagers", "instanceTemplates") && anyof.HasPrefix(n.id(), "gke-", "gk3-")
}

// The keys that tie a denial to the binding, the account or the API that the run removed before it.

func accessOf(principal string) string { return "google access of " + strings.ToLower(principal) }

// accessTo is for the denials, which are most, that do not say who called. service is "" for every one.
func accessTo(scope, service string) string { return "google access to " + service + " in " + scope }

func enabled(service string) string { return "google service " + service }

var (
	bindingID  = lazy.Compile(`^(.+?)/((?:(?:projects|organizations)/[^/]+/)?roles/[^/]+)(?:/\w+:([^/]+))?`)
	caller     = lazy.Compile(`([\w.+-]+@[\w.-]+\w)\]? does not have`)
	permission = lazy.Compile(`\b([a-z]+)\.[a-zA-Z]+\.(?:delete|get|list|update|disable|destroy|set|remove)[a-zA-Z]*\b`)
)

// grants returns what the IAM binding with that Terraform id allowed. A role that cannot delete is no cause of a denial.
func grants(id string) (keys []string) {
	match := bindingID().FindStringSubmatch(id)
	if match == nil {
		return nil
	}
	scope, member := match[1][strings.LastIndexByte(match[1], '/')+1:], match[3]
	role, predefined := strings.CutPrefix(strings.ToLower(match[2]), "roles/")
	if predefined && !anyof.Contains(role, "admin", "owner", "editor", "deleter") {
		return nil
	}
	if member != "" {
		keys = append(keys, accessOf(member))
	}
	if predefined {
		keys = append(keys, accessTo(scope, role[:max(strings.IndexByte(role, '.'), 0)]))
	}
	return keys
}

// neededAccess returns the rights that a denied call may have lacked.
func neededAccess(message string, target name) (keys []string) {
	if principal := caller.Find(message); principal != "" {
		return []string{accessOf(principal)}
	}
	service := permission.Find(message)
	if service == "" {
		service = strings.Replace(target.service, sql, "cloudsql", 1)
	}
	for _, p := range target.parts {
		keys = append(keys, accessTo(p.id, service), accessTo(p.id, ""))
	}
	return keys
}
