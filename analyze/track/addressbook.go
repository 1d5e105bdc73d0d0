package track

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/trace"
)

// An addressBook gathers addresses from the client's events.
type addressBook struct {
	all []*Address
	// byText holds the objects that have had each address, and destroyed the latest under each id and address.
	byText    map[addressKey][]*Address
	destroyed map[addressKey]*Address
	// createdAt is where the latest create of each address began.
	createdAt map[addressKey]int
	// collisions holds, by id, those that fit no address.
	collisions map[string]*Collision
	began      time.Time
	clock      time.Duration
}

type addressKey struct{ unit, text string }

// addressesOf also returns, by id, the collisions that fit no address.
func addressesOf(result *verdict.Result, hasTraffic bool) ([]*Address, map[string]*Collision) {
	if !hasTraffic {
		beginWithOutput(result)
	}
	b := addressBook{
		byText:     map[addressKey][]*Address{},
		destroyed:  map[addressKey]*Address{},
		createdAt:  map[addressKey]int{},
		collisions: map[string]*Collision{},
	}
	if result.Run.Clock == trace.ExactClock || !hasTraffic {
		b.began = result.Began
	}
	for i := range result.Run.Terraform {
		b.add(&result.Run.Terraform[i], i)
	}
	if !hasTraffic {
		for _, a := range b.all {
			result.Duration = max(result.Duration, a.End)
		}
	}
	return b.all, b.collisions
}

// beginWithOutput makes offsets count from the client's first timed event, and no longer from the first probe.
func beginWithOutput(result *verdict.Result) {
	events := result.Run.Terraform
	i := slices.IndexFunc(events, func(e trace.TerraformEvent) bool { return !e.Time.IsZero() })
	if i < 0 {
		return
	}
	if !result.Began.IsZero() {
		shift := result.Began.Sub(events[i].Time)
		for j := range result.Calls {
			result.Calls[j].Start += shift
			result.Calls[j].End += shift
		}
		if result.Run.Live || result.Run.Ended.After(result.Began) {
			result.Duration += shift
		}
	}
	result.Began = events[i].Time.UTC()
}

func (b *addressBook) add(e *trace.TerraformEvent, index int) {
	var a *Address
	switch e.Kind {
	case trace.CreateStarted:
		b.createdAt[addressKey{e.Unit, e.Address}] = index + 1
	case trace.CreateFailed, trace.OtherFailed:
		a = b.otherFailure(e, index)
	case trace.Refreshed:
		a = b.object(e, notStarted)
	case trace.DestroyPlanned:
		a = b.object(e, notStarted)
		a.Planned = true
	case trace.Forgotten:
		a = b.object(e, notStarted)
		a.Forgotten = true
	case trace.DestroyStarted:
		a = b.object(e, notStarted)
		b.start(a, e, index)
		a.End += seconds(e.Seconds)
	case trace.DestroyDone, trace.DestroyFailed:
		a = b.end(e, index)
	}
	if a != nil {
		a.Events = append(a.Events, index)
	}
}

func notStarted(a *Address) bool { return !a.Started }
func notEnded(a *Address) bool   { return a.endedAt == 0 }

func seconds(n float64) time.Duration {
	return time.Duration(min(max(n, 0), 1e7) * float64(time.Second))
}

// object returns the object that an event is about, which is new unless an earlier one fits.
func (b *addressBook) object(e *trace.TerraformEvent, fits func(*Address) bool) *Address {
	key := addressKey{e.Unit, e.Address}
	var found *Address
	for _, a := range slices.Backward(latest(b.byText[key])) {
		sameID := e.ID != "" && strings.EqualFold(a.ID, e.ID)
		mayBeSame := (a.ID == "" || e.ID == "") && a.Deposed == e.Deposed
		if fits(a) && (sameID || found == nil && mayBeSame) {
			found = a
		}
	}
	if found == nil {
		found = &Address{Text: e.Address, Type: address.Type(e.Address), ClientStatus: verdict.ClientStatus{Unit: e.Unit}}
		b.all = append(b.all, found)
		if e.Address != "" {
			b.byText[key] = append(b.byText[key], found)
		}
	}
	found.ID = cmp.Or(found.ID, e.ID)
	found.fullID = cmp.Or(found.fullID, e.FullID)
	found.Deposed = found.Deposed || e.Deposed
	found.Replaced = found.Replaced || e.Replaced
	found.Removed = found.Removed || e.Removed
	return found
}

func (b *addressBook) start(a *Address, e *trace.TerraformEvent, index int) {
	a.Timed = !e.Time.IsZero() && !b.began.IsZero() && e.Kind == trace.DestroyStarted
	if a.Timed {
		b.clock = max(e.Time.Sub(b.began), 0)
	}
	a.Started, a.startedAt = true, index+1
	a.Start, a.End = b.clock, b.clock
	b.destroyed[addressKey{e.Unit, strings.ToLower(a.ID)}] = a
	b.destroyed[addressKey{e.Unit, a.Text}] = a
}

func (b *addressBook) end(e *trace.TerraformEvent, index int) *Address {
	a := b.object(e, notEnded)
	if !a.Started {
		b.start(a, e, index)
		a.startedAt = 0 // it may have begun at any time
	}
	a.endedAt, a.End = index+1, a.Start+seconds(e.Seconds)
	if e.Kind != trace.DestroyDone {
		// Errors are printed when the whole run ends, so their times say nothing of the destroy.
		a.Failed, a.Error = cmp.Or(e.Reason, trace.OtherError), e.Error
		a.failure = readError(e.Error, a.Type, a.ID)
		if a.failure != nil && a.failure.TimedOut && a.Failed == trace.OtherError {
			a.Failed = trace.TimedOut
		}
		return a
	}
	a.endTimed = a.Timed && !e.Time.IsZero()
	if a.endTimed {
		a.End = max(e.Time.Sub(b.began), a.Start)
	}
	a.Completed, b.clock = true, max(b.clock, a.End)
	return a
}

func readError(text, resourceType, id string) *cloud.Failure {
	if text == "" {
		return nil
	}
	if failure, _ := all.ReadError(cloud.ErrorText{Text: text, Type: resourceType, ID: id}); len(failure.Events) > 0 {
		return &failure
	}
	return nil
}

// otherFailure takes an error that is no known destroy's. It counts if it tells of a delete, or of a create
// that failed on what one left behind.
func (b *addressBook) otherFailure(e *trace.TerraformEvent, index int) *Address {
	failure, intent := readError(e.Error, address.Type(e.Address), e.ID), cloud.Action(0)
	if e.Kind == trace.CreateFailed {
		intent = cloud.Create
	} else if failure != nil {
		intent = failure.Intent
	}
	if intent == cloud.Delete {
		return b.end(e, index)
	}
	c := &Collision{Address: e.Address, Error: e.Error, event: index}
	if failure != nil && intent == cloud.Create {
		c.Problem = failure.Events[0].Problem
	}
	if e.Reason != trace.AlreadyExists && !c.isFor(cloud.Exists, cloud.Reserved) {
		return nil
	}
	// With no id in the error, only a replacement shows which resource was in the way.
	var a *Address
	if name := cmp.Or(strings.ToLower(e.ID), e.Address); name != "" {
		a = b.destroyed[addressKey{e.Unit, name}]
	}
	if a == nil && c.isFor(cloud.Reserved) {
		a = b.object(e, func(*Address) bool { return false }) // an earlier run deleted it
		a.failure = failure
	}
	if a == nil {
		if e.ID != "" {
			b.collisions[strings.ToLower(e.ID)] = c
		}
		return nil
	}
	a.Collision = c
	if created := b.createdAt[addressKey{e.Unit, e.Address}]; created != 0 {
		a.Events = append(a.Events, created-1)
		c.Early = a.Started && (a.endedAt == 0 || created < a.endedAt)
	}
	return a
}
