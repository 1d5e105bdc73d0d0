package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/fixtures"
	"github.com/deletetrace/deletetrace/fixtures/fake"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/internal/show/report"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

func requireNone(t *testing.T, zipped []byte, secrets ...string) {
	t.Helper()
	for name, text := range parts(zipped) {
		text = strings.ToLower(text)
		for _, secret := range secrets {
			if at := strings.Index(text, strings.ToLower(secret)); at >= 0 {
				t.Errorf("%s holds %s: %s", name, secret, text[max(at-80, 0):min(at+60, len(text))])
			}
		}
	}
}

func TestEveryScenarioIsSafeAndKeepsItsVerdict(t *testing.T) {
	for _, scenario := range fixtures.Scenarios() {
		source := must(scenario.Capture())
		for _, all := range []bool{false, true} {
			t.Run(fmt.Sprint(scenario.Name, "/all=", all), func(t *testing.T) {
				before, r := build(source, report.Options{All: all})
				zipped := zipOf(t, r)
				requireNone(t, zipped, append(fake.Identities(), fake.Canary)...)
				if whole := must(report.Whole(source, report.Options{All: true})); all {
					requireNone(t, zipOf(t, whole), append(fake.Identities(), fake.Canary)...)
					if got := verdicts(must(reopen(zipOf(t, whole))).Sequences); !slices.Equal(got, verdicts(before.Sequences)) {
						t.Errorf("made in one pass, the verdict is\n%q", got)
					}
				}
				if strings.Contains(r.Describe(), "Warning") || len(zipped) > 200_000 {
					t.Errorf("%d bytes, with the warning %q", len(zipped), r.Describe())
				}

				after := must(reopen(zipped))
				want, got := report.Pick(before, ""), report.Pick(after, "")
				if all || want == nil {
					want, got = before.Sequences, after.Sequences
				}
				if !slices.Equal(verdicts(got), verdicts(want)) {
					t.Errorf("the zip's verdict is\n%q, want\n%q", verdicts(got), verdicts(want))
				}
				if whole := len(after.Calls) == len(before.Calls); whole != all {
					t.Errorf("the zip holds %d of %d exchanges", len(after.Calls), len(before.Calls))
				}
			})
		}
	}
}

func TestOtherTrafficStaysOut(t *testing.T) {
	_, r := build(capture("ghost-200"), report.Options{})
	requireNone(t, zipOf(t, r), "tier-", "tier[", "login.microsoftonline.com")
}

func TestKeepIDsKeepsNoCredential(t *testing.T) {
	_, r := build(capture("ghost-200"), report.Options{KeepIDs: true, All: true})
	zipped := zipOf(t, r)
	requireNone(t, zipped, fake.Canary)
	if !strings.Contains(parts(zipped)["report.md"], fake.AzureSubscription) {
		t.Error("the subscription id is gone")
	}
}

func TestSecretsUnderRandomNamesInRandomPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	word := func() string {
		letters := make([]byte, 7+random.IntN(6))
		for i := range letters {
			letters[i] = byte('a' + random.IntN(26))
		}
		return string(letters) + "q" // A name that ends as an identifier's does is kept by design.
	}
	plant := func(e *trace.Exchange) {
		name, secret := word(), word()+fake.Canary+word()
		header, body := &e.Request.Header, &e.Request.Body
		if random.IntN(2) == 0 {
			header, body = &e.Response.Header, &e.Response.Body
		}
		switch place, text := random.IntN(4), body.Text; {
		case place == 0:
			*header = append(slices.Clip(*header), trace.Field{Name: "X-" + name, Value: secret})
		case place == 1 && strings.Contains(e.Request.URL, "?"):
			e.Request.URL += "&" + name + "=" + secret
		case strings.HasPrefix(text, `{"`):
			*body = trace.NewBody(fmt.Sprintf(`{%q:[{%q:%q}],`, word(), name, secret) + text[1:])
		case strings.HasPrefix(text, "Action="):
			*body = trace.NewBody(text + "&" + name + "=" + secret)
		case strings.Contains(text, "</"):
			end := strings.LastIndex(text, "</")
			*body = trace.NewBody(text[:end] + fmt.Sprintf("<%s>%s</%[1]s>", name, secret) + text[end:])
		}
	}
	for _, scenario := range fixtures.Scenarios() {
		source := must(scenario.Capture())
		for range 4 * len(source.Exchanges) {
			plant(&source.Exchanges[random.IntN(len(source.Exchanges))])
		}
		_, r := build(source, report.Options{All: true})
		requireNone(t, zipOf(t, r), fake.Canary)
	}
}

func TestAnIDLabelledOutsideTheExtractIsReplacedInside(t *testing.T) {
	s := refusals(1, "Refused for "+fake.AzurePrincipal)
	s.add("GET", "other", 200, `{"identity":{"principalId":"`+fake.AzurePrincipal+`"}}`)
	_, r := build(s, report.Options{})
	requireNone(t, zipOf(t, r), fake.AzurePrincipal)
}

func TestAVerdictThatCitesTooLittleWidensTheReport(t *testing.T) {
	cache := store.NewCache(polls(60), redact.New(redact.Default))
	result := must(analyze.Run(cache))
	sequence := result.Sequences[0]
	sequence.Steps, sequence.Findings[0].Evidence, sequence.Findings[0].Offending = sequence.Steps[:1], nil, 0
	r := must(report.Build(result, cache.Exchange, report.Options{Sequences: result.Sequences}))
	if r.Contents() != "1 delete, 61 exchanges" || !strings.Contains(r.Describe(), "the whole run") {
		t.Errorf("got %q with the warning %q", r.Contents(), r.Describe())
	}

	sequence.Outcome = verdict.Gone
	r = must(report.Build(result, cache.Exchange, report.Options{Sequences: result.Sequences}))
	if r.Contents() != "1 delete, 4 exchanges" || !strings.Contains(r.Describe(), "differs") {
		t.Errorf("with a verdict that nothing gives: %q with the warning %q", r.Contents(), r.Describe())
	}
}

func TestPick(t *testing.T) {
	result := must(analyze.Run(refusals(12, "No.")))
	for text, want := range map[string]int{"": 12, "TABLE1": 3, "routeTables/table1": 1, "subnet": 0} {
		if got := len(report.Pick(result, text)); got != want {
			t.Errorf("%q picks %d, want %d", text, got, want)
		}
	}
	if _, err := report.Build(result, nil, report.Options{}); !errors.Is(err, report.ErrNothing) {
		t.Errorf("with no sequences: %v", err)
	}
}

func TestFindingsNumberExchangesAsTheHARDoes(t *testing.T) {
	_, r := build(capture("ghost-200"), report.Options{})
	all := parts(zipOf(t, r))
	var findings struct {
		Runs []struct {
			Sequences []struct {
				Steps []struct{ Exchange, Status int }
			}
		}
	}
	var har struct {
		Log struct {
			Entries []struct{ Response struct{ Status int } }
		}
	}
	if err := errors.Join(json.Unmarshal([]byte(all["findings.json"]), &findings), json.Unmarshal([]byte(all["traffic.har"]), &har)); err != nil {
		t.Fatal(err)
	}
	steps := findings.Runs[0].Sequences[0].Steps
	if len(steps) < 100 {
		t.Fatalf("only %d steps", len(steps))
	}
	for _, step := range steps {
		if got := har.Log.Entries[step.Exchange-1].Response.Status; got != step.Status {
			t.Errorf("exchange %d has status %d in the HAR and %d in the findings", step.Exchange, got, step.Status)
		}
	}
}

func TestSaveNeverReplacesAndLeavesNothingBehind(t *testing.T) {
	_, r := build(refusals(1, "No."), report.Options{})
	t.Chdir(t.TempDir())
	now := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	taken := report.FreePath(now)
	if err := os.WriteFile(taken, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{taken, "report.txt", filepath.Join("missing", "report.md")} {
		if r.Save(path) == nil {
			t.Errorf("saved %s", path)
		}
	}
	if left := must(os.ReadDir(".")); len(left) != 1 || string(must(os.ReadFile(taken))) != "mine" {
		t.Errorf("the folder holds %v", left)
	}
	if got := report.FreePath(now); got != "deletetrace-report-20260302-120000-2.zip" {
		t.Errorf("the next name is %s", got)
	}
}

func TestDamagedZipGivesAnErrorOrTheSameVerdict(t *testing.T) {
	_, r := build(capture("gateway-race"), report.Options{})
	zipped := zipOf(t, r)
	want := verdicts(must(reopen(zipped)).Sequences)
	random := rand.New(rand.NewPCG(8, 8))
	refused := 0
	for i := range 900 {
		damaged := bytes.Clone(zipped)
		switch i % 3 {
		case 0:
			damaged = damaged[:random.IntN(len(damaged))]
		case 1:
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		case 2: // in the index
			damaged[len(damaged)-1-random.IntN(300)] = byte(random.IntN(256))
		}
		switch result, err := reopen(damaged); {
		case err != nil && strings.Contains(err.Error(), "; "):
			refused++
		case err != nil:
			t.Fatalf("damage %d: %q does not say what to do", i, err)
		case !slices.Equal(verdicts(result.Sequences), want):
			t.Fatalf("damage %d changed the verdict to %q", i, verdicts(result.Sequences))
		}
	}
	if refused < 300 {
		t.Errorf("only %d were refused, though 300 were cut", refused)
	}
}

// Every later version must open this file. Never write it again.
func TestReportOfFormat1Opens(t *testing.T) {
	result := must(reopen(must(os.ReadFile("testdata/format-1.zip"))))
	picked := report.Pick(result, "")
	if len(picked) != 1 || picked[0].Address != "aws_internet_gateway.igw" || picked[0].Findings[0].Rule != "delete-order-race" {
		t.Errorf("got %q", verdicts(picked))
	}
}

func BenchmarkReport(b *testing.B) {
	for name, source := range map[string]*script{
		"5000 polls": polls(5000), "50000 polls": polls(50000),
		"2000 deletes": refusals(2000, "No."), "20000 deletes": refusals(20000, "No."),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, r := build(source, report.Options{})
				zipOf(b, r)
			}
		})
	}
}
