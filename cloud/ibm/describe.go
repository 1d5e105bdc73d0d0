package ibm

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// describe completes an event from the resource's own document, and adds one for each network interface
// in it, which goes when the resource does.
func describe(e cloud.Event, body gjson.Result, target *target) []cloud.Event {
	resource := &e.Resource
	topLevel := len(resource.Collections) > 0
	var parts []cloud.Event
	refer := func(field string, value gjson.Result) {
		id := value.Get("id").Str
		switch {
		case id == "" || value.Get("deleted").Exists():
		case strings.Contains(field, "network_interface") && target.collection != "subnets":
			parts = append(parts, cloud.Event{Action: cloud.Listed, Answer: cloud.OK, Resource: cloud.Resource{Key: id, Name: id, Short: id, Owner: resource.Key}})
			if subnet := value.Get("subnet.id").Str; subnet != "" {
				resource.Uses = append(resource.Uses, subnet)
			}
		case field == "resource_group":
			resource.Parent = id
		case field != "parameters" && field != "extensions" && field != "credentials":
			resource.Uses = append(resource.Uses, id)
		}
	}
	for key, value := range body.ForEach {
		switch {
		case !topLevel:
		case key.Str == "id" || key.Str == "guid" || key.Str == "crn" || key.Str == "name" && target.collection == "clusters":
			if alias, _ := keyOf(value.Str); alias != "" {
				resource.Aliases, resource.IDs = append(resource.Aliases, alias), append(resource.IDs, value.Str)
			}
		case key.Str == "name" && target.collection == "resource_groups" && value.Str != trace.Mask:
			resource.Details = append(resource.Details, cloud.Detail{Name: "name", Value: value.Str})
		case key.Str == "keyRingID":
			resource.Parent = ringKey(value.Str)
		case key.Str == "iam_id" && target.collection == "apikeys":
			resource.Uses = append(resource.Uses, strings.TrimPrefix(value.Str, "iam-"))
		case key.Str == "resource_group_id" || key.Str == "resourceGroup":
			resource.Parent = value.Str
		case key.Str == "source_crn":
			source, _ := keyOf(value.Str)
			resource.Uses = append(resource.Uses, source)
		case value.IsObject():
			refer(key.Str, value)
		case value.IsArray():
			for _, item := range value.ForEach {
				refer(key.Str, item)
			}
		}
	}
	if e.Action != cloud.Create {
		setState(&e, body, target)
	}
	return append([]cloud.Event{e}, parts...)
}

// destroyedKey is the state of a deleted key, as NIST numbers them.
const destroyedKey = 5

func setState(e *cloud.Event, body gjson.Result, target *target) {
	e.State = cloud.Live
	for _, field := range [...]string{"state", "status", "lifecycle_state", "provisioning_status"} {
		word := body.Get(field).Str
		state := httpapi.StateOf(word)
		if word == "failed" {
			state = cloud.DeleteFailed
		}
		e.Word = cmp.Or(e.Word, word)
		if state != cloud.Live {
			e.State, e.Word = state, word
			break
		}
	}
	operation := body.Get("last_operation")
	switch deleting := operation.Get("type").Str == "delete"; {
	case target.api.Service == kms && (body.Get("deleted").Bool() || body.Get("state").Int() == destroyedKey):
		e.State, e.Word = cloud.SoftDeleted, "destroyed"
	case e.State.Absent():
	case deleting && operation.Get("state").Str == "failed":
		e.State, e.Word = cloud.DeleteFailed, "delete failed"
		e.Problem = &cloud.Problem{Message: operation.Get("description").Str}
		e.Problem.Cause = httpapi.CauseOf(e.Problem, 0)
		explain(e.Problem, &e.Resource)
	case e.State == cloud.DeleteFailed:
		if reasons := httpapi.Reasons(httpapi.Field(body, "lifecycle_reasons", "status_reasons")); reasons != nil {
			e.Problem = httpapi.ProblemOf(reasons, 0)
			explain(e.Problem, &e.Resource)
		}
	case deleting && operation.Get("state").Str == "in progress":
		e.State, e.Word = cloud.Deleting, "delete in progress"
	case target.api.Service == containers && e.State == cloud.Live && e.Word != "normal":
		e.State = cloud.Deleting // a cluster passes through warning and critical on its way out
	}
}

func listEvents(read cloud.Event, document *httpapi.Document, target *target) []cloud.Event {
	items := document.Items
	if !items.Exists() && (target.api.Service == vpc || target.api.Service == iam) {
		items = document.Root.Get(gjson.Escape(target.collection))
	}
	if read.Answer != cloud.OK || !items.IsArray() || target.collection == "reclamations" {
		return nil
	}
	listing := &cloud.Listing{
		Collection: target.member("").Collections[0],
		// The Resource Controller's listings hide some kinds and states unless asked for them.
		Complete:  target.api.Service == vpc && !document.More && httpapi.Selector(target.query) == "",
		Continues: httpapi.Parameter(target.query, "start") != "",
	}
	events := []cloud.Event{{Action: cloud.List, Answer: cloud.OK, Listing: listing}}
	for _, item := range items.ForEach {
		if id := item.Get("id").Str; id != "" {
			events = append(events, describe(cloud.Event{Action: cloud.Listed, Answer: cloud.OK, Resource: target.member(id)}, item, target)...)
		}
	}
	return events
}
