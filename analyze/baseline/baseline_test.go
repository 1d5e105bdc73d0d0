package baseline_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/render"
	"github.com/deletetrace/deletetrace/trace"
)

var ids int

// run makes a result of destroys such as "vpc.main error:blocked" or "vpc". A name without a dot is a kind
// with no address, and "a/" before it is a unit. No two ids are alike, and each destroy follows the last.
func run(destroys ...string) *verdict.Result {
	result := &verdict.Result{Calls: []verdict.Call{{Label: &verdict.Label{}}}}
	for i, destroy := range destroys {
		words := strings.Fields(destroy)
		ids++
		s := &verdict.Sequence{
			Key: words[0], Resource: fmt.Sprint("id-", ids), Outcome: verdict.Gone, Target: &verdict.Resource{}, Steps: []verdict.Step{{Exchange: 1}},
			Start: time.Duration(i) * time.Minute, End: time.Duration(i)*time.Minute + time.Second,
		}
		name := words[0]
		if unit, rest, found := strings.Cut(name, "/"); found {
			s.Client.Unit, name = unit, rest
		}
		s.Target.Kind, _, _ = strings.Cut(name, ".")
		if s.Target.Kind != name {
			s.Address = name
		}
		for _, word := range words[1:] {
			severity, rule, isFinding := strings.Cut(word, ":")
			switch {
			case isFinding:
				f := verdict.Finding{Rule: rule, Severity: map[string]verdict.Severity{"info": verdict.Info, "warning": verdict.Warning, "error": verdict.Error}[severity]}
				s.Findings = append(s.Findings, f)
				if f.Severity == verdict.Error {
					s.Outcome = verdict.Failed
				}
			case word == "no-traffic":
				s.Steps, s.Outcome = nil, verdict.Unverified
			case word == "client-failed":
				s.Client.Failed = trace.OtherError
			default:
				s.Outcome = verdict.Outcome(word)
			}
		}
		result.Sequences = append(result.Sequences, s)
	}
	return result
}

func saved(t *testing.T, results ...*verdict.Result) *baseline.Baseline {
	var runs []render.Run
	for _, result := range results {
		runs = append(runs, render.Run{Result: result})
	}
	var text bytes.Buffer
	if err := render.JSON(&text, runs); err != nil {
		t.Fatal(err)
	}
	b, err := baseline.Read(&text)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func describe(c *baseline.Comparison, result *verdict.Result) string {
	var words []string
	for _, s := range result.Sequences {
		for _, f := range s.Findings {
			words = append(words, string(c.Status(s, f)))
		}
	}
	for i, findings := range [][]baseline.Finding{c.Recurred, c.Fixed, c.Unsettled} {
		for range findings {
			words = append(words, []string{"recurred", "fixed", "unsettled"}[i])
		}
	}
	return strings.Join(words, " ")
}

func TestCompare(t *testing.T) {
	for _, c := range []struct{ before, now, want string }{
		{"vpc.a error:x", "vpc.a error:x", "known recurred"},
		{"vpc.a error:x", "vpc.a warning:x", "known recurred"},
		{"vpc.a warning:x", "vpc.a error:x", "worse recurred"},
		{"vpc.a info:x", "vpc.a warning:x", "worse"},
		{"vpc.a error:x gone", "vpc.a error:x", "worse recurred"},
		{"vpc.a error:x", "vpc.a error:y", "new unsettled"},
		{"vpc.a error:x", "vpc.a,vpc.b error:x", "new fixed"},
		{"one/vpc.a error:x", "two/vpc.a error:x", "new unsettled"},

		{"vpc error:x", "vpc error:x", "known recurred"},
		{"vpc error:x", "subnet error:x", "new unsettled"},
		{"vpc error:x", "vpc error:x,vpc error:x", "known new recurred"},
		{"vpc warning:x,vpc error:x", "vpc warning:x,vpc error:x", "known known recurred recurred"},
		{"vpc.a error:x", "vpc error:x", "known recurred"},
		{"vpc error:x", "vpc.a error:x", "known recurred"},

		{"vpc.a error:x", "vpc.a", "fixed"},
		{"vpc.a error:x", "vpc.a info:x", "known fixed"},
		{"vpc.a error:x", "vpc.b", "unsettled"},
		{"vpc.a error:x", "vpc.a unfinished", "unsettled"},
		{"vpc.a error:x", "vpc.a client-failed", "unsettled"},
		{"vpc error:x", "vpc", "fixed"},
		{"vpc error:x,vpc", "vpc", "unsettled"},
		{"vpc.a warning:x", "vpc.a no-traffic", "unsettled"},
		{"vpc.a error:x client-failed", "vpc.a no-traffic", "fixed"},
		{"vpc.a error:x still-exists", "vpc.a unverified", "unsettled"},
		{"vpc.a error:x still-exists", "vpc.a", "fixed"},
	} {
		before, now := run(strings.Split(c.before, ",")...), run(strings.Split(c.now, ",")...)
		for source, b := range map[string]*baseline.Baseline{"a run": baseline.Of(before), "saved JSON": saved(t, before)} {
			if got := describe(b.Compare(now), now); got != c.want {
				t.Errorf("%q, then %q, from %s: got %q, want %q", c.before, c.now, source, got, c.want)
			}
		}
	}
}

func TestAnyRunOfABaselineMakesAFindingKnown(t *testing.T) {
	now := run("vpc.a error:x", "vpc.b")
	b := saved(t, run("vpc.a error:x", "vpc.b error:y"), run("vpc.a warning:x", "vpc.b error:y"))
	if got := describe(b.Compare(now), now); got != "known recurred fixed" {
		t.Errorf("got %q", got)
	}
}

func TestAnErrorThatNamesNothingIsKnownByItsWords(t *testing.T) {
	nameless := func(summary string) *verdict.Result {
		return &verdict.Result{Sequences: []*verdict.Sequence{{Outcome: verdict.Failed, Findings: []verdict.Finding{{Rule: "x", Severity: verdict.Error, Summary: summary}}}}}
	}
	for summary, want := range map[string]string{"Throttled.": "known recurred", "Denied.": "new unsettled"} {
		if now := nameless(summary); describe(saved(t, nameless("Throttled.")).Compare(now), now) != want {
			t.Errorf("%q is not %s", summary, want)
		}
	}
}

func TestARunHasNothingNewAgainstItself(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for range 500 {
		var destroys []string
		for range 1 + random.IntN(8) {
			destroys = append(destroys, pick("vpc", "subnet", "vpc.a", "vpc.b", "u/vpc.a")+pick("", " error:x", " warning:x", " info:x", " error:x warning:y")+pick("", " gone", " blocked"))
		}
		if got := describe(saved(t, run(destroys...)).Compare(run(destroys...)), &verdict.Result{}); strings.Contains(got, "fixed") || strings.Contains(got, "unsettled") {
			t.Fatalf("%q: %s", destroys, got)
		}
		now := run(destroys...)
		if got := describe(saved(t, run(destroys...)).Compare(now), now); strings.Contains(got, "new") || strings.Contains(got, "worse") {
			t.Fatalf("%q: %s", destroys, got)
		}
	}
}

func TestRead(t *testing.T) {
	// The first release wrote no key and no kind. A formatter has sorted the members.
	const old = `{"errors":[],"runs":[{"sequences":[{"address":"vpc.a","findings":[{"rule":"x","severity":"error"}],"outcome":"failed"}]}],"version":1}`
	b, err := baseline.Read(strings.NewReader(old))
	if now := run("vpc.a error:x"); err != nil || describe(b.Compare(now), now) != "known recurred" {
		t.Errorf("the old format gave %v", err)
	}
	for _, other := range []string{"", "Error: deleting", `{"log":{}}`, `{"version":2,"interactions":[]}`, `{"version":"1"}`, `[]`, `{"version":1}`} {
		if _, err := baseline.Read(strings.NewReader(other)); !errors.Is(err, baseline.ErrNotSaved) {
			t.Errorf("%q gave %v", other, err)
		}
	}
	for _, broken := range []string{old[:60], `{"version":1,"runs":[]}`, strings.Replace(old, `:"error"`, `:"fatal"`, 1)} {
		if _, err := baseline.Read(strings.NewReader(broken)); err == nil || errors.Is(err, baseline.ErrNotSaved) {
			t.Errorf("%q gave %v", broken, err)
		}
	}
}

func TestRecurring(t *testing.T) {
	version := func(result *verdict.Result, provider string) *verdict.Result {
		result.Versions = []trace.Version{{Name: "provider", Version: provider}, {Name: "client", Version: "1"}}
		return result
	}
	recurring := baseline.Recurring([]*verdict.Result{
		version(run("log.a", "eip.a", "gateway.a", "once.a error:z"), "1.0"),
		version(run("log.a warning:y", "gateway.a error:x", "eip.a"), "2.0"),
		version(run("log.a", "eip.a", "gateway.a"), "1.1"),
		version(run("log.a"), "2.0"),
	})
	var got []string
	for _, r := range recurring {
		got = append(got, fmt.Sprint(r.Title, r.Rules, r.Failed, r.Warned, r.Tried(), r.Versions, r.Order))
	}
	want := "gateway.a[x] [1] [] 3 [{provider [2.0] [1.0 1.1]}] [{eip.a false}]\nlog.a[y] [] [1] 4 [] []"
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}
