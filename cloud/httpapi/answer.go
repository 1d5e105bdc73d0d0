package httpapi

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A Document is the part of a JSON response that clouds read, gathered in one pass.
type Document struct {
	// Root is the whole document. It does not exist when the body is not whole, valid JSON.
	Root gjson.Result
	// Status, State and Location are the top-level fields of those names.
	Status, State, Location string
	// Error is the error object, wherever the common shapes put it.
	Error      gjson.Result
	Properties gjson.Result
	// Items is the array under "value" or "resources", and More is set when further pages follow.
	Items gjson.Result
	More  bool
	// Tombstone is set when a flag or a time says that the thing was deleted.
	Tombstone bool
}

// JSON returns a body's value, which does not exist unless the body is whole and valid.
func JSON(body trace.Body) gjson.Result {
	text := strings.TrimPrefix(body.Text, "\ufeff")
	if !body.Whole() || !gjson.Valid(text) {
		return gjson.Result{}
	}
	return gjson.Parse(text)
}

// DocumentOf reads a value as though it were a whole response.
func DocumentOf(root gjson.Result) Document {
	document := Document{Root: root}
	if !document.Root.IsObject() {
		return document
	}
	for key, value := range document.Root.ForEach {
		switch key.Str {
		case "status", "Status":
			document.Status = value.Str
		case "state", "lifecycle_state", "provisioning_status", "provisioningState":
			document.State = value.Str
		case "error", "Error", "odata.error", "errors":
			if value.IsArray() {
				value = value.Get("0")
			}
			document.Error = value
		case "location":
			document.Location = value.Str
		case "properties":
			document.Properties = value
		case "value", "resources":
			if value.IsArray() {
				document.Items = value
			}
		case "nextLink", "@odata.nextLink", "next_url", "next":
			document.More = value.Str != "" || value.IsObject()
		default:
			document.Tombstone = document.Tombstone || MarksDeleted(key.Str, value)
		}
	}
	return document
}

// MarksDeleted reports whether a field is a flag or a time that says its object was deleted.
func MarksDeleted(name string, value gjson.Result) bool {
	switch name {
	case "deleted", "is_deleted", "isDeleted", "archived", "trashed", "revoked", "isScheduledForDeferredDelete":
		return value.Type == gjson.True
	case "deleted_at", "deletedAt", "deletedDateTime", "deleteTime", "marked_for_deletion_at", "marked_for_deletion_on":
		return value.Str != "" && !strings.HasPrefix(value.Str, "0001-") // Go's zero time stands for never
	}
	return false
}

// Field returns the first of an object's fields that has one of the names, in any case.
func Field(object gjson.Result, names ...string) gjson.Result {
	for key, value := range object.ForEach {
		if value.Type != gjson.Null && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(key.Str, name) }) {
			return value
		}
	}
	return gjson.Result{}
}

// Answer says what became of a request, by its status alone.
func Answer(response *trace.Response) cloud.Answer {
	switch status := response.Status; {
	case status >= 200 && status < 300:
		return cloud.OK
	case status == 404 || status == 410:
		return cloud.NotFound
	case status >= 400:
		return cloud.Refused
	}
	return cloud.NoAnswer
}

func progressOf(word string) cloud.Progress {
	switch string(fold(word)) {
	case "succeeded", "success", "successful", "completed", "complete", "done", "finished":
		return cloud.Succeeded
	case "failed", "failure", "error", "canceled", "cancelled":
		return cloud.Failed
	}
	return cloud.Running
}

// StateOf reads a resource's own word for its state. Most words say nothing of a delete, and mean Live.
func StateOf(word string) cloud.State {
	switch string(fold(word)) {
	case "deleted", "removed", "terminated", "destroyed", "archived":
		return cloud.Gone
	case "softdeleted", "pendingreclamation", "trashed", "scheduledfordeletion", "deletionscheduled", "markedfordeletion", "deleterequested":
		return cloud.SoftDeleted
	case "deleting", "removing", "terminating", "destroying", "dropping", "deprovisioning", "deleteinprogress",
		"deletepending", "pendingdelete", "pendingdeletion", "pendingremoval":
		return cloud.Deleting
	case "deletefailed", "deletionfailed", "deletingfailed", "faileddelete", "faileddeletion", "deleteerror", "errordeleting":
		return cloud.DeleteFailed
	}
	return cloud.Live
}

// SaysNotFound takes only the codes that are about the resource or its container, and not its API version, say.
func SaysNotFound(code string) bool {
	switch string(fold(code)) {
	case "notfound", "resourcenotfound", "parentresourcenotfound", "resourcegroupnotfound":
		return true
	}
	return false
}

// fold removes case and separators. A switch on its result allocates nothing.
func fold(word string) []byte {
	folded := make([]byte, 0, 32)
	for _, c := range []byte(word) {
		if c != '_' && c != '-' && c != ' ' {
			folded = append(folded, lowerByte(c))
		}
	}
	return folded
}
