package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// A zone is a part of a document in which one set of rules holds.
type zone uint8

const (
	ordinary   zone = iota
	inError         // sentences stay
	inFilter        // every value stays
	inFreeForm      // no value stays, except with FullBodies
	inSecret        // no value stays
)

// A place is where a value stands in a document.
type place struct {
	name string
	role role
	zone zone
	// depth counts the names on the way here, up to a few. own is set on the fields of the resource that
	// the document is about, or of those that it lists.
	depth  uint8
	own    bool
	listed bool
}

// A redactor holds the rules for one exchange. It is the visitor that masks values.
type redactor struct {
	traffic   traffic
	full      bool
	inRequest bool
	echoes    echoes
	// harmlessPair is set when the last value was the name of a pair, and not a secret's name.
	harmlessPair bool
}

func (r *redactor) reset() {
	clear(r.echoes.sent)
	*r = redactor{echoes: echoes{sent: r.echoes.sent[:0]}}
}

func (r *redactor) member(parent place, name string) (place, string) {
	at := place{name: name, role: roleOf(name), zone: parent.zone, depth: min(parent.depth+1, 8)}
	at.own = parent.depth == 0 || parent.depth == 1 && parent.listed
	at.zone = r.zoneOf(at)
	if len(name) >= shortestToken {
		name = identifier(name)
	}
	return at, name
}

func (r *redactor) zoneOf(at place) zone {
	switch {
	case at.zone == inSecret, at.role == credential:
		return inSecret
	case at.zone == inFreeForm, at.zone == inFilter:
		return at.zone
	case at.role == freeForm, at.role == pairValue && at.depth > 1, isUserChosen(at.name):
		return inFreeForm
	case at.role == filter && (r.inRequest || at.depth == 1):
		return inFilter
	case (at.role == reason || at.role == state) && !r.inRequest:
		return inError
	}
	return at.zone
}

func (r *redactor) element(list place) place {
	list.listed = true
	return list
}

func (r *redactor) value(at place, text string) string {
	harmlessPair := r.harmlessPair
	r.harmlessPair = r.full && (at.role == pairKey || at.role == ownID || at.role == label) && roleOf(text) != credential && !namesSecret(text)
	if text == "" || isMasked(text) {
		return text
	}
	if kept, ok := r.keep(at, text); ok {
		return kept
	}
	secret := at.zone == inSecret || namesSecret(at.name) || r.full && (at.role == pairValue && !harmlessPair || at.role != pairKey && isKeyName(at.name))
	if r.full && !secret {
		return r.prose(text)
	}
	r.sent(text, secret)
	return trace.Mask
}

func isKeyName(name string) bool {
	return hasAnySuffix(strings.TrimRight(name, "0123456789s"), "key", "Key", "KEY")
}

// keep is the allow-list. It gives the value as it is to be stored, if it is to be stored at all.
func (r *redactor) keep(at place, text string) (string, bool) {
	switch {
	case at.zone == inSecret && r.traffic.content == secrets && at.own && (at.role == ownID || at.role == link) && isURL(text):
		return r.url(text), true
	case at.zone == inSecret, at.zone == inFreeForm:
		return "", false
	case at.zone == inFilter, isResourceID(text):
		return identifier(text), true
	case text == "true", text == "false", isTimestamp(text):
		return text, true
	}
	switch at.role {
	case ownID, reference, label, pairKey:
		if isURL(text) && at.role == ownID {
			return r.url(text), true
		}
		return identifier(text), r.keepsIdentifier(at, text)
	case requestID:
		return identifier(text), isCode(text)
	case state:
		return text, isWord(text)
	case code:
		return identifier(text), isWord(text) || isCode(text) && (at.own || at.zone == inError || r.traffic.aws)
	case message:
		if at.zone == inError || at.depth == 1 && !r.inRequest && strings.EqualFold(at.name, "message") {
			return r.prose(text), true
		}
	case reason:
		if !r.inRequest {
			return r.prose(text), true
		}
	case link:
		if isURL(text) && (at.own || !strings.EqualFold(at.name, "url")) {
			return r.url(text), true
		}
	case moment, count:
		return text, isNumber(text)
	default:
		if at.depth == 0 && at.zone == inError {
			return r.prose(text), true
		}
	}
	return "", false
}

// keepsIdentifier decides on a value whose field is called an id or a name. That alone is not enough:
// it may be a key in a map that we do not know to be free-form.
func (r *redactor) keepsIdentifier(at place, text string) bool {
	switch {
	case len(text) > 1024, strings.Contains(text, "\n"), namesSecret(at.name):
		return false
	case r.traffic.aws, at.zone == inError, at.own && at.role != pairKey:
		return true
	}
	return (at.role == ownID || at.role == reference) && isGeneratedID(text)
}

// prose returns a sentence without credentials, and without what the request's masked values were.
func (r *redactor) prose(text string) string {
	if text == "" || r.inRequest {
		return Text(text)
	}
	return Text(r.echoes.mask(text, r.traffic.path))
}

// sent notes a value that was removed, in case the reply repeats it.
func (r *redactor) sent(text string, secret bool) {
	if r.inRequest {
		r.echoes.add(text, secret)
	}
}
