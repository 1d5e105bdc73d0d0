// Package report writes the bug report: Markdown, an HTML page, a HAR and the findings.
//
// It takes the exchanges that a verdict rests on, gives their names stand-ins, and analyses them again. Every
// part is made from that second analysis, so the parts number exchanges alike, and no real name can reach them.
package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

// Options say what a report is about, and what it may hold.
type Options struct {
	// Sequences are the deletes to report. Pick gives the usual ones.
	Sequences []*verdict.Sequence
	// All adds the rest of the run's traffic.
	All bool
	// KeepIDs leaves names, ids and addresses as they are.
	KeepIDs bool
	// Version is that of deletetrace.
	Version string
}

// A Report holds redacted traffic only, and the verdict on it.
type Report struct {
	options Options
	run     trace.Run
	// exchanges are kept compressed, since a whole run's would take more memory than both its analyses.
	exchanges *store.Cache
	result    *verdict.Result
	// picked are the result's sequences that the report is about, worst first.
	picked []*verdict.Sequence
	// standIns leads back to the real names, for key alone.
	standIns *redact.StandIns
	eventsOf map[instance][]int
	// warning says how the report differs from what was asked for, if it does.
	warning string
}

// ErrNothing is returned when there are no sequences to report, and the whole run was not asked for.
var ErrNothing = errors.New("there is nothing to report")

// Pick returns the deletes whose id or address holds the text, in any case, or without one, those with a
// warning or an error. Where the text is some delete's whole name, it leaves out the partial matches.
func Pick(result *verdict.Result, text string) []*verdict.Sequence {
	var whole, partial []*verdict.Sequence
	text = strings.ToLower(text)
	for _, s := range result.Sequences {
		resource, address := strings.ToLower(s.Resource), strings.ToLower(s.Address)
		switch {
		case text == "" && s.Severity() < verdict.Warning:
		case text != "" && (text == resource || text == address || strings.EqualFold(text, s.Short)):
			whole = append(whole, s)
		case strings.Contains(resource, text) || strings.Contains(address, text) || strings.Contains(strings.ToLower(s.Short), text):
			partial = append(partial, s)
		}
	}
	if whole != nil {
		return whole
	}
	return partial
}

func (r *Report) exchange(number int) *trace.Exchange {
	e, err := r.exchanges.Exchange(int(r.result.Calls[number-1].ID))
	if err != nil {
		panic(err) // every call was made from an exchange in the cache
	}
	return e.Trace()
}

// Contents says how much the report holds, such as "1 delete, 184 exchanges".
func (r *Report) Contents() string {
	if len(r.result.Calls) == 0 {
		return printable.Count(len(r.result.Sequences), "delete") + " and no traffic"
	}
	return printable.Count(len(r.result.Sequences), "delete") + ", " + printable.Count(len(r.result.Calls), "exchange")
}

// Describe tells the user what is in the report, and where it should go. It names the real resources.
func (r *Report) Describe() string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "  %-9s %s\n", label, value)
		}
	}
	const remains = "resource types, regions, the ordinary words of errors, request ids, versions and times"
	line("Holds", r.Contents())
	line("Removed", "credentials, quoted output, and every value and word that is not known to be harmless")
	if r.options.KeepIDs {
		line("Remains", "all names, account ids, e-mail and IP addresses, Terraform addresses, "+remains)
	} else {
		line("Replaced", "names, ids and addresses, by stand-ins of the same shape")
		line("Remains", remains)
	}
	if len(r.picked) > 0 && len(r.picked[0].Findings) > 0 {
		where := r.whereToFile(r.picked[0], r.picked[0].Findings[0])
		line("File it", strings.TrimSpace(where.Text+" "+where.URL))
	}
	line("Warning", r.warning)
	for i, entry := range r.key() {
		if i == 0 {
			text.WriteString("\n  Which stand-in is which (this is not in the report):\n")
		}
		text.WriteString("    " + printable.Escape(printable.Line(entry)) + "\n")
	}
	return text.String()
}

// maxKeys is how many deletes key covers.
const maxKeys = 20

// key says which stand-in is which of the reported resources. It holds their real names.
func (r *Report) key() (lines []string) {
	for _, s := range r.picked[:min(len(r.picked), maxKeys)] {
		for _, standIn := range [...]string{s.Address, s.Short} {
			if original := r.standIns.Original(standIn); original != standIn && !slices.Contains(lines, standIn+"  is  "+original) {
				lines = append(lines, standIn+"  is  "+original)
			}
		}
	}
	if more := len(r.picked) - maxKeys; more > 0 && lines != nil {
		lines = append(lines, "and "+printable.Count(more, "more delete"))
	}
	return lines
}

// Result is the verdict on what the report holds.
func (r *Report) Result() *verdict.Result { return r.result }

// privacy tells the report's reader why it looks as it does.
func (r *Report) privacy() string {
	const masked = "Values and words that are not known to be harmless read " + trace.Mask + ", or 0 for a number. "
	if r.options.KeepIDs {
		return masked + "Names, ids and addresses are real: this report is for a private support case."
	}
	return masked + "Names, ids and addresses are stand-ins, also in commands; request ids and times are real."
}
