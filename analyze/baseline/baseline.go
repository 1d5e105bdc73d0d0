// Package baseline compares runs: one with those before it, and several with each other.
package baseline

import (
	"cmp"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
)

// A Baseline is what earlier runs found. The zero value has found nothing.
type Baseline struct {
	runs []earlierRun
}

type earlierRun struct {
	findings []Finding
	// ofKind counts its destroys by kind.
	ofKind map[string]int
}

// A Finding is a rule's finding on a destroy. If that was read from saved output, it has little more than its
// names and its outcome.
type Finding struct {
	Rule     string
	Severity verdict.Severity
	*verdict.Sequence
}

// Title is the name by which the user knows the resource best.
func (f Finding) Title() string { return titleOf(f.Sequence) }

func titleOf(s *verdict.Sequence) string {
	return verdict.InUnit(s.Client.Unit, cmp.Or(s.Address, kindOf(s), s.Resource))
}

// harm ranks a finding by its severity, and then by whether the resource went all the same.
func (f Finding) harm() int {
	if f.EndedWell() {
		return 2 * int(f.Severity)
	}
	return 2*int(f.Severity) + 1
}

// Of returns the baseline that these runs make.
func Of(results ...*verdict.Result) *Baseline {
	b := &Baseline{}
	for _, result := range results {
		b.add(result.Sequences)
	}
	return b
}

func (b *Baseline) add(sequences []*verdict.Sequence) {
	run := earlierRun{worstFirst(sequences), map[string]int{}}
	for _, s := range sequences {
		run.ofKind[kindOf(s)]++
	}
	b.runs = append(b.runs, run)
}

func worstFirst(sequences []*verdict.Sequence) (findings []Finding) {
	for _, s := range sequences {
		for _, f := range s.Findings {
			findings = append(findings, Finding{f.Rule, f.Severity, s})
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return b.harm() - a.harm() })
	return findings
}

// kindOf stands in for a missing address. It is empty when an address is all that is known.
func kindOf(s *verdict.Sequence) string {
	switch {
	case s.Address+s.Resource+s.Key == "" && len(s.Findings) > 0:
		return s.Findings[0].Summary // an error that names nothing is known only by its words
	case s.Address == "":
		return cmp.Or(s.Kind(), s.Key)
	}
	return s.Kind()
}
