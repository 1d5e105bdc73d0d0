package analyze

import (
	"runtime"
	"slices"
	"sync"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

// Run reads a whole source and judges it.
func Run(source trace.Source) (*verdict.Result, error) {
	analyzer := New()
	run, err := analyzer.Scan(source)
	if err != nil {
		return nil, err
	}
	return analyzer.Result(run), nil
}

// A batch is small enough that a few of them in flight hold little memory, even with large bodies.
const (
	batchExchanges = 256
	batchBytes     = 1 << 20
)

type batch struct {
	exchanges       []*trace.Exchange
	bytes           int
	redacted, added sync.WaitGroup
}

// Scan adds all that a source yields.
func (a *Analyzer) Scan(source trace.Source) (trace.Run, error) {
	defer a.wait()
	return a.Read(source)
}

// Read is Scan, but returns as soon as the source has ended. The analyzer's next call waits for the rest.
func (a *Analyzer) Read(source trace.Source) (trace.Run, error) {
	filling := new(batch)
	run, err := source.Scan(func(x *trace.Exchange) {
		filling.exchanges = append(filling.exchanges, x)
		filling.bytes += len(x.Request.Body.Text) + len(x.Response.Body.Text)
		if len(filling.exchanges) == batchExchanges || filling.bytes >= batchBytes {
			a.start(filling)
			filling = new(batch)
		}
	})
	if len(filling.exchanges) > 0 {
		a.start(filling)
	}
	return run, err
}

// start works on a batch beside the others. Batches are redacted in order, since a message must lose what was
// masked before it. They are translated side by side, and added in order.
func (a *Analyzer) start(b *batch) {
	before := new(batch)
	if n := len(a.batches); n > 0 {
		before = a.batches[n-1]
		if n > runtime.GOMAXPROCS(0)+1 {
			a.batches[0].added.Wait()
			a.batches = slices.Delete(a.batches, 0, 1)
		}
	}
	a.batches = append(a.batches, b)
	b.redacted.Add(1)
	b.added.Go(func() {
		before.redacted.Wait()
		redacted := make([]redact.Exchange, len(b.exchanges))
		for i, x := range b.exchanges {
			redacted[i] = a.redactor.Exchange(x)
		}
		b.exchanges = nil
		b.redacted.Done()
		meanings := make([]cloud.Call, len(redacted))
		for i, x := range redacted {
			meanings[i] = all.Translate(x.Trace())
		}
		before.added.Wait()
		for i, x := range redacted {
			a.add(x.Trace(), meanings[i])
			if a.Keep != nil {
				a.Keep(x)
			}
		}
	})
}

func (a *Analyzer) wait() {
	if n := len(a.batches); n > 0 {
		a.batches[n-1].added.Wait()
		a.batches = nil
	}
}
