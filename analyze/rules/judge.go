package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

// Judge returns the findings on each destroy of the run, worst first.
func Judge(run *track.Run, calls []verdict.Call) map[*track.Destroy][]*Finding {
	j := judge{calls: calls, findings: map[*track.Destroy][]*Finding{}}
	for _, d := range run.Destroys {
		j.apply(d)
	}
	for _, d := range run.Destroys {
		j.deferToRootCause(d)
	}
	for _, a := range run.Addresses {
		if a.Failed != "" {
			j.explainFailure(a)
		}
	}
	for _, findings := range j.findings {
		slices.SortStableFunc(findings, func(a, b *Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	}
	return j.findings
}

type judge struct {
	calls    []verdict.Call
	findings map[*track.Destroy][]*Finding
}

func (j *judge) apply(d *track.Destroy) {
	var all []*Finding
	for _, rule := range All {
		if rule.needsWholeRun && !d.Run.SawEverything() && d.Client.Failed == "" {
			continue
		}
		if f := rule.check(d); f != nil {
			all = append(all, j.complete(f, rule, d))
		}
	}
	for _, f := range all {
		outranked := slices.ContainsFunc(all, func(other *Finding) bool {
			return slices.Contains(other.rule.Outranks, f.rule) && (f.Fault != verdict.Service || other.Fault == verdict.Service)
		})
		if !outranked {
			j.findings[d] = append(j.findings[d], f)
		}
	}
}

// complete fills in what the rule says of all its findings, and lowers what the evidence cannot carry.
func (j *judge) complete(f *Finding, rule *Rule, d *track.Destroy) *Finding {
	f.rule, f.Rule, f.Expected = rule, rule.Name, rule.Expected
	f.Fault = cmp.Or(f.Fault, rule.Fault)
	if f.Actions == nil {
		f.Actions = rule.Actions
	}
	f.Actions = safeInRun(d, f.Actions)
	if f.Fault == rule.Fault {
		f.Clause = cmp.Or(f.Clause, d.API.Terms().Clauses[rule.Promise])
	}
	f.Evidence = Cited(append(f.Evidence, f.Offending, cmp.Or(d.Operation.Accepted, d.First()).Exchange()))
	if len(f.Evidence) == 0 && d.Client.Failed == "" {
		f.Evidence = Cited([]int{d.LastStep().Exchange()})
	}

	open := d.Run.Live && (d.InProgress || d.Outcome == verdict.StillExists) && !rule.certainEarly
	if open {
		f.Severity = verdict.Info
	} else if f.Severity == verdict.Error {
		f.Certain = true
	}
	if f.Severity == verdict.Error && j.restsOnGuess(f) {
		f.Severity = verdict.Warning
		f.Summary += " The log leaves open which request one of these answers belongs to."
	}
	return f
}

func (j *judge) restsOnGuess(f *Finding) bool {
	return slices.ContainsFunc(f.Evidence, func(n int) bool { return j.calls[n-1].Uncertain })
}

// deferToRootCause tells a chain of refusals once: the destroy at its far end has the cause.
func (j *judge) deferToRootCause(d *track.Destroy) {
	root := d.RootCause()
	i := slices.IndexFunc(j.findings[root], func(f *Finding) bool { return f.Severity == verdict.Error })
	if i < 0 {
		return
	}
	for _, f := range j.findings[d] {
		if f.rule != &deleteOrderRace {
			continue
		}
		f.Severity = min(f.Severity, verdict.Warning)
		f.Actions = append([]advice.Action{rerun("Mend the destroy of " + root.Title() + " first.")}, f.Actions...)
		if !slices.ContainsFunc(f.Involved, func(b track.Blocker) bool { return b.Destroy == root }) {
			f.Summary += fmt.Sprintf(" The cause lies with %s, at the far end of the chain.", root.Title())
			f.Involved = append(f.Involved, root.AsBlocker(track.Named))
		}
	}
}

// explainFailure sees to it that a destroy which the client reports as failed has one finding at error.
func (j *judge) explainFailure(a *track.Address) {
	rank := func(f *Finding) int {
		switch {
		case f.passed || f.Severity == verdict.Info:
			return 0
		case f.rule == &destroyFailed:
			return 1
		case f.rule.lastResort:
			return 2
		}
		return 2 + int(f.Severity)
	}
	var best *Finding
	var bestOf *track.Destroy
	for _, d := range slices.Backward(a.Destroys) {
		for _, f := range j.findings[d] {
			if best == nil || rank(f) > rank(best) {
				best, bestOf = f, d
			}
		}
	}
	for _, d := range a.Destroys {
		j.findings[d] = slices.DeleteFunc(j.findings[d], func(f *Finding) bool { return f.rule.lastResort && f != best })
	}
	if best.Severity == verdict.Error {
		return
	}
	// That the client failed is sure. It does not make the case against the service any surer.
	if best.Fault == verdict.Service && (j.restsOnGuess(best) || best.onTiming && bestOf.API.Terms().GoneWithin == 0) {
		best.Fault = verdict.Undetermined
	}
	best.Severity, best.Certain = verdict.Error, true
}
