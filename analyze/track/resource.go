package track

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// A Resource is all that the run shows of one thing, under any of its keys.
type Resource struct {
	// identity is the first that named it, and nil if it is only ever referred to.
	*identity
	api cloud.API
	// identities are the distinct ones that named it.
	identities    []*identity
	parent, owner *Resource
	// members have it as their parent, and locks protect it.
	members, locks []*Resource
	// users are the relations to it, and uses those from it.
	users, uses []*relation

	// Address is the client's, or nil.
	Address  *Address
	destroys []*Destroy
	// Sighting is the latest call that showed its state, and LastRead the latest that the client asked for.
	Sighting, LastRead Step
	// LastWrite is the latest call that created or changed it.
	LastWrite Step
	// Shown is for whoever builds the result, as Destroy.Sequence is.
	Shown *verdict.Resource
	// knownToClient is unset while only probes have named it.
	knownToClient bool
	// writtenBelow is set once a member, or a relationship of it, was changed.
	writtenBelow bool
	// listedSince is the first page of the latest listing that held one of its members.
	listedSince int
	// context holds the first few calls that told of its aliases and relations.
	context []int
}

// isSetting reports whether it is a relationship or a setting of other resources, with no life of its own.
func (r *Resource) isSetting() bool { return r.Ends != nil || r.Singleton }

func (r *Resource) isAuxiliary() bool { return r.isSetting() || r.Content }

func (t *tracker) resource(key symbol) *Resource {
	root := t.table.root(key)
	if missing := len(t.table.texts) - len(t.resources); missing > 0 {
		t.resources = append(t.resources, make([]*Resource, missing)...)
	}
	if t.resources[root] == nil {
		t.resources[root] = new(Resource)
	}
	return t.resources[root]
}

func (t *tracker) keyed(key string) *Resource { return t.resource(t.table.symbol(key)) }

// find returns the resource with that key if some call was about it or referred to it.
func (t *tracker) find(key string) *Resource {
	if root := t.table.root(t.table.lookUp(key)); root != 0 && int(root) < len(t.resources) {
		return t.resources[root]
	}
	return nil
}

// maxIdentities bounds what is learnt of one resource whose relations keep changing.
const maxIdentities = 16

func (r *Resource) canLearn(id *identity) bool {
	return len(r.identities) < maxIdentities && !slices.Contains(r.identities, id)
}

// learn returns a step's resource, with what the step says of its relations.
func (t *tracker) learn(s Step) *Resource {
	r := t.resource(s.key)
	if !s.ByProbe() {
		r.knownToClient = true
	}
	if r.canLearn(s.identity) {
		t.identify(r, s.identity, s.Call.API)
		if s.saysMoreThanItsKey() {
			r.context = append(r.context, s.order())
		}
		t.relate(r, s)
	}
	if s.Answer == cloud.OK && s.Action != cloud.Delete && !s.State.Absent() {
		t.refreshRelations(r, s)
	}
	return r
}

func (id *identity) saysMoreThanItsKey() bool {
	facts := len(id.Aliases) + len(id.Uses) + len(id.UsedBy) + len(id.Holds) + len(id.Details) + len(id.Owner)
	return facts > 0 || len(id.IDs) > 1 || !strings.HasPrefix(id.Key, id.Parent)
}

func (t *tracker) identify(r *Resource, id *identity, api cloud.API) {
	r.identities = append(r.identities, id)
	if r.identity == nil || r.Name == "" {
		r.identity, r.api = id, api
	}
	r.api.Region = cmp.Or(r.api.Region, api.Region)
	if r.parent == nil && id.Parent != "" {
		r.parent = t.keyed(id.Parent)
		if id.Lock {
			r.parent.locks = append(r.parent.locks, r)
		} else {
			r.parent.members = append(r.parent.members, r)
		}
	}
	if id.Owner != "" {
		r.owner = t.keyed(id.Owner)
	}
	for _, key := range id.Ends {
		t.keyed(key).writtenBelow = true
	}
}

// maxDepth bounds a walk up through parents, which hostile input could make circular.
const maxDepth = 16

// containers yields the resource's parent, then that one's, and so on.
func (r *Resource) containers(yield func(*Resource) bool) {
	for depth := 0; depth < maxDepth && r.parent != nil && yield(r.parent); depth++ {
		r = r.parent
	}
}

// encloses reports whether r is the other resource, or one of its containers.
func (r *Resource) encloses(other *Resource) bool {
	for container := range other.containers {
		if container == r {
			return true
		}
	}
	return r == other
}

// current returns the resource's latest destroy, unless it has been created again since.
func (r *Resource) current() *Destroy {
	if d := r.LastDestroy(); d != nil && !d.Ended() {
		return d
	}
	return nil
}

// LastDestroy returns the resource's latest destroy, or nil.
func (r *Resource) LastDestroy() *Destroy {
	if len(r.destroys) == 0 {
		return nil
	}
	return r.destroys[len(r.destroys)-1]
}

// Container returns the parent if the run shows it, and else nil.
func (r *Resource) Container() *Resource { return r.parent.ifKnown() }

// OwnedBy returns the resource for which the service made this one, if the run shows it.
func (r *Resource) OwnedBy() *Resource { return r.owner.ifKnown() }

func (r *Resource) ifKnown() *Resource {
	if r == nil || r.identity == nil {
		return nil
	}
	return r
}

// Title is the name by which the user knows it best.
func (r *Resource) Title() string {
	if r.Address != nil && r.Address.Text != "" {
		return r.Address.Text
	}
	for _, id := range slices.Backward(r.identities) {
		if id.Description != "" {
			return id.Description
		}
	}
	return cmp.Or(r.Short, r.Name)
}

// Subject returns all that is known of the resource, the latest details first.
func (r *Resource) Subject() cloud.Subject { return r.subject(maxDepth) }

func (r *Resource) subject(depth int) cloud.Subject {
	s := cloud.Subject{API: r.api, Resource: r.Resource, Deleted: r.destroys != nil}
	if len(r.identities) > 1 {
		s.Details = nil
		for _, id := range slices.Backward(r.identities) {
			s.Details = append(s.Details, id.Details...)
			s.IDs, s.Uses = union(s.IDs, id.IDs), union(s.Uses, id.Uses)
			s.Holds, s.Enables = union(s.Holds, id.Holds), union(s.Enables, id.Enables)
			s.Kind, s.Parent, s.Owner = cmp.Or(s.Kind, id.Kind), cmp.Or(s.Parent, id.Parent), cmp.Or(s.Owner, id.Owner)
			s.Description = cmp.Or(s.Description, id.Description)
		}
	}
	if r.Address != nil {
		s.Address, s.Type = r.Address.Text, r.Address.Type
	}
	if owner := r.OwnedBy(); owner != nil && depth > 0 {
		s.OwnedBy = new(owner.subject(depth - 1))
	}
	return s
}
