package track

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A symbol stands for a string. 0 is the empty one.
type symbol int32

// A Table keeps what a run's exchanges mean, with each distinct label, event, identity and key stored once.
// They are found by a 64-bit hash alone: a million collide in fewer than one run in ten million.
type Table struct {
	seed       maphash.Seed
	labels     map[uint64]*verdict.Label
	events     map[uint64]*Event
	identities map[uint64]*identity
	// eventsOf is indexed by Label.Index.
	eventsOf [][]*Event
	// buffer and adding are reused from one exchange to the next.
	buffer encoder
	adding []*Event

	symbols map[uint64]symbol
	texts   []string
	// same is a union-find forest over the symbols that are keys of one resource.
	same []symbol
	// prefixLengths holds, by collection, the lengths of the key prefixes that listings have asked for.
	prefixLengths map[string][]int
	// requestIDs finds the exchange that failed under a request id.
	requestIDs map[string]int32
	contents   map[string]*contentCount
}

// NewTable returns an empty table.
func NewTable() *Table {
	return &Table{
		seed:          maphash.MakeSeed(),
		labels:        map[uint64]*verdict.Label{},
		events:        map[uint64]*Event{},
		identities:    map[uint64]*identity{},
		symbols:       map[uint64]symbol{},
		texts:         []string{""},
		same:          []symbol{0},
		prefixLengths: map[string][]int{},
		requestIDs:    map[string]int32{},
		contents:      map[string]*contentCount{},
	}
}

// maxRequestIDs bounds those that are remembered. A client's error quotes one of the last.
const maxRequestIDs = 1 << 16

// Add keeps what an exchange means, and returns its label.
func (t *Table) Add(x *trace.Exchange, call cloud.Call) *verdict.Label {
	t.adding = t.adding[:0]
	failed := false
	for i := range call.Events {
		e := &call.Events[i]
		if e.Problem != nil {
			failed = true
		}
		if !t.overflows(e) {
			t.adding = append(t.adding, t.event(e))
			continue
		}
		if len(call.Events) == 1 {
			call.Target = contentsName // or each item would have a label of its own
		}
		if standIn := t.overflowEvent(e); standIn != nil && !slices.Contains(t.adding, standIn) {
			t.adding = append(t.adding, standIn)
		}
	}
	if failed {
		t.noteRequestID(call.RequestID, x.ID)
	}
	return t.label(verdict.Label{
		API: call.API, Operation: call.Operation, Target: call.Target,
		Method: x.Request.Method, Host: x.Request.Host(), ResourceType: x.ResourceType,
		Failure: x.Failure, Status: int16(x.Response.Status), Probe: x.Probe, Uncertain: x.Uncertain,
	}, t.adding)
}

func (t *Table) noteRequestID(id string, exchange int) {
	if id == "" {
		return
	}
	if len(t.requestIDs) == maxRequestIDs {
		clear(t.requestIDs)
	}
	t.requestIDs[strings.ToLower(strings.Clone(id))] = int32(exchange)
}

func (t *Table) label(l verdict.Label, events []*Event) *verdict.Label {
	var hash maphash.Hash
	hash.SetSeed(t.seed)
	maphash.WriteComparable(&hash, l)
	for _, e := range events {
		maphash.WriteComparable(&hash, e)
	}
	sum := hash.Sum64()
	kept := t.labels[sum]
	if kept == nil {
		kept = t.copyLabel(l)
		kept.Index = int32(len(t.eventsOf))
		t.labels[sum], t.eventsOf = kept, append(t.eventsOf, slices.Clone(events))
	}
	return kept
}

func (t *Table) copyLabel(l verdict.Label) *verdict.Label {
	l.API.Service, l.API.Version, l.API.Region = t.shared(l.API.Service), t.shared(l.API.Version), t.shared(l.API.Region)
	l.Method, l.Host, l.Operation = t.shared(l.Method), t.shared(l.Host), t.shared(l.Operation)
	l.ResourceType, l.Failure = t.shared(l.ResourceType), trace.Failure(t.shared(string(l.Failure)))
	l.Target = strings.Clone(l.Target)
	return &l
}

func (t *Table) event(e *cloud.Event) *Event {
	id := t.identity(&e.Resource)
	sum := maphash.Bytes(t.seed, t.buffer.event(e)) ^ maphash.Comparable(t.seed, id)
	kept := t.events[sum]
	if kept != nil {
		return kept
	}
	kept = &Event{
		Action: e.Action, Answer: e.Answer, Progress: e.Progress, State: e.State, Anomaly: e.Anomaly,
		Word: t.shared(e.Word), Problem: t.copyProblem(e.Problem), identity: id,
		polls: t.operationKey(e.Polls), pollsOwnURL: e.Action == cloud.Read && !strings.Contains(e.Polls, "?"),
	}
	for _, l := range e.Links {
		kept.links = append(kept.links, link{t.operationKey(l.Key), l.ByStatus})
	}
	if e.Listing != nil {
		kept.listing = t.keepListing(*e.Listing)
	}
	t.events[sum] = kept
	return kept
}

func (t *Table) keepListing(l cloud.Listing) *cloud.Listing {
	l.Collection, l.KeyPrefix = t.shared(l.Collection), strings.Clone(l.KeyPrefix)
	if lengths := t.prefixLengths[l.Collection]; !slices.Contains(lengths, len(l.KeyPrefix)) {
		t.prefixLengths[l.Collection] = append(lengths, len(l.KeyPrefix))
	}
	return &l
}

// scopesOf yields the listings seen so far that would include the resource with that key.
func (t *Table) scopesOf(key string, collections []string) iter.Seq[listingScope] {
	return func(yield func(listingScope) bool) {
		for _, collection := range collections {
			for _, length := range t.prefixLengths[collection] {
				if length > len(key) {
					continue
				}
				if !yield(listingScope{collection, key[:length]}) {
					return
				}
			}
		}
	}
}

func (t *Table) operationKey(key string) operationKey {
	if key == "" {
		return 0
	}
	return operationKey(maphash.String(t.seed, key))
}

func (t *Table) identity(r *cloud.Resource) *identity {
	sum := maphash.Bytes(t.seed, t.buffer.resource(r))
	id := t.identities[sum]
	if id != nil {
		return id
	}
	id = &identity{Resource: t.copyResource(*r), key: t.symbol(r.Key)}
	for _, alias := range id.Aliases {
		if alias != "" && id.key != 0 {
			t.same[t.root(t.symbol(alias))] = t.root(id.key)
		}
	}
	t.identities[sum] = id
	return id
}

// symbol copies a new string, which may be a slice of a whole body.
func (t *Table) symbol(text string) symbol {
	if text == "" {
		return 0
	}
	sum := maphash.String(t.seed, text)
	s, known := t.symbols[sum]
	if !known {
		s = symbol(len(t.texts))
		t.symbols[sum] = s
		t.texts, t.same = append(t.texts, strings.Clone(text)), append(t.same, s)
	}
	return s
}

// lookUp returns 0 for a string that has no symbol yet.
func (t *Table) lookUp(text string) symbol { return t.symbols[maphash.String(t.seed, text)] }

// shared returns the one copy of a string that recurs.
func (t *Table) shared(text string) string { return t.texts[t.symbol(text)] }

// root returns the one symbol that stands for all the keys of a resource.
func (t *Table) root(s symbol) symbol {
	for t.same[s] != s {
		t.same[s] = t.same[t.same[s]]
		s = t.same[s]
	}
	return s
}
