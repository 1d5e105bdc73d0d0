package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
)

// This file holds what the rules about an obstruction share. Each reason has one rule.

const blockedSeverities = "Error if it never cleared, else warning."

// maxNamed bounds the resources that a finding lists.
const maxNamed = 10

func firstFew[T any](all []T) []T { return all[:min(len(all), maxNamed)] }

// hangTime is how long refusals must last, in a run that goes on, before the user is told of them at once.
const hangTime = 15 * time.Second

// blockedBy returns the check of a rule that is about one reason alone. explain words the finding.
func blockedBy(reason track.Reason, explain func(*track.Destroy, *track.Obstruction, *Finding)) func(*track.Destroy) *Finding {
	return func(d *track.Destroy) *Finding {
		f := blocked(d, reason)
		if f != nil {
			explain(d, d.Obstruction, f)
		}
		return f
	}
}

// blocked starts a finding on a destroy that was obstructed for that reason, or returns nil.
func blocked(d *track.Destroy, reason track.Reason) *Finding {
	o := d.Obstruction
	if o == nil || o.Reason != reason {
		return nil
	}
	f := found(verdict.Error, o.Refusals.Last(), "", "", o.Refusals.First(), d.Cleared)
	f.passed = d.Ending != track.Obstructed
	if f.passed {
		f.Severity = verdict.Warning
	}
	hangs := d.Run.Now-o.Refusals.First().Call.End >= hangTime
	willNotClear := reason == track.NeverDeleted && slices.ContainsFunc(o.Blockers, isForeign)
	f.Certain = !f.passed && (hangs || willNotClear)
	f.involve(o.Blockers)
	for _, b := range firstFew(o.Leftovers) {
		f.Involved = append(f.Involved, b)
		f.cite(b.Resource.Sighting)
	}
	if o.Blockers != nil && o.Blockers[0].Destroy != nil {
		f.cite(o.Blockers[0].Destroy.Settled())
	}
	return f
}

// isForeign reports whether a blocker is surely in the way, and not one that the client may yet delete.
func isForeign(b track.Blocker) bool {
	return !b.IsGuess() && (b.Resource == nil || b.Resource.Address == nil)
}

func split(blockers []track.Blocker, fits func(track.Blocker) bool) (fitting, others []track.Blocker) {
	for _, b := range blockers {
		if fits(b) {
			fitting = append(fitting, b)
		} else {
			others = append(others, b)
		}
	}
	return fitting, others
}

func (f *Finding) involve(blockers []track.Blocker) {
	for _, b := range firstFew(blockers) {
		f.Involved = append(f.Involved, b)
		f.Inferred = f.Inferred || b.IsGuess()
	}
}

// refused words the refusals, as in "AWS refused the delete 6 times over 18s".
func refused(d *track.Destroy) string {
	refusals, last := d.Obstruction.Refusals, d.LastFailed()
	switch what := request(d, last.Request); {
	case d.Unsent:
		return "The provider would not send the delete"
	case last.Failure != last.Request:
		return service(d) + " accepted " + what + ", and then failed it"
	case refusals.Count() == 1:
		return service(d) + " refused " + what
	default:
		return fmt.Sprintf("%s refused %s %s%s", service(d), what, times(refusals.Count()), duration("over", refusals.Length()))
	}
}

// refusedWith words the refusals, and quotes the last.
func refusedWith(d *track.Destroy) string {
	return refused(d) + " with " + quote(d, d.Obstruction.Refusals.Last())
}

// refusedFor words the refusals and what was in the way, with the error's code for those who search by it.
func refusedFor(d *track.Destroy, state string) string {
	o := d.Obstruction
	last, blockers := o.Refusals.Last(), titles(o.Blockers)
	text := refused(d)
	if last.Problem.Code != "" {
		text += " (" + last.Problem.Code + ")"
	}
	text += " because of " + blockers + ", " + state + "." + linkWords(o)
	// With no traffic to describe it, only the message says what a bare id stands for.
	isBareID := o.Blockers[0].Resource == nil && !strings.Contains(blockers, "/")
	if last.FromText() && isBareID && last.Problem.Message != "" {
		text += " It said " + quoted(last.Problem.Message)
	}
	return text + explanation(last) + endWords(d)
}

// linkWords says why a blocker that no message names is taken to be the cause.
func linkWords(o *track.Obstruction) string {
	switch o.Blockers[0].Link {
	case track.Owns:
		return fmt.Sprintf(" What is left of it: %s.", titles(o.Leftovers))
	case track.Inside:
		return " Other calls show that it was inside."
	case track.Refers:
		return " The error does not name it, but other calls show that it used this resource."
	case track.OfTheKind:
		return " The error names no resource, but speaks of that type."
	}
	return ""
}

func endWords(d *track.Destroy) string {
	if d.Cleared.Happened() {
		return " It got through in the end."
	}
	return ""
}

// sharedCause is equal for the destroys that the same resources stopped.
func sharedCause(kind string, blockers []track.Blocker) string {
	if blockers == nil {
		return ""
	}
	var names []string
	for _, b := range firstFew(blockers) {
		names = append(names, strings.ToLower(b.Name))
	}
	slices.Sort(names)
	return kind + " " + strings.Join(names, " ")
}
