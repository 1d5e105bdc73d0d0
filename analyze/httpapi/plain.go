package httpapi

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/event"
	"github.com/deletetrace/deletetrace/trace"
)

// Resource names what a URL addresses. scope stands for the host in keys, and cleanPath is a CleanPath.
func Resource(host, scope, cleanPath, selector string) event.Resource {
	return event.Resource{
		Key:    scope + cleanPath + selector,
		Name:   "https://" + host + cleanPath,
		Short:  Tail(cleanPath),
		Kind:   path.Base(path.Dir(cleanPath)),
		IDs:    []string{path.Base(cleanPath)},
		Parent: scope + strings.TrimSuffix(path.Dir(cleanPath), "/"),
		// With a selector, nothing says that a later read names the same thing.
		Singleton: selector != "",
	}
}

// Event reads an exchange by the conventions of REST, as a request on the resource.
func Event(x *trace.Exchange, document *Document, resource event.Resource) event.Event {
	e := event.Event{Action: event.Update, Resource: resource, Answer: Answer(&x.Response)}
	if x.Response.Status == http.StatusBadRequest && saysNotFound(document.Problem().Code) {
		e.Answer = event.NotFound
	}
	if e.Answer == event.OK {
		e.Links = Links(&x.Response)
	}
	switch x.Request.Method {
	case http.MethodDelete:
		e.Action = event.Delete
		if e.Answer == event.OK {
			e.Progress = event.Succeeded
			if x.Response.Status == http.StatusAccepted || e.Links != nil {
				e.Progress = event.Running
			}
		}
	case http.MethodGet, http.MethodHead:
		e.Action = event.Read
		_, urlPath, query := trace.SplitURL(x.Request.URL)
		e.Polls = pollKey(urlPath, query)
		SetProgress(&e, x.Response.Status, document)
		setState(&e, x, document)
	case http.MethodPut:
		e.Action = event.Create
	}
	if e.Answer == event.NotFound && (e.Action == event.Read || e.Action == event.Delete) {
		e.State = event.Gone
	}
	if e.Answer == event.Refused || e.Progress == event.Failed {
		e.Problem = document.Problem()
		e.Problem.Code = cmp.Or(e.Problem.Code, x.Response.Header.Get("x-ms-error-code"))
		e.Problem.Cause = CauseOf(e.Problem, x.Response.Status)
		if e.Action == event.Delete && e.Problem.Cause == event.Rejected && x.Response.Header.Get("Retry-After") != "" {
			e.Problem.Cause = event.Busy
		}
		if e.Problem.Code == "" && document.Root.Exists() {
			e.Oddity |= event.NoReason
		}
	}
	return e
}

// saysNotFound takes only the codes that are about the resource or its container, and not its API version, say.
func saysNotFound(code string) bool {
	return slices.Contains([]string{"notfound", "resourcenotfound", "parentresourcenotfound", "resourcegroupnotfound"}, fold(code))
}

func setState(e *event.Event, x *trace.Exchange, document *Document) {
	e.Word = cmp.Or(document.Status, document.State)
	switch {
	case e.Answer != event.OK:
	case x.Response.Status == http.StatusAccepted:
		e.State = event.Deleting
	case x.Response.Status != http.StatusOK:
	case x.Request.Method == http.MethodHead:
		e.State = event.Live
	case x.Response.Body.Empty():
		e.State = event.Live
		e.Oddity |= event.EmptyBody
	case !document.Root.Exists():
		e.Oddity &^= event.NoStatus // a body that cannot be read may well have had one
		e.Progress = event.NoProgress
	case document.Tombstone:
		e.State = event.Gone
	case document.Root.IsObject() && !document.Items.Exists():
		if e.State = StateOf(document.Status); e.State == event.Live && document.State != "" {
			e.State, e.Word = StateOf(document.State), document.State
		}
	}
}

// Touches returns the writes that a POST or PUT can make beyond its own URL: an action such as
// /items/7/restore changes the item, and may bring it back.
func Touches(e event.Event) []event.Event {
	if e.Action != event.Update && e.Action != event.Create {
		return []event.Event{e}
	}
	return []event.Event{e, {Action: event.Update, Answer: e.Answer, Problem: e.Problem, Resource: event.Resource{Key: e.Resource.Parent}}}
}
