//go:build models

package aws

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// These tests hold the tables of lookups, holders and fixes to botocore's models.

type serviceModel struct {
	Operations map[string]struct {
		Input, Output member
	}
	Shapes map[string]struct {
		Type     string
		Members  map[string]member
		Member   member
		Required []string
	}
	Waiters map[string]struct{ Operation string }
}

type member struct {
	Shape, LocationName, Documentation string
	Flattened                          bool
}

var models = map[string]*serviceModel{}

func modelOf(t *testing.T, service string) *serviceModel {
	t.Helper()
	if models[service] != nil {
		return models[service]
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("BOTOCORE_DATA"), service, "*", "service-2.json"))
	if paths == nil {
		t.Fatalf("no model of %s; set BOTOCORE_DATA to botocore's data folder", service)
	}
	m, newest := new(serviceModel), slices.Max(paths)
	for _, path := range []string{newest, filepath.Join(filepath.Dir(newest), "waiters-2.json")} {
		if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, m, json.MatchCaseInsensitiveNames(true)) != nil {
			t.Fatalf("cannot read %s", path)
		}
	}
	models[service] = m
	return m
}

// at returns the shape at a path of the names on the wire, as awsapi.Node has them, or "".
func (m *serviceModel) at(shape, path string) string {
	for name := range strings.SplitSeq(path, "/") {
		if s := m.Shapes[shape]; s.Type == "list" { // whose members have a name of their own
			if shape = s.Member.Shape; name != s.Member.LocationName {
				return ""
			}
			continue
		}
		members := m.Shapes[shape].Members
		if name == "" {
			continue
		}
		shape = ""
		for own, field := range members {
			if strings.EqualFold(cmp.Or(field.LocationName, own), name) {
				shape = field.Shape
			}
		}
		if s := m.Shapes[shape]; s.Type == "list" && slices.Contains([]string{"", "item", "member"}, s.Member.LocationName) {
			shape = s.Member.Shape
		}
	}
	return shape
}

func TestLookupsAreInTheModels(t *testing.T) {
	for _, l := range slices.Concat(lookups, confirmations, witnesses) {
		service, operation, _ := strings.Cut(l.call, " ")
		m := modelOf(t, service)
		filters := m.Shapes[m.Operations[operation].Input.Shape].Members["Filters"]
		if service == "ec2" && l.by != "" && !strings.Contains(filters.Documentation, "<code>"+l.by+"</code>") {
			t.Errorf("%s has no filter %s", l.call, l.by)
		}
		checkCommands(t, l.command())
		if l.after != "" && !slices.ContainsFunc(lookups, func(before lookup) bool {
			service, operation, _ := strings.Cut(before.call, " ")
			m := modelOf(t, service)
			return operation == l.after && m.at(m.Operations[operation].Output.Shape, l.from) != ""
		}) {
			t.Errorf("no answer to %s has %s", l.after, l.from)
		}
		for kind := range strings.SplitSeq(l.held, ",") {
			service, noun, _ := strings.Cut(strings.TrimSuffix(kind, " attachment"), " ")
			if op := awsapi.ServiceNamed(service).DeleteOf(noun); op == nil || op.Kind.Noun != noun {
				t.Errorf("%s is no kind", kind)
			}
		}
	}
}

func TestHoldersAreInTheModels(t *testing.T) {
	for _, h := range holders {
		service, operation, _ := strings.Cut(h.call, " ")
		m := modelOf(t, service)
		op := m.Operations[operation]
		item := m.at(op.Output.Shape, h.items)
		implicit, _, _ := strings.Cut(h.implicit, "=")
		for _, path := range slices.Concat(h.slots, h.holds, h.details, []string{implicit}) {
			path, within := path[strings.IndexByte(path, ' ')+1:], item
			if param, ok := strings.CutPrefix(path, "$"); ok {
				path, within = param, op.Input.Shape
			}
			if found := m.at(within, path); found == "" || path != "" && m.Shapes[found].Type == "structure" {
				t.Errorf("%s has no value at %s/%s", h.call, h.items, path)
			}
		}
		if remover := awsapi.ServiceNamed(service).Operation(h.remover); h.noun == "" && (remover == nil || remover.Kind == nil || len(remover.Kind.Slots) != len(h.slots)) {
			t.Errorf("%s does not take the %d slots of %s", h.remover, len(h.slots), h.call)
		}
	}
}

func TestFixesAreInTheModels(t *testing.T) {
	for _, f := range fixes {
		checkCommands(t, f.command)
	}
	for _, h := range hints {
		checkCommands(t, h.command)
	}
	for _, f := range ownFixes {
		checkCommands(t, f.command)
	}
}

// checkCommands requires each call of the CLI in a template to have only its operation's options, and all that
// that requires.
func checkCommands(t *testing.T, template string) {
	t.Helper()
	for _, command := range strings.Split(template, "aws ")[1:] {
		words := strings.Fields(command)
		m, operation := modelOf(t, strings.TrimSuffix(words[0], "api")), ""
		for name := range m.Operations {
			if hyphenate(name) == words[1] {
				operation = name
			}
		}
		for name, waiter := range m.Waiters {
			if words[1] == "wait" && hyphenate(name) == words[2] {
				operation = waiter.Operation
			}
		}
		if operation == "" {
			t.Errorf("there is no aws %s", command)
		}
		input := m.Shapes[m.Operations[operation].Input.Shape]
		options := []string{"--query", "--output", "--page-size", "--max-items"}
		for name := range maps.Keys(input.Members) {
			options = append(options, "--"+hyphenate(name), "--no-"+hyphenate(name))
			if slices.Contains(input.Required, name) && !slices.Contains(words, "--"+hyphenate(name)) && !slices.Contains(words, "--no-"+hyphenate(name)) {
				t.Errorf("aws %s lacks %s", command, name)
			}
		}
		for _, word := range words {
			if strings.HasPrefix(word, "--") && !slices.Contains(options, word) {
				t.Errorf("aws %s has no option %s", command, word)
			}
		}
	}
}
