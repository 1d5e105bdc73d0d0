package aws

import (
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// readOne translates a read whose whole answer is about one resource.
func (t *translator) readOne() []cloud.Event {
	kind, id := t.Op.Kind, t.targets()[0]
	if !id.isKnown(kind) || slices.Contains(id, "") && !t.x.Request.Body.Whole() {
		return nil
	}
	if t.asksForVersion() {
		if e := t.answered(cloud.Read, t.resource(kind, id)); e.Answer != cloud.NotFound {
			return []cloud.Event{e}
		}
		return nil
	}
	items := t.items(id)
	events := []cloud.Event{t.answered(cloud.Read, t.target(id, &items))}
	e := &events[0]
	if t.succeeded() && t.x.Request.Method == http.MethodHead && !kind.Stays {
		e.State = cloud.Live
	}
	for i := range items.all {
		it := &items.all[i]
		switch {
		case it.id == nil || !kind.Own || !id.isComparable():
		case isSame(&e.Resource, &it.resource):
			merge(&e.Resource, &it.resource)
		default: // the request used a pointer, such as a key's alias, which may point elsewhere tomorrow
			e.Resource = it.resource
		}
		t.describe(e, it.node)
		if t.Op.Items[0] == "" {
			continue
		}
		// Some answers hold the definition beside the item that has the name and the state.
		for definition := range t.Result().All(kind.Noun) {
			if definition != it.node {
				t.addUses(&e.Resource, definition)
			}
		}
	}
	return events
}

// asksForVersion reports whether the request picks a version in a way that the identity does not cover.
func (t *translator) asksForVersion() bool {
	return slices.ContainsFunc(t.Params().Children(), func(field awsapi.Node) bool {
		name := awsapi.Lower(field.Name)
		return (strings.Contains(name, "version") || strings.Contains(name, "revision") || name == "stage") && !t.isPlainParam(&field)
	})
}

func (t *translator) describe(e *cloud.Event, node *awsapi.Node) {
	t.observe(e, node)
	t.addUses(&e.Resource, node)
	if e.Resource.Kind == anInterface {
		t.findOwner(&e.Resource, node)
	}
}

// readMany translates a read that answers with a list, whether or not the request names its members.
func (t *translator) readMany() []cloud.Event {
	kind, targets := t.Op.Kind, t.targets()
	scope, isByFilter := targets[0], false
	if scope.last() == "" {
		targets = t.filterTargets(scope)
		isByFilter = targets != nil
	}
	items := t.items(scope)
	// These matter only where something may be missing, which is not so in a poll that finds its resource.
	var failures failures
	var isComplete bool
	if len(targets) != 1 || !items.isOnly(targets[0]) {
		failures = t.itemFailures()
		isComplete = t.succeeded() && items.areIdentified() && t.isLastPage() && t.isUnfiltered(isByFilter)
	}

	count := len(items.all)
	if targets == nil {
		count++ // for the listing itself
	}
	events := make([]cloud.Event, 0, count)
	for _, id := range targets {
		if !id.isKnown(kind) {
			continue
		}
		events = append(events, t.answered(cloud.Read, t.target(id, &items)))
		e := &events[len(events)-1]
		t.narrowNotFound(e, id, len(targets))
		if it := items.find(&e.Resource); it != nil {
			e.Resource, it.isNamed = it.resource, true
			t.describe(e, it.node)
			continue
		}
		if failure, failed := failures[id.last()]; failed && !isNotFound(kind, failure, 0) {
			t.refuse(e, failure, 0)
		} else if failed || isComplete && (len(items.all) == 0 || len(targets) > 1 && id.isComparable()) {
			e.State = cloud.Gone
		}
	}
	for i := range items.all {
		if it := &items.all[i]; it.id != nil && !it.isNamed {
			events = append(events, t.listed(it))
		}
	}
	if targets == nil && t.succeeded() && scope[:len(scope)-1].isKnownUntagged(kind) {
		listing := &cloud.Listing{Collection: t.collection(kind, scope), Complete: isComplete, Continues: t.continues()}
		if prefix := t.Params().Get(t.Op.Prefix); prefix != "" {
			listing.KeyPrefix = t.space.key(kind.Noun, append(scopeOf(kind, scope), prefix)...)
		}
		events = append(events, listEvent(listing))
	}
	return t.withAttachments(events, &items)
}

func listEvent(listing *cloud.Listing) cloud.Event {
	return cloud.Event{Action: cloud.List, Answer: cloud.OK, Listing: listing}
}

func listedEvent(state cloud.State, r cloud.Resource) cloud.Event {
	return cloud.Event{Action: cloud.Listed, Answer: cloud.OK, State: state, Resource: r}
}

func (t *translator) listed(it *item) cloud.Event {
	e := listedEvent(cloud.Unknown, it.resource)
	t.describe(&e, it.node)
	if e.State != cloud.Gone {
		return e
	}
	// A listing keeps the tombstones of earlier resources of the same name. Only their ARNs tell them apart.
	r := &e.Resource
	if at := slices.IndexFunc(r.IDs, awsapi.IsReference); at >= 0 && hasKey(r, r.IDs[at]) {
		r.Key, r.Aliases = r.IDs[at], nil
	}
	return e
}

// filterTargets returns what the request's only filter names, if that picks resources by their own id.
func (t *translator) filterTargets(scope identity) (targets []identity) {
	names := t.Params().Values("Filter/Name", "Filters/Name", "Filters/Filter/Name")
	if len(names) != 1 || !t.Op.Kind.Own || !awsapi.IsIDFilter(names[0]) {
		return nil
	}
	isOwn := func(field string) bool { return awsapi.Fold(lastPart(field)) == awsapi.Fold(names[0]) }
	if !slices.ContainsFunc(t.Op.Fields[len(t.Op.Fields)-1], isOwn) {
		return nil
	}
	for _, value := range t.Params().Values("Filter/Value", "Filters/Values", "Filters/Filter/Values/Value") {
		targets = append(targets, slices.Concat(scope[:len(scope)-1], identity{value}))
	}
	return targets
}

// isUnfiltered reports whether nothing in the request could hide a resource.
func (t *translator) isUnfiltered(allowFilter bool) bool {
	if !t.x.Request.Body.Whole() {
		return false
	}
	forms := 0
	for _, path := range t.Op.Params[len(t.Op.Params)-1] {
		if t.Params().Has(path) {
			forms++
		}
	}
	if forms > 1 {
		return false // ids and names together must both match
	}
	return !slices.ContainsFunc(t.Params().Children(), func(field awsapi.Node) bool {
		return !field.Empty() && !t.isPlainParam(&field) && (!allowFilter || !field.Is("Filter") && !field.Is("Filters"))
	})
}

// isPlainParam reports whether a parameter is part of the identity or the protocol, or only says how
// much of the answer is wanted.
func (t *translator) isPlainParam(field *awsapi.Node) bool {
	for _, paths := range t.Op.Params {
		for _, p := range paths {
			if first, _, _ := strings.Cut(p, "/"); field.Is(first) {
				return true
			}
		}
	}
	name := awsapi.Lower(field.Name)
	switch name {
	case "action", "version":
		return t.Service.Query
	case "timestamp", "awsaccesskeyid", "securitytoken", "limit", "pagesize", "x-id", "embed", "alarmtypes", "registryid",
		"catalogid", "withdecryption", "dryrun":
		return true
	}
	return anyof.HasPrefix(name, "max", "include", "show", "sort", "signature", "x-amz-") || field.Is(t.Op.Prefix)
}

// continues reports whether the request asks for a page other than the first.
func (t *translator) continues() bool {
	return slices.ContainsFunc(t.Params().Children(), func(field awsapi.Node) bool {
		name := awsapi.Lower(field.Name)
		return field.Text != "" && (anyof.HasSuffix(name, "marker", "nexttoken", "pagetoken", "continuation-token") || name == "position")
	})
}

// isLastPage reports whether the result is whole, and says nothing of further pages.
func (t *translator) isLastPage() bool {
	result := t.Result()
	if result == nil || hasMorePages(result) {
		return false
	}
	if len(t.Op.Items) == 0 {
		return true
	}
	// The page can be a field of the result.
	outer, _, isNested := strings.Cut(t.Op.Items[0], "/")
	return !isNested || !slices.ContainsFunc(result.Fields, func(field awsapi.Node) bool {
		return field.Name == outer && hasMorePages(&field)
	})
}

func hasMorePages(page *awsapi.Node) bool {
	return slices.ContainsFunc(page.Fields, func(field awsapi.Node) bool {
		if field.Empty() || field.Text == "false" {
			return false
		}
		name := awsapi.Lower(field.Name)
		return anyof.HasSuffix(name, "token", "marker", "truncated") || anyof.HasPrefix(name, "next", "lastevaluated", "hasmore") ||
			name == "position" || name == "cursor"
	})
}
