package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

// Run returns a run's facts with stand-ins. It comes after LearnRun and all the exchanges.
func (s *StandIns) Run(facts Run) Run {
	run := cloneRun(facts.Trace())
	for i := range run.Terraform {
		event := &run.Terraform[i]
		event.Address, event.Unit, event.ID = s.Address(event.Address), s.rename(event.Unit, false), s.terraformID(event.ID)
		if event.Timeout != "" && !isDuration(event.Timeout) {
			event.Timeout = ""
		}
		event.FullID, event.Error = s.terraformID(event.FullID), s.message(event.Error)
	}
	for i, note := range run.Notes {
		run.Notes[i] = s.message(note)
	}
	versions := run.Versions[:0]
	for _, v := range run.Versions {
		if s.keepNames || isKnownAgent(v.Name) && words.Term(v.Version) && longestNumber(v.Version) <= 8 {
			versions = append(versions, v)
		}
	}
	run.Versions, run.StandIns = versions, run.StandIns || !s.keepNames
	return Run{func() trace.Run { return run }}
}

// terraformID keeps the terms that a provider joins into an id, as the traffic does.
func (s *StandIns) terraformID(id string) string {
	for start, end := nextToken(id, 0); start < end; start, end = nextToken(id, end) {
		if token := id[start:end]; contains(s.terms, token) && !s.isName(token) {
			s.fixed = append(s.fixed, token)
		}
	}
	return s.rename(id, true)
}

// Address returns the stand-in for a Terraform address. Its type stays, and no name in it does.
func (s *StandIns) Address(text string) string {
	a, ok := address.Parse(text)
	if !ok || s.keepNames {
		return s.rename(text, false)
	}
	rename := func(step *address.Step) {
		step.Name = s.everyWord(step.Name)
		if strings.HasPrefix(step.Key, `"`) {
			step.Key = s.rename(step.Key, false)
		}
	}
	for i := range a.Modules {
		rename(&a.Modules[i])
	}
	rename(&a.Step)
	a.Type = s.resourceType(a.Type)
	return a.String()
}

// resourceType doubts the type of a provider that we do not know, which may be the user's own.
func (s *StandIns) resourceType(name string) string {
	if c, _ := all.OfType(name); c != nil {
		return name
	}
	return s.unknownWords(name)
}

func (s *StandIns) isType(name string) bool {
	c, _ := all.OfType(name)
	return c != nil || s.types[name]
}

func (s *StandIns) everyWord(name string) string {
	var out []byte
	for at := 0; at < len(name); {
		end := until(name, at, joiner)
		out = s.appendWord(out, name[at:end])
		at = span(name, end, joiner)
		out = append(out, name[end:at]...)
	}
	return string(out)
}
