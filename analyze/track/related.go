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
func (s *search) related() (found []Blocker) {
	seen, own := map[*Resource]bool{}, s.withEnds()
	for _, r := range own {
		seen[r] = true
	}
	add := func(r *Resource, link Link) {
		if !seen[r] && r.canBlock() && !s.wentByItself(r) && s.fitsKinds(r) {
			seen[r], found = true, append(found, s.blockerOf(r, link))
		}
	}
	for _, member := range latest(s.d.Target.members) {
		add(member, Inside)
	}
	for i, r := range own {
		if i == 0 && s.problem.Cause != cloud.InUse || i > 1 && s.problem.BlockerKinds == nil {
			continue
		}
		for _, known := range latest(r.users) {
			if s.wasInPlace(known) {
				add(known.from, Refers)
			}
		}
	}
	if s.problem.BlockerKinds != nil && s.d.Target.Ends == nil {
		for _, other := range latest(s.destroys) {
			// A relationship that could not be ended still stands.
			if other.Failure.Happened() && s.anyIs(other.Target.Ends, s.d.Target) {
				add(other.Target, Refers)
			}
		}
	}
	for _, kind := range s.problem.BlockerKinds {
		for _, other := range s.latestOfKind(kind) {
			// A relationship names what it joins, so one between two others says nothing of the target.
			if ends := other.Target.Ends; len(ends) < 2 || slices.ContainsFunc(ends, func(end string) bool { return seen[s.find(end)] }) {
				add(other.Target, OfTheKind)
			}
		}
		if slices.ContainsFunc(found, func(b Blocker) bool { return b.Resource.Kind == kind }) {
			break
		}
	}
	if found == nil {
		for _, other := range s.ofMentionedType() {
			add(other.Target, OfTheKind)
		}
	}
	if spokenOf := without(found, func(b Blocker) bool { return !s.mentionsKind(b.Resource.Kind) }); spokenOf != nil {
		return spokenOf
	}
	return found
}

func (r *Resource) canBlock() bool {
	return r.identity != nil && !r.Singleton && !slices.ContainsFunc(r.identities, func(id *identity) bool { return id.Implicit })
}

// wentByItself reports whether a listing has lacked it since it was seen, and the refusals stand all the same.
func (s *search) wentByItself(r *Resource) bool {
	return r.Sighting.shows().Present() && !s.mayHaveBeenThere(r)
}

// ofMentionedType returns, where there is only the client's output, its destroys of a type that the error speaks of.
func (s *search) ofMentionedType() []*Destroy {
	if s.run.HasTraffic || s.problem.Cause != cloud.InUse {
		return nil
	}
	return without(latest(s.byClient), func(other *Destroy) bool {
		// Any error speaks of the target's own type.
		return other.API.Cloud != s.d.API.Cloud || !s.mentionsKind(other.Client.Type) || strings.Contains(s.d.Client.Type, nounOf(other.Client.Type))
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
