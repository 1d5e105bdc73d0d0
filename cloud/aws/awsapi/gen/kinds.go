package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// A kind is a type of thing that a service can delete, as its deletes describe it.
type kind struct {
	awsapi.Kind
	override
	term term
	// deletes all identify it in the same way. The first gave it its slots.
	deletes []*operation
	// slots holds, for each of Slots, the parameters that can fill it.
	slots                [][]field
	isRead, hasTombstone bool
}

var (
	secret = regexp.MustCompile(`(?i)(token|password|secret|credentials?|handle)$`)
	// notIdentity matches parameters that steer a delete or hold data, unless they are part of its URI.
	notIdentity = regexp.MustCompile(`(?i)values?$|^statement$|(?-i:^etag|ETag|Etag)$|ifmatch|reason|description$|` +
		`comment$|message$|content$|body$|^(expected|previous|current|final|force|skip|new|retain)|revision(id)?$|lockversion|` +
		`requestid$|idempotency|indays$|^dryrun|^action$|^(authentication|verification)code|^pin$`)
	// notScope matches optional parameters that a client may send or leave out for the same resource.
	notScope  = regexp.MustCompile(`(?i)account(id)?$|owner(id)?$|^(registry|catalog)id$|role(arn)?$|url$|^target|snapshot`)
	qualifier = regexp.MustCompile(`(?i)(qualifier|version|versionnumber)$`)
)

// findKinds groups a service's deletes by what they delete.
func findKinds(m *model) ([]*kind, error) {
	var deletes []*operation
	for _, op := range m.operations {
		if awsapi.VerbOf(op.Name) == cloud.Delete {
			deletes = append(deletes, op)
		}
	}
	// The plainest delete of each thing goes first.
	rank := func(op *operation) int {
		if strings.HasPrefix(op.Name, "Delete") {
			return len(op.Name)
		}
		return 100 + len(op.Name)
	}
	slices.SortStableFunc(deletes, func(a, b *operation) int { return rank(a) - rank(b) })

	var nouns []term
	for _, op := range deletes {
		if k := newKind(m, op); !k.Relation {
			nouns = append(nouns, k.term)
		}
	}
	var kinds []*kind
	for _, op := range deletes {
		k := newKind(m, op)
		at := slices.IndexFunc(kinds, func(other *kind) bool { return other.term.equal(k.term) && other.Relation == k.Relation })
		if at >= 0 && kinds[at].isNamedBy(m.identifiers(op)) {
			kinds[at].deletes = append(kinds[at].deletes, op)
			continue
		}
		if at >= 0 { // the same noun, identified in another way
			k.Noun += "Entry"
		}
		if err := k.findSlots(m, nouns); err != nil {
			return nil, err
		}
		kinds = append(kinds, k)
	}
	for _, k := range kinds {
		k.linkSlots(kinds)
	}
	return kinds, nil
}

func newKind(m *model, op *operation) *kind {
	verb, noun := awsapi.CutVerb(op.Name)
	head, tail := cutPreposition(noun)
	k := &kind{override: overrides[m.name+" "+op.Name], deletes: []*operation{op}}
	k.Relation = k.relation || awsapi.IsRelationVerb(verb) || verb == "Deregister" && tail != ""
	switch {
	case k.noun != "":
		noun = k.noun
	case noun == "":
		noun = "Resource"
	case k.Relation:
		noun = head + tail
	}
	k.Noun, k.term = noun, termOf(noun)
	return k
}

// identifiers returns the parameters that could identify something, those inside structures last.
func (m *model) identifiers(op *operation) []field {
	var found []field
	level := m.params(op)
	for range 3 {
		var next []field
		for _, f := range level {
			if f.isScalar() && !secret.MatchString(f.name) && (f.Location == "uri" || !notIdentity.MatchString(f.name)) {
				found = append(found, f)
			}
			if f.of.Type != "structure" || awsapi.IsFreeForm(f.name) || strings.Contains(strings.ToLower(f.name), "filter") {
				continue
			}
			for _, inner := range m.fields(f.of, f.path, true) {
				inner.required, inner.list = inner.required && f.required, inner.list || f.list
				if f.required || inner.form() != "" && f.list && awsapi.VerbOf(op.Name) == cloud.Delete {
					next = append(next, inner)
				}
			}
		}
		level = next
	}
	return found
}

func (k *kind) findSlots(m *model, nouns []term) error {
	op := k.deletes[0]
	params := slices.DeleteFunc(m.identifiers(op), func(f field) bool { return slices.Contains(k.ignore, f.name) })
	isNoun := func(t term) bool { return slices.ContainsFunc(nouns, t.equal) }
	var own, scope []field
	if k.own != nil {
		for _, name := range k.own {
			at := slices.IndexFunc(params, func(f field) bool { return f.name == name })
			if at < 0 {
				return fmt.Errorf("%s has no parameter %s, which its override names", op.Name, name)
			}
			own = append(own, params[at])
		}
	} else if !k.Relation {
		own = k.ownParams(m, params, isNoun)
	}
	for _, f := range params {
		named := f.form() != "" && f.of.Type == "string" || isNoun(f.stem()) || qualifier.MatchString(f.name)
		switch {
		case slices.ContainsFunc(own, func(o field) bool { return o.path == f.path }):
		case f.required && f.Location == "header" && strings.HasSuffix(f.name, "AccountId"):
		case f.required, named && k.own == nil && (!notScope.MatchString(f.name) || k.Relation || len(params) == 1):
			scope = append(scope, f)
		}
	}
	// A batch's list goes last, since that is what the items of its answer name.
	slices.SortStableFunc(scope, func(a, b field) int { return boolRank(a.list) - boolRank(b.list) })
	if at := slices.IndexFunc(scope, func(f field) bool { return f.name == k.first }); at > 0 {
		scope[0], scope[at] = scope[at], scope[0]
	}
	for _, f := range scope {
		k.addSlot(!f.required, f)
	}
	k.Own = own != nil && !k.Relation
	if own != nil {
		k.addSlot(false, own...)
	}
	if len(k.slots) > 0 && k.slots[len(k.slots)-1][0].list && k.noun == "" {
		k.Noun = singular(k.Noun)
	}
	k.Singleton = !k.Own && !k.Relation
	if k.Relation {
		_, noun := awsapi.CutVerb(op.Name)
		head, _ := cutPreposition(noun)
		k.Subject = slices.IndexFunc(k.slots, func(slot []field) bool { return slot[0].stem().abbreviates(termOf(head)) })
		if k.Subject < 0 {
			k.Subject = max(0, len(k.slots)-1)
		}
	}
	return nil
}

func (k *kind) addSlot(optional bool, alternatives ...field) {
	k.slots, k.Slots = append(k.slots, alternatives), append(k.Slots, awsapi.Slot{Optional: optional})
}

// ownParams returns the alternative parameters that name the resource itself.
func (k *kind) ownParams(m *model, params []field, isNoun func(term) bool) []field {
	isCreated := slices.ContainsFunc(m.operations, func(op *operation) bool {
		verb, noun := awsapi.CutVerb(op.Name)
		return awsapi.VerbOf(op.Name) == cloud.Create && verb != "Put" && verb != "Set" && termOf(noun).equal(k.term)
	})
	// DeleteAccessPointPolicy's Name is that of the access point.
	isPart := false
	for end := 1; end < len(k.term) && !isCreated; end++ {
		isPart = isPart || isNoun(k.term[:end])
	}
	hasParent := slices.ContainsFunc(params, func(f field) bool { return f.required && f.form() != "" && len(f.stem()) > 0 })
	tests := []func(field) bool{
		func(f field) bool {
			return termOf(f.name).equal(k.term) && f.required || f.stem().abbreviates(k.term) && (f.form() != "" || f.required || len(params) == 1)
		},
		func(f field) bool { return len(f.stem()) == 0 && (!isPart || hasParent) },
		func(f field) bool { return f.form() != "" && k.term.abbreviates(f.stem()) && !isNoun(f.stem()) },
		func(f field) bool {
			return isCreated && f.form() != "" && !isPartOf(f, k.term) && !isNoun(f.stem()) && !notScope.MatchString(f.name)
		},
	}
	for _, required := range []bool{true, false} {
		for i, test := range tests {
			own := slices.DeleteFunc(slices.Clone(params), func(f field) bool {
				// DeleteInlinePolicyFromPermissionSet leaves the permission set.
				isAnother := !isCreated && isNoun(f.stem()) && !f.stem().equal(k.term)
				return f.required != required || isAnother || len(f.of.Enum) > 0 && f.form() == "" || !test(f)
			})
			switch {
			case len(own) == 0:
			case required:
				k.Borrowed = i == len(tests)-1
				slices.Reverse(own) // Of equals, the last is the most particular.
				return []field{slices.MinFunc(own, byForm)}
			case i < len(tests)-1:
				own = append(own, slices.DeleteFunc(slices.Clone(params), func(f field) bool { return i != 0 || f.required || !tests[1](f) })...)
				slices.SortStableFunc(own, byForm)
				return own
			}
		}
	}
	return nil
}

// isPartOf reports whether the noun starts with what the field names, as "BucketPolicy" does with "Bucket".
func isPartOf(f field, noun term) bool {
	return len(f.stem()) > 0 && len(f.stem()) < len(noun) && noun[:len(noun)-1].contains(f.stem()[len(f.stem())-1:])
}

// byForm puts the surer form of an identifier first.
func byForm(a, b field) int {
	forms := []string{"id", "identifier", "name", "arn", "url", ""}
	return slices.Index(forms, a.form()) - slices.Index(forms, b.form())
}

func boolRank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// linkSlots notes which of the service's other resources each slot names.
func (k *kind) linkSlots(kinds []*kind) {
	for i := range len(k.slots) - boolRank(k.Own) {
		f := k.slots[i][0]
		var best *kind
		for _, other := range kinds {
			if other == k || !other.Own {
				continue
			}
			last := other.slots[len(other.slots)-1][0]
			if f.stem().equal(other.term) {
				best = other
				break
			}
			if best == nil && f.name == last.name && (len(f.stem()) > 0 || k.term.hasPrefix(other.term)) {
				best = other
			}
		}
		if best != nil {
			k.linkSlot(i, best)
		}
	}
}

func (k *kind) linkSlot(i int, to *kind) {
	var within []int
	for j, outer := range to.slots[:len(to.slots)-1] {
		at := slices.IndexFunc(k.slots, func(slot []field) bool { return slot[0].stem().equal(outer[0].stem()) })
		if at >= 0 && at != i {
			within = append(within, at)
		} else if !to.Slots[j].Optional {
			return
		}
	}
	k.Slots[i].Of, k.Slots[i].Within = to.Noun, within
}

// namedFields returns the fields whose names leave no doubt about which kind of resource they name.
func namedFields(m *model, kinds []*kind) map[string]string {
	named := map[string]string{}
	for _, k := range kinds {
		if !k.Own || len(k.slots) != 1 || m.name == "ec2" {
			continue
		}
		if f := k.slots[0][0]; f.stem().equal(k.term) && f.form() != "" && f.form() != "arn" && !f.list && !strings.Contains(f.path, "/") {
			named[f.path] = k.Noun
		}
	}
	maps.Copy(named, moreNamedFields[m.name])
	return named
}
