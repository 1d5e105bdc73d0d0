package track

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/deletetrace/deletetrace/cloud"
)

// clash takes the first kind that fits.
func (d *Destroy) clash() Clash {
	op, create, collision := &d.Operation, d.RefusedCreate, d.Client.Collision
	taken := d.nameWasTaken()
	takenAfterGone := taken && d.Reads.FirstGone.Precedes(create)
	nameIsHeld := create.Cause() == cloud.Reserved || create.Cause() == cloud.Busy && d.API.Terms().LagsBriefly
	switch {
	case d.Attempts == nil && collision == nil:
		return NoClash
	case d.RacingCreate().Happened(), d.racedByCheck(), d.Attempts == nil && collision.Early:
		return Raced
	case d.IsReserved(), op.Accepted.Happened() && nameIsHeld:
		return NameReserved
	case d.Attempts == nil:
		return NameTaken
	case takenAfterGone && op.HasLink() && !op.Done.Precedes(create) && !d.Recreated.Happened():
		return GoneEarly
	case takenAfterGone && d.IsGone() && !op.RunningAfterGone.Happened():
		return NameReserved // a plain "exists" for what is confirmed gone and done with
	case !taken && collision == nil:
		return NoClash
	case d.Checks.SawEnd.Happened():
		return NameTaken
	// One read can be the create's own check.
	case !d.Checks.LastPoll.Happened() && d.Checks.Count <= 1 && (taken || d.Client.Completed && d.LastSeenPending().Happened()):
		return NotAwaited
	}
	return NoClash
}

// IsReserved reports whether the client's error says that the resource is deleted, and still holds its name.
func (d *Destroy) IsReserved() bool { return d.Client.Collision.isFor(cloud.Reserved) }

// CreateFailed reports whether a create failed for good on this resource, on the wire or by the client's word.
func (d *Destroy) CreateFailed() bool {
	return d.Client.Collision != nil || d.RefusedCreate.Happened() && !d.Recreated.Happened()
}

// nameWasTaken reports whether a create was refused because the resource, or its delete, was still there.
func (d *Destroy) nameWasTaken() bool {
	op, create := &d.Operation, d.RefusedCreate
	if !create.Happened() {
		return false
	}
	if create.Cause() == cloud.Rejected {
		// A bare conflict says so only while the delete is not known to be over.
		bare := create.Call.Status == http.StatusConflict && cmp.Or(create.Code(), "Conflict") == "Conflict"
		over := op.Done.Precedes(create) || d.Reads.FirstGone.Precedes(create) && !op.RunningAfterGone.Happened()
		return bare && op.Accepted.Happened() && !over
	}
	return slices.Contains([]cloud.Cause{cloud.Exists, cloud.Busy, cloud.InUse}, create.Cause())
}

// racedByCheck takes a mere read for a create's check only where providers make one, and only if the
// client's word does not rule it out.
func (d *Destroy) racedByCheck() bool {
	read, collision := d.Reads.Overlapping, d.Client.Collision
	switch {
	case !read.Happened():
		return false
	case !read.State.Present() || !d.Operation.Accepted.Happened():
		return collision != nil && collision.Address != d.Client.Text
	}
	return collision != nil || d.API.Terms().CreateReadsFirst && !d.Client.Started && !d.Target.Group
}

// RacingCreate returns a create that started before the delete was over, while the client still waited for it.
func (d *Destroy) RacingCreate() Step {
	create, accepted := cmp.Or(d.RefusedCreate, d.Recreated), d.Operation.Accepted
	if !accepted.Happened() || d.Checks.SawEnd.Precedes(create) {
		return Step{}
	}
	stillDeleting := d.Operation.Running.Last().After(create) || d.nameWasTaken()
	if !accepted.Precedes(create) || d.Checks.Last.After(create) && stillDeleting {
		return create
	}
	return Step{}
}
