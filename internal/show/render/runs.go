package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// Several writes the verdicts on those runs that have something to say, and then what recurs among them.
func Several(w io.Writer, runs []Run, options Options) error {
	var deletes, unread, known int
	var worst [verdict.Error + 1]int
	for _, run := range runs {
		if run.Err != nil {
			unread++
			continue
		}
		deletes += len(run.Result.Sequences)
		severity := Run{Result: run.Result}.Severity()
		worst[severity]++
		if severity > verdict.Info && run.Severity() <= verdict.Info {
			known++
		}
		hasFixed := run.Baseline != nil && run.Baseline.Fixed != nil
		if severity > verdict.Info || options.Verbose || run.Result.Run.Gaps || hasFixed {
			if err := Text(w, run, options); err != nil {
				return err
			}
			_, _ = io.WriteString(w, "\n") // the next write fails too
		}
	}
	text := fmt.Sprintf("%s, %s: %d with errors, %d with warnings, %d with neither",
		printable.Count(len(runs)-unread, "run"), printable.Count(deletes, "delete"),
		worst[verdict.Error], worst[verdict.Warning], worst[verdict.Info]+worst[verdict.NoSeverity])
	if known > 0 {
		text += fmt.Sprintf("; nothing new in %d of the bad ones", known)
	}
	if unread > 0 {
		text += "; " + printable.Count(unread, "unreadable file")
	}
	p := newPage(w, options)
	p.wrap("", 0, bold, text)
	recurrences, sources := recurring(runs)
	shown := p.room(len(recurrences), oneScreen)
	for _, r := range recurrences[:shown] {
		mark := timeline.MarkError
		if r.Failed == nil {
			mark = timeline.MarkWarning
		}
		p.wrap("  "+p.mark(mark), 4, plain, frequency(r, sources))
		for _, difference := range differences(r) {
			p.wrap("      ", 6, dim, difference)
		}
	}
	p.more(len(recurrences) - shown)
	return p.out.Flush()
}

// frequency is such as "aws_vpc.main failed in 1 of 3 (monday.dtrace): blocked-by-live".
func frequency(r *baseline.Recurrence, sources []string) string {
	var parts []string
	count := func(what string, runs []int) {
		if runs == nil {
			return
		}
		part := fmt.Sprintf("%s in %d of %d", what, len(runs), r.Tried())
		if len(runs) < r.Tried() {
			var names []string
			for _, i := range runs {
				names = append(names, sources[i])
			}
			part += " (" + printable.List(names) + ")"
		}
		parts = append(parts, part)
	}
	count("failed", r.Failed)
	count("had a warning", r.Warned)
	return r.Title + " " + strings.Join(parts, " and ") + ": " + strings.Join(r.Rules, ", ")
}

func differences(r *baseline.Recurrence) (sentences []string) {
	for _, v := range r.Versions {
		bad, good := printable.List(v.Bad), printable.List(v.Good)
		sentences = append(sentences, fmt.Sprintf("%s was %s when it went wrong, and %s when it went well.", v.Name, bad, good))
	}
	for _, o := range r.Order {
		when := "well"
		if o.FirstInBad {
			when = "wrong"
		}
		sentences = append(sentences, fmt.Sprintf("%s was destroyed before it only when it went %s.", o.Title, when))
	}
	return sentences
}
