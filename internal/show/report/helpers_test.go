package report_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/fixtures"
	"github.com/deletetrace/deletetrace/fixtures/fake"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/read/ingest"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/internal/show/report"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func capture(scenario string) *fixtures.Capture {
	return must(must(fixtures.Find(scenario)).Capture())
}

// build reports the deletes with findings, or all of them if the options or the lack of findings ask.
func build(source trace.Source, options report.Options) (*verdict.Result, *report.Report) {
	cache := store.NewCache(source, redact.New(redact.Default))
	result := must(analyze.Run(cache))
	options.Sequences = report.Pick(result, "")
	if options.All || options.Sequences == nil {
		options.Sequences = result.Sequences
	}
	return result, must(report.Build(result, cache.Exchange, options))
}

func zipOf(t testing.TB, r *report.Report) []byte {
	path := filepath.Join(t.TempDir(), "report.zip")
	if err := r.Save(path); err != nil {
		t.Fatal(err)
	}
	return must(os.ReadFile(path))
}

func parts(zipped []byte) map[string]string {
	all := map[string]string{}
	for _, file := range must(zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))).File {
		all[file.Name] = string(must(io.ReadAll(must(file.Open()))))
	}
	return all
}

func reopen(zipped []byte) (*verdict.Result, error) {
	for _, source := range ingest.Runs("-", ingest.Options{Stdin: bytes.NewReader(zipped)}) {
		if result, err := analyze.Run(source); !errors.Is(err, ingest.ErrSkipped) {
			return result, err
		}
	}
	return nil, io.EOF
}

func verdicts(sequences []*verdict.Sequence) (lines []string) {
	for _, s := range sequences {
		line := fmt.Sprint(address.Type(s.Address), " ", s.Outcome, " ", len(s.Steps), " ", s.End-s.Start)
		for _, f := range s.Findings {
			line += fmt.Sprint(" ", f.Rule, " ", f.Severity, " ", f.Fault, " ", len(f.Evidence), " ", len(f.Related))
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

// A script is a made-up run against ARM, with one exchange a second.
type script struct{ fixtures.Capture }

func (s *script) add(method, name string, status int, body string) *trace.Exchange {
	start := time.Date(2026, 3, 2, 12, 0, len(s.Exchanges), 0, time.UTC)
	s.Exchanges = append(s.Exchanges, trace.Exchange{
		ID: len(s.Exchanges) + 1, Start: start, End: start.Add(90 * time.Millisecond),
		Request: trace.Request{
			Method: method,
			URL:    "https://management.azure.com/subscriptions/" + fake.AzureSubscription + "/resourceGroups/g/providers/Microsoft.Network/routeTables/" + name + "?api-version=2025-01-01",
		},
		Response: trace.Response{Status: status, Header: trace.Header{{Name: "Content-Type", Value: "application/json"}}, Body: trace.NewBody(body)},
	})
	return &s.Exchanges[len(s.Exchanges)-1]
}

func refusals(count int, message string) *script {
	var s script
	for i := range count {
		s.add("DELETE", fmt.Sprint("table", i), 400, `{"error":{"code":"BadRequest","message":"`+message+`"}}`)
	}
	return &s
}

// polls is a delete that never ends, and whose state flips so that no two reads fold.
func polls(count int) *script {
	var s script
	s.add("DELETE", "table", 200, "")
	for i := range count {
		s.add("GET", "table", 200, `{"properties":{"provisioningState":"`+[]string{"Succeeded", "Updating"}[i%2]+`"}}`)
	}
	return &s
}
