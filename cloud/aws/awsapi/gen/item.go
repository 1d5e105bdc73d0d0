package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// An item is the part of a result that describes a resource.
type item struct {
	paths awsapi.Paths
	many  bool
	// isSure is set when the place bears the name of the kind.
	isSure bool
	match  match
	label  string
	states []field
}

// findItem looks for the structure in an operation's result that describes a kind: one in a list if
// many is set, else one outside any. It returns nil if there is none.
func (m *model) findItem(op *operation, k *kind, many bool) *item {
	output := m.Shapes[op.Output.Shape]
	if output == nil {
		return nil
	}
	var best *item
	var bestScore int
	level := []field{{of: output}}
	for depth := range 4 {
		var next []field
		for _, place := range level {
			if place.list == many {
				switch it, score := m.scoreItem(place, k, depth); {
				case score > bestScore:
					best, bestScore = it, score
				case many && it != nil && score == bestScore && it.match.last()[0].path == best.match.last()[0].path:
					best.paths = append(best.paths, place.path) // as MetricAlarms is beside CompositeAlarms
				}
			}
			for _, f := range m.fields(place.of, place.path, false) {
				f.list = f.list || place.list
				if (f.of.Type == "structure" || f.list && !place.list) && !awsapi.IsFailureList(f.name) &&
					(many || !f.list) && (depth == 0 || !awsapi.IsFreeForm(f.name)) {
					next = append(next, f)
				}
			}
		}
		level = next
	}
	return best
}

// scoreItem says how likely it is that a place in a result describes the kind. Zero means that it does not.
func (m *model) scoreItem(place field, k *kind, depth int) (*item, int) {
	it := &item{paths: awsapi.Paths{place.path}, many: place.list}
	if place.of.Type != "structure" { // a list of bare identifiers
		place.path = ""
		it.match = k.match([]field{place}, false)
		if it.match.last() == nil || depth > 1 {
			return nil, 0
		}
		return it, 1
	}
	fields := slices.DeleteFunc(m.fields(place.of, "", false), func(f field) bool { return f.list })
	it.match, it.states = k.match(fields, false), m.stateFields(fields, k)
	for _, f := range k.match(fields, true).last() {
		if k.Own && !slices.ContainsFunc(it.match.last(), func(own field) bool { return own.path == f.path }) {
			it.label = f.path
		}
	}

	for _, f := range fields {
		if slices.Contains(k.aliases, f.name) && it.match.last() != nil {
			it.match[len(it.match)-1] = append(it.match.last(), f)
		}
	}

	last := k.term[len(k.term)-1:]
	isNamed := termOf(place.name).contains(last) || termOf(place.typeName).contains(last)
	isPlain := depth == 0 || depth == 1 && (!place.list || slices.Contains([]string{"item", "list", "summary", "result", "entry"}, strings.Join(termOf(place.name), "")))
	it.isSure = termOf(place.name).equal(k.term) || termOf(place.typeName).equal(k.term)
	hasID := it.match.last() != nil
	isSpecific := slices.ContainsFunc(it.match.last(), func(f field) bool { return len(f.stem()) > 0 })
	switch {
	case place.list && !hasID, !isNamed && !isPlain && (!isSpecific || depth > 1),
		!hasID && depth > 0 && (!isNamed || depth > 1), !isNamed && !isSpecific && depth > 0 && !place.list:
		return nil, 0
	}
	return it, 10 - 2*depth + 6*boolRank(hasID) + 3*boolRank(len(it.states) > 0) + boolRank(isNamed) +
		2*boolRank(termOf(place.name).equal(k.term))
}

// deletionMark matches the flags and times that stand in for a state.
var deletionMark = regexp.MustCompile(`(?i)^(deleted(at|on|date|time|timestamp)?|deletion(date|time))$`)

// stateFields returns the fields that hold the resource's own state, never that of one of its parts.
func (m *model) stateFields(fields []field, k *kind) []field {
	var states []field
	for _, f := range fields {
		if slices.Contains(k.states, f.name) {
			states = append(states, f)
			continue
		}
		t := termOf(f.name)
		subject, ending := t[:len(t)-1], t[len(t)-1]
		if t.equal(term{"lifecycl"}) || t.equal(term{"statu", "cod"}) {
			subject, ending = nil, "stat"
		}
		isOwn := len(subject) == 0 || subject.abbreviates(k.term) || k.term.hasPrefix(subject) && len(k.term) == len(subject)+1 && k.Own ||
			k.Own && subject.equal(k.slots[len(k.slots)-1][0].stem()) ||
			slices.Contains([]string{"lifecycl", "lifcycl", "current", "provisioning", "configuration"}, strings.Join(subject, "")) ||
			k.Relation && (subject.equal(term{"association"}) || subject.equal(term{"attachment"}))
		if ending != "stat" && ending != "statu" || !isOwn {
			continue
		}
		if f.of.Type == "string" {
			states = append(states, f)
		}
		for _, inner := range m.fields(f.of, f.path, false) {
			if inner.of.Type == "string" && !inner.list && slices.Contains([]string{"name", "code", "state", "status", "statuscode", "value"}, strings.ToLower(inner.name)) {
				states = append(states, inner)
			}
		}
	}
	if states != nil {
		return states
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		return f.of.Type != "timestamp" && f.of.Type != "boolean" || !deletionMark.MatchString(f.name)
	})
}
