package track

import (
	"slices"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
)

// Cloud returns the destroy's cloud.
func (d *Destroy) Cloud() *cloud.Cloud { return all.Named(d.API.Cloud) }

// Unresolved returns the refusal, failure or hold that nothing has overtaken, if there is one.
func (d *Destroy) Unresolved() Step {
	if d.Ending == Obstructed {
		return d.Obstruction.Refusals.Last()
	}
	return d.Failure
}

// Subject returns the target, under this destroy's own address.
func (d *Destroy) Subject() cloud.Subject {
	s := d.Target.Subject()
	s.API, s.Address, s.Type = d.API, d.Client.Text, d.Client.Type
	if s.Name == s.Address {
		s.Name = "" // the address only stands in for a name, and no command takes it
	}
	if d.Contents > 0 {
		s.Name, s.Short = d.Name, d.Short
	}
	return s
}

// Subject returns all that is known of the blocker.
func (b Blocker) Subject() cloud.Subject {
	if b.Resource == nil {
		return cloud.Subject{Resource: cloud.Resource{Name: b.Name, Short: shortID(b.Name), Key: b.Key}}
	}
	return b.Resource.Subject()
}

// alsoHolds returns the targets of the other destroys that the blocker holds up.
func (b Blocker) alsoHolds(d *Destroy) (targets []cloud.Subject) {
	if b.Resource == nil {
		return nil
	}
	for _, known := range latest(b.Resource.uses) {
		if other := known.to.current(); known.holds && other != nil && other != d && other.Failure.Happened() {
			targets = append(targets, other.Subject())
		}
	}
	return targets
}

// Case returns the destroy as its cloud needs to know it, to give advice. Only what is surely in the way, and
// is still there, is among its blockers.
func (d *Destroy) Case() *cloud.Case {
	c := &cloud.Case{Target: d.Subject(), Deposed: d.Client.Deposed, Replaced: d.Client.Replaced, Terraform: d.Run.Program != ""}
	if s := d.Unresolved(); s.Happened() {
		c.Problem, c.Operation = s.Problem, s.Call.Operation
	}
	o := d.Obstruction
	if o != nil && o.Unrefused {
		c.Problem = &cloud.Problem{Cause: cloud.InUse}
	}
	if o == nil || c.Problem == nil {
		return c
	}
	isOutOfTheWay := func(b Blocker) bool { return b.Destroy != nil && !b.Destroy.Unresolved().Happened() }
	for _, b := range without(slices.Concat(o.Leftovers, o.Blockers), isOutOfTheWay) {
		sure := !b.IsGuess() || b.Link == Inside && c.Problem.Cause == cloud.NotEmpty
		// What the run itself tried to delete is mended at its own destroy, unless nothing else can end that.
		if sure && (b.Destroy == nil || o.Reason == Finalizers || o.Reason == NeverDeleted) {
			c.Blockers = append(c.Blockers, b.Subject())
			c.AlsoHeld = append(c.AlsoHeld, b.alsoHolds(d)...)
		} else if b.Link != Enables {
			c.Suspects = append(c.Suspects, b.Subject())
		}
	}
	for _, b := range without(o.Suspects, isOutOfTheWay) {
		c.Suspects = append(c.Suspects, b.Subject())
	}
	return c
}
