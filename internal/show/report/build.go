package report

import (
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/trace"
)

// A Fetch returns the exchange with a Call's ID.
type Fetch func(id int) (redact.Exchange, error)

// Whole makes the report on every delete and exchange of a source. That takes one analysis, where Build takes two.
func Whole(source trace.Source, options Options) (*Report, error) {
	r, err := newReport(source, nil, options)
	if err == nil {
		r.picked = timeline.WorstFirst(r.result.Sequences)
	}
	return r, err
}

// Build makes the report on some of a result's sequences.
func Build(result *verdict.Result, fetch Fetch, options Options) (*Report, error) {
	if len(options.Sequences) == 0 && !options.All {
		return nil, ErrNothing
	}
	x := newExtract(result, fetch)
	if options.All {
		x.addEverything()
	} else {
		x.add(options.Sequences)
		if err := x.addReads(); err != nil {
			return nil, err
		}
	}
	narrow, agrees, err := x.report(options)
	if err != nil || agrees {
		return narrow, err
	}
	narrow.warning = "Redaction removed something that the verdict rests on, " +
		"so the report's verdict differs from its source's; compare them before you post it."
	if options.All {
		return narrow, nil
	}

	// A read shows something whose delete is left out, or the verdict rests on something that analysis did not cite.
	for _, wider := range []struct {
		widen func()
		holds string
	}{
		{x.addShown, ""},
		{func() { x.add(result.Sequences) }, "every delete of the run"},
		{x.addEverything, "the whole run"},
	} {
		wider.widen()
		r, agrees, err := x.report(options)
		if err != nil {
			return nil, err
		}
		if agrees {
			if wider.holds != "" {
				r.warning = "The report holds " + wider.holds + ", because less of it gave another verdict."
			}
			return r, nil
		}
	}
	return narrow, nil
}

// Scan implements trace.Source: it gives the extract as it stands, numbered afresh.
func (x *extract) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	// They are fetched in the order in which they are stored, and numbered in order of start.
	type wanted struct{ id, number int }
	var exchanges []wanted
	for place, i := range chosen(x.exchanges) {
		exchanges = append(exchanges, wanted{int(x.source.Calls[i].ID), place + 1})
	}
	slices.SortFunc(exchanges, func(a, b wanted) int { return a.id - b.id })
	for _, w := range exchanges {
		stored, err := x.fetch(w.id)
		if err != nil {
			return trace.Run{}, err
		}
		renumbered := *stored.Trace()
		renumbered.ID = w.number
		each(&renumbered)
	}
	return x.run(), nil
}

// report makes a report of the extract as it stands, and says whether its verdicts are the source's.
func (x *extract) report(options Options) (r *Report, agrees bool, err error) {
	if r, err = newReport(x, x.notes(), options); err != nil {
		return nil, false, err
	}
	pairs, agrees := x.counterparts(r.result)
	for _, s := range options.Sequences {
		if pairs[s] != nil {
			r.picked = append(r.picked, pairs[s])
		}
	}
	for s, twin := range pairs {
		if twin != nil {
			twin.Contents = s.Contents // of which the extract holds only a few
		}
	}
	if len(r.picked) == 0 {
		r.picked = r.result.Sequences
	}
	r.picked = timeline.WorstFirst(r.picked)
	return r, agrees, nil
}
