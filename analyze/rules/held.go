package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

// The rules here are about a resource that is kept on purpose: by a lock, a finalizer or a soft delete.

var blockedByLock = Rule{
	Name:       "blocked-by-lock",
	Meaning:    "A lock, a policy, or the resource's or the provider's deletion protection forbids the delete.",
	Severities: blockedSeverities,
	Fault:      verdict.Configuration,
	Expected:   "Locks and deletion protection are removed before a destroy.",
	Actions:    []advice.Action{removeLock},
	Example:    []string{"DELETE diagnosticSettings/audit  409 ScopeLocked"},
	check: blockedBy(track.Protected, func(d *track.Destroy, o *track.Obstruction, f *Finding) {
		if strings.Contains(d.Client.Error, "lifecycle.prevent_destroy") {
			preventedByLifecycle(d, f)
			return
		}
		last, why, general := o.Refusals.Last(), "it is protected", removeLock
		if last.Cause() == cloud.Policy {
			why, general = "a policy forbids that", rerun("Ask the policy's owner for an exemption, and destroy again. Other credentials do not help.")
		} else if o.Blockers != nil {
			why = "of the lock " + titles(o.Blockers)
		}
		f.Summary = fmt.Sprintf("%s because %s. The error was %s%s", refused(d), why, quote(d, last), endWords(d))
		f.Actions, f.Cause = remedy(d, general), cmp.Or(sharedCause("lock", o.Blockers), sharedCause("lock", o.Suspects))
		if o.Blockers == nil {
			f.involve(o.Suspects)
		}
		if last.Cause() == cloud.Locked && f.Involved != nil {
			f.Clause = d.API.Terms().Clauses[cloud.LockIsInherited]
		}
	}),
}

// preventedByLifecycle covers Terraform's own protection, which no cloud or provider has a part in.
func preventedByLifecycle(d *track.Destroy, f *Finding) {
	f.Summary = client(d) + " refused the whole plan, because this resource has prevent_destroy in its lifecycle block. So the run destroyed nothing."
	f.Actions = []advice.Action{edit("If it is meant to go, take prevent_destroy out, and destroy again. It must be a literal, so a module that sets it has to offer a way to do without.", "")}
	if isAddressable(d) {
		f.Actions = append(f.Actions, removeFromState(d, "If it is to stay, take it out of the state and destroy the rest"+inUnit(d)+". Mind that it still goes with whatever contains it:"))
	}
}

var removeLock = rerun("If the resource is meant to go, remove the lock or switch the protection off, and destroy again.")

var heldByFinalizer = Rule{
	Name:       "held-by-finalizer",
	Meaning:    "An object is marked for deletion, and a finalizer keeps it. The fault is the configuration's if the run removed the finalizer's controller, or a user's object holds it.",
	Severities: "Error. Warning if the client called it destroyed, or did not wait.",
	Fault:      verdict.Undetermined,
	Expected:   "A finalizer's controller does its clean-up, and lets the object go.",
	Actions:    []advice.Action{restoreController},
	Example:    []string{"DELETE namespaces/app  200 Terminating", "GET    namespaces/app  200 Terminating, example.com/cleanup  ×30"},
	Promise:    cloud.FinalizersHold,
	check: blockedBy(track.Finalizers, func(d *track.Destroy, o *track.Obstruction, f *Finding) {
		a := d.Client
		hold := o.Refusals.Last()
		f.Remark, f.Certain = "held", d.Run.Now-d.Start >= hangTime
		holder := "a finalizer keeps"
		if names := hold.Problem.Finalizers; len(names) == 1 {
			holder = "the finalizer " + names[0] + " keeps"
		} else if len(names) > 1 {
			holder = "the finalizers " + printable.List(names) + " keep"
		}
		what := "It"
		if hold.Key != "" && hold.Key != d.Target.Key {
			what = "Its " + hold.Short
		}
		f.Summary = fmt.Sprintf("%s is marked for deletion, and %s it.%s", what, holder, explanation(hold))
		controllers, objects := split(o.Blockers, func(b track.Blocker) bool { return b.Link == track.Enables })
		// A part that is held has been named already, and its own destroy has the same cause.
		objects = slices.DeleteFunc(objects, func(b track.Blocker) bool { return b.Resource != nil && b.Resource.Sighting == hold })
		f.Cause = "held " + hold.Key
		if len(objects) > 0 {
			f.Summary += fmt.Sprintf(" It waits for %s.", titles(objects))
			f.Fault = verdict.Configuration
		}
		f.Actions = remedy(d, restoreController)
		if len(controllers) > 0 {
			f.Summary += fmt.Sprintf(" The run had already removed %s, which is likely the finalizer's controller.", titles(controllers))
			f.Fault, f.Cause = verdict.Configuration, sharedCause("controller", controllers)
			f.Actions = append(orderAdvice(d, []*track.Resource{d.Target}, resourcesOf(controllers)), f.Actions...)
		}
		switch {
		case a.Completed:
			f.Severity = verdict.Warning
			f.Summary += " " + client(d) + " reported it destroyed, and it is still there."
		case a.Failed == "" && d.Checks.Count < 2 && !hold.ByProbe():
			f.Severity = verdict.Warning
		}
	}),
}

var restoreController = rerun("Restore the finalizer's controller, or remove what it waits for, and destroy again.")

var softDeleteInTheWay = Rule{
	Name:       "soft-delete-in-the-way",
	Meaning:    "Something soft-deleted, or a name that is still reserved, refuses a create or a container's delete.",
	Severities: blockedSeverities + " Info where a retry outlasts the moment for which a service holds a name.",
	Fault:      verdict.Configuration,
	Expected:   "What was soft-deleted is purged before its name or its container is needed.",
	Actions:    []advice.Action{freeName},
	Example:    []string{"DELETE queues/receipts  200 OK", "PUT    queues/receipts  400 QueueDeletedRecently"},
	check: func(d *track.Destroy) *Finding {
		if f := blocked(d, track.SoftDeleted); f != nil {
			f.Summary = refusedWith(d) + endWords(d)
			if d.Obstruction.Blockers != nil {
				f.Summary = refusedFor(d, "which is deleted but can still be restored")
			}
			f.Actions = remedy(d, rerun("Purge what is soft-deleted, or wait until it expires, and destroy again."))
			return f
		}
		if d.Clash != track.NameReserved {
			return nil
		}
		create := d.RefusedCreate
		f := found(verdict.Error, create, "the name is still held", "The resource was deleted, but its name is not free yet. Creating it again was refused with "+createError(d))
		problem := createProblem(d)
		f.passed, f.Inferred = true, problem.Cause != cloud.Reserved
		if !f.Inferred {
			c := d.Case()
			c.Problem = problem
			f.Actions = append([]advice.Action{freeName}, adviceOn(c, d, advice.Fix, advice.Edit, advice.Inspect, advice.Report)...)
		}
		if d.Recreated.Happened() {
			f.Severity = verdict.Warning
			f.Summary += " A later try got through."
			f.cite(d.Recreated)
			if problem.Cause == cloud.Busy {
				f.Severity = verdict.Info
			}
		}
		return f
	},
}

var freeName = rerun("Purge or restore the deleted resource, wait until its name is free, or use another name.")

// createProblem returns why the resource could not be created again, from traffic or else from the client's error.
func createProblem(d *track.Destroy) *cloud.Problem {
	if d.RefusedCreate.Happened() {
		return d.RefusedCreate.Problem
	}
	return cmp.Or(d.Client.Collision.Problem, &cloud.Problem{Cause: cloud.Exists})
}

// createError ends a sentence with that.
func createError(d *track.Destroy) string {
	if d.RefusedCreate.Happened() {
		return quote(d, d.RefusedCreate)
	}
	problem := createProblem(d)
	text := quoted(cmp.Or(problem.Message, d.Client.Collision.Error, "already exists"))
	if problem.Code != "" {
		text = problem.Code + ": " + text
	}
	return strings.TrimSpace(text + " " + problem.Explanation)
}
