package analyze_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

// check returns each way in which a result differs from what the story expects.
func (s *story) check(result *verdict.Result) (wrong []string) {
	expect := func(holds bool, format string, values ...any) {
		if !holds {
			wrong = append(wrong, fmt.Sprintf(format, values...))
		}
	}
	got, said, facts := verdictOf(result), wordsOf(result), factsOf(result)
	expect(slices.Equal(got, s.want), "got  %q\nwant %q", got, s.want)
	expect(strings.Contains(strings.Join(got, " "), " "+s.rule+":") == s.faulty, "%s should fire: %v", s.rule, s.faulty)
	for _, text := range s.says {
		expect(strings.Contains(said, text), "no finding says %q", text)
	}
	for _, text := range s.never {
		expect(!strings.Contains(said, text), "a finding says %q", text)
	}
	for _, fact := range s.has {
		expect(slices.Contains(facts, fact), "it lacks %q", fact)
	}
	for _, text := range s.lacks {
		expect(!strings.Contains(strings.Join(facts, "\n"), text), "it has %q", text)
	}
	var left []string
	for _, item := range result.Left {
		left = append(left, cmp.Or(item.Address, item.Resource)+" "+string(item.Why))
	}
	expect(s.left == nil || slices.Equal(left, s.left), "left %q, want %q", left, s.left)
	return wrong
}

func wordsOf(result *verdict.Result) string {
	var said strings.Builder
	for _, sequence := range result.Sequences {
		said.WriteString(sequence.Address + "\n")
		for _, f := range sequence.Findings {
			said.WriteString(f.Summary + "\n" + advice.Text(f.Actions) + "\n")
			for _, related := range f.Related {
				said.WriteString(related.Resource + "\n")
			}
		}
	}
	return said.String()
}

// factsOf spells what a result holds besides its verdict and its words. Most start with a sequence's name.
func factsOf(result *verdict.Result) (facts []string) {
	add := func(holds bool, words ...any) {
		if holds {
			facts = append(facts, strings.TrimSpace(fmt.Sprintln(words...)))
		}
	}
	add(true, "the run lasts", result.Duration)
	for _, s := range result.Sequences {
		name := lastWord(s.Short)
		add(s.Address != "", name, "is", verdict.InUnit(s.Client.Unit, s.Address))
		add(s.API.Region != "", name, "in", s.API.Region)
		add(true, name, "lasts", s.Start, "to", s.End)
		add(s.InProgress, name, "in progress")
		add(s.Contents > 0, name, "counts", s.Contents)
		add(len(s.Context) > 0, name, "rests on", s.Context)
		var roles, phases []string
		for _, step := range s.Steps {
			roles, phases = append(roles, string(step.Role)), append(phases, [...]string{"waiting", "refused", "done", "lingering", "absent"}[step.Phase])
			add(step.Detail != "", name, "step", step.Exchange, step.Detail)
		}
		add(true, name, "steps", roles)
		add(true, name, "phases", phases)
		for _, f := range s.Findings {
			add(true, name, "cites", f.Evidence)
			var kinds []advice.Kind
			for _, action := range f.Actions {
				kinds = append(kinds, action.Kind)
			}
			add(true, name, "advises", kinds)
			add(f.Certain, name, "certain")
			add(f.Inferred, name, "inferred")
			add(f.Clause.Text != "", name, "has a clause")
			add(f.Cause != "", name, "cause", f.Cause)
		}
	}
	for _, r := range result.Relations {
		add(true, lastWord(r.From.Short), r.Kind, lastWord(r.To.Short))
	}
	for _, item := range result.Left {
		add(true, cmp.Or(item.Address, lastWord(item.Resource)), "left:", item.Reason)
	}
	return facts
}
