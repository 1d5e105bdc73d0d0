package redact

import (
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
)

// rules are one cloud's declarations, made ready for look-up when first needed.
type rules struct {
	*cloud.Cloud
	key                         key
	fields, parameters, headers func() roleTree
}

// declarations holds the rules of each of all.Clouds.
var declarations = sync.OnceValue(func() (list []*rules) {
	tree := func(layers ...cloud.Fields) func() roleTree {
		return sync.OnceValue(func() roleTree { return newRoleTree(layers) })
	}
	for _, c := range all.Clouds {
		list = append(list, &rules{
			Cloud:      c,
			key:        keyOf(string(c.Name)),
			fields:     tree(cloud.CommonFields, c.Redaction.Fields),
			parameters: tree(cloud.CommonParameters, c.Redaction.Parameters),
			headers:    tree(cloud.CommonHeaders, c.Redaction.Headers),
		})
	}
	return list
})

func fallbackRules() *rules { return declarations()[len(all.Clouds)-1] }

// commonRole is the role of a name where no cloud is known, as in a sentence.
func commonRole(name string) cloud.Role {
	role := fallbackRules().fields().role("", name)
	if role == cloud.Secret && hasSuffixFold(name, "requesttoken") {
		return cloud.RequestID
	}
	return role
}

// isID reports whether a value is unmistakably some cloud's identifier.
func isID(value string) bool {
	for _, c := range all.Clouds {
		if c.Redaction.IsID != nil && c.Redaction.IsID(value) {
			return isOneValue(value)
		}
	}
	return false
}

// A roleTree holds names backwards, so that one walk from a name's end finds its role.
type roleTree []roleNode

type roleNode struct {
	next          [28]uint16 // a to z, underscore, and the slash before a parent's name
	ending, whole cloud.Role
}

const (
	underscoreBranch = 26
	parentBranch     = 27
)

// newRoleTree lets later layers outrank earlier ones.
func newRoleTree(layers []cloud.Fields) roleTree {
	tree := make(roleTree, 1, 256)
	for _, layer := range layers {
		for role, names := range layer {
			for name := range strings.FieldsSeq(names) {
				node := 0
				for i := len(name) - 1; i >= 0; i-- {
					branch := (name[i] | 0x20) - 'a'
					switch {
					case name[i] == '/':
						branch = parentBranch
					case name[:i+1] == "*_":
						branch = underscoreBranch
					case !is(name[i], letter):
						continue
					}
					if tree[node].next[branch] == 0 {
						tree[node].next[branch] = uint16(len(tree))
						tree = append(tree, roleNode{})
					}
					node = int(tree[node].next[branch])
				}
				if name[0] == '*' {
					tree[node].ending = role
				} else {
					tree[node].whole = role
				}
			}
		}
	}
	return tree
}

// role ignores case, digits and punctuation: client_secret2 is clientSecret. A name with its parent wins, then a
// whole name, then the longest ending.
func (t roleTree) role(parent, name string) cloud.Role {
	role, node := t.walk(0, name)
	if under := t[node].next[parentBranch]; node != 0 && under != 0 {
		if nested, _ := t.walk(under, parent); nested != cloud.Undeclared {
			return nested
		}
	}
	return role
}

// walk also returns the node at which the name ended, or 0 if it left the tree.
func (t roleTree) walk(node uint16, name string) (found cloud.Role, end uint16) {
	for i := len(name) - 1; i >= 0; i-- {
		if !is(name[i], letter) {
			if next := t[node].next[underscoreBranch]; next != 0 && name[i] == '_' && i > 0 {
				found = t[next].ending
			}
			continue
		}
		node = t[node].next[name[i]|0x20-'a']
		if node == 0 {
			return found, 0
		}
		if t[node].ending != cloud.Undeclared {
			found = t[node].ending
		}
	}
	if t[node].whole != cloud.Undeclared {
		found = t[node].whole
	}
	return found, node
}

// isUserChosen reports whether a name is in no style that APIs use, as VAULT_ROLE_ID and db.name are.
func isUserChosen(name string) bool {
	if name != "" && !is(name[0], letter) || strings.HasPrefix(name, "odata.") {
		name = strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(name, "@"), "odata."), "$_")
	}
	var classes byteClass
	for i := range len(name) {
		if !is(name[i], wordByte) {
			return true
		}
		classes |= byteClasses[name[i]]
	}
	return classes&upper != 0 && (classes&joiner != 0 && strings.Contains(name, "_") || classes&lower == 0 && len(name) > 4)
}

// isSecretName is wider than the Secret role: it takes any key or code, and the other half of a credential,
// such as clientSecretId.
func isSecretName(name string) bool {
	if commonRole(name) == cloud.Secret {
		return true
	}
	name = strings.TrimRight(name, "0123456789s")
	for _, ending := range [...]string{"key", "code", "id", "name"} {
		if stem := len(name) - len(ending); hasSuffixFold(name, ending) {
			return ending == "key" || ending == "code" || commonRole(name[:stem]) == cloud.Secret
		}
	}
	return false
}
