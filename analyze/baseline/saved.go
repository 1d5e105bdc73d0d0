package baseline

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
)

// ErrNotSaved says that a file is not the JSON output of analyze.
var ErrNotSaved = errors.New("this is not the output of --format json")

type savedSequence struct {
	Key          string          `json:"key"`
	Kind         string          `json:"kind"`
	Unit         string          `json:"unit"`
	Address      string          `json:"address"`
	Resource     string          `json:"resource"`
	Outcome      verdict.Outcome `json:"outcome"`
	ClientFailed bool            `json:"clientFailed"`
	Steps        []struct{}      `json:"steps"`
	Findings     []struct {
		Rule     string `json:"rule"`
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
	} `json:"findings"`
}

// sequence restores as much as a comparison reads.
func (saved savedSequence) sequence() (*verdict.Sequence, error) {
	s := &verdict.Sequence{
		Key: saved.Key, Address: saved.Address, Resource: saved.Resource, Outcome: saved.Outcome,
		Target: new(verdict.Resource), Steps: make([]verdict.Step, min(len(saved.Steps), 1)),
	}
	s.Target.Kind, s.Client.Unit = saved.Kind, saved.Unit
	if saved.ClientFailed {
		s.Client.Failed = trace.OtherError
	}
	for _, f := range saved.Findings {
		severity, known := severities[f.Severity]
		if !known {
			return nil, fmt.Errorf("a finding has the severity %q; use info, warning or error", f.Severity)
		}
		s.Findings = append(s.Findings, verdict.Finding{Rule: f.Rule, Severity: severity, Summary: f.Summary})
	}
	return s, nil
}

var severities = map[string]verdict.Severity{"info": verdict.Info, "warning": verdict.Warning, "error": verdict.Error}

type savedRun struct {
	Sequences []savedSequence `json:"sequences"`
}

// Read returns the baseline that saved JSON output makes. It reads little of any other file.
func Read(r io.Reader) (*Baseline, error) {
	runs, err := readRuns(jsontext.NewDecoder(r))
	if err != nil {
		return nil, err
	}
	b := &Baseline{}
	for _, run := range runs {
		sequences := make([]*verdict.Sequence, len(run.Sequences))
		for i, saved := range run.Sequences {
			if sequences[i], err = saved.sequence(); err != nil {
				return nil, err
			}
		}
		b.add(sequences)
	}
	return b, nil
}

// readRuns takes the members in any order, as a formatter may have sorted them.
func readRuns(decoder *jsontext.Decoder) (runs []savedRun, err error) {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, ErrNotSaved
	}
	for decoder.PeekKind() == '"' {
		member, _ := decoder.ReadToken() // an error leaves no name that is ours
		switch member.String() {
		case "runs":
			if err := json.UnmarshalDecode(decoder, &runs); err != nil {
				return nil, fmt.Errorf("the saved verdict is damaged: %w", err)
			}
			if len(runs) == 0 {
				return nil, errors.New("the saved verdict holds no run")
			}
			return runs, nil
		case "version":
			var version int
			if json.UnmarshalDecode(decoder, &version) != nil || version != 1 {
				return nil, ErrNotSaved
			}
		case "errors", "recurring":
			_ = decoder.SkipValue() // an error ends the loop
		default:
			return nil, ErrNotSaved
		}
	}
	return nil, ErrNotSaved
}
