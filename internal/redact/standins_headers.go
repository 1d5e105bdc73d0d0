package redact

import (
	"net/http"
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
	case role == cloud.Secret, role == cloud.Undeclared && len(value) <= 5:
		return value
	case role == cloud.RequestID && isGUID(value), role == cloud.Term && len(value) == len(http.TimeFormat) && strings.HasSuffix(value, " GMT"):
		return value
	case role == cloud.Message && s.inRequest:
		return s.agents.get(value, s.userAgent)
	case role == cloud.ErrorCode:
		code, rest, more := strings.Cut(value, ":") // a link to the error's description can follow
		code = s.errorCode(code)
		if more {
			return code + ":" + s.rename(rest, false)
		}
		return code
	default:
		return s.value(place{name: name, meaning: meaning{role: role}, depth: 1}, value)
	}
}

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
			known = strings.TrimSuffix(known, "/")
			if !hasPrefixFold(part, known) {
				continue
			}
			if rest := part[len(known):]; rest == "" || !is(rest[0], letter) && words.Term(rest) && longestNumber(part) <= 8 {
				return true
			}
		}
	}
	return false
}
