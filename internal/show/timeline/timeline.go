// Package timeline lays out a sequence and puts it into words, once for the text verdict, the
// terminal browser and the report. It returns recorded text as it is: each medium escapes it.
package timeline

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// A Row is one step, or several like ones folded together.
type Row struct {
	// At is the first step's start, counted from the sequence's first delete.
	At time.Duration
	// Operation is such as "DELETE" or "ec2 DeleteVpc", Target such as "experiments/demo" or
	// "operation", and Answer such as "200 InProgress".
	Operation, Target, Answer string
	Role                      verdict.Role
	Phase                     verdict.Phase
	// Exchanges holds the folded exchanges' numbers, ascending.
	Exchanges []int
	Probe     bool
	// Related is set on a step of another resource's delete. Its At can be negative.
	Related bool
	// Evidence is set when a finding cites one of the exchanges, and Remark when it points at one.
	Evidence bool
	Remark   string
}

// Rows returns the sequence's timeline. A step folds into an earlier row that says the same, as long as
// nothing new happened between them, so that alternating polls and reads fold too.
func Rows(result *verdict.Result, sequence *verdict.Sequence) []Row {
	var rows []Row
	repeating := 0 // rows from here on can still take repeats
	for _, step := range sequence.Steps {
		row := newRow(result, sequence, step)
		like := slices.IndexFunc(rows[repeating:], func(r Row) bool { return r.Role == row.Role && r.Probe == row.Probe })
		if like >= 0 {
			if earlier := &rows[repeating+like]; earlier.saysTheSame(row) {
				earlier.Exchanges = append(earlier.Exchanges, step.Exchange)
				continue
			}
		}
		if like >= 0 || len(rows) > 0 && rows[len(rows)-1].Phase != row.Phase {
			repeating = len(rows)
		}
		row.Exchanges = []int{step.Exchange}
		rows = append(rows, row)
	}
	rows = append(rows, relatedRows(result, sequence)...)
	slices.SortStableFunc(rows, func(a, b Row) int { return a.Exchanges[0] - b.Exchanges[0] })
	for i := range rows {
		rows[i].mark(sequence.Findings)
	}
	return rows
}

// relatedRows returns the steps of other deletes that the findings cite, so that the cause is in view.
func relatedRows(result *verdict.Result, sequence *verdict.Sequence) (rows []Row) {
	for _, finding := range sequence.Findings {
		for _, exchange := range finding.Evidence {
			if _, own := sequence.StepIndex(exchange); own {
				continue
			}
			for _, related := range finding.Related {
				other := related.Sequence
				if other == nil {
					continue
				}
				if i, found := other.StepIndex(exchange); found {
					row := newRow(result, other, other.Steps[i])
					row.At += other.Start - sequence.Start
					row.Exchanges, row.Related = []int{exchange}, true
					if row.Role == verdict.RolePoll {
						row.Target = "operation of " + other.Short
					}
					rows = append(rows, row)
					break
				}
			}
		}
	}
	return rows
}

func newRow(result *verdict.Result, sequence *verdict.Sequence, step verdict.Step) Row {
	call := result.Calls[step.Exchange-1]
	row := Row{
		At:        call.Start - sequence.Start,
		Operation: call.Operation,
		Target:    call.Target,
		Answer:    Answer(call, step.Detail),
		Role:      step.Role,
		Phase:     step.Phase,
		Probe:     call.Probe,
	}
	switch step.Role {
	case verdict.RolePoll:
		row.Target = "operation"
	case verdict.RoleDelete, verdict.RoleRead:
		row.Target = sequence.Short // a batch's own target is its first item
	}
	return row
}

func (r *Row) saysTheSame(other Row) bool {
	return r.Operation == other.Operation && r.Target == other.Target && r.Answer == other.Answer && r.Phase == other.Phase
}

func (r *Row) mark(findings []verdict.Finding) {
	holds := func(exchange int) bool {
		_, found := slices.BinarySearch(r.Exchanges, exchange)
		return found
	}
	for _, finding := range findings {
		r.Evidence = r.Evidence || slices.ContainsFunc(finding.Evidence, holds)
		if r.Remark == "" && holds(finding.Offending) {
			r.Remark = finding.Remark
		}
	}
}

// Abridge keeps the ends and the evidence of a timeline that has more than limit rows. A row without
// exchanges stands for each gap, and its Target says how many are missing.
func Abridge(rows []Row, limit int) (kept []Row) {
	if len(rows) <= limit {
		return rows
	}
	skipped := 0
	for i, row := range rows {
		inMiddle := i >= limit/3 && i < len(rows)-limit/3
		if inMiddle && (!row.Evidence || len(kept) >= 2*limit) {
			skipped += len(row.Exchanges)
			continue
		}
		if skipped > 0 {
			kept = append(kept, Row{Target: printable.Count(skipped, "more exchange")})
			skipped = 0
		}
		kept = append(kept, row)
	}
	return kept
}

// WorstFirst returns the sequences by falling severity, then those that did not end well, then in order.
func WorstFirst(sequences []*verdict.Sequence) []*verdict.Sequence {
	rank := func(s *verdict.Sequence) int {
		if s.EndedWell() {
			return 2 * int(s.Severity())
		}
		return 2*int(s.Severity()) + 1
	}
	sorted := slices.Clone(sequences)
	slices.SortStableFunc(sorted, func(a, b *verdict.Sequence) int { return rank(b) - rank(a) })
	return sorted
}
