// Package rest is the dialect of any API that no cloud claims: DELETE, an optional link to poll, and GET
// of the same URL. With no contract to go by, it calls a resource live only on plain evidence.
package rest

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/analyze/event"
	"github.com/deletetrace/deletetrace/analyze/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// Translate is an event.Dialect that takes every exchange.
func Translate(x *trace.Exchange) (event.Call, bool) {
	host, path, query := trace.SplitURL(x.Request.URL)
	resource := httpapi.Resource(host, host, httpapi.CleanPath(path), httpapi.Selector(query))
	document := httpapi.Parse(x.Response.Body)
	e := httpapi.Event(x, &document, resource)
	if e.State == event.Live && !showsItself(&document, resource.IDs[0]) {
		e.State = event.Unknown
		e.Oddity &^= event.EmptyBody
	}
	return event.Call{
		API:       event.API{Cloud: event.REST, Service: host},
		Operation: x.Request.Method,
		Target:    resource.Short,
		Events:    httpapi.Touches(e),
	}, true
}

// showsItself tells a resource from an emptied collection, a setting's default, or an error sent as 200:
// the answer, or the one object that it wraps, has an identifier of its own.
func showsItself(document *httpapi.Document, name string) bool {
	if document.Error.IsObject() || document.Error.Str != "" {
		return false
	}
	identified := func(object gjson.Result) bool {
		return object.IsObject() && (httpapi.Field(object, "id", "uuid", "uid").Exists() ||
			strings.EqualFold(httpapi.Field(object, "name").Str, name))
	}
	if identified(document.Root) {
		return true
	}
	wrapped := document.Root.Get("@values").Array()
	return len(wrapped) == 1 && identified(wrapped[0]) && httpapi.StateOf(httpapi.Field(wrapped[0], "status", "state").Str) == event.Live
}
