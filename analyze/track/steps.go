package track

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// This file keeps the steps of a destroy as they are shown.

type shownStep struct {
	Step
	role verdict.Role
	// phase is where the destroy stood after it.
	phase verdict.Phase
}

// Steps returns all the calls made for it, in order.
func (d *Destroy) Steps() []verdict.Step {
	steps := slices.Grow([]verdict.Step(nil), len(d.steps))
	for _, s := range d.steps {
		steps = append(steps, verdict.Step{Exchange: s.order(), Role: s.role, Phase: s.phase, Detail: s.detail()})
	}
	return steps
}

// LastStep is the latest call made for it, if there is one.
func (d *Destroy) LastStep() Step {
	if d.steps == nil {
		return Step{}
	}
	return d.steps[len(d.steps)-1].Step
}

// RoleOf returns the part that a step plays, or "" if it is not one of this destroy's.
func (d *Destroy) RoleOf(s Step) verdict.Role {
	if i, found := d.indexOf(s); found {
		return d.steps[i].role
	}
	return ""
}

func (d *Destroy) indexOf(s Step) (int, bool) {
	return slices.BinarySearchFunc(d.steps, s.order(), func(step shownStep, order int) int { return step.order() - order })
}

// LongestPause is the longest time between two steps of a range.
func (d *Destroy) LongestPause(within *Range) (longest time.Duration) {
	first, _ := d.indexOf(within.First())
	last, _ := d.indexOf(within.Last())
	for i := first; i < last; i++ {
		longest = max(longest, d.steps[i].Until(d.steps[i+1].Step))
	}
	return longest
}

func (d *Destroy) phase() verdict.Phase {
	switch {
	case d.IsGone():
		return verdict.Absent
	case d.Reads.Returned.Happened() || d.Reads.Lingering.Happened():
		return verdict.Lingering
	case d.Failure.Happened():
		return verdict.Refused
	case d.Operation.Done.Happened():
		return verdict.Done
	}
	return verdict.Waiting
}

// record adds a step at the end. One from text is no call that could be shown.
func (d *Destroy) record(s Step, role verdict.Role) {
	if s.FromText() {
		return
	}
	n, phase := len(d.steps), d.phase()
	if n > 0 && d.steps[n-1].Call == s.Call {
		n-- // a batch can name a resource twice
	}
	if d.First() == s {
		d.Start = s.Call.Start
	}
	onlyConfirms := n > 0 && phase == verdict.Absent && d.steps[n-1].phase == verdict.Absent
	// A probe can come days after the run.
	if !onlyConfirms && s.Call.Start <= d.Run.Now {
		d.End = max(d.End, s.Call.End)
	}
	d.steps = append(d.steps[:n], shownStep{s, role, phase})
}

// insert adds a step in its place, for show: it does not move the destroy on.
func (d *Destroy) insert(s Step, role verdict.Role) {
	i, known := d.indexOf(s)
	if known {
		return
	}
	shown := shownStep{Step: s, role: role}
	if i > 0 {
		shown.phase = d.steps[i-1].phase
	}
	if role != verdict.RoleBlocker {
		if i == 0 {
			d.Start = s.Call.Start
		}
		d.End = max(d.End, s.Call.End)
	}
	d.steps = slices.Insert(d.steps, i, shown)
}

func (s shownStep) detail() string {
	switch role := s.role; {
	case role == verdict.RoleBlocker:
		return "finds " + s.Short
	case s.Code() != "" && s.Answer == cloud.OK && s.Word != "":
		return s.Word + ", " + s.Code()
	case s.Code() != "":
		return s.Code()
	case s.has(cloud.EmptyBody) && role == verdict.RoleRead:
		return "OK, empty body"
	case (role == verdict.RoleRead || role == verdict.RoleList) && s.State == cloud.Live:
		return "still there"
	case s.Answer == cloud.NotFound && s.Call.Status != http.StatusNotFound:
		return cmp.Or(s.Word, "not found")
	case s.State.Absent() && s.Answer == cloud.OK:
		return cmp.Or(s.Word, "gone")
	}
	return s.Word
}

// maxProbeSteps bounds the probes of blockers that are shown among a destroy's steps.
const maxProbeSteps = 3

func (d *Destroy) showProbedBlockers() {
	o := d.Obstruction
	if o == nil {
		return
	}
	if own := d.Target.Sighting; o.Reason == Finalizers && own.ByProbe() {
		d.insert(own, verdict.RoleRead)
	}
	found := slices.Concat(o.Leftovers, o.Blockers)
	for _, b := range found[:min(len(found), maxProbeSteps)] {
		if b.Resource != nil && b.Destroy == nil && b.Resource.Sighting.ByProbe() {
			d.insert(b.Resource.Sighting, verdict.RoleBlocker)
		}
	}
}

// Context returns the numbers of the calls, other than its own steps, that the classification rests on.
func (d *Destroy) Context() []int {
	numbers := slices.Clone(d.Target.context)
	add := func(steps ...Step) {
		for _, s := range steps {
			if s.Exchange() != 0 {
				numbers = append(numbers, s.Exchange())
			}
		}
	}
	add(d.Reads.Before)
	if d.Ended() {
		numbers = append(numbers, d.endedBy)
	}
	if group := d.Target.parent; d.Reads.StaleListing.Happened() && group != nil {
		add(group.Sighting)
	}
	o := d.Obstruction
	if o == nil {
		return numbers
	}
	add(o.Refusals.Last())
	for _, b := range slices.Concat(o.Blockers, o.Suspects, o.Leftovers) {
		if r := b.Resource; r != nil {
			numbers = append(numbers, r.context...)
			add(r.Sighting, r.LastWrite)
		}
		if other := b.Destroy; other != nil {
			add(other.First(), other.Operation.Accepted, other.Settled())
		}
	}
	for _, known := range latest(d.Target.users) {
		add(known.removed) // what ended a relation is why that is no suspect
	}
	return numbers
}
