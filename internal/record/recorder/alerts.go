package recorder

import (
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

// alerts picks what is new in each live result.
type alerts struct {
	onDelete  func(*verdict.Result, *verdict.Sequence)
	onFinding func(*verdict.Sequence, verdict.Finding)
	told      map[alertKey]bool
}

// An alertKey identifies a delete, or something said of it, from one result to the next. Numbers and names
// can change as more is learned, but the delete's first exchange stays.
type alertKey struct {
	firstExchange int32
	// inBatch tells apart the deletes of one request, and address those with no request.
	inBatch int
	address string
	// cause stands for all deletes that one cause stops.
	cause      string
	rule, fact string
}

func (a *alerts) tell(result *verdict.Result) {
	batches := map[int32]int{}
	for _, s := range result.Sequences {
		key := alertKey{address: s.Address}
		if len(s.Steps) > 0 {
			first := result.Calls[s.Steps[0].Exchange-1].ID
			key = alertKey{firstExchange: first, inBatch: batches[first]}
			batches[first]++
			if a.onDelete != nil && a.isNew(key) {
				a.onDelete(result, s)
			}
		}
		for _, f := range s.Findings {
			if f.Certain && result.Run.Live && a.onFinding != nil && a.saysMore(key, f) {
				a.onFinding(s, f)
			}
		}
	}
}

// saysMore reports whether a finding is new, or names a blocker or a fix that it did not before.
func (a *alerts) saysMore(key alertKey, f verdict.Finding) bool {
	if f.Cause != "" {
		key = alertKey{cause: f.Cause}
	}
	key.rule = f.Rule
	more := a.isNew(key)
	for _, related := range f.Related {
		key.fact = related.Resource
		more = a.isNew(key) || more
	}
	for _, action := range f.Actions {
		if action.Kind == advice.Fix {
			key.fact = action.Command
			more = a.isNew(key) || more
		}
	}
	return more
}

func (a *alerts) isNew(key alertKey) bool {
	told := a.told[key]
	a.told[key] = true
	return !told
}
