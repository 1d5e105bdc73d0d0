// Package track follows each destroy of a run, one event at a time, and classifies how it ended and why.
// It knows no cloud and no rule.
package track

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// A Run is what holds for all the destroys of a run.
type Run struct {
	*trace.Run
	// Program is the client's command if it is Terraform or OpenTofu, or may be. It is else empty.
	Program string
	// HasTraffic is set when the run holds any of the client's exchanges.
	HasTraffic bool
	// Now is the offset of the run's latest moment.
	Now time.Duration

	// Destroys are in order of their first request, and then of the client's output.
	Destroys []*Destroy
	// Addresses are all that the client spoke of, in order.
	Addresses []*Address
}

// SawEverything reports whether something that is not in the run can be taken not to have happened.
func (r *Run) SawEverything() bool { return !r.Gaps && !r.Live }

// A tracker is the state of one run: its resources and destroys, and the indexes that join them.
type tracker struct {
	run   *Run
	table *Table
	calls []verdict.Call
	// breaks are the numbers of the calls at which a cassette goes on after a pause of unknown length.
	breaks []int

	// resources is indexed by root symbol.
	resources []*Resource
	destroys  []*Destroy
	// collisions holds, by id, the failed creates that the client's output connects with no destroy.
	collisions map[string]*Collision
	// textSteps counts the steps that were made from the client's errors.
	textSteps int

	// operations maps a poll link to the delete that announced it last, if a delete did.
	operations map[operationKey]operationLink
	// watchers holds the destroys that a listing could confirm.
	watchers map[listingScope][]*Destroy
	// lastListing is the number of the latest complete listing of each scope.
	lastListing map[listingScope]int
	// byKind holds the accepted destroys of each kind in each region, in order.
	byKind map[kindInRegion][]*Destroy
	// byClient holds the completed destroys of which only the client tells.
	byClient []*Destroy
	// withoutID counts the addresses that the client began to destroy, and gave no id for.
	withoutID int
	// byName holds the resources by the last part of their names, in lower case, once an error needs it.
	byName map[string][]*Resource
	// enablers holds, by what they enable, the destroys that took away access or a controller.
	enablers map[string][]*Destroy
	// lastDeploy is the latest call that may have created anything.
	lastDeploy int
	// lastUnmatched is the latest failed call that belongs to no address, and so could be why any destroy failed.
	lastUnmatched Step
}

type operationLink struct {
	destroy  *Destroy
	byStatus bool
}

type listingScope struct{ collection, keyPrefix string }

type kindInRegion struct{ kind, region string }

// Track follows a run whose calls are in order and have their labels from the table. It fills in the
// result's times if only the client's output has any.
func Track(table *Table, result *verdict.Result, breaks []int, program string) *Run {
	run := &Run{Run: &result.Run, Program: program, Now: result.Duration}
	run.HasTraffic = slices.ContainsFunc(result.Calls, func(call verdict.Call) bool { return !call.Probe })
	t := &tracker{
		run: run, table: table, calls: result.Calls, breaks: breaks,
		operations:  map[operationKey]operationLink{},
		watchers:    map[listingScope][]*Destroy{},
		lastListing: map[listingScope]int{},
		byKind:      map[kindInRegion][]*Destroy{},
		enablers:    map[string][]*Destroy{},
	}
	for i := range t.calls {
		t.join(&t.calls[i])
	}
	run.Addresses, t.collisions = addressesOf(result, run.HasTraffic)
	if len(t.calls) > 0 {
		run.Now = result.Duration
	}
	t.bindAddresses()
	t.foldContents()

	// Each pass reads what the one before has settled for all destroys.
	for _, d := range t.destroys {
		d.conclude()
		t.indexEnabler(d)
		t.indexClientOnly(d)
	}
	for _, d := range t.destroys {
		t.findObstruction(d)
	}
	for _, d := range t.destroys {
		t.classify(d)
		d.showProbedBlockers()
	}
	run.Destroys = t.destroys
	return run
}

// indexClientOnly notes a completed destroy of which only the client tells.
func (t *tracker) indexClientOnly(d *Destroy) {
	if d.Attempts == nil && d.Client.Completed && !d.Unsent {
		kind := kindInRegion{d.Target.Kind, d.API.Region}
		t.byKind[kind] = append(t.byKind[kind], d)
		t.byClient = append(t.byClient, d)
	}
}
