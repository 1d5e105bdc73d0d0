// Package aws translates AWS calls into events. Nearly all of it follows the table in
// cloud/aws/awsapi; the few calls that the table cannot describe have code of their own here.
package aws

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// Translate is Cloud.Translate.
func Translate(x *trace.Exchange) (cloud.Call, bool) {
	call := awsapi.Recognize(x)
	if call == nil {
		return cloud.Call{}, false
	}
	api := cloud.API{Cloud: Name, Contract: &contract, Service: call.Service.Name, Version: call.Version, Region: call.Region}
	return translate(x, call, api), true
}

// ObjectStorage translates a call to another cloud's S3-compatible storage, whatever its host or
// signature. The api's cloud and service take the place of "aws" and "s3" in keys, kinds and operations.
func ObjectStorage(x *trace.Exchange, api cloud.API) (cloud.Call, bool) {
	call := awsapi.RecognizeS3(x)
	if call == nil {
		return cloud.Call{}, false
	}
	return translate(x, call, api), true
}

// A translator holds one call while its events are made.
type translator struct {
	*awsapi.Call
	x     *trace.Exchange
	api   cloud.API
	space namespace
	// err is nil when the call succeeded or has no answer.
	err *awsapi.Error
	// lastRefusal serves all the items of a batch.
	lastRefusal *refusal
}

func translate(x *trace.Exchange, call *awsapi.Call, api cloud.API) cloud.Call {
	defer call.Release()
	t := translator{Call: call, x: x, api: api, space: namespaceOf(api.Cloud, call), err: call.Err()}
	result := cloud.Call{API: api, Operation: t.ownName(call.Op.FullName), RequestID: t.requestID()}
	if strings.EqualFold(call.Params().Get("DryRun"), "true") || t.err != nil && t.err.Code == "DryRunOperation" {
		return result
	}
	result.Events = t.withHolders(t.withRefusal(t.events()))
	for i := range result.Events {
		if e := &result.Events[i]; e.Action != cloud.Listed && e.Resource.Key != "" {
			result.Target = e.Resource.Short
			break
		}
	}
	return result
}

// ownName puts another cloud's service in the place of "s3", in the full name of an operation or a kind.
func (t *translator) ownName(fullName string) string {
	if t.api.Service == t.Service.Name {
		return fullName
	}
	return t.api.Service + strings.TrimPrefix(fullName, t.Service.Name)
}

func (t *translator) events() []cloud.Event {
	if events, special := t.specialEvents(); special {
		return events
	}
	switch op := t.Op; {
	case op.Verb == cloud.Delete:
		return t.follow(t.deletes())
	case op.Verb == cloud.Read && op.Kind == nil:
		return nil
	case op.Verb == cloud.Read && op.Many:
		return t.readMany()
	case op.Verb == cloud.Read:
		return t.readOne()
	case op.Verb == cloud.Update:
		return t.updates()
	}
	return t.creates()
}

func (t *translator) specialEvents() (events []cloud.Event, special bool) {
	if f, ok := followed[t.Service.Name]; ok && f.poll == t.Op.Name {
		return t.poll(f), true
	}
	switch t.Service.Name {
	case "s3":
		return t.s3Events()
	case "route53":
		return t.recordEvents()
	case "dynamodb":
		return nil, t.isStateLock()
	}
	if t.Op.FullName == "cloudformation DescribeStackEvents" {
		return t.stackEvents(), true
	}
	return nil, false
}

func (t *translator) requestID() string {
	if id := httpapi.RequestID(&t.x.Response); id != "" || t.err == nil {
		return id
	}
	return t.Result().Get("RequestID")
}

// succeeded reports whether the service answered, and with no error.
func (t *translator) succeeded() bool { return t.err == nil && t.x.Response.Status != 0 }

// answered starts an event with what became of the call as a whole.
func (t *translator) answered(action cloud.Action, resource cloud.Resource) cloud.Event {
	e := cloud.Event{Action: action, Resource: resource}
	switch {
	case t.err != nil:
		t.refuse(&e, *t.err, t.x.Response.Status)
	case t.succeeded():
		e.Answer = cloud.OK
	}
	return e
}
