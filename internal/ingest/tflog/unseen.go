package tflog

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/internal/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// unknownID stands for an identifier that the text does not show.
const unknownID = "unknown"

const maxUnseen = 1000

// unseenAWSRequest stands in for a request of which only the operation is known.
func unseenAWSRequest(operation, region string) trace.Request {
	service, _, _ := strings.Cut(operation, "/")
	host := strings.ToLower(strings.ReplaceAll(service, " ", ""))
	if region != "" {
		host += "." + region
	}
	return trace.Request{Method: "POST", URL: "https://" + host + ".amazonaws.com/", Body: trace.Body{Loss: trace.Dropped}}
}

// unseenCalls holds back the AWS calls that an excerpt shows without their requests. A refused delete
// among them is what the excerpt was posted for, so it gets a resource named "unknown". That is safe
// only if no request of the same operation is shown, which could be the retry that got through.
type unseenCalls struct {
	held  []*trace.Exchange
	bytes int
	shown map[string]bool
}

// hold reports whether it has taken the exchange.
func (u *unseenCalls) hold(e *trace.Exchange) bool {
	switch {
	case e.Operation == "":
	case e.Request.Header == nil && len(u.held) < maxUnseen && u.bytes < maxTangleBytes:
		u.held, u.bytes = append(u.held, e), u.bytes+len(e.Response.Body.Text)
		return true
	case !u.shown[e.Operation] && len(u.shown) < maxUnseen:
		u.shown[strings.Clone(e.Operation)] = true
	}
	return false
}

// release returns the held exchanges, and whether any was given an unknown resource.
func (u *unseenCalls) release() (held []*trace.Exchange, named bool) {
	for _, e := range u.held {
		refused := func(other *trace.Exchange) bool {
			return other.Operation == e.Operation && other.Response.Status >= 400
		}
		if u.shown[e.Operation] || !slices.ContainsFunc(u.held, refused) {
			continue
		}
		if call := awsapi.Recognize(e); call != nil && call.Op.Verb == awsapi.Delete {
			var params []string
			for _, paths := range call.Op.Params {
				for _, path := range paths[:min(len(paths), 1)] {
					params = append(params, strings.ReplaceAll(path, "/", ".")+"="+unknownID)
				}
			}
			e.Request.URL += "?" + strings.Join(params, "&")
			named = true
		}
	}
	return u.held, named
}
