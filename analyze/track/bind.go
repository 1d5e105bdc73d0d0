package track

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
)

// bindAddresses gives resources their addresses, and sees to it that every address which the client began to
// destroy has a destroy, with the calls that were made for it.
func (t *tracker) bindAddresses() {
	addresses := t.run.Addresses
	if addresses == nil {
		return
	}
	index := t.indexAddresses()
	for _, r := range t.resources {
		if r.ifKnown() != nil {
			r.Address = index.best(r)
		}
	}
	for _, d := range t.destroys {
		if a := d.Target.Address; a != nil && d == d.Target.LastDestroy() {
			d.bind(a)
		}
	}
	t.bindByType()
	fromTraffic, calls := len(t.destroys), t.gatherOtherCalls()
	t.matchFailures(calls)
	for _, a := range addresses {
		if a.lacksID() {
			t.withoutID++
		}
		if a.needsDestroy() {
			t.addClientDestroy(a, calls)
		}
	}
	slices.SortStableFunc(t.destroys[fromTraffic:], func(a, b *Destroy) int { return a.Client.startedAt - b.Client.startedAt })
	t.bindCollisions()
}

// needsDestroy leaves out an address whose delete is in the traffic without it, unless there is more to tell.
func (a *Address) needsDestroy() bool {
	if a.Destroys != nil {
		return false
	}
	return a.Started && !a.ambiguous || a.Failed != "" || a.Collision != nil
}

// bindCollisions finds the destroys that creates failed on, where only the traffic knows their ids.
func (t *tracker) bindCollisions() {
	if len(t.collisions) == 0 {
		return
	}
	for _, d := range t.destroys {
		for _, id := range d.Target.allIDs() {
			if c := t.collisions[id]; c != nil && d.Client != noClient {
				d.Client.Collision, d.Client.Events = c, append(d.Client.Events, c.event)
			}
		}
	}
}

func (d *Destroy) bind(a *Address) {
	if d.Client != noClient {
		d.Client.Destroys = without(d.Client.Destroys, func(other *Destroy) bool { return other == d })
	}
	d.Client, a.Destroys = a, append(a.Destroys, d)
}

// adopt binds a destroy that the address's id did not lead to.
func (d *Destroy) adopt(a *Address) {
	if d.bind(a); a.Text != "" && !d.Target.Content {
		d.Target.Address = a
	}
}

// An addressIndex finds the addresses whose ids could be a resource's.
type addressIndex struct {
	byID, byName map[string][]*Address
	byResource   map[*Resource][]*Address
}

func (t *tracker) indexAddresses() addressIndex {
	index := addressIndex{map[string][]*Address{}, map[string][]*Address{}, map[*Resource][]*Address{}}
	for _, a := range t.run.Addresses {
		if c, _ := all.OfType(a.Type); c != nil {
			if a.api = (cloud.API{Cloud: c.Name}); c.Identify != nil {
				if api, r, ok := c.Identify(a.Type, a.ID); ok {
					a.api, a.own = api, t.table.identity(&r)
				}
				if a.fullID != "" {
					api, _, _ := c.Identify(a.Type, a.fullID)
					a.api.Region = cmp.Or(a.api.Region, api.Region)
				}
			}
		}
		if a.ID == "" {
			continue
		}
		if a.own != nil {
			r := t.find(a.own.Key)
			index.byResource[r] = append(index.byResource[r], a)
		}
		if a.own != nil && a.api.Terms().IDsAreAmbiguous {
			key := strings.ToLower(a.own.Key)
			index.byID[key] = append(index.byID[key], a)
			continue
		}
		id := strings.ToLower(a.ID)
		index.byID[id], index.byName[lastPart(id)] = append(index.byID[id], a), append(index.byName[lastPart(id)], a)
		if len(id) > 2*shownEnds {
			index.byID[starred(id)] = append(index.byID[starred(id)], a)
		}
	}
	return index
}

// shownEnds is how much a provider's log leaves at each end of an id that it takes for a credential.
const shownEnds = 4

func starred(id string) string {
	return id[:shownEnds] + strings.Repeat("*", len(id)-2*shownEnds) + id[len(id)-shownEnds:]
}

// maxNamesakes bounds the addresses that are weighed for one name. Thousands of ids can end in /default.
const maxNamesakes = 64

// best picks the address whose id fits the resource best. Several can share an id, as a bucket and its
// policy do, and then the type's name decides. Each address whose id fits whole learns of the resource.
func (index addressIndex) best(r *Resource) *Address {
	const wholeID, partsOfID, started = 1000, 500, 100
	var best *Address
	bestScore, tied := 0, false
	weigh := func(a *Address, score int) {
		if score += resemblance(a.Type, r.Kind); a.Started {
			score += started
		}
		if score > bestScore {
			best, bestScore, tied = a, score, false
		} else if score == bestScore && a != best {
			// One address can be destroyed twice under one id, in two steps of a test. The last is bound.
			tied = addressKey{a.Unit, a.Text} != addressKey{best.Unit, best.Text}
			if a.startedAt > best.startedAt {
				best = a
			}
		}
	}
	fitsWhole := func(addresses []*Address) {
		if len(addresses) > maxNamesakes {
			return
		}
		for _, a := range addresses {
			// What a probe reads can have the target's name, as a policy can its role's.
			if a.Started && !r.knownToClient && a.own != nil && a.own.Kind != r.Kind && !slices.Contains(index.byResource[r], a) {
				continue
			}
			weigh(a, wholeID)
			if r.Ends == nil && (a.resource == nil || resemblance(a.Type, r.Kind) > resemblance(a.Type, a.resource.Kind)) {
				a.resource = r
			}
		}
	}
	fitsWhole(index.byResource[r])
	ids := r.allIDs()
	for _, id := range ids {
		fitsWhole(index.byID[id])
		if namesakes := index.byName[lastPart(id)]; r.destroys != nil && len(namesakes) <= maxNamesakes {
			for _, a := range namesakes {
				if isMadeOf(strings.ToLower(a.ID), ids) {
					weigh(a, partsOfID)
				}
			}
		}
	}
	if tied {
		return nil
	}
	return best
}

// isMadeOf reports whether each part of the client's id occurs among the resource's identifiers, apart from
// an account number that the provider put in front.
func isMadeOf(clientID string, ids []string) bool {
	parts := idParts(strings.Join(ids, "/"))
	for i, part := range idParts(clientID) {
		if !slices.Contains(parts, part) && (i > 0 || strings.Trim(part, "0123456789") != "") {
			return false
		}
	}
	return true
}

// resemblance scores how well a type, such as cloud_bucket_policy, names a resource's kind. The kind's last
// word, here Policy, counts most.
func resemblance(resourceType, kind string) (score int) {
	const fits, misfits, sameNoun = 2, -3, 10
	_, words, _ := strings.Cut(resourceType, "_")
	noun := strings.TrimSuffix(kind, " attachment")
	noun = strings.TrimSuffix(strings.ToLower(noun[max(strings.LastIndexFunc(noun, func(r rune) bool { return !unicode.IsLower(r) }), 0):]), "s")
	if noun = strings.TrimLeft(noun, "/ ._"); len(noun) > 2 && strings.Contains(words, noun) {
		score += sameNoun
	}
	kind = strings.ToLower(kind)
	for word := range strings.SplitSeq(words, "_") {
		if strings.Contains(kind, word) {
			score += fits
		} else {
			score += misfits
		}
	}
	return score
}
