package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// An item is the part of a result that describes one resource.
type item struct {
	node *awsapi.Node
	// id and resource are empty if it does not say which.
	id       identity
	resource cloud.Resource
	// isNamed is set once a target of the request has been matched to it.
	isNamed bool
}

type itemSet struct {
	all      []item
	byHandle map[string]int
}

// items returns what a successful result describes. The request's identity supplies the scope.
func (t *translator) items(requested identity) itemSet {
	return itemSet{all: t.appendItems(make([]item, 0, 1), requested)} // Most have one, which then stays on the stack.
}

func (t *translator) appendItems(items []item, requested identity) []item {
	if !t.succeeded() {
		return items
	}
	for _, place := range t.Op.Items {
		for node := range t.Result().All(place) {
			if node.Empty() {
				continue
			}
			items = append(items, item{node: node, id: t.identityIn(node, requested)})
			if it := &items[len(items)-1]; it.id != nil {
				it.resource = t.resource(t.Op.Kind, it.id)
				t.addOtherIDs(it)
			}
		}
	}
	return items
}

// identityIn returns nil if the item does not say which resource it is.
func (t *translator) identityIn(node *awsapi.Node, requested identity) identity {
	kind, fields := t.Op.Kind, t.Op.Fields
	if len(fields) == 0 {
		return nil
	}
	last := len(requested) - 1
	own := node.Get(fields[last]...)
	if own == "" {
		return nil
	}
	id := requested
	if own != id[last] || slices.Contains(id, "") {
		id = slices.Clone(requested)
		id[last] = own
	}
	for i := range last {
		if id[i] == "" && !kind.Slots[i].Optional {
			id[i] = node.Get(fields[i]...)
		}
	}
	if !id.isKnownUntagged(kind) {
		return nil
	}
	return id
}

// addOtherIDs gives an item's resource the other forms of its identifier, and its label.
func (t *translator) addOtherIDs(it *item) {
	if !t.Op.Kind.Own {
		return
	}
	r := &it.resource
	addKeysOf := func(own string) {
		k := t.ownKeys(t.Op.Kind, it.id, own)
		addAliases(r, k.main, k.alias)
	}
	var label string
	if t.Op.Label != "" {
		label = it.node.Get(t.Op.Label)
	}
	for _, path := range t.Op.Fields[len(it.id)-1] {
		own := it.node.Get(path)
		if own == "" || strings.Contains(own, trace.Mask) {
			continue
		}
		addIDs(r, own)
		if own != it.id.last() && !isStarred(own) { // That is enough to find Terraform's address, but is no key.
			addKeysOf(own)
		}
		// A name that ends the ARN is as unique as that. Where more follows, it is often a version.
		if isNamedIn(own, label) && (strings.HasSuffix(own, label) || t.Service.Name == "elbv2") {
			addKeysOf(label)
		}
	}
	if label != "" && label != trace.Mask {
		addIDs(r, label)
	}
}

// target returns the resource that the request names. Where that is the one item of the answer, as it is in nearly
// every poll, it is not worked out again.
func (t *translator) target(id identity, items *itemSet) cloud.Resource {
	if items.isOnly(id) {
		return items.all[0].resource
	}
	return t.resource(t.Op.Kind, id)
}

func (s *itemSet) isOnly(id identity) bool {
	return len(s.all) == 1 && s.all[0].id != nil && slices.Equal(s.all[0].id, id) && !isStarred(id.last())
}

// areIdentified reports whether no item's identity is missing or masked.
func (s *itemSet) areIdentified() bool {
	for i := range s.all {
		if s.all[i].id == nil || isStarred(s.all[i].resource.Key) {
			return false
		}
	}
	return true
}

// find returns the item that describes a resource, or nil.
func (s *itemSet) find(r *cloud.Resource) *item {
	if len(s.all) == 1 && s.all[0].id != nil && isSame(&s.all[0].resource, r) {
		return &s.all[0]
	}
	if len(s.all) <= 1 {
		return nil
	}
	if s.byHandle == nil {
		s.byHandle = make(map[string]int, len(s.all))
		for i := range s.all {
			for _, handle := range handles(&s.all[i].resource) {
				s.byHandle[handle] = i
			}
		}
	}
	for _, handle := range handles(r) {
		if i, ok := s.byHandle[handle]; ok {
			return &s.all[i]
		}
	}
	return nil
}
