package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// The rules here are about another resource that is in the way.

var blockedByDeleted = Rule{
	Name:       "blocked-by-deleted",
	Meaning:    "The delete is refused because of something whose own delete was already reported done.",
	Severities: blockedSeverities,
	Fault:      verdict.Service,
	Expected:   "A resource that has been deleted no longer blocks another.",
	Actions: []advice.Action{
		rerun("Destroy again later. " + outlastLag),
		reportIf("If the lag is long", reportToService),
	},
	Example: []string{"DELETE balancers/web     200 OK", "DELETE certificates/web  409 Conflict, in use by balancers/web  ×90"},
	Promise: cloud.GoneAfterSuccess,
	check: blockedBy(track.AlreadyDeleted, func(d *track.Destroy, o *track.Obstruction, f *Finding) {
		other, last := o.Blockers[0].Destroy, o.Refusals.Last()
		since, state := o.Blockers[0].Resource.Sighting, "which no longer existed"
		switch {
		case other == nil:
		case other.Attempts == nil:
			// Only the client says so, and it may not have waited.
			since, state, f.Fault = track.Step{}, "which "+client(d)+" had already reported destroyed", verdict.Undetermined
		case other.Reads.Gone.First().Precedes(last), other.Reads.Gone.First().ByProbe():
			since, state = other.Settled(), "which was deleted and confirmed gone"
			f.cite(other.Reads.Gone.First())
		default:
			since, state = other.Settled(), "which it had already reported deleted"
		}
		if lag := since.Until(last); lag >= printable.ShortestDuration {
			state += fmt.Sprintf(" %s before the last refusal", printable.Duration(lag))
		}
		f.Summary, f.Remark = refusedFor(d, state), "the blocker was already deleted"
		f.cite(since)
		f.Cause = sharedCause("lag", o.Blockers)
		f.Actions = []advice.Action{rerun("Destroy again later: the service has yet to notice that it is gone.")}
		if d.Run.Program != "" {
			f.Actions[0].Text += " " + outlastLag
		}
		ofCloud := cloudAdvice(d, advice.Fix, advice.Inspect)
		hasFix := slices.ContainsFunc(ofCloud, func(a advice.Action) bool { return a.Kind == advice.Fix })
		if o.Leftovers != nil || f.Fault == verdict.Undetermined || hasFix {
			f.Actions = append(f.Actions, ofCloud...)
		}
		if f.Fault == verdict.Undetermined {
			if !d.Client.StartIsShown() && d.Run.Program != "" {
				f.Summary += " The start of this destroy is not shown, so the two may have overlapped."
				f.Actions = append(f.Actions, orderAdvice(d, resourcesOf(o.Blockers), []*track.Resource{d.Target})...)
			}
			f.Actions = append(f.Actions, probeAction(d, "whether the service lags or the provider did not wait"))
		} else {
			f.Actions = append(f.Actions, reportIf("If the lag is long", reportToService))
		}
	}),
}

const outlastLag = "To ride it out next time, raise the delete timeout, or put a time_sleep with a destroy_duration between the two."

var deleteOrderRace = Rule{
	Name:       "delete-order-race",
	Meaning:    "The destroy fails on something whose own delete overlapped it or came later, or the run first removed the access, role or cluster that it needed.",
	Severities: blockedSeverities,
	Fault:      verdict.Configuration,
	Expected:   "What blocks a resource is deleted before it, and what its delete needs is deleted after it.",
	Actions:    []advice.Action{edit("Make what must go first depend on what must go later, with depends_on. Destroy runs in reverse order.", "")},
	Example:    []string{"DELETE gateways/main  400 in use by addresses/nat  ×6", "DELETE addresses/nat  200 OK", "DELETE gateways/main  200 OK"},
	check: func(d *track.Destroy) *Finding {
		if f := blocked(d, track.AccessRemoved); f != nil {
			return accessRemoved(d, f)
		}
		f := blocked(d, track.DeletedLater)
		if f == nil {
			return nil
		}
		o := d.Obstruction
		other, first := o.Blockers[0].Destroy, o.Refusals.First()
		var overlap time.Duration
		if done := other.ReportedDone(); done.Happened() && !first.FromText() {
			overlap = done.Call.End - first.Call.Start
		}
		state := "whose delete had not finished"
		switch {
		case other.Failed():
			state = "whose own delete did not get through"
		case overlap >= printable.ShortestDuration:
			state = fmt.Sprintf("whose delete only finished %s after the first attempt", printable.Duration(overlap))
		case first.Precedes(other.First()):
			state = "whose delete only came later"
		}
		f.Summary, f.Remark = refusedFor(d, state), "the blocker was still there"
		f.Actions = orderAdvice(d, resourcesOf(o.Blockers), []*track.Resource{d.Target})
		return f
	},
}

func accessRemoved(d *track.Destroy, f *Finding) *Finding {
	o := d.Obstruction
	f.Summary = fmt.Sprintf("The run had already removed %s, which this destroy needs. It then failed with %s", titles(o.Blockers), quote(d, o.Refusals.Last()))
	f.Remark, f.Cause = "what it needed was gone", sharedCause("needs", o.Blockers)
	f.Actions = []advice.Action{rerun("Put back " + titles(o.Blockers) + ", or use credentials that do not rest on it, and destroy again.")}
	if needed := o.Blockers[0].Destroy; slices.Contains(o.Refusals.Last().Problem.Needs, cloud.AnyCluster) {
		f.Actions[0] = rerun("If that was its cluster, the resource went with it: take it out of the state, and destroy again.")
	} else if isAddressable(needed) {
		f.Actions[0] = runClient(d, "Put it back, with nothing else that is already gone"+inUnit(needed)+":", "apply", "-target="+needed.Client.Text)
	}
	if d.Run.Program != "" {
		f.Actions = append(f.Actions, orderAdvice(d, []*track.Resource{d.Target}, resourcesOf(o.Blockers))...)
	}
	return f
}

var blockedByLive = Rule{
	Name:       "blocked-by-live",
	Meaning:    "The delete is refused because of contents, or of something else that this run never deletes. The fault is undetermined if the run had changed that before, and the refusal passed by itself.",
	Severities: blockedSeverities,
	Fault:      verdict.Configuration,
	Expected:   "Nothing outside the run uses a resource that the run deletes.",
	Actions:    []advice.Action{detachBlocker},
	Example:    []string{"DELETE subnets/apps  400 InUseSubnetCannotBeDeleted, in use by networkInterfaces/manual"},
	check: blockedBy(track.NeverDeleted, func(d *track.Destroy, o *track.Obstruction, f *Finding) {
		if o.Unrefused {
			heldUnrefused(d, f)
			return
		}
		if o.Blockers == nil {
			f.Summary = refusedWith(d)
			if d.Run.HasTraffic {
				f.Summary += " This run does not delete what is left in it."
			}
			f.Actions = remedy(d, rerun("Empty it, and destroy again."))
			return
		}
		state := "which this run does not delete"
		switch {
		case o.Blockers[0].Destroy != nil:
			state = "whose own delete is refused too, so that no order of the two works"
		case d.Run.Live:
			state = "which this run has not deleted"
		case !d.Run.HasTraffic:
			state = "which this output does not show being deleted"
		}
		f.Summary, f.Actions = refusedFor(d, state), remedy(d, detachBlocker)
		f.Cause = sharedCause("live", o.Blockers)
		switch r := o.Blockers[0].Resource; {
		case d.Client.Replaced && o.Refusals.Last().Cause() == cloud.InUse && !f.passed:
			f.Summary += " The resource is being replaced, and nothing can move to the new one before that exists."
			f.Actions = []advice.Action{
				edit("Have the new one created first. It may need a name of its own. In "+d.Client.Text+", add:", "lifecycle {\n  create_before_destroy = true\n}"),
				rerun("Then apply again."),
			}
		case r == nil:
		case r.LastWrite.After(o.Refusals.First()):
			f.Summary += " The run changed it only after the first refusal."
			f.Actions = []advice.Action{rerun("If that change is what detaches the two, apply it first, and delete this resource in a second run.")}
			f.cite(r.LastWrite)
		case r.LastWrite.Happened() && f.passed:
			f.Summary += " The run had changed it before, and that may have been slow to take effect."
			f.Actions = []advice.Action{rerun("If that change is what detaches the two, the service lagged, and a retry or a time_sleep rides it out. Otherwise something outside this run cleared the way.")}
			f.Fault = verdict.Undetermined
			f.cite(r.LastWrite)
		case r.Address != nil && !r.Address.Planned && !r.Address.Started && !r.Address.Forgotten:
			f.Actions = append([]advice.Action{edit("It is in this configuration, and stays. Take its reference to this resource out, and apply that first, with -target="+r.Address.Text+".", "")},
				cloudAdvice(d, advice.Fix, advice.Inspect)...)
		}
	}),
}

// heldUnrefused covers output that shows only the wait, since a client prints no refusal while it retries.
func heldUnrefused(d *track.Destroy, f *Finding) {
	f.Summary, f.Actions = client(d)+" stopped waiting", remedy(d, detachBlocker)
	if d.Client.Failed == "" {
		f.Summary = "The output ends with this destroy still running"
		f.Actions = append(slices.DeleteFunc(f.Actions, func(a advice.Action) bool { return a == destroyAgain }),
			rerun("If the client is still trying, this destroy then goes on by itself. If it has stopped, destroy again."))
	}
	f.Summary += fmt.Sprintf("%s. A probe found it held by %s, which this output does not show being deleted.",
		duration("after", d.Client.Duration()), titles(d.Obstruction.Blockers))
	f.Cause = sharedCause("live", d.Obstruction.Blockers)
}

var detachBlocker = rerun("Delete or detach what is in the way, and destroy again.")

var blockedByUnknown = Rule{
	Name:       "blocked-by-unknown",
	Meaning:    "The delete is refused as in use, and nothing shows by what.",
	Severities: blockedSeverities,
	Fault:      verdict.Undetermined,
	Expected:   "Nothing uses the resource any more, or the error says what does.",
	Actions:    []advice.Action{findUser},
	Example:    []string{"DELETE subnets/apps  400 DependencyViolation  ×120"},
	check: blockedBy(track.UnknownBlocker, func(d *track.Destroy, o *track.Obstruction, f *Finding) {
		f.Summary = refusedWith(d)
		others, deleted := split(o.Suspects, track.Blocker.Stays)
		if others != nil {
			f.Summary += fmt.Sprintf(" It may be %s.", titles(others))
		}
		if deleted != nil {
			f.Summary += fmt.Sprintf(" The run deleted %s, which may have left something behind.", titles(deleted))
		}
		f.Summary += endWords(d)
		f.involve(o.Suspects)
		if o.Refusals.Last().Problem.ClearsItself {
			f.Actions = remedy(d, rerun("Wait for the service to clear it, and destroy again."))
			return
		}
		f.Actions = remedy(d, findUser)
		if !d.Run.Probed && !f.passed && d.Cloud().Probes.FindsHolders(d.Subject().Kind) {
			f.Actions = append(f.Actions, probeAction(d, "what it is, and the command that clears it"))
		}
	}),
}

var findUser = inspect("Find what still uses it, delete or detach that, and destroy again. If it is a leftover of something already deleted, wait.")
