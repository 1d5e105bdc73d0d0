package report

import (
	"runtime"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

// withStandIns is a source as a report may show it. Nothing else is ever put into one.
type withStandIns struct {
	source   trace.Source
	standIns *redact.StandIns
	// notes are our own, and are added as they are.
	notes []string
}

// Scan implements trace.Source. Exchanges with messages come last, when all names are known.
func (w *withStandIns) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	redactor := redact.New(redact.Default)
	later, laterIDs := store.NewCache(nil, redactor), []int(nil)
	run, err := w.source.Scan(func(x *trace.Exchange) {
		original := redactor.Exchange(x)
		if e, hasMessage := w.standIns.Exchange(original); !hasMessage || x.Failure == trace.Unanswered {
			each(e.Trace())
			return
		}
		later.Add(original)
		laterIDs = append(laterIDs, x.ID)
	})
	w.source = nil // which the report must not keep alive
	if err != nil {
		return trace.Run{}, err
	}
	facts := redactor.Run(run)
	w.standIns.LearnRun(facts)
	for _, id := range laterIDs {
		original, err := later.Exchange(id)
		if err != nil {
			return trace.Run{}, err
		}
		e, _ := w.standIns.Exchange(original)
		each(e.Trace())
	}
	run = w.standIns.Run(facts).Trace()
	run.Notes = append(run.Notes, w.notes...)
	return run, nil
}

// largeRun is the number of exchanges from which a collection costs little beside the analysis.
const largeRun = 10_000

// newReport analyses a source with stand-ins. What it is about is still to be chosen.
func newReport(source trace.Source, notes []string, options Options) (*Report, error) {
	options.Sequences = nil // They are the source's, so they hold real names.
	analyzer := analyze.New()
	r := &Report{options: options, standIns: redact.NewStandIns(options.KeepIDs)}
	r.exchanges = store.NewCache(&withStandIns{source, r.standIns, notes}, analyzer.Redactor())
	run, err := analyzer.Scan(r.exchanges)
	if err != nil {
		return nil, err
	}
	r.run, r.result = run, analyzer.Result(run)
	r.eventsOf = indexEvents(r.result.Run)
	if len(r.result.Calls) > largeRun {
		runtime.GC() // or else writing could grow the heap by half of what analysis held at its peak
	}
	return r, nil
}
