package track

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
)

// otherCalls are the client's calls that an error or an address may yet lead to.
type otherCalls struct {
	// failed holds each request that was refused or whose operation failed, in order.
	failed []*request
	// byExchange, byName and byLabel index them by the answer, by the names of the resource, and by what was asked.
	byExchange map[int32][]*request
	byName     map[string][]*request
	byLabel    map[*verdict.Label][]*request
	// about holds the reads and writes of each resource that an address without a destroy leads to.
	about map[*Resource][]Step
}

// A request is a call with the polls of its operation.
type request struct {
	Step
	polls   []Step
	failure Step
	// target is its resource, if any, and names are that one's.
	target *Resource
	names  []string
	// destroy is the one that it is part of, if any, and taken is set once an error has been matched to it.
	destroy *Destroy
	taken   bool
}

func (t *tracker) gatherOtherCalls() *otherCalls {
	calls := &otherCalls{
		byExchange: map[int32][]*request{},
		byName:     map[string][]*request{},
		byLabel:    map[*verdict.Label][]*request{},
		about:      map[*Resource][]Step{},
	}
	for _, a := range t.run.Addresses {
		if a.Started && a.Destroys == nil && a.resource != nil {
			calls.about[a.resource] = nil
		}
	}
	if len(calls.about) == 0 && !slices.ContainsFunc(t.run.Addresses, func(a *Address) bool { return a.Failed != "" }) {
		return calls
	}
	ofDestroys := map[*verdict.Call]bool{}
	for _, d := range t.destroys {
		for _, s := range d.errorAnswers() {
			ofDestroys[s.Call] = true
			calls.failed = append(calls.failed, &request{Step: s, failure: s, destroy: d})
		}
	}
	operations := map[operationKey]*request{}
	for i := range t.calls {
		if call := &t.calls[i]; !call.Probe && !ofDestroys[call] {
			for _, e := range t.table.eventsOf[call.Index] {
				t.gather(calls, operations, Step{e, call})
			}
		}
	}
	slices.SortStableFunc(calls.failed, byFailure)
	for _, r := range calls.failed {
		if r.destroy != nil {
			r.target = r.destroy.Target // a poll does not name it
		} else {
			r.target = t.find(r.Key).ifKnown()
		}
		calls.index(r)
	}
	return calls
}

func byFailure(a, b *request) int { return a.failure.order() - b.failure.order() }

// errorAnswers returns those of the destroy's answers that the client could have failed on.
func (d *Destroy) errorAnswers() []Step {
	answers := []Step{
		d.LastFailed().Failure, d.Checks.Errors.Last(), d.Operation.NotFound.Last(), d.Reads.NotFound.Last(), d.Reads.Gone.First(),
	}
	return without(answers, func(s Step) bool { return !s.Happened() || s.Answer == cloud.OK && s.Problem == nil })
}

func (calls *otherCalls) index(r *request) {
	if r.target != nil {
		r.names = r.target.names()
	}
	for _, name := range r.names {
		calls.byName[name] = append(calls.byName[name], r)
	}
	calls.byExchange[r.failure.Call.ID] = append(calls.byExchange[r.failure.Call.ID], r)
	calls.byLabel[r.Call.Label] = append(calls.byLabel[r.Call.Label], r)
}

func (t *tracker) gather(calls *otherCalls, operations map[operationKey]*request, s Step) {
	if started := operations[s.polls]; started != nil {
		started.polls = append(started.polls, s)
		if s.Progress == cloud.Failed && !started.failure.Happened() {
			started.failure = s
			calls.failed = append(calls.failed, started)
		}
		return
	}
	if s.Action == cloud.Delete && s.key != 0 || t.operations[s.polls].destroy != nil {
		return // it has its destroy
	}
	if s.Answer == cloud.Refused || !s.isRead() && s.Progress == cloud.Failed {
		calls.failed = append(calls.failed, &request{Step: s, failure: s})
	} else if s.links != nil {
		started := &request{Step: s}
		for _, l := range s.links {
			operations[l.key] = started
		}
		delete(operations, 0)
	}
	r := t.find(s.Key)
	if s.Action == cloud.Listed && r != nil && r.Container() != nil && r.parent.Group {
		r = r.parent
	}
	if steps, wanted := calls.about[r]; wanted {
		calls.about[r] = append(steps, s)
	}
}

// candidatesFor returns, in order, the latest failed calls, and the latest to each resource that the error names.
func (calls *otherCalls) candidatesFor(a *Address) []*request {
	found := slices.Clone(latest(calls.failed))
	if len(found) == len(calls.failed) {
		return found
	}
	endsName := func(r rune) bool { return isPunctuation(r) && !strings.ContainsRune("-_.", r) }
	names := strings.FieldsFunc(strings.ToLower(a.ID+" "+a.Error), endsName)
	if a.resource != nil {
		names = append(names, a.resource.names()...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		found = append(found, latest(calls.byName[strings.TrimSuffix(name, ".")])...)
	}
	slices.SortStableFunc(found, byFailure)
	return found
}

func roleOfOther(s Step) verdict.Role {
	switch s.Action {
	case cloud.Read:
		return verdict.RoleRead
	case cloud.List, cloud.Listed:
		return verdict.RoleList
	case cloud.Poll:
		return verdict.RolePoll
	case cloud.Delete:
		return verdict.RoleDelete
	}
	return verdict.RoleWrite
}
