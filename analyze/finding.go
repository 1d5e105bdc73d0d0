package analyze

// A Finding is one thing that went wrong with a delete.
type Finding struct {
	// Rule is the rule's public name.
	Rule     string
	Severity Severity
	Fault    Fault
	// Summary says what happened, Expected what should have, and Advice what to do. Advice can have
	// several lines; an indented one is code to paste.
	Summary, Expected, Advice string
	// Clause is the published promise that was broken. It is zero where the finding is our own judgement.
	Clause Clause
	// Inferred is set when no message states the link to a related resource.
	Inferred bool
	// Evidence holds the numbers of the few decisive exchanges, ascending. Some can belong to a related
	// resource.
	Evidence []int
	// Offending is the one of them to look at first, or 0 if there is none, and Remark a few words to
	// show beside it, such as "should be 404".
	Offending int
	Remark    string
	Related   []Related
}

// A Clause is a published promise, in our words.
type Clause struct{ Text, URL string }

// Related is another resource that a finding involves.
type Related struct {
	// Resource is spelled as Sequence.Resource is.
	Resource string
	// Sequence is its delete, or nil if the run holds none.
	Sequence *Sequence
}

// Severity ranks findings.
type Severity uint8

// The severities, mildest first.
const (
	NoSeverity Severity = iota
	// Info is a deviation that did no visible harm.
	Info
	// Warning got through this time and can fail the next, or the evidence stops short.
	Warning
	// Error means that the delete, or the run because of it, did not end well.
	Error
)

func (s Severity) String() string { return [...]string{"none", "info", "warning", "error"}[s] }

// Fault says who can fix a finding.
type Fault string

// The faults.
const (
	Service Fault = "service"
	// Client is the provider or its SDK.
	Client        Fault = "client"
	Configuration Fault = "configuration"
	Undetermined  Fault = "undetermined"
)
