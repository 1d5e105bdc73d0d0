package ingest

import (
	"io"

	"github.com/deletetrace/deletetrace/trace"
)

// A batch is handed over when it holds this many exchanges, or this many bytes of bodies.
const (
	batchCount = 128
	batchBytes = 1 << 20
)

// readAhead runs scan beside its consumer, so that parsing and analysis take a core each.
func readAhead(scan scanFunc) scanFunc {
	return func(r io.Reader, each func(*trace.Exchange)) (run trace.Run, err error) {
		batches := make(chan []*trace.Exchange, 2)
		go func() {
			defer close(batches)
			var batch []*trace.Exchange
			size := 0
			run, err = scan(r, func(e *trace.Exchange) {
				batch = append(batch, e)
				size += len(e.Request.Body.Text) + len(e.Response.Body.Text)
				if len(batch) == batchCount || size >= batchBytes {
					batches <- batch
					batch, size = nil, 0
				}
			})
			batches <- batch
		}()
		for batch := range batches {
			for _, e := range batch {
				each(e)
			}
		}
		return run, err
	}
}
