// Package verdict holds what analysis concludes, as data for every view.
package verdict

import (
	"cmp"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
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

	// Resources are those that were destroyed, and those that bear on that. Relations join them.
	Resources []*Resource
	Relations []Relation
	// Left is all that is still there after the run: the failed first, and then in the order of the run.
	Left []Left
	// SlowestPath is the chain of destroys, each waiting for the one before, that decided the run's length.
	SlowestPath []*Sequence
}

// A Call is the outline of one exchange. Its headers and bodies are fetched again by ID.
type Call struct {
	*Label
	// Start and End are offsets from Result.Began. They are 0 without a clock.
	Start, End time.Duration
	// Number is its place in Result.Calls, from 1, and ID the trace.Exchange's.
	Number, ID int32
}

// A Label is what calls of one kind, to one target and with one answer, have in common.
type Label struct {
	API          cloud.API
	Method, Host string
	// Operation is the method, or a name such as "ec2 DetachInternetGateway".
	Operation string
	// Target is a few words for what the request addressed.
	Target string
	// ResourceType is as in trace.Exchange.
	ResourceType string
	Failure      trace.Failure
	// Status is 0 when no response came.
	Status           int16
	Probe, Uncertain bool
	// Index is its place among the distinct labels of the run.
	Index int32
}

// A Sequence is one resource's destroy with every call made for it, up to its re-creation. Every address
// that the client began to destroy has one.
type Sequence struct {
	// Key is the same for this destroy in every run of one configuration: its unit and address, or else the
	// kind of resource. Several sequences of a run can share it.
	Key string
	API cloud.API
	// Resource is the whole id, and Short a few words of it.
	Resource, Short string
	// Address is Terraform's, if known.
	Address string
	// Target is what was to be deleted. It is never nil.
	Target *Resource
	// Client is what the client said of this destroy.
	Client ClientStatus
	// Contents counts the items if this stands for all the contents of a container, and is else 0.
	Contents int
	Outcome  Outcome
	// Problem is the refusal, failure or hold that nothing has overtaken, or nil.
	Problem *cloud.Problem
	// Scheduled is set when the resource is gone, and can still be restored.
	Scheduled bool
	// InProgress is set when the recorder is still running and this delete has not ended.
	InProgress bool
	// Start and End are the offsets at which the destroy began and ended, the client's own waiting included.
	// Settled is that of the answer which settled the outcome, and is End if there was none.
	Start, End, Settled time.Duration
	// Steps are in order of start. There are none when nothing was sent, or the input holds no traffic.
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

// ClientStatus is what a client said of one destroy.
type ClientStatus struct {
	// Unit is as in trace.TerraformEvent.
	Unit string
	// Started and Completed say that it announced the destroy, and called it complete.
	Started, Completed         bool
	Deposed, Replaced, Removed bool
	// Failed is why the destroy failed, if it did, and Error the client's own text.
	Failed trace.TerraformReason
	Error  string
}

// Title is the name by which the user knows the resource best.
func (s *Sequence) Title() string { return cmp.Or(s.Address, s.Short) }

// Kind is the resource's type in its cloud, or "" if nothing shows it.
func (s *Sequence) Kind() string {
	if s.Target == nil {
		return ""
	}
	return s.Target.Kind
}

// EndedWell reports whether neither the cloud nor the client says that the destroy failed.
func (s *Sequence) EndedWell() bool {
	return (s.Outcome == Gone || s.Outcome == Unverified) && s.Client.Failed == ""
}

// InUnit names something together with the unit that it belongs to, if any.
func InUnit(unit, name string) string {
	if unit == "" {
		return name
	}
	return "[" + unit + "] " + name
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
	// RoleWrite is any other change made for the destroy, such as a detach or a drain.
	RoleWrite Role = "write"
	// RoleBlocker is a probe's look at what is in the way.
	RoleBlocker Role = "blocker"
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
