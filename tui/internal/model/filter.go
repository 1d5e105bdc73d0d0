package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

type field int

const (
	anyText field = iota
	cloudField
	outcomeField
	faultField
	ruleField
	statusField
	fieldCount
)

// FilterFields are the prefixes that a filter's words can have.
var FilterFields = []string{"cloud:", "outcome:", "fault:", "rule:", "status:"} // in the order of the constants

// A filterText is what a filter can ask of a row, in lower case. Each status follows a space.
type filterText [fieldCount]string

func (d *Delete) filterText() *filterText {
	if d.text == nil {
		d.text = newDeleteText(d.Run.Result, d.Sequence)
	}
	return d.text
}

func newDeleteText(result *verdict.Result, s *verdict.Sequence) *filterText {
	f := &filterText{cloudField: string(s.API.Cloud), outcomeField: strings.ReplaceAll(timeline.Outcome(s), " ", "-")}
	words := []string{s.Client.Unit, s.Address, s.Short, s.Resource, s.API.Service, f[cloudField], f[outcomeField], timeline.Outcome(s)}
	for _, finding := range s.Findings {
		f[faultField] += " " + string(finding.Fault)
		f[ruleField] += " " + finding.Rule
		words = append(words, finding.Summary, finding.Rule, string(finding.Fault))
	}
	var statuses []int16
	for _, step := range s.Steps {
		if status := result.Calls[step.Exchange-1].Status; !slices.Contains(statuses, status) {
			statuses = append(statuses, status)
			f[statusField] += " " + strconv.Itoa(int(status))
			words = append(words, step.Detail)
		}
	}
	f[anyText] = strings.ToLower(strings.Join(words, " "))
	return f
}

// filterText returns that of the exchange with that number. The repeats of a call share one.
func (r *Run) filterText(number int) *filterText {
	if r.texts == nil {
		type repeat struct {
			label  *verdict.Label
			owner  *Delete
			detail string
		}
		shared := map[repeat]*filterText{}
		for i, call := range r.Calls {
			owner, step := r.Step(i + 1)
			key := repeat{call.Label, owner, step.Detail}
			if shared[key] == nil {
				shared[key] = newCallText(call, owner, step.Detail)
			}
			r.texts = append(r.texts, shared[key])
		}
	}
	return r.texts[number-1]
}

func newCallText(call verdict.Call, owner *Delete, detail string) *filterText {
	f := new(filterText)
	words := []string{call.Method, call.Operation, call.Target, call.Host, timeline.Answer(call, detail)}
	if owner != nil {
		*f = *owner.filterText()
		words = append(words, owner.Title)
	}
	if call.Probe {
		words = append(words, "probe")
	}
	f[anyText] = strings.ToLower(strings.Join(words, " "))
	f[cloudField] = string(call.API.Cloud)
	f[statusField] = " " + strconv.Itoa(int(call.Status))
	return f
}

// A filter is what the user typed after "/". A row must satisfy every word of it.
type filter struct {
	query string
	terms []term
}

type term struct {
	field   field
	value   string
	negated bool
}

func newFilter(query string) filter {
	f := filter{query: query}
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		var t term
		t.value, t.negated = strings.CutPrefix(word, "!")
		for i, prefix := range FilterFields {
			if value, found := strings.CutPrefix(t.value, prefix); found {
				t.field, t.value = cloudField+field(i), value
				break
			}
		}
		if t.value == "" { // still being typed
			continue
		}
		if t.field == statusField {
			t.value = " " + strings.TrimRight(t.value, "x")
		}
		f.terms = append(f.terms, t)
	}
	return f
}

// Query returns the filter as it was typed.
func (f *filter) Query() string { return f.query }

func (f *filter) admits(row *filterText) bool {
	for _, t := range f.terms {
		if strings.Contains(row[t.field], t.value) == t.negated {
			return false
		}
	}
	return true
}
