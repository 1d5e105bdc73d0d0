package aws

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// A holder says how the items in the answer to one call keep other resources from being deleted, whoever asked.
// Its paths are within an item, or with a "$" in the request.
type holder struct {
	call, items string
	// remover is the operation that ends the hold, and slots are the values by which it knows the item. So the
	// item has the key that the client's own call would give it. With no such operation, it has a noun.
	remover, noun string
	slots         []string
	// holds are the paths of what is held, each after its noun and a blank where it can be a bare name.
	holds []string
	// title is its Description. Like the fixes, it can use the slots, as <0> and <1>, and the details.
	title   string
	details []string
	// A hold is implicit, and so none, if the path before the "=" has the value after it.
	implicit string
	// more adds what a row cannot say.
	more func(*translator, *cloud.Resource, *awsapi.Node)
	// byProbe is set where the client's own removal would not be seen to end the hold.
	byProbe bool
}

// withHolders adds to the events of a successful read what its items hold.
func (t *translator) withHolders(events []cloud.Event) []cloud.Event {
	if t.Op.Verb != cloud.Read || !t.succeeded() || t.api.Cloud != Name {
		return events
	}
	var places map[string]int
	for i := range holders {
		h := &holders[i]
		if h.call != t.Op.FullName || h.byProbe && !t.x.Probe {
			continue
		}
		if places == nil {
			places = placesOf(events)
		}
		for item := range t.Result().All(h.items) {
			r, ok := t.holderOf(h, item)
			if !ok {
				continue
			}
			if _, listed := places[r.Key]; !listed {
				places[r.Key] = len(events)
				events = append(events, listedEvent(cloud.Live, r))
			}
			t.addHolds(&events[places[r.Key]], &r)
		}
	}
	if t.Op.FullName == "route53 ListResourceRecordSets" {
		t.holdZone(events)
	}
	if !t.x.Probe {
		return events
	}
	if places != nil {
		events = append(events, listEvent(&cloud.Listing{Collection: t.ownCollection(), Complete: t.isLastPage()}))
	}
	return t.withProbed(events)
}

// addHolds joins what holderOf says of a resource to its event.
func (t *translator) addHolds(e *cloud.Event, holder *cloud.Resource) {
	r := &e.Resource
	e.State = cmp.Or(e.State, cloud.Live)
	if t.x.Probe {
		r.Collections = append(r.Collections, t.ownCollection())
	}
	merge(r, holder)
	if e.State.Present() {
		r.Holds, r.Implicit, r.Description, r.Details = holder.Holds, holder.Implicit, holder.Description, holder.Details
	}
}

// ownCollection names this very read, whose next answer then shows which holders have let go.
func (t *translator) ownCollection() string {
	asked := t.Params().Values("Filter/Name")
	for _, field := range t.Params().Children() {
		asked = append(asked, cmp.Or(field.Text, field.Get("Value")))
	}
	return t.space.key(t.Op.Name, asked...)
}

func placesOf(events []cloud.Event) map[string]int {
	places := make(map[string]int, len(events))
	for i := range events {
		places[events[i].Resource.Key] = i
		for _, alias := range events[i].Resource.Aliases {
			places[alias] = i
		}
	}
	return places
}

// holderOf reports false if the item does not say which resource it is.
func (t *translator) holderOf(h *holder, item *awsapi.Node) (r cloud.Resource, ok bool) {
	buffer := make([]string, 0, 8)
	// The result is good until the next call.
	values := func(path string) []string {
		if param, ok := strings.CutPrefix(path, "$"); ok {
			return t.Params().AppendValues(buffer, param)
		}
		return item.AppendValues(buffer, path)
	}
	kind, id := t.kindOfHolder(h), make(identity, len(h.slots))
	for i, path := range h.slots {
		id[i] = identity(values(path)).last()
	}
	if item.Empty() || id.last() == "" || !id.isKnownUntagged(kind) {
		return r, false
	}
	r = t.resource(kind, id)
	if h.noun != "" {
		r.IDs = nil // They are those of what it holds.
	}
	r.Details = make([]cloud.Detail, 0, len(id)+len(h.details))
	for i, value := range id {
		r.Details = append(r.Details, cloud.Detail{Name: strconv.Itoa(i), Value: value})
	}
	for _, path := range h.details {
		r.Details = append(r.Details, cloud.Detail{Name: path, Value: strings.Join(values(path), "\n")})
	}
	if path, value, _ := strings.Cut(h.implicit, "="); path != "" && slices.Contains(values(path), value) {
		r.Implicit = true
		return r, true
	}
	for _, held := range h.holds {
		blank := strings.IndexByte(held, ' ')
		for _, value := range values(held[blank+1:]) {
			k := referenceKeys(value)
			if !k.found() && blank > 0 && !isMasked(value) {
				k = t.space.keysOf(held[:blank], nil, value)
			}
			r.Holds = k.appendTo(r.Holds)
		}
	}
	r.Description = expand(h.title, r.Detail)
	if h.more != nil {
		h.more(t, &r, item)
	}
	return r, true
}

func (t *translator) kindOfHolder(h *holder) *awsapi.Kind {
	if h.remover != "" {
		return t.Service.Operation(h.remover).Kind
	}
	return &awsapi.Kind{Noun: h.noun, FullName: t.Service.Name + " " + h.noun, Slots: []awsapi.Slot{{}}}
}
