package aws

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// recordKind is identified by its zone, name, set identifier and type. No operation is named for its delete.
var recordKind = awsapi.Kind{
	Noun: "Record", FullName: "route53 Record", Own: true, Slots: []awsapi.Slot{{Of: "HostedZone"}, {}, {Optional: true}, {}},
}

func (t *translator) recordEvents() (events []cloud.Event, special bool) {
	switch t.Op.Name {
	case "ChangeResourceRecordSets":
		return t.follow(t.recordChanges()), true
	case "ListResourceRecordSets":
		return t.recordListing(), true
	}
	return nil, false
}

func (t *translator) record(set *awsapi.Node) cloud.Resource {
	zone := t.space.plain(t.Params().Get("Id"))
	name := strings.ToLower(strings.TrimSuffix(strings.ReplaceAll(set.Get("Name"), `\052`, "*"), "."))
	r := t.resource(&recordKind, identity{zone, name, set.Get("SetIdentifier"), set.Get("Type")})
	r.Short, r.Collections = "Record "+name+" "+set.Get("Type"), []string{t.space.key("records", zone)}
	r.IDs = []string{strings.TrimSuffix(zone+"_"+name+"_"+set.Get("Type")+"_"+set.Get("SetIdentifier"), "_")}
	return r
}

func (t *translator) recordChanges() []cloud.Event {
	var events []cloud.Event
	places := map[string]int{}
	for change := range t.Params().All("ChangeBatch/Changes/Change") {
		for set := range change.All("ResourceRecordSet") {
			action, r := cloud.Create, t.record(set)
			if change.Get("Action") == "DELETE" {
				action = cloud.Delete
			}
			// A batch that deletes a record and creates it again changes it.
			if at, seen := places[r.Key]; seen {
				events[at] = t.answered(cloud.Update, r)
				continue
			}
			places[r.Key] = len(events)
			events = append(events, t.answered(action, r))
		}
	}
	for i := range events {
		e := &events[i]
		e.Resource.Content = len(events) > 1 && e.Action == cloud.Delete // as when a zone is emptied
		if e.Answer == cloud.OK && e.Action == cloud.Delete {
			e.Progress = cloud.Running
		} else if t.err != nil && t.err.Code == "InvalidChangeBatch" {
			t.narrowNotFound(e, identity{e.Resource.Key}, len(events))
		}
	}
	return events
}

func (t *translator) recordListing() []cloud.Event {
	if !t.succeeded() {
		return nil
	}
	var events []cloud.Event
	for set := range t.Result().All("ResourceRecordSets/ResourceRecordSet") {
		e := listedEvent(cloud.Live, t.record(set))
		if kind := set.Get("Type"); kind == "SOA" || kind == "NS" {
			e.Resource.Parent = "" // a zone's own records do not keep it from being deleted
		}
		events = append(events, e)
	}
	listing := &cloud.Listing{
		Collection: t.space.key("records", t.Params().Get("Id")),
		Complete:   t.isLastPage() && t.Params().Get("name") == "",
	}
	return append(events, listEvent(listing))
}

// holdZone marks the records that keep their zone: all but the SOA and the NS beside it.
func (t *translator) holdZone(events []cloud.Event) {
	var apex string
	for set := range t.Result().All("ResourceRecordSets/ResourceRecordSet") {
		if set.Get("Type") == "SOA" {
			apex = set.Get("Name")
		}
	}
	places := placesOf(events)
	for set := range t.Result().All("ResourceRecordSets/ResourceRecordSet") {
		name, kind := set.Get("Name"), set.Get("Type")
		at, ok := places[t.record(set).Key]
		if !ok || kind == "SOA" || kind == "NS" && (name == apex || apex == "") {
			continue
		}
		r := &events[at].Resource
		r.Holds = t.space.keysOf("HostedZone", nil, t.Params().Get("Id")).list()
		r.Description = "the " + kind + " record " + strings.TrimSuffix(strings.ReplaceAll(name, `\052`, "*"), ".")
		r.Details = []cloud.Detail{{Name: "Name", Value: name}, {Name: "Type", Value: kind}}
	}
}
