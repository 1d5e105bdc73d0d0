package aws

import (
	"cmp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// withRefusal makes sure that a refused call has an event that says so, since any call can fail a destroy.
func (t *translator) withRefusal(events []cloud.Event) []cloud.Event {
	if t.err == nil || len(events) > 0 || t.isStateLock() || isNotFound(t.Op.Kind, *t.err, t.x.Response.Status) {
		return events
	}
	action := cloud.Update
	if t.Op.Verb == cloud.Read {
		action = cloud.Read
	}
	return []cloud.Event{t.answered(action, t.namedByParams())}
}

// isStateLock reports whether the call is about Terraform's own lock.
func (t *translator) isStateLock() bool {
	return t.Service.Name == "dynamodb" && (t.Params().Has("Key/LockID") || t.Params().Has("Item/LockID")) ||
		t.Service.Name == "s3" && strings.HasSuffix(t.Params().Get("Key"), ".tflock")
}

// namedByParams returns the resource that the first identifier in a request names, with any others as its IDs.
func (t *translator) namedByParams() (r cloud.Resource) {
	add := func(noun, value string) {
		if value == "" || strings.Contains(value, trace.Mask) {
			return
		}
		addIDs(&r, value)
		if r.Key != "" {
			return
		}
		cmp.Or(referenceKeys(value), t.space.keysOf(noun, nil, value)).assign(&r)
		r.Name, r.Short = value, strings.TrimSpace(noun+" "+shorten(value))
	}
	for _, field := range t.Params().Children() {
		noun, form := awsapi.CutForm(field.Name)
		if form != "" && field.Name != "AWSAccessKeyId" && field.Name != "x-id" || field.Name == "Bucket" {
			add(noun, field.Text)
		}
	}
	for _, value := range t.Params().Values("Filter/Value", "Filters/Values") {
		if awsapi.IsUniqueID(value) {
			add("", value)
		}
	}
	if r.Key == "" {
		r.Key, r.Name, r.Short = t.space.key(t.Op.Name), t.Op.Name, t.Op.Name
	}
	return r
}

// stackEvents gives the reason for each of a stack's members that could not be deleted, as the stack's own.
func (t *translator) stackEvents() []cloud.Event {
	kind := t.Service.Operation("DeleteStack").Kind
	for event := range t.Result().All("StackEvents") { // newest first
		isStack := event.Get("PhysicalResourceId") == event.Get("StackId")
		switch status := event.Get("ResourceStatus"); {
		case isStack && status != "DELETE_FAILED":
			return nil
		case !isStack && status == "DELETE_FAILED":
			id := make(identity, len(kind.Slots))
			id[len(id)-1] = t.Params().Get("StackName")
			e := t.answered(cloud.Read, t.resource(kind, id))
			e.State, e.Word = cloud.DeleteFailed, status
			e.Problem = t.problem(&e.Resource, cloud.Delete, awsapi.Error{Code: status, Message: event.Get("ResourceStatusReason")}, 0)
			return []cloud.Event{e}
		}
	}
	return nil
}
