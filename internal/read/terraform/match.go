package terraform

import (
	"maps"
	"slices"

	"github.com/deletetrace/deletetrace/internal/base/address"
)

// matches says which errors are which actions'.
type matches struct {
	// errors has an entry, which can be empty, for each action that is known to have failed.
	errors map[*action][]*failure
	// actions has an entry for each error that needs no event of its own.
	actions map[*failure][]*action
	// ofADestroy holds the other errors that must be some destroy's.
	ofADestroy map[*failure]bool
	// unexplained holds the destroys that failed, each with one or another of their round's errors.
	unexplained map[*round][]*action
	// seen holds the texts, without space, of the errors that have their place. Wrappers print each several times.
	seen map[string]bool
	// unstarted holds, by unit and address, the actions that only an error tells of.
	unstarted map[[2]string]*action
}

// match gives errors to actions: those that name an address, then by id and type, and the rest by elimination.
func match(failures []*failure) *matches {
	m := &matches{
		errors:      map[*action][]*failure{},
		actions:     map[*failure][]*action{},
		ofADestroy:  map[*failure]bool{},
		unexplained: map[*round][]*action{},
		seen:        map[string]bool{},
		unstarted:   map[[2]string]*action{},
	}
	var rounds []*round
	unnamed := map[*round][]*failure{}
	for _, f := range failures {
		switch {
		case f.address != "":
			m.byAddress(f, f.address)
		case f.provisioned != "", f.isAboutTheRun(), f.client != "" && f.origin != unmarked:
		default:
			if unnamed[f.round] == nil {
				rounds = append(rounds, f.round)
			}
			unnamed[f.round] = append(unnamed[f.round], f)
		}
	}
	for _, r := range rounds {
		open := r.open()
		rest := m.byBlock(unnamed[r], open)
		if r.started || open != nil {
			m.byElimination(m.byEvidence(rest, open), open)
			continue
		}
		// The paste goes from the plan straight to the errors.
		if planned := r.plannedDestroys(); planned != nil {
			m.byEvidence(slices.DeleteFunc(rest, func(f *failure) bool { return f.verb() != destroy }), planned)
		}
	}
	return m
}

func (m *matches) add(f *failure, a *action) {
	if a.verb != update {
		m.errors[a] = append(m.errors[a], f)
		m.actions[f] = append(m.actions[f], a)
		m.seen[withoutSpace(f.text)] = true
	}
}

func isErrored(a *action) bool { return a.errored }

func (m *matches) byAddress(f *failure, addr string) {
	res := f.round.resources[addr]
	if res == nil {
		res = newResource(f.round.unit, addr)
	}
	if len(res.open) > 0 {
		m.add(f, firstOr(res.open, isErrored))
		return
	}
	// Its start is cut off.
	a := &action{resource: res, verb: f.verb()}
	if a.verb == destroy {
		a.id = res.plan.id
	}
	key := [2]string{res.unit, addr}
	if other := m.unstarted[key]; other != nil && (other.verb == a.verb || a.verb == refresh) {
		a = other
	}
	if a.verb != refresh {
		m.unstarted[key] = a
		m.add(f, a)
	}
}

// firstOr returns the first item that is preferred, or else the first of all.
func firstOr[T any](items []T, isPreferred func(T) bool) T {
	return items[max(0, slices.IndexFunc(items, isPreferred))]
}

// byBlock takes the errors that quote their source, as Terraform 0.12 to 0.14 do with no address. It returns the others.
func (m *matches) byBlock(failures []*failure, open []*action) (rest []*failure) {
	actions := map[string][]*action{}
	for _, a := range open {
		parsed, _ := address.Parse(a.resource.address)
		block := parsed.Type + "." + parsed.Name
		actions[block] = append(actions[block], a)
	}
	errors := map[string][]*failure{}
	for _, f := range failures {
		if f.hasSnippet {
			errors[f.block] = append(errors[f.block], f)
		} else {
			rest = append(rest, f)
		}
	}
	for _, block := range slices.Sorted(maps.Keys(errors)) {
		quoting, fits := errors[block], slices.DeleteFunc(actions[block], m.hasError)
		if len(fits) > 1 {
			m.byEvidence(quoting, fits)
			fits = slices.DeleteFunc(fits, m.hasError)
		}
		_, isResource := address.Parse(block)
		for _, f := range quoting {
			switch {
			case m.actions[f] != nil:
			case len(fits) == 1:
				m.add(f, fits[0])
				fits = nil
			case len(fits) == 0 && isResource && f.inRoot:
				m.byAddress(f, block)
			}
		}
	}
	return rest
}

func (m *matches) hasError(a *action) bool { return m.errors[a] != nil }

// byEvidence matches each error that fits one action best, the surest first. It returns the others.
func (m *matches) byEvidence(failures []*failure, open []*action) (rest []*rankedError) {
	candidates := newCandidates(open)
	for _, f := range failures {
		rest = append(rest, candidates.rank(f))
	}
	surest := slices.Clone(rest)
	slices.SortStableFunc(surest, func(a, b *rankedError) int { return b.best() - a.best() })
	for _, e := range surest {
		if a := m.choose(e); a != nil {
			m.add(e.failure, a)
		}
	}
	return slices.DeleteFunc(rest, func(e *rankedError) bool { return m.actions[e.failure] != nil })
}

// choose prefers an action that has no error yet, unless only one that has shows the error's id.
func (m *matches) choose(e *rankedError) *action {
	free := slices.DeleteFunc(slices.Clone(e.ranking), func(r rank) bool { return m.hasError(r.action) })
	sure := e.best() >= sameSummary && (len(e.ranking) == 1 || e.ranking[1].score < e.best())
	if sure && (len(free) == 0 || free[0].score/idPart < e.best()/idPart) {
		return e.ranking[0].action
	}
	if len(free) == 0 || m.seen[e.unspaced] {
		return nil
	}
	first := free[0]
	switch {
	case first.score == 0, len(free) > 1 && free[1].score == first.score:
		return nil
	case first.score < idInText && (first.action.verb == destroy) == (e.verb() == create):
		return nil // only the type agrees, and the kind of work does not
	}
	return first.action
}

// byElimination gives the errors that are left to the destroys that are left, where the numbers allow it.
func (m *matches) byElimination(errors []*rankedError, open []*action) {
	// -json output and the log say which actions failed.
	certain := slices.ContainsFunc(open, isErrored)
	isLeft := func(a *action) bool { return a.verb == destroy && !m.hasError(a) && (a.errored || !certain) }
	left := slices.DeleteFunc(slices.Clone(open), func(a *action) bool { return !isLeft(a) })
	if len(left) == 0 {
		return
	}
	var interrupt *failure
	var fitting []*failure
	for _, e := range errors {
		mayFit := len(open) > maxCompared || slices.ContainsFunc(e.ranking, func(r rank) bool { return isLeft(r.action) })
		if e.stopsAll() {
			interrupt = e.failure
		} else if mayFit && !m.seen[e.unspaced] && e.verb() != create {
			fitting = append(fitting, e.failure)
		}
	}
	switch {
	case len(fitting) == 0:
	case len(left) == 1:
		m.add(firstOr(fitting, func(f *failure) bool { return f.verb() == destroy }), left[0])
	case len(fitting) < len(left) || left[0].assumed:
		// Some lines are missing, or some destroys never began.
		for _, f := range fitting {
			m.ofADestroy[f] = !certain
		}
	case areAlike(fitting):
		idsDiffer := withoutSpace(fitting[0].text) != withoutSpace(fitting[1].text)
		for i, a := range left {
			m.add(fitting[i], a)
			if idsDiffer {
				// Nothing says which request was whose.
				m.errors[a] = []*failure{{text: withoutRequestID(fitting[i].text)}}
			}
		}
	default:
		for _, a := range left {
			m.errors[a] = []*failure{}
		}
		m.unexplained[fitting[0].round] = left
	}
	for _, a := range left {
		if interrupt != nil && len(m.errors[a]) == 0 && !a.assumed {
			m.add(interrupt, a)
		}
	}
}

// areAlike reports whether the errors differ in nothing but their request ids.
func areAlike(failures []*failure) bool {
	first := withoutRequestID(failures[0].text)
	return !slices.ContainsFunc(failures[1:], func(f *failure) bool { return withoutRequestID(f.text) != first })
}
