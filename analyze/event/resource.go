package event

// A Resource is what one event knows of a resource's identity and ties.
//
// Keys are compared byte for byte, so a dialect folds case where its cloud does. An identifier that is
// unique across services (an ARM id, an ARN, a CRN, "sg-0a1b") serves as a key as it stands, so that
// whoever mentions it need not know its kind.
type Resource struct {
	Key string
	// Aliases are other keys of this same resource. A name that two live resources can share is not one.
	Aliases []string

	// Name is the whole identifier as users should copy it. It holds the identifier that the request used.
	Name string
	// Short is a few words for tables, such as "experiments/demo" or "InternetGateway igw-0c5d".
	Short string
	// Kind is the resource's type, such as "Microsoft.Network/networkInterfaces" or "ec2 Address".
	Kind string
	// IDs are its bare identifiers (name, id, ARN, URL), any of which Terraform may use as its id.
	IDs []string

	// Parent is the key of the container that takes this resource along, or that cannot go before it.
	Parent string
	// Owner is the key of the resource for which the service made this one, and should remove it.
	Owner string
	// Uses are the keys of the other resources that this one refers to, and UsedBy of those that it says use it.
	Uses, UsedBy []string
	// Collections are the listings that would include it.
	Collections []string

	// Ends are the keys of what a relationship joins, the one that is being detached first. They outlive it.
	Ends []string
	// Singleton is set for a setting that a delete resets, and that may stay readable afterwards.
	Singleton bool
	// Group is set for a container into which services put resources of their own.
	Group bool
	// Lock is set for a resource that protects its Parent, and all inside that, from deletes.
	Lock bool
}

// A Problem is an error from the service.
type Problem struct {
	Cause Cause
	Code  string
	// Message is the service's text. Analysis removes credentials from it.
	Message string

	// Blockers are the other resources that the error names. Analysis leaves out the target and its
	// containers, which a dialect cannot know in a poll. For a lock, they are the locked scopes, and the
	// target may come before them.
	Blockers []Mention
	// BlockerKinds are the Resource.Kind values that the error's wording points at, likeliest first. Give
	// them only where the message says what sort of thing is in the way, not for all that could be.
	BlockerKinds []string
	// ListCommand is a shell command that lists what could be in the way, if the dialect knows one.
	ListCommand string
}

// A Mention is a resource that an error names.
type Mention struct {
	// Name is as the user should see it.
	Name string
	// Keys are the keys under which the run may know it, or the resource that it is part of, best first.
	Keys []string
	// Managed is set when it looks like something that a service made on behalf of another resource.
	Managed bool
}

// Cause classifies a Problem, by its code first and its HTTP status second.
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
	// Denied is an authentication or permission error.
	Denied
	// Internal is the service's own fault.
	Internal
)

// Blocks reports whether another resource, contents or a lock stood in the way.
func (c Cause) Blocks() bool { return c == InUse || c == NotEmpty || c == Locked || c == Reserved }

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
