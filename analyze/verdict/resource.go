package verdict

import (
	"cmp"

	"github.com/deletetrace/deletetrace/cloud"
)

// A Resource is one thing that a run shows, with all that is known of it merged.
type Resource struct {
	cloud.Subject
	// Sequence is its last destroy, or nil if the run holds none.
	Sequence *Sequence
}

// Title is the name by which the user knows it best.
func (r *Resource) Title() string { return cmp.Or(r.Address, r.Description, r.Short, r.Name) }

// A Relation says how one resource bears on another.
type Relation struct {
	From, To *Resource
	Kind     RelationKind
}

// RelationKind is the verb between a relation's From and To.
type RelationKind string

// The kinds of relation.
const (
	// Blocks means that From is why the destroy of To was refused, and MayBlock that it is a suspect.
	Blocks   RelationKind = "blocks"
	MayBlock RelationKind = "may-block"
	// Owns means that the service made To on behalf of From.
	Owns RelationKind = "owns"
)

// Left is something that is still there after the run.
type Left struct {
	// Address is Terraform's, if known, and Resource the id, if known.
	Unit, Address, Resource string
	Why                     Why
	// Reason is a few words, such as "held by security group bastion".
	Reason string
	// Sequence is nil if the destroy was not attempted.
	Sequence *Sequence
}

// Why says how something came to be left.
type Why string

// The reasons, as the JSON output spells them.
const (
	DestroyFailed Why = "failed"
	NotAttempted  Why = "not-attempted"
	// Kept left the state without being deleted.
	Kept Why = "kept"
	// Scheduled is soft-deleted.
	Scheduled Why = "scheduled"
)
