package cloud

// An ErrorText is one error as a client printed it, and what the client said of its resource.
type ErrorText struct {
	// Text has lost its box, colours, source snippet and credentials. Lines may be wrapped anywhere between
	// words, and the start or the end may be missing.
	Text string
	// Type, such as "aws_vpc", and ID are Terraform's. Either can be empty.
	Type, ID string
}

// A Failure is the call that an error text tells of.
//
// Its Call has one event, as Translate would give for that call's answer, with as much of the Resource as the
// text shows. That is the resource being destroyed, even where the call was made to another.
//
//   - A refusal has the Action of the call that failed, Answer Refused or NotFound, and a Problem.
//   - An operation or state that reports failure is a Poll with Answer OK, Progress Failed and a Problem.
//   - A wait that ended on some state is a Read with Answer OK, the State, and its Word.
//   - A provider that refuses by itself, as on its own protection flag, gives a Delete with Answer Refused,
//     a Problem, and Unsent.
//   - A success that the client took for an error is a Delete with Answer OK.
//   - A text that only names the resource, as a bare timeout does, gives an event with NoAnswer.
type Failure struct {
	Call
	// Intent is what the text says the client was doing, whichever call failed: Delete, Create, Update, Read,
	// or 0 if it does not say. "waiting for X delete" and "deleting X: PutY" are both a Delete.
	Intent Action
	// Status is 0 if the text does not show it.
	Status int
	// TimedOut is set when the client stopped because its time was up.
	TimedOut bool
	// Unsent is set when the client failed without asking the service.
	Unsent bool
	// Unreadable is set when the client failed on an answer that it could not decode. The event has NoAnswer.
	Unreadable bool
}

// RefusedByClient makes it a delete that the provider refused by itself.
func (f *Failure) RefusedByClient(why *Problem) {
	f.Intent, f.Unsent = Delete, true
	f.Events[0] = Event{Action: Delete, Answer: Refused, Resource: f.Events[0].Resource, Problem: why}
}
