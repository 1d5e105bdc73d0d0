package analyze

import (
	"cmp"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/rules"
	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// fill puts the tracked destroys, and the rules' findings on them, into the result.
func fill(result *verdict.Result, run *track.Run) {
	slices.SortStableFunc(run.Destroys, func(a, b *track.Destroy) int { return cmp.Compare(a.Start, b.Start) })
	findings := rules.Judge(run, result.Calls)
	parts := map[*track.Destroy][]*track.Destroy{}
	run.Destroys = slices.DeleteFunc(run.Destroys, func(d *track.Destroy) bool {
		main := d.PartOf()
		if main == nil || len(findings[d]) > 0 {
			return false
		}
		parts[main] = append(parts[main], d)
		return true
	})
	for _, d := range run.Destroys {
		d.Sequence = newSequence(d)
		d.Target.Shown = d.Sequence.Target
		addParts(d.Sequence, parts[d])
		result.Sequences = append(result.Sequences, d.Sequence)
		result.Resources = append(result.Resources, d.Sequence.Target)
	}
	for _, d := range run.Destroys {
		for _, f := range findings[d] {
			for _, related := range f.Involved {
				f.Related = append(f.Related, verdict.Related{Resource: related.Name, Sequence: sequenceOf(related.Destroy)})
			}
			d.Sequence.Findings = append(d.Sequence.Findings, f.Finding)
		}
		addRelations(result, d.Obstruction, d.Sequence.Target)
	}
	result.Left = left(run)
	result.SlowestPath = slowestPath(result.Sequences)
}

func sequenceOf(d *track.Destroy) *verdict.Sequence {
	if d == nil {
		return nil
	}
	return d.Sequence
}

func newSequence(d *track.Destroy) *verdict.Sequence {
	a := d.Client
	s := &verdict.Sequence{
		Key: cmp.Or(verdict.InUnit(a.Unit, a.Text), d.Target.Kind),
		API: d.API, Resource: d.Name, Short: d.Short, Address: a.Text, Client: a.ClientStatus,
		Contents: d.Contents, Outcome: d.Outcome, InProgress: d.InProgress,
		Start: d.Start, End: d.End, Settled: d.End,
		Steps: d.Steps(), Context: rules.Cited(d.Context()), Terraform: clientEvents(d),

		Scheduled:        d.IsReserved() || d.IsGone() && d.Reads.Gone.Last().State == cloud.SoftDeleted,
		ProbeWouldSettle: !d.Run.Probed && probeWouldSettle(d),
	}
	if unresolved := d.Unresolved(); unresolved.Happened() {
		s.Problem = unresolved.Problem
	}
	if a.Started && a.Main() == d {
		addClientTime(s, a)
	}
	s.Target = &verdict.Resource{Subject: d.Subject(), Sequence: s}
	return s
}

// addClientTime makes a sequence last as long as the client says that it did.
func addClientTime(s *verdict.Sequence, a *track.Address) {
	if a.Timed {
		s.Start, s.End = min(s.Start, a.Start), max(s.End, a.End)
	} else {
		s.End = max(s.End, min(s.Start, a.Destroys[0].Start)+a.Duration())
	}
	if len(s.Steps) == 0 {
		s.Settled = s.End
	}
}

// addParts shows detaches, and the like, among the steps of the destroy that they were part of.
func addParts(s *verdict.Sequence, parts []*track.Destroy) {
	if parts == nil {
		return
	}
	steps := slices.Clone(s.Steps)
	for _, part := range parts {
		part.Sequence = s
		s.Start = min(s.Start, part.Start)
		s.Context = append(s.Context, part.Context()...)
		for _, step := range part.Steps() {
			if step.Role == verdict.RoleDelete {
				step.Role = verdict.RoleWrite
			}
			// It leaves the destroy where that stood.
			step.Phase = verdict.Waiting
			if i, _ := s.StepIndex(step.Exchange); i > 0 {
				step.Phase = s.Steps[i-1].Phase
			}
			steps = append(steps, step)
		}
	}
	slices.SortStableFunc(steps, func(a, b verdict.Step) int { return a.Exchange - b.Exchange })
	s.Steps = slices.CompactFunc(steps, func(a, b verdict.Step) bool { return a.Exchange == b.Exchange })
	s.Context = rules.Cited(s.Context)
}

// clientEvents returns the indexes of the client's events that a destroy's verdict rests on.
func clientEvents(d *track.Destroy) []int {
	events := slices.Clone(d.Client.Events)
	add := func(r *track.Resource) {
		if r != nil && r.Address != nil {
			events = append(events, r.Address.Events...)
		}
	}
	add(d.Target)
	if d.Reads.StaleListing.Happened() {
		add(d.Target.Container())
	}
	if o := d.Obstruction; o != nil {
		for _, blocker := range slices.Concat(o.Blockers, o.Suspects) {
			add(blocker.Resource)
		}
	}
	slices.Sort(events)
	return slices.Compact(events)
}

func probeWouldSettle(d *track.Destroy) bool {
	switch {
	case d.Ending == track.Obstructed:
		return d.Obstruction.Reason == track.UnknownBlocker
	case !d.LastStep().Happened(), d.Attempts == nil, d.Target.Singleton, d.Target.Ends != nil, d.Contents > 0, d.Ended():
		return false
	case d.API.Terms().ReadsAreNotLinks && !d.Target.LastRead.Happened():
		return false // a probe there only repeats the client's own read
	}
	return d.Outcome == verdict.Unverified || d.Ending == track.OperationUnread || d.Ending == track.EmptyReads
}

// shownResource adds a resource to the result, unless it is there.
func shownResource(result *verdict.Result, r *track.Resource) *verdict.Resource {
	if r.Shown == nil {
		r.Shown = &verdict.Resource{Subject: r.Subject(), Sequence: sequenceOf(r.LastDestroy())}
		result.Resources = append(result.Resources, r.Shown)
	}
	return r.Shown
}

// maxRelations bounds the blockers, and the suspects, that are kept for one destroy.
const maxRelations = 32

// addRelations adds what bears on a destroy that something was in the way of.
func addRelations(result *verdict.Result, o *track.Obstruction, target *verdict.Resource) {
	if o == nil {
		return
	}
	add := func(blockers []track.Blocker, kind verdict.RelationKind) {
		for _, blocker := range blockers[:min(len(blockers), maxRelations)] {
			var from *verdict.Resource
			switch {
			case blocker.Link == track.Owns && o.Leftovers != nil, blocker.Link == track.Enables:
				continue
			case blocker.Resource == nil:
				from = &verdict.Resource{Subject: blocker.Subject()}
				result.Resources = append(result.Resources, from)
			default:
				from = shownResource(result, blocker.Resource)
				if owner := blocker.Resource.OwnedBy(); owner != nil {
					result.Relations = append(result.Relations, verdict.Relation{From: shownResource(result, owner), To: from, Kind: verdict.Owns})
				}
			}
			result.Relations = append(result.Relations, verdict.Relation{From: from, To: target, Kind: kind})
		}
	}
	add(o.Blockers, verdict.Blocks)
	if o.Reason == track.UnknownBlocker {
		add(o.Leftovers, verdict.MayBlock)
	} else {
		add(o.Leftovers, verdict.Blocks)
	}
	if o.Reason != track.Protected {
		add(o.Suspects, verdict.MayBlock)
	}
}
