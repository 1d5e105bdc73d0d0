package azure

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// translate is Cloud.Translate.
func translate(raw *trace.Exchange) (cloud.Call, bool) {
	plane := planeOfCall(raw)
	if plane == noPlane {
		return cloud.Call{}, false
	}
	x := httpapi.Read(raw)
	version := httpapi.Parameter(x.Query, "api-version")
	if plane != managerPlane {
		return dataPlaneCall(&x, version), true
	}
	target := parseKeyedID(x.Path, x.LowerPath)
	api := target.api()
	api.Version = version
	if x.Method == http.MethodGet && x.Response.Status == http.StatusOK {
		api.Region = x.Document.Location
	}
	return x.Call(api, target.short(), armEvents(&x, target)), true
}

// planeOfCall also knows ARM under a host of the user's choosing, as in Azure Stack.
func planeOfCall(x *trace.Exchange) planeKind {
	host, path, query := trace.SplitURL(x.Request.URL)
	if plane := planeOf(host); plane != noPlane {
		return plane
	}
	first, _, _ := strings.Cut(strings.TrimLeft(path, "/"), "/")
	if strings.EqualFold(first, "subscriptions") && httpapi.Parameter(query, "api-version") != "" || x.Response.Header.Get("x-ms-routing-request-id") != "" {
		return managerPlane
	}
	return noPlane
}

func armEvents(x *httpapi.Exchange, target id) []cloud.Event {
	if x.Method == http.MethodPost {
		return actionEvents(x, target)
	}
	events := []cloud.Event{armEvent(x, target)}
	e, properties := &events[0], x.Document.Properties
	if removed := removedPolicies(x, e, target); removed != nil {
		return removed
	}
	addGrants(&e.Resource, target, properties)
	readOperationStatus(e, x.Document.Status)
	switch {
	case e.Action == cloud.Read && x.Document.Items.Exists():
		return listEvents(x, e, target)
	case e.Action == cloud.Read && e.State != cloud.Unknown && e.Answer == cloud.OK:
		readProperties(e, properties, target)
		addHolds(&e.Resource, properties, x.Probe)
	case e.Action == cloud.Create && e.Answer == cloud.OK:
		e.Resource.Uses = references(properties, target.key, nil, 0)
	}
	switch {
	case target.is("subnets"):
		return append(events, linkEvents(properties, target)...)
	case target.is("privateEndpoints", "privateLinkServices"):
		return append(events, ownInterfaces(properties, target)...)
	case e.Action == cloud.Create && target.is("deployments", "deploymentStacks", "blueprintAssignments", "remediations"):
		return append(events, cloud.Event{Action: cloud.Deploy, Answer: e.Answer})
	}
	return events
}

func armEvent(x *httpapi.Exchange, target id) cloud.Event {
	e := x.Event(target.resource())
	if e.Problem != nil {
		explain(&e, httpapi.Reasons(x.Document.Root), target, "")
	}
	return e
}

// readOperationStatus holds an operation to the only words that end one. Clients also take "Completed".
func readOperationStatus(e *cloud.Event, status string) {
	if e.Action == cloud.Read && e.Answer == cloud.OK && isOneOf(status, "Success", "Successful", "Complete", "Done", "Finished", "Deleted") {
		e.Progress = cloud.Running
		e.Anomaly |= cloud.NonTerminalEnd
	}
}

// ownInterfaces returns the network interfaces that Azure made for the resource, and removes with it.
func ownInterfaces(properties gjson.Result, owner id) (events []cloud.Event) {
	for _, path := range properties.Get("networkInterfaces.#.id").Array() {
		nic := parseID(httpapi.CleanPath(path.Str)).resource()
		nic.Owner = owner.key
		events = append(events, cloud.Event{Action: cloud.Listed, Answer: cloud.OK, Resource: nic})
	}
	return events
}

// actionEvents reads a POST, whose last word says what it does to the resource before it.
func actionEvents(x *httpapi.Exchange, target id) []cloud.Event {
	action, owner := target.trailing, target.owner()
	isRead := anyof.HasPrefix(action, "list", "get", "check", "validate", "whatif", "export")
	if isRead && httpapi.Answer(&x.Response) != cloud.Refused {
		return nil
	}
	if action == "purge" && strings.Contains(owner.key, "/deleted") || action == "cancel" && len(owner.ends) == 1 { // the latter ends a subscription
		x.Method = http.MethodDelete
	}
	e := armEvent(x, owner)
	if isRead {
		e.Action = cloud.Read
	}
	if action == "moveresources" || strings.Contains(action, "restore") || action == "undelete" || action == "recover" {
		return []cloud.Event{e, {Action: cloud.Deploy, Answer: e.Answer}}
	}
	return []cloud.Event{e}
}

// readProperties finds a resource's state and references. Some services keep provisioningState at
// Succeeded, and show a delete's progress in a field of their own.
func readProperties(e *cloud.Event, properties gjson.Result, target id) {
	provisioning := ""
	for key, value := range properties.ForEach {
		switch key.Str {
		case "provisioningState", "ProvisioningState":
			provisioning = value.Str
			fallthrough
		case "status", "state", "resourceState":
			if state := httpapi.StateOf(value.Str); state != cloud.Live && e.State == cloud.Live {
				e.State, e.Word = state, value.Str
			}
		default:
			if httpapi.MarksDeleted(key.Str, value) {
				e.State, e.Word = cloud.SoftDeleted, "deleted"
			}
		}
	}
	e.Resource.Uses = references(properties, target.key, nil, 0)
	if strings.EqualFold(provisioning, "Deleted") {
		e.Anomaly |= cloud.NonTerminalEnd
	}
	if e.State != cloud.Live {
		return
	}
	e.Word = cmp.Or(e.Word, provisioning)
	switch {
	case isOneOf(provisioning, "Failed"):
		e.State, e.Problem = cloud.DeleteFailed, stateReason(properties, target)
	case isOneOf(provisioning, "Accepted", "Updating", "InProgress"):
		e.State = cloud.Deleting
	}
}

// stateReason returns why a resource says that it failed, or nil.
func stateReason(properties gjson.Result, target id) *cloud.Problem {
	field := httpapi.Field(properties, "error", "errors", "provisioningError", "provisioningErrors", "deploymentErrors")
	reasons := httpapi.Reasons(field)
	if reasons == nil {
		return nil
	}
	e := cloud.Event{Problem: httpapi.ProblemOf(reasons, 0)}
	explain(&e, reasons, target, "")
	return e.Problem
}

// references returns the keys of the other resources whose ids stand in fields called id, or so ending.
// It keeps out of free-form maps, whose values redaction masks.
func references(value gjson.Result, self string, keys []string, depth int) []string {
	const start, deepest = "/subscriptions/", 8
	if depth > deepest || !strings.Contains(value.Raw, start) {
		return keys
	}
	for name, field := range value.ForEach {
		switch {
		case field.Type == gjson.JSON && !isFreeForm(name.Str):
			keys = references(field, self, keys, depth+1)
		case strings.HasPrefix(field.Str, start) && (name.Str == "id" || strings.HasSuffix(name.Str, "Id")):
			if key := keyOf(field.Str); !isWithin(key, self) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func isFreeForm(name string) bool {
	return slices.Contains([]string{"tags", "parameters", "outputs", "settings", "metadata", "definition", "template", "variables"}, name)
}

func listEvents(x *httpapi.Exchange, read *cloud.Event, target id) []cloud.Event {
	listing := &cloud.Listing{Collection: target.key, Complete: !x.Document.More && httpapi.Selector(x.Query) == ""}
	listing.Continues = anyof.Contains(strings.ToLower(x.Query), "skiptoken=", "skip=", "continuationtoken=")
	events := []cloud.Event{{Action: cloud.List, Answer: read.Answer, Progress: read.Progress, Anomaly: read.Anomaly, Polls: read.Polls, Listing: listing}}
	for _, item := range x.Document.Items.ForEach {
		e, ok := listedEvent(item, x.Probe)
		// Some services list members under ids that are spelled unlike their URLs. Absence then proves nothing.
		if !ok || e.Resource.Collections[0] != target.key && target.trailing != "resources" {
			listing.Complete = false
		}
		if ok {
			events = append(events, e)
		}
	}
	return events
}

func listedEvent(item gjson.Result, byProbe bool) (cloud.Event, bool) {
	var path, word, owner string
	var properties gjson.Result
	for key, value := range item.ForEach {
		switch key.Str {
		case "id":
			path = value.Str
		case "provisioningState":
			word = value.Str
		case "managedBy":
			owner = value.Str
		case "properties":
			properties = value
		}
	}
	if !strings.HasPrefix(path, "/") {
		return cloud.Event{}, false
	}
	member := parseID(httpapi.CleanPath(path))
	e := cloud.Event{Action: cloud.Listed, Answer: cloud.OK, State: httpapi.StateOf(word), Word: word, Resource: member.resource()}
	readProperties(&e, properties, member)
	addGrants(&e.Resource, member, properties)
	addHolds(&e.Resource, properties, byProbe)
	if strings.HasPrefix(owner, "/") {
		e.Resource.Owner = keyOf(owner)
	}
	return e, true
}
