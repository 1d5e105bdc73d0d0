package redact

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

// StandIns makes redacted traffic fit to publish. Every word of it is either known to be a cloud's or
// harmless, or it goes: in an identifier for a stand-in of the same shape, and in a message for a mask.
// It is not safe for concurrent use.
type StandIns struct {
	renamer
	layout
	redactor *Redactor
	// hasMessage is set once the exchange in hand has shown one.
	hasMessage bool
	// The caches hold what most exchanges repeat.
	identifiers, fieldNames, mapKeys, termValues, agents cache
	// types are the resource types of the run's addresses.
	types map[string]bool
	// codes are the error codes and states that have an unknown word.
	codes map[string]struct{}
}

// NewStandIns returns stand-ins for one report. With keepNames, identifiers stay as they are, and only
// messages lose their unknown words.
func NewStandIns(keepNames bool) *StandIns {
	s := &StandIns{redactor: New(Default), renamer: newRenamer(keepNames), types: map[string]bool{}, codes: map[string]struct{}{}}
	s.fix = s.addFixed
	return s
}

// Exchange returns an exchange at the default level and with stand-ins. A message can show a name
// only if that has been met before, so an exchange that has one is to be done again after all the others.
func (s *StandIns) Exchange(e Exchange) (out Exchange, hasMessage bool) {
	if e.x.Redaction != Default.stamp() {
		e = s.redactor.redact(e.x)
	}
	x := *e.x
	s.layout, s.hasMessage = layoutOf(e.x), false
	defer s.release()
	s.inRequest = true
	x.Request.URL = s.url(x.Request.URL)
	x.Request.Header = s.header(x.Request.Header)
	x.Request.Body = s.body(x.Request.Body, e.x.Request.Header, false)
	s.inRequest = false
	x.Response.Header = s.header(x.Response.Header)
	x.Response.Body = s.body(x.Response.Body, e.x.Response.Header, x.Response.Status >= 300)
	if x.Error != "" {
		x.Error, s.hasMessage = s.message(x.Error), true
	}
	if x.ResourceType != "" {
		x.ResourceType = s.resourceType(x.ResourceType)
	}
	if s.hasMessage {
		s.learnCall(all.Translate(e.x))
	}
	return Exchange{&x}, s.hasMessage
}

func (s *StandIns) body(body trace.Body, header trace.Header, isError bool) trace.Body {
	if body.Text == "" {
		return body
	}
	root := s.root(ordinary)
	if isError {
		root = s.root(inError)
	}
	text, ok := walk(s, root, body.Text, header)
	if !ok {
		text = s.message(body.Text)
	}
	return rewritten(body, text)
}

func (s *StandIns) member(parent place, name string) (place, string) {
	at := s.enter(parent, name)
	switch {
	case s.keepNames:
		return at, name
	case parent.zone >= inSettings && at.role != cloud.Term:
		return at, s.mapKeys.get(name, s.mapKey)
	case s.Model != nil && consistsOf(name, alphanumeric):
		return at, name // the model names the maps, and all other fields are its own
	}
	return at, s.fieldNames.get(name, s.fieldName)
}

// mapKey keeps the keys that a service defines, which are in camel case.
func (s *StandIns) mapKey(name string) string {
	if consistsOf(name, letter) && words.Phrase(name) && !s.isName(name) {
		return name
	}
	return s.rename(name, false)
}

// fieldName replaces only the unknown words of a name, which may be a key in a map that we do not know of.
func (s *StandIns) fieldName(name string) string {
	if strings.ContainsAny(name, "/: ") || strings.LastIndexByte(name, '@') > 0 && !strings.Contains(name, "@odata.") || longestNumber(name) > 4 {
		return s.rename(name, false)
	}
	return s.unknownWords(name)
}

func (s *StandIns) value(at place, text string) string {
	switch {
	case len(text) <= 1 || text == trace.Mask || text == "true" || text == "false" || text == "%7B%7D" || isSmallNumber(text) || isTimestamp(text):
		return text
	case isWholeID(at, text):
	case s.isMessage(at), at.role == cloud.ErrorDetail:
		s.hasMessage = true
		return s.message(text)
	case at.role == cloud.Number && isNumber(text):
		return text
	case at.role == cloud.RequestID:
		return s.requestID(text)
	case at.role == cloud.ErrorCode || at.role == cloud.Term && at.zone == inError && !has(text, delimiter):
		return s.errorCode(text)
	case strings.Contains(text, "://") && at.name == "xmlns":
		return s.unknownWords(text)
	case strings.Contains(text, "://"), at.role == cloud.URL:
		return s.url(text)
	case at.role == cloud.Term:
		if _, length := addressAt(text, 0); length > 0 && !hasSuffixFold(at.name, "version") || s.isName(text) && !contains(s.terms, text) {
			break
		}
		if s.Model != nil && s.isModelled(at, text) {
			s.learnTerms(text)
			return text
		}
		return s.termValues.get(text, s.term)
	case at.role == cloud.Undeclared && at.zone != inFilter && isEnumeration(text) && !s.isName(text):
		return text
	}
	return s.identifier(text)
}

// isModelled reports whether the API's own description gives the value.
func (s *StandIns) isModelled(at place, text string) (found bool) {
	if at.depth == 1 && s.inRequest {
		s.Model.Terms(func(term string) { found = found || term == text })
	}
	return found || at.name != "" && s.Model.Field(s.inRequest, "", at.name) == cloud.Term && longestNumber(text) <= 8 && !strings.Contains(text, "/")
}

func (s *StandIns) identifier(text string) string {
	return s.identifiers.get(text, func(text string) string { return s.rename(text, true) })
}

// term keeps as much of a value that is declared to be a cloud's as is made of known words.
func (s *StandIns) term(text string) string {
	if mayIdentify(text) || isGUID(text) {
		return s.identifier(text)
	}
	for start, end := nextToken(text, 0); start < end; start, end = nextToken(text, end) {
		if token := text[start:end]; words.Term(token) {
			s.fixed = append(s.fixed, token)
			s.learnTerms(token)
		}
	}
	s.addresses = false
	defer func() { s.addresses = true }()
	return s.rename(text, true)
}

// mayIdentify reports whether a text holds an account's number or a mail address.
func mayIdentify(text string) bool { return longestNumber(text) > 8 || strings.Contains(text, "@") }

// errorCode keeps the known words of a code. Only a model vouches for others, since users make codes of their own.
func (s *StandIns) errorCode(text string) string {
	isCompound := !s.UnknownAPI && text != "" && has(text[1:], upper|joiner)
	if !isCompound && !words.Term(text) || has(text, delimiter) || mayIdentify(text) {
		s.hasMessage = true
		return s.message(text)
	}
	if s.Model != nil {
		s.learnTerms(text)
		return text
	}
	return s.learnCode(text)
}

// learnCode lets messages show a code as it is shown here.
func (s *StandIns) learnCode(text string) string {
	if words.Term(text) {
		s.learnTerms(text)
		return text
	}
	insert(s.codes, text)
	return s.unknownWords(text)
}

// requestID keeps an id unless the client has put a word of its own in it.
func (s *StandIns) requestID(text string) string {
	if !isRequestID(text) {
		return s.rename(text, false)
	}
	return text
}

func (s *StandIns) url(url string) string {
	address, query, hasQuery := strings.Cut(url, "?")
	switch {
	case s.Model != nil && s.inRequest:
		s.Model.Terms(s.fix)
		address = s.rename(address, true)
	case s.UnknownAPI:
		_, path, _ := trace.SplitURL(address)
		for segment := range strings.SplitSeq(path[:max(0, strings.LastIndexByte(path, '/'))], "/") {
			if isCollection(segment) && words.Phrase(segment) {
				s.fix(segment)
			}
		}
		address = s.rename(address, true)
	default:
		address = s.identifier(address)
	}
	if !hasQuery {
		return address
	}
	inRequest := s.inRequest
	s.inRequest = true
	query = rewritePairs(query, s.Model == nil, func(name, value string) string {
		switch at := s.parameter(name); {
		case name == "" && isSubresource(value), at.role == cloud.Secret && strings.HasPrefix(value, trace.Mask+"/"):
			return value
		default:
			return s.value(at, value)
		}
	})
	s.inRequest = inRequest
	if s.Model == nil {
		query = s.parameterNames(query)
	}
	return address + "?" + query
}

func (s *StandIns) parameterNames(query string) string {
	out := splicer{text: query}
	for start := 0; start < len(query); {
		pair, _, _ := strings.Cut(query[start:], "&")
		if name, _, ok := strings.Cut(pair, "="); ok && s.parameter(name).role == cloud.Undeclared && !words.Reserved(name) {
			out.replace(start, start+len(name), s.fieldNames.get(name, s.fieldName))
		}
		start += len(pair) + 1
	}
	return out.result()
}
