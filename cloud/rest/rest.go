// Package rest reads any API that no cloud claims: DELETE, an optional link to poll, and GET
// of the same URL. With no contract to go by, it calls a resource live only on plain evidence.
package rest

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// Name is the cloud's name.
const Name cloud.Name = "rest"

//go:embed words.txt
var wordList string

// Cloud is all that is known of any other API, which is taken to be plain REST.
var Cloud = cloud.Cloud{
	Name:    Name,
	Title:   "The API",
	Support: cloud.Contact{Text: "With whoever runs this API."},

	Translate: translate,
	ReadError: readError,
	Identify:  identify,
	Advise:    advise,
	Words:     wordList,

	Logs:      logs,
	Redaction: redaction,
	Probes:    cloud.Probes{Check: httpapi.CheckRead, ReadLink: httpapi.ReadLink},
}

// translate is Cloud.Translate that takes every exchange.
func translate(raw *trace.Exchange) (cloud.Call, bool) {
	x := httpapi.Read(raw)
	whole := x.Document.Root
	if inner := onlyMember(whole); inner.IsObject() && !x.Document.Error.Exists() { // as in {"volume": {...}}
		x.Document = httpapi.DocumentOf(inner)
	}
	x.Document.Status = cmp.Or(x.Document.Status, x.Document.State)
	e := x.Event(httpapi.Resource(x.Host, x.Host, x.Path, httpapi.Selector(x.Query)))
	switch {
	case e.Action == cloud.Delete && e.Answer == cloud.OK:
		readDelete(&e, &x, whole)
	case e.Action == cloud.Read:
		readState(&e, &x.Document)
	}
	explain(&e)
	return x.Call(cloud.API{Cloud: Name, Service: x.Host}, e.Resource.Short, httpapi.Touches(e)), true
}

// onlyMember returns the value in an object that has exactly one.
func onlyMember(object gjson.Result) (only gjson.Result) {
	if !object.IsObject() {
		return only
	}
	for _, value := range object.ForEach {
		if only.Exists() {
			return gjson.Result{}
		}
		only = value
	}
	return only
}

// readDelete finds a failure, or work that goes on, in a delete's successful answer.
func readDelete(e *cloud.Event, x *httpapi.Exchange, whole gjson.Result) {
	switch document := &x.Document; {
	case httpapi.Field(document.Root, "success", "ok").Type == gjson.False:
		e.Answer, e.Progress, e.Links = cloud.Refused, cloud.NoProgress, nil
		e.Anomaly, e.Problem = cloud.ItemFailed, httpapi.ProblemOf(httpapi.Reasons(document.Root), 0)
		httpapi.FitCause(e)
		if strings.Contains(httpapi.Words(e.Problem.Code+" "+e.Problem.Message), " not found") {
			e.Answer, e.State, e.Problem = cloud.NotFound, cloud.Gone, nil
		}
	case isUnfinished(document) || httpapi.StateOf(document.Status) == cloud.Deleting:
		e.Progress, e.State = cloud.Running, cloud.Deleting
	case e.Links == nil:
		if job := jobOf(x.Path, whole); job != "" {
			e.Progress, e.Links = cloud.Running, []cloud.Link{{Key: job, ByStatus: true}}
		}
	}
}

// readState calls a resource live only if the answer is plainly the resource.
func readState(e *cloud.Event, document *httpapi.Document) {
	if isUnfinished(document) {
		e.Progress = cloud.Running
	} else if e.State == cloud.Gone && e.Progress == cloud.Running {
		e.Progress = cloud.Succeeded // an operation can end in a word such as "deleted"
	}
	switch {
	case e.State != cloud.Live:
	case !showsItself(document, e.Resource.IDs[0]) || isRetired(document.Status):
		e.State = cloud.Unknown
		e.Anomaly &^= cloud.EmptyBody
	case strings.EqualFold(e.Word, "error") || strings.EqualFold(e.Word, "failed"):
		e.State = cloud.DeleteFailed
		e.Anomaly |= cloud.FailedAtAnything
	}
}

func isUnfinished(document *httpapi.Document) bool {
	return document.Root.Get("done").Type == gjson.False
}

// jobOf returns the path at which a job would be polled that an answer such as {"action": {"id": 13, "status": "running"}}
// announces, or "". Such APIs keep their jobs in a collection of that name, right under the version.
func jobOf(path string, answer gjson.Result) string {
	if !answer.IsObject() {
		return ""
	}
	for _, noun := range [...]string{"action", "job", "task", "operation"} {
		job := answer.Get(noun)
		id, status := job.Get("id").String(), strings.ToLower(job.Get("status").Str)
		isOpen := slices.Contains([]string{"running", "pending", "queued", "in-progress", "in_progress"}, status)
		if isOpen && id != "" && !strings.Contains(id, trace.Mask) {
			segments := strings.Split(path, "/")
			version := max(slices.IndexFunc(segments, isVersion), 0)
			return httpapi.LowerASCII(strings.Join(append(segments[:version+1], noun+"s", id), "/"))
		}
	}
	return ""
}

func isVersion(segment string) bool {
	return len(segment) > 1 && segment[0] == 'v' && segment[1] >= '0' && segment[1] <= '9'
}

// showsItself tells a resource from an emptied collection, a setting's default, or an error sent as 200:
// the answer has an identifier of its own.
func showsItself(document *httpapi.Document, name string) bool {
	if !document.Root.IsObject() || document.Error.IsObject() || document.Error.Str != "" {
		return false
	}
	return httpapi.Field(document.Root, "id", "uuid", "uid").Exists() || strings.EqualFold(httpapi.Field(document.Root, "name").Str, name)
}

// isRetired recognises the states in which some APIs keep a record of what was deleted, and others a resource
// that is merely switched off.
func isRetired(word string) bool {
	return slices.Contains([]string{"inactive", "disabled", "deactivated", "revoked", "expired", "closed", "canceled", "cancelled"}, strings.ToLower(word))
}
