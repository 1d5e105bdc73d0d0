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

// An Address is one object that the client manages, and what the client said of it.
type Address struct {
	verdict.ClientStatus
	// Text is the address. It is empty for a failure that names none. Type and ID can be empty too.
	Text, Type, ID string
	// Planned says that the plan announced its destroy, and Forgotten that it left the state by design.
	Planned, Forgotten bool
	// Start and End are offsets. Where the output has no times, they are the least that its order and its
	// durations allow, and Timed is not set.
	Start, End time.Duration
	Timed      bool
	// Collision is a create that failed because this object, or its name, was still there.
	Collision *Collision
	// Events are indexes in Run.Terraform.
	Events []int
	// Destroys are those that the client made for it.
	Destroys []*Destroy
	// LastAccepted is the latest request of those among them that did not fail.
	LastAccepted Step

	// startedAt and endedAt are the places of those events in the output, from 1.
	startedAt, endedAt int
	// endTimed is set when End is the time of the client's own word.
	endTimed bool
	// ambiguous is set when its delete is in the traffic, among others of its type that nothing tells from it.
	ambiguous bool
	// failedOnWire is set when that holds for one of its destroys.
	failedOnWire bool
	// failure is what its error tells, if any cloud can read that.
	failure *cloud.Failure
	// own is the resource as its cloud knows it by type and id, and resource the one in traffic that fits the id.
	own      *identity
	api      cloud.API
	fullID   string
	resource *Resource
}

// A Collision is a create that failed on what a destroy left.
type Collision struct {
	Address, Error string
	// Problem is nil if the error is in no known grammar.
	Problem *cloud.Problem
	// Early is set if the create began before the destroy had ended.
	Early bool
	// event is its index in Run.Terraform.
	event int
}

// EndedBefore reports whether the client called this destroy complete before it began the other.
func (a *Address) EndedBefore(other *Address) bool {
	return a.Completed && a.Unit == other.Unit && other.startedAt > a.endedAt
}

// StartIsShown reports whether the output holds the line with which the destroy began.
func (a *Address) StartIsShown() bool { return a.startedAt != 0 }

func (a *Address) lacksID() bool { return a.Started && a.ID == "" }

// MisreadAnswer reports whether the client's error is about an answer that it could not decode.
func (a *Address) MisreadAnswer() bool { return a.failure != nil && a.failure.Unreadable }

// problem returns the service's error that the client's error quotes, or nil.
func (a *Address) problem() *cloud.Problem {
	if a.failure == nil {
		return nil
	}
	return a.failure.Events[0].Problem
}

// beganAfter reports whether the client is known to have begun the destroy only after that moment.
func (a *Address) beganAfter(moment time.Duration) bool {
	return a.Timed && moment+clockSlack < a.Start
}

// completedBefore reports whether the client is known to have called the destroy complete before that moment.
func (a *Address) completedBefore(moment time.Duration) bool {
	return a.endTimed && a.End+clockSlack < moment
}

// hadEndedBy is true unless the times show that the client was still at work when the call began.
func (a *Address) hadEndedBy(s Step) bool { return !a.endTimed || s.Call.Start+clockSlack >= a.End }

// clockSlack is how much later than a request the client's word of its start can be noted.
const clockSlack = 300 * time.Millisecond

// Duration is how long the client spent on the destroy.
func (a *Address) Duration() time.Duration { return a.End - a.Start }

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

func addressesOf(result *verdict.Result, hasTraffic bool) ([]*Address, map[string]*Collision) {
	events := result.Run.Terraform
	if i := slices.IndexFunc(events, func(e trace.TerraformEvent) bool { return !e.Time.IsZero() }); i >= 0 && !hasTraffic {
		// The probes' offsets counted from the first of them.
		if shift := result.Began.Sub(events[i].Time); !result.Began.IsZero() {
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
	b := addressBook{byText: map[addressKey][]*Address{}, destroyed: map[addressKey]*Address{}, createdAt: map[addressKey]int{}, collisions: map[string]*Collision{}}
	if result.Run.Clock == trace.ExactClock || !hasTraffic {
		b.began = result.Began
	}
	for i := range events {
		b.add(&events[i], i)
	}
	if !hasTraffic {
		for _, a := range b.all {
			result.Duration = max(result.Duration, a.End)
		}
	}
	return b.all, b.collisions
}

func (b *addressBook) add(e *trace.TerraformEvent, index int) {
	var a *Address
	switch e.Kind {
	case trace.CreateStarted:
		b.createdAt[addressKey{e.Unit, e.Address}] = index + 1
	case trace.CreateFailed, trace.OtherFailed:
		a = b.otherFailure(e, index)
	case trace.Refreshed, trace.DestroyPlanned, trace.Forgotten:
		a = b.object(e, func(a *Address) bool { return !a.Started })
		a.Planned, a.Forgotten = a.Planned || e.Kind == trace.DestroyPlanned, a.Forgotten || e.Kind == trace.Forgotten
	case trace.DestroyStarted:
		a = b.object(e, func(a *Address) bool { return !a.Started })
		b.start(a, e, index)
		a.End += seconds(e.Seconds)
	case trace.DestroyDone, trace.DestroyFailed:
		a = b.end(e, index)
	}
	if a != nil {
		a.Events = append(a.Events, index)
	}
}

func seconds(n float64) time.Duration {
	return time.Duration(min(max(n, 0), 1e7) * float64(time.Second))
}

// object returns the object that an event is about, which is new unless an earlier one fits.
func (b *addressBook) object(e *trace.TerraformEvent, fits func(*Address) bool) *Address {
	key := addressKey{e.Unit, e.Address}
	var found *Address
	for _, a := range slices.Backward(latest(b.byText[key])) {
		sameID := e.ID != "" && strings.EqualFold(a.ID, e.ID)
		if e.Address != "" && fits(a) && (sameID || found == nil && (a.ID == "" || e.ID == "") && a.Deposed == e.Deposed) {
			found = a
		}
	}
	if found == nil {
		found = &Address{Text: e.Address, Type: address.Type(e.Address), ClientStatus: verdict.ClientStatus{Unit: e.Unit}}
		b.all, b.byText[key] = append(b.all, found), append(b.byText[key], found)
	}
	found.fullID, found.Removed = cmp.Or(found.fullID, e.FullID), found.Removed || e.Removed
	found.ID, found.Deposed, found.Replaced = cmp.Or(found.ID, e.ID), found.Deposed || e.Deposed, found.Replaced || e.Replaced
	return found
}

func (b *addressBook) start(a *Address, e *trace.TerraformEvent, index int) {
	if a.Timed = !e.Time.IsZero() && !b.began.IsZero() && e.Kind == trace.DestroyStarted; a.Timed {
		b.clock = max(e.Time.Sub(b.began), 0)
	}
	a.Started, a.startedAt, a.Start, a.End = true, index+1, b.clock, b.clock
	b.destroyed[addressKey{e.Unit, strings.ToLower(a.ID)}], b.destroyed[addressKey{e.Unit, a.Text}] = a, a
}

func (b *addressBook) end(e *trace.TerraformEvent, index int) *Address {
	a := b.object(e, func(a *Address) bool { return a.endedAt == 0 })
	if !a.Started {
		b.start(a, e, index)
		a.startedAt = 0 // it may have begun at any time
	}
	a.endedAt, a.End = index+1, a.Start+seconds(e.Seconds)
	if e.Kind != trace.DestroyDone {
		// Errors are printed when the whole run ends, so their times say nothing of the destroy.
		a.Failed, a.Error, a.failure = cmp.Or(e.Reason, trace.OtherError), e.Error, readError(e.Error, a.Type, a.ID)
		if a.failure != nil && a.failure.TimedOut && a.Failed == trace.OtherError {
			a.Failed = trace.TimedOut
		}
		return a
	}
	if a.endTimed = a.Timed && !e.Time.IsZero(); a.endTimed {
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
		a.Events, c.Early = append(a.Events, created-1), a.Started && (a.endedAt == 0 || created < a.endedAt)
	}
	return a
}

// isFor reports whether there is a collision, and its error has one of these causes.
func (c *Collision) isFor(causes ...cloud.Cause) bool {
	return c != nil && c.Problem != nil && slices.Contains(causes, c.Problem.Cause)
}
