package analyze_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/rules"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

func TestStories(t *testing.T) {
	for _, s := range loadStories(t) {
		t.Run(s.rule+"/"+s.title, func(t *testing.T) {
			t.Parallel() // so that the race detector sees anything that runs share
			result := judge(t, s)
			if wrong := s.check(result); wrong != nil {
				t.Errorf("%s\n--- it says\n%s\n--- it has\n%s", strings.Join(wrong, "\n"), wordsOf(result), strings.Join(factsOf(result), "\n"))
			}
		})
	}
}

func TestEveryRuleHasAFaultyStoryAndAHealthyTwin(t *testing.T) {
	stories := loadStories(t)
	for _, rule := range rules.All {
		for _, faulty := range []bool{true, false} {
			if !slices.ContainsFunc(stories, func(s *story) bool { return s.rule == rule.Name && s.faulty == faulty }) {
				t.Errorf("%s has no story with faulty=%v", rule.Name, faulty)
			}
		}
	}
}

func TestVerdictSurvivesRedactionAndAnyOrderOfArrival(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range loadStories(t) {
		for i, x := range s.exchanges {
			s.exchanges[i] = redact.New(redact.Default).Exchange(x).Trace()
		}
		random.Shuffle(len(s.exchanges), func(i, j int) { s.exchanges[i], s.exchanges[j] = s.exchanges[j], s.exchanges[i] })
		if got := verdictOf(judge(t, s)); !slices.Equal(got, s.want) {
			t.Errorf("%s, %s:\ngot  %q\nwant %q", s.rule, s.title, got, s.want)
		}
	}
}

// Stories spliced at random make traffic that no service sends. The result must still hold together.
func TestSplicedStoriesGiveAConsistentResult(t *testing.T) {
	stories := loadStories(t)
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		mixed := &story{run: stories[random.IntN(len(stories))].run}
		for range 1 + random.IntN(4) {
			s := stories[random.IntN(len(stories))]
			mixed.run.Terraform = append(slices.Clone(mixed.run.Terraform), s.run.Terraform...)
			shift := time.Duration(random.IntN(40)) * time.Second
			for _, x := range s.exchanges {
				if random.IntN(5) > 0 {
					moved := *x
					moved.ID, moved.Start, moved.End = len(mixed.exchanges)+1, x.Start.Add(shift), x.End.Add(shift)
					moved.Uncertain = random.IntN(20) == 0
					mixed.exchanges = append(mixed.exchanges, &moved)
				}
			}
		}
		checkConsistent(t, judge(t, mixed))
	}
}

func checkConsistent(t *testing.T, result *verdict.Result) {
	for _, s := range result.Sequences {
		if !slices.IsSortedFunc(s.Steps, func(a, b verdict.Step) int { return a.Exchange - b.Exchange }) || s.End < s.Start {
			t.Fatalf("%s runs backwards: %+v", s.Short, s)
		}
		for _, f := range s.Findings {
			if f.Summary == "" || f.Actions == nil || f.Severity == verdict.NoSeverity || len(f.Evidence) == 0 && len(s.Steps) > 0 && f.Severity > verdict.Info && s.Client.Failed == "" {
				t.Fatalf("incomplete finding: %+v", f)
			}
			for _, n := range f.Evidence {
				if f.Severity == verdict.Error && result.Calls[n-1].Uncertain && (s.Client.Failed == "" || f.Fault == verdict.Service) {
					t.Fatalf("an error rests on an uncertain pair: %+v", f)
				}
			}
		}
	}
}

func TestALaterRecordReplacesAnUnansweredOne(t *testing.T) {
	s := parseStory("title\n0 DELETE ~subnets/a -> unanswered\n0 DELETE ~subnets/a -> 200")
	s.exchanges[1].ID = s.exchanges[0].ID
	analyzer := analyze.New()
	analyzer.Add(s.exchanges[0])
	if result := analyzer.Result(trace.Run{Live: true}); !result.Sequences[0].InProgress || result.Sequences[0].Findings != nil {
		t.Errorf("while waiting: %+v", result.Sequences[0])
	}
	analyzer.Add(s.exchanges[1])
	result := analyzer.Result(trace.Run{})
	if got := verdictOf(result); len(result.Calls) != 1 || !slices.Equal(got, []string{"a unverified"}) {
		t.Errorf("%d calls, verdict %q", len(result.Calls), got)
	}
}

func TestFindingsQuoteNoCredential(t *testing.T) {
	s := parseStory("title\n0 DELETE ~subnets/a -> 400 !BadRequest Cannot reach https://a.blob.core.windows.net/c?sig=CANARY1 as CANARYtoken2CANARYtoken2")
	s.exchanges[0].Request.Header = trace.Header{{Name: "Authorization", Value: "Bearer CANARYtoken2CANARYtoken2"}}
	if summary := judge(t, s).Sequences[0].Findings[0].Summary; strings.Contains(summary, "CANARY") || !strings.Contains(summary, "Cannot reach") {
		t.Errorf("summary: %s", summary)
	}
}

func TestVersionsComeFromUserAgents(t *testing.T) {
	s := parseStory("title\n0 DELETE ~subnets/a -> 200")
	s.exchanges[0].Request.Header = trace.Header{{Name: "User-Agent", Value: "Go-http-client/1.1 Terraform/1.11.5 terraform-provider-azurerm/4.74.0 pid-1"}}
	s.run.Versions = []trace.Version{{Name: "OpenTofu", Version: "1.11.5"}}
	want := []trace.Version{{Name: "OpenTofu", Version: "1.11.5"}, {Name: "terraform-provider-azurerm", Version: "4.74.0"}}
	if got := judge(t, s).Versions; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARetryJoinsItsRefusalWhenTheIDIsACredential(t *testing.T) {
	const request = " iam DeleteAccessKey UserName=bot&AccessKeyId=AKIAIOSFODNN7EXAMPLE -> "
	result := judge(t, parseStory("title\n0"+request+"400 !Throttling Rate exceeded\n1"+request+"200 <DeleteAccessKeyResponse/>"))
	if s := result.Sequences; len(s) != 1 || s[0].Outcome != verdict.Unverified || strings.Contains(s[0].Resource+s[0].Short, "AKIAIOSF") {
		t.Errorf("got %q", verdictOf(result))
	}
}

// The calls and the client's lines of a few stories, in any order, make runs that no client makes. None may
// crash the analysis, or hide a failed destroy.
func TestShuffledStoriesGiveAConsistentResult(t *testing.T) {
	stories := loadStories(t)
	random := rand.New(rand.NewPCG(7, 8))
	for range 3000 {
		mixed, first := new(story), random.IntN(len(stories))
		for range 1 + random.IntN(3) {
			s := stories[(first+random.IntN(40))%len(stories)] // neighbours are about the same resources
			events := slices.Concat(mixed.run.Terraform, s.run.Terraform)
			mixed.run, mixed.run.Terraform, mixed.run.Live = s.run, events, false
			for _, x := range s.exchanges[:min(len(s.exchanges), 6)] {
				moved := *x
				moved.ID, moved.Start = len(mixed.exchanges)+1, storyStart.Add(time.Duration(random.IntN(20))*20*time.Second)
				moved.End, moved.Probe = moved.Start.Add(time.Second), x.Probe || x.Request.Method == http.MethodGet && random.IntN(8) == 0
				mixed.exchanges = append(mixed.exchanges, &moved)
			}
		}
		if events := mixed.run.Terraform; random.IntN(2) == 0 {
			random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		}
		result := judge(t, mixed)
		checkConsistent(t, result)
		for _, e := range mixed.run.Terraform {
			isError := func(s *verdict.Sequence) bool { return s.Address == e.Address && s.Severity() == verdict.Error }
			if e.Kind == trace.DestroyFailed && !slices.ContainsFunc(result.Sequences, isError) {
				t.Fatalf("%+v has no error in %q", e, verdictOf(result))
			}
		}
	}
}
