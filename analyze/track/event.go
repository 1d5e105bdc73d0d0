package track

import "github.com/deletetrace/deletetrace/cloud"

// An Event is a cloud.Event as it is kept: once, however often it recurs, since most of a run is polls that
// say the same.
type Event struct {
	Action   cloud.Action
	Answer   cloud.Answer
	Progress cloud.Progress
	State    cloud.State
	Anomaly  cloud.Anomaly
	Word     string
	Problem  *cloud.Problem
	*identity

	links []link
	polls operationKey
	// pollsOwnURL is set when polls is no more than the resource's URL.
	pollsOwnURL bool
	listing     *cloud.Listing
}

// Cause is that of the event's problem. It is Rejected if there is no problem, or no event.
func (e *Event) Cause() cloud.Cause {
	if e == nil || e.Problem == nil {
		return cloud.Rejected
	}
	return e.Problem.Cause
}

// Code is that of the event's problem, if there is one.
func (e *Event) Code() string {
	if e.Problem == nil {
		return ""
	}
	return e.Problem.Code
}

// shows returns the state of the resource, which is unknown if there is no event.
func (e *Event) shows() cloud.State {
	if e == nil {
		return cloud.Unknown
	}
	return e.State
}

// has reports whether there is an event, and it has that anomaly.
func (e *Event) has(anomaly cloud.Anomaly) bool { return e != nil && e.Anomaly&anomaly != 0 }

// answered reports whether there is an event, and it drew that answer.
func (e *Event) answered(answer cloud.Answer) bool { return e != nil && e.Answer == answer }

// isUnreadable reports whether there is an event, and it is a success that shows nothing, as when its body is cut.
func (e *Event) isUnreadable() bool {
	return e.answered(cloud.OK) && e.Progress == cloud.NoProgress && e.State == cloud.Unknown
}

// isRead reports whether the event is a read of the resource, or a listing that holds it.
func (e *Event) isRead() bool { return e.Action == cloud.Read || e.Action == cloud.Listed }

// An identity is what one event knows of a resource.
type identity struct {
	cloud.Resource
	key symbol
	// overflow marks the stand-in for those contents of a container that are not kept one by one.
	overflow bool
}

type link struct {
	key      operationKey
	byStatus bool
}

// An operationKey is the hash of a link's key, which is long and is only ever compared. 0 is the empty one.
type operationKey uint64
