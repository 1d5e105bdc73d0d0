package google

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// The provider logs in the plugin SDK's format, in which a response has no URL and no request id.
var logs = cloud.Logs{Fit: fit, Suits: suits, Tools: []cloud.Tool{{Name: "gcloud", Marks: []string{"(gcloud."}}}}

// How well a response fits a request.
const (
	cannot = iota - 1
	unknown
	sameService
	namesIt
	isItsOperation
)

// fit is Logs.Fit.
func fit(request *trace.Request, response *trace.Response) int {
	r, ok := routeOf(request.URL)
	if !ok {
		return unknown
	}
	a := answerOf(gjson.Parse(response.Body.Text))
	reads, polled := isRead(request.Method, &r), r.polled(request.Method)
	service, _, hasKind := strings.Cut(a.kind, "#")
	alwaysOperation := !reads && (r.service == compute || r.service == sql || r.service == gke) && r.action() != "setIamPolicy"
	switch {
	case hasKind && !strings.HasPrefix(r.service, service):
		return cannot
	case response.Status >= http.StatusBadRequest:
		return fitError(&r, cmp.Or(polled, r.id()), faultOf(a.failure).message)
	case a.isOperation() && polled != "":
		if a.operationID() == polled {
			return isItsOperation
		}
		return cannot
	case a.isOperation():
		if reads || !a.hasStatus() && (alwaysOperation || r.service == storage) {
			return cannot
		}
		return fitOperation(&r, request, &a)
	case polled != "", alwaysOperation, response.Status == http.StatusNoContent && reads:
		return cannot
	}
	own, named := parseName(r.service, cmp.Or(a.selfLink, a.name))
	switch {
	case named && own.sameAs(r.name), !named && r.trailing == "" && r.id() != "" && (a.name == r.id() || a.root.Get("projectId").Str == r.id()):
		return namesIt
	case named && reads && r.trailing == "" && r.verb == "" && own.last().collection != r.last().collection:
		return cannot
	case hasKind && r.trailing != "" && strings.Contains(strings.ToLower(a.kind), "#"+strings.ToLower(r.trailing)):
		return namesIt
	case hasKind:
		return sameService
	}
	return unknown
}

func fitError(r *route, id, message string) int {
	if about, ok := parseName(r.service, subject.Find(message)); ok && about.sameAs(r.whole()) {
		return isItsOperation
	}
	if id != "" && !r.isScope() && strings.Contains(message, id) {
		return namesIt
	}
	return unknown
}

// fitOperation weighs an operation as the answer to a write.
func fitOperation(r *route, request *trace.Request, a *answer) int {
	verb := strings.ToLower(cmp.Or(a.operation, a.root.Get("metadata.verb").Str))
	if request.Method == http.MethodDelete && verb != "" && !strings.Contains(verb, "delete") {
		return cannot
	}
	target, named := parseName(r.service, cmp.Or(a.targetLink, a.root.Get("metadata.target").Str))
	switch {
	case named && target.sameAs(r.whole()):
		return namesIt
	case named && target.last().collection == r.trailing && strings.Contains(request.Body.Text+"&"+r.query+"&", target.id()):
		return namesIt
	case named && target.last().collection == r.last().collection && r.trailing == "":
		return cannot
	case a.hasStatus(), strings.Contains(a.root.Get("metadata").Raw, "."+r.service+"."):
		return sameService
	}
	return unknown
}

// ownWordings are the errors that only one type gives, and that show too little to be told from another's.
var ownWordings = [...]struct{ wording, resourceType string }{
	{"trying to delete bucket ", "google_storage_bucket"},
	{"failed to delete instance because deletion_protection", "google_sql_database_instance"},
	{"Cannot destroy cluster because deletion_protection", "google_container_cluster"},
	{"Cannot destroy project as deletion_policy", "google_project"},
	{"Unable to remove Service Networking Connection", "google_service_networking_connection"},
}

// suits is Logs.Suits.
func suits(text, resourceType string) int {
	for _, own := range ownWordings {
		if !strings.Contains(text, own.wording) {
			continue
		}
		if resourceType == own.resourceType {
			return namesIt
		}
		return cannot
	}
	return unknown
}
