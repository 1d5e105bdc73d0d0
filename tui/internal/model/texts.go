package model

import (
	"fmt"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/tui/internal/document"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// SeverityTone is the tone of a finding's severity.
func SeverityTone(severity verdict.Severity) styled.Tone {
	return [...]styled.Tone{styled.Plain, styled.Plain, styled.Warning, styled.Bad}[severity]
}

var markTones = map[string]styled.Tone{
	timeline.MarkError: styled.Bad, timeline.MarkWarning: styled.Warning, timeline.MarkInProgress: styled.Accent,
	timeline.MarkFine: styled.Good, timeline.MarkNeutral: styled.Muted,
}

// markSpan returns a mark in its tone, and a space.
func markSpan(mark string) styled.Span { return markTones[mark].Of(mark + " ") }

// describeDelete gives the client's error only in full, as the findings say the same in fewer words.
func describeDelete(d *Delete, inFull bool) *document.Document {
	const labelWidth = 10
	text := new(document.Document)
	field := func(label, value string) { text.Field(label, labelWidth, styled.Plain, value) }
	for i, finding := range d.Findings {
		if i > 0 {
			text.Add(0)
		}
		severity := SeverityTone(finding.Severity).Of(strings.ToUpper(finding.Severity.String()))
		text.Labelled(severity, labelWidth, styled.Strong.Of(finding.Summary))
		fault := styled.Plain.Of(timeline.Fault(d.Sequence, finding))
		text.Labelled(styled.Muted.Of("Fault"), labelWidth, fault, styled.Muted.Of("  "+finding.Rule))
		describeActions(text, labelWidth, finding.Actions)
		field("Related", relatedNames(finding))
		if finding.Clause.Text == "" {
			field("Expected", finding.Expected)
		}
		field("Spec", finding.Clause.Text)
		text.Field("", labelWidth, styled.Muted, finding.Clause.URL)
	}
	if len(d.Findings) == 0 {
		field("Outcome", explainOutcome(d.Sequence))
	}
	if d.ProbeWouldSettle {
		field("Tip", "Record with --probe to settle what the client's traffic leaves open.")
	}
	field("Resource", d.Resource)
	if len(d.Steps) == 0 && len(d.Run.Calls) > 0 {
		field("Traffic", "No request for this delete was recorded.")
	}
	if inFull || len(d.Findings) == 0 {
		field("Error", timeline.UnquotedError(d.Sequence))
	}
	return text
}

func describeActions(text *document.Document, labelWidth int, actions []advice.Action) {
	label := "Next"
	for _, action := range actions {
		tone := styled.Plain
		if action.Destroys {
			tone = styled.Bad
		}
		if action.Kind == advice.Report {
			action.Text += " The key w writes the report."
		}
		text.Field(label, labelWidth, tone, action.Sentence())
		text.Field("", labelWidth+2, styled.Accent, action.Code)
		text.Field("", labelWidth+2, styled.Accent, action.Command)
		label = ""
	}
}

func relatedNames(finding verdict.Finding) string {
	var names strings.Builder
	for _, related := range finding.Related {
		if related.Sequence != nil {
			names.WriteString(related.Sequence.Title())
		} else {
			names.WriteString(related.Resource)
		}
		if finding.Inferred {
			names.WriteString(" (inferred)")
		}
		names.WriteByte('\n')
	}
	return names.String()
}

func explainOutcome(s *verdict.Sequence) string {
	switch {
	case s.InProgress:
		return "In progress. Nothing has gone wrong so far."
	case s.Client.Failed != "":
		return "The client reported that it failed."
	case len(s.Steps) == 0 && s.Client.Completed:
		return "The client reported it destroyed."
	case len(s.Steps) == 0:
		return "The client began to destroy it, and said no more."
	case s.Outcome == verdict.Gone:
		return "Confirmed gone."
	case s.Outcome == verdict.Unverified:
		return "The service accepted the delete, and nothing confirmed that it is gone. That is normal."
	}
	return "The traffic shows it as " + timeline.Outcome(s) + ", and is not enough to say why."
}

func describeRun(source string, run *Run) *document.Document {
	const labelWidth = 12
	text := new(document.Document)
	field := func(label, value string) { text.Field(label, labelWidth, styled.Plain, value) }
	field("Source", source)
	field("Format", run.Run.Format)
	if !run.Began.IsZero() {
		field("Began", run.Began.UTC().Format(time.DateTime)+" UTC")
		field("Lasted", printable.Duration(run.Duration))
	}
	field("Exchanges", fmt.Sprint(len(run.Calls)))
	field("Deletes", fmt.Sprint(len(run.Deletes)))
	if len(run.Notes) > 0 {
		text.Section("Notes")
	}
	for _, note := range run.Notes {
		text.Add(2, styled.Plain.Of("• "+note))
	}
	if len(run.Versions) > 0 {
		text.Section("Versions")
	}
	for _, version := range run.Versions {
		text.Add(2, styled.Plain.Of(version.Name+" "+version.Version))
	}
	return text
}

func help(*Run) *document.Document {
	const keysWidth = 20
	text := new(document.Document)
	entry := func(keys, meaning string) { text.Labelled(styled.Accent.Of(keys), keysWidth, styled.Plain.Of(meaning)) }
	for _, g := range groups() {
		text.Section(g.title)
		for _, binding := range g.bindings {
			if binding.help != "" {
				entry(strings.Join(binding.Keys, " "), binding.help)
			}
		}
	}
	text.Section("Filters")
	entry("gateway 409", "rows that hold every word, in any case")
	entry("!gateway", "rows that do not hold it")
	entry("status:4xx", "by field: "+strings.Join(FilterFields, " "))
	text.Section("Signs")
	entry("✗ ! ? … ✓", "error, warning, did not end well, in progress, fine")
	entry("●", "beside an exchange: a finding cites it as evidence")
	entry("related", "a step of another resource's delete")
	entry("probe", "a read that deletetrace sent, not the client")
	text.Section("Mouse")
	entry("click", "select a row, open the selected one, or press a tab or hint")
	entry("wheel", "move")
	entry("shift-drag", "select text, in most terminals")
	return text
}
