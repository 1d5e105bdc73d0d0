package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// An extract is the part of a run that goes into a report.
type extract struct {
	source *verdict.Result
	fetch  Fetch
	// exchanges is indexed by exchange number less one, and events as the run's Terraform events are.
	exchanges, events []bool
	sequences         map[*verdict.Sequence]bool
	// deletes finds the sequences that an exchange asks to delete. A batch has several.
	deletes map[int][]*verdict.Sequence
	// eventsOf and sequencesOf find those of an address.
	eventsOf    map[instance][]int
	sequencesOf map[instance][]*verdict.Sequence
}

// An instance is a Terraform address in its unit.
type instance struct{ unit, address string }

func instanceOf(s *verdict.Sequence) instance { return instance{s.Client.Unit, s.Address} }

// indexEvents returns the indexes of each address's Terraform events.
func indexEvents(run trace.Run) map[instance][]int {
	index := map[instance][]int{}
	for i, event := range run.Terraform {
		if key := (instance{event.Unit, event.Address}); event.Address != "" {
			index[key] = append(index[key], i)
		}
	}
	return index
}

// Of a container's contents that are more than fewContents, only sampleSteps are taken from each end.
const (
	fewContents = 20
	sampleSteps = 2
)

func newExtract(source *verdict.Result, fetch Fetch) *extract {
	x := &extract{
		source: source, fetch: fetch,
		exchanges:   make([]bool, len(source.Calls)),
		events:      make([]bool, len(source.Run.Terraform)),
		sequences:   map[*verdict.Sequence]bool{},
		deletes:     map[int][]*verdict.Sequence{},
		eventsOf:    indexEvents(source.Run),
		sequencesOf: map[instance][]*verdict.Sequence{},
	}
	for _, s := range source.Sequences {
		if key := instanceOf(s); s.Address != "" {
			x.sequencesOf[key] = append(x.sequencesOf[key], s)
		}
		for _, step := range s.Steps {
			if step.Role == verdict.RoleDelete {
				x.deletes[step.Exchange] = append(x.deletes[step.Exchange], s)
			}
		}
	}
	return x
}

// add takes in sequences with all that their verdicts rest on. A delete that comes along comes whole,
// since half of one would get a verdict of its own that the run does not bear out.
func (x *extract) add(sequences []*verdict.Sequence) {
	queue := slices.Clone(sequences)
	take := func(numbers ...int) {
		for _, n := range numbers {
			if n > 0 && !x.exchanges[n-1] {
				x.exchanges[n-1] = true
				queue = append(queue, x.deletes[n]...)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s == nil || x.sequences[s] {
			continue
		}
		x.sequences[s] = true
		for i, step := range s.Steps {
			if s.Contents <= fewContents || i < sampleSteps || i >= len(s.Steps)-sampleSteps || step.Role == verdict.RoleBlocker {
				take(step.Exchange)
			}
		}
		take(s.Context...)
		// A provider may take several deletes to destroy one address, and a replay needs them all.
		queue = append(queue, x.sequencesOf[instanceOf(s)]...)
		for _, i := range slices.Concat(s.Terraform, x.eventsOf[instanceOf(s)]) {
			x.events[i] = true
		}
		for _, finding := range s.Findings {
			take(finding.Evidence...)
			take(finding.Offending)
			for _, related := range finding.Related {
				queue = append(queue, related.Sequence)
			}
		}
	}
}

func (x *extract) addEverything() {
	for _, s := range x.source.Sequences {
		x.sequences[s] = true
	}
	for _, flags := range [...][]bool{x.exchanges, x.events} {
		for i := range flags {
			flags[i] = true
		}
	}
}

// chosen returns the indexes that are set.
func chosen(flags []bool) (indexes []int) {
	for i, set := range flags {
		if set {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// run returns the facts of the run as they hold for the extract.
func (x *extract) run() trace.Run {
	run := x.source.Run
	run.Versions, run.Terraform = x.source.Versions, nil
	for _, i := range chosen(x.events) {
		run.Terraform = append(run.Terraform, x.source.Run.Terraform[i])
	}
	run.Notes = slices.DeleteFunc(slices.Clone(run.Notes), x.isAboutOthers)
	// How long the client stayed silent is evidence, and the exchanges that showed it may be gone.
	if slices.Contains(x.exchanges, false) && run.Ended.IsZero() && run.Clock == trace.ExactClock && !x.source.Began.IsZero() {
		run.Ended = x.source.Began.Add(x.source.Duration)
	}
	return run
}

// isAboutOthers reports whether a note names a delete that the extract leaves out.
func (x *extract) isAboutOthers(note string) bool {
	if len(x.sequences) == len(x.source.Sequences) {
		return false
	}
	words := map[string]bool{}
	for word := range strings.FieldsSeq(note) {
		words[strings.Trim(word, `.,;:()'"`)] = true
	}
	delete(words, "")
	return slices.ContainsFunc(x.source.Sequences, func(s *verdict.Sequence) bool {
		named := words[s.Address] || words[s.Resource] || strings.ContainsAny(s.Short, " /") && strings.Contains(note, s.Short)
		return named && !x.sequences[s]
	})
}

// notes says what the extract leaves out.
func (x *extract) notes() (notes []string) {
	if kept := len(chosen(x.exchanges)); kept < len(x.exchanges) {
		notes = append(notes, fmt.Sprintf(
			"This is an extract: it holds the %d of the run's %d exchanges that the verdict rests on, or that a replay needs.", kept, len(x.exchanges)))
	}
	contents := 0
	for s := range x.sequences {
		if s.Contents > fewContents && slices.ContainsFunc(s.Steps, func(step verdict.Step) bool { return !x.exchanges[step.Exchange-1] }) {
			contents += s.Contents
		}
	}
	if contents > 0 {
		notes = append(notes, fmt.Sprintf(
			"The run deleted, or tried to delete, %d items of contents. The extract holds the first and last requests for them.", contents))
	}
	return notes
}

// An origin identifies a sequence in both analyses, although stand-ins change its name: by the index in
// the source of its first exchange, or else of its first Terraform event, and its place in a batch.
type origin struct{ exchange, event, nth int }

// byOrigin indexes a result's sequences. exchange and event map its indexes to the source's.
func byOrigin(result *verdict.Result, exchange, event func(int) int) map[origin]*verdict.Sequence {
	index, taken := map[origin]*verdict.Sequence{}, map[origin]int{}
	for _, s := range result.Sequences {
		first := origin{exchange: -1, event: -1}
		if len(s.Steps) > 0 {
			first.exchange = exchange(s.Steps[0].Exchange - 1)
		} else if len(s.Terraform) > 0 {
			first.event = event(slices.Min(s.Terraform))
		}
		index[origin{first.exchange, first.event, taken[first]}] = s
		taken[first]++
	}
	return index
}

// counterparts pairs the extract's sequences with those that its own analysis found, and reports
// whether the two agree on every verdict.
func (x *extract) counterparts(again *verdict.Result) (pairs map[*verdict.Sequence]*verdict.Sequence, agree bool) {
	exchanges, events := chosen(x.exchanges), chosen(x.events)
	same := func(i int) int { return i }
	found := byOrigin(again, func(i int) int { return exchanges[again.Calls[i].ID-1] }, func(i int) int { return events[i] })

	pairs, agree = map[*verdict.Sequence]*verdict.Sequence{}, len(again.Sequences) == len(x.sequences)
	for key, s := range byOrigin(x.source, same, same) {
		if x.sequences[s] {
			pairs[s] = found[key]
			agree = agree && found[key] != nil && sameVerdict(s, found[key])
		}
	}
	return pairs, agree
}

func sameVerdict(a, b *verdict.Sequence) bool {
	return a.Outcome == b.Outcome && slices.EqualFunc(a.Findings, b.Findings, func(f, g verdict.Finding) bool {
		return f.Rule == g.Rule && f.Severity == g.Severity && f.Fault == g.Fault && f.Inferred == g.Inferred && len(f.Related) == len(g.Related)
	})
}
