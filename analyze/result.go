// Package analyze rebuilds each delete of a run and says what went wrong and whose fault it is.
// It touches no file, network, clock or terminal.
package analyze

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/event"
	"github.com/deletetrace/deletetrace/trace"
)

// A Result is the verdict on one run. Its text comes from recorded traffic: credentials are removed
// from it, but whoever shows it must still escape it for the medium.
type Result struct {
	Run trace.Run
	// Began is when the first exchange started, and zero without a clock. All offsets count from it.
	Began    time.Time
	Duration time.Duration
	// Calls holds every exchange. Exchange number n, counted in order of start, is Calls[n-1].
	Calls []Call
	// Sequences are in order of their first delete.
	Sequences []*Sequence
	// Notes holds the run's notes and those of the analysis.
	Notes []string
	// Versions holds the run's versions and those found in User-Agent headers.
	Versions []trace.Version

	// seams are the numbers of the calls at which a cassette goes on from another sitting.
	seams []int
}

// A Call is the outline of one exchange. Its headers and bodies are fetched again by ID.
type Call struct {
	*Label
	// Start and End are offsets from Result.Began. They are 0 without a clock.
	Start, End time.Duration
	// ID is the trace.Exchange's.
	ID int32
	// Status is 0 when no response came.
	Status    int16
	Probe     bool
	Uncertain bool
}

// A Label is what calls of one kind to one target have in common.
type Label struct {
	API          event.API
	Method, Host string
	// Operation is the method, or a name such as "ec2 DetachInternetGateway".
	Operation string
	// Target is a few words for what the request addressed.
	Target  string
	Failure trace.Failure

	facts []*fact
}

// A Sequence is one resource's delete with its retries, polls and reads, up to its re-creation.
type Sequence struct {
	API event.API
	// Resource is the whole id, and Short a few words of it.
	Resource, Short string
	// Address is Terraform's, if known.
	Address string
	Outcome Outcome
	// InProgress is set when the recorder is still running and this delete has not ended.
	InProgress bool
	// Start and End are the offsets of the first delete and of the step that settled the outcome.
	Start, End time.Duration
	// Steps are in order of start. There are none when Terraform reported a delete that it never sent.
	Steps []Step
	// Findings are worst first.
	Findings []Finding
	// Context holds the numbers of other exchanges that the verdict rests on, such as earlier reads that
	// gave an alias or a reference. A report needs them to reach the same verdict.
	Context []int
	// Terraform holds the indexes in Run.Terraform of the events that the verdict rests on.
	Terraform []int
	// ProbeWouldSettle is set when recording with probes would have told more.
	ProbeWouldSettle bool
}

// Title is the name by which the user knows the resource best.
func (s *Sequence) Title() string {
	if s.Address != "" {
		return s.Address
	}
	return s.Short
}

// Severity is that of the worst finding, or NoSeverity.
func (s *Sequence) Severity() Severity {
	if len(s.Findings) == 0 {
		return NoSeverity
	}
	return s.Findings[0].Severity
}

// StepIndex returns the place in Steps of the exchange with that number, and whether it is among them.
func (s *Sequence) StepIndex(exchange int) (index int, found bool) {
	return slices.BinarySearchFunc(s.Steps, exchange, func(step Step, n int) int { return step.Exchange - n })
}

// A Step is one exchange's part in a sequence.
type Step struct {
	// Exchange is the exchange's number.
	Exchange int
	Role     Role
	// Phase is where the delete stood after this step.
	Phase Phase
	// Detail is what the answer said beyond its status: a state, an error code, "empty body".
	Detail string
}

// Role says what a step is to its sequence.
type Role string

// The roles.
const (
	RoleDelete Role = "delete"
	RolePoll   Role = "poll"
	RoleRead   Role = "read"
	RoleList   Role = "list"
	RoleCreate Role = "create"
)

// Phase is where a delete stands at one moment.
type Phase uint8

// The phases.
const (
	// Waiting is sent or accepted, and not yet reported done.
	Waiting Phase = iota
	// Refused is turned down or failed.
	Refused
	// Done is reported done, with nothing to confirm or contradict that.
	Done
	// Lingering is reported done or seen gone, and found again.
	Lingering
	// Absent is confirmed gone.
	Absent
)

// Outcome is how a delete ended.
type Outcome string

// The outcomes.
const (
	Gone        Outcome = "gone"
	Unverified  Outcome = "unverified"
	StillExists Outcome = "still-exists"
	Blocked     Outcome = "blocked"
	Failed      Outcome = "failed"
	Unfinished  Outcome = "unfinished"
)
