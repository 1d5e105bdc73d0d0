package track

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// The tests here give the tracker events directly. They cover what any cloud may say, and a story in one cloud's
// traffic cannot tell, or not briefly.

// follow tracks calls that come a second apart. Those of the operation "probe" are probes.
func follow(client []trace.TerraformEvent, calls ...cloud.Call) *Run {
	table, result := NewTable(), &verdict.Result{Run: trace.Run{Terraform: client}}
	for i, c := range calls {
		result.Duration = time.Duration(i) * time.Second
		result.Calls = append(result.Calls, verdict.Call{
			Label: table.Add(&trace.Exchange{ID: i + 1, Probe: c.Operation == "probe"}, c),
			ID:    int32(i + 1), Number: int32(i + 1), Start: result.Duration, End: result.Duration,
		})
	}
	return Track(table, result, nil, "terraform")
}

func call(operation string, events ...cloud.Event) cloud.Call {
	return cloud.Call{Operation: operation, Events: events}
}

func thing(key string) cloud.Resource { return cloud.Resource{Key: key, Name: key, Short: key} }

func seen(r cloud.Resource, state cloud.State) cloud.Event {
	return cloud.Event{Action: cloud.Read, Answer: cloud.OK, State: state, Resource: r}
}

func deleted(r cloud.Resource) cloud.Event {
	return cloud.Event{Action: cloud.Delete, Answer: cloud.OK, Progress: cloud.Succeeded, Resource: r}
}

func refused(r cloud.Resource, cause cloud.Cause) cloud.Event {
	return cloud.Event{Action: cloud.Delete, Answer: cloud.Refused, Resource: r, Problem: &cloud.Problem{Cause: cause}}
}

func started(r cloud.Resource) cloud.Event {
	return cloud.Event{Action: cloud.Delete, Answer: cloud.OK, Progress: cloud.Running, Resource: r, Links: []cloud.Link{{Key: "op"}}}
}

func last(run *Run) *Destroy { return run.Destroys[len(run.Destroys)-1] }

func TestWhatBecomesOfARelation(t *testing.T) {
	plain, uses, holds := thing("user"), thing("user"), thing("user")
	uses.Uses, holds.Holds = []string{"target"}, []string{"target"}
	holdsStill := holds
	holdsStill.Description = "with other details"
	alias := thing("other name")
	alias.Aliases = []string{"user"}
	detach := thing("attachment")
	detach.Ends = []string{"user", "disk"}
	read := func(r cloud.Resource) cloud.Call { return call("Get", seen(r, cloud.Live)) }
	patch := func(r cloud.Resource) cloud.Call {
		return call("Patch", cloud.Event{Action: cloud.Update, Answer: cloud.OK, State: cloud.Live, Resource: r})
	}

	for name, c := range map[string]struct {
		before []cloud.Call
		want   []Link
	}{
		"a read that lacks it ends it":         {[]cloud.Call{read(uses), read(plain)}, nil},
		"another operation may leave it out":   {[]cloud.Call{read(uses), call("GetTags", seen(plain, cloud.Live))}, []Link{Refers}},
		"so may an update":                     {[]cloud.Call{patch(uses), patch(plain)}, []Link{Refers}},
		"so may a read by another key":         {[]cloud.Call{read(uses), read(alias)}, []Link{Refers}},
		"another operation does not weaken it": {[]cloud.Call{read(holds), call("GetLinks", seen(uses, cloud.Live))}, []Link{Holds}},
		"it outlasts a change of details":      {[]cloud.Call{read(holds), read(holdsStill), read(holds)}, []Link{Holds}},
		"it outlasts a detach from another":    {[]cloud.Call{read(uses), call("Detach", deleted(detach))}, []Link{Refers}},
		"a tombstone does not bring it back":   {[]cloud.Call{read(uses), read(plain), call("Get", seen(uses, cloud.Gone))}, nil},
		"nor does a delete of the user":        {[]cloud.Call{read(uses), read(plain), call("Delete", deleted(uses))}, nil},
	} {
		o := last(follow(nil, append(c.before, call("Delete", refused(thing("target"), cloud.InUse)))...)).Obstruction
		var got []Link
		for _, b := range slices.Concat(o.Blockers, o.Suspects) {
			got = append(got, b.Link)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got the links %v, want %v", name, got, c.want)
		}
	}
}

// What merely refers to the end of a relationship is not its contents, so no advice may delete it.
func TestAUserIsNotTakenForContents(t *testing.T) {
	user, attachment := thing("user"), thing("attachment")
	user.Uses, attachment.Ends = []string{"end"}, []string{"end"}
	read, refusal := call("Get", seen(user, cloud.Live)), call("Detach", refused(attachment, cloud.NotEmpty))
	if c := last(follow(nil, refusal, read)).Case(); len(c.Blockers) != 0 || len(c.Suspects) != 1 {
		t.Errorf("blockers %v, suspects %v", c.Blockers, c.Suspects)
	}

	// Of several users of a group, one that was seen only before the refusal proves nothing.
	other := thing("other")
	other.Uses, attachment.Group = user.Uses, true
	d := last(follow(nil, read, call("Get", seen(other, cloud.Live)), call("Detach", refused(attachment, cloud.NotEmpty))))
	if d.Obstruction.Reason != UnknownBlocker {
		t.Errorf("the reason is %v", d.Obstruction.Reason)
	}
}

func TestARelationshipThatEndedIsOnlyOfTheKind(t *testing.T) {
	attachment := thing("attachment")
	attachment.Kind, attachment.Ends = "attachment", []string{"other", "target"}
	refusal := refused(thing("target"), cloud.InUse)
	refusal.Problem.BlockerKinds = []string{"attachment"}
	o := last(follow(nil, call("Detach", deleted(attachment)), call("Delete", refusal), call("Delete", deleted(thing("target"))))).Obstruction
	if len(o.Blockers) != 1 || o.Blockers[0].Link != OfTheKind {
		t.Errorf("got %+v", o.Blockers)
	}
}

func TestACaseListsTheOtherDestroysThatABlockerHolds(t *testing.T) {
	blocker := thing("blocker")
	blocker.Holds, blocker.Uses = []string{"held", "target"}, []string{"used"}
	c := last(follow(nil, call("Get", seen(blocker, cloud.Live)),
		call("Delete", refused(thing("held"), cloud.InUse), refused(thing("used"), cloud.InUse), refused(thing("target"), cloud.InUse)))).Case()
	if len(c.AlsoHeld) != 1 || c.AlsoHeld[0].Key != "held" {
		t.Errorf("got %v", c.AlsoHeld)
	}
}

func TestASoftDeletedItemDoesNotKeepItsContainer(t *testing.T) {
	item := thing("item")
	item.Parent, item.Content = "box", true
	softly := deleted(item)
	softly.State = cloud.SoftDeleted
	if d := last(follow(nil, call("Delete", softly), call("Delete", refused(thing("box"), cloud.NotEmpty)))); d.Obstruction.Reason == SoftDeleted {
		t.Errorf("it is put down to %v", d.Obstruction.Blockers)
	}
}

// Providers empty a container before they delete it, which can take long.
func TestItemsThatAProbeFindsExplainNoWait(t *testing.T) {
	timeout := []trace.TerraformEvent{{Kind: trace.DestroyFailed, Address: "acme_box.b", ID: "box", Reason: trace.TimedOut}}
	for content, want := range map[bool]verdict.Outcome{true: verdict.Unfinished, false: verdict.Blocked} {
		item := thing("item")
		item.Holds, item.Content = []string{"box"}, content
		if d := last(follow(timeout, call("probe", seen(thing("box"), cloud.Live), seen(item, cloud.Live)))); d.Outcome != want {
			t.Errorf("content %v: got %s, want %s", content, d.Outcome, want)
		}
	}
}

func TestAMemberThatTakesAWhileToGoIsNoMereContents(t *testing.T) {
	member := thing("member")
	member.Parent = "box"
	d := last(follow(nil, call("Delete", started(member)), call("Get", seen(member, cloud.Deleting)),
		call("Delete", refused(thing("box"), cloud.NotEmpty)), call("Delete", deleted(thing("box")))))
	if d.Obstruction == nil || d.Obstruction.Reason != DeletedLater {
		t.Errorf("got %+v", d.Obstruction)
	}
}

// A provider that gives up on its own listing of a group has not been told of anything outside that.
func TestOnlyAListedMemberExplainsAnUnsentDelete(t *testing.T) {
	group, member, holder := thing("group"), thing("member"), thing("holder")
	group.Group, member.Parent, holder.Holds = true, "group", []string{"group"}
	listed := cloud.Event{Action: cloud.Listed, Answer: cloud.OK, State: cloud.Live, Resource: member}
	o := last(follow([]trace.TerraformEvent{{Kind: trace.DestroyFailed, Address: "acme_group.g", ID: "group"}},
		call("Get", seen(group, cloud.Live), seen(holder, cloud.Live)), call("Delete", deleted(holder), deleted(member)), call("List", listed))).Obstruction
	if len(o.Blockers) != 1 || o.Blockers[0].Name != "member" {
		t.Errorf("got %+v", o.Blockers)
	}
}

func TestHowEventsMoveADestroyOn(t *testing.T) {
	a := thing("a")
	notFound := cloud.Event{Action: cloud.Delete, Answer: cloud.NotFound, Progress: cloud.Failed, Resource: a}
	stillDeleting := deleted(a)
	stillDeleting.State = cloud.Deleting
	broken := cloud.Event{Action: cloud.Delete, Answer: cloud.OK, Progress: cloud.Failed, State: cloud.DeleteFailed, Resource: a}
	reason := seen(a, cloud.DeleteFailed)
	reason.Problem = &cloud.Problem{Cause: cloud.InUse}
	worded, oldError := started(a), seen(a, cloud.DeleteFailed)
	worded.Word, oldError.Anomaly = "accepted", cloud.FailedAtAnything
	failedPoll := cloud.Event{Action: cloud.Poll, Answer: cloud.OK, Progress: cloud.Failed, Polls: "op", Resource: a, Problem: &cloud.Problem{Code: "Oops"}}

	for name, c := range map[string]struct {
		calls [][]cloud.Event
		holds func(*Destroy) bool
	}{
		"not found outranks the delete's own failure": {
			[][]cloud.Event{{notFound}}, (*Destroy).IsGone,
		},
		"a success that shows it being deleted is not the end": {
			[][]cloud.Event{{stillDeleting}}, (*Destroy).isPending,
		},
		"a read explains a delete that failed at once": {
			[][]cloud.Event{{broken}, {reason}}, func(d *Destroy) bool { return d.Outcome == verdict.Blocked },
		},
		"the word in the delete's answer does not show that an error state is new": {
			[][]cloud.Event{{worded}, {oldError}}, (*Destroy).isPending,
		},
		"a failed operation belongs to the attempt that started it": {
			[][]cloud.Event{{started(a)}, {refused(a, cloud.Busy)}, {failedPoll}},
			func(d *Destroy) bool { return d.Attempts[0].FailedInProgress() && !d.Attempts[1].Failure.Happened() },
		},
		"a poll that names the resource is shown as a poll, with its code": {
			[][]cloud.Event{{started(a)}, {failedPoll}},
			func(d *Destroy) bool { return d.Steps()[1].Role == verdict.RolePoll && d.Steps()[1].Detail == "Oops" },
		},
		"a state in the delete's own answer is no read that overlaps it": {
			[][]cloud.Event{{started(a), seen(a, cloud.Live)}}, func(d *Destroy) bool { return !d.Reads.Overlapping.Happened() },
		},
		"a refused delete has nothing to poll": {
			[][]cloud.Event{{refused(a, cloud.Denied)}}, func(d *Destroy) bool { return !d.Operation.CanBePolled() },
		},
	} {
		var calls []cloud.Call
		for _, events := range c.calls {
			calls = append(calls, call("", events...))
		}
		if d := last(follow(nil, calls...)); !c.holds(d) {
			t.Errorf("%s: not so in %+v", name, d)
		}
	}
}

// A call can lack a resource, as when its request is cut.
func TestCallsAboutNoResource(t *testing.T) {
	failure := []trace.TerraformEvent{{Kind: trace.DestroyFailed, Address: "acme_thing.t", Error: "DropThing gave Oddity"}}
	oddity := refused(cloud.Resource{}, cloud.Rejected)
	oddity.Problem.Code = "Oddity"
	crash := cloud.Event{Action: cloud.Read, Answer: cloud.Refused, Problem: &cloud.Problem{Cause: cloud.Internal}}
	listed := cloud.Event{Action: cloud.Listed, Answer: cloud.OK}
	d := last(follow(failure, call("acme ListThings", listed), call("acme GetThing", crash), call("acme DropThing", oddity)))
	if d.Failure.Exchange() != 3 {
		t.Errorf("it failed on the exchange %d", d.Failure.Exchange())
	}
}

func TestAnEmptyKeyJoinsNoResources(t *testing.T) {
	a, b := thing("a"), thing("b")
	a.Aliases, b.Aliases = []string{""}, []string{""}
	keyless := cloud.Resource{Aliases: []string{"c", "d"}}
	run := follow(nil, call("Get", seen(keyless, cloud.Live)), call("Delete", deleted(a), deleted(b), deleted(thing("c")), deleted(thing("d"))))
	if len(run.Destroys) != 4 {
		t.Errorf("%d destroys", len(run.Destroys))
	}

	tracker := tracker{table: NewTable()}
	tracker.keyed("")
	if tracker.find("unknown") != nil {
		t.Error("an unknown key finds a resource")
	}
}

func TestCirclesOfParentsAndOwnersEnd(t *testing.T) {
	a, b := thing("a"), thing("b")
	a.Parent, a.Owner, b.Parent, b.Owner = "b", "b", "a", "a"
	d := last(follow(nil, call("Get", seen(b, cloud.Live)), call("Delete", deleted(a))))
	if owner := d.Subject().OwnedBy; owner == nil || owner.Key != "b" {
		t.Errorf("its owner is %v", owner)
	}
}

func TestWhatIsKeptOfAChangingResourceIsBounded(t *testing.T) {
	var calls []cloud.Call
	for i := range 10 * maxIdentities {
		r := thing("a")
		r.Parent, r.Description = "box", fmt.Sprint(i)
		calls = append(calls, call("Get", seen(r, cloud.Live)))
	}
	r := last(follow(nil, append(calls, call("Delete", deleted(thing("a"))))...)).Target
	if len(r.identities) != maxIdentities || len(r.parent.members) != 1 {
		t.Errorf("%d identities, and %d places among its container's members", len(r.identities), len(r.parent.members))
	}
}

func TestABatchPastTheLimitKeepsOneEventForTheRest(t *testing.T) {
	var batch cloud.Call
	for i := range 3 * maxContents {
		item := thing(fmt.Sprint(i))
		item.Parent, item.Content = "box", true
		batch.Events = append(batch.Events, deleted(item))
	}
	failed := &batch.Events[len(batch.Events)-1]
	failed.Progress, failed.Problem = cloud.Failed, &cloud.Problem{Cause: cloud.Internal}
	table := NewTable()
	kept := table.eventsOf[table.Add(new(trace.Exchange), batch).Index]
	if counted := table.contentsOf("box").deleted; len(kept) != maxContents+1 || counted != 2*maxContents-1 {
		t.Errorf("%d events are kept, and %d more items counted as deleted", len(kept), counted)
	}
}

func TestAWaitIsWatchedOnceHoweverOftenItIsRead(t *testing.T) {
	r := thing("a")
	r.Collections = []string{"things"}
	tracker := tracker{table: NewTable(), watchers: map[listingScope][]*Destroy{}}
	tracker.table.keepListing(cloud.Listing{Collection: "things"})
	d := &Destroy{Attempts: []Attempt{{Request: Step{Event: tracker.table.event(new(deleted(r)))}}}}
	tracker.watch(d)
	tracker.watch(d)
	if got := len(tracker.watchers[listingScope{collection: "things"}]); got != 1 {
		t.Errorf("it is watched %d times", got)
	}
}
