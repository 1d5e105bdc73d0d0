package httpapi

import (
	"cmp"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// An Exchange has its URL and its answer taken apart, once.
type Exchange struct {
	*trace.Exchange
	// Method is the request's, unless a cloud knows that the request stands for another, as a POST that deletes does.
	Method string
	// Path is a CleanPath, and LowerPath its LowerASCII.
	Host, Path, LowerPath, Query string
	Document                     Document
}

// Read takes an exchange apart.
func Read(x *trace.Exchange) Exchange {
	host, rawPath, query := trace.SplitURL(x.Request.URL)
	clean := CleanPath(rawPath)
	return Exchange{
		Exchange: x, Method: x.Request.Method, Host: host, Path: clean, LowerPath: LowerASCII(clean), Query: query,
		Document: DocumentOf(JSON(x.Response.Body)),
	}
}

// Call returns the exchange as a call with those events.
func (x *Exchange) Call(api cloud.API, target string, events []cloud.Event) cloud.Call {
	return cloud.Call{API: api, Operation: x.Request.Method, Target: target, RequestID: RequestID(&x.Response), Events: events}
}

// Event reads the exchange by the conventions of REST, as a request on the resource.
func (x *Exchange) Event(resource cloud.Resource) cloud.Event {
	status := x.Response.Status
	e := cloud.Event{Action: cloud.Update, Resource: resource, Answer: Answer(&x.Response)}
	switch e.Answer {
	case cloud.OK:
		e.Links = links(&x.Response)
	case cloud.Refused:
		e.Problem = ProblemOf(x.reasons(), status)
		if status == http.StatusBadRequest && SaysNotFound(e.Problem.Code) {
			e.Answer, e.Problem = cloud.NotFound, nil
		}
	}
	switch x.Method {
	case http.MethodDelete:
		e.Action = cloud.Delete
		if e.Answer == cloud.OK {
			e.Progress = cloud.Succeeded
			if status == http.StatusAccepted || e.Links != nil {
				e.Progress = cloud.Running
			}
		}
	case http.MethodGet, http.MethodHead:
		e.Action, e.Polls = cloud.Read, pollKey(x.LowerPath, x.Query)
		x.setProgress(&e)
		x.setState(&e)
	case http.MethodPut:
		e.Action = cloud.Create
	}
	if e.Answer == cloud.NotFound && (e.Action == cloud.Read || e.Action == cloud.Delete) {
		e.State = cloud.Gone
	}
	if e.Answer == cloud.Refused || e.Progress == cloud.Failed {
		x.completeProblem(&e)
	}
	return e
}

func (x *Exchange) completeProblem(e *cloud.Event) {
	if e.Problem == nil {
		e.Problem = ProblemOf(x.reasons(), x.Response.Status)
	}
	FitCause(e)
	if e.Action == cloud.Delete && e.Problem.Cause == cloud.Rejected && x.Response.Header.Get("Retry-After") != "" {
		e.Problem.Cause = cloud.Busy
	}
	if e.Problem.Code == "" && x.Document.Root.Exists() {
		e.Anomaly |= cloud.NoReason
	}
}

// setProgress reads the answer as that of an operation URL. A status field decides. Without one, the HTTP
// status does, as it would for a Location link.
func (x *Exchange) setProgress(e *cloud.Event) {
	switch word := x.Document.Status; {
	case word != "" && (e.Answer == cloud.OK || progressOf(word) == cloud.Failed):
		e.Progress = progressOf(word)
		return
	case e.Answer == cloud.OK && x.Response.Status == http.StatusAccepted:
		e.Progress = cloud.Running
	case e.Answer == cloud.OK:
		e.Progress = cloud.Succeeded
	case e.Answer == cloud.Refused:
		e.Progress = cloud.Failed
	}
	e.Anomaly |= cloud.NoStatus
}

// reasons also takes a line of plain text for the message.
func (x *Exchange) reasons() []Reason {
	const longestLine = 400
	text := strings.TrimSpace(x.Response.Body.Text)
	isLine := text != "" && len(text) <= longestLine && !strings.ContainsAny(text, "<{\n") && utf8.ValidString(text)
	if isLine && !x.Document.Root.Exists() && x.Response.Body.Whole() {
		return []Reason{{Message: text}}
	}
	return Reasons(x.Document.Root)
}

func (x *Exchange) setState(e *cloud.Event) {
	document := &x.Document
	e.Word = cmp.Or(document.Status, document.State)
	switch {
	case e.Answer != cloud.OK:
	case x.Response.Status == http.StatusAccepted:
		e.State = cloud.Deleting
	case x.Response.Status != http.StatusOK:
	case x.Method == http.MethodHead:
		e.State = cloud.Live
	case x.Response.Body.Empty():
		e.State = cloud.Live
		e.Anomaly |= cloud.EmptyBody
	case !document.Root.Exists():
		e.Anomaly &^= cloud.NoStatus // a body that cannot be read may well have had one
		e.Progress = cloud.NoProgress
	case document.Tombstone:
		e.State = cloud.Gone
	case document.Root.IsObject() && !document.Items.Exists():
		e.State = StateOf(document.Status)
		if e.State == cloud.Live && document.State != "" {
			e.State, e.Word = StateOf(document.State), document.State
		}
	}
}

// Touches returns the writes that a POST or PUT can make beyond its own URL: an action such as
// /items/7/restore changes the item, and may bring it back.
func Touches(e cloud.Event) []cloud.Event {
	if e.Action != cloud.Update && e.Action != cloud.Create {
		return []cloud.Event{e}
	}
	return []cloud.Event{e, {Action: cloud.Update, Answer: e.Answer, Problem: e.Problem, Resource: cloud.Resource{Key: e.Resource.Parent}}}
}
