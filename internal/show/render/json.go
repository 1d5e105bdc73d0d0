package render

import (
	"bufio"
	"cmp"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

type jsonDocument struct {
	Version   int              `json:"version"`
	Runs      []jsonRun        `json:"runs"`
	Recurring []jsonRecurrence `json:"recurring,omitempty"`
	// Errors holds the inputs that could not be read, which must not look like healthy runs.
	Errors []jsonError `json:"errors,omitempty"`
}

type jsonError struct {
	Source string `json:"source"`
	Error  string `json:"error"`
}

type jsonRun struct {
	Source      string          `json:"source"`
	Format      string          `json:"format"`
	Began       time.Time       `json:"began,omitzero"`
	Live        bool            `json:"live,omitzero"`
	Exchanges   int             `json:"exchanges"`
	Notes       []string        `json:"notes"`
	Versions    []trace.Version `json:"versions"`
	Sequences   jsonSequences   `json:"sequences"`
	Left        []jsonLeft      `json:"left"`
	SlowestPath []string        `json:"slowestPath"`
	// Fixed is there, if empty, whenever there is a baseline.
	Fixed []jsonFixed `json:"fixed,omitzero"`
}

type jsonFixed struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Unit     string `json:"unit,omitempty"`
	Address  string `json:"address"`
	Resource string `json:"resource"`
}

type jsonRecurrence struct {
	Key         string   `json:"key"`
	Rules       []string `json:"rules"`
	Tried       int      `json:"tried"`
	Failed      []int    `json:"failed"`
	Warned      []int    `json:"warned"`
	Differences []string `json:"differences"`
}

type jsonLeft struct {
	Unit     string      `json:"unit,omitempty"`
	Address  string      `json:"address"`
	Resource string      `json:"resource"`
	Why      verdict.Why `json:"why"`
	Reason   string      `json:"reason,omitempty"`
}

type jsonSequence struct {
	Key              string          `json:"key"`
	Cloud            cloud.Name      `json:"cloud"`
	Service          string          `json:"service,omitempty"`
	APIVersion       string          `json:"apiVersion,omitempty"`
	Region           string          `json:"region,omitempty"`
	Resource         string          `json:"resource"`
	Kind             string          `json:"kind,omitempty"`
	Unit             string          `json:"unit,omitempty"`
	Address          string          `json:"address"`
	Deposed          bool            `json:"deposed,omitzero"`
	Replaced         bool            `json:"replaced,omitzero"`
	Contents         int             `json:"contents,omitzero"`
	ClientFailed     bool            `json:"clientFailed,omitzero"`
	ClientError      string          `json:"clientError,omitempty"`
	Outcome          verdict.Outcome `json:"outcome"`
	InProgress       bool            `json:"inProgress,omitzero"`
	ProbeWouldSettle bool            `json:"probeWouldSettle,omitzero"`
	Seconds          float64         `json:"seconds"`
	Steps            []jsonStep      `json:"steps"`
	Findings         []jsonFinding   `json:"findings"`
}

type jsonStep struct {
	Exchange  int          `json:"exchange"`
	Role      verdict.Role `json:"role"`
	Operation string       `json:"operation"`
	Status    int16        `json:"status"`
	Detail    string       `json:"detail,omitempty"`
	Probe     bool         `json:"probe"`
}

type jsonFinding struct {
	Rule     string          `json:"rule"`
	Severity string          `json:"severity"`
	Fault    verdict.Fault   `json:"fault"`
	Baseline baseline.Status `json:"baseline,omitempty"`
	Summary  string          `json:"summary"`
	Advice   string          `json:"advice"`
	Actions  []jsonAction    `json:"actions"`
	Cause    string          `json:"cause,omitempty"`
	Clause   string          `json:"clause"`
	Source   string          `json:"source"`
	Inferred bool            `json:"inferred"`
	Evidence []int           `json:"evidence"`
	Related  []string        `json:"related"`
}

type jsonAction struct {
	Kind     advice.Kind `json:"kind"`
	Text     string      `json:"text"`
	Command  string      `json:"command"`
	Code     string      `json:"code,omitempty"`
	Destroys bool        `json:"destroys"`
}

// JSON writes the runs as one document.
func JSON(w io.Writer, runs []Run) error {
	document := jsonDocument{Version: 1}
	for _, run := range runs {
		if run.Err != nil {
			document.Errors = append(document.Errors, jsonError{run.Source, run.Err.Error()})
			continue
		}
		result := run.Result
		out := jsonRun{
			Source: run.Source, Format: result.Run.Format, Began: result.Began, Live: result.Run.Live,
			Exchanges: len(result.Calls), Notes: result.Notes, Versions: result.Versions,
			Sequences: jsonSequences(run),
		}
		for _, left := range result.Left {
			out.Left = append(out.Left, jsonLeft{left.Unit, left.Address, left.Resource, left.Why, left.Reason})
		}
		for _, s := range result.SlowestPath {
			out.SlowestPath = append(out.SlowestPath, cmp.Or(s.Address, s.Resource))
		}
		if run.Baseline != nil {
			out.Fixed = []jsonFixed{}
			for _, f := range run.Baseline.Fixed {
				out.Fixed = append(out.Fixed, jsonFixed{f.Rule, f.Severity.String(), f.Client.Unit, f.Address, f.Resource})
			}
		}
		document.Runs = append(document.Runs, out)
	}
	recurrences, _ := recurring(runs)
	for _, r := range recurrences {
		document.Recurring = append(document.Recurring, jsonRecurrence{r.Key, r.Rules, r.Tried(), r.Failed, r.Warned, differences(r)})
	}
	out := bufio.NewWriterSize(w, 64<<10)
	encoder := jsontext.NewEncoder(printable.EscapeWriter{Writer: out},
		jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return cmp.Or(json.MarshalEncode(encoder, document), out.Flush())
}

// jsonSequences converts a run's sequences one at a time, so that a large run is not held twice.
type jsonSequences Run

// MarshalJSONTo implements json.MarshalerTo.
func (run jsonSequences) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	var out jsonSequence
	for _, s := range run.Result.Sequences {
		out = newJSONSequence(Run(run), s)
		if err := json.MarshalEncode(encoder, &out); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndArray)
}

func newJSONSequence(run Run, s *verdict.Sequence) jsonSequence {
	out := jsonSequence{
		Cloud: s.API.Cloud, Service: s.API.Service, APIVersion: s.API.Version, Region: s.API.Region,
		Resource: s.Resource, Address: s.Address, Key: s.Key, Kind: s.Kind(), Contents: s.Contents,
		Outcome: s.Outcome, InProgress: s.InProgress, ProbeWouldSettle: s.ProbeWouldSettle,
		Unit: s.Client.Unit, Deposed: s.Client.Deposed, Replaced: s.Client.Replaced,
		ClientFailed: s.Client.Failed != "", ClientError: s.Client.Error,
		Seconds: float64((s.End - s.Start).Milliseconds()) / 1000, Steps: make([]jsonStep, len(s.Steps)),
	}
	for i, step := range s.Steps {
		call := run.Result.Calls[step.Exchange-1]
		out.Steps[i] = jsonStep{step.Exchange, step.Role, call.Operation, call.Status, step.Detail, call.Probe}
	}
	for _, f := range s.Findings {
		finding := jsonFinding{
			Rule: f.Rule, Severity: f.Severity.String(), Fault: f.Fault, Summary: f.Summary, Advice: advice.Text(f.Actions),
			Clause: f.Clause.Text, Source: f.Clause.URL, Inferred: f.Inferred, Evidence: f.Evidence,
			Cause: f.Cause, Baseline: run.Baseline.Status(s, f),
		}
		for _, action := range f.Actions {
			finding.Actions = append(finding.Actions, jsonAction(action))
		}
		for _, related := range f.Related {
			finding.Related = append(finding.Related, related.Resource)
		}
		out.Findings = append(out.Findings, finding)
	}
	return out
}
