// Package render prints analysis results: as text for people, and as JSON, JUnit or GitHub annotations
// for programs.
package render

import (
	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
)

// A Run is one input with its result, or with why it has none.
type Run struct {
	// Source names the input. Text gives it above the verdict, if it is not empty.
	Source string
	Result *verdict.Result
	Err    error
	// ReportCommand writes the report on this run. It is given once, where a finding should be filed.
	ReportCommand string
	// Baseline is nil without one.
	Baseline *baseline.Comparison
	// Unlisted is set on the last run of a file that holds too many to list.
	Unlisted Unlisted
}

// Unlisted counts runs that went well and are left out.
type Unlisted struct{ Runs, Deletes int }

// Severity is that of the worst finding that the baseline does not know.
func (r Run) Severity() (worst verdict.Severity) {
	for _, s := range r.Result.Sequences {
		worst = max(worst, r.severityOf(s))
	}
	return worst
}

// severityOf makes a failed destroy an error even if no finding explains it.
func (r Run) severityOf(s *verdict.Sequence) verdict.Severity {
	if s.Client.Failed != "" && s.Severity() < verdict.Error {
		return verdict.Error
	}
	return r.Baseline.Severity(s)
}

// recurring compares the runs that could be read, and returns their sources too.
func recurring(runs []Run) (_ []*baseline.Recurrence, sources []string) {
	var results []*verdict.Result
	for _, run := range runs {
		if run.Err == nil {
			results, sources = append(results, run.Result), append(sources, run.Source)
		}
	}
	return baseline.Recurring(results), sources
}
