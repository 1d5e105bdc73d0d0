package analyze

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/event"
	"github.com/deletetrace/deletetrace/analyze/httpapi"
)

// An obstruction is why a delete was refused, as far as the run shows.
type obstruction struct {
	// refusals are the attempts, or operations, that were turned down because something was in the way.
	refusals stretch
	standing standing
	// blockers all have that standing. The first is the likeliest.
	blockers []blocker
	// suspects are tied to the target, but the evidence does not make them the cause.
	suspects []blocker
	// leftovers are in the way on behalf of a blocker that owns them.
	leftovers []blocker
}

// standing is what became of a blocker. Where there are several, the highest explains the refusal.
type standing uint8

const (
	unknownBlocker standing = iota
	alreadyDeleted
	notAwaited
	deletedLater
	softDeleted
	neverDeleted
)

type blocker struct {
	// resource is nil when only the error's text knows of it.
	resource *resource
	name     string
	deletion *deletion
	// tie says how it is linked to the target, unless the error names it.
	tie tie
}

// The ties, strongest first.
type tie uint8

const (
	named tie = iota
	// owns means that it is the resource for which the service made the one that is in the way.
	owns
	contained
	refers
	ofTheKind
)

func (b blocker) title() string {
	if b.resource != nil {
		return cmp.Or(b.resource.title(), b.name)
	}
	if strings.HasPrefix(b.name, "/") {
		return httpapi.Tail(b.name)
	}
	return b.name
}

const (
	// maxCandidates bounds the users and members that are weighed for one refusal.
	maxCandidates = 256
	// maxOfKind bounds those that are picked by their kind alone.
	maxOfKind = 8
	// usualLag is how long one service plausibly takes to notice its own deletes.
	usualLag = 5 * time.Minute
	// settlingTime is how long after a blocker's delete refusals still count as part of a race with it.
	settlingTime = 30 * time.Second
)

func (d *deletion) findObstruction() {
	o := new(obstruction)
	for _, failure := range d.failures {
		if failure.cause().Blocks() {
			o.refusals.add(failure)
		}
	}
	if !o.refusals.happened() {
		return
	}
	d.obstruction = o
	for _, b := range distinct(d.candidates()) {
		switch standing := d.standingOf(b); {
		case standing == unknownBlocker:
			o.suspects = append(o.suspects, b)
		case standing > o.standing:
			o.standing, o.blockers = standing, []blocker{b}
		case standing == o.standing:
			o.blockers = append(o.blockers, b)
		}
	}
	if o.standing == unknownBlocker {
		d.blameOnlyUser()
	}
	if o.standing == alreadyDeleted {
		if explaining := slices.DeleteFunc(slices.Clone(o.blockers), func(b blocker) bool { return !d.lagExplains(b) }); len(explaining) > 0 {
			o.blockers = explaining
		} else {
			o.standing, o.suspects, o.blockers = unknownBlocker, append(o.suspects, o.blockers...), nil
		}
	}
	slices.SortStableFunc(o.blockers, func(a, b blocker) int {
		if a.deletion == nil || b.deletion == nil {
			return 0
		}
		return b.deletion.settled().number - a.deletion.settled().number
	})
	for _, b := range o.blockers {
		if b.deletion != nil {
			b.deletion.obstructs = append(b.deletion.obstructs, d)
		}
	}
}

// distinct keeps each resource once, with its strongest tie.
func distinct(candidates []blocker) []blocker {
	slices.SortStableFunc(candidates, func(a, b blocker) int { return cmp.Compare(a.tie, b.tie) })
	seen := map[*resource]bool{}
	return slices.DeleteFunc(candidates, func(b blocker) bool {
		repeated := b.resource != nil && seen[b.resource]
		seen[b.resource] = true
		return repeated
	})
}

// candidates returns what could be in the way: what the error names, else what is tied to the target.
func (d *deletion) candidates() []blocker {
	problem := d.obstruction.refusals.last.Problem
	if problem.Cause == event.Locked {
		return d.locks(problem)
	}
	var found []blocker
	for _, mention := range problem.Blockers {
		if b := d.resolve(mention); b.resource == nil && mention.Managed {
			d.obstruction.suspects = append(d.obstruction.suspects, b)
		} else if b.resource != d.resource {
			found = append(found, b)
		}
	}
	if found != nil {
		return found
	}
	return d.tied(problem)
}

func (d *deletion) resolve(mention event.Mention) blocker {
	b := blocker{name: mention.Name}
	for _, key := range mention.Keys {
		r := d.q.known(key)
		if r == nil {
			continue
		}
		if tied := d.blockerOf(r, named); tied.deletion != nil {
			return tied
		}
		if b.resource == nil && !r.group {
			b.resource, b.name = r, r.name
		}
	}
	return b
}

// blockerOf pairs a resource with the delete that bears on this refusal: its own, or else its owner's.
func (d *deletion) blockerOf(r *resource, how tie) blocker {
	if r.deletions == nil && r.owner != nil && r.owner.deletions != nil && r.owner != d.resource {
		d.obstruction.leftovers = append(d.obstruction.leftovers, blocker{resource: r, name: r.name, tie: how})
		r, how = r.owner, owns
	}
	b := blocker{resource: r, name: r.name, tie: how}
	// The first delete that no re-creation undid before the last refusal.
	i := sort.Search(len(r.deletions), func(i int) bool {
		again := r.deletions[i].recreated
		return !again.happened() || again.number > d.obstruction.refusals.last.number
	})
	if i < len(r.deletions) {
		b.deletion, b.name = r.deletions[i], r.deletions[i].Resource
	}
	return b
}

func (d *deletion) locks(problem *event.Problem) []blocker {
	scopes := append(slices.Collect(d.resource.containers), d.resource)
	if problem.Blockers != nil {
		scopes = nil
		for _, mention := range problem.Blockers {
			scopes = append(scopes, d.q.resource(d.q.table.symbols[mention.Keys[0]]))
		}
	}
	var found []blocker
	for _, scope := range scopes {
		if scope.locks == nil && problem.Blockers != nil {
			return nil // a lock that the run knows nothing of
		}
		for _, lock := range latest(scope.locks) {
			found = append(found, d.blockerOf(lock, named))
		}
	}
	return found
}

func latest(resources []*resource) []*resource {
	return resources[max(len(resources)-maxCandidates, 0):]
}

// tied returns the resources that earlier calls tie to the target, or else those of the kind that the error
// points at. Being deleted at about the same time is not enough.
func (d *deletion) tied(problem *event.Problem) []blocker {
	var found []blocker
	seen := map[*resource]bool{d.resource: true}
	add := func(resources []*resource, how tie) {
		for _, r := range latest(resources) {
			if !seen[r] && !r.singleton && (problem.BlockerKinds == nil || slices.Contains(problem.BlockerKinds, r.kind)) {
				seen[r], found = true, append(found, d.blockerOf(r, how))
			}
		}
	}
	ends := d.attempts[0].ends
	for _, end := range ends {
		seen[d.q.resource(end)] = true
	}
	add(d.resource.members, contained)
	if problem.Cause == event.InUse {
		add(d.resource.users, refers)
	}
	for i, end := range ends {
		if i == 0 || problem.BlockerKinds != nil {
			add(d.q.resource(end).users, refers)
		}
	}
	for _, kind := range problem.BlockerKinds {
		ofKind := d.q.byKind[kindInRegion{kind, d.API.Region}]
		if d.cleared.happened() {
			ofKind = ofKind[:sort.Search(len(ofKind), func(i int) bool { return ofKind[i].attempts[0].number > d.cleared.number })]
		}
		for _, other := range ofKind[max(len(ofKind)-maxOfKind, 0):] {
			add([]*resource{other.resource}, ofTheKind)
		}
		if slices.ContainsFunc(found, func(b blocker) bool { return b.resource.kind == kind }) {
			break
		}
	}
	if spokenOf := slices.DeleteFunc(slices.Clone(found), func(b blocker) bool { return !speaksOf(problem, b.resource.kind) }); len(spokenOf) > 0 {
		return spokenOf
	}
	return found
}

// speaksOf reports whether a message names a kind, as "has linked servers" does Microsoft.Cache/redis/linkedServers.
func speaksOf(problem *event.Problem, kind string) bool {
	noun := strings.TrimSuffix(strings.ToLower(kind[strings.LastIndexAny(kind, "/ ")+1:]), "s")
	return len(noun) > 3 && strings.Contains(strings.ToLower(strings.ReplaceAll(problem.Message, " ", "")), strings.ReplaceAll(noun, "_", ""))
}

// settled returns the step from which the resource could be taken as deleted, or else its latest.
func (d *deletion) settled() step {
	if done := d.reportedDone(); done.happened() {
		return done
	}
	return d.steps[len(d.steps)-1]
}

func (d *deletion) standingOf(b blocker) standing {
	q, refusals, other := d.q, d.obstruction.refusals, b.deletion
	if other == nil {
		return d.standingOfUndeleted(b)
	}
	if b.tie != named && d.cleared.happened() && other.attempts[0].number > d.cleared.number {
		return unknownBlocker // the target went while this one was still there
	}
	if refusals.last.cause() == event.Reserved && other.isGone() && other.gone.last.State == event.SoftDeleted {
		return softDeleted
	}
	done := other.reportedDone()
	switch {
	case q.precedes(other.clientKnew, refusals.first):
		return alreadyDeleted
	case q.precedes(done, refusals.last) && !d.cleared.happened() && (q.between(done, refusals.last) >= settlingTime || q.precedes(done, refusals.first)):
		return alreadyDeleted // whatever the order was, it is not why the delete failed
	case other.wasAbandonedBefore(refusals.first):
		return notAwaited
	}
	return deletedLater
}

// wasAbandonedBefore reports whether the client had stopped looking at this pending delete for good.
func (d *deletion) wasAbandonedBefore(later step) bool {
	return d.q.precedes(d.accepted, later) && !d.clientKnew.happened() && (!d.failure.happened() || d.q.call(d.failure).Probe) &&
		!d.clientLook.happened() && !d.q.run.Gaps
}

func (d *deletion) standingOfUndeleted(b blocker) standing {
	q, refusals := d.q, d.obstruction.refusals
	var sighting step
	if b.resource != nil {
		sighting = b.resource.sighting
	}
	seenSince := sighting.number >= refusals.first.number
	switch {
	case sighting.happened() && sighting.State == event.SoftDeleted && refusals.last.cause() == event.Reserved:
		return softDeleted
	case sighting.happened() && isAbsent(sighting.State):
		if b.tie == named && q.precedes(sighting, refusals.last) && sighting.Answer == event.NotFound {
			return alreadyDeleted
		}
	case q.run.Gaps:
	case b.tie == named:
		return neverDeleted
	case d.cleared.happened() || !sighting.happened():
	case seenSince || b.tie == contained && refusals.last.cause() == event.NotEmpty || refusals.last.Problem.BlockerKinds != nil:
		return neverDeleted
	}
	return unknownBlocker
}

// blameOnlyUser covers the refusals that leave one explanation. A network has several users that go with
// it, such as its default routes, so one among many proves nothing.
func (d *deletion) blameOnlyUser() {
	o := d.obstruction
	if d.cleared.happened() || d.q.run.Gaps {
		return
	}
	switch {
	case len(o.suspects) == 0 && o.refusals.last.cause() == event.NotEmpty && !d.attempts[0].group:
		o.standing = neverDeleted // only its user puts things in it
	case len(o.suspects) == 1 && o.suspects[0].tie == refers && o.suspects[0].deletion == nil &&
		o.suspects[0].resource.sighting.happened() && isPresent(o.suspects[0].resource.sighting.State):
		o.standing, o.blockers, o.suspects = neverDeleted, o.suspects, nil
	}
}

// lagExplains reports whether a deleted resource that no message names can fairly be taken as the cause.
// Something that the run never saw may be in the way instead, and then the service is not at fault.
func (d *deletion) lagExplains(b blocker) bool {
	o := d.obstruction
	switch {
	case b.tie == named || b.tie == owns || d.cleared.happened():
		return true
	case b.tie == contained:
		return false
	case b.tie == ofTheKind || o.refusals.last.Problem.BlockerKinds != nil:
		return len(o.suspects) == 0
	case b.deletion.API.Service != d.API.Service:
		return true // it held the target through interfaces of its own, which are known to outlive it
	}
	return len(o.suspects) == 0 && !d.attempts[0].group && d.q.between(b.deletion.settled(), o.refusals.last) <= usualLag
}

// rootCause follows the blockers whose own deletes did not end well, and returns the last, or nil.
func (d *deletion) rootCause() *deletion {
	var root *deletion
	for next, depth := d, 0; depth < maxDepth; depth++ {
		o := next.obstruction
		if o == nil || o.standing != deletedLater || next.cleared.happened() {
			break
		}
		i := slices.IndexFunc(o.blockers, func(b blocker) bool { return b.deletion.failure.happened() })
		if i < 0 {
			break
		}
		if next = o.blockers[i].deletion; next == d {
			return nil // each blocks the other
		}
		root = next
	}
	return root
}
