package analyze_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/read/ingest"
	"github.com/deletetrace/deletetrace/internal/show/report"
	"github.com/deletetrace/deletetrace/trace"
)

// In these stories, all that is the customer's is called acme or CANARY.
func TestReportsOfGoogleStoriesKeepTheVerdictAndNoName(t *testing.T) {
	for _, s := range loadStories(t) {
		if s.rule != "google" {
			continue
		}
		t.Run(s.title, func(t *testing.T) {
			reported := throughReport(t, s)
			var kept strings.Builder
			for _, x := range reported.exchanges {
				fmt.Fprintln(&kept, x.Request.URL, x.Request.Body.Text, x.Response.Body.Text)
			}
			fmt.Fprint(&kept, reported.run.Terraform)
			for _, private := range []string{"acme", "914427310058", "CANARY"} {
				if strings.Contains(kept.String(), private) {
					t.Errorf("the report holds %q:\n%s", private, &kept)
				}
			}
			if got, want := namelessVerdict(judge(t, reported)), namelessVerdict(judge(t, s)); got != want {
				t.Errorf("the report's verdict is:\n%s\nwant:\n%s\n%s", got, want, &kept)
			}
		})
	}
}

// throughReport returns what a public report keeps of a story.
func throughReport(t *testing.T, s *story) *story {
	built, err := report.Whole(s, report.Options{All: true})
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "report.zip")
	if err := built.Save(file); err != nil {
		t.Fatal(err)
	}
	kept := new(story)
	for _, source := range ingest.Runs(file, ingest.Options{}) {
		kept.run, err = source.Scan(func(x *trace.Exchange) { kept.exchanges = append(kept.exchanges, x) })
		if err != nil {
			t.Fatal(err)
		}
	}
	return kept
}

func namelessVerdict(result *verdict.Result) string {
	lines := verdictOf(result)
	for i, line := range lines {
		_, lines[i], _ = strings.Cut(line, " ")
	}
	return strings.Join(lines, "\n")
}
