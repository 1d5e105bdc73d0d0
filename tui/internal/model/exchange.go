package model

import (
	"cmp"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/document"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// An Exchange is one request and its response, or what changed in the response since the poll before.
type Exchange struct {
	document.Pager
	Run    *Run
	Number int
	// Within is the delete that it is seen as part of, or nil.
	Within *Delete
	// Previous is the number of the last exchange that asked the same, or 0.
	Previous int

	comparing bool
	shown     content
}

// content identifies what an Exchange shows. It changes when a live request gets its answer.
type content struct {
	id, comparedID int32
	status         int16
	failure        trace.Failure
}

// reuseExchange returns the page for an exchange: old, with all that it has loaded, if that is the one.
func reuseExchange(old *Exchange, run *Run, number int, within *Delete) *Exchange {
	e := old
	if e == nil || e.Call().ID != run.Calls[number-1].ID {
		e = new(Exchange)
	}
	if e.Run != run {
		e.Run, e.Number, e.Within, e.Previous = run, number, within, run.previousLike(number, within)
	}
	return e
}

func (e *Exchange) update(run *Run) {
	number := run.numberOf(e.Call().ID)
	if number == 0 {
		return
	}
	within := run.owners[number-1]
	if e.Within != nil {
		within = cmp.Or(run.find(e.Within), within)
	}
	reuseExchange(e, run, number, within)
}

// Call is the exchange's outline.
func (e *Exchange) Call() verdict.Call { return e.Run.Calls[e.Number-1] }

// Comparing reports whether the page shows changes.
func (e *Exchange) Comparing() bool { return e.comparing && e.Previous != 0 }

func (e *Exchange) wanted() content {
	call := e.Call()
	want := content{id: call.ID, status: call.Status, failure: call.Failure}
	if e.Comparing() {
		want.comparedID = e.Run.Calls[e.Previous-1].ID
	}
	return want
}

// Load fetches what a page that is about to be drawn lacks, and reports whether it has it all. One fetch
// runs at a time, so that a held key does not queue up work for pages that were only passed.
func (b *Browser) Load(e *Exchange) (loaded bool) {
	want := e.wanted()
	if want == e.shown {
		return true
	}
	if !b.loading {
		b.loading = true
		b.host.Background(func() func() {
			text, err := b.fetchDocument(want)
			if err != nil {
				text = new(document.Document)
				text.Add(0, styled.Bad.Of("Cannot load this exchange: "+err.Error()))
			}
			return func() {
				b.loading, e.shown = false, want
				e.Show(text)
			}
		})
	}
	return false
}

func (b *Browser) fetchDocument(want content) (*document.Document, error) {
	exchange, err := b.Subject.Fetch(int(want.id))
	if err != nil {
		return nil, err
	}
	if want.comparedID == 0 {
		return document.Exchange(exchange.Trace()), nil
	}
	earlier, err := b.Subject.Fetch(int(want.comparedID))
	if err != nil {
		return nil, err
	}
	return document.Changes(earlier.Trace().Response, exchange.Trace().Response), nil
}
