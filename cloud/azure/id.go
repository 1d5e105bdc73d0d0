package azure

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
)

// An id is an ARM path: type/name pairs, with /providers/NAMESPACE between them, and perhaps one more word.
type id struct {
	// path is as it was spelled and key is in lower case. Both include the trailing word.
	path, key string
	// trailing names an action or a collection, in lower case.
	trailing string
	// ends holds, for each pair, the length of the key up to and including it.
	ends []int
	// kind is the last namespace and the types of the pairs after it, such as "Microsoft.Network/virtualNetworks/subnets".
	kind string
	// lastType is that of the last pair, or empty if the id does not end in one.
	lastType string
}

// keyOf is how every id becomes a key, so that all spellings of one give the same.
func keyOf(path string) string { return httpapi.LowerASCII(path) }

func parseID(path string) id { return parseKeyedID(path, keyOf(path)) }

func parseKeyedID(path, key string) id {
	parsed := id{path: path, key: key, ends: make([]int, 0, 4)}
	kind := append(make([]byte, 0, 128), "Microsoft.Resources"...)
	for rest := strings.TrimPrefix(path, "/"); rest != ""; {
		word, afterWord, paired := strings.Cut(rest, "/")
		if !paired {
			parsed.trailing, parsed.lastType = key[len(key)-len(word):], ""
			break
		}
		var name string
		name, rest, _ = strings.Cut(afterWord, "/")
		if isOneOf(word, "providers") {
			kind, parsed.lastType = append(kind[:0], name...), ""
			continue
		}
		parsed.ends = append(parsed.ends, len(path)-len(afterWord)+len(name))
		kind, parsed.lastType = append(append(kind, '/'), word...), word
	}
	parsed.kind = string(kind)
	return parsed
}

// isOneOf compares in any case, as ARM does.
func isOneOf(word string, words ...string) bool {
	for _, other := range words {
		if len(word) == len(other) && strings.EqualFold(word, other) {
			return true
		}
	}
	return false
}

func (i id) namespace() string {
	namespace, _, _ := strings.Cut(i.kind, "/")
	return namespace
}

func (i id) api() cloud.API {
	return cloud.API{Cloud: Name, Contract: &armContract, Service: i.namespace()}
}

func (i id) name() string { return i.path[strings.LastIndexByte(i.path, '/')+1:] }

// short is such as "subnets/web".
func (i id) short() string { return httpapi.Tail(i.path) }

// owner returns the id without its trailing word.
func (i id) owner() id {
	if i.trailing == "" || len(i.ends) == 0 {
		return i
	}
	return parseID(i.path[:i.ends[len(i.ends)-1]])
}

// lineage returns the keys of the id and of its containers, innermost first.
func (i id) lineage() []string {
	const deepest = 16 // beyond any real id; each key repeats the one that it lies in
	keys := make([]string, 0, min(len(i.ends), deepest))
	for _, end := range slices.Backward(i.ends[max(len(i.ends)-deepest, 0):]) {
		keys = append(keys, i.key[:end])
	}
	return keys
}

func (i id) parentKey() string {
	for _, end := range slices.Backward(i.ends) {
		if end < len(i.key) {
			return i.key[:end]
		}
	}
	return ""
}

// parent is the id that it lies in.
func (i id) parent() id { return parseID(i.path[:len(i.parentKey())]) }

// is reports whether the id's last pair has one of the types.
func (i id) is(types ...string) bool { return isOneOf(i.lastType, types...) }

func (i id) isGroup() bool { return len(i.ends) == 2 && i.is("resourceGroups") }

// isWithin reports whether a key is that of the scope, or lies beneath it.
func isWithin(key, scope string) bool {
	return strings.HasPrefix(key, scope) && (len(key) == len(scope) || key[len(scope)] == '/')
}

func (i id) resource() cloud.Resource {
	collection := i.key[:max(strings.LastIndexByte(i.key, '/'), 0)]
	r := cloud.Resource{Key: i.key, Name: i.path, Short: i.short(), Kind: i.kind, Parent: i.parentKey(), Group: i.isGroup(), Lock: i.is("locks")}
	if i.isGroupMember() {
		r.Collections = []string{collection, r.Parent + "/resources"}
	} else {
		r.Collections, r.Singleton = []string{collection}, i.isSingleton()
	}
	if i.is("managedClusters") {
		r.Enables = []string{cloud.AnyCluster}
	}
	return r
}

// isGroupMember reports whether the listing of its group's resources would show it. That listing
// leaves out children, and the kinds that ARM does not track.
func (i id) isGroupMember() bool {
	return len(i.ends) == 3 && i.trailing == "" && strings.Contains(i.parentKey(), "/resourcegroups/") &&
		!isOneOf(i.namespace(), "Microsoft.Authorization", "Microsoft.Resources")
}

// isSingleton recognises settings that exist as long as their parent does. No list of them is published,
// but nearly all have a fixed name.
func (i id) isSingleton() bool {
	if i.isGroup() || i.is("subnets", "agentPools") {
		return false
	}
	return i.trailing != "" || isOneOf(i.name(), "default", "current", "web", "policy", "latest", "$default", "activeDirectory") ||
		i.is("config", "configurations", "settings", "pricings", "networkConfig")
}
