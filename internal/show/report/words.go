package report

import (
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/trace"
)

// A fact is one labelled value.
type fact struct{ Name, Value string }

// title is the issue's, such as "Still exists after delete: aws_iam_role.ci (iam)".
func (r *Report) title() string {
	if len(r.picked) == 0 {
		return "No deletes in this run"
	}
	worst := r.picked[0]
	if len(worst.Findings) == 0 && len(r.picked) > 1 {
		return printable.Count(len(r.picked), "delete") + " without findings"
	}
	what := timeline.Outcome(worst)
	if len(worst.Findings) > 0 {
		what = worst.Findings[0].Rule
	}
	title := sentenceCase(what) + ": " + clip(timeline.Title(worst), 120)
	if worst.API.Service != "" {
		title += " (" + clip(worst.API.Service, 60) + ")"
	}
	others := 0
	for _, s := range r.picked[1:] {
		if s.Severity() >= verdict.Warning {
			others++
		}
	}
	if others > 0 {
		title += ", and " + printable.Count(others, "other delete")
	}
	return title
}

// sentenceCase makes a heading of a rule's name.
func sentenceCase(name string) string {
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "-", " ")
}

// runFacts describes the run as a whole.
func (r *Report) runFacts() []fact {
	run := &r.result.Run
	facts := []fact{{"Source", run.Format}, {"Client", run.Client}, {"Command", run.Command}, {"Began", utc(r.result.Began)}}
	for _, v := range r.result.Versions[:min(len(r.result.Versions), 20)] {
		facts = append(facts, fact{v.Name, v.Version})
	}
	return known(append(facts, fact{"deletetrace", r.options.Version}))
}

// deleteFacts says what was deleted, where and when.
func (r *Report) deleteFacts(s *verdict.Sequence) []fact {
	facts := []fact{
		{"Resource", s.Resource}, {"Address", s.Address},
		{"Service", s.API.Service}, {"API version", s.API.Version}, {"Region", r.region(s)},
	}
	if len(s.Steps) > 0 {
		facts = append(facts, fact{"First delete", utc(r.exchange(s.Steps[0].Exchange).Start)})
	}
	for _, i := range r.eventsOf[instanceOf(s)] {
		event := &r.result.Run.Terraform[i]
		facts = append(facts, fact{"Delete timeout", event.Timeout})
		if event.Reason == trace.TimedOut && event.Seconds > 0 {
			facts = append(facts, fact{"Timed out after", printable.Duration(time.Duration(event.Seconds * float64(time.Second)))})
		}
	}
	return known(facts)
}

// canReplay reports whether the report has what deletetrace replay needs.
func (r *Report) canReplay() bool {
	return slices.ContainsFunc(r.picked, func(s *verdict.Sequence) bool {
		c, _ := all.OfType(address.Type(s.Address))
		return c != nil && c.Replay.Setup != nil && len(s.Steps) > 0 && s.Severity() >= verdict.Warning
	})
}

// known leaves out the facts that have no value, and clips the others.
func known(facts []fact) (kept []fact) {
	for _, f := range facts {
		if f.Value != "" {
			kept = append(kept, fact{clip(f.Name, 80), clip(f.Value, 1000)})
		}
	}
	return kept
}

// whereToFile says, in our own words alone, where a finding should be filed.
func (r *Report) whereToFile(s *verdict.Sequence, finding verdict.Finding) cloud.Contact {
	switch finding.Fault {
	case verdict.Service:
		return all.Named(s.API.Cloud).Support
	case verdict.Configuration:
		return cloud.Contact{Text: "Nowhere: the fix is in your own configuration."}
	case verdict.Client:
		return cloud.Contact{Text: "With the provider or SDK that sent the delete.", URL: r.providerIssues(s)}
	}
	return cloud.Contact{
		Text: "Not yet: nothing here shows whose fault this is, so follow the advice first. If that settles nothing, start with the provider.",
		URL:  r.providerIssues(s),
	}
}

// providerIssues returns the issue tracker of the provider that sent the delete, if the run names it.
func (r *Report) providerIssues(s *verdict.Sequence) string {
	var agent, inRun string
	if len(s.Steps) > 0 {
		agent = strings.ToLower(r.exchange(s.Steps[0].Exchange).Request.Header.Get("User-Agent"))
	}
	for _, p := range all.Named(s.API.Cloud).Providers {
		issues := p.Issues()
		if strings.Contains(agent, p.Product()+"/") || strings.HasPrefix(address.Type(s.Address), p.Name+"_") {
			return issues
		}
		used := slices.ContainsFunc(r.result.Versions, func(v trace.Version) bool { return v.Name == p.Product() })
		if inRun == "" && used {
			inRun = issues
		}
	}
	return inRun
}

func utc(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// clip returns recorded text as one printable line of about limit bytes at most.
func clip(text string, limit int) string { return printable.Line(printable.Shorten(text, limit)) }

// clipLines is clip for text that keeps its lines.
func clipLines(text string, limit int) string {
	lines := strings.Split(printable.Shorten(text, limit), "\n")
	for i, line := range lines {
		lines[i] = printable.Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
