package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// header writes the redacted fields to out, which is as long as in.
func (m *masker) header(out, in trace.Header) trace.Header {
	if len(in) == 0 {
		return in
	}
	for i, field := range in {
		out[i] = field
		if field.Value != "" && !isMasked(field.Value) {
			out[i].Value = m.headerValue(field.Name, field.Value)
		}
	}
	return out
}

func (m *masker) headerValue(name, value string) string {
	header := m.headerMeaning(name)
	switch header.role {
	case cloud.Identifier, cloud.Term, cloud.RequestID, cloud.Number, cloud.ErrorCode:
		return commonIdentifier(value)
	case cloud.URL:
		if !has(value, delimiter) || isURL(value) {
			return m.url(value)
		}
	case cloud.Message:
		if m.inRequest {
			return commonIdentifier(value)
		}
		return m.message(value)
	case cloud.Volatile:
		return trace.Mask
	case cloud.Secret:
		return m.credential(value)
	}
	if !header.namesSecret && (value == "true" || value == "false" || len(value) <= 5 && consistsOf(value, digit)) {
		return value
	}
	m.memory.masked(value, header.namesSecret)
	return maskLike(value)
}

// credential keeps an Authorization's scheme, or what the cloud says may stay.
func (m *masker) credential(value string) string {
	if m.Redaction.Credential != nil {
		if kept := m.Redaction.Credential(value); kept != "" {
			return kept
		}
	}
	scheme, secret, _ := strings.Cut(value, " ")
	switch {
	case strings.EqualFold(scheme, "Bearer"):
		m.memory.masked(secret, true)
		return "Bearer " + trace.Mask
	case scheme == "Basic":
		m.memory.masked(secret, true)
		return "Basic " + trace.Mask
	}
	m.memory.masked(value, true)
	for cookie := range strings.SplitSeq(value, ";") {
		m.memory.masked(cookie[strings.IndexByte(cookie, '=')+1:], true)
	}
	return trace.Mask
}
