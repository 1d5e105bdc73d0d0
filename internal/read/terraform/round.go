package terraform

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// A round is one command's work in one unit. Terraform prints its errors after everything has ended.
type round struct {
	unit      string
	resources map[string]*resource
	// running counts the actions that have started and not completed, and errors the errors printed.
	running, errors int
	// started is set by the first action, and completed by the line that ends a command that went well.
	started, completed, interrupted bool
	// destroys is set once a destroy is planned or has begun.
	destroys bool
	// planned counts the destroys that the plan announced, and destroyed those of them that have completed.
	planned, destroyed int
	// order numbers the actions.
	order int
}

func (p *Parser) round(unit string) *round {
	r := p.rounds[unit]
	if r == nil {
		if len(p.rounds) >= maxUnits && unit != "" {
			return p.round("")
		}
		r = &round{unit: unit, resources: map[string]*resource{}}
		p.rounds[unit] = r
	}
	return r
}

func (r *round) resource(addr string) *resource {
	res := r.resources[addr]
	if res == nil {
		res = newResource(r.unit, addr)
		r.resources[res.address] = res
	}
	return res
}

// isOver reports whether the command has ended. With fewer errors than running actions, they may be
// another unit's that no prefix tells apart.
func (r *round) isOver() bool {
	ended := (r.completed || r.errors > 0) && r.errors >= r.running
	return r.started && (r.interrupted || ended)
}

// isFollowedBy reports whether a line belongs to the next command.
func (r *round) isFollowedBy(line progress) bool {
	if !r.started || line.phase != began {
		return false
	}
	var last *action
	if res := r.resources[line.address]; res != nil {
		last = res.lastDestroy
	}
	switch {
	case last != nil && !last.wasToldBy(line):
		return false // the console and the log repeat each other
	case r.isOver():
		return true
	case last == nil, line.verb > destroy, line.deposed, last.deposed:
		return false
	}
	// The same object comes up again, so an earlier command was killed, or its end is cut off.
	return line.verb != destroy || fullerID(last.id, line.id) == last.id
}

func (p *Parser) addProgress(r *round, line progress, at time.Time) {
	p.recognised = true
	if line.verb < destroy {
		p.addPlanned(r, line, at)
		return
	}
	if r.running >= maxRunning && r.resources[line.address] == nil {
		p.overflowed = true
		return
	}
	res := r.resource(line.address)
	a := res.find(line)
	switch {
	case a == nil && res.isRepeatedBy(line):
		a = res.lastDestroy
	case a == nil, line.phase == began && a.wasToldBy(line):
		a = p.begin(r, res, line, at)
	}
	if line.logged {
		a.logged = true
	} else {
		a.printed = true
	}
	a.learnID(line.id)
	a.deposed = a.deposed || line.deposed
	a.seconds = max(a.seconds, line.seconds)
	switch {
	case line.phase == completed && !a.done:
		p.complete(r, a, at)
	case line.phase == errored && !a.errored:
		a.errored = true
		if a.verb != update {
			p.addEntry(a, a.failedKind(), at)
		}
	}
}

// isRepeatedBy reports whether a line that fits no open action tells once more of a destroy that has completed.
func (res *resource) isRepeatedBy(line progress) bool {
	if line.verb != destroy || line.phase == errored || res.lastDestroy == nil {
		return false
	}
	return !res.lastDestroy.wasToldBy(line) || line.phase == completed && !res.created
}

// addPlanned takes a line of the refresh or the plan, which can be printed twice. It returns nil past the limit.
func (p *Parser) addPlanned(r *round, line progress, at time.Time) *resource {
	if len(p.entries) >= maxEntries/2 {
		p.overflowed = true
		return nil
	}
	res := r.resource(line.address)
	r.destroys = r.destroys || line.verb == plan
	switch {
	case line.deposed:
		p.addEntry(&action{resource: res, id: strings.Clone(line.id), deposed: true}, startKinds[line.verb], at)
	case line.verb == refresh:
		res.plan.learnID(line.id)
		if !res.refreshed {
			res.refreshed = true
			p.addEntry(&res.plan, trace.Refreshed, at)
		}
	case !res.planned:
		res.planned, res.plan.replaced = true, line.replaced
		if line.verb == plan {
			r.planned++
		}
		p.addEntry(&res.plan, startKinds[line.verb], at)
	}
	return res
}

// begin opens an action, also one whose first line was cut off.
func (p *Parser) begin(r *round, res *resource, line progress, at time.Time) *action {
	r.started = true
	r.running++
	r.order++
	a := &action{resource: res, verb: line.verb, order: r.order}
	res.open = append(res.open[max(0, len(res.open)-maxObjects):], a)
	switch line.verb {
	case update:
		return a
	case destroy:
		if !line.deposed {
			a.id = res.plan.id
		}
		a.deposed = line.deposed || res.created
		a.replaced = !a.deposed && res.plan.replaced
		res.lastDestroy = a
		r.destroys, p.destroyedIn[r.unit] = true, true
	case create:
		if last := res.lastDestroy; last != nil && !last.deposed {
			last.replaced = true
		}
	}
	p.addEntry(a, startKinds[line.verb], at)
	return a
}

func (p *Parser) complete(r *round, a *action, at time.Time) {
	res := a.resource
	a.done = true
	res.open = slices.DeleteFunc(res.open, func(other *action) bool { return other == a })
	if !a.assumed {
		r.running--
	}
	if a.verb == destroy && res.planned && !a.deposed {
		r.destroyed++
	}
	switch {
	case !a.listed:
		if len(res.open) == 0 && len(p.entries) >= maxEntries {
			delete(r.resources, res.address)
		}
	case a.verb == destroy:
		p.addEntry(a, trace.DestroyDone, at)
	default:
		res.created = true
		p.addEntry(a, trace.CreateDone, at)
	}
}

// addLeftover notes a resource that `terraform test` could not destroy, or never got to.
func (p *Parser) addLeftover(r *round, line progress, at time.Time) {
	if res := p.addPlanned(r, line, at); res != nil && len(res.open) == 0 {
		r.order++
		res.open = []*action{{resource: res, verb: destroy, deposed: line.deposed, assumed: true, order: r.order}}
	}
}

// open returns the actions that never completed, in the order of their starts.
func (r *round) open() (actions []*action) {
	for _, res := range r.resources {
		actions = append(actions, res.open...)
	}
	slices.SortFunc(actions, func(a, b *action) int { return a.order - b.order })
	return actions
}

// unlisted returns the destroys that never ended, and came too late to get an entry.
func (r *round) unlisted() []*action {
	if r.running == 0 {
		return nil
	}
	return slices.DeleteFunc(r.open(), func(a *action) bool { return a.listed || a.verb != destroy || a.assumed })
}

// plannedDestroys returns an action for each destroy that the plan announced.
func (r *round) plannedDestroys() (actions []*action) {
	for _, addr := range slices.Sorted(maps.Keys(r.resources)) {
		if res := r.resources[addr]; res.planned {
			actions = append(actions, &action{resource: res, id: res.plan.id, verb: destroy, replaced: res.plan.replaced, assumed: true})
		}
	}
	return actions
}
