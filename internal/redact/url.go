package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

// isOwnLink reports whether a value is a URL of the API itself. Any other can be a webhook.
func (l *layout) isOwnLink(text string) bool {
	if !isURL(text) {
		return false
	}
	host, _, _ := trace.SplitURL(text)
	return l.isOwnHost(host)
}

func (l *layout) isOwnHost(host string) bool {
	if host == "" || host == l.host {
		return true
	}
	c, kind := all.Host(host)
	return c == l.Cloud && kind == cloud.APIHost
}

// url keeps a URL's host, as much of its path as is safe, and the parameters that are known to be harmless.
// A link and the request that follows it come out alike.
func (m *masker) url(url string) string {
	rest, fragment, hasFragment := strings.Cut(url, "#")
	address, query, hasQuery := strings.Cut(rest, "?")
	host, path, _ := trace.SplitURL(address)
	origin := address[:len(address)-len(path)]
	cleanOrigin, cleanPath := origin, path
	if m.UnknownAPI || !m.isOwnHost(host) {
		cleanOrigin, cleanPath = unknownAddress(origin, path, m.signedIn, m.memory.tag)
	}
	if m.inRequest {
		cleanPath = rewriteSegments(cleanPath, m.segment)
	}
	cleanAddress := address
	if cleanOrigin != origin || cleanPath != path {
		cleanAddress = cleanOrigin + cleanPath
	}
	cleanAddress = commonIdentifier(cleanAddress)
	cleanQuery := rewritePairs(query, m.Model == nil, m.queryValue)
	if cleanAddress == address && cleanQuery == query && !hasFragment {
		return url
	}
	if hasQuery {
		cleanAddress += "?" + cleanQuery
	}
	if hasFragment {
		cleanAddress += "#" + m.queryValue("fragment", fragment)
	}
	return cleanAddress
}

// segment redacts a part of the request's path.
func (m *masker) segment(segment string) string {
	if m.Model != nil {
		if name := m.Model.PathField(segment); name != "" && !isMasked(segment) {
			if role := m.enter(m.root(ordinary), name).role; role == cloud.Secret || role == cloud.SecretID {
				return m.memory.tag(segment)
			}
		}
	}
	return m.noteID(segment)
}

// unknownAddress tags what can be the credential in the address of an API that we do not know.
func unknownAddress(origin, path string, signedIn bool, tag func(id string) string) (string, string) {
	if !isID(path) {
		path = unknownPath(path, signedIn, tag)
	}
	if signedIn {
		return origin, path
	}
	// A webhook can have a host of its own.
	s := splicer{text: origin}
	for start, end := nextToken(origin, 0); start < end; start, end = nextToken(origin, end) {
		if label := origin[start:end]; strings.Count(origin[end:], ".") >= 2 && isGeneratedLabel(label) {
			s.replace(start, end, tag(label))
		}
	}
	return s.result(), path
}

func isGeneratedLabel(label string) bool {
	run := longestRun(label)
	return isGUID(label) || len(run) >= 12 && (isOneCaseNoise(run) || isMixedCaseNoise(run))
}

// unknownPath tags the ids in a path of an API that we do not know, since an id can be the credential. It is not
// likely to be where the request has another, unless its collection says so.
func unknownPath(path string, signedIn bool, tag func(id string) string) string {
	trimmed := strings.TrimSuffix(path, "/")
	collection, last := "", trace.UnescapePath(trimmed[strings.LastIndexByte(trimmed, '/')+1:])
	return rewriteSegments(path, func(segment string) string {
		isNamed := signedIn && holdsNames(collection) && !isOpaque(segment) && !strings.Contains(segment, "=")
		collection = segment
		if isNamed || isMasked(segment) || trace.IsUnknownID(segment) || isPlainID(segment) || isCollection(segment) && segment != last {
			return segment
		}
		collection = ""
		return tag(segment)
	})
}

// credentialWords name the collections whose ids can be credentials.
var credentialWords = []string{
	"key", "token", "secret", "auth", "cred", "pass", "session", "hook", "invit", "code", "link", "share", "licen", "check", "trigger",
}

// holdsNames reports whether a segment is a collection of things that are no credentials.
func holdsNames(segment string) bool {
	isWords := words.Phrase(segment) && consistsOf(segment, wordByte)
	return (isWords || isCollection(segment)) && !anyof.Contains(strings.ToLower(segment), credentialWords...)
}

// isCollection matches a plural such as "droplets".
func isCollection(segment string) bool {
	return len(segment) <= 24 && consistsOf(segment, lower|joiner) && strings.HasSuffix(segment, "s")
}

// rewriteSegments passes each decoded segment through rewrite, whose changes must need no escaping.
func rewriteSegments(path string, rewrite func(segment string) string) string {
	s := splicer{text: path}
	for start := 0; start < len(path); {
		raw, _, _ := strings.Cut(path[start:], "/")
		if segment := trace.UnescapePath(raw); segment != "" {
			if rewritten := rewrite(segment); rewritten != segment {
				s.replace(start, start+len(raw), rewritten)
			}
		}
		start += len(raw) + 1
	}
	return s.result()
}

// queryValue tags the values that it removes, because one of them may be all that tells two operations or
// two resources apart.
func (m *masker) queryValue(name, value string) string {
	if value == "" || isMasked(value) || name == "" && isSubresource(value) {
		return value
	}
	inRequest := m.inRequest
	m.inRequest = true
	defer func() { m.inRequest = inRequest }()
	at := m.parameter(name)
	if kept, ok := m.keep(at, value); ok {
		return kept
	}
	switch {
	case at.role == cloud.Volatile:
		return trace.Mask
	case at.role == cloud.Secret && (!m.UnknownAPI || len(name) <= 3):
		return m.credential(value)
	}
	m.memory.masked(value, isSecretName(name))
	return tagged(strings.ToLower(value), processKey())
}

// isSubresource matches a parameter without a value, such as ?policy.
func isSubresource(name string) bool {
	return len(name) <= 32 && consistsOf(name, letter|joiner) && words.Term(name)
}

// quotedParameter is the allow-list for a URL in a sentence, where no cloud is known.
func quotedParameter(name, value string) string {
	switch role := commonRole(name); {
	case value == "", isMasked(value), name == "" && isSubresource(value):
		return value
	case isSecretName(name) || len(name) == 1:
	case value == "true", value == "false", isID(value), role == cloud.Term && words.Term(value), strings.HasPrefix(name, "$") && isSmallNumber(value):
		return identifier(value)
	}
	return trace.Mask
}
