package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

// The rules here are about a resource that is found after its delete was over.

var stillExistsAfterDelete = Rule{
	Name:       "still-exists-after-delete",
	Meaning:    "The service reported the delete done, and reads keep finding the resource and never see it go.",
	Severities: "Error once it has lasted longer than the contract allows, or 5 minutes on a known cloud. Else warning after 1 minute.",
	Fault:      verdict.Service,
	Expected:   "Once a delete is reported done, reading the resource says that it does not exist.",
	Actions:    []advice.Action{reportToService},
	Example:    []string{"DELETE experiments/demo  202 Accepted", "GET    operation         200 Succeeded", "GET    experiments/demo  200 OK  ×179"},
	Promise:    cloud.GoneAfterSuccess,
	Outranks:   []*Rule{&slowToDisappear},
	check: func(d *track.Destroy) *Finding {
		done, seen := d.Operation.Done, d.Reads.Lingering
		// One late read could have been lag.
		if d.Ending != track.Lingers || d.Reads.FirstGone.Happened() || seen.Count() < 2 {
			return nil
		}
		severity, lasted, limit := verdict.Warning, done.Until(seen.Last()), d.API.Terms().GoneWithin
		switch {
		case limit > 0 && lasted >= limit && seen.Last().Action == cloud.Read, d.API.Contract != nil && lasted >= track.LongLag:
			severity = verdict.Error
		case lasted < track.NoticeableLag:
			return nil
		}
		answer := "kept finding the resource"
		if seen.Last().Action == cloud.Read {
			answer = "kept answering 200 OK for the resource"
		}
		f := found(severity, seen.First(), shouldBeGone(d, seen.First()),
			fmt.Sprintf("%s said the delete succeeded, then %s%s.", service(d), answer, duration("for", lasted)), done, seen.Last())
		f.onTiming = true
		return f
	},
	certainEarly: true,
}

var empty200AfterDelete = Rule{
	Name:       "empty-200-after-delete",
	Meaning:    "After the delete, a GET of the resource answers 200 with no body, and the operation's result is unknown.",
	Severities: "Error. Info if a later read did find the resource gone.",
	Fault:      verdict.Service,
	Expected:   "A read returns the resource, or 404 if it is gone.",
	Actions:    []advice.Action{reportToService},
	Example:    []string{"DELETE experiments/demo  202 Accepted", "GET    experiments/demo  200 OK, empty body  ×179"},
	Promise:    cloud.AbsentIsNotFound,
	check: func(d *track.Destroy) *Finding {
		accepted, last := d.Operation.Accepted, d.Reads.Unchanged.Last()
		if !d.AnswersEmpty() || d.Run.Live && accepted.Until(last) < hangTime {
			return nil
		}
		f := found(verdict.Error, last, "should be 404", fmt.Sprintf(
			"%s accepted the delete, then answered 200 OK with an empty body for the resource%s. The client takes that to mean that it still exists.",
			service(d), duration("for", accepted.Until(last))))
		if d.IsGone() {
			f.Severity = verdict.Info
		}
		return f
	},
	certainEarly: true,
}

var slowToDisappear = Rule{
	Name:       "slow-to-disappear",
	Meaning:    "The delete was reported done, and the resource was then read or listed for a while, or kept a create from using its name.",
	Severities: "Info. Warning past 1 minute. Error if a create or another delete failed on it.",
	Fault:      verdict.Service,
	Expected:   "Once a delete is reported done, nothing finds the resource any more.",
	Actions: []advice.Action{
		rerun("Wait and run again. To replace the resource in one run, give the new one another name, or put a time_sleep between the two."),
		reportIf("If the delay is long", reportToService),
	},
	Example: []string{"DELETE apis/orders  200 OK", "GET    apis/orders  200 OK", "GET    apis/orders  404 Not Found"},
	Promise: cloud.GoneAfterSuccess,
	check: func(d *track.Destroy) *Finding {
		if d.Attempts == nil && d.Clash == track.NameTaken {
			return takenByClientsWord(d)
		}
		seen, since := lateSightings(d)
		if !seen.Happened() {
			return nil
		}
		f := found(verdict.Info, seen.First(), shouldBeGone(d, seen.First()),
			fmt.Sprintf("%s said the delete was done, but the resource was still %s%s.", service(d), foundBy(seen.Last()), later(since, seen.Last())),
			since, seen.Last(), d.Reads.Gone.First())
		f.onTiming, f.passed = true, d.IsGone()
		if since.Until(seen.Last()) > track.NoticeableLag {
			f.Severity = verdict.Warning
		}
		if i := slices.IndexFunc(d.Obstructs, func(other *track.Destroy) bool {
			return other.Outcome == verdict.Blocked && other.Obstruction.Reason == track.AlreadyDeleted
		}); i >= 0 {
			other := d.Obstructs[i]
			f.Severity, f.Involved = verdict.Error, []track.Blocker{other.AsBlocker(track.Named)}
			f.Cause = sharedCause("lag", []track.Blocker{{Name: d.Name}})
			f.Summary += fmt.Sprintf(" The destroy of %s failed on it.", other.Title())
		} else if d.Clash == track.NameTaken && d.CreateFailed() {
			f.Severity = verdict.Error
			f.Summary += " Creating it again failed because it still existed."
			f.cite(d.RefusedCreate)
		}
		return f
	},
}

// lateSightings returns the answers that found the resource after it should have gone, and since when it should.
func lateSightings(d *track.Destroy) (seen *track.Range, since track.Step) {
	reads, done := &d.Reads, d.Operation.Done
	switch {
	case reads.StaleListing.Happened():
		return reads.StaleListing, d.ReportedDone()
	case flaps(d):
		return reads.Returned, reads.FirstGone
	case reads.Lingering.Happened():
	case reads.Outlived.Happened():
		return reads.Outlived, reads.OutlivedDone
	case d.Clash == track.NameTaken && !reads.FirstGone.Happened() && done.Precedes(d.RefusedCreate):
		return track.Only(d.RefusedCreate), done
	}
	return reads.Lingering, done
}

func takenByClientsWord(d *track.Destroy) *Finding {
	before := "An earlier delete of it has not finished."
	if d.Client.Completed {
		before = client(d) + " had reported the old one destroyed."
	}
	f := found(verdict.Error, d.LastStep(), "", fmt.Sprintf("Creating the resource failed with %s %s", createError(d), before))
	f.Fault, f.passed = verdict.Undetermined, true
	f.Actions = []advice.Action{
		rerun("Wait until the old one is gone and run again, or give the new one another name. If it is soft-deleted, restore or purge it."),
		probeAction(d, "whether the service lags or the provider does not wait"),
	}
	return f
}

func foundBy(s track.Step) string {
	if s.Action == cloud.Listed {
		return "listed"
	}
	return "there"
}

// flaps reports a brief return where replicas are known to disagree for a moment.
func flaps(d *track.Destroy) bool {
	return d.Reads.Returned.Happened() && d.IsGone() && d.API.Terms().LagsBriefly && d.Reads.FirstGone.Until(d.Reads.Returned.Last()) <= track.NoticeableLag
}

var reappeared = Rule{
	Name:       "reappeared",
	Meaning:    "The resource was seen gone and then found again, with no create, restore or deployment in between.",
	Severities: "Warning.",
	Fault:      verdict.Service,
	Expected:   "A resource that was gone stays gone.",
	Actions: []advice.Action{
		inspect("Check whether it exists now. If something that writes to it creates it again, as with log groups, destroy that first."),
		reportIf("If nothing does", reportToService),
	},
	Example: []string{"DELETE roleDefinitions/0d9f  200 OK", "GET    roleDefinitions/0d9f  404 Not Found  ×3", "GET    roleDefinitions/0d9f  200 OK"},
	Promise: cloud.GoneAfterSuccess,
	check: func(d *track.Destroy) *Finding {
		gone, back := d.Reads.GoneBeforeReturn, d.Reads.Returned.First()
		if !back.Happened() || flaps(d) || d.Run.Gaps {
			return nil
		}
		f := found(verdict.Warning, back, "is back",
			fmt.Sprintf("%s said the resource was gone, but it was %s again%s. Nothing in this run created it.", service(d), foundBy(back), later(gone, back)), gone)
		f.onTiming = true
		return f
	},
	certainEarly: true,
}

var createRacesDelete = Rule{
	Name:       "create-races-delete",
	Meaning:    "A create, or the read that checks whether the resource already exists, overlaps the delete of the same id.",
	Severities: "Warning. Error if the create is seen to fail.",
	Fault:      verdict.Configuration,
	Expected:   "The old resource is deleted before another with the same id is created.",
	Actions: []advice.Action{
		edit("Two addresses own the same id, so nothing orders them. If the resource was only renamed in the configuration, add a moved block.", ""), twoRuns,
	},
	Example: []string{"0.00s DELETE apis/orders  200 OK (ends at 0.07s)", "0.01s GET    apis/orders  200 OK", "Error: a resource with this ID already exists"},
	check: func(d *track.Destroy) *Finding {
		if d.Clash != track.Raced {
			return nil
		}
		racer, collision := cmp.Or(d.RacingCreate(), d.Reads.Overlapping), d.Client.Collision
		f := found(verdict.Warning, racer, "overlaps the delete", "The resource was being created while its delete was still under way.")
		f.passed = true
		if racer.Happened() && racer == d.Reads.Overlapping {
			f.Summary = "The resource was read while its delete was in flight, as the provider does to check that a name is free before it creates."
			f.Inferred = collision == nil
		}
		switch {
		case collision != nil:
			f.Severity = verdict.Error
			f.Summary += fmt.Sprintf(" The create of %s then failed because it already exists.", collision.Address)
			if collision.Address != d.Client.Text && collision.Address != "" && isAddressable(d) {
				f.Actions = []advice.Action{edit(
					fmt.Sprintf("%s and %s own the same id, so nothing orders them. If it is meant to be the same resource, add:", d.Client.Text, collision.Address),
					fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}", d.Client.Text, collision.Address)), twoRuns}
			}
		case d.CreateFailed():
			f.Severity = verdict.Error
			f.Summary += " The create failed with " + createError(d)
		}
		return f
	},
}

var twoRuns = rerun("Otherwise apply the delete first and the create in a second run.")
