package baseline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// A Recurrence is how often one destroy went wrong, among the runs that tried it.
type Recurrence struct {
	// Key is as in verdict.Sequence.
	Key, Title string
	Rules      []string
	// Failed, Warned and Good hold the indexes of the runs that gave it an error, a warning, and neither.
	Failed, Warned, Good []int
	// Versions and Order hold what sets every bad run apart from every good one.
	Versions []VersionDifference
	Order    []OrderDifference
}

// Tried counts the runs that tried the destroy.
func (r *Recurrence) Tried() int { return len(r.Failed) + len(r.Warned) + len(r.Good) }

// A VersionDifference is software of which the bad runs and the good ones share no version.
type VersionDifference struct {
	Name      string
	Bad, Good []string
}

// An OrderDifference is another destroy that was over before this one began in the bad runs alone, or in the
// good runs alone.
type OrderDifference struct {
	Title      string
	FirstInBad bool
}

const (
	// mostOrdered bounds the recurrences whose order is compared, as each takes a pass over every run.
	mostOrdered = 50
	// mostOrderDifferences is small because parallel destroys also differ by chance.
	mostOrderDifferences = 3
)

// A run holds the worst sequence of each key, and its place among the sequences.
type run struct {
	*verdict.Result
	place map[string]int
}

// Recurring returns the destroys that were tried in several of the runs and went wrong in some, worst first.
func Recurring(results []*verdict.Result) (recurring []*Recurrence) {
	if len(results) < 2 {
		return nil
	}
	runs := make([]run, len(results))
	byKey := map[string]*Recurrence{}
	for i, result := range results {
		runs[i] = run{result, map[string]int{}}
		for place, s := range result.Sequences {
			if worst, seen := runs[i].place[s.Key]; s.Key != "" && (!seen || s.Severity() > result.Sequences[worst].Severity()) {
				runs[i].place[s.Key] = place
			}
			if s.Severity() >= verdict.Warning && byKey[s.Key] == nil {
				byKey[s.Key] = &Recurrence{Key: s.Key, Title: titleOf(s)}
			}
		}
	}
	for i, run := range runs {
		for key, place := range run.place {
			if r := byKey[key]; r != nil {
				r.count(i, run.Sequences[place])
			}
		}
	}
	for _, r := range byKey {
		if r.Tried() > 1 {
			recurring = append(recurring, r)
		}
	}
	slices.SortFunc(recurring, func(a, b *Recurrence) int {
		return cmp.Or(len(b.Failed)-len(a.Failed), len(b.Warned)-len(a.Warned), cmp.Compare(a.Key, b.Key))
	})
	for i, r := range recurring {
		bad, good := pick(runs, slices.Concat(r.Failed, r.Warned)), pick(runs, r.Good)
		if good == nil {
			continue
		}
		r.Versions = versionDifferences(bad, good)
		if i < mostOrdered {
			r.Order = orderDifferences(r.Key, bad, good)
		}
	}
	return recurring
}

func (r *Recurrence) count(run int, s *verdict.Sequence) {
	switch {
	case s.Severity() == verdict.Error:
		r.Failed = append(r.Failed, run)
	case s.Severity() == verdict.Warning:
		r.Warned = append(r.Warned, run)
	case s.EndedWell():
		r.Good = append(r.Good, run)
	}
	for _, f := range s.Findings {
		if f.Severity >= verdict.Warning && !slices.Contains(r.Rules, f.Rule) {
			r.Rules = append(r.Rules, f.Rule)
		}
	}
}

func pick(runs []run, indexes []int) (picked []run) {
	for _, i := range indexes {
		picked = append(picked, runs[i])
	}
	return picked
}

func versionDifferences(bad, good []run) (differences []VersionDifference) {
	inBad, inGood := versionsByName(bad), versionsByName(good)
	for _, name := range slices.Sorted(maps.Keys(inBad)) {
		shared := slices.ContainsFunc(inGood[name], func(version string) bool { return slices.Contains(inBad[name], version) })
		if inGood[name] != nil && !shared {
			differences = append(differences, VersionDifference{name, inBad[name], inGood[name]})
		}
	}
	return differences
}

func versionsByName(runs []run) map[string][]string {
	versions := map[string][]string{}
	for _, run := range runs {
		for _, v := range run.Versions {
			if !slices.Contains(versions[v.Name], v.Version) {
				versions[v.Name] = append(versions[v.Name], v.Version)
			}
		}
	}
	return versions
}

// orderDifferences names only what the findings involve, if any of that differs.
func orderDifferences(key string, bad, good []run) []OrderDifference {
	involved := map[string]bool{}
	for _, run := range bad {
		for _, f := range run.Sequences[run.place[key]].Findings {
			for _, related := range f.Related {
				if related.Sequence != nil {
					involved[related.Sequence.Key] = true
				}
			}
		}
	}
	var ofInvolved, ofOthers []OrderDifference
	for place, other := range bad[0].Sequences {
		// Among unrelated runs, two kinds of resource differ in order for no reason.
		if other.Key == key || bad[0].place[other.Key] != place || other.Address == "" && !involved[other.Key] {
			continue
		}
		first := bad[0].endedBefore(other.Key, key)
		if !allAgree(bad, other.Key, key, first) || !allAgree(good, other.Key, key, !first) {
			continue
		}
		difference := OrderDifference{titleOf(other), first}
		if involved[other.Key] {
			ofInvolved = append(ofInvolved, difference)
		} else {
			ofOthers = append(ofOthers, difference)
		}
	}
	if ofInvolved == nil {
		ofInvolved = ofOthers
	}
	return ofInvolved[:min(len(ofInvolved), mostOrderDifferences)]
}

func allAgree(runs []run, a, b string, aFirst bool) bool {
	return !slices.ContainsFunc(runs, func(r run) bool {
		_, tried := r.place[a]
		return !tried || r.endedBefore(a, b) != aFirst
	})
}

func (r run) endedBefore(a, b string) bool {
	first, second := r.Sequences[r.place[a]], r.Sequences[r.place[b]]
	if r.Run.Clock == trace.NoClock {
		return r.place[a] < r.place[b]
	}
	return first.End <= second.Start && first.Start < second.End
}
