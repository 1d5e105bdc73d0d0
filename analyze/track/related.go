package track

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// maxOfKind bounds the blockers that are picked by their kind alone.
const maxOfKind = 8

// related returns the resources that other calls relate to the target, or else those of the kind that the
// error points at. Being deleted at about the same time is not enough.
func (s *search) related() []Blocker {
	set := relatedSet{search: s, seen: map[*Resource]bool{}}
	for _, r := range s.withEnds() {
		set.seen[r] = true
	}
	for _, member := range latest(s.d.Target.members) {
		set.add(member, Inside)
	}
	set.addUsers()
	set.addOfKinds()
	if set.found == nil {
		for _, other := range s.ofMentionedType() {
			set.add(other.Target, OfTheKind)
		}
	}
	if mentioned := without(set.found, func(b Blocker) bool { return !s.mentionsKind(b.Resource.Kind) }); mentioned != nil {
		return mentioned
	}
	return set.found
}

// A relatedSet gathers each resource once, if it could be in the way.
type relatedSet struct {
	*search
	seen  map[*Resource]bool
	found []Blocker
}

func (s *relatedSet) add(r *Resource, link Link) {
	if !s.seen[r] && r.canBlock() && !s.wentByItself(r) && s.fitsKinds(r) {
		s.seen[r] = true
		s.found = append(s.found, s.blockerOf(r, link))
	}
}

func (s *relatedSet) addUsers() {
	target, namesKinds := s.d.Target, s.problem.BlockerKinds != nil
	for i, r := range s.withEnds() {
		// What uses the far end of a relationship counts only if the error points at its kind.
		if i == 0 && s.problem.Cause != cloud.InUse || i > 1 && !namesKinds {
			continue
		}
		for _, known := range latest(r.users) {
			if s.wasInPlace(known) {
				s.add(known.from, Refers)
			}
		}
	}
	if !namesKinds {
		return
	}
	for _, other := range latest(s.destroys) {
		// A relationship that could not be ended is still there.
		if other.Failure.Happened() && s.anyIs(other.Target.Ends, target) {
			s.add(other.Target, Refers)
		}
	}
}

// addOfKinds adds the destroys of the kinds that the error points at, as far as the first kind that has any.
func (s *relatedSet) addOfKinds() {
	isSeen := func(key string) bool { return s.seen[s.find(key)] }
	for _, kind := range s.problem.BlockerKinds {
		for _, other := range s.latestOfKind(kind) {
			// A relationship names what it joins, so one between two others says nothing of the target.
			if ends := other.Target.Ends; len(ends) < 2 || slices.ContainsFunc(ends, isSeen) {
				s.add(other.Target, OfTheKind)
			}
		}
		if slices.ContainsFunc(s.found, func(b Blocker) bool { return b.Resource.Kind == kind }) {
			return
		}
	}
}

func (r *Resource) canBlock() bool {
	return r.identity != nil && !r.Singleton && !slices.ContainsFunc(r.identities, func(id *identity) bool { return id.Implicit })
}

// wentByItself reports whether a listing has lacked it since it was seen, and the refusals last all the same.
func (s *search) wentByItself(r *Resource) bool {
	return r.Sighting.shows().Present() && !s.mayHaveBeenThere(r)
}

// ofMentionedType returns, where there is only the client's output, its destroys of a type that the error mentions.
func (s *search) ofMentionedType() []*Destroy {
	if s.run.HasTraffic || s.problem.Cause != cloud.InUse {
		return nil
	}
	return without(latest(s.byClient), func(other *Destroy) bool {
		isOwnType := strings.Contains(s.d.Client.Type, nounOf(other.Client.Type)) // any error mentions that
		return other.API.Cloud != s.d.API.Cloud || isOwnType || !s.mentionsKind(other.Client.Type)
	})
}

// latestOfKind returns the last few accepted destroys of a kind, in the target's region if that is known.
func (s *search) latestOfKind(kind string) []*Destroy {
	ofKind := slices.Concat(latest(s.byKind[kindInRegion{kind, s.d.API.Region}]))
	if s.d.API.Region != "" {
		ofKind = append(ofKind, latest(s.byKind[kindInRegion{kind, ""}])...)
	}
	if cleared := s.d.Cleared; cleared.Happened() {
		ofKind = slices.DeleteFunc(ofKind, func(other *Destroy) bool { return other.First().After(cleared) })
	}
	return ofKind[max(len(ofKind)-maxOfKind, 0):]
}

func (s *search) fitsKinds(r *Resource) bool {
	return s.problem.BlockerKinds == nil || slices.Contains(s.problem.BlockerKinds, r.Kind)
}

// mentionsKind reports whether a message names a kind or a type, as "has linked servers" does linkedServers.
func (s *search) mentionsKind(kind string) bool {
	noun := nounOf(kind)
	return len(noun) > 3 && strings.Contains(strings.ToLower(strings.ReplaceAll(s.problem.Message, " ", "")), noun)
}

func nounOf(kind string) string {
	return strings.TrimSuffix(strings.ToLower(kind[strings.LastIndexAny(kind, "/ _")+1:]), "s")
}
