package track

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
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

// isFor reports whether there is a collision, and its error has one of these causes.
func (c *Collision) isFor(causes ...cloud.Cause) bool {
	return c != nil && c.Problem != nil && slices.Contains(causes, c.Problem.Cause)
}
