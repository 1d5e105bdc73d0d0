package cloud

// A Call is one exchange as its cloud understands it.
type Call struct {
	API API
	// Operation is the method for REST APIs that name none, else such as "ec2 DetachInternetGateway".
	Operation string
	// Target is a few words for what the request addresses, such as "experiments/demo".
	Target string
	// RequestID is the id that the service gave the call, as its clients quote it in their errors.
	RequestID string
	Events    []Event
}

// API says whom a call went to.
type API struct {
	Cloud Name
	// Contract binds the service. It is nil where none is known.
	Contract *Contract
	// Service is such as "Microsoft.Network" or "ec2". Version and Region may be empty.
	Service, Version, Region string
}

// An Event is what one exchange shows of one resource, operation or listing. It keeps three things apart:
// what became of the request (Answer), the state of the operation (Progress) and that of the resource (State).
type Event struct {
	Action   Action
	Answer   Answer
	Progress Progress
	State    State
	Anomaly  Anomaly
	// Word is the service's own term for the progress or state: "InProgress", "shutting-down".
	Word string

	Resource Resource
	// Problem is set when the request was refused, or the operation or resource reports failure. With State
	// Deleting and Answer OK, it says what the resource is waiting for, and is no failure.
	Problem *Problem

	// Links are the operations that this answer says can be polled.
	Links []Link
	// Polls is the Link.Key that this request follows, if an earlier answer announced it. A cloud that
	// cannot tell a poll from a read gives a Read with both Polls and Progress set; analysis decides.
	Polls string
	// Listing is set on a List event.
	Listing *Listing
}

// Action says what a request tried to do.
type Action uint8

// The actions.
const (
	// Delete removes the resource, or a relationship. A batch yields one for each item.
	Delete Action = iota + 1
	// Read asks for this resource by its identifier.
	Read
	// Listed is a resource that a listing holds, though the request did not name it.
	Listed
	// List is a whole answer to a listing. Each item is a Listed event of the same call.
	List
	// Poll asks how an operation is doing. It needs no Resource.
	Poll
	// Create makes or restores the resource, or may do so, as a PUT does.
	Create
	// Update is any other write to the resource.
	Update
	// Deploy may create resources that it does not name, as a template does.
	Deploy
)

// Answer says what became of a request, or of one item in a batch.
type Answer uint8

// The answers.
const (
	NoAnswer Answer = iota
	OK
	// NotFound means that the service says the resource, or its container, does not exist.
	NotFound
	// Refused is any other error. Problem says which.
	Refused
)

// Progress is the state of an operation. A Delete that was answered OK is Running where the service
// works in the background, and Succeeded where its answer means that the work is done.
type Progress uint8

// The states of an operation.
const (
	NoProgress Progress = iota
	Running
	Succeeded
	Failed
)

// State is the state of a resource.
type State uint8

// The states of a resource.
const (
	// Unknown is also what a cut body, a denied read or a filtered listing shows.
	Unknown State = iota
	Live
	Deleting
	// DeleteFailed is a resource that itself says that its delete, or its last operation, failed.
	DeleteFailed
	// Gone is not found, or a tombstone.
	Gone
	// SoftDeleted counts as gone, but can be restored and may still hold its name or its container.
	SoftDeleted
)

// Present reports whether the resource is known to be there.
func (s State) Present() bool { return s == Live || s == Deleting || s == DeleteFailed }

// Absent reports whether the resource is known to be gone, for good or not.
func (s State) Absent() bool { return s == Gone || s == SoftDeleted }

// Anomaly is a set of ways in which an answer strays from its usual shape.
type Anomaly uint8

// The anomalies.
const (
	// EmptyBody is a 200 with no content where a resource was expected.
	EmptyBody Anomaly = 1 << iota
	// NoStatus is an answer with no status field. It matters only if a status link led to it.
	NoStatus
	// NoReason is a failed operation that gives no error.
	NoReason
	// ItemFailed is one item's failure inside a successful answer.
	ItemFailed
	// BadURL is an error that faults the request's URL, and so is no operation's result.
	BadURL
	// NonTerminalEnd is a word such as "Deleted" or "Successful", which says that the work is over in a way
	// that the contract does not allow, so that a correct client goes on waiting.
	NonTerminalEnd
	// FailedAtAnything is a DeleteFailed state such as "ERROR", which does not say what failed, and may be old.
	FailedAtAnything
)

// A Link is an operation that can be polled.
type Link struct {
	// Key matches the Polls of the requests that follow it. It is empty if the link is unusable.
	Key string
	// URL is the link as it was sent, signature included, for probes. Analysis does not keep it.
	URL string
	// ByStatus is set when the body's status field tells the progress, and not the HTTP status.
	ByStatus bool
}

// A Listing describes which resources a List event would have included.
type Listing struct {
	// Collection matches one of Resource.Collections.
	Collection string
	// KeyPrefix narrows it to the resources whose Key starts so.
	KeyPrefix string
	// Complete is set when no page, filter or cut could hide a member, so that absence means gone.
	Complete bool
	// Continues is set on each page but the first.
	Continues bool
}
