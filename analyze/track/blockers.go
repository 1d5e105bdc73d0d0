package track

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// A Blocker is something that could be in the way of a destroy.
type Blocker struct {
	// Resource is nil when only the error's text knows of it, under Key.
	Resource  *Resource
	Name, Key string
	// Destroy is its own that bears on the refusal, or nil.
	Destroy *Destroy
	Link    Link
}

// A Link says how a blocker is known to bear on the target.
type Link uint8

// The links, strongest first.
const (
	// Named is named by the error.
	Named Link = iota
	// Holds is known, by a read, to keep the target from being deleted.
	Holds
	// Owns is the resource for which the service made the one that is in the way.
	Owns
	Inside
	Refers
	// OfTheKind is only of the kind that the error speaks of.
	OfTheKind
	// Enables is what the target's destroy needed.
	Enables
)

// AsBlocker returns the destroy's target as a blocker.
func (d *Destroy) AsBlocker(link Link) Blocker {
	return Blocker{Resource: d.Target, Name: d.Name, Destroy: d, Link: link}
}

// IsGuess reports whether neither a message nor a read states the link.
func (b Blocker) IsGuess() bool { return b.Link > Holds }

// Stays reports whether the run does not delete it, or fails to.
func (b Blocker) Stays() bool { return b.Destroy == nil || b.Destroy.Failure.Happened() }

// Title is the name by which the user knows it best.
func (b Blocker) Title() string {
	switch {
	case b.Destroy != nil && b.Destroy.Contents > 0:
		return "the " + b.Destroy.Short
	case b.Resource != nil:
		return cmp.Or(b.Resource.Title(), b.Name)
	}
	return shortID(b.Name)
}

// distinct keeps each resource once, with its strongest link.
func distinct(candidates []Blocker) []Blocker {
	slices.SortStableFunc(candidates, func(a, b Blocker) int { return cmp.Compare(a.Link, b.Link) })
	seen := map[*Resource]bool{}
	return without(candidates, func(b Blocker) bool {
		repeated := b.Resource != nil && seen[b.Resource]
		seen[b.Resource] = true
		return repeated
	})
}

// candidates returns what could be in the way: what the error names and what is known to hold the target,
// or else what is related to it.
func (s *search) candidates() []Blocker {
	if s.problem.Cause.Protects() {
		return s.locks()
	}
	found := s.mentioned()
	if found == nil && s.Suspects == nil {
		found = s.calledByName()
	}
	if s.d.Unsent {
		found = append(found, s.listed()...)
	}
	holders := s.holders()
	if found == nil && !slices.ContainsFunc(holders, func(b Blocker) bool { return b.Destroy == nil }) {
		found = s.related()
	}
	return append(found, holders...)
}

// listed returns what the latest listing of the target held.
func (s *search) listed() (found []Blocker) {
	for _, member := range s.d.Target.members {
		if s.d.Target.stillLists(member) {
			found = append(found, s.blockerOf(member, Inside))
		}
	}
	return found
}

// holders returns what reads show to hold the target.
func (s *search) holders() (found []Blocker) {
	for i, r := range s.withEnds() {
		for _, holder := range s.holdersOf(r) {
			// What holds the far end of a relationship holds the relationship only if the error points at it.
			if i > 1 && !slices.Contains(s.problem.BlockerKinds, holder.Kind) {
				continue
			}
			b := s.blockerOf(holder, Holds)
			if holder.parent == s.d.Target && b.Destroy != nil && b.Destroy.ReportedDone().Precedes(s.Refusals.First()) {
				b.Link = Inside // one member that went says nothing of the others
			}
			found = append(found, b)
		}
	}
	return found
}

func (s *search) holdersOf(r *Resource) (holders []*Resource) {
	for _, known := range latest(r.users) {
		if known.holds && known.from != s.d.Target && s.wasInPlace(known) && s.mayHaveBeenThere(known.from) {
			holders = append(holders, known.from)
		}
	}
	return holders
}

// withEnds returns the target and then, if it is a relationship, what it joins.
func (s *search) withEnds() []*Resource {
	resources := []*Resource{s.d.Target}
	for _, end := range s.d.Target.Ends {
		resources = append(resources, s.keyed(end))
	}
	return resources
}

// mayHaveBeenThere leaves out what went by itself, and so cannot be why refusals last.
func (s *search) mayHaveBeenThere(r *Resource) bool {
	return r.destroys != nil || s.d.Cleared.Happened() || s.isPresent(r)
}

// wasInPlace reports whether the run had not ended a relation before the refusals. If they never cleared, then
// before the last.
func (s *search) wasInPlace(known *relation) bool {
	if s.d.Cleared.Happened() {
		return !known.removed.Precedes(s.Refusals.First())
	}
	removedLater := s.Refusals.Happened() && known.removed.After(s.Refusals.Last()) && !known.removed.ByProbe()
	return !known.removed.Happened() || removedLater
}

// isPresent reports whether the resource was seen, and no complete listing has lacked it since.
func (s *search) isPresent(r *Resource) bool {
	if !r.Sighting.shows().Present() {
		return false
	}
	for scope := range s.table.scopesOf(r.Key, r.Sighting.Collections) {
		if s.lastListing[scope] > r.Sighting.order() {
			return false
		}
	}
	return true
}

// mentioned returns the resources that the error names. Those that are only symptoms become suspects.
func (s *search) mentioned() (found []Blocker) {
	target := s.d.Target
	for _, mention := range s.problem.Blockers {
		b, within := s.resolve(mention)
		if b.Name == "" {
			continue
		}
		mayHaveBeenDeleted := b.Resource == nil && (mention.Managed || mention.ByID && s.hidesIDs())
		// A group takes its members along, so one that stays is a symptom of something else.
		isSymptom := within == target && target.Group && b.Destroy == nil
		if mayHaveBeenDeleted || isSymptom {
			s.Suspects = append(s.Suspects, b)
		} else {
			found = append(found, b)
		}
	}
	return found
}

// hidesIDs reports whether the client destroyed something else of which neither it nor traffic gives the id.
func (s *search) hidesIDs() bool {
	others := s.withoutID
	if s.d.Client.lacksID() {
		others--
	}
	return !s.run.HasTraffic && others > 0
}

// resolve returns the blocker that a mention stands for, which has no name if it is the target or one of its
// containers. within is the one of those in which it lies, if its keys reach that far.
func (s *search) resolve(mention cloud.Mention) (b Blocker, within *Resource) {
	b = Blocker{Name: mention.Name}
	if mention.ByID {
		if namesakes := s.named(strings.ToLower(mention.Name)); len(namesakes) > 0 {
			mention.Keys = append([]string{namesakes[0].Key}, mention.Keys...)
		}
	}
	for i, key := range mention.Keys {
		b.Key = cmp.Or(b.Key, key)
		switch r := s.find(key); {
		case r == nil:
		case r.encloses(s.d.Target) && i == 0:
			return Blocker{}, r
		case r.encloses(s.d.Target):
			return b, r
		case r.identity == nil || b.Destroy != nil:
		default:
			if candidate := s.blockerOf(r, Named); candidate.Destroy != nil || b.Resource == nil && !r.Group {
				b = candidate
			}
		}
	}
	return b, nil
}

// blockerOf pairs a resource with the destroy that bears on this refusal: its own, or else its owner's.
func (s *search) blockerOf(r *Resource, link Link) Blocker {
	if r.destroys == nil && r.owner != nil && r.owner.destroys != nil && r.owner != s.d.Target {
		s.Leftovers = append(s.Leftovers, Blocker{Resource: r, Name: r.Name, Link: link})
		r, link = r.owner, Owns
	}
	b := Blocker{Resource: r, Name: r.Name, Link: link}
	// The first destroy that no re-creation undid before the last refusal.
	i := sort.Search(len(r.destroys), func(i int) bool {
		return !r.destroys[i].Ended() || r.destroys[i].endedBy > s.Refusals.Last().order()
	})
	if i < len(r.destroys) {
		b.Destroy, b.Name = r.destroys[i], r.destroys[i].Name
	}
	return b
}

// locks returns the locks on the scopes that the error names, or else on the target and its containers.
// Scopes that have no known lock become suspects.
func (s *search) locks() (found []Blocker) {
	if s.d.Unsent {
		return nil // the client's own protection refused, and no lock was asked
	}
	scopes, mentions := append(slices.Collect(s.d.Target.containers), s.d.Target), s.problem.Blockers
	if len(mentions) > 1 && s.find(cmp.Or(mentions[0].Keys...)) == s.d.Target {
		mentions = mentions[1:] // a message names the target before them
	}
	if mentions != nil {
		scopes = nil
	}
	for _, mention := range mentions {
		if key := cmp.Or(mention.Keys...); s.keyed(key).locks == nil {
			s.Suspects = append(s.Suspects, Blocker{Name: mention.Name, Key: key})
		} else {
			scopes = append(scopes, s.keyed(key))
		}
	}
	if s.Suspects != nil {
		return nil
	}
	for _, scope := range scopes {
		for _, lock := range latest(scope.locks) {
			found = append(found, s.blockerOf(lock, Named))
		}
	}
	return append(found, slices.DeleteFunc(s.holders(), func(b Blocker) bool { return !b.Resource.Lock })...)
}
