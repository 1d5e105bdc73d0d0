package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// deletes gives an event for each thing that the call deletes.
func (t *translator) deletes() []cloud.Event {
	kind, targets := t.Op.Kind, t.targets()
	events := make([]cloud.Event, 0, len(targets))
	failures, items := t.itemFailures(), t.items(targets[0])
	for _, id := range targets {
		if slices.Contains(id, "") && !t.x.Request.Body.Whole() || len(id) > 0 && id.last() == "" && !kind.Slots[len(id)-1].Optional {
			continue // there is no telling what was deleted
		}
		e := t.answered(cloud.Delete, t.target(id, &items))
		t.narrowNotFound(&e, id, len(targets))
		if kind.Relation && len(targets) == 1 {
			t.addUses(&e.Resource, t.Params())
		}
		if failure, failed := failures[id.last()]; failed {
			t.failItem(&e, failure)
		} else if t.succeeded() {
			t.accept(&e, &items, len(targets))
		}
		events = append(events, e)
	}
	return events
}

// failItem makes the event tell of its own failure inside a successful answer.
func (t *translator) failItem(e *cloud.Event, err awsapi.Error) {
	e.Progress = cloud.NoProgress
	t.refuse(e, err, 0)
	if e.Answer == cloud.Refused {
		e.Anomaly = cloud.ItemFailed
	}
}

// accept says how far a delete has come that the service took on.
func (t *translator) accept(e *cloud.Event, items *itemSet, batchSize int) {
	if it := items.find(&e.Resource); it != nil {
		merge(&e.Resource, &it.resource)
		t.observe(e, it.node)
		t.addUses(&e.Resource, it.node)
	} else if !t.Op.Many && len(items.all) > 0 {
		t.observe(e, items.all[0].node)
	}
	// Many services answer with the resource as it was before.
	if e.State == cloud.Live || e.State == cloud.DeleteFailed {
		e.State, e.Word, e.Problem = cloud.Unknown, "", nil
	}
	mayHideFailure := batchSize > 1 && !t.x.Response.Body.Whole()
	switch {
	case e.State.Absent():
		e.Progress = cloud.Succeeded
	case t.Op.Kind.Background || e.State == cloud.Deleting || t.x.Response.Status == 202 || mayHideFailure:
		e.Progress = cloud.Running
	default:
		e.Progress = cloud.Succeeded
	}
}

// creates gives a Create for each resource that the call names, and a Deploy if it may make others.
func (t *translator) creates() []cloud.Event {
	var events []cloud.Event
	if kind := t.Op.Kind; kind != nil {
		targets := t.targets()
		items := t.items(targets[0])
		for _, id := range targets {
			if id.isKnown(kind) && (len(id) == 0 || id.last() != "" || !kind.Own) {
				events = append(events, t.answered(cloud.Create, t.resource(kind, id)))
			}
		}
		// A copy names its source, and its answer the new resource.
		for _, it := range items.all {
			switch {
			case it.id == nil:
			case len(events) == 1 && (isSame(&events[0].Resource, &it.resource) || kind.Own && isNamedIn(it.resource.Key, targets[0].last())):
				merge(&events[0].Resource, &it.resource)
			case len(targets) == 1:
				events = append(events, t.answered(cloud.Create, it.resource))
			}
		}
		t.addRequestUses(events)
	}
	if (t.Op.Verb == cloud.Deploy || events == nil) && (t.err == nil || t.x.Response.Status >= 500) {
		events = append(events, t.answered(cloud.Deploy, cloud.Resource{}))
	}
	return events
}

// updates gives an event for each resource that any other write names.
func (t *translator) updates() []cloud.Event {
	var events []cloud.Event
	if kind := t.Op.Kind; kind != nil {
		for _, id := range t.targets() {
			if !id.isKnown(kind) {
				continue
			}
			events = append(events, t.answered(cloud.Update, t.resource(kind, id)))
			if newName := t.Params().Get(t.Op.NewName); newName != "" {
				id[len(id)-1] = newName
				events = append(events, t.answered(cloud.Create, t.resource(kind, id)))
			}
		}
	}
	if events != nil {
		t.addRequestUses(events)
		return events
	}
	for _, field := range t.Params().Children() {
		if awsapi.IsReference(field.Text) {
			events = append(events, t.answered(cloud.Update, referenced(field.Text)))
		}
	}
	return events
}

// addRequestUses notes what a write that succeeded made its resource refer to. In a batch there is no
// telling which item refers to what.
func (t *translator) addRequestUses(events []cloud.Event) {
	if t.succeeded() && len(events) == 1 {
		t.addUses(&events[0].Resource, t.Params())
	}
}

// failures holds the errors inside a successful answer, under each text of their entries.
type failures map[string]awsapi.Error

func (t *translator) itemFailures() failures {
	if !t.succeeded() {
		return nil
	}
	var all failures
	fields := t.Result().Children()
	for i := range fields {
		if entry := &fields[i]; !entry.Empty() && (awsapi.IsFailureList(entry.Name) || t.Service.Name == "s3" && entry.Is("Error")) {
			if all == nil {
				all = failures{}
			}
			all.add(entry, errorOf(entry))
		}
	}
	return all
}

func errorOf(entry *awsapi.Node) awsapi.Error {
	err := reasonIn(entry)
	err.Message = cmp.Or(err.Message, entry.Get("Result", "ProcessingResult")) // GuardDuty's and Security Hub's
	// ECS gives a reason in place of a code, and other services only a list of the names that they lack.
	if err.Message == "MISSING" || entry.Is("InvalidParameters") || strings.HasSuffix(entry.Name, "NotFound") {
		err.Code = "NotFound"
	}
	return err
}

func (f failures) add(node *awsapi.Node, err awsapi.Error) {
	if node.Text != "" {
		f[node.Text] = err
		if arn, ok := awsapi.ParseARN(node.Text); ok {
			f[lastPart(arn.Name)] = err
		}
	}
	for i := range node.Fields {
		f.add(&node.Fields[i], err)
	}
}
