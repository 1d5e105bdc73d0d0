package analyze_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// Whatever the traffic, and whatever the error says, a destroy that the client reports as failed is an error.
func TestNoFailedDestroyIsCalledFine(t *testing.T) {
	stories := loadStories(t)
	var events []trace.TerraformEvent
	for _, s := range stories {
		events = append(events, s.run.Terraform...)
	}
	reasons := []trace.TerraformReason{"", trace.OtherError, trace.TimedOut, trace.Interrupted, trace.AlreadyExists}
	random := rand.New(rand.NewPCG(5, 6))
	for range 4000 {
		s := *stories[random.IntN(len(stories))]
		s.run.Live, s.run.Gaps = false, random.IntN(5) == 0
		failure := events[random.IntN(len(events))]
		if own := s.run.Terraform; own != nil && random.IntN(2) == 0 {
			failure = own[random.IntN(len(own))]
		}
		text := events[random.IntN(len(events))].Error
		failure.Kind, failure.Reason, failure.Error = trace.DestroyFailed, reasons[random.IntN(len(reasons))], text[:random.IntN(len(text)+1)]
		s.run.Terraform = slices.Insert(slices.Clone(s.run.Terraform), random.IntN(len(s.run.Terraform)+1), failure)

		result := judge(t, &s)
		checkConsistent(t, result)
		isError := func(q *verdict.Sequence) bool { return q.Address == failure.Address && q.Severity() == verdict.Error }
		isListed := func(l verdict.Left) bool { return l.Address == failure.Address && l.Why == verdict.DestroyFailed }
		if !slices.ContainsFunc(result.Sequences, isError) || !slices.ContainsFunc(result.Left, isListed) {
			t.Fatalf("%s, with %+v: %q, left %+v", s.title, failure, verdictOf(result), result.Left)
		}
	}
}

func TestAContainersContentsAreOneLine(t *testing.T) {
	const bucket = "https://logs.s3.us-east-1.amazonaws.com/"
	var lines strings.Builder
	for i := range 5000 {
		answer := "204"
		if i%2 == 1 {
			answer = "403 <Error><Code>AccessDenied</Code></Error>"
		}
		fmt.Fprintf(&lines, "\n%d DELETE %so%d -> %s", i, bucket, i, answer)
	}
	result := judge(t, parseStory("title"+lines.String()))
	if len(result.Sequences) != 1 {
		t.Fatalf("%d sequences", len(result.Sequences))
	}
	s := result.Sequences[0]
	if s.Contents != 5000 || len(s.Steps) > 20 || len(s.Findings) != 1 || !strings.Contains(s.Findings[0].Summary, "2500 items") {
		t.Errorf("%d items, %d steps, findings %+v", s.Contents, len(s.Steps), s.Findings)
	}
}

func TestTheSlowestPathFollowsWhatWaitedForWhat(t *testing.T) {
	result := judge(t, parseStory(`title
		tf destroy-started acme_thing.quick
		tf destroy-started acme_thing.first
		tf destroy-started acme_thing.alone
		tf destroy-started acme_thing.stuck
		tf destroy-done acme_thing.quick seconds=2
		tf destroy-done acme_thing.first seconds=60
		tf destroy-started acme_thing.second
		tf destroy-done acme_thing.alone seconds=80
		tf destroy-done acme_thing.second seconds=30
		tf destroy-failed acme_thing.stuck - timed-out seconds=900`))
	var path []string
	for _, s := range result.SlowestPath {
		path = append(path, fmt.Sprint(s.Key, " ", s.End-s.Start))
	}
	if want := []string{"acme_thing.first 1m0s", "acme_thing.second 30s"}; !slices.Equal(path, want) || result.Duration != 15*time.Minute {
		t.Errorf("path %q in %v", path, result.Duration)
	}
}

func TestALogsAddressesAreBoundByTypeAndName(t *testing.T) {
	s := parseStory(`title
		1 DELETE ~routeTables/table-0 -> 200
		1 DELETE ~routeTables/table-1 -> 200
		1 DELETE ~virtualNetworks/n/subnets/x -> 200
		1 DELETE ~virtualNetworks/n/subnets/y -> 200
		tf destroy-started azurerm_route_table.t[1]
		tf destroy-started azurerm_route_table.t[0]
		tf destroy-started azurerm_subnet.front
		tf destroy-started azurerm_subnet.back`)
	for i := range s.run.Terraform {
		s.run.Terraform[i].Time = storyStart.Add(900 * time.Millisecond)
	}
	var got []string
	for _, q := range judge(t, s).Sequences {
		got = append(got, q.Address)
	}
	// Nothing tells the two subnets apart, so neither gets an address, and neither counts twice.
	if want := []string{"azurerm_route_table.t[0]", "azurerm_route_table.t[1]", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhileItHangs(t *testing.T) {
	const refusal = " DELETE ~routeTables/a -> 400 !InUseRouteTableCannotBeDeleted It is in use."
	for name, c := range map[string]struct {
		story               string
		inProgress, certain bool
		severity            verdict.Severity
	}{
		"a first refusal may pass":          {"0" + refusal, true, false, verdict.Info},
		"refusals that last are told":       {"0..20/5" + refusal, true, true, verdict.Info},
		"a named blocker is told at once":   {"0" + refusal + " By ~virtualNetworks/n/subnets/s.", true, true, verdict.Info},
		"a refusal with no retry is final":  {"0" + refusal + "\n60 GET ~routeTables/b -> 200 {}", false, true, verdict.Error},
		"a denial is final from the outset": {"0 DELETE ~routeTables/a -> 403 !AuthorizationFailed No.", false, true, verdict.Error},
	} {
		s := judge(t, parseStory("title\nrun live\n"+c.story)).Sequences[0]
		if f := s.Findings[0]; s.InProgress != c.inProgress || f.Certain != c.certain || f.Severity != c.severity {
			t.Errorf("%s: in progress %v, certain %v, %v", name, s.InProgress, f.Certain, f.Severity)
		}
	}
}

func TestRelationsSayWhatHoldsWhat(t *testing.T) {
	result := judge(t, parseStory("title\n0 DELETE ~routeTables/a -> 400 !InUseRouteTableCannotBeDeleted In use by ~virtualNetworks/n/subnets/s."))
	if r := result.Relations; len(r) != 1 || r[0].Kind != verdict.Blocks || r[0].To != result.Sequences[0].Target || r[0].From.Title() != "virtualNetworks/n/subnets/s" {
		t.Errorf("got %+v", r)
	}
}

// Only so many of a container's items are followed. Of the rest, what no retry overcomes is counted.
func TestItemsPastTheLimitAreCounted(t *testing.T) {
	for answer, want := range map[string]string{
		"204":       "3000 contents unverified",
		"$noAccess": "3000 contents failed delete-denied:configuration:error",
		"403 <Error><Code>AccessDenied</Code><Message>It is protected by object lock.</Message></Error>": "3000 contents blocked blocked-by-lock:configuration:error",
		"503 <Error><Code>SlowDown</Code></Error>":                                                       "2000 contents unverified",
		"cancelled": "2000 contents unverified",
	} {
		var lines strings.Builder
		lines.WriteString("title\n0 GET $bucket/?list-type=2 -> 200 <ListBucketResult>")
		for i := range 1500 {
			fmt.Fprintf(&lines, "<Contents><Key>listed%d</Key></Contents>", i)
		}
		lines.WriteString("</ListBucketResult>")
		for i := range 3000 {
			fmt.Fprintf(&lines, "\n%d DELETE $bucket/o%d -> %s", i+1, i, []string{"204", "204", answer}[i/1000])
		}
		result := judge(t, parseStory(lines.String()))
		if got := fmt.Sprint(result.Sequences[0].Contents, " ", strings.Join(verdictOf(result), "; ")); got != want {
			t.Errorf("%s: got %q, want %q", answer, got, want)
		}
	}
}

func TestEachOfManyErrorsFindsItsOwnCall(t *testing.T) {
	const count = 1000
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "\n%d iam ListRolePolicies RoleName=role-%d -> 403 !AccessDenied Not for role-%[2]d.", i, i)
		fmt.Fprintf(&lines, "\ntf failed acme_role.r[%d] - other | reading role-%[1]d: AccessDenied", i)
	}
	result := judge(t, parseStory("title"+lines.String()))
	if len(result.Sequences) != count {
		t.Fatalf("%d sequences", len(result.Sequences))
	}
	for i, s := range result.Sequences {
		if s.Address != fmt.Sprintf("acme_role.r[%d]", i) || len(s.Steps) != 1 || s.Steps[0].Exchange != i+1 {
			t.Fatalf("%s has the steps %+v", s.Address, s.Steps)
		}
	}
}

func TestManyDetachesAreStepsOfOneDestroy(t *testing.T) {
	const count = 2000
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "\n%d for=aws_iam_role iam DetachRolePolicy RoleName=app&PolicyArn=arn:aws:iam::123456789012:policy/p%[1]d -> $ok", i)
	}
	fmt.Fprintf(&lines, "\n%d for=aws_iam_role iam DeleteRole RoleName=app -> 403 !AccessDenied No.\ntf failed aws_iam_role.app app other", count)
	result := judge(t, parseStory("title"+lines.String()))
	checkConsistent(t, result)
	if s := result.Sequences; len(s) != 1 || len(s[0].Steps) != count+1 {
		t.Errorf("%d sequences, the first with %d steps", len(s), len(s[0].Steps))
	}
}

// What stands for the items past the limit is no object that an address could have.
func TestTheCountedItemsTakeNoAddress(t *testing.T) {
	var lines strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&lines, "\n0 DELETE $bucket/o%d -> 204", i)
	}
	lines.WriteString("\n60 DELETE $bucket/last -> 204\ntf destroyed aws_s3_object.index - at=59.9 seconds=1")
	if s := judge(t, parseStory("title"+lines.String())).Sequences; s[0].Contents != 1001 || len(s) != 2 || len(s[1].Steps) != 0 {
		t.Errorf("%d sequences, the first of %d items", len(s), s[0].Contents)
	}
}

func TestEveryReadOfAnAddressesOwnResourceIsAStep(t *testing.T) {
	if s := judge(t, parseStory("title\n1..300/1 GET $a -> $live\ntf failed $tableA timed-out")).Sequences[0]; len(s.Steps) != 300 {
		t.Errorf("%d steps", len(s.Steps))
	}
}

// Weighing each failure against all others would take time that grows with the square of their number.
func TestAmongVeryManyFailuresNoneTakesAnUnclaimedDelete(t *testing.T) {
	var lines strings.Builder
	lines.WriteString("title\n0 DELETE $app/configmaps/c -> $held\ntf failed helm_release.r r timed-out")
	for i := range 100 {
		fmt.Fprintf(&lines, "\ntf failed acme_thing.t[%d] - other", i)
	}
	if s := judge(t, parseStory(lines.String())).Sequences[0]; len(s.Steps) != 1 || s.Address != "" {
		t.Errorf("%q has %d steps", s.Address, len(s.Steps))
	}
}
