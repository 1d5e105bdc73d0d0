package google

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

func (x *exchange) readEvents() []cloud.Event {
	action := x.action()
	switch {
	case action == "getIamPolicy" || x.trailing == "iam":
		return x.onlyIfRefused(policyOf(x.whole()))
	case x.Request.Method == http.MethodPost || x.verb != "":
		return x.onlyIfRefused(x.whole().resource())
	case x.trailing != "" && action == "":
		return x.listEvents()
	}
	e := x.event(cloud.Read, x.resource())
	if a := &x.answer; e.Answer == cloud.OK && a.root.IsObject() {
		e.State, e.Word = x.stateOf(a.root)
		x.addAlias(&e.Resource, a.name)
		x.describe(&e.Resource, x.name, a)
	}
	return []cloud.Event{e}
}

// onlyIfRefused is for a read that shows nothing of a resource's state, and can still be why a destroy fails.
func (x *exchange) onlyIfRefused(r cloud.Resource) []cloud.Event {
	if e := x.event(cloud.Read, r); e.Answer == cloud.Refused {
		return []cloud.Event{e}
	}
	return nil
}

// stateOf reads a resource's own word. A machine that is TERMINATED is only stopped.
func (x *exchange) stateOf(resource gjson.Result) (state cloud.State, word string) {
	state = cloud.Live
	marked := false
	for key, value := range resource.ForEach {
		switch key.Str {
		case "deleted", "deleteTime":
			marked = marked || httpapi.MarksDeleted(key.Str, value)
		case "state", "lifecycleState", "status":
			switch {
			case value.Type == gjson.Number:
				state = cloud.Unknown // each API numbers its states in its own way
			case !value.IsObject():
				word = value.Str
			case value.Get("state").Exists():
				word = value.Get("state").Str
			}
		}
	}
	switch {
	case word == "DELETING", word == "STOPPING" && x.service == gke, word == "PENDING_DELETE" && x.service == sql:
		return cloud.Deleting, word
	case word == "DESTROYED", word == "DISABLED" && x.service == usage:
		return cloud.Gone, word
	case anyof.Contains(word, "DELET", "DESTROY") && strings.Contains(word, "FAIL"):
		return cloud.DeleteFailed, word
	case anyof.Contains(word, "DELET", "DESTROY"):
		return cloud.SoftDeleted, word
	case marked:
		return cloud.SoftDeleted, "deleted"
	}
	return state, word
}

// describe adds what a resource's own fields say of it.
func (x *exchange) describe(r *cloud.Resource, n name, a *answer) {
	switch {
	case r.Content:
	case n.is(manager, "projects"):
		for _, other := range [...]string{a.root.Get("projectId").Str, a.root.Get("projectNumber").String(), strings.TrimPrefix(a.name, "projects/")} {
			// In v1 its name is a title.
			if key := n.withProject(other).key(); other != "" && other != a.name && key != r.Key && !slices.Contains(r.Aliases, key) && isPlain(other) {
				r.Aliases, r.IDs = append(r.Aliases, key), append(r.IDs, "projects/"+other)
			}
		}
	case n.is(manager, "liens"):
		r.Lock, r.Parent = true, x.lienParent(a)
	default:
		addRelations(r, n, a.root, x.Probe)
		r.Implicit = n.is(compute, "routes") &&
			(strings.HasPrefix(n.id(), "default-route-") || a.root.Get("nextHopPeering").Exists() || a.root.Get("nextHopNetwork").Exists())
		if r.Implicit {
			r.Holds = nil
		}
	}
}

// lienParent prefers the project as the request spelled it.
func (x *exchange) lienParent(a *answer) string {
	for _, text := range [...]string{httpapi.Parameter(x.query, "parent"), a.root.Get("parent").Str} {
		if project, ok := parseName(manager, text); ok {
			return project.key()
		}
	}
	return ""
}

// addRelations finds the names in a resource's fields. Only a probe's read comes late enough to be sure that a
// reference still holds what it refers to.
func addRelations(r *cloud.Resource, self name, fields gjson.Result, byProbe bool) {
	const deepest, most = 6, 64
	var walk func(field string, value gjson.Result, depth int)
	walk = func(field string, value gjson.Result, depth int) {
		if depth > deepest || len(r.Uses)+len(r.UsedBy) >= most || isFreeForm(field) || !strings.Contains(value.Raw, "projects/") {
			return
		}
		if value.Type == gjson.JSON {
			for key, inner := range value.ForEach {
				walk(cmp.Or(key.Str, field), inner, depth+1)
			}
			return
		}
		other, ok := parseName(self.service, value.Str)
		switch {
		case !ok || other.isScope() || other.trailing != "" || other.sameAs(self) || !isID(value.Str):
		case field == "users" || field == "usedBy" || field == "reference" || field == "subnetworks" && self.is(compute, "networks"):
			r.UsedBy = append(r.UsedBy, other.key())
		case other.is(compute, "networks") && slices.Contains(producerKinds, r.Kind):
			r.Uses = append(r.Uses, other.key(), peeredNetwork(other))
		case byProbe && depth == 1 && self.service == compute && (field == "network" || field == "subnetwork"):
			r.Holds = append(r.Holds, other.key())
		default:
			r.Uses = append(r.Uses, other.key())
		}
	}
	walk("", fields, 0)
}

// isFreeForm lists the fields whose values are the user's, and those that name what a resource does not depend on.
func isFreeForm(field string) bool {
	switch field {
	case "labels", "userLabels", "annotations", "metadata", "description", "peerings", "machineType", "type", "licenses", "diskType", "parent":
		return true
	}
	return strings.HasPrefix(field, "source") && field != "source" || strings.HasPrefix(field, "selfLink")
}

func (x *exchange) listEvents() []cloud.Event {
	list := x.event(cloud.List, cloud.Resource{})
	if list.Answer == cloud.Refused {
		return x.onlyIfRefused(x.resource())
	}
	// The older APIs answer some reads, such as that of a database's users, with a list that has no names.
	if list.Answer != cloud.OK || !x.answer.root.IsObject() || x.service == networking || x.trailing == "users" || x.trailing == "rrsets" {
		return nil
	}
	listing := &cloud.Listing{Collection: x.key(), Continues: httpapi.Parameter(x.query, "pageToken") != ""}
	if filter := selector(x.query); filter != "" {
		listing.Collection += "?" + filter
	}
	listing.Complete = !x.answer.more && !listing.Continues
	list.Listing = listing
	events := []cloud.Event{list}
	for _, item := range x.answer.items(x.trailing) {
		a := answerOf(item)
		member, ok := x.member(&a)
		if !ok {
			listing.Complete = false
			continue
		}
		e := cloud.Event{Action: cloud.Listed, Answer: cloud.OK, Resource: member.resource()}
		e.State, e.Word = x.stateOf(item)
		if !slices.Contains(e.Resource.Collections, listing.Collection) {
			e.Resource.Collections = append(e.Resource.Collections, listing.Collection)
		}
		x.describe(&e.Resource, member, &a)
		events = append(events, e)
	}
	// An answer in a shape that we do not know proves no absence.
	if len(events) == 1 && strings.Contains(x.answer.root.Raw, "[") && x.last().collection != "aggregated" {
		listing.Complete = false
	}
	return events
}

// items returns what a listing holds. An aggregated one has a list for each place.
func (a *answer) items(collection string) (items []gjson.Result) {
	found := httpapi.Field(a.root, "items", collection)
	if !found.IsObject() {
		return found.Array()
	}
	for _, place := range found.ForEach {
		items = append(items, httpapi.Field(place, collection).Array()...)
	}
	return items
}

// member names an item of a listing as a request for it would.
func (x *exchange) member(a *answer) (name, bool) {
	if x.last().collection == "aggregated" {
		return parseName(x.service, a.selfLink)
	}
	if full, ok := parseName(x.service, a.name); ok && x.service != storage {
		if isNumber(full.project()) && x.project() != "" {
			full = full.withProject(x.project())
		}
		return full, true
	}
	return x.child(x.trailing, a.name), a.name != "" && x.trailing != "projects" && (x.service == storage || isPlain(a.name))
}

// selector returns the parameters that can leave members out of a listing.
func selector(query string) string {
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return isOption(key) || key == "pageToken" || key == "versions" || key == "projection"
	})
	slices.Sort(kept)
	return strings.Join(kept, "&")
}

// isOption reports whether a parameter only says how to answer.
func isOption(key string) bool {
	return slices.Contains([]string{"", "alt", "$alt", "%24alt", "prettyPrint", "pageSize", "maxResults", "requestId", "userProject"}, key)
}
