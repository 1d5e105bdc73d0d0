package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/trace"
)

// An eventList merges entries and errors.
type eventList struct {
	*matches
	events []trace.TerraformEvent
	// started holds the actions with no entry that have been given a start, and failed those given their failure.
	started, failed map[*action]bool
	// anyFailed is set once an error with no action has been taken for a destroy's.
	anyFailed bool
}

func (p *Parser) events(failures []*failure) []trace.TerraformEvent {
	if len(p.entries)+len(failures) == 0 {
		return nil
	}
	l := eventList{
		matches: match(failures),
		events:  make([]trace.TerraformEvent, 0, len(p.entries)+len(failures)),
		started: map[*action]bool{},
		failed:  map[*action]bool{},
	}
	for i, e := range p.entries {
		for ; len(failures) > 0 && failures[0].position <= i; failures = failures[1:] {
			l.addFailure(failures[0])
		}
		l.add(e.action, e.kind, e.at)
	}
	if p.overflowed {
		for _, a := range p.retired {
			l.start(a)
		}
		for _, unit := range slices.Sorted(maps.Keys(p.rounds)) {
			for _, a := range p.rounds[unit].unlisted() {
				l.start(a)
			}
		}
	}
	for _, f := range failures {
		l.addFailure(f)
	}
	return l.events
}

// start adds the start of an action that has no entry.
func (l *eventList) start(a *action) {
	if a.listed || l.started[a] {
		return
	}
	l.started[a] = true
	l.add(a, startKinds[a.verb], time.Time{})
	if a.errored {
		l.add(a, a.failedKind(), time.Time{})
	}
}

// fail adds the failure of each action, unless an entry stands for it.
func (l *eventList) fail(actions []*action, at time.Time) {
	for _, a := range actions {
		l.start(a)
		if !a.errored && !l.failed[a] {
			l.add(a, a.failedKind(), at)
		}
	}
}

func (l *eventList) addFailure(f *failure) {
	if actions := l.actions[f]; actions != nil {
		l.fail(actions, f.at)
		return
	}
	key := withoutSpace(f.text)
	if key == "" || l.seen[key] || l.seen[f.heading+key] {
		return
	}
	l.seen[f.heading+key] = true
	e := trace.TerraformEvent{Kind: trace.OtherFailed, Time: f.at, Unit: f.round.unit, Reason: reasonOf(f.text), Error: f.text}
	if f.heading != "" {
		e.Error = f.heading + "\n" + f.text
	}
	if f.isAboutTheRun() {
		// A wrapper's word for a failed destroy adds nothing to that destroy's own error.
		if !l.anyFailed || f.verb() != destroy {
			l.events = append(l.events, e)
		}
		return
	}
	if f.deleting || l.ofADestroy[f] || f.isOfAnUnseenDestroy() {
		e.Kind, e.ID = trace.DestroyFailed, f.name
		l.anyFailed = true
	}
	l.events = append(l.events, e)
	l.fail(l.unexplained[f.round], f.at)
	delete(l.unexplained, f.round)
}

func (l *eventList) add(a *action, kind trace.TerraformKind, at time.Time) {
	res := a.resource
	l.events = append(l.events, trace.TerraformEvent{})
	e := &l.events[len(l.events)-1]
	e.Kind, e.Time, e.Address, e.Unit = kind, at, res.address, res.unit
	e.Deposed, e.Replaced = a.deposed, a.replaced && kind != trace.Refreshed

	errors, failed := l.errors[a]
	failed = failed || a.errored
	switch {
	case kind == trace.DestroyDone, kind == trace.DestroyFailed, kind == trace.DestroyStarted && !a.done && !failed:
		e.Seconds = a.seconds
	case kind == trace.DestroyPlanned && !a.deposed:
		e.FullID, e.Timeout, e.Removed = res.fullID, res.timeout, res.removed
	}
	id := a.id
	if failed {
		text := a.errorText(errors)
		if a.verb == create {
			id = cmp.Or(existingID(text), id)
		}
		if kind == a.failedKind() {
			l.failed[a] = true
			e.Error, e.Reason = text, reasonOf(text)
		}
		if a.verb == destroy && e.Reason == trace.AlreadyExists {
			e.Reason = trace.OtherError
		}
	}
	if res.cloud != nil {
		e.ID = id
	}
}

// errorText joins the errors of one action, without those that only repeat another.
func (a *action) errorText(errors []*failure) string {
	text := a.summary
	for _, f := range errors {
		known, next := withoutSpace(text), withoutSpace(f.text)
		switch {
		case strings.Contains(next, known):
			text = f.text
		case !strings.Contains(known, next):
			text = shorten(text+"\n\n"+f.text, maxMessage)
		}
	}
	if isCredential(address.Type(a.resource.address)) {
		for part := range strings.FieldsFuncSeq(a.id, isSeparator) {
			if len(part) >= 8 {
				text = strings.ReplaceAll(text, part, trace.Mask)
			}
		}
	}
	return text
}
