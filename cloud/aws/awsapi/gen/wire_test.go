//go:build models

package main

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/fxamacker/cbor/v2"

	"github.com/deletetrace/deletetrace/trace"
)

// This file serialises messages from the models by the protocols' rules. It shares only the model's
// types with the generator, so that the table is not tested against itself.

// A message holds a structure's values by member name: strings, numbers, lists and messages.
type message = map[string]any

func (m *model) request(op *operation, input message) trace.Request {
	meta, s := m.Metadata, cmp.Or(m.Shapes[op.Input.Shape], &shape{})
	r := trace.Request{Method: "POST", Header: trace.Header{{
		Name:  "Authorization",
		Value: "AWS4-HMAC-SHA256 Credential=KEY/20270101/eu-west-1/" + m.signing() + "/aws4_request, SignedHeaders=host, Signature=0",
	}}}
	path := "/"
	switch meta.Protocol {
	case "ec2", "query":
		form := url.Values{"Action": {op.Name}, "Version": {meta.APIVersion}}
		m.addToForm(form, "", op.Input, input)
		r.Body = trace.NewBody(form.Encode())
	case "json":
		r.Header = append(r.Header, trace.Field{Name: "X-Amz-Target", Value: meta.TargetPrefix + "." + op.Name})
		r.Body = m.body(op.Input, input)
	case "smithy-rpc-v2-cbor":
		path = "/service/" + meta.TargetPrefix + "/operation/" + op.Name
		r.Header = append(r.Header, trace.Field{Name: "Smithy-Protocol", Value: "rpc-v2-cbor"})
		r.Body = m.body(op.Input, input)
	default:
		r.Method, r.Body = op.HTTP.Method, m.body(op.Input, input)
		path = m.restURI(op, s, input, &r.Header)
	}
	r.URL = "https://" + meta.EndpointPrefix + ".eu-west-1.amazonaws.com" + path
	return r
}

func (m *model) restURI(op *operation, s *shape, input message, header *trace.Header) string {
	path, fixed, _ := strings.Cut(op.HTTP.RequestURI, "?")
	query := url.Values{}
	for name, value := range input {
		member := s.Members[name]
		name = cmp.Or(member.LocationName, name)
		switch member.Location {
		case "uri":
			escaped := url.PathEscape(fmt.Sprint(value))
			path = strings.NewReplacer("{"+name+"}", escaped, "{"+name+"+}", escaped).Replace(path)
		case "header":
			*header = append(*header, trace.Field{Name: name, Value: fmt.Sprint(value)})
		case "querystring":
			list, isList := value.([]any)
			if !isList {
				list = []any{value}
			}
			for _, element := range list {
				query.Add(name, fmt.Sprint(element))
			}
		}
	}
	return strings.TrimSuffix(path+"?"+strings.Trim(fixed+"&"+query.Encode(), "&"), "?")
}

func (m *model) addToForm(form url.Values, key string, r ref, value any) {
	s, isEC2 := m.Shapes[r.Shape], m.Metadata.Protocol == "ec2"
	switch value := value.(type) {
	case message:
		for name, inner := range value {
			member := s.Members[name]
			if name = cmp.Or(member.LocationName, name); isEC2 {
				name = cmp.Or(member.QueryName, strings.ToUpper(name[:1])+name[1:])
			}
			m.addToForm(form, strings.TrimPrefix(key+"."+name, "."), member, inner)
		}
	case []any:
		if !isEC2 && !s.Flattened && !r.Flattened {
			key += "." + cmp.Or(s.Member.LocationName, "member")
		}
		for i, element := range value {
			m.addToForm(form, fmt.Sprint(key, ".", i+1), s.Member, element)
		}
	default:
		form.Set(key, fmt.Sprint(value))
	}
}

// body serialises a request's or a reply's document.
func (m *model) body(r ref, value message) trace.Body {
	if s := m.Shapes[r.Shape]; s != nil && s.Payload != "" {
		inner, _ := value[s.Payload].(message)
		if inner == nil {
			return trace.Body{}
		}
		r, value = s.Members[s.Payload], inner
	}
	var text []byte
	switch {
	case m.speaksXML():
		return trace.NewBody(m.xml("Document", r, value))
	case m.Metadata.Protocol == "smithy-rpc-v2-cbor":
		text, _ = cbor.Marshal(value)
	default:
		text, _ = json.Marshal(m.renamed(r, value), json.Deterministic(true))
	}
	return trace.NewBody(string(text))
}

func (m *model) reply(op *operation, output message) trace.Response {
	body := m.body(op.Output, output)
	switch m.Metadata.Protocol {
	case "ec2":
		body = trace.NewBody(m.xml(op.Name+"Response", op.Output, output))
	case "query":
		body = trace.NewBody("<" + op.Name + "Response>" + m.xml(op.Name+"Result", op.Output, output) + "</" + op.Name + "Response>")
	}
	return trace.Response{Status: 200, Body: body}
}

func (m *model) renamed(r ref, value any) any {
	switch value := value.(type) {
	case message:
		object := message{}
		for name, inner := range value {
			if member := m.Shapes[r.Shape].Members[name]; member.Location == "" && m.isREST() {
				object[cmp.Or(member.LocationName, name)] = m.renamed(member, inner)
			} else if member.Location == "" {
				object[name] = m.renamed(member, inner)
			}
		}
		return object
	case []any:
		var list []any
		for _, element := range value {
			list = append(list, m.renamed(m.Shapes[r.Shape].Member, element))
		}
		return list
	}
	return value
}

func (m *model) xml(name string, r ref, value any) string {
	s := m.Shapes[r.Shape]
	var content string
	switch value := value.(type) {
	case message:
		for _, inner := range slices.Sorted(maps.Keys(value)) {
			if member := s.Members[inner]; member.Location == "" {
				content += m.xml(cmp.Or(member.LocationName, inner), member, value[inner])
			}
		}
	case []any:
		for _, element := range value {
			if s.Flattened || r.Flattened {
				return m.xml(name, s.Member, element)
			}
			content += m.xml(cmp.Or(s.Member.LocationName, "member"), s.Member, element)
		}
	default:
		content = html.EscapeString(fmt.Sprint(value))
	}
	return "<" + name + ">" + content + "</" + name + ">"
}
