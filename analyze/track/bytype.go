package track

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// bindByType binds the destroys that no id leads to, by type and time. A log gives no ids, and some
// providers make up ids that occur in no request.
func (t *tracker) bindByType() {
	waiting := without(t.run.Addresses, func(a *Address) bool { return !a.Started || a.Destroys != nil })
	slices.SortStableFunc(waiting, func(a, b *Address) int { return a.startedAt - b.startedAt })
	anyUnknownFailed := slices.ContainsFunc(waiting, func(a *Address) bool { return a.api.Cloud == "" && a.Failed != "" })
	for _, d := range t.destroys {
		if d.Target.Address != nil || d.Target.overflow {
			continue
		}
		begun := sort.Search(len(waiting), func(i int) bool { return waiting[i].beganAfter(d.Start) })
		best := likeliest(d, latest(waiting[:begun]))
		if len(best) != 1 {
			for _, a := range best {
				a.ambiguous = a.ID == ""
			}
			continue
		}
		a := best[0]
		if anyUnknownFailed && a.api.Cloud == "" && a.Completed && d.Failure.Happened() {
			continue // a type alone does not say that the failure was ignored, while another's error may be about it
		}
		d.bind(a)
		d.Target.Address = a
	}
}

func hasUnknownID(d *Destroy) bool { return slices.ContainsFunc(d.Target.IDs, trace.IsUnknownID) }

// localProviders send no requests, whatever their types are called.
var localProviders = []string{"random_", "null_", "time_", "tls_", "local_", "terraform_", "archive_"}

// mayCall reports whether the address's provider calls that API. An unknown provider calls unknown APIs.
func (a *Address) mayCall(api cloud.API) bool {
	if a.api.Cloud != "" {
		return a.api.Cloud == api.Cloud
	}
	return api.Cloud == all.Fallback().Name && a.Type != "" && !anyof.HasPrefix(a.Type, localProviders...)
}

// typeNoun returns the last word of a type that is no version, as "cluster" is in cloud_cluster_v2.
func typeNoun(resourceType string) string {
	if versionless, ok := strings.CutSuffix(strings.TrimRight(resourceType, "0123456789"), "_v"); ok {
		resourceType = versionless
	}
	return resourceType[strings.LastIndexByte(resourceType, '_')+1:]
}

// likeliest returns the addresses that a destroy is likeliest to be for.
func likeliest(d *Destroy, candidates []*Address) (best []*Address) {
	bestScore := 1
	for _, a := range candidates {
		// Only a log's own word, or the lack of any id, lets one address take several deletes.
		several := a.Type == d.First().Call.ResourceType || hasUnknownID(d)
		if a.Destroys != nil && !several || !a.mayCall(d.API) || a.completedBefore(d.Start) {
			continue
		}
		if score := fitByType(a, d); score > bestScore {
			best, bestScore = append(best[:0], a), score
		} else if score == bestScore {
			best = append(best, a)
		}
	}
	return best
}

// fitByType is 0 unless the type fits. An address that has an id must also share a name with the request.
func fitByType(a *Address, d *Destroy) int {
	const fits, sharesName, justStarted, isFree, inError = 100, 20, 50, 10, 60
	logged := d.First().Call.ResourceType
	if logged != "" && logged != a.Type {
		return 0
	}
	kind := strings.ToLower(d.Target.Kind)
	if logged == "" && !a.typeFits(kind) {
		return 0
	}
	if a.ID != "" && !hasUnknownID(d) && !mentionsAny(strings.ToLower(a.ID), d.Target.names()) {
		return 0
	}
	score := fits + resemblance(a.Type, kind)
	if a.Timed && d.Start-a.Start < time.Second {
		score += justStarted
	}
	if mentionsAny(strings.ToLower(a.Error), mapped(d.Target.IDs, strings.ToLower)) {
		score += inError
	}
	if a.Destroys == nil {
		score += isFree
	}
	parsed, _ := address.Parse(a.Text)
	name := strings.ToLower(d.Short + " " + lastPart(d.Name))
	for _, step := range append(parsed.Modules, parsed.Step) {
		if len(step.Name) > 2 && hasWord(name, strings.ToLower(step.Name)) {
			score += sharesName
		}
		if hasWord(name, strings.ToLower(strings.Trim(step.Key, `"`))) {
			score += sharesName
		}
	}
	return score
}

// typeFits reports whether the address's type could be that of a kind, which is in lower case.
func (a *Address) typeFits(kind string) bool {
	noun := typeNoun(a.Type)
	if a.own != nil && strings.EqualFold(a.own.Kind, kind) || strings.Contains(lastPart(kind), noun) {
		return true
	}
	// An unknown provider's types are matched more loosely: policy to policies, and usergroup to groups.
	stem := nounOf(kind)
	return a.api.Cloud == "" && len(stem) > 3 && strings.Contains(noun, strings.TrimSuffix(stem, "ie"))
}
