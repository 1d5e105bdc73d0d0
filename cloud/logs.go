package cloud

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/deletetrace/deletetrace/trace"
)

// Logs is the part of a Cloud that says how its clients log their traffic and print their errors. Every
// field is optional.
type Logs struct {
	// Formats are the ways of logging that only its clients have. Those of Terraform's plugin SDK, which any
	// provider can use, belong to the fallback cloud.
	Formats []*LogFormat
	// Fit is asked when a logged response, in any format, may answer several waiting requests. It returns a
	// positive number if the response shows that it answers this one, higher for better proof, a negative one
	// if it cannot answer it, and 0 if it does not tell or the request is another cloud's.
	Fit func(*trace.Request, *trace.Response) int
	// Mend is given every exchange of a log, whatever its cloud, and repairs what the log damaged in its own.
	// Key is the same on a call and its retries. It reports whether it had to name a resource trace.UnknownID.
	Mend func(x *trace.Exchange, key string) (unknown bool)
	// FullID is the attribute in a plan that says where a resource is, if its id does not.
	FullID string
	// FullIDDepth is how many blocks deep it lies.
	FullIDDepth int
	// Suits is asked when an error names no resource, and may be that of a destroy of one of its providers' types.
	// It returns a positive number if the wording is that type's own, a negative one if it cannot be, and else 0.
	Suits func(errorText, resourceType string) int
	// Tools are its command-line clients.
	Tools []Tool
}

// A Tool is a command-line client.
type Tool struct {
	// Name is its command.
	Name string
	// Marks are texts that only its errors hold, on their first line.
	Marks []string
}

// A LogFormat is one library's way to log HTTP. Only its own requests and responses are paired.
type LogFormat struct {
	// Starts and Ends are texts with one of which each line that Read takes starts or ends.
	Starts, Ends []string
	// Read is given such a line, without its time stamp and level. It must not keep the line.
	Read func(line []byte) (LogStatement, bool)
	// Fields is set instead, if the library logs structured entries.
	Fields *LogFields

	// BodyFit is set if a response's body is a statement of its own, which may come after other responses.
	// It returns a higher number for a likelier pair.
	BodyFit func(operation string, response *trace.Response, body string) int
	// RequestIDs are the headers that a response repeats from its request.
	RequestIDs []string
	// Masks are what the library puts in place of a secret.
	Masks []string
	// SameURL, if set, compares two URLs that the log may have printed differently.
	SameURL func(a, b string) bool
	// Unseen, if set, returns a stand-in for a request of which the log shows only the operation and region.
	// It has no header.
	Unseen func(operation, region string) trace.Request
	// NameUnseen gives a call with such a request a resource named trace.UnknownID, if it is a delete.
	NameUnseen func(*trace.Exchange) bool
	// StartUp, if set, reports whether a provider makes the call as it starts, and so before any delete.
	StartUp func(url, operation string) bool
}

// A LogStatement is what the first line of a statement says.
type LogStatement struct {
	Kind LogKind
	// Method and URL are those of the request that a response or an attempt belongs to, if the line gives them.
	Method, URL string
	// Operation is the same on a request and its response, as in trace.Exchange.
	Operation string
	// Rest is the end of the line, if the dump or the body starts there.
	Rest []byte
	// Elapsed is how long a response says that it took.
	Elapsed time.Duration
	// Status belongs to LogAttempt, Reason to LogFailure, and Exchange to LogExchange, where it is nil if the
	// line is damaged. The reader judges whether its bodies are whole, and its Error is the HTTP client's.
	Status   int
	Reason   string
	Exchange *trace.Exchange
}

// LogKind says what a statement holds.
type LogKind uint8

// The kinds of statement.
const (
	// LogOther is the library's own, and tells nothing.
	LogOther LogKind = iota
	// LogRequest and LogResponse are followed by a message in wire format.
	LogRequest
	LogResponse
	// LogBody is the body of an earlier response.
	LogBody
	// LogExchange holds a request and its response.
	LogExchange
	// LogAttempt says which call the next response with that status answers.
	LogAttempt
	// LogFailure says that the latest request for an operation got no response.
	LogFailure
)

// LogFields describes structured entries, which Terraform prints as key=value or as JSON.
type LogFields struct {
	// Request and Response are the entries' messages.
	Request, Response string
	// Key says what a field holds, and for a header also its name. Answers are cached.
	Key func(key string) (field LogField, header string)
	// Body undoes what the library did to a body. Judge says whether a text is all of a body of that size.
	Body func(logged LoggedBody, judge func(text string, size int) trace.Body) trace.Body
}

// LogField says what a field of a structured entry holds.
type LogField uint8

// The fields that matter.
const (
	FieldIgnored LogField = iota
	FieldMethod
	// FieldURL can be a path, if there is a Host header.
	FieldURL
	FieldStatus
	FieldHeader
	FieldBody
	// FieldSize is the body's length.
	FieldSize
	// FieldMilliseconds is how long a response took.
	FieldMilliseconds
	// FieldKey is the same on a request and its response.
	FieldKey
	FieldService
	FieldOperation
	FieldRegion
)

// A LoggedBody is a body as a structured entry shows it.
type LoggedBody struct {
	// Text can be empty although the entry has the field, which Present tells.
	Text    string
	Present bool
	// Size is the length that the entry states, or -1.
	Size int
	// Escaped is set if control characters stand as \x1f and the like.
	Escaped    bool
	IsResponse bool
	Header     trace.Header
	Operation  string
}

// Unescaped returns the text with its control characters as they were sent.
func (b LoggedBody) Unescaped() string {
	if !b.Escaped {
		return b.Text
	}
	var plain strings.Builder
	for text := b.Text; ; {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		if c, _, tail, err := strconv.UnquoteChar(text[len(before):], 0); err == nil && !unicode.IsPrint(c) {
			plain.WriteRune(c)
			text = tail
		} else {
			plain.WriteByte('\\')
			text = after
		}
	}
}
