package analyze

import (
	"cmp"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/rules"
	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// A builder turns tracked destroys, and the rules' findings, into a result.
type builder struct {
	*verdict.Result
	sequences map[*track.Destroy]*verdict.Sequence
	resources map[*track.Resource]*verdict.Resource
}

func fill(result *verdict.Result, run *track.Run) {
	b := builder{
		Result:    result,
		sequences: make(map[*track.Destroy]*verdict.Sequence, len(run.Destroys)),
		resources: make(map[*track.Resource]*verdict.Resource, len(run.Destroys)),
	}
	slices.SortStableFunc(run.Destroys, func(a, b *track.Destroy) int { return cmp.Compare(a.Start, b.Start) })
	findings := rules.Judge(run, result.Calls)

	// shown is parallel to result.Sequences. The other destroys are parts of those.
	var shown []*track.Destroy
	parts := map[*track.Destroy][]*track.Destroy{}
	for _, d := range run.Destroys {
		if main := d.PartOf(); main != nil && len(findings[d]) == 0 {
			parts[main] = append(parts[main], d)
			continue
		}
		shown = append(shown, d)
		result.Sequences = append(result.Sequences, b.newSequence(d))
	}
	for main, parts := range parts {
		b.addParts(b.sequences[main], parts)
	}
	for i, d := range shown {
		s := result.Sequences[i]
		for _, f := range findings[d] {
			for _, related := range f.Involved {
				f.Related = append(f.Related, verdict.Related{Resource: related.Name, Sequence: b.sequences[related.Destroy]})
			}
			s.Findings = append(s.Findings, f.Finding)
		}
		b.relate(d.Obstruction, s.Target)
	}
	result.Left = left(run, shown, result.Sequences)
	result.SlowestPath = slowestPath(result.Sequences)
}

func (b *builder) newSequence(d *track.Destroy) *verdict.Sequence {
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
	b.Resources = append(b.Resources, s.Target)
	b.sequences[d], b.resources[d.Target] = s, s.Target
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
func (b *builder) addParts(s *verdict.Sequence, parts []*track.Destroy) {
	steps := slices.Clone(s.Steps)
	for _, part := range parts {
		b.sequences[part] = s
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

func (b *builder) resource(r *track.Resource) *verdict.Resource {
	if b.resources[r] == nil {
		b.resources[r] = &verdict.Resource{Subject: r.Subject(), Sequence: b.sequences[r.LastDestroy()]}
		b.Resources = append(b.Resources, b.resources[r])
	}
	return b.resources[r]
}

// maxRelations bounds the blockers, and the suspects, that are kept for one destroy.
const maxRelations = 32

// relate adds what bears on a destroy that something was in the way of.
func (b *builder) relate(o *track.Obstruction, target *verdict.Resource) {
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
				b.Resources = append(b.Resources, from)
			default:
				from = b.resource(blocker.Resource)
				if owner := blocker.Resource.OwnedBy(); owner != nil {
					b.Relations = append(b.Relations, verdict.Relation{From: b.resource(owner), To: from, Kind: verdict.Owns})
				}
			}
			b.Relations = append(b.Relations, verdict.Relation{From: from, To: target, Kind: kind})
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
