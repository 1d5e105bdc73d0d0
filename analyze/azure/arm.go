package azure

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/analyze/event"
	"github.com/deletetrace/deletetrace/analyze/httpapi"
	"github.com/deletetrace/deletetrace/internal/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

func armCall(x *trace.Exchange, target id, query, version string) event.Call {
	document := httpapi.Parse(x.Response.Body)
	call := event.Call{
		API:       event.API{Cloud: event.Azure, ARM: true, Service: target.namespace, Version: version},
		Operation: x.Request.Method,
		Target:    httpapi.Tail(target.path),
	}
	if x.Request.Method == http.MethodPost {
		call.Events = actionEvents(x, &document, target)
		return call
	}
	e := httpapi.Event(x, &document, target.resource())
	explain(&e, &document, target)
	switch {
	case e.Action == event.Read && document.Items.Exists():
		call.Events = listEvents(e, &document, target, query)
		return call
	case e.Action == event.Read && e.State != event.Unknown && e.Answer == event.OK:
		readProperties(&e, document.Properties, target)
		call.API.Region = document.Root.Get("location").Str
	case e.Action == event.Create && e.Answer == event.OK:
		e.Resource.Uses = references(document.Properties, target, nil, 0)
	}
	call.Events = []event.Event{e}
	if target.is("privateEndpoints") || target.is("privateLinkServices") {
		call.Events = append(call.Events, ownInterfaces(document.Properties, target)...)
	}
	if e.Action == event.Create && deploys(target) {
		call.Events = append(call.Events, event.Event{Action: event.Deploy, Answer: e.Answer})
	}
	return call
}

// ownInterfaces returns the network interfaces that Azure made for the resource, and removes with it.
func ownInterfaces(properties gjson.Result, owner id) (events []event.Event) {
	for _, path := range properties.Get("networkInterfaces.#.id").Array() {
		nic := parseID(httpapi.CleanPath(path.Str)).resource()
		nic.Owner = owner.key
		events = append(events, event.Event{Action: event.Listed, Answer: event.OK, Resource: nic})
	}
	return events
}

func deploys(target id) bool {
	return target.is("deployments") || target.is("deploymentStacks") || target.is("blueprintAssignments") || target.is("remediations")
}

// actionEvents reads a POST, whose last word says what it does to the resource before it.
func actionEvents(x *trace.Exchange, document *httpapi.Document, target id) []event.Event {
	action, owner := target.trailing, target.owner()
	if anyof.HasPrefix(action, "list", "get", "check", "validate", "whatif", "export") {
		return nil
	}
	if action == "purge" && strings.Contains(owner.key, "/deleted") {
		asDelete := *x
		asDelete.Request.Method = http.MethodDelete
		x = &asDelete
	}
	e := httpapi.Event(x, document, owner.resource())
	explain(&e, document, owner)
	if action == "moveresources" || strings.Contains(action, "restore") || action == "undelete" || action == "recover" {
		return []event.Event{e, {Action: event.Deploy, Answer: e.Answer}}
	}
	return []event.Event{e}
}

// readProperties finds a resource's state and references. Some services keep provisioningState at
// Succeeded, and show a delete's progress in a field of their own.
func readProperties(e *event.Event, properties gjson.Result, target id) {
	provisioning := ""
	properties.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "provisioningState", "ProvisioningState":
			provisioning = value.Str
			fallthrough
		case "status", "state", "resourceState":
			if state := httpapi.StateOf(value.Str); state != event.Live && e.State == event.Live {
				e.State, e.Word = state, value.Str
			}
		default:
			if httpapi.MarksDeleted(key.Str, value) {
				e.State, e.Word = event.SoftDeleted, "deleted"
			}
		}
		return true
	})
	e.Resource.Uses = references(properties, target, nil, 0)
	if e.State != event.Live {
		return
	}
	e.Word = cmp.Or(e.Word, provisioning)
	switch strings.ToLower(provisioning) {
	case "failed":
		e.State = event.DeleteFailed
	case "accepted", "updating", "inprogress":
		e.State = event.Deleting
	}
}

// references returns the keys of the other resources whose ids stand in fields called id, or so ending.
// It keeps out of free-form maps, whose values redaction masks.
func references(value gjson.Result, self id, keys []string, depth int) []string {
	const start, deepest = "/subscriptions/", 8
	if depth > deepest || !strings.Contains(value.Raw, start) {
		return keys
	}
	value.ForEach(func(name, field gjson.Result) bool {
		switch {
		case field.Type == gjson.JSON && !isFreeForm(name.Str):
			keys = references(field, self, keys, depth+1)
		case strings.HasPrefix(field.Str, start) && (name.Str == "id" || strings.HasSuffix(name.Str, "Id")):
			if key := strings.ToLower(field.Str); !self.contains(key) {
				keys = append(keys, key)
			}
		}
		return true
	})
	return keys
}

func isFreeForm(name string) bool {
	return slices.Contains([]string{"tags", "parameters", "outputs", "settings", "metadata", "definition", "template", "variables"}, name)
}

func listEvents(read event.Event, document *httpapi.Document, target id, query string) []event.Event {
	listing := &event.Listing{Collection: target.key, Complete: !document.More && httpapi.Selector(query) == ""}
	events := []event.Event{{Action: event.List, Answer: read.Answer, Progress: read.Progress, Oddity: read.Oddity, Polls: read.Polls, Listing: listing}}
	document.Items.ForEach(func(_, item gjson.Result) bool {
		path := item.Get("id").Str
		if !strings.HasPrefix(path, "/") {
			listing.Complete = false
			return true
		}
		member := parseID(httpapi.CleanPath(path))
		e := event.Event{Action: event.Listed, Answer: event.OK, Resource: member.resource()}
		e.Word = item.Get("provisioningState").Str
		e.State = httpapi.StateOf(e.Word)
		readProperties(&e, item.Get("properties"), member)
		if owner := item.Get("managedBy").Str; strings.HasPrefix(owner, "/") {
			e.Resource.Owner = strings.ToLower(owner)
		}
		// Some services list members under ids that are spelled unlike their URLs. Absence then proves nothing.
		if e.Resource.Collections[0] != target.key && target.trailing != "resources" {
			listing.Complete = false
		}
		events = append(events, e)
		return true
	})
	return events
}
