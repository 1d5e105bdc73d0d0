package google

import (
	"net/http"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// An exchange is one of Google's, taken apart.
type exchange struct {
	*trace.Exchange
	route
	answer answer
}

// translate is Cloud.Translate.
func translate(raw *trace.Exchange) (cloud.Call, bool) {
	r, ok := routeOf(raw.Request.URL)
	if !ok {
		return cloud.Call{}, false
	}
	call := cloud.Call{API: apiOf(r.service, r.version), Operation: raw.Request.Method, Target: r.short()}
	if r.verb != "" {
		call.Target += ":" + r.verb
	}
	// Terraform keeps its state, and the lock on that, in objects.
	if len(r.parts) == 0 && r.trailing == "" || r.signsIn || r.is(storage, "o") && anyof.HasSuffix(r.id(), ".tflock", ".tfstate") {
		return call, true
	}
	x := exchange{raw, r, answerOf(httpapi.JSON(raw.Response.Body))}
	call.Events = x.events()
	return call, true
}

func (x *exchange) events() []cloud.Event {
	method := x.Request.Method
	if id := x.polled(method); id != "" {
		e := x.event(cloud.Poll, cloud.Resource{})
		e.Polls = x.operationKey(id)
		if e.Answer == cloud.OK && x.answer.isOperation() {
			x.answer.setProgress(&e, &x.route)
		} else if e.Answer == cloud.Refused {
			e.Anomaly |= cloud.NoStatus
		}
		return []cloud.Event{e}
	}
	switch {
	case x.last().collection == "operations":
		return nil
	case isRead(method, &x.route):
		return x.readEvents()
	case method == http.MethodDelete:
		return []cloud.Event{x.write(cloud.Delete, x.deleted())}
	case method == http.MethodPost:
		return x.postEvents()
	case method == http.MethodPut && x.trailing == "" && x.verb == "":
		return []cloud.Event{x.write(cloud.Create, x.resource())}
	}
	return []cloud.Event{x.write(cloud.Update, x.resource())}
}

// methodVerbs start the Words of a custom method that ends in a plural, as setLabels does.
var methodVerbs = []string{" set ", " add ", " remove ", " delete ", " list ", " get ", " test ", " abandon ", " attach ", " detach ", " update ", " patch ", " create "}

// action returns the custom method of a POST, which the older APIs spell as a last segment, or "" for a create.
func (r *route) action() string {
	isCollection := r.trailing == "b" || r.trailing == "o" || strings.HasSuffix(r.trailing, "s") &&
		!anyof.HasPrefix(httpapi.Words(r.trailing), methodVerbs...)
	if r.verb != "" || isCollection {
		return r.verb
	}
	return r.trailing
}

func isRead(method string, r *route) bool {
	return method == http.MethodGet || method == http.MethodHead ||
		method == http.MethodPost && anyof.HasPrefix(r.action(), "get", "list", "test", "search", "fetch", "lookup")
}

// event says what became of the request.
func (x *exchange) event(action cloud.Action, resource cloud.Resource) cloud.Event {
	e := cloud.Event{Action: action, Resource: resource, Answer: httpapi.Answer(&x.Response)}
	// Google's front end answers a URL that no API has with a page, which says nothing of any resource.
	if e.Answer == cloud.NotFound && strings.HasPrefix(x.Response.Header.Get("Content-Type"), "text/html") {
		e.Answer, e.Anomaly = cloud.Refused, cloud.BadURL
	}
	switch {
	case e.Answer == cloud.Refused:
		f := faultOf(x.answer.failure)
		f.status = x.Response.Status
		if !x.answer.root.Exists() {
			reason := httpapi.XMLReason(x.Response.Body.Text)
			f.code, f.message = reason.Code, reason.Message
		}
		about, ok := parseName(x.service, resource.Key)
		if !ok {
			about = x.name
		}
		e.Problem = f.problem(about)
		httpapi.FitCause(&e)
	case e.Answer == cloud.NotFound && (action == cloud.Read || action == cloud.Delete):
		e.State = cloud.Gone
	}
	return e
}

// write reads an answer that is an operation, the resource, or nothing.
func (x *exchange) write(action cloud.Action, resource cloud.Resource) cloud.Event {
	e := x.event(action, resource)
	switch a := &x.answer; {
	case e.Answer != cloud.OK:
	case a.isOperation():
		a.setProgress(&e, &x.route)
		if a.operationID() != "" && e.Progress == cloud.Running {
			e.Links = []cloud.Link{a.link(&x.route)}
		}
		x.addAlias(&e.Resource, a.targetLink)
	case action != cloud.Delete:
		x.addAlias(&e.Resource, a.name)
	case !a.root.Exists() && !x.Response.Body.Empty() && !x.ExpectsNoContent():
		e.Progress = cloud.Running // what cannot be read may have been an operation
	default:
		e.Progress = cloud.Succeeded
		if state, word := x.stateOf(a.root); state.Absent() {
			e.State, e.Word = state, word
		} else if state == cloud.Deleting {
			e.State, e.Word, e.Progress = state, word, cloud.Running
		}
	}
	return e
}

// addAlias notes the name by which an answer knows the resource, if that spells its project otherwise.
func (x *exchange) addAlias(r *cloud.Resource, text string) {
	if strings.HasSuffix(text, "/"+r.Name) {
		return // as nearly always
	}
	given, ok := parseName(x.service, text)
	if !ok || given.key() == r.Key {
		return
	}
	if own, _ := parseName(x.service, r.Key); own.sameAs(given) {
		r.Aliases, r.IDs = append(r.Aliases, given.key()), append(r.IDs, given.path())
	}
}
