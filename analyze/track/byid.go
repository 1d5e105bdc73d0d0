package track

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
)

// This file finds the address of a resource by its id.

// An addressIndex finds the addresses whose ids could be a resource's.
type addressIndex struct {
	byID, byName map[string][]*Address
	byResource   map[*Resource][]*Address
}

func (t *tracker) indexAddresses() addressIndex {
	index := addressIndex{map[string][]*Address{}, map[string][]*Address{}, map[*Resource][]*Address{}}
	add := func(to map[string][]*Address, key string, a *Address) { to[key] = append(to[key], a) }
	for _, a := range t.run.Addresses {
		t.identifyAddress(a)
		if a.ID == "" {
			continue
		}
		if a.own != nil {
			r := t.find(a.own.Key)
			index.byResource[r] = append(index.byResource[r], a)
			if a.api.Terms().IDsAreAmbiguous {
				add(index.byID, strings.ToLower(a.own.Key), a)
				continue
			}
		}
		id := strings.ToLower(a.ID)
		add(index.byID, id, a)
		add(index.byName, lastPart(id), a)
		if len(id) > 2*shownEnds {
			add(index.byID, starred(id), a)
		}
	}
	return index
}

// identifyAddress asks the cloud of the address's provider which resource its type and id stand for.
func (t *tracker) identifyAddress(a *Address) {
	c, _ := all.OfType(a.Type)
	if c == nil {
		return
	}
	a.api = cloud.API{Cloud: c.Name}
	if c.Identify == nil {
		return
	}
	if api, r, ok := c.Identify(a.Type, a.ID); ok {
		a.api, a.own = api, t.table.identity(&r)
	}
	if a.fullID != "" {
		api, _, _ := c.Identify(a.Type, a.fullID)
		a.api.Region = cmp.Or(a.api.Region, api.Region)
	}
}

// shownEnds is how much a provider's log leaves at each end of an id that it takes for a credential.
const shownEnds = 4

func starred(id string) string {
	return id[:shownEnds] + strings.Repeat("*", len(id)-2*shownEnds) + id[len(id)-shownEnds:]
}

// maxNamesakes bounds the addresses that are weighed for one name. Thousands of ids can end in /default.
const maxNamesakes = 64

// unlessMany returns nil in place of too many namesakes.
func unlessMany(namesakes []*Address) []*Address {
	if len(namesakes) > maxNamesakes {
		return nil
	}
	return namesakes
}

// best picks the address whose id fits the resource best. Several can share an id, as a bucket and its
// policy do, and then the type's name decides. Each address whose id fits whole learns of the resource.
func (index addressIndex) best(r *Resource) *Address {
	const wholeID, partsOfID = 1000, 500
	ranking := addressRanking{kind: r.Kind}
	fitsWhole := func(a *Address) {
		ranking.add(a, wholeID)
		if r.Ends == nil && (a.resource == nil || resemblance(a.Type, r.Kind) > resemblance(a.Type, a.resource.Kind)) {
			a.resource = r
		}
	}
	for _, a := range unlessMany(index.byResource[r]) {
		fitsWhole(a)
	}
	ids := r.allIDs()
	for _, id := range ids {
		for _, a := range unlessMany(index.byID[id]) {
			if !a.isProbedNamesake(r) {
				fitsWhole(a)
			}
		}
		if r.destroys == nil {
			continue
		}
		for _, a := range unlessMany(index.byName[lastPart(id)]) {
			if isMadeOf(strings.ToLower(a.ID), ids) {
				ranking.add(a, partsOfID)
			}
		}
	}
	if ranking.tied {
		return nil
	}
	return ranking.best
}

// isProbedNamesake reports whether what a probe read only has the address's name, as a policy can its role's.
func (a *Address) isProbedNamesake(r *Resource) bool {
	return !r.knownToClient && a.own != nil && a.own.Kind != r.Kind
}

// An addressRanking keeps the address that fits a resource of one kind best.
type addressRanking struct {
	kind  string
	best  *Address
	score int
	tied  bool
}

func (r *addressRanking) add(a *Address, score int) {
	const started = 100
	score += resemblance(a.Type, r.kind)
	if a.Started {
		score += started
	}
	switch {
	case score > r.score:
		r.best, r.score, r.tied = a, score, false
	case score == r.score && a != r.best:
		// One address can be destroyed twice under one id, in two steps of a test. The last is bound.
		r.tied = addressKey{a.Unit, a.Text} != addressKey{r.best.Unit, r.best.Text}
		if a.startedAt > r.best.startedAt {
			r.best = a
		}
	}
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
	noun := lastWord(strings.TrimSuffix(kind, " attachment"))
	if len(noun) > 2 && strings.Contains(words, noun) {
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

// lastWord returns "table" for "Microsoft.Network/routeTables".
func lastWord(kind string) string {
	start := max(strings.LastIndexFunc(kind, func(r rune) bool { return !unicode.IsLower(r) }), 0)
	return strings.TrimLeft(strings.TrimSuffix(strings.ToLower(kind[start:]), "s"), "/ ._")
}
