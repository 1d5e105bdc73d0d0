package render

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr,omitempty"`
	Cases    []junitCase `xml:"testcase"`
	Notes    string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds string        `xml:"time,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each run and a test for each destroy, which fails if fails says so of its severity.
// A destroy that failed never passes: if it is known, or nothing is to fail, it is skipped.
func JUnit(w io.Writer, runs []Run, fails func(verdict.Severity) bool) error {
	var document struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, run := range runs {
		suite := junitSuite{Name: run.Source}
		if run.Err != nil {
			suite.Errors = 1
			suite.Cases = []junitCase{{Name: "read", Class: run.Source, Error: &junitProblem{Message: run.Err.Error()}}}
		} else {
			suite.add(run, fails)
		}
		suite.Tests = len(suite.Cases)
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, printable.EscapeXML(string(text)))
	return err
}

func (suite *junitSuite) add(run Run, fails func(verdict.Severity) bool) {
	suite.Notes = strings.Join(run.notes(), "\n")
	for _, s := range run.Result.Sequences {
		test := junitCase{
			Name:    verdict.InUnit(s.Client.Unit, cmp.Or(s.Title(), timeline.Title(s))),
			Class:   strings.Trim(string(s.API.Cloud)+"."+s.API.Service, "."),
			Seconds: fmt.Sprintf("%.3f", (s.End - s.Start).Seconds()),
		}
		problem, withoutBaseline := newJUnitProblem(run, s), Run{}.severityOf(s)
		switch {
		case fails(run.severityOf(s)):
			suite.Failures++
			test.Failure = problem
		case fails(withoutBaseline) || withoutBaseline == verdict.Error:
			suite.Skipped++
			test.Skipped, test.Output = &junitProblem{Message: problem.Message}, problem.Text
		default:
			test.Output = problem.Text
		}
		suite.Cases = append(suite.Cases, test)
	}
	for _, left := range run.Result.Left {
		if left.Why == verdict.NotAttempted {
			suite.Skipped++
			suite.Cases = append(suite.Cases, junitCase{
				Name:    verdict.InUnit(left.Unit, cmp.Or(left.Address, left.Resource)),
				Class:   string(left.Why),
				Skipped: &junitProblem{Message: "not attempted"},
			})
		}
	}
}

// newJUnitProblem tells all of a destroy's findings, under the worst that the baseline does not know.
func newJUnitProblem(run Run, s *verdict.Sequence) *junitProblem {
	if len(s.Findings) == 0 {
		return &junitProblem{Message: cmp.Or(s.Client.Error, timeline.Outcome(s))}
	}
	var details []string
	for _, f := range s.Findings {
		details = append(details, detail(s, f))
	}
	isNew := func(f verdict.Finding) bool { return run.Baseline.Status(s, f) != baseline.Known }
	f := s.Findings[max(slices.IndexFunc(s.Findings, isNew), 0)]
	return &junitProblem{Message: statusPrefix(run, s, f) + f.Summary, Type: f.Rule, Text: strings.Join(details, "\n\n")}
}

func statusPrefix(run Run, s *verdict.Sequence, f verdict.Finding) string {
	if status := run.Baseline.Status(s, f); status != "" {
		return string(status) + ": "
	}
	return ""
}

// notes returns the run's notes, and a sentence for each fixed finding.
func (r Run) notes() []string {
	sentences := slices.Clone(r.Result.Notes)
	if r.Baseline != nil {
		for _, f := range r.Baseline.Fixed {
			sentences = append(sentences, "Fixed since the baseline: "+f.Rule+" on "+f.Title()+".")
		}
	}
	return sentences
}

func detail(s *verdict.Sequence, f verdict.Finding) string {
	lines := []string{f.Summary}
	if s.Resource != "" {
		lines = append(lines, "Resource: "+s.Resource)
	}
	lines = append(lines, "Fault: "+timeline.Fault(s, f))
	if f.Clause.Text != "" {
		lines = append(lines, strings.TrimSpace("Spec: "+f.Clause.Text+" "+f.Clause.URL))
	}
	if len(f.Actions) > 0 {
		lines = append(lines, strings.Split("Next: "+advice.Text(f.Actions), "\n")...)
	}
	for i := range lines {
		lines[i] = oneLine(lines[i])
	}
	return strings.Join(lines, "\n")
}

// GitHub writes a workflow annotation for each finding, and for each input that could not be read.
// Each is one line, whatever the recorded text holds.
func GitHub(w io.Writer, runs []Run, verbose bool) error {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	annotate := func(level, title, text string) {
		fmt.Fprintln(out, "::"+level+" title="+property.Replace(oneLine(title))+"::"+message.Replace(text))
	}
	for _, run := range runs {
		if run.Err != nil {
			annotate("error", run.Source, oneLine(run.Err.Error()))
			continue
		}
		for _, s := range timeline.WorstFirst(run.Result.Sequences) {
			for _, f := range s.Findings {
				level := [...]string{"", "notice", "warning", "error"}[f.Severity]
				if run.Baseline.Status(s, f) == baseline.Known {
					level = "notice"
				}
				if f.Severity > verdict.Info || verbose {
					annotate(level, statusPrefix(run, s, f)+timeline.Title(s)+": "+f.Rule, detail(s, f))
				}
			}
		}
		for _, note := range run.notes() {
			annotate("notice", run.Source, oneLine(note))
		}
	}
	recurrences, sources := recurring(runs)
	for _, r := range recurrences {
		sentences := append([]string{frequency(r, sources) + "."}, differences(r)...)
		annotate("notice", "Across runs", oneLine(strings.Join(sentences, " ")))
	}
	return out.Flush()
}
