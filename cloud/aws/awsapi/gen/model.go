package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// botocoreVersion is the release that the table is made from. NOTICE and docs/aws.md name it too.
const botocoreVersion = "1.43.107"

// A model is the newest version of one service's description.
type model struct {
	Metadata struct {
		APIVersion, EndpointPrefix, SigningName, ServiceID, TargetPrefix, JSONVersion, Protocol string
		AWSQueryCompatible                                                                      *struct{}
	}
	Operations map[string]*operation
	Shapes     map[string]*shape
	Waiters    map[string]waiter

	name   string
	global bool
	// operations are in order of name.
	operations []*operation
}

type operation struct {
	Name          string
	HTTP          struct{ Method, RequestURI string }
	Input, Output ref
}

type shape struct {
	Type, Payload  string
	Members        map[string]ref
	Required, Enum []string
	// Member is a list's, and Key and Value are a map's.
	Member, Key, Value                        ref
	Error                                     struct{ Code string }
	Flattened, Sensitive, Exception, Document bool
}

type ref struct {
	Shape, Location, LocationName, QueryName, Documentation string
	Flattened, Sensitive                                    bool
}

type waiter struct {
	Operation string
	Acceptors []struct {
		Matcher, State string
		Expected       any
	}
}

func loadModels(dir string) ([]*model, error) {
	source, _ := os.ReadFile(filepath.Join(dir, "..", "__init__.py"))
	if dir == "" || !strings.Contains(string(source), "'"+botocoreVersion+"'") {
		return nil, fmt.Errorf("set BOTOCORE_DATA to the botocore/data folder of conda-forge's botocore %s", botocoreVersion)
	}
	var endpoints struct {
		Partitions []struct {
			Services map[string]struct{ IsRegionalized *bool }
		}
	}
	if err := readJSON(filepath.Join(dir, "endpoints.json"), &endpoints); err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*", "service-2.json"))
	if err != nil {
		return nil, err
	}
	newest := map[string]string{}
	for _, path := range paths {
		folder := filepath.Dir(path)
		newest[filepath.Base(filepath.Dir(folder))] = folder
	}
	if len(newest) == 0 {
		return nil, fmt.Errorf("%s holds no service-2.json; PyPI's botocore gzips them, so use conda-forge's", dir)
	}
	var models []*model
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		m := &model{name: name}
		if err := readJSON(filepath.Join(newest[name], "service-2.json"), m); err != nil {
			return nil, err
		}
		if err := readJSON(filepath.Join(newest[name], "waiters-2.json"), m); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		regional := endpoints.Partitions[0].Services[m.Metadata.EndpointPrefix].IsRegionalized
		m.global = regional != nil && !*regional && name != "health" || name == "globalaccelerator"
		for _, name := range slices.Sorted(maps.Keys(m.Operations)) {
			m.Operations[name].Name = name
			m.operations = append(m.operations, m.Operations[name])
		}
		models = append(models, m)
	}
	return models, nil
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (m *model) signing() string { return cmp.Or(m.Metadata.SigningName, m.Metadata.EndpointPrefix) }

func (m *model) speaksQuery() bool {
	meta := m.Metadata
	return meta.Protocol == "ec2" || meta.Protocol == "query" || meta.AWSQueryCompatible != nil
}

func (m *model) speaksXML() bool {
	return m.Metadata.Protocol == "ec2" || m.Metadata.Protocol == "query" || m.Metadata.Protocol == "rest-xml"
}

func (m *model) isREST() bool { return strings.HasPrefix(m.Metadata.Protocol, "rest-") }

// route spells an operation's route as awsapi reads it.
func (m *model) route(op *operation) string {
	if !m.isREST() {
		return ""
	}
	words := []string{op.HTTP.Method, op.HTTP.RequestURI}
	if input := m.Shapes[op.Input.Shape]; input != nil {
		for _, name := range input.Required {
			if member := input.Members[name]; member.Location == "querystring" || member.Location == "header" {
				words = append(words, cmp.Or(member.LocationName, name))
			}
		}
	}
	return strings.Join(words, " ")
}

// isRaw reports whether a message's body is a blob, a text or a stream rather than a document.
func (m *model) isRaw(message ref) bool {
	s := m.Shapes[message.Shape]
	return s != nil && s.Payload != "" && m.Shapes[s.Members[s.Payload].Shape].Type != "structure"
}

// A field is a member of a message, with its place on the wire.
type field struct {
	ref
	// name is the model's, and path is for awsapi.Node.
	name, path     string
	required, list bool
	// of is the field's shape, or for a list that of its members, and typeName is that shape's name.
	of       *shape
	typeName string
}

func (f field) isScalar() bool {
	return f.of.Type == "string" || f.of.Type == "integer" || f.of.Type == "long"
}

// params returns the fields of an operation's request, those in its URI first, then those it requires.
func (m *model) params(op *operation) []field {
	fields := m.fields(m.Shapes[op.Input.Shape], "", true)
	place := func(f field) int {
		if f.Location == "uri" {
			return strings.Index(strings.ReplaceAll(op.HTTP.RequestURI, "+", ""), "{"+f.path+"}")
		}
		return len(op.HTTP.RequestURI)
	}
	slices.SortStableFunc(fields, func(a, b field) int { return place(a) - place(b) })
	return fields
}

// fields returns a structure's members under a path, the required ones first. Those of a payload take
// its place, as they do on the wire.
func (m *model) fields(s *shape, under string, request bool) []field {
	if s == nil {
		return nil
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Members)), func(name string) bool { return slices.Contains(s.Required, name) })
	var fields []field
	for i, name := range slices.Concat(s.Required, optional) {
		member := s.Members[name]
		f := field{ref: member, name: name, required: i < len(s.Required), of: m.Shapes[member.Shape], typeName: member.Shape}
		if name == s.Payload {
			fields = append(fields, m.fields(f.of, under, request)...)
			continue
		}
		if member.Location == "headers" || member.Location == "statusCode" || member.Location == "header" && (!request || !f.required) {
			continue
		}
		f.path = join(under, m.wireName(name, member, request))
		f.list = f.of.Type == "list"
		if f.list {
			f.typeName, f.of = f.of.Member.Shape, m.Shapes[f.of.Member.Shape]
		}
		fields = append(fields, f)
	}
	return fields
}

func (m *model) wireName(name string, member ref, request bool) string {
	if m.isREST() || m.speaksXML() {
		name = cmp.Or(member.LocationName, name)
	}
	if m.Metadata.Protocol == "ec2" && request {
		return cmp.Or(member.QueryName, strings.ToUpper(name[:1])+name[1:])
	}
	list := m.Shapes[member.Shape]
	element := list.Member.LocationName
	switch {
	case !m.speaksXML() || member.Location != "" || element == "" || element == "member" || element == "item":
		return name
	case list.Flattened || member.Flattened:
		return cmp.Or(member.LocationName, element)
	}
	return name + "/" + element
}

func join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "/" + name
}
