package cloud

// A Problem is an error from the service.
type Problem struct {
	Cause Cause
	// Code and Message are the innermost that the error holds. Analysis removes credentials from them.
	Code, Message string
	// Explanation is a sentence of our own on what this error means, where the message leaves that out.
	Explanation string

	// Blockers are the other resources that the error names. Analysis leaves out the target and its
	// containers, which a cloud cannot know in a poll. For a lock, they are the locked scopes, and the
	// target may come before them.
	Blockers []Mention
	// BlockerKinds are the Resource.Kind values that the error's wording points at, likeliest first. Give
	// them only where the message says what sort of thing is in the way, not for all that could be.
	BlockerKinds []string
	// Needs are the keys of what the call depended on and may have lacked. See Resource.Enables.
	Needs []string
	// Finalizers are the names of those that hold the resource, when the Cause is Finalizer.
	Finalizers []string
	// ClearsItself is set when the service is known to remove the obstacle in time, and the user cannot.
	ClearsItself bool
}

// A Mention is a resource that an error names.
type Mention struct {
	// Name is as the user should see it.
	Name string
	// Keys are the keys under which the run may know it, or the resource that it is part of, best first.
	Keys []string
	// Managed is set when it looks like something that a service made on behalf of another resource.
	Managed bool
	// ByID is set when Name is a bare id and so also means a resource of the run whose own id ends in it.
	ByID bool
}

// Cause classifies a Problem, by its code, then its wording, then its HTTP status.
type Cause uint8

// The causes.
const (
	// Rejected is a client error that fits no other cause.
	Rejected Cause = iota
	// InUse means that another resource depends on this one.
	InUse
	// NotEmpty means that the resource's own contents are in the way.
	NotEmpty
	// Locked is a lock or deletion protection.
	Locked
	// Reserved means that something soft-deleted, or deleted a moment ago, holds the name or the container.
	Reserved
	// Exists refuses a create because the name is taken.
	Exists
	// Busy means that another operation is running on the resource, and says to try again.
	Busy
	// Throttled is a rate limit.
	Throttled
	// Denied is a permission error, or a denial that does not say which kind it is.
	Denied
	// Unauthenticated means that the credentials are missing, wrong or expired.
	Unauthenticated
	// Policy means that a policy forbids the call, whatever the caller's permissions.
	Policy
	// Misconfigured means that something which the user set up makes the call fail, such as a final
	// snapshot's name that is taken, or a webhook that is down.
	Misconfigured
	// AlreadyDeleting refuses to delete what is already on its way out.
	AlreadyDeleting
	// Finalizer means that the resource is marked for deletion, and waits for finalizers.
	Finalizer
	// Unreachable means that the client could not get to the service.
	Unreachable
	// Internal is the service's own fault.
	Internal
)

// Blocks reports whether another resource, contents or a lock stood in the way.
func (c Cause) Blocks() bool {
	return c == InUse || c == NotEmpty || c == Reserved || c == Finalizer || c.Protects()
}

// Protects reports whether a lock, a protection or a policy stood in the way.
func (c Cause) Protects() bool { return c == Locked || c == Policy }

// Denies reports whether the caller lacked credentials or permission.
func (c Cause) Denies() bool { return c == Denied || c == Unauthenticated }

// CauseOfStatus is the cause of an error whose code and message say nothing more specific.
func CauseOfStatus(status int) Cause {
	switch {
	case status == 401 || status == 403:
		return Denied
	case status == 408:
		return Busy
	case status == 423:
		return Locked
	case status == 429:
		return Throttled
	case status >= 500:
		return Internal
	}
	return Rejected
}
