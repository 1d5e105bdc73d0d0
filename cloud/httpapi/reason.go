package httpapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/xmlscan"
	"github.com/deletetrace/deletetrace/trace"
)

// A Reason is one level of an error. Any of its fields can be empty.
type Reason struct {
	Code, Message string
	// Target is what the level says it is about.
	Target string
}

const maxReasons = 64

// Reasons flattens an error of any common shape, each level before those inside it. It reads a cut document
// as far as that goes.
func Reasons(document gjson.Result) []Reason { return appendReasons(nil, document, 0) }

func appendReasons(found []Reason, value gjson.Result, depth int) []Reason {
	const deepest = 12
	switch {
	case depth > deepest || len(found) >= maxReasons:
	case value.IsArray():
		value.ForEach(func(_, item gjson.Result) bool {
			found = appendReasons(found, item, depth+1)
			return len(found) < maxReasons
		})
	case value.IsObject():
		own, inner := readLevel(value, depth)
		if own != (Reason{}) {
			found = append(found, own)
		}
		found = append(found, inner...)
	case depth > 0 && value.Str != "" && value.Str != trace.Mask:
		found = append(found, Reason{Message: value.Str})
	}
	return found[:min(len(found), maxReasons)]
}

// readLevel returns what an object says itself, and what the errors inside it say.
func readLevel(object gjson.Result, depth int) (own Reason, inner []Reason) {
	var kind string
	enter := func(field gjson.Result) { inner = appendReasons(inner, field, depth+1) }
	for key, field := range object.ForEach {
		text := field.Str
		if text == trace.Mask {
			continue
		}
		switch string(fold(key.Str)) {
		case "code", "errorcode":
			if field.Num >= 1000 { // a smaller number only repeats the status
				text = field.Raw
			}
			own.Code = cmp.Or(own.Code, text)
		case "type":
			if name := text[strings.LastIndexByte(text, '#')+1:]; isCode(name) {
				kind = name
			}
		case "target":
			own.Target = text
		case "message", "errormessage", "errormsg", "msg":
			if field.IsObject() { // OData
				text = field.Get("value").Str
			}
			if text == "" {
				enter(field)
			}
			own.Message = cmp.Or(text, own.Message)
		case "description", "errordescription", "detail", "reason", "errorsummary":
			own.Message = cmp.Or(own.Message, text)
		case "details", "helpmessage", "base", "error", "errors", "odata.error", "innererror", "reasons", "errorentity", "errorcauses",
			"neutronerror", "conflictingrequest", "badrequest", "forbidden":
			enter(field)
		case "properties", "resources":
			enter(field.Get("error"))
			enter(field.Get("0.reasons"))
			own.Message = cmp.Or(own.Message, field.Get("0.errorMsg").Str)
		}
	}
	if strings.HasPrefix(own.Message, "{") { // another service's error, passed on whole
		if quoted := appendReasons(nil, gjson.Parse(own.Message), depth+1); len(quoted) > 0 {
			own.Message, inner = "", append(inner, quoted...)
		}
	}
	if code, message, ok := strings.Cut(own.Message, ": "); ok && own.Code == "" && isCode(code) {
		own.Code, own.Message = code, message
	}
	if own.Message != "" {
		own.Code = cmp.Or(own.Code, kind)
	}
	return own, inner
}

// isCode takes SubnetInUse, and not "Sender".
func isCode(text string) bool {
	return !strings.ContainsAny(text, "/ ") && len(Words(text)) > len(text)+1
}

// ProblemOf makes one problem of an error's levels. It takes the innermost level that tells a cause, or else the
// first with both a code and a message inside the outermost. What other levels add follows in its message.
func ProblemOf(reasons []Reason, status int) *cloud.Problem {
	if len(reasons) == 0 {
		return &cloud.Problem{Cause: cloud.CauseOfStatus(status)}
	}
	levels := make([]cloud.Problem, len(reasons))
	best, bestRank := 0, -1
	for i, reason := range reasons {
		level := &levels[i]
		level.Code, level.Message = reason.Code, reason.Message
		if i > 0 { // a level that gives only half takes the rest from the one before
			level.Code, level.Message = cmp.Or(level.Code, levels[i-1].Code), cmp.Or(level.Message, levels[i-1].Message)
		}
		level.Cause = CauseOf(level, status)
		rank := 0
		switch {
		case level.Cause.Protects():
			rank = 6
		case level.Cause != cloud.CauseOfStatus(status):
			rank = 4
		case level.Message != "":
			rank = 2
		}
		if i > 0 && reason.Code != "" && reason.Message != "" {
			rank++
		}
		if rank > bestRank || rank == bestRank && reason.Code != "" && (levels[best].Code == "" || reason.Message == "" && i == best+1) {
			best, bestRank = i, rank
		}
	}
	problem := levels[best]
	for _, reason := range slices.Concat(reasons[best+1:], reasons[:min(best, 1)]) {
		isWrapper := reason == reasons[0] && reasons[best].Code != "" && reasons[best].Message != ""
		if !isWrapper && len(problem.Message) < maxJoined && !strings.Contains(problem.Message, reason.Message) {
			problem.Message = joinSentences(problem.Message, reason.Message)
		}
	}
	return &problem
}

// maxJoined is the length beyond which a message takes on no further levels.
const maxJoined = 400

func joinSentences(first, second string) string {
	if first != "" && !strings.HasSuffix(first, ".") {
		first += "."
	}
	return strings.TrimSpace(first + " " + second)
}

// AllText joins what the levels say, for finding the resources that they name.
func AllText(reasons []Reason) string {
	var text strings.Builder
	for _, reason := range reasons {
		text.WriteString(reason.Message + "\n" + reason.Target + "\n")
	}
	return text.String()
}

// RequestID returns the id that a response gives its call, in one of the usual headers.
func RequestID(response *trace.Response) string {
	for _, name := range [...]string{"x-ms-request-id", "x-amzn-RequestId", "x-amz-request-id", "x-request-id", "request-id", "transaction-id", "correlation-id"} {
		if id := response.Header.Get(name); id != "" && id != trace.Mask {
			return id
		}
	}
	return ""
}

// XMLReason reads <Error><Code>…</Code><Message>…</Message></Error>, as object stores send it.
func XMLReason(body string) (reason Reason) {
	for s := xmlscan.New(body); s.Next(); {
		switch open := s.Open(); {
		case s.Kind != xmlscan.Text || len(open) != 2:
		case open[1] == "Code":
			reason.Code = s.Value()
		case open[1] == "Message":
			reason.Message = s.Value()
		}
	}
	return reason
}
