package kubernetes

import (
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// Helm keeps each revision of a release in a Secret. To uninstall, it lists them, marks the last as
// "uninstalling", deletes the chart's objects, waits for those, and deletes the Secrets even if its time ran out.
const (
	recordPrefix   = "sh.helm.release.v1."
	maxReleaseName = 53
	// helmVersion marks the owner reference that stands for an object's release.
	helmVersion = "helm.sh/v3"
)

// releaseOfRecord returns "demo" for "sh.helm.release.v1.demo.v2", and "" for any other name.
func releaseOfRecord(name string) string {
	rest, found := strings.CutPrefix(name, recordPrefix)
	if revision := strings.LastIndex(rest, ".v"); found && revision > 0 {
		return rest[:revision]
	}
	return ""
}

// release is the name of the Helm release that the object is part of, or "".
func (o *object) release() string {
	if owners := o.Metadata.Owners; len(owners) == 1 && owners[0].APIVersion == helmVersion {
		return owners[0].Name
	}
	return ""
}

func (r *translator) concernsRelease() bool {
	return (r.typeName == secrets || r.typeName == "configmaps") && r.releaseName() != ""
}

func (r *translator) releaseName() string {
	if selector := r.parameter("labelSelector"); selected(selector, "owner") == "helm" {
		return selected(selector, "name")
	}
	if r.x.Request.Method == http.MethodPost && r.body != nil {
		return releaseOfRecord(r.body.Metadata.Name)
	}
	return releaseOfRecord(r.name)
}

// releaseEvents reads a call on Helm's records as one on the release.
func (r *translator) releaseEvents() []cloud.Event {
	e := cloud.Event{Action: cloud.Update, Answer: r.answer, Problem: r.problem, Resource: releaseRef(r.releaseName()).resource()}
	switch method := r.x.Request.Method; {
	case method == http.MethodGet && r.name == "":
		e.Action = cloud.Read
		// With a further term, such as status=deployed, an empty list says nothing.
		if r.answer == cloud.OK && r.body != nil && r.body.isList() && strings.Count(r.parameter("labelSelector"), ",") == 1 {
			e.State, e.Word = stateOfRecords(r.body.Items)
		}
	case method == http.MethodPost:
		e.Action = cloud.Create
	case method == http.MethodPut && r.marksUninstalling():
		e.Action = cloud.Delete
		if r.answer == cloud.OK {
			e.Progress, e.State, e.Word = cloud.Running, cloud.Deleting, "uninstalling"
		}
	case r.answer != cloud.Refused:
		// An upgrade also deletes old revisions, so that a record which goes says nothing of the release.
		return nil
	}
	return []cloud.Event{e}
}

func (r *translator) marksUninstalling() bool {
	return slices.ContainsFunc([]*object{r.body, readBody(r.x.Request.Body, r.typeName)}, func(o *object) bool {
		return o != nil && o.Metadata.Labels.Status == "uninstalling"
	})
}

func stateOfRecords(records []object) (cloud.State, string) {
	state, word := cloud.Gone, "no revisions"
	for _, record := range records {
		switch status := record.Metadata.Labels.Status; status {
		case "uninstalling":
			return cloud.Deleting, status
		case "superseded", "uninstalled":
		default:
			state, word = cloud.Live, status
		}
	}
	if state == cloud.Gone && len(records) > 0 {
		word = "uninstalled"
	}
	return state, word
}
