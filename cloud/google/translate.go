package google

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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

// deleted returns what a DELETE addresses.
func (x *exchange) deleted() cloud.Resource {
	if user := httpapi.Parameter(x.query, "name"); x.service == sql && x.trailing == "users" {
		return sqlUser(x.whole(), user, httpapi.Parameter(x.query, "host"))
	}
	r := x.resource()
	r.Singleton = r.Singleton || x.verb != "" // a custom method may take away only a part
	return r
}

func sqlUser(instance name, user, host string) cloud.Resource {
	r := instance.child("users", strings.TrimSuffix(user+"@"+host, "@")).resource()
	r.IDs, r.Collections = append(r.IDs, user+"/"+host+"/"+instance.id()), nil
	return r
}

func (x *exchange) requestField(field string) gjson.Result {
	if !x.Request.Body.Whole() {
		return gjson.Result{}
	}
	return gjson.Get(x.Request.Body.Text, field)
}

func (x *exchange) postEvents() []cloud.Event {
	one := func(action cloud.Action, r cloud.Resource) []cloud.Event { return []cloud.Event{x.write(action, r)} }
	owner := x.name
	if x.verb == "" {
		owner = x.whole()
	}
	switch action := x.action(); {
	case x.has(networking, "services") && (x.is(networking, "connections") || x.trailing == "connections"):
		if network, ok := parseName(compute, x.requestField("consumerNetwork").Str); ok {
			return one(cloud.Delete, connection(network, x.in("services")))
		}
		if network, ok := parseName(compute, x.requestField("network").Str); ok {
			return one(cloud.Create, connection(network, x.in("services")))
		}
	case x.service == dns && x.trailing == "changes":
		return x.changeEvents()
	case action == "destroy", action == "delete", action == "disable" && x.service == usage:
		return one(cloud.Delete, owner.resource())
	case action == "undelete", action == "restore", action == "enable" && x.service == usage:
		return one(cloud.Create, owner.resource())
	case action == "batchEnable":
		return append(one(cloud.Update, x.resource()), x.event(cloud.Deploy, cloud.Resource{}))
	case action == "removePeering" && x.requestField("name").Str != "":
		return one(cloud.Delete, owner.child("peerings", x.requestField("name").Str).resource())
	case action == "addPeering":
		return one(cloud.Create, owner.child("peerings", cmp.Or(x.requestField("networkPeering.name").Str, x.requestField("name").Str)).resource())
	case action == "setIamPolicy":
		return one(cloud.Update, policyOf(owner))
	case action == "" && x.trailing != "":
		if made := x.created(); made.Key != "" {
			return one(cloud.Create, made)
		}
		// What it made, under a name that does not show, may be what the run deleted before.
		return append(one(cloud.Update, x.resource()), x.event(cloud.Deploy, cloud.Resource{}))
	}
	return one(cloud.Update, owner.resource())
}

// policyOf stands apart from its resource, since a change of it makes nothing in that.
func policyOf(owner name) cloud.Resource {
	owner.trailing = "iamPolicy"
	return owner.resource()
}

// created returns what a POST to a collection makes.
func (x *exchange) created() cloud.Resource {
	if x.service == sql && x.trailing == "users" {
		return sqlUser(x.whole(), x.requestField("name").Str, x.requestField("host").Str)
	}
	var given []string
	if target, ok := parseName(x.service, x.answer.targetLink); ok && target.last().collection == x.trailing {
		given = append(given, target.id())
	}
	for pair := range strings.SplitSeq(x.query, "&") {
		if key, value, _ := strings.Cut(pair, "="); anyof.HasSuffix(key, "Id", "_id") && !strings.HasPrefix(key, "request") || key == "name" {
			given = append(given, trace.UnescapeQuery(value))
		}
	}
	if !x.answer.isOperation() && x.trailing != "projects" {
		given = append(given, x.answer.name)
	}
	one := strings.TrimSuffix(x.trailing, "s")
	for _, field := range [...]string{one + "Id", one + "Reference." + one + "Id", one + ".name", "name"} {
		given = append(given, x.requestField(field).Str)
	}
	id := cmp.Or(slices.DeleteFunc(given, func(id string) bool { return strings.HasPrefix(id, trace.Mask) })...)
	if id == "" {
		return cloud.Resource{}
	}
	if !slashed(x.trailing) {
		id = path.Base(id)
	}
	made := x.child(x.trailing, id)
	r := made.resource()
	if x.Request.Body.Whole() {
		addRelations(&r, made, gjson.Parse(x.Request.Body.Text), false)
	}
	return r
}

// changeEvents reads a change of DNS records. One that is deleted and added again is only replaced.
func (x *exchange) changeEvents() (events []cloud.Event) {
	added := map[string]bool{}
	for _, field := range [...]string{"additions", "deletions"} {
		for _, record := range x.requestField(field).Array() {
			r := x.child("rrsets", record.Get("name").Str+"/"+record.Get("type").Str).resource()
			r.IDs = nil
			if field == "additions" {
				added[r.Key] = true
				events = append(events, x.write(cloud.Create, r))
			} else if !added[r.Key] {
				events = append(events, x.write(cloud.Delete, r))
			}
		}
	}
	return events
}
