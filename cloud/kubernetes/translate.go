package kubernetes

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A translator turns one exchange into a Call.
type translator struct {
	route
	x *trace.Exchange
	// body is nil if it cannot be read.
	body    *object
	answer  cloud.Answer
	problem *cloud.Problem
}

// translate is Cloud.Translate.
func translate(x *trace.Exchange) (cloud.Call, bool) {
	addressed, ok := routeOf(x)
	if !ok {
		return cloud.Call{}, false
	}
	call := cloud.Call{API: addressed.api(addressed.server), Operation: x.Request.Method, Target: addressed.short(), RequestID: x.Response.Header.Get("Audit-Id")}
	call.API.Version = addressed.version
	if addressed.typeName == "" {
		call.Target = "discovery"
		return call, true
	}
	r := translator{route: addressed, x: x}
	r.readAnswer()
	call.Events = r.events()
	if r.concernsRelease() {
		call.API = releaseRef("").api(r.server)
	}
	for i := range call.Events {
		inCluster(&call.Events[i], r.server, x.Probe)
	}
	return call, true
}

func (r *translator) readAnswer() {
	code := r.x.Response.Status
	if !r.watches() || code != http.StatusOK {
		r.body = readBody(r.x.Response.Body, r.typeName)
	}
	switch {
	case code >= 200 && code < 300:
		r.answer = cloud.OK
	case code == http.StatusNotFound:
		r.answer = cloud.NotFound
	case code >= 400:
		refusal := cmp.Or(r.body, &object{})
		r.answer, r.problem = cloud.Refused, problemOf(code, refusal.Reason, refusal.Message)
	case r.x.Failure == trace.TransportError:
		r.problem = unreachable(r.x.Error)
	}
}

func (r *translator) events() []cloud.Event {
	method := r.x.Request.Method
	switch {
	case method != http.MethodGet && r.isDryRun():
		return nil
	case r.concernsRelease():
		return r.releaseEvents()
	case method == http.MethodPost && r.subresource == "eviction":
		return []cloud.Event{r.evicted()}
	case !r.showsObject():
		return nil
	case method == http.MethodGet && r.watches():
		return r.watched()
	case method == http.MethodGet && r.name == "":
		return r.listed()
	case method == http.MethodGet:
		return []cloud.Event{r.event(cloud.Read, r.ref, r.body)}
	case method == http.MethodDelete && r.name == "":
		return r.deletedCollection()
	case method == http.MethodDelete:
		return []cloud.Event{r.deleted(r.ref, r.body)}
	case method == http.MethodPost:
		return r.created()
	case r.name == "":
		return nil
	case r.x.Response.Status == http.StatusCreated:
		return []cloud.Event{r.event(cloud.Create, r.ref, r.body)}
	}
	return []cloud.Event{r.event(cloud.Update, r.ref, r.body)}
}

func (r *translator) isDryRun() bool {
	if r.parameter("dryRun") != "" {
		return true
	}
	if r.x.Request.Method != http.MethodDelete {
		return false
	}
	// A log drops the line breaks of a request's protobuf, after which only this field's bytes can be found.
	options := readBody(r.x.Request.Body, "")
	return options != nil && len(options.DryRun) > 0 || options == nil && hasDryRunField(r.x.Request.Body.Text)
}

// event tells what the answer shows of one object. o can be nil, or a Status.
func (r *translator) event(action cloud.Action, at ref, o *object) cloud.Event {
	e := cloud.Event{Action: action, Answer: r.answer, Problem: r.problem, Resource: at.resource()}
	switch {
	case r.answer == cloud.NotFound && action != cloud.Create:
		e.State = cloud.Gone
	case r.answer == cloud.OK && o != nil && o.Metadata.Name != "":
		r.describe(&e, at, o)
	}
	return e
}

// describe sets the state of an object, and what it waits for.
func (r *translator) describe(e *cloud.Event, at ref, o *object) {
	e.State = cloud.Live
	relate(&e.Resource, at, o)
	if r.x.Probe {
		e.Resource.Details = append(e.Resource.Details, kubeconfigDetails(r.x.Request.Header)...)
	}
	if !o.deleting() {
		return
	}
	e.State, e.Word = cloud.Deleting, "Terminating"
	seen := markedObject{at, o, r.age(o), e.Action == cloud.Delete}
	e.Problem = seen.hold()
	if e.Problem != nil || seen.overdue() {
		e.Resource.Holds = append(e.Resource.Holds, containers(at, o)...)
	}
	if seen.overdue() {
		e.Resource.Details = append(e.Resource.Details, cloud.Detail{Name: detailOverdue, Value: "true"})
	}
}

// age is how long ago the object should have gone, by the server's own clock.
func (r *translator) age(o *object) time.Duration {
	if r.watches() {
		return unknownAge
	}
	return ageOf(o, r.x)
}

func ageOf(o *object, x *trace.Exchange) time.Duration {
	due, err := time.Parse(time.RFC3339, o.Metadata.DeletionTimestamp)
	now, dateErr := http.ParseTime(x.Response.Header.Get("Date"))
	if err != nil || dateErr != nil {
		return unknownAge
	}
	return now.Sub(due)
}

// deleted reads the answer to a DELETE, which is 200 whether the object is gone or only marked.
func (r *translator) deleted(at ref, o *object) cloud.Event {
	e := r.event(cloud.Delete, at, o)
	switch {
	case e.Answer != cloud.OK:
	case e.State == cloud.Deleting && (len(o.finalizers()) > 0 || at.typeName == pods):
		e.Progress = cloud.Running
	case o != nil:
		e.Progress, e.State, e.Word, e.Resource.Holds = cloud.Succeeded, cloud.Unknown, "", nil
	}
	return e
}

func (r *translator) evicted() cloud.Event {
	e := r.event(cloud.Delete, r.ref, nil)
	if e.Answer == cloud.OK {
		e.Progress = cloud.Running
	}
	return e
}

// deletedCollection gets a list of the objects as they were, which does not tell what became of them.
func (r *translator) deletedCollection() (events []cloud.Event) {
	if r.answer != cloud.OK || r.body == nil {
		return nil
	}
	for i := range r.body.Items {
		events = append(events, cloud.Event{Action: cloud.Delete, Answer: cloud.OK, Resource: r.item(&r.body.Items[i]).resource()})
	}
	return events
}

func (r *translator) created() []cloud.Event {
	at := r.ref
	for _, o := range []*object{r.body, readBody(r.x.Request.Body, r.typeName)} {
		if o != nil && at.name == "" {
			at.name = o.Metadata.Name
		}
	}
	if r.problem != nil && at.name == "" {
		at.name = quotedObject(r.problem.Message).name
	}
	if at.name == "" {
		return nil
	}
	return []cloud.Event{r.event(cloud.Create, at, r.body)}
}

func (r *translator) item(o *object) ref {
	return ref{r.typeName, cmp.Or(o.Metadata.Namespace, r.namespace), o.Metadata.Name}
}

func (r *translator) listed() []cloud.Event {
	if r.answer != cloud.OK || r.body == nil || !r.body.isList() {
		return nil
	}
	items, labelled, fields := r.body.Items, r.parameter("labelSelector") != "", r.parameter("fieldSelector")
	whole := r.body.Metadata.Continue == "" && !labelled
	name := selected(fields, "metadata.name")
	// kubectl reads one object so.
	if at := (ref{r.typeName, r.namespace, name}); fields == "metadata.name="+name && len(items) == 0 && whole {
		return []cloud.Event{{Action: cloud.Read, Answer: cloud.NotFound, State: cloud.Gone, Resource: at.resource()}}
	}
	if name != "" && len(items) == 1 {
		e := r.event(cloud.Read, r.item(&items[0]), &items[0])
		if r.x.Probe {
			// It is what a search for an object that Terraform gave only the name of has settled on.
			e.Resource.Aliases = []string{ref{name: name}.key()}
		}
		return []cloud.Event{e}
	}
	events := []cloud.Event{{Action: cloud.List, Answer: cloud.OK, Listing: &cloud.Listing{
		Collection: r.key(), Complete: whole && fields == "", Continues: r.parameter("continue") != "",
	}}}
	for i := range items {
		if items[i].Metadata.Name != "" {
			events = append(events, r.event(cloud.Listed, r.item(&items[i]), &items[i]))
		}
	}
	return events
}

// watched gives each object's last state in the stream.
func (r *translator) watched() (events []cloud.Event) {
	if r.answer != cloud.OK {
		return nil
	}
	seen := map[ref]bool{}
	for _, change := range slices.Backward(readStream(r.x.Response.Body, r.typeName)) {
		at := r.item(change.Object)
		if at.name == "" || seen[at] {
			continue
		}
		seen[at] = true
		switch {
		case change.Type != "DELETED":
			events = append(events, r.event(cloud.Read, at, change.Object))
		case r.parameter("labelSelector") == "": // an object that loses the label is also DELETED
			events = append(events, cloud.Event{Action: cloud.Read, Answer: cloud.OK, State: cloud.Gone, Word: "DELETED", Resource: at.resource()})
		}
	}
	slices.Reverse(events)
	return events
}
