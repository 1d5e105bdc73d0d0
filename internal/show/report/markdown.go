package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

const (
	// markdownLimit, in bytes, leaves room below GitHub's 65,536 characters for the user's own words.
	markdownLimit = 60_000
	// markdownReserve is enough for the heading and the last line of the table of other deletes.
	markdownReserve = 200
	// markdownDeletes are told in full, and markdownListed more get a line each.
	markdownDeletes = 5
	markdownListed  = 50
	markdownRows    = 45
)

// markdownBodies are the lengths to which bodies are shortened, in turn, until a delete fits.
var markdownBodies = [...]int{8000, 2000, 400}

// WriteMarkdown writes the text to paste as the issue.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n", prose(r.title()))
	if r.canReplay() {
		out.WriteString("To make this happen again with the real provider and no cloud account, run this on the attached zip:\n\n")
		out.WriteString(fenced("sh", "deletetrace replay REPORT.zip"))
	}
	ending := r.markdownEnding()
	room := func() int { return markdownLimit - out.Len() - len(ending) - markdownReserve }

	rest := r.picked
	for told := 0; len(rest) > 0 && told < markdownDeletes; told++ {
		if told > 0 && r.picked[0].Severity() >= verdict.Warning && rest[0].Severity() < verdict.Warning {
			break
		}
		section := r.markdownDelete(rest[0], room())
		if section == "" {
			break
		}
		out.WriteString(section)
		rest = rest[1:]
	}
	out.WriteString(r.markdownList(rest, room()))
	_, err := io.WriteString(w, out.String()+ending)
	return err
}

// markdownDelete tells one delete in as much detail as fits, or returns "".
func (r *Report) markdownDelete(s *verdict.Sequence, room int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s %s: %s\n\n", timeline.Mark(s), titleAsCode(s), timeline.Status(r.result, s))
	for i, finding := range s.Findings {
		if len(s.Findings) > 1 {
			fmt.Fprintf(&out, "### %d. %s\n\n", i+1, sentenceCase(finding.Rule))
		}
		r.markdownFinding(&out, s, finding)
	}
	if text := s.Client.Error; text != "" {
		fmt.Fprintf(&out, "### The error from %s\n\n%s", prose(cmp.Or(r.result.Run.Client, "Terraform")), fenced("text", clipLines(text, 4000)))
	}
	out.WriteString("### The delete\n\n")
	markdownFacts(&out, r.deleteFacts(s))
	r.markdownTimeline(&out, "Timeline", s, s)
	for _, related := range relatedTo(s) {
		r.markdownTimeline(&out, "Meanwhile, "+titleAsCode(related), related, s)
	}
	if requestIDs := r.requestIDs(s); len(requestIDs) > 0 {
		out.WriteString("### Request ids\n\n| Exchange | Time (UTC) | Request id | Correlation id |\n|---|---|---|---|\n")
		for _, c := range requestIDs {
			fmt.Fprintf(&out, "| %d | %s | %s | %s |\n", c.Number, code(c.Time), code(c.RequestID), code(c.CorrelationID))
		}
		out.WriteString("\n")
	}
	for _, limit := range markdownBodies {
		if exchanges := r.markdownExchanges(s, limit); out.Len()+len(exchanges) <= room {
			return out.String() + exchanges
		}
	}
	if out.Len() > room {
		return ""
	}
	return out.String()
}

func (r *Report) markdownFinding(out *strings.Builder, s *verdict.Sequence, finding verdict.Finding) {
	line := func(label, text, link string) {
		if link != "" {
			text += " <" + link + ">"
		}
		if text != "" {
			fmt.Fprintf(out, "**%s:** %s\n\n", label, text)
		}
	}
	summary := prose(finding.Summary)
	if finding.Inferred {
		summary += " (The link between the resources is inferred; no message states it.)"
	}
	line("Expected", prose(finding.Expected), "")
	line("Actual", summary, "")
	line("Fault", prose(timeline.Fault(s, finding))+" · "+finding.Severity.String()+" · "+code(finding.Rule), "")
	line("Basis", prose(finding.Clause.Text), finding.Clause.URL)
	var previous advice.Kind
	for _, action := range finding.Actions {
		text := prose(action.Text)
		if action.Destroys {
			text = "**Destructive.** " + text
		}
		switch label := actionLabels[action.Kind]; {
		case label == "":
			continue
		case action.Kind == previous:
			out.WriteString(text + "\n\n")
		default:
			line(label, text, "")
		}
		previous = action.Kind
		if action.Code != "" {
			out.WriteString(fenced("hcl", clipLines(strings.TrimSuffix(action.Code, "\n"), 2000)))
		}
		if action.Command != "" {
			out.WriteString(fenced("sh", clip(action.Command, 2000)))
		}
	}
	where := r.whereToFile(s, finding)
	line("Where to file", where.Text, where.URL)
}

// actionLabels has none for advice.Report, which the reader of a report has no need of.
var actionLabels = map[advice.Kind]string{
	advice.Fix: "To clear the way", advice.Edit: "In the configuration", advice.Inspect: "To look closer", advice.Rerun: "To run again",
}

// markdownTimeline writes the timeline of s, with times that count from the first delete of origin.
func (r *Report) markdownTimeline(out *strings.Builder, heading string, s, origin *verdict.Sequence) {
	if len(s.Steps) == 0 {
		return
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range r.rows(s, markdownRows) {
		if len(row.Exchanges) == 0 {
			fmt.Fprintf(columns, "\t\t…\t%s\t\n", row.Target)
			continue
		}
		answer := clip(row.Answer, 100)
		if repeats := r.repeats(row, origin); repeats != "" {
			answer += "  " + repeats
		}
		if row.Probe {
			answer += "  (probe)"
		}
		if row.Remark != "" {
			answer += "  ← " + clip(row.Remark, 100)
		}
		at := timeline.Offset(r.result, row.At+s.Start-origin.Start)
		fmt.Fprintf(columns, "#%d\t%7s\t%s\t%s\t%s\n", row.Exchanges[0], at, clip(row.Operation, 60), clip(row.Target, 80), answer)
	}
	columns.Flush()
	fmt.Fprintf(out, "### %s\n\n%s", heading, fenced("text", strings.TrimSuffix(table.String(), "\n")))
}

func (r *Report) markdownExchanges(s *verdict.Sequence, bodyLimit int) string {
	var out strings.Builder
	for i, number := range decisive(s) {
		if i == 0 {
			out.WriteString("### Decisive exchanges\n\n")
		}
		t := r.transcript(number, bodyLimit)
		fmt.Fprintf(&out, "**Exchange %d:** %s\n\n%s%s", number, code(t.Headline), fenced("http", t.Request), fenced("http", t.Response))
	}
	return out.String()
}

func (r *Report) markdownList(sequences []*verdict.Sequence, room int) string {
	if len(sequences) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("## Other deletes\n\n| | Delete | Outcome | Finding |\n|---|---|---|---|\n")
	for i, s := range sequences {
		rule := ""
		if len(s.Findings) > 0 {
			rule = s.Findings[0].Rule
		}
		row := fmt.Sprintf("| %s | %s | %s | %s |\n", timeline.Mark(s), titleAsCode(s), timeline.Status(r.result, s), code(rule))
		if i == markdownListed || out.Len()+len(row) > room {
			fmt.Fprintf(&out, "\nThe report's zip holds %d more.\n", len(sequences)-i)
			break
		}
		out.WriteString(row)
	}
	return out.String() + "\n"
}

// markdownEnding takes at most half of the limit, whatever the run.
func (r *Report) markdownEnding() string {
	var out strings.Builder
	out.WriteString("## Environment\n\n")
	markdownFacts(&out, r.runFacts())
	for _, note := range r.result.Notes {
		if line := "- " + prose(note) + "\n"; out.Len()+len(line) < markdownLimit/2 {
			out.WriteString(line)
		}
	}
	fmt.Fprintf(&out, "\n%s To check the verdict, run `deletetrace analyze` or `deletetrace view` on the report's zip.\n", r.privacy())
	return out.String()
}

func markdownFacts(out *strings.Builder, facts []fact) {
	out.WriteString("| | |\n|---|---|\n")
	for _, f := range facts {
		fmt.Fprintf(out, "| %s | %s |\n", prose(f.Name), code(f.Value))
	}
	out.WriteString("\n")
}

func titleAsCode(s *verdict.Sequence) string { return code(clip(timeline.Title(s), 200)) }
