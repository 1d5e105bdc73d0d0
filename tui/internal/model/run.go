package model

import (
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/summary"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// longTimeline is the number of steps from which laying out a timeline could delay a key press.
const longTimeline = 1000

// A Run is a result with the indexes that browsing needs. It takes time to make, so that is done in the
// background.
type Run struct {
	*verdict.Result
	// Deletes are in order of start.
	Deletes    []*Delete
	worstFirst []*Delete
	deleteOf   map[*verdict.Sequence]*Delete
	Summary    summary.Summary
	// Blockers holds the deletes that stood in another's way.
	Blockers map[*verdict.Sequence]bool
	// SeveralClouds is set when the deletes are not all of one cloud.
	SeveralClouds bool
	// Slowest is the delete that took longest, if there are several and their times are known.
	Slowest *Delete
	// LongestTitle is the length in bytes of the longest title of a delete.
	LongestTitle int
	// owners holds the delete that each exchange is a step of, or nil.
	owners []*Delete
	// texts holds each exchange's, from the first filter on.
	texts []*filterText
}

// A Delete is a sequence in its run.
type Delete struct {
	*verdict.Sequence
	Run   *Run
	Title string

	// These are made when they are first needed.
	rows []timeline.Row
	text *filterText
}

// NewRun indexes a result.
func NewRun(result *verdict.Result) *Run {
	run := &Run{
		Result:   result,
		Summary:  summary.Of(result),
		Blockers: timeline.AllBlockers(result.Sequences),
		deleteOf: make(map[*verdict.Sequence]*Delete, len(result.Sequences)),
		owners:   make([]*Delete, len(result.Calls)),
	}
	for _, sequence := range result.Sequences {
		d := &Delete{Sequence: sequence, Run: run, Title: timeline.Title(sequence)}
		if len(d.Steps) >= longTimeline {
			d.timeline()
		}
		run.deleteOf[sequence] = d
		run.Deletes = append(run.Deletes, d)
		run.SeveralClouds = run.SeveralClouds || d.API.Cloud != result.Sequences[0].API.Cloud
		run.LongestTitle = max(run.LongestTitle, len(d.Title))
		if len(result.Sequences) > 1 && d.Took() > 0 && (run.Slowest == nil || d.Took() > run.Slowest.Took()) {
			run.Slowest = d
		}
	}
	run.worstFirst = run.deletesOf(timeline.WorstFirst(result.Sequences))
	for _, d := range slices.Backward(run.worstFirst) { // an exchange that deletes share goes to the worst
		for _, step := range d.Steps {
			run.owners[step.Exchange-1] = d
		}
	}
	return run
}

func (r *Run) deletesOf(sequences []*verdict.Sequence) (deletes []*Delete) {
	for _, s := range sequences {
		deletes = append(deletes, r.deleteOf[s])
	}
	return deletes
}

// Step returns the delete that the exchange with that number is part of, and its step there. Both can be zero.
func (r *Run) Step(number int) (owner *Delete, step verdict.Step) {
	owner = r.owners[number-1]
	if owner != nil {
		i, _ := owner.StepIndex(number)
		step = owner.Steps[i]
	}
	return owner, step
}

// Answer words what came back in the exchange with that number.
func (r *Run) Answer(number int) string {
	_, step := r.Step(number)
	return timeline.Answer(r.Calls[number-1], step.Detail)
}

func (d *Delete) timeline() []timeline.Row {
	if d.rows == nil {
		d.rows = timeline.Rows(d.Run.Result, d.Sequence)
	}
	return d.rows
}

func (d *Delete) related() []*Delete { return d.Run.deletesOf(timeline.Related(d.Sequence)) }

// Mark is the delete's mark in its tone, and a space.
func (d *Delete) Mark() styled.Span { return markSpan(timeline.Mark(d.Sequence)) }

// Took is how long the destroy took, with the client's own waiting.
func (d *Delete) Took() time.Duration { return d.End - d.Start }

// Offending returns the number of the exchange to look at first, or 0.
func (d *Delete) Offending() int {
	for _, finding := range d.Findings {
		if finding.Offending != 0 {
			return finding.Offending
		}
	}
	return 0
}

// Remark returns what a finding says of the exchange with that number, and whether one cites it.
func (d *Delete) Remark(number int) (remark string, cited bool) {
	for _, finding := range d.Findings {
		if finding.Offending == number {
			return finding.Remark, true
		}
		cited = cited || slices.Contains(finding.Evidence, number)
	}
	return "", cited
}

// firstID returns the ID of its first delete request, which stays the same as the run grows, or 0.
func (d *Delete) firstID() int32 {
	for _, step := range d.Steps {
		if step.Role == verdict.RoleDelete {
			return d.Run.Calls[step.Exchange-1].ID
		}
	}
	return 0
}

// findAgain returns the index among deletes of the one that d, from an earlier result, has become, or -1.
// A batch shares its request between deletes, and a resource's name can grow as more is learnt of it.
func (d *Delete) findAgain(deletes []*Delete) int {
	id := d.firstID()
	sameRequest := func(other *Delete) bool { return other.firstID() == id }
	sameTitle := func(other *Delete) bool { return other.Title == d.Title }
	i := slices.IndexFunc(deletes, func(other *Delete) bool {
		return other.Resource == d.Resource && sameRequest(other) && (id != 0 || sameTitle(other))
	})
	switch {
	case i < 0 && id != 0:
		return slices.IndexFunc(deletes, sameRequest)
	case i < 0 && d.Address != "": // its first request may have come since
		return slices.IndexFunc(deletes, sameTitle)
	}
	return i
}

// numberOf returns the number that the exchange with that ID now has, or 0.
func (r *Run) numberOf(id int32) int {
	return 1 + slices.IndexFunc(r.Calls, func(call verdict.Call) bool { return call.ID == id })
}

// previousLike returns the number of the last earlier exchange that asked the same, or 0.
func (r *Run) previousLike(number int, within *Delete) int {
	call := r.Calls[number-1]
	asksTheSame := func(other int) bool {
		o := r.Calls[other-1]
		return o.Target == call.Target && o.Operation == call.Operation && o.Host == call.Host
	}
	if within != nil {
		if at, isStep := within.StepIndex(number); isStep {
			role := within.Steps[at].Role
			for _, step := range slices.Backward(within.Steps[:at]) {
				if step.Role == role && (role == verdict.RolePoll || asksTheSame(step.Exchange)) {
					return step.Exchange
				}
			}
			if role == verdict.RolePoll {
				return 0
			}
			number = within.Steps[0].Exchange // a read from before the delete still shows what changed
		}
	}
	for other := number - 1; other > 0; other-- {
		if asksTheSame(other) {
			return other
		}
	}
	return 0
}

// find returns what a delete from an earlier result has become, or nil.
func (r *Run) find(d *Delete) *Delete {
	if i := d.findAgain(r.Deletes); i >= 0 {
		return r.Deletes[i]
	}
	return nil
}
