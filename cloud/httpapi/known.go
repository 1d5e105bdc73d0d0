package httpapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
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

// UniqueID is an expression for the ids that cannot be taken for a word or a count.
const UniqueID = `\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}|ocid1\.[\w.-]*\w)\b`

var (
	uniqueID = lazy.Compile(UniqueID)
	// holderClause matches from a phrase of heldBy to the end of its sentence, or to what gives the id of something else.
	holderClause = lazy.Compile(`\b(?:` + strings.Join(heldBy, "|") + `) (.*?)(?:\. |$| (?:in|of|on|for) |(?i:request|trace|correlation))`)
	moreHolders  = lazy.Compile(`\bids? for these \w+ (?:is|are):? (.*)`)
)

// NameHolders gives a refusal the blockers that its message names by id alone. That takes a target with an id, since
// a message can as well say that the holder is attached to the target.
func NameHolders(e *cloud.Event) {
	p := e.Problem
	if p == nil || p.Cause != cloud.InUse || p.Blockers != nil || e.Resource.Name == "" {
		return
	}
	for _, pattern := range [...]lazy.Regexp{moreHolders, holderClause} {
		at := pattern().FindStringSubmatchIndex(p.Message)
		if at == nil || !slices.ContainsFunc(e.Resource.IDs, func(id string) bool { return strings.Contains(p.Message[:at[0]], id) }) {
			continue
		}
		const mostHolders = 20
		for _, id := range slices.Compact(uniqueID().FindAllString(p.Message[at[2]:at[3]], mostHolders)) {
			if !strings.Contains(e.Resource.Name, id) {
				p.Blockers = append(p.Blockers, cloud.Mention{Name: id, Keys: []string{id}, ByID: true})
			}
		}
		return
	}
}
