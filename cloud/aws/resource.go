package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// An identity holds a value for each slot of a kind. That of an optional slot may be empty.
type identity []string

func (id identity) last() string {
	if len(id) == 0 {
		return ""
	}
	return id[len(id)-1]
}

// given returns the values that are not empty.
func (id identity) given() identity {
	if !slices.Contains(id, "") {
		return id
	}
	return slices.DeleteFunc(slices.Clone(id), func(value string) bool { return value == "" })
}

// isKnown reports whether every value that the kind needs is there, or a tag in its place.
func (id identity) isKnown(kind *awsapi.Kind) bool {
	for i, value := range id {
		if value == "" && !kind.Slots[i].Optional || strings.Contains(value, trace.Mask) && !isTagged(value) {
			return false
		}
	}
	return true
}

// isKnownUntagged is isKnown where a tag will not do, as in what a reply lists.
func (id identity) isKnownUntagged(kind *awsapi.Kind) bool {
	return id.isKnown(kind) && !slices.ContainsFunc(id, isTagged)
}

// isComparable reports whether a reply would spell the identity as the request does. A model can mark an id
// as sensitive in only one of them.
func (id identity) isComparable() bool {
	return !isStarred(id.last()) && !slices.ContainsFunc(id, isTagged)
}

// targets returns what the request names: one identity, or one for each item of a batch.
func (t *translator) targets() []identity {
	slots := len(t.Op.Params)
	targets := []identity{make(identity, slots)}
	for i, paths := range t.Op.Params {
		values := t.Params().AppendValues(make([]string, 0, 4), paths...)
		if len(values) == 0 {
			continue
		}
		// A slot with fewer values than another repeats its last.
		targets = slices.Grow(targets, max(0, len(values)-len(targets)))
		for len(targets) < len(values) {
			targets = append(targets, slices.Clone(targets[len(targets)-1]))
		}
		for n := range targets {
			targets[n][i] = values[min(n, len(values)-1)]
		}
	}
	return targets
}

// resource describes what an identity names.
func (t *translator) resource(kind *awsapi.Kind, id identity) (r cloud.Resource) {
	r.Kind, r.Singleton, r.Group = t.ownName(kind.FullName), kind.Singleton, kind.Noun == "Vpc"
	r.Content = kind == &objectKind || r.Kind == "ecr Image" || r.Kind == "backup RecoveryPoint"
	r.Enables = enables(r.Kind, id)
	switch {
	case kind.Relation:
		t.nameRelation(&r, kind, id)
	case kind.Own:
		t.nameByOwnID(&r, kind, id)
		r.Parent = t.parentKey(kind, id, len(id)-1)
	default:
		t.nameSetting(&r, kind, id)
		r.Parent = t.parentKey(kind, id, len(id))
	}
	if id.last() != "" && id.isComparable() && !slices.ContainsFunc(id, trace.IsUnknownID) {
		r.Collections = []string{t.collection(kind, id)}
	}
	return r
}

func (t *translator) nameByOwnID(r *cloud.Resource, kind *awsapi.Kind, id identity) {
	own := id.last()
	t.ownKeys(kind, id, own).assign(r)
	r.Name, r.Short, r.IDs = own, kind.Noun+" "+shorten(own), []string{own}
	if given := id.given(); len(given) > 1 && r.Key != own {
		r.Name = strings.Join(given, "/")
		r.IDs = append(r.IDs, r.Name, strings.Join(given, ":"), strings.Join(given, "-"))
	}
}

// nameSetting names what has no identifier but that of its parent.
func (t *translator) nameSetting(r *cloud.Resource, kind *awsapi.Kind, id identity) {
	given := id.given()
	r.Key, r.IDs = t.space.key(kind.Noun, scopeOf(kind, id)...), slices.Clone(given)
	r.Name, r.Short = kind.Noun, kind.Noun
	if len(given) > 0 {
		r.Name += " of " + strings.Join(given, "/")
		r.Short = strings.TrimSpace(kind.Noun + " " + shorten(given.last()))
	}
}

// parentKey returns the key of the innermost resource that the first slots name, or "".
func (t *translator) parentKey(kind *awsapi.Kind, id identity, slots int) string {
	for i := slots - 1; i >= 0; i-- {
		if key := t.slotKey(kind, id, i); key != "" {
			return key
		}
	}
	return ""
}

func (t *translator) nameRelation(r *cloud.Resource, kind *awsapi.Kind, id identity) {
	r.Key = t.space.key(kind.Noun+"~", scopeOf(kind, id)...)
	var names []string
	for n := range id {
		i := (kind.Subject + n) % len(id)
		if id[i] == "" {
			continue
		}
		names = append(names, id[i])
		if key := t.slotKey(kind, id, i); key != "" {
			r.Ends = append(r.Ends, key)
		}
	}
	if len(r.Ends) > 1 {
		r.Uses = slices.Clone(r.Ends)
	}
	r.Name, r.Short = kind.Noun, kind.Noun+" attachment"
	if len(names) == 0 {
		return
	}
	r.Name, r.Short = kind.Noun+" of "+names[0], r.Short+" "+shorten(names[0])
	if len(names) > 1 {
		others := strings.Join(names[1:], "/")
		r.Name, r.IDs = names[0]+" from "+others, []string{names[0] + ":" + others, others + "/" + names[0], others + "-" + names[0]}
	}
	// Terraform detaches a gateway as part of destroying it, and knows an association by its id.
	if t.Service.Name == "ec2" && kind.Noun != "Volume" && !strings.HasPrefix(kind.Noun, "SecurityGroup") {
		r.IDs = append(r.IDs, names[0])
	}
}

// scopeOf returns the values as they stand in a key. An ARN gives way to the name in it, since a client
// may use either, and a default is the same whether or not it is spelt out.
func scopeOf(kind *awsapi.Kind, id identity) []string {
	return appendScope(make([]string, 0, 4), kind, id)
}

func appendScope(scope []string, kind *awsapi.Kind, id identity) []string {
	for i, value := range id {
		if arn, ok := awsapi.ParseARN(value); ok {
			value = arn.Name
			if kind.Slots[i].Of == "" {
				value = arn.Type + "/" + arn.Name
			}
		}
		if value != "" && (value != "default" || !kind.Slots[i].Optional) {
			scope = append(scope, value)
		}
	}
	return scope
}

// ownKeys returns the keys that one of a resource's own identifiers gives it.
func (t *translator) ownKeys(kind *awsapi.Kind, id identity, own string) keys {
	outer := id[:len(id)-1]
	scope, isQualified := scopeOf(kind, outer), kind.Borrowed
	for i, value := range outer {
		// One version of a function is not the function, whichever way that is named.
		isQualified = isQualified || value != "" && kind.Slots[i].Optional && kind.Slots[i].Of == ""
	}
	if isQualified {
		return keys{main: t.space.key(kind.Noun, append(scope, own)...)}
	}
	return t.space.keysOf(kind.Noun, scope, own)
}

// slotKey returns the key of the other resource that a slot names, or "".
func (t *translator) slotKey(kind *awsapi.Kind, id identity, i int) string {
	slot := kind.Slots[i]
	if k := referenceKeys(id[i]); k.found() || slot.Of == "" || id[i] == "" {
		return k.plainest()
	}
	within := make(identity, len(id))
	for _, j := range slot.Within {
		within[j] = id[j]
	}
	return t.space.keysOf(slot.Of, scopeOf(kind, within), id[i]).plainest()
}

// collection names the listing that would hold the resource. Services that share a namespace do not
// list each other's resources.
func (t *translator) collection(kind *awsapi.Kind, id identity) string {
	noun := kind.FullName
	if kind.Relation {
		noun = strings.TrimSuffix(noun, " attachment") + "~"
	}
	return t.space.key(noun, scopeOf(kind, id[:len(id)-1])...)
}

// merge adds what other knows of the same resource.
func merge(r, other *cloud.Resource) {
	addAliases(r, other.Key)
	addAliases(r, other.Aliases...)
	addIDs(r, other.IDs...)
	r.Parent = cmp.Or(r.Parent, other.Parent)
}

func addAliases(r *cloud.Resource, aliases ...string) {
	for _, key := range aliases {
		if key != "" && !hasKey(r, key) {
			r.Aliases = append(r.Aliases, key)
		}
	}
}

func addIDs(r *cloud.Resource, ids ...string) {
	for _, id := range ids {
		if !slices.Contains(r.IDs, id) {
			r.IDs = append(r.IDs, id)
		}
	}
}

func hasKey(r *cloud.Resource, key string) bool {
	return r.Key == key || slices.Contains(r.Aliases, key)
}

// handles returns all that a request could have used to name the resource.
func handles(r *cloud.Resource) []string {
	all := append([]string{r.Key}, r.Aliases...)
	if r.Ends == nil && !r.Singleton {
		all = append(all, r.IDs...)
	}
	return all
}

func isSame(a, b *cloud.Resource) bool {
	if a.Key == b.Key {
		return true
	}
	theirs := handles(b)
	return slices.ContainsFunc(handles(a), func(handle string) bool { return slices.Contains(theirs, handle) })
}
