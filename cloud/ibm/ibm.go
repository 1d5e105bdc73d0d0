// Package ibm is all that is known of IBM Cloud: resource groups, the Resource Controller, VPC, clusters, IAM,
// Key Protect, databases and classic infrastructure. Its other APIs are read as plain REST.
package ibm

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// translate is Cloud.Translate.
func translate(raw *trace.Exchange) (cloud.Call, bool) {
	host, path, query := trace.SplitURL(raw.Request.URL)
	switch {
	case isStorageHost(host): // it speaks S3
		return aws.ObjectStorage(raw, cloud.API{Cloud: Name, Contract: &contract, Service: "cos"})
	case cloud.Under(cloud.HostName(host), "softlayer.com") && strings.Contains(raw.Request.URL, "/rest/"):
		return softLayerCall(raw), true
	}
	removed := removedPath(raw, path)
	if removed != "" {
		path, query = removed, ""
	}
	target, ok := parseTarget(host, path, query)
	if !ok {
		return cloud.Call{}, false
	}
	x := httpapi.Read(raw)
	if removed != "" {
		x.Method = http.MethodDelete
	}
	call := x.Call(target.api, target.resource.Short, events(&x, &target))
	call.Operation = x.Method
	return call, true
}

func events(x *httpapi.Exchange, target *target) []cloud.Event {
	document := &x.Document
	if x.Response.Status < http.StatusBadRequest {
		unwrap(document, target)
	}
	e := x.Event(target.resource)
	explain(e.Problem, &e.Resource)
	if instance := x.Request.Header.Get("Bluemix-Instance"); instance != "" && instance != trace.Mask {
		e.Resource.Details = []cloud.Detail{{Name: "instance", Value: instance}}
	}
	if group := x.Request.Header.Get("X-Auth-Resource-Group"); group != "" && target.collection == "clusters" {
		e.Resource.Parent = group
	}
	showsOne := document.Root.IsObject() && !document.Items.Exists() && (!document.Tombstone || target.api.Service == kms)
	switch {
	case e.Action == cloud.Delete:
		readDelete(&e, document, target)
		return []cloud.Event{e}
	case e.Action == cloud.Read && (e.Answer == cloud.Refused || target.collection == "tasks"):
		return []cloud.Event{e}
	case e.Action == cloud.Read && target.id == "":
		return listEvents(e, document, target)
	case e.Action == cloud.Read && e.Answer == cloud.OK && showsOne:
		return describe(e, document.Root, target)
	case x.Method == http.MethodPost && target.id == "" && e.Answer == cloud.OK && document.Root.Get("id").Str != "":
		e.Action, e.Resource = cloud.Create, target.member(document.Root.Get("id").Str)
		return describe(e, document.Root, target)
	case target.collection == "reclamations" && strings.HasSuffix(target.resource.Name, "/restore"):
		return []cloud.Event{{Action: cloud.Deploy, Answer: e.Answer}}
	}
	return httpapi.Touches(e)
}

// removals holds the POSTs with which the clusters' API deletes, and the path that the fields of their bodies make.
var removals = map[string][]string{
	"removeController": {"locations", "controller"},
	"removeWorkerPool": {"clusters", "cluster", "workerpools", "workerpool"},
	"removeWorker":     {"clusters", "cluster", "workers", "workerID"},
	"removeHost":       {"locations", "controller", "hosts", "hostID"},
}

// removedPath returns the path of the DELETE that such a POST stands for, or "".
func removedPath(x *trace.Exchange, path string) string {
	fields := removals[path[strings.LastIndexByte(path, '/')+1:]]
	if x.Request.Method != http.MethodPost || fields == nil {
		return ""
	}
	body, removed := httpapi.JSON(x.Request.Body), "/v1"
	for pair := range slices.Chunk(fields, 2) {
		removed += "/" + pair[0] + "/" + url.PathEscape(cmp.Or(body.Get(pair[1]).Str, trace.UnknownID))
	}
	return removed
}

// unwrap makes a document of the one key, or the task, that an answer holds.
func unwrap(document *httpapi.Document, target *target) {
	switch {
	case target.api.Service == kms && target.id != "" && document.Items.Get("#").Int() == 1:
		*document = httpapi.DocumentOf(document.Items.Get("0"))
	case target.api.Service == databases && document.Root.Get("task").IsObject():
		*document = httpapi.DocumentOf(document.Root.Get("task"))
	}
}

func readDelete(e *cloud.Event, document *httpapi.Document, target *target) {
	switch id := document.Root.Get("id").Str; {
	case e.Answer != cloud.OK:
	case target.api.Service == databases && id != "":
		e.Progress, e.Links = cloud.Running, []cloud.Link{{Key: strings.ToLower("/v5/ibm/tasks/" + id), ByStatus: true}}
	case target.api.Service == kms && target.collection == "keys" && e.Resource.Parent == "":
		e.State, e.Resource.Parent = cloud.SoftDeleted, ringKey(document.Root.Get("keyRingID").Str)
	}
	name := target.resource.Name
	if strings.HasSuffix(name, "/lock") || strings.HasSuffix(name, "/last_operation") || strings.Contains(name, "/tags") {
		e.Action, e.State = cloud.Update, cloud.Unknown
	}
	// These answer 204 and then work in the background.
	if e.Answer == cloud.OK && (target.api.Service == vpc || target.api.Service == containers || target.collection == "resource_instances") {
		e.Progress = cloud.Running
	}
}
