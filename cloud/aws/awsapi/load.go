package awsapi

import (
	"archive/zip"
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/deletetrace/deletetrace/cloud"
)

// The table's IndexFile has a line for each name that can stand for a service: the folded name, then
// the services, likeliest first. A service's file has the Service as JSON on its first line, then a
// line for each operation: its name, its route and the Operation as JSON. Tabs separate the columns.
//
//go:embed table.zip
var tableZip string

// IndexFile is the table's list of service names.
const IndexFile = "_index"

var table = sync.OnceValue(func() *zip.Reader {
	return must(zip.NewReader(strings.NewReader(tableZip), int64(len(tableZip))))
})

// index maps each folded name to the services that it can mean. Each is loaded on first use.
var index = sync.OnceValue(func() map[string][]func() *Service {
	byName := make(map[string][]func() *Service, 1500)
	loaders := make(map[string]func() *Service, 500)
	for line := range strings.Lines(tableFile(IndexFile)) {
		name, services, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		for service := range strings.SplitSeq(services, "\t") {
			if loaders[service] == nil {
				loaders[service] = sync.OnceValue(func() *Service { return loadService(service) })
			}
			byName[name] = append(byName[name], loaders[service])
		}
	}
	return byName
})

func loadersOf(name string) []func() *Service {
	if name == "" {
		return nil
	}
	return index()[string(appendFolded(make([]byte, 0, 64), name))]
}

func isServiceName(name string) bool { return loadersOf(name) != nil }

// ServicesCalled yields the services that a name can mean, likeliest first, however an SDK, a host or the
// CLI spells it.
func ServicesCalled(name string) iter.Seq[*Service] {
	return func(yield func(*Service) bool) {
		for _, load := range loadersOf(name) {
			if !yield(load()) {
				return
			}
		}
	}
}

// ServiceNamed returns the service with that Name, which must be in the table.
func ServiceNamed(name string) *Service { return loadersOf(name)[0]() }

// OperationNamed returns the operation with that FullName, whose service must be in the table.
func OperationNamed(fullName string) (*Service, *Operation) {
	service, operation, _ := strings.Cut(fullName, " ")
	s := ServiceNamed(service)
	return s, s.Operation(operation)
}

// An entry is an operation's line in the table. Its JSON is decoded on first use.
type entry struct {
	name, json string
	// route is nil unless the service is REST.
	route *route
	once  sync.Once
	op    *Operation
}

func loadService(name string) *Service {
	head, lines, _ := strings.Cut(tableFile(name), "\n")
	s := decode[Service](head)
	s.deletes = sync.OnceValue(s.deletesByNoun)
	s.operations = make(map[string]*entry, strings.Count(lines, "\n"))
	for line := range strings.Lines(lines) {
		name, rest, _ := strings.Cut(line, "\t")
		template, facts, _ := strings.Cut(rest, "\t")
		e := &entry{name: name, json: facts}
		s.operations[name] = e
		if template == "" {
			continue
		}
		if s.routes == nil {
			s.routes = map[string][]*entry{}
		}
		e.route = parseRoute(template)
		s.routes[e.route.method] = append(s.routes[e.route.method], e)
	}
	return s
}

// Operation returns the table's entry for one of the service's operations, or nil.
func (s *Service) Operation(name string) *Operation {
	if e := s.operations[name]; e != nil {
		return s.load(e)
	}
	return nil
}

func (s *Service) load(e *entry) *Operation {
	e.once.Do(func() {
		e.op = decode[Operation](e.json)
		e.op.Name = e.name
		if e.route != nil {
			e.op.URI = e.route.uri
		}
		e.op.setFullNames(s)
	})
	return e.op
}

func (op *Operation) setFullNames(s *Service) {
	op.FullName = s.Name + " " + op.Name
	if kind := op.Kind; kind != nil {
		kind.FullName = s.Name + " " + kind.Noun
		if kind.Relation {
			kind.FullName += " attachment"
		}
	}
}

// DeleteOf returns the operation that deletes what a noun names, however that is cased or spaced, or nil.
func (s *Service) DeleteOf(noun string) *Operation {
	noun = Fold(noun)
	op := s.Operation(cmp.Or(s.deletes()[noun], s.deletes()[noun+"s"]))
	if op == nil || op.Verb != cloud.Delete {
		return nil
	}
	return op
}

// deleteVerbs start the operations that end a thing, in the order in which to prefer them.
var deleteVerbs = []string{"Delete", "Terminate", "Deregister", "Release", "Schedule", "Deprovision"}

func (s *Service) deletesByNoun() map[string]string {
	deletes := map[string]string{}
	for _, verb := range slices.Backward(deleteVerbs) {
		for name := range s.operations {
			if strings.HasPrefix(name, verb) {
				_, noun := CutVerb(name)
				deletes[Fold(noun)] = name
			}
		}
	}
	return deletes
}

func tableFile(name string) string { return string(must(fs.ReadFile(table(), name))) }

func decode[T any](text string) *T {
	value := new(T)
	return must(value, json.Unmarshal([]byte(text), value))
}

// must is for the embedded table alone, all of which a test loads.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("the embedded AWS table is damaged: %v", err))
	}
	return value
}
