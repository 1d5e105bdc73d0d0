package redact

import (
	"hash/maphash"
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

// A zone is a part of a document in which one set of rules holds.
type zone uint8

const (
	ordinary   zone = iota
	inError         // sentences stay too
	inFilter        // every value stays
	inSettings      // only ids stay
	inFreeForm      // no value stays, except with FullBodies
	inSecret        // no value stays
)

// A place is where a value stands in a document.
type place struct {
	name string
	// key stands for the layout and the whole way here, and so for all the other fields.
	key key
	meaning
	// depth counts the names on the way here, up to a few.
	depth uint8
	// own is set on the fields of the resource that the document is about, or of those that it lists.
	own, listed bool
}

// A meaning is what a name says of its place.
type meaning struct {
	role cloud.Role
	zone zone
	// namesSecret is set if the value may be a credential, and holdsSecret if the name itself holds one.
	namesSecret, holdsSecret bool
}

var meanings memo

func rememberedMeaning(k key, find func() meaning) meaning {
	a := meanings.get(k, func() answer {
		m := find()
		return answer(m.role)<<5 | answer(m.zone)<<2 | answer(bit(m.namesSecret)<<1|bit(m.holdsSecret))
	})
	return meaning{role: cloud.Role(a >> 5), zone: zone(a >> 2 & 7), namesSecret: a&2 != 0, holdsSecret: a&1 != 0}
}

// A layout says what each place in one exchange holds, by its cloud's declarations.
type layout struct {
	cloud.Traffic
	*rules
	// key stands for its layoutKind.
	key       key
	host      string
	inRequest bool
}

// A layoutKind is all of a layout that the meaning of a name or the treatment of a value depends on.
type layoutKind struct {
	cloud                key
	model                uint64
	response             cloud.Content
	unknownAPI, modelled bool
}

func layoutOf(x *trace.Exchange) layout {
	host, path, _ := trace.SplitURL(x.Request.URL)
	l := layout{host: host}
	for _, c := range all.For(host) {
		if traffic, ok := c.Redaction.Inspect(x); ok {
			l.Traffic, l.rules = traffic, declarations()[slices.Index(all.Clouds, c)]
			break
		}
	}
	if isTokenExchange(x.Request.Method, path) || (l.Hosts.IsSignIn != nil || l.UnknownAPI) && all.IsSignIn(host, path) {
		l.Request, l.Response = cloud.Payload, cloud.Payload
	}
	kind := layoutKind{cloud: l.rules.key, response: l.Response, unknownAPI: l.UnknownAPI, modelled: l.Model != nil}
	if kind.modelled {
		kind.model = l.Model.Key()
	}
	l.key = key(maphash.Comparable(seed, kind))
	return l
}

func isTokenExchange(method, path string) bool {
	last := path[strings.LastIndexByte(path, '/')+1:]
	if method == http.MethodPost {
		return last == "token" || last == "tokens" && strings.Contains(path, "/auth/") || strings.HasPrefix(path, "/oauth2/")
	}
	return last == "token" && strings.Contains(path, "/oauth2/")
}

func (l *layout) release() {
	if l.Model != nil {
		l.Model.Release()
	}
}

// root is the place of a whole body.
func (l *layout) root(z zone) place {
	return place{key: l.key.with(uint64(z)<<1 | bit(l.inRequest)), meaning: meaning{zone: z}}
}

func (l *layout) element(list place) place {
	list.key, list.listed = list.key.with(1), true
	return list
}

// enter steps into a named member.
func (l *layout) enter(parent place, name string) place {
	k := parent.key.and(keyOf(name))
	return place{
		name:    name,
		key:     k,
		meaning: rememberedMeaning(k, func() meaning { return l.memberMeaning(parent, name) }),
		depth:   min(parent.depth+1, 8),
		own:     parent.depth == 0 || parent.depth == 1 && parent.listed,
	}
}

func (l *layout) memberMeaning(parent place, name string) meaning {
	role, z := l.roleOf(parent.name, name), parent.zone
	if role == cloud.Undeclared && isPairValue(name) && parent.depth > 0 {
		role = cloud.FreeForm
		if strings.EqualFold(parent.name, "message") {
			role = cloud.ErrorDetail // OData's {"lang": "en", "value": "..."}
		}
	}
	switch {
	case role == cloud.Secret, role == cloud.Output:
		z = inSecret
	case z == inFilter || z >= inFreeForm:
	case role == cloud.FreeForm, role != cloud.Object && isUserChosen(name):
		z = inFreeForm
	case role == cloud.Settings || z == inSettings:
		z = inSettings
	case role == cloud.Filter:
		z = inFilter
	case role == cloud.Message && !l.inRequest:
		z = inError
	}
	return meaning{role: role, zone: z, namesSecret: isSecretName(name), holdsSecret: scrubName(name) != name}
}

// scrubName removes a credential from a field's name, which can be a key in a map.
func scrubName(name string) string {
	if len(name) >= shortestToken && !consistsOf(name, letter) {
		name = identifier(name)
	}
	if isOpaque(name) {
		name = Text(name)
	}
	return name
}

func isPairValue(name string) bool {
	return len(name) >= 5 && len(name) <= 6 && hasPrefixFold(name, "value")
}

// roleOf lets the model outrank the declarations, except where these say more of what it calls an identifier.
func (l *layout) roleOf(parent, name string) cloud.Role {
	declared := l.fields().role(parent, name)
	if l.Model == nil {
		return declared
	}
	switch modelled := l.Model.Field(l.inRequest, parent, name); {
	case modelled == cloud.Undeclared:
		return declared
	case modelled != cloud.Identifier:
		return modelled
	case declared == cloud.Secret && !hasSuffixFold(strings.TrimSuffix(name, "s"), "id"):
		return cloud.SecretID // a few resources, such as API keys, are identified by the secret itself
	case declared == cloud.Term, declared == cloud.RequestID:
		return declared
	}
	return cloud.Identifier
}

// parameter returns the place of a query's parameter. One that is not declared counts as a field.
func (l *layout) parameter(name string) place {
	k := l.key.and(keyOf(name)).with(bit(l.inRequest))
	declared := rememberedMeaning(k, func() meaning {
		switch role := l.parameters().role("", name); {
		case l.Model != nil && l.Model.Field(true, "", name) != cloud.Undeclared:
			return meaning{}
		case role == cloud.Secret:
			return meaning{role: role, zone: inSecret, namesSecret: true}
		default:
			return meaning{role: role, namesSecret: isSecretName(name)}
		}
	})
	if declared.role != cloud.Undeclared {
		return place{name: name, key: k, meaning: declared, depth: 1}
	}
	at := l.root(ordinary)
	for step := range strings.SplitSeq(strings.TrimPrefix(name, "$"), ".") {
		if !isListStep(step) {
			at = l.enter(at, step)
		}
	}
	return at
}

// headerMeaning asks the model too, since some identifiers travel in headers.
func (l *layout) headerMeaning(name string) meaning {
	m := rememberedMeaning(l.rules.key.and(keyOf(name)), func() meaning {
		return meaning{role: l.headers().role("", name), namesSecret: isSecretName(name)}
	})
	if m.role == cloud.Undeclared && !m.namesSecret && l.Model != nil && l.inRequest && l.Model.Field(true, "", name) == cloud.Identifier {
		m.role = cloud.Identifier
	}
	return m
}

// isMessage reports whether a place holds a sentence that explains a failure or a state.
func (l *layout) isMessage(at place) bool {
	switch {
	case l.inRequest || at.zone > inError:
		return false
	case at.role == cloud.ErrorDetail:
		return at.zone == inError || at.depth == 1 && strings.EqualFold(at.name, "message")
	}
	return at.role == cloud.Message || at.depth == 0 && at.zone == inError
}
