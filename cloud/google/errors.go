package google

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// marks are in the errors of Google's clients, and in no others.
var marks = []string{
	"googleapi:", "googleapiclient", "https://compute.googleapis.com/", "https://storage.googleapis.com/storage/", "(gcloud.", "$ gcloud ",
	"google.api_core", "com.google.", "google.cloud.", "Error when reading or editing", "Error waiting for Deleting ", "resource 'projects/",
	"`force_destroy` set to true", "and running `terraform apply`", "because deletion_protection is set to true",
	"deletion_policy is set to PREVENT", "Cannot destroy cluster because deletion_protection", "Error waiting for deleting GKE",
}

// A quote is the service's answer in an error's text.
type quote struct {
	fault
	// head is the client's own words before it.
	head string
	// failed is set if an operation gave it, and httpStatus if the text shows one.
	failed     bool
	httpStatus int
}

var (
	// The Go library, gcloud and the Python libraries.
	withStatus = lazy.Compile(`googleapi: Error (\d{3}):? ?(.*)|googleapi: got HTTP response code (\d{3}) with body: ?(.*)|HTTPError (\d{3}): (.*)|` +
		`ResponseError: (?:code|status)=\[?(\d{3})\]?, (?:code=\[[^\]]*\], )?message=\[?(.*)|HttpError (\d{3}) when requesting \S+ returned "(.*?)"(?:\. Details|>|$)|` +
		`exceptions\.\w+: (\d{3}) (?:[A-Z]+ https://\S+ )?(.*)`)
	withNumber = lazy.Compile(`Error code (\d+), message: (.*)`)
	withCode   = lazy.Compile(`rpc error: code = (\w+) desc = (.*)|(?:Exception:|\(gcloud\.[\w.-]+\)) ([A-Z_]{7,}): (.*)`)
	// Compute's and SQL's operations, and gcloud, give only a message.
	afterWait   = lazy.Compile(`.*Error waiting for (?:[Dd]elet|[Rr]emov|[Cc]reat|[Uu]pdat|[Dd]isabl|[Dd]etach|[^:]* to (?:delete|disable))[^:]*: (.+)`)
	afterGcloud = lazy.Compile(`\(gcloud\.[\w.-]+\) (?:(?:Could not fetch resource|Some requests did not succeed): - )?(.+)`)
	notFound    = lazy.Compile(`^The resource '[^']*' was not found|^\w+ \[[^\]]*\] could not be found`)
	lastReason  = lazy.Compile(`, ([a-z]+(?:[A-Z][a-z]*)*|[A-Z_]{6,})$`)
	// gcloud prints an error's details as YAML.
	yamlReason      = lazy.Compile(`\breason: ([A-Z_]+)\b`)
	yamlDescription = lazy.Compile(`- description: (.+?)(?: subject: | type: | - '@type'|$)`)
	yamlSubject     = lazy.Compile(`\bsubject: (\S+)`)
	tokenError      = lazy.Compile(`"(invalid_\w+|unauthorized_\w+)"`)
	moreDetails     = lazy.Compile(`More details: Reason: (\w+)`)
)

// quoted finds the service's answer, in the grammar of any client.
func quoted(t *errtext.Text) (q quote, found bool) {
	find := func(pattern lazy.Regexp) (first, second string, found bool) {
		at := pattern().FindStringSubmatchIndex(t.Flat)
		for i := 2; i+3 < len(at); i += 4 {
			if at[i] >= 0 {
				q.head = t.Flat[:at[0]]
				return t.Flat[at[i]:at[i+1]], t.Flat[at[i+2]:at[i+3]], true
			}
		}
		return "", "", false
	}
	if before, after, ok := strings.Cut(t.Flat, "oauth2: "); ok {
		q.head, q.message, q.status = before, after, http.StatusUnauthorized
		q.code = tokenError.Find(after)
		return q, t.Transport == ""
	}
	if number, message, ok := find(withNumber); ok {
		code, _ := strconv.Atoi(number)
		q.setCode(code)
		q.message, q.failed = message, true
		return q, true
	}
	if status, message, ok := find(withStatus); ok {
		q.httpStatus, _ = strconv.Atoi(status)
		q.status = q.httpStatus
		q.readMessage(message)
		return q, true
	}
	if code, message, ok := find(withCode); ok && q.setCodeName(code) {
		message, details, _ := strings.Cut(errtext.Before(message, " at com.", " at io."), " - '@type'")
		q.message, q.code = message, cmp.Or(yamlReason.Find(details), q.code)
		q.add(yamlDescription.Find(details))
		q.subjects = []string{yamlSubject.Find(details)}
		return q, true
	}
	if object := cmp.Or(t.Body.Get("error").Raw, t.Body.Raw); gjson.Get(object, "message").Exists() {
		q.fault, q.head, q.httpStatus = faultOf(gjson.Parse(object)), t.Head, t.Status
		q.status = cmp.Or(t.Status, q.status)
		return q, true
	}
	if t.TimedOut && t.Reasons == nil || t.Transport != "" || strings.Contains(t.Flat, "couldn't find resource") {
		return q, false
	}
	message := afterWait.Find(t.Flat)
	q.failed = message != ""
	if !q.failed {
		message = afterGcloud.Find(t.Flat)
	}
	q.head, q.message = strings.TrimSuffix(t.Flat, message), message
	if !q.failed && notFound().MatchString(message) {
		q.httpStatus = http.StatusNotFound
	}
	return q, message != ""
}

// readMessage takes apart what the Go library puts after a message: details in JSON, and the reason.
func (q *quote) readMessage(message string) {
	if body := gjson.Get(message, "error"); strings.HasPrefix(message, "{") && body.IsObject() {
		q.fault = faultOf(body)
		q.status = q.httpStatus
		return
	}
	q.code = cmp.Or(moreDetails.Find(message), lastReason.Find(message))
	message = strings.TrimSuffix(errtext.Before(message, "More details: Reason:"), ", "+q.code)
	before, details, _ := strings.Cut(message, "Details: [")
	q.message = strings.TrimSpace(before)
	q.addDetails(gjson.Parse("[" + details))
}

// ownRefusal matches how the provider declines to delete contents.
var ownRefusal = lazy.Compile("(?i)trying to delete (bucket|folder) (\\S+) .*without `?force_destroy")

// readError is Cloud.ReadError.
func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	if !strings.HasPrefix(text.Type, "google_") && !hasMark(text) {
		return cloud.Failure{}, false
	}
	t := errtext.Parse(text.Text)
	q, answered := quoted(t)
	if answered {
		t.Head, t.Status, t.Failed, t.Reasons = q.head, q.httpStatus, q.failed, []httpapi.Reason{{Code: q.code, Message: q.message}}
		t.Transport = ""
		if !t.TimedOut {
			t.State = ""
		}
	}
	api, resource := subjectOf(t, text, q.message)
	target, ok := parseName(api.Service, resource.Key)
	if !ok {
		target = kindOf(api.Service, text.Type, nounOf.Find(t.Flat))
	}
	var problem *cloud.Problem
	if answered {
		problem = q.problem(target)
	}
	t.Intent = intentOf(t, problem)
	polling := strings.Contains(t.Head, "while retrieving operation")
	if polling {
		t.Action = cloud.Read
	}
	if t.TimedOut && !answered {
		t.State = "" // it is the operation's, which says only that it still ran
	}
	failure := t.Failure(api, resource)
	switch e := &failure.Events[0]; {
	case answered:
		e.Problem = problem
		if e.Answer == cloud.Refused {
			httpapi.FitCause(e)
		}
		if polling {
			e.State = cloud.Unknown
		}
	case ownRefusal().MatchString(t.Flat):
		failure.RefusedByClient(&cloud.Problem{Cause: cloud.NotEmpty, Message: t.Flat})
	case protection().MatchString(t.Flat):
		failure.RefusedByClient(&cloud.Problem{Cause: cloud.Locked, Message: t.Flat})
	}
	return failure, errtext.Tells(&failure)
}

var nounOf = lazy.Compile(`(?:creating|editing|Deleting) (\w+)`)

// kindOf stands for a resource of which only a type or a noun is known, as when its create fails.
func kindOf(service, resourceType, noun string) name {
	noun = strings.ToLower(cmp.Or(strings.ReplaceAll(resourceType, "_", ""), noun))
	switch {
	case anyof.Contains(noun, "workloadidentitypool", "workforcepool"):
		return name{service: "iam"}.child("workloadIdentityPools", "")
	case noun == "googleproject" || noun == "project":
		return projectNamed(manager, "")
	}
	return name{service: service}
}

// protection matches how the provider refuses on an argument of its own, which it names.
var protection = lazy.Compile(`without setting (deletion_protection|deletion_policy)\b|(?:because|as) (deletion_protection|deletion_policy) is set to`)

// hasMark does not take the error of another provider, which may only quote one of Google's hosts.
func hasMark(text cloud.ErrorText) bool {
	if text.Type != "" && !anyof.HasPrefix(text.Type, "null_", "terraform_") {
		return false
	}
	flat := strings.Join(strings.Fields(text.Text), " ")
	return anyof.Contains(flat, marks...) || strings.HasPrefix(flat, "gcp:") ||
		strings.Contains(flat, "googleapi") && strings.Contains(flat, " when requesting https://") ||
		strings.Contains(flat, "Error code ") && withNumber().MatchString(flat)
}

// deleteOf matches how the provider starts the error of a refused delete. That of a read also gives an id.
var deleteOf = lazy.Compile(`Error when reading or editing [A-Z]\w*: `)

// intentOf does not take "reading or editing" for a read.
func intentOf(t *errtext.Text, p *cloud.Problem) cloud.Action {
	head := strings.NewReplacer("when reading or editing", "", "deleteuser", "delete user", "disabling", "deleting", "to disable", "to delete").Replace(t.Head)
	if called := gcloudCommand.Find(strings.Replace(t.Flat, ".disable)", ".delete)", 1)); called != "" {
		return errtext.IntentOf(strings.NewReplacer(".rm", " delete", "-", " ", ".", " ").Replace(called[strings.LastIndexByte(called, '.'):]))
	}
	if deleteOf().MatchString(t.Flat) {
		return cloud.Delete
	}
	intent := t.Intent
	if head != t.Head || intent == 0 {
		intent = errtext.IntentOf(head)
	}
	if p == nil || intent != 0 && intent != cloud.Read {
		return intent
	}
	if p.Cause == cloud.InUse || p.Cause == cloud.NotEmpty || p.Cause == cloud.Locked || strings.Contains(p.Message, ".delete") || t.Method == http.MethodDelete {
		return cloud.Delete
	}
	if p.Cause == cloud.Denied && anyof.Contains(p.Message, ".get'", ".get ") {
		return cmp.Or(intent, cloud.Read)
	}
	return intent
}
