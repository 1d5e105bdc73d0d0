package httpapi

import (
	"cmp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// A Known is one row of what a cloud knows of its own errors.
type Known struct {
	// Code is a part of the code, and Phrase a part of the message in lower case. An empty one fits all.
	Code, Phrase string
	// Cause replaces the problem's, unless it is Rejected.
	Cause        cloud.Cause
	Explanation  string
	BlockerKinds []string
	ClearsItself bool
}

// Explain completes a problem from the rows that fit it. Of their causes and explanations, the first counts.
func Explain(problem *cloud.Problem, table []Known) {
	message, cause := strings.ToLower(problem.Message), cloud.Rejected
	for i := range table {
		if row := &table[i]; strings.Contains(problem.Code, row.Code) && strings.Contains(message, row.Phrase) {
			cause = cmp.Or(cause, row.Cause)
			problem.Explanation = cmp.Or(problem.Explanation, row.Explanation)
			problem.BlockerKinds = append(problem.BlockerKinds, row.BlockerKinds...)
			problem.ClearsItself = problem.ClearsItself || row.ClearsItself
		}
	}
	problem.Cause = cmp.Or(cause, problem.Cause)
}
