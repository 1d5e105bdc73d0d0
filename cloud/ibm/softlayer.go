package ibm

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// softLayerCall reads classic infrastructure's /rest/v3/SERVICE[/ID][/METHOD].json, in which a GET can cancel.
func softLayerCall(raw *trace.Exchange) cloud.Call {
	x := httpapi.Read(raw)
	var segments [5]string
	copy(segments[:], strings.Split(strings.TrimSuffix(x.Path[1:], ".json"), "/"))
	service, id, method := strings.TrimPrefix(segments[2], "SoftLayer_"), segments[3], segments[4]
	if strings.Trim(id, "0123456789") != "" {
		id, method = "", id
	}
	name := strings.TrimSuffix(service+"/"+id, "/")
	resource := cloud.Resource{Key: "softlayer/" + name, Name: name, Short: name, Kind: "softlayer " + service, IDs: []string{id}}

	switch {
	case method == "deleteObject" || strings.HasPrefix(method, "cancel"):
		x.Method = http.MethodDelete
	case method != "" && method != "getObject" || id == "":
		x.Method = http.MethodPost
	}
	e := x.Event(resource)
	switch {
	case e.Problem != nil && e.Action != cloud.Update && strings.HasSuffix(e.Problem.Code, "NotFound"):
		e.Answer, e.State, e.Progress, e.Problem = cloud.NotFound, cloud.Gone, cloud.NoProgress, nil
	case e.Action == cloud.Delete && e.Answer == cloud.OK:
		e.Progress = cloud.Running // it is reclaimed later, often at the end of the month
	case e.Action == cloud.Read && e.Answer == cloud.OK:
		e.State = cloud.Unknown // and stays readable until then
	}
	explain(e.Problem, &e.Resource)
	call := x.Call(cloud.API{Cloud: Name, Contract: &contract, Service: "softlayer"}, name, nil)
	call.Operation = cmp.Or(method, call.Operation)
	if e.Action != cloud.Update || e.Problem != nil || !strings.HasPrefix(method, "get") {
		call.Events = []cloud.Event{e}
	}
	return call
}
