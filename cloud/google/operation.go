package google

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// An answer is the top level of a JSON response, read in one pass.
type answer struct {
	root gjson.Result
	// failure is a refusal's error, or an operation's.
	failure                                     gjson.Result
	kind, name, selfLink, targetLink, operation string
	status                                      string
	done, more                                  bool
}

func answerOf(root gjson.Result) answer {
	a := answer{root: root}
	if !root.IsObject() {
		return a
	}
	for key, value := range root.ForEach {
		switch key.Str {
		case "error":
			a.failure = value
		case "kind":
			a.kind = value.Str
		case "name":
			a.name = value.Str
		case "selfLink":
			a.selfLink = value.Str
		case "targetLink":
			a.targetLink = value.Str
		case "operationType":
			a.operation = value.Str
		case "status":
			a.status = value.Str
		case "done":
			a.done = value.Bool()
		case "nextPageToken":
			a.more = value.Str != ""
		}
	}
	return a
}

// hasStatus reports whether it is an operation of the kind that Compute, SQL, GKE and DNS have.
func (a *answer) hasStatus() bool {
	return strings.HasSuffix(a.kind, "#operation") || a.kind == "dns#change" || a.operation != "" && a.status != ""
}

func (a *answer) isOperation() bool {
	return a.hasStatus() || a.done || strings.HasPrefix(a.name, "operations/") || strings.Contains(a.name, "/operations/")
}

// operationID is how an operation's polls end.
func (a *answer) operationID() string {
	if a.kind == "dns#change" {
		return a.root.Get("id").String()
	}
	return a.name[strings.LastIndexByte(a.name, '/')+1:]
}

// polled returns the id of the operation that a request asks about, or "".
func (r *route) polled(method string) string {
	last := r.last()
	if last.collection != "operations" && !r.is(dns, "changes") {
		return ""
	}
	id, waits := strings.CutSuffix(last.id, "/wait")
	if method == http.MethodGet || waits || r.verb == "wait" {
		return path.Base(id)
	}
	return ""
}

// operationKey leaves out the project and the place, which a link and its polls can spell differently.
func (r *route) operationKey(id string) string {
	return "google operation " + r.service + " " + r.in("managedZones") + id
}

// link is on the request's own host, though Compute's links name another.
func (a *answer) link(r *route) cloud.Link {
	link := cloud.Link{Key: r.operationKey(a.operationID()), ByStatus: true}
	switch _, self, _ := trace.SplitURL(a.selfLink); {
	case self != "" && a.selfLink != trace.Mask:
		link.URL = self
	case a.kind == "dns#change":
		link.URL = r.base() + "/" + r.path() + "/" + a.operationID()
	case !a.hasStatus():
		link.URL = r.base() + "/" + a.name
	}
	return link
}

// setProgress reads an operation. It is over only by its own word, and has failed if it then holds an error.
func (a *answer) setProgress(e *cloud.Event, r *route) {
	e.Progress, e.Word = cloud.Running, cmp.Or(a.status, "running")
	if !a.done && !strings.EqualFold(a.status, "DONE") {
		return
	}
	e.Progress, e.Word = cloud.Succeeded, cmp.Or(a.status, "done")
	if !a.failure.IsObject() || strings.Trim(a.failure.Raw, "{} \r\n") == "" {
		return
	}
	f := faultOf(a.failure)
	f.status = cmp.Or(int(a.root.Get("httpErrorStatusCode").Int()), f.status)
	target, known := parseName(r.service, a.targetLink)
	if known && f.code == "RESOURCE_NOT_FOUND" && a.operation == "delete" && strings.Contains(f.message, "'"+target.path()+"'") {
		e.State = cloud.Gone // something else deleted it first
		return
	}
	if !known {
		target = r.name
	}
	e.Progress, e.Problem = cloud.Failed, f.problem(target)
}
