package track

import (
	"cmp"
	"slices"

	"github.com/deletetrace/deletetrace/cloud"
)

// A relation says that one resource refers to another.
type relation struct {
	from, to *Resource
	// holds is set when that certainly keeps the other from being deleted.
	holds bool
	// seen is the latest step that showed it, and removed the one since that ended it.
	seen, removed Step
}

func (t *tracker) relate(r *Resource, s Step) {
	add := func(from, to *Resource, holds bool) {
		if from == to {
			return
		}
		i := slices.IndexFunc(latest(from.uses), func(known *relation) bool { return known.to == to })
		if i >= 0 {
			known := latest(from.uses)[i]
			known.holds = known.holds || holds
			known.seen, known.removed = s, Step{}
			return
		}
		added := &relation{from: from, to: to, holds: holds, seen: s}
		from.uses, to.users = append(from.uses, added), append(to.users, added)
	}
	for _, key := range s.Uses {
		add(r, t.keyed(key), false)
	}
	for _, key := range s.Holds {
		add(r, t.keyed(key), true)
	}
	for _, key := range s.UsedBy {
		add(t.keyed(key), r, false)
	}
}

// refreshRelations ends the relations that the same operation showed before and no longer does. Another operation
// may just not speak of them.
func (t *tracker) refreshRelations(r *Resource, s Step) {
	for _, known := range latest(r.uses) {
		sameOperation := known.seen.Call.Operation == s.Call.Operation
		switch {
		case known.seen.identity == s.identity:
			known.seen, known.removed = s, Step{}
		case t.refersTo(s.identity, known.to):
			if sameOperation {
				known.holds = t.anyIs(s.Holds, known.to)
			}
			known.seen, known.removed = s, Step{}
		case sameOperation && known.seen.key == s.key && known.seen.Action == s.Action && s.showsAllUses():
			known.removed = cmp.Or(known.removed, s)
		}
	}
}

// showsAllUses leaves out a partial update, and a resource that is being taken apart.
func (e *Event) showsAllUses() bool {
	return e.Action == cloud.Create || e.isRead() && e.State.Present() && e.State != cloud.Deleting
}

func (t *tracker) refersTo(id *identity, r *Resource) bool {
	return t.anyIs(id.Uses, r) || t.anyIs(id.Holds, r)
}

func (t *tracker) anyIs(keys []string, r *Resource) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return t.find(key) == r })
}

// detach ends the relations between what an accepted delete joined, as revoking a rule does between two groups.
// A request may name the rule alone, so the other relations are no longer certain.
func (t *tracker) detach(s Step) {
	// A detach that does not say from what, as by a rule's id, may have been from any of its own kind.
	unsaid := len(s.Ends) == 1 && s.Uses == nil
	for _, end := range append(slices.Clip(s.Ends), s.Parent) {
		r := t.find(end).ifKnown()
		if r == nil {
			continue
		}
		for _, known := range latest(r.uses) {
			switch {
			case t.anyIs(s.Ends, known.to), unsaid && (known.to.identity == nil || known.to.Kind == r.Kind):
				known.removed = s
			case known.to == r.parent:
			case t.refersTo(s.identity, known.to):
				known.removed = s
			default:
				known.holds = false
			}
		}
	}
}

// RefersTo reports whether the run ever showed r using the other resource.
func (r *Resource) RefersTo(other *Resource) bool {
	return slices.ContainsFunc(r.uses, func(known *relation) bool { return known.to == other })
}
