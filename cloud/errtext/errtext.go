// Package errtext reads what the error texts of all clouds have in common: what the client was doing and to
// what, Terraform's waiters, failures to connect, a provider's own refusals, and HTTP answers as most SDKs
// quote them.
//
// A cloud calls Parse, corrects the fields that its own grammars know better, calls Failure, and then explains
// the event's problem as it would one from traffic.
package errtext

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// A Text is one error, taken apart. What it does not show is left zero.
type Text struct {
	// Flat is all of it on one line, without escapes or a leading "Error:".
	Flat string
	// escaped is Flat with its escapes, which a quoted body needs.
	escaped string
	// Head is the client's own words, before the answer or the wait that it quotes.
	Head string
	// Command is the command line that failed. Type is Pulumi's for the resource, such as "aws:ec2:Vpc".
	Command, Type string

	// Intent is what the client was doing. Action is what the call that failed did.
	Intent, Action cloud.Action
	// Noun and Name are the resource as Head tells it: `deleting S3 Bucket (logs)`, `deleting Subnet "a"`.
	Noun, Name string
	// NameIsGuess is set when Name is only what the service's message speaks of first.
	NameIsGuess bool

	// Operation is for a cloud to set, if it names its calls otherwise than by Method.
	Operation, Method, URL string
	Status                 int
	RequestID              string
	// Body is the JSON that it quotes, which may be cut.
	Body gjson.Result
	// Reasons are the service's error, outermost first.
	Reasons []httpapi.Reason
	// Failed is set when those come from an operation or a state, and not from a refusal.
	Failed bool

	// State is the last that a waiter saw.
	State    string
	TimedOut bool
	// Transport is why the client could not reach the service.
	Transport string
}

// maxText is far beyond what any error says before it repeats itself.
const maxText = 32 << 10

// Parse never fails: a text in no grammar has only Flat and Head.
func Parse(text string) *Text {
	t := Clean(text)
	t.Parse()
	return t
}

// Clean is the cheap first half of Parse, for a cloud that has yet to see whether the text is its own. It sets Flat,
// Command and Type.
func Clean(text string) *Text {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "")
	}
	t := &Text{}
	t.escaped = withoutRepeat(withoutLabel(oneLine(strings.ReplaceAll(t.cutContext(text), "↵", " "))))
	t.Flat = t.escaped
	if strings.Contains(t.escaped, `\`) {
		unescape := strings.NewReplacer(`\\\"`, `"`, `\"`, `"`, `\n`, " ", `\t`, " ", `\r`, " ", `\u0027`, "'", `\u003c`, "<", `\u003e`, ">")
		t.Flat = oneLine(unescape.Replace(t.escaped))
	}
	return t
}

// Parse completes a text from Clean.
func (t *Text) Parse() {
	t.Head = t.Flat
	if at := answerStart().FindStringIndex(t.Flat); at != nil {
		t.Head = t.Flat[:at[0]]
	}
	t.Body = firstJSON(t.escaped)
	if !t.Body.Exists() && t.Flat != t.escaped {
		t.Body = firstJSON(t.Flat)
	}
	if !t.Body.Exists() && jsonField().MatchString(t.Flat) {
		t.Body = firstJSON("{" + t.Flat)
	}
	t.readHead()
	t.readAnswer()
	t.readWait()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func withoutLabel(text string) string {
	for {
		before := text
		for _, label := range [...]string{"Error:", "error:", "ERROR:", "[ERROR]", "* ", "> ", "```", "`"} {
			text = strings.TrimSpace(strings.TrimPrefix(text, label))
		}
		if len(text) > 1 && strings.Count(text, `"`)-strings.Count(text, `\"`) == 2 && text[0] == '"' && text[len(text)-1] == '"' {
			text = text[1 : len(text)-1] // as a log quotes it
		}
		if text == before {
			text = strings.TrimSpace(strings.TrimSuffix(text, "```"))
			if strings.Count(text, "`")%2 == 1 {
				text = strings.TrimSuffix(text, "`") // of Markdown's inline code
			}
			return text
		}
	}
}

// withoutRepeat drops the second copy of an error that is both a diagnostic's summary and its detail.
func withoutRepeat(text string) string {
	const opening = 24
	if len(text) < 2*opening {
		return text
	}
	at := strings.Index(text[opening:], text[:opening])
	if at < 0 {
		return text
	}
	switch first, second := strings.TrimSpace(text[:opening+at]), text[opening+at:]; {
	case strings.HasPrefix(second, first):
		return second
	case strings.HasPrefix(first, second):
		return first
	}
	return text
}

var masked = lazy.Compile(`(?i)\.\.\.|…|\*\*|xxx|yyy|[<{]|redacted`)

// IsMasked reports whether a person or a tool has hidden part of a name.
func IsMasked(name string) bool { return masked().MatchString(name) }

// Before returns the text up to the first of the markers.
func Before(text string, markers ...string) string {
	for _, marker := range markers {
		text, _, _ = strings.Cut(text, marker)
	}
	return strings.TrimSpace(text)
}

var answerStart = lazy.Compile(`operation error |An error occurred|unexpected (?:state|status)|timeout while |\b[Ss]tatus ?[Cc]ode\b|\bStatus=|RESPONSE \d|` +
	`\b[Cc]ode ?[=:]|\bMessage ?[=:]|\{ ?"|\b[A-Z]+[a-z]+(?:\.?[A-Z]+[a-z]+)+: |\b(?:Error|HTTP|status):? [45]\d\d\b|: [45]\d\d\b`)

var jsonStart = lazy.Compile(`\{ ?"[^"]{1,40}" ?:`)

// jsonField matches some lines that were copied from the middle of an object.
var jsonField = lazy.Compile(`^"\w+" ?: ?"`)

// firstJSON takes the first object, up to its end or that of the text.
func firstJSON(text string) gjson.Result {
	at := jsonStart().FindStringIndex(text)
	if at == nil {
		return gjson.Result{}
	}
	return gjson.Get("["+text[at[0]:], "0")
}

// Says sets the service's error, if a cloud's own grammar found one. What Body holds stays, as its inside.
func (t *Text) Says(code, message string) {
	if code == "" && message == "" {
		return
	}
	t.Reasons = append([]httpapi.Reason{{Code: code, Message: strings.TrimSpace(message)}}, httpapi.Reasons(t.Body)...)
}

// Called notes what the call that failed did. That tells the intent too, where the client's words do not.
func (t *Text) Called(action cloud.Action) {
	t.Action = action
	if action == cloud.Delete || action == cloud.Create {
		t.Intent = cmp.Or(t.Intent, action)
	}
}
