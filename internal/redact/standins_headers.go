package redact

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

func (s *StandIns) header(original trace.Header) trace.Header {
	fields := original
	for i, field := range original {
		renamed := trace.Field{Name: s.fieldNames.get(field.Name, s.fieldName), Value: s.headerValue(field.Name, field.Value)}
		if renamed != field {
			if &fields[0] == &original[0] {
				fields = slices.Clone(original)
			}
			fields[i] = renamed
		}
	}
	return fields
}

func (s *StandIns) headerValue(name, value string) string {
	switch role := s.headerMeaning(name).role; {
	case role == cloud.Secret, role == cloud.Undeclared && len(value) <= 5, role == cloud.Term && strings.HasSuffix(value, " GMT") && len(value) == len(httpDate):
		return value
	case role == cloud.RequestID && isGUID(value):
		return value
	case role == cloud.Message && s.inRequest:
		return s.agents.get(value, s.userAgent)
	case role == cloud.ErrorCode:
		code, rest, more := strings.Cut(value, ":") // a link to the error's description can follow
		if code = s.errorCode(code); more {
			return code + ":" + s.rename(rest, false)
		}
		return code
	default:
		return s.value(place{name: name, meaning: meaning{role: role}, depth: 1}, value)
	}
}

const httpDate = "Mon, 02 Jan 2006 15:04:05 GMT"

// userAgent keeps the parts that SDKs and tools are known to add.
func (s *StandIns) userAgent(agent string) string {
	if s.keepNames {
		return agent
	}
	out := splicer{text: agent}
	for start := 0; start < len(agent); start++ {
		end := start + strings.IndexAny(agent[start:]+" ", " ();,")
		if part := agent[start:end]; part != "" && !isKnownAgent(part) {
			out.replace(start, end, trace.Mask)
		}
		start = end
	}
	return out.result()
}

func isKnownAgent(part string) bool {
	if isVersion(part) {
		return true
	}
	for _, c := range all.Clouds {
		for known := range strings.FieldsSeq(c.Redaction.Agents) {
			if known = strings.TrimSuffix(known, "/"); hasPrefixFold(part, known) && (len(part) == len(known) || !is(part[len(known)], letter) && words.Term(part[len(known):]) && longestNumber(part) <= 8) {
				return true
			}
		}
	}
	return false
}
