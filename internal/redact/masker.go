package redact

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// maxRequested bounds the search among a request's identifiers, of which a batch can have thousands.
const maxRequested = 32

// A masker redacts one exchange. It is the visitor that masks values.
type masker struct {
	layout
	memory *memory
	full   bool
	// signedIn is set when a request to an unknown API has a credential apart from its URL.
	signedIn bool
	// requested holds the identifiers that stayed in the request, which the reply may repeat in any field.
	requested []string
	// document is the body until saysFailed has read it, and failed is then the answer.
	document string
	failed   bool
	// harmlessPair is set when the last value was the name in a pair, and not that of a secret.
	harmlessPair bool
}

func (m *masker) member(parent place, name string) (place, string) {
	at := m.enter(parent, name)
	if at.holdsSecret {
		name = scrubName(name)
	}
	return at, name
}

func (m *masker) value(at place, text string) string {
	harmlessPair := m.harmlessPair
	m.harmlessPair = m.full && (at.role == cloud.Identifier || isPairKey(at.name)) && !isSecretName(text)
	if text == "" || isMasked(text) {
		return text
	}
	if kept, ok := m.keep(at, text); ok {
		return kept
	}
	secret := at.zone == inSecret || at.namesSecret && !isPairKey(at.name)
	if m.full && !secret && (!isPairValue(at.name) || harmlessPair) && at.role != cloud.Volatile && (at.role != cloud.URL || !isURL(text)) {
		return Text(m.memory.mask(text))
	}
	if at.role != cloud.Volatile && at.role != cloud.ErrorDetail && at.role != cloud.Output {
		m.memory.masked(text, secret)
	}
	return maskLike(text)
}

func isPairKey(name string) bool { return strings.EqualFold(name, "key") }

// keep gives a value as it is to be stored, if the allow-list has it.
func (m *masker) keep(at place, text string) (string, bool) {
	switch m.treatment(at, fieldValue{
		text:          text,
		requested:     slices.Contains(m.requested, text),
		besideFailure: at.role == cloud.ErrorDetail && at.depth == 1 && !m.inRequest && m.saysFailed(),
	}) {
	case keep:
		return text, true
	case keepID:
		return m.noteID(text), true
	case scrubID:
		return m.noteID(identifier(text)), true
	case scrubText:
		return Text(text), true
	case scrubMessage:
		return m.message(text), true
	case scrubLink:
		m.memory.kept(text)
		return m.url(text), true
	case tagID:
		return m.memory.tag(text), true
	default:
		return "", false
	}
}

// noteID notes that a value stays, so that a message may show it although it was masked elsewhere.
func (m *masker) noteID(text string) string {
	m.memory.kept(text)
	if m.inRequest && len(m.requested) < maxRequested {
		m.requested = append(m.requested, text)
	}
	return text
}

// saysFailed reports whether the reply is a failed operation, which may give its reason beside its status.
func (m *masker) saysFailed() bool {
	if m.document != "" && m.Model == nil {
		for _, status := range gjson.GetMany(m.document, "status", "Status", "state") {
			m.failed = m.failed || anyof.Contains(strings.ToLower(status.Str), "fail", "error", "cancel")
		}
	}
	m.document = ""
	return m.failed
}
