package azure

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

const graphService = "Microsoft Graph"

// dataPlaneResource names what a clean path addresses in Key Vault, Storage, Graph or the like.
func dataPlaneResource(host, urlPath, selector string) (cloud.API, cloud.Resource) {
	api := cloud.API{Cloud: Name, Contract: &dataContract}
	_, api.Service, _ = strings.Cut(host, ".")
	resource := httpapi.Resource(host, host, urlPath, selector)
	resource.IDs = append(resource.IDs, resource.Name)
	switch service := storageService(host); {
	case planeOf(host) == graphPlane: // the same object answers under /v1.0 and /beta
		api.Version, urlPath, _ = strings.Cut(strings.TrimPrefix(urlPath, "/"), "/")
		versionless := httpapi.Resource(host, host, "/"+urlPath, selector)
		api.Service, resource.Key, resource.Parent = graphService, versionless.Key, versionless.Parent
		resource.IDs = append(resource.IDs, "/"+urlPath)
	case (service == "blob" || service == "dfs" || service == "file") && strings.Count(urlPath, "/") > 1:
		container, _, _ := strings.Cut(urlPath[1:], "/")
		resource.Kind, resource.Parent, resource.Content = service, host+"/"+container, true
	default: // Search and Tables spell a member as indexes('name')
		if collection, name, ok := strings.Cut(strings.TrimSuffix(resource.IDs[0], "')"), "('"); ok && !strings.Contains(name, "'") {
			resource.Kind, resource.IDs = collection, append(resource.IDs, name)
		}
	}
	return api, resource
}

// dataPlaneCall reads those as plain REST. ARM's contract does not bind them.
func dataPlaneCall(x *httpapi.Exchange, version string) cloud.Call {
	storage, selector := storageService(x.Host) != "", httpapi.Selector(x.Query)
	if storage && x.Method != http.MethodPut && selector == "?comp=metadata" {
		selector = "" // the only way to read a queue
	}
	api, resource := dataPlaneResource(x.Host, x.Path, selector)
	api.Version = cmp.Or(api.Version, version)
	if storage && x.Response.Status < http.StatusBadRequest {
		x.Document = httpapi.Document{} // the body is the user's own data
	}
	e := x.Event(resource)
	if storage && e.Action == cloud.Read && x.Response.Status == http.StatusOK {
		e.State = cloud.Live
	}
	if e.Problem != nil {
		if storage {
			readStorageError(e.Problem, &x.Response)
		}
		explain(&e, nil, id{}, x.Host)
	}
	e.Anomaly &^= cloud.EmptyBody

	events := httpapi.Touches(e)
	if action := path.Base(x.Path); x.Method == http.MethodPost && (action == "recover" || action == "restore") {
		events = append(events, cloud.Event{Action: cloud.Deploy, Answer: e.Answer})
	}
	return x.Call(api, resource.Short, events)
}

// readStorageError adds what Storage's XML says to the code in its header.
func readStorageError(problem *cloud.Problem, response *trace.Response) {
	reason := httpapi.XMLReason(response.Body.Text)
	problem.Code = cmp.Or(response.Header.Get("x-ms-error-code"), reason.Code, problem.Code)
	problem.Message = cmp.Or(errtext.Before(reason.Message, "RequestId:"), problem.Message)
	problem.Cause = httpapi.CauseOf(problem, response.Status)
}
