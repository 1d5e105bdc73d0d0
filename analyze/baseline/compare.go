package baseline

import (
	"cmp"

	"github.com/deletetrace/deletetrace/analyze/verdict"
)

// Status says how a finding stands to the baseline. It is empty when there is none.
type Status string

// The statuses, as the JSON output spells them.
const (
	New   Status = "new"
	Known Status = "known"
	// Worse is known at a lower severity, or of a destroy that got through then and did not now.
	Worse Status = "worse"
)

// A Comparison is one run set against a baseline. A nil one stands for no baseline.
type Comparison struct {
	// Each warning and error of the baseline is in one of these. Fixed was tried again and went well.
	// Unsettled was not tried, went wrong in another way, or cannot be seen in this kind of input.
	Recurred, Fixed, Unsettled []Finding

	status map[Finding]Status
}

// Status returns the status of one of the run's findings.
func (c *Comparison) Status(s *verdict.Sequence, f verdict.Finding) Status {
	if c == nil {
		return ""
	}
	return cmp.Or(c.status[Finding{f.Rule, f.Severity, s}], New)
}

// Severity is that of the sequence's worst finding that is not known.
func (c *Comparison) Severity(s *verdict.Sequence) (worst verdict.Severity) {
	for _, f := range s.Findings {
		if c.Status(s, f) != Known {
			worst = max(worst, f.Severity)
		}
	}
	return worst
}

// Compare matches findings by rule and address. Where either side has no address it matches by rule and
// kind of resource, and then each finding of the baseline accounts for only one. A nil baseline gives nil.
func (b *Baseline) Compare(result *verdict.Result) *Comparison {
	if b == nil {
		return nil
	}
	current := worstFirst(result.Sequences)
	c := &Comparison{status: map[Finding]Status{}}
	destroys := indexDestroys(result)
	listed := map[ruleOn]bool{}
	for _, run := range b.runs {
		recurred := c.match(run.findings, current)
		for _, f := range run.findings {
			// A finding that several of the baseline's runs have is listed once.
			key := ruleOn{f.Rule, name{f.Client.Unit, f.Title()}}
			if f.Address == "" {
				key.unit = f.Resource
			}
			switch {
			case f.Severity < verdict.Warning || listed[key]:
				continue
			case recurred[f]:
				c.Recurred = append(c.Recurred, f)
			case destroys.showFixed(f, run.ofKind[kindOf(f.Sequence)]):
				c.Fixed = append(c.Fixed, f)
			default:
				c.Unsettled = append(c.Unsettled, f)
			}
			listed[key] = true
		}
	}
	return c
}

// A name is an address in its unit, or else a kind or an id.
type name struct{ unit, text string }

type ruleOn struct {
	rule string
	name
}

// match pairs findings with those of one earlier run, worst with worst, and returns those that came back.
func (c *Comparison) match(earlier []Finding, current []Finding) (recurred map[Finding]bool) {
	byAddress := map[ruleOn][]Finding{}
	withAddress, withoutAddress := map[ruleOn][]Finding{}, map[ruleOn][]Finding{}
	for _, f := range earlier {
		byKind, kind := withoutAddress, ruleOn{f.Rule, name{text: cmp.Or(kindOf(f.Sequence), f.Resource)}}
		if f.Address != "" {
			key := ruleOn{f.Rule, name{f.Client.Unit, f.Address}}
			byKind, byAddress[key] = withAddress, append(byAddress[key], f)
		}
		if kind.text != "" {
			byKind[kind] = append(byKind[kind], f)
		}
	}
	take := func(byKind map[ruleOn][]Finding, now Finding) []Finding {
		for _, text := range []string{kindOf(now.Sequence), now.Resource} {
			if key := (ruleOn{now.Rule, name{text: text}}); len(byKind[key]) > 0 {
				first := byKind[key][:1]
				byKind[key] = byKind[key][1:]
				return first
			}
		}
		return nil
	}

	recurred = map[Finding]bool{}
	for _, now := range current {
		s := now.Sequence
		matches := byAddress[ruleOn{now.Rule, name{s.Client.Unit, s.Address}}]
		if matches == nil {
			matches = take(withoutAddress, now)
		}
		if matches == nil && s.Address == "" {
			matches = take(withAddress, now)
		}
		if matches == nil {
			continue
		}
		if now.harm() <= matches[0].harm() {
			c.status[now] = Known
		} else if c.status[now] != Known {
			c.status[now] = Worse
		}
		if now.Severity >= verdict.Warning && !recurred[matches[0]] {
			for _, f := range matches {
				recurred[f] = true
			}
		}
	}
	return recurred
}

// A tally counts the destroys that go by one name.
type tally struct{ all, wentWell, withTraffic, confirmed int }

type destroyIndex struct{ byAddress, byResource, byKind, byKindAlone map[name]tally }

func indexDestroys(result *verdict.Result) destroyIndex {
	index := destroyIndex{map[name]tally{}, map[name]tally{}, map[name]tally{}, map[name]tally{}}
	kept := map[*verdict.Sequence]bool{}
	for _, left := range result.Left {
		kept[left.Sequence] = left.Why == verdict.Kept
	}
	for _, s := range result.Sequences {
		count := func(tallies map[name]tally, key name) {
			if key.text == "" {
				return
			}
			t := tallies[key]
			t.all++
			if s.EndedWell() && !s.InProgress && s.Severity() < verdict.Warning && !kept[s] {
				t.wentWell++
			}
			if len(s.Steps) > 0 {
				t.withTraffic++
			}
			if s.Outcome == verdict.Gone {
				t.confirmed++
			}
			tallies[key] = t
		}
		count(index.byAddress, name{s.Client.Unit, s.Address})
		count(index.byResource, name{text: s.Resource})
		count(index.byKind, name{text: kindOf(s)})
		if s.Address == "" {
			count(index.byKindAlone, name{text: kindOf(s)})
		}
	}
	return index
}

// showFixed reports whether the destroy was tried again and went well, by evidence that could have shown
// the finding. ofKind counts the destroys of that kind in the finding's own run.
func (index destroyIndex) showFixed(f Finding, ofKind int) bool {
	t, found := index.byAddress[name{f.Client.Unit, f.Address}]
	if !found {
		t, found = index.byResource[name{text: f.Resource}]
	}
	if !found {
		byKind := index.byKind
		if f.Address != "" {
			byKind = index.byKindAlone
		}
		// With fewer of its kind than before, it may be the one that is missing.
		t, found = byKind[name{text: kindOf(f.Sequence)}]
		found = found && t.all >= ofKind
	}
	switch {
	case !found || t.wentWell < t.all:
		return false
	case f.Client.Failed != "":
		return true
	case f.Outcome == verdict.StillExists:
		return t.confirmed == t.all
	}
	return len(f.Steps) == 0 || t.withTraffic > 0
}
