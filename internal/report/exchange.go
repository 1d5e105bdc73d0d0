package report

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/internal/pretty"
	"github.com/deletetrace/deletetrace/internal/timeline"
	"github.com/deletetrace/deletetrace/trace"
)

// maxEvidence is the most exchanges shown in full for one delete's findings.
const maxEvidence = 8

// A transcript is an exchange as people read it. The HAR holds what it leaves out for length.
type transcript struct {
	Number            int
	Time, Headline    string
	Request, Response string
}

func (r *Report) transcript(number, bodyLimit int) transcript {
	e, call := r.exchange(number), r.result.Calls[number-1]
	t := transcript{
		Number:   number,
		Time:     utc(e.Start),
		Headline: clip(call.Operation+" "+call.Target, 200) + " → " + timeline.Answer(call, ""),
		Request:  messageText(e.Request.Method+" "+e.Request.URL, e.Request.Header, e.Request.Body, bodyLimit),
		Response: "(" + timeline.Answer(call, "") + ")",
	}
	if e.Probe {
		t.Headline += " (probe sent by deletetrace)"
	}
	if status := e.Response.Status; status != 0 {
		t.Response = messageText(fmt.Sprint(status, " ", http.StatusText(status)), e.Response.Header, e.Response.Body, bodyLimit)
		if e.Response.Body.Empty() {
			t.Response += "\n\n(" + pretty.Loss(e.Response.Body) + ")"
		}
	}
	if e.Error != "" {
		t.Response += "\n\n(" + clip(e.Error, 500) + ")"
	}
	return t
}

func messageText(firstLine string, header trace.Header, body trace.Body, bodyLimit int) string {
	var head strings.Builder
	head.WriteString(clip(firstLine, 2000))
	for _, field := range header {
		head.WriteString("\n" + clip(field.Name+": "+field.Value, 1000))
	}
	text := shorten(head.String(), 6000)
	if body.Text != "" {
		laidOut, _ := pretty.Body(header, body)
		text += "\n\n" + clipLines(laidOut, bodyLimit)
		if len(laidOut) > bodyLimit {
			text += "\n\n(shortened here; the report's HAR holds the rest)"
		}
	}
	if body.Loss != trace.NoLoss {
		text += "\n\n(" + pretty.Loss(body) + ")"
	}
	return text
}

// decisive returns the numbers of the exchanges that prove the findings, and of the delete itself.
func decisive(s *analyze.Sequence) []int {
	var numbers []int
	add := func(more ...int) {
		for _, n := range more {
			if n > 0 && len(numbers) < maxEvidence && !slices.Contains(numbers, n) {
				numbers = append(numbers, n)
			}
		}
	}
	if len(s.Steps) > 0 {
		add(s.Steps[0].Exchange)
	}
	for _, finding := range s.Findings {
		add(finding.Offending)
	}
	for _, finding := range s.Findings {
		add(finding.Evidence...)
	}
	if len(s.Findings) == 0 && len(s.Steps) > 0 {
		add(s.Steps[len(s.Steps)-1].Exchange)
	}
	slices.Sort(numbers)
	return numbers
}

// A receipt holds what a service's support needs to find an exchange in its own logs.
type receipt struct {
	Number                         int
	Time, RequestID, CorrelationID string
}

func (r *Report) receipts(s *analyze.Sequence) (all []receipt) {
	for _, number := range decisive(s) {
		e := r.exchange(number)
		request := cmp.Or(headerOf(e, "X-Ms-Request-Id", "X-Amzn-Requestid", "X-Amz-Request-Id", "X-Request-Id", "Request-Id", "X-Clv-Request-Id"), idInBody(e.Response.Body.Text))
		correlation := headerOf(e, "X-Ms-Correlation-Request-Id", "Transaction-Id", "X-Correlation-Id", "X-Amz-Id-2", "Client-Request-Id")
		if request != "" || correlation != "" {
			all = append(all, receipt{number, utc(e.Start), clip(request, 120), clip(correlation, 120)})
		}
	}
	return all
}

// headerOf returns the first of the named fields that the response has, or else the request.
func headerOf(e *trace.Exchange, names ...string) string {
	for _, header := range [...]trace.Header{e.Response.Header, e.Request.Header} {
		for _, name := range names {
			if value := header.Get(name); value != "" && value != trace.Mask {
				return value
			}
		}
	}
	return ""
}

// idInBody finds the request id where AWS's XML services and IBM's errors put it.
func idInBody(body string) string {
	for _, tag := range [...]string{"<RequestID>", "<RequestId>", "<requestId>"} {
		if _, rest, found := strings.Cut(body, tag); found {
			id, _, _ := strings.Cut(rest, "<")
			return id
		}
	}
	return cmp.Or(gjson.Get(body, "trace").Str, gjson.Get(body, "incidentID").Str)
}

// region falls back on the resource's own word, since ARM's URLs name none.
func (r *Report) region(s *analyze.Sequence) string {
	if s.API.Region != "" || !s.API.ARM {
		return s.API.Region
	}
	for _, step := range s.Steps[:min(len(s.Steps), 20)] {
		e := r.exchange(step.Exchange)
		if location := gjson.Get(e.Response.Body.Text, "location").Str; location != "" && location != trace.Mask {
			return location
		}
		if _, rest, found := strings.Cut(headerOf(e, "Azure-AsyncOperation", "Location"), "/locations/"); found {
			region, _, _ := strings.Cut(rest, "/")
			return region
		}
	}
	return ""
}
