package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// bindOperations works out, for each operation, which kind it concerns and where it names it.
func bindOperations(m *model, kinds []*kind) map[string]*awsapi.Operation {
	// Longer nouns first: CreateDBClusterSnapshot concerns a snapshot, not a cluster.
	kinds = slices.Clone(kinds)
	slices.SortStableFunc(kinds, func(a, b *kind) int { return len(b.term) - len(a.term) })
	bound := map[string]*awsapi.Operation{}
	for _, op := range m.operations {
		b := binding{
			Operation: &awsapi.Operation{Verb: awsapi.VerbOf(op.Name), RawRequest: m.isRaw(op.Input), RawResponse: m.isRaw(op.Output)},
			m:         m, op: op, params: m.identifiers(op),
		}
		switch b.Verb {
		case cloud.Delete:
			b.bindDelete(kinds)
		case cloud.Read:
			b.bindRead(kinds)
		case cloud.Create:
			b.bindCreate(kinds)
		case cloud.Update:
			b.bindUpdate(kinds)
		}
		if slices.Contains(deploys, m.name+" "+op.Name) {
			if b.Verb != cloud.Create {
				b.Operation = &awsapi.Operation{}
			}
			b.Verb = cloud.Deploy
		}
		bound[op.Name] = b.Operation
	}
	for _, k := range kinds {
		// Where no read could show the end of a delete, no client can be blamed for not awaiting it.
		k.Background = k.Background && k.isRead && !k.foreground || k.background
		k.Lingers = k.Lingers && !k.foreground || k.background
		k.Gone = append(k.Gone, k.gone...)
		verb, _ := awsapi.CutVerb(k.deletes[0].Name)
		k.Stays = k.Singleton || k.Own && verb != "Delete" && verb != "Release" && !k.hasTombstone && k.Gone == nil && !k.vanishes
		slices.Sort(k.Gone)
		slices.Sort(k.NotFound)
		k.Gone, k.NotFound = slices.Compact(k.Gone), slices.Compact(k.NotFound)
	}
	return bound
}

// A binding is one operation's entry in the making.
type binding struct {
	*awsapi.Operation
	m      *model
	op     *operation
	params []field
}

// workHandle matches the fields with which a delete's answer names work that is still to be done.
var workHandle = regexp.MustCompile(`(?i)^(operation|job|task|workflow)(id|arn)$`)

func (b *binding) bindDelete(kinds []*kind) {
	k := kinds[slices.IndexFunc(kinds, func(k *kind) bool { return slices.Contains(k.deletes, b.op) })]
	params := match(k.slots)
	if k.deletes[0] != b.op {
		params = k.match(b.params, true)
	}
	for _, f := range b.m.fields(b.m.Shapes[b.op.Output.Shape], "", false) {
		if workHandle.MatchString(f.name) && !k.isLabel(f) {
			k.Background, k.Lingers = true, true
		}
	}
	b.set(k, params, b.m.findItem(b.op, k, slices.ContainsFunc(params.last(), func(f field) bool { return f.list })))
}

func (b *binding) bindRead(kinds []*kind) {
	verb, noun := awsapi.CutVerb(b.op.Name)
	head, tail := cutPreposition(noun)
	for _, exact := range []bool{true, false} {
		for _, k := range kinds {
			fits := k.isReadBy(verb, head, tail, termOf(noun), exact)
			if k.reads != nil {
				fits = exact && slices.Contains(k.reads, b.op.Name)
			}
			if !fits {
				continue
			}
			params := k.match(b.params, true)
			isBatch := slices.ContainsFunc(params.last(), func(f field) bool { return f.list })
			plural := verb == "List" || verb == "Search" || isBatch || singular(head) != head && singular(k.Noun) == k.Noun
			one, list := b.m.findItem(b.op, k, false), b.m.findItem(b.op, k, true)
			isOne := !isBatch && k.isNamedBy(b.params) && (!plural || k.reads != nil)
			switch {
			case list != nil && k.complete(params, list.match) && (!isOne || one == nil || one.match.last() == nil && len(one.states) == 0 && list.isSure):
				b.set(k, params, list)
			case isOne:
				b.set(k, params, one)
			case k.Own && !isBatch && k.isNamedBy(b.params): // its items are not recognisable, but not-found tells
				b.set(k, params, nil)
			default:
				continue
			}
			b.readWaiters(k)
			k.isRead = true
			return
		}
	}
}

// isReadBy reports whether a read's name is that of this kind, exactly or with the usual additions.
func (k *kind) isReadBy(verb, head, tail string, t term, exact bool) bool {
	// ListTargetsByRule lists them all, and ListImagesInRecycleBin does not.
	byScope := termOf(head).equal(k.term) && slices.ContainsFunc(k.slots, func(slot []field) bool {
		return slot[0].stem().equal(termOf(tail)) || awsapi.Fold(tail) == slot[0].form()
	})
	if k.Relation {
		isRelating := func(word string) bool {
			return strings.HasPrefix(word, "associat") || strings.HasPrefix(word, "attach")
		}
		rest := slices.DeleteFunc(slices.Clone(t), isRelating)
		// A detached resource stays readable, so only a read of the relation will do.
		ofRelation := len(rest) < len(t) || strings.HasPrefix(k.deletes[0].Name, "Remove") && len(k.slots) > 1 && verb == "List"
		return !exact && ofRelation && (rest.equal(k.term) || byScope)
	}
	if exact {
		return t.equal(k.term)
	}
	suffix := t[max(0, len(t)-1):]
	return byScope || len(t) > 1 && t[:len(t)-1].equal(k.term) &&
		slices.ContainsFunc([]string{"Detail", "Summary", "Info", "List", "V2", "Metadata"}, func(s string) bool { return suffix.equal(termOf(s)) })
}

func (b *binding) bindCreate(kinds []*kind) {
	verb, noun := awsapi.CutVerb(b.op.Name)
	head, tail := cutPreposition(noun)
	isRelating := slices.Contains([]string{"Attach", "Associate", "Add", "Authorize", "Grant", "Register"}, verb)
	makes := slices.Contains([]string{"Create", "Restore", "Undelete", "Recover", "Import", "Copy", "Clone", "Rename"}, verb)
	for _, relation := range []bool{isRelating, !isRelating} {
		for _, k := range kinds {
			same := k.term.equal(termOf(noun)) || k.term.equal(termOf(head)) || k.Relation && k.term.equal(termOf(head+tail))
			// StartInstances makes no instance, since RunInstances does.
			onlyChanges := !makes && !slices.Contains([]string{"Put", "Register", "Run", "Request", "Upload"}, verb) && k.Own && b.m.hasCreate(k.term)
			if !slices.Contains(k.creates, b.op.Name) && (!same || k.Relation != relation || onlyChanges || verb == "Rename") {
				continue
			}
			params, item := k.match(b.params, false), b.m.findItem(b.op, k, false)
			if list := b.m.findItem(b.op, k, true); list != nil && (item == nil || item.match.last() == nil) {
				item = list
			}
			if k.complete(params) || item != nil && k.complete(params, item.match) {
				b.set(k, params, item)
				return
			}
			makes = makes || k.Own
		}
	}
	b.Verb = cloud.Deploy
	if !makes {
		b.Verb = cloud.Update
		b.bindUpdate(kinds)
	}
}

func (m *model) hasCreate(noun term) bool {
	return slices.ContainsFunc(m.operations, func(op *operation) bool {
		verb, rest := awsapi.CutVerb(op.Name)
		return (verb == "Create" || verb == "Run") && termOf(rest).equal(noun)
	})
}

func (b *binding) bindUpdate(kinds []*kind) {
	_, noun := awsapi.CutVerb(b.op.Name)
	for _, byNoun := range []bool{true, false} {
		for _, k := range kinds {
			if k.Relation || byNoun && !termOf(noun).contains(k.term) || !byNoun && !k.Own {
				continue
			}
			params := k.match(b.params, false)
			isClear := byNoun || slices.ContainsFunc(params.last(), func(f field) bool { return f.required && f.stem().equal(k.term) })
			if !isClear || !k.complete(params) {
				continue
			}
			b.set(k, params, nil)
			// An update that takes a new name makes that name exist.
			if slices.ContainsFunc(b.m.params(b.op), func(f field) bool {
				rest, renames := strings.CutPrefix(f.name, "New")
				return renames && k.Own && slices.ContainsFunc(params.last(), func(own field) bool { return own.name == rest })
			}) {
				b.NewName = "New" + params.last()[0].name
			}
			return
		}
	}
}

func (b *binding) set(k *kind, params match, it *item) {
	b.Kind, b.Params = &k.Kind, params.paths()
	if it == nil {
		return
	}
	b.Items, b.Many, b.Fields, b.Label = it.paths, it.many, it.match.paths(), it.label
	b.Items = append(b.Items, moreItems[b.m.name+" "+b.op.Name]...)
	for _, state := range it.states {
		b.States = append(b.States, state.path)
		k.noteStates(state)
	}
	if it.many && k.Own && b.Verb == cloud.Read {
		for _, f := range b.params {
			if name, ok := strings.CutSuffix(f.name, "Prefix"); ok && k.takesName() && (field{name: name}).form() == "name" && k.isOwn(field{name: name}) {
				b.Prefix = f.path
			}
		}
	}
}

// noteStates learns from a state field whether the resource outlives the answer to its delete.
func (k *kind) noteStates(state field) {
	if len(state.of.Enum) == 0 { // only its documentation can tell
		k.Background = k.Background || state.of.Type == "string" && strings.Contains(strings.ToLower(state.Documentation), "deleting")
		k.Lingers = true
	}
	for _, word := range state.of.Enum {
		meaning := awsapi.StateOf(awsapi.Fold(word))
		k.Background = k.Background || meaning == cloud.Deleting
		k.Lingers = k.Lingers || meaning != cloud.Live
		k.hasTombstone = k.hasTombstone || meaning.Absent()
	}
}

var goneWaiter = regexp.MustCompile(`(Deleted|NotExists|Terminated|Deregistered|DeleteComplete|Removed|NotFound)$`)

// readWaiters learns from the waiters that use this read to wait for the resource to go.
func (b *binding) readWaiters(k *kind) {
	for name, w := range b.m.Waiters {
		if w.Operation != b.op.Name || !goneWaiter.MatchString(name) {
			continue
		}
		k.Background, k.Lingers = true, true
		for _, acceptor := range w.Acceptors {
			expected, isText := acceptor.Expected.(string)
			if acceptor.State != "success" || !isText {
				continue
			}
			if acceptor.Matcher != "error" && awsapi.StateOf(awsapi.Fold(expected)) == cloud.Live {
				k.Gone = append(k.Gone, awsapi.Fold(expected))
			} else if acceptor.Matcher == "error" && !strings.HasPrefix(expected, "Validation") {
				k.NotFound = append(k.NotFound, expected)
			}
		}
	}
}
