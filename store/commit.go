package store

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// commitEvery is about the most that a killed recorder loses.
	commitEvery = 200 * time.Millisecond
	maxCommit   = 4 << 20
)

// commits is the part of a Writer that belongs to its goroutine, so that nothing else waits for the disk.
type commits struct {
	disk     disk
	stored   state
	revision uint32 // of the state
	// run is the newest that could be packed. Its Revision is 0 while there is none.
	run     record
	runLost bool
}

func (w *Writer) commitUntilClosed() {
	ticker := time.NewTicker(commitEvery)
	defer ticker.Stop()
	var runDue time.Time
	for {
		select {
		case <-w.closing:
			w.done <- errors.Join(w.commitLast(), w.disk.close())
			return
		case <-ticker.C:
		}
		// The run's facts grow with Terraform's output, so they get at most a tenth of the time.
		if start := time.Now(); start.After(runDue) {
			w.packRun()
			runDue = start.Add(10 * time.Since(start))
		}
		if err := w.commit(false); err != nil {
			w.trouble(fmt.Errorf("cannot write the recording: %w", err))
		}
	}
}

func (w *Writer) commitLast() error {
	w.packRun()
	err := w.commit(true)
	if err == nil && w.stored.Lost > 0 {
		return fmt.Errorf("%d exchanges could not be written", w.stored.Lost)
	}
	return err
}

func (w *Writer) packRun() {
	run := w.newRun.Swap(nil)
	if run == nil {
		return
	}
	packed, err := packFacts(runKey, w.run.Revision+1, run.Trace())
	w.runLost = err != nil
	if err == nil {
		w.run = packed
	}
}

// commit writes all that waits. What the disk refuses waits on, and the file says that it is missing.
func (w *Writer) commit(last bool) error {
	for limit := maxCommit; ; {
		records, next, all := w.take(limit)
		next.Closed = last && all
		err := w.put(records, next)
		switch {
		case err != nil && limit > 0 && len(records) > 1:
			limit = 0 // One record at a time may still fit.
		case err != nil:
			w.putLoss(last)
			return err
		case all:
			return nil
		}
	}
}

// take returns about limit bytes of records, the state that committing them leads to, and whether they
// are all that is waiting.
func (w *Writer) take(limit int) (records []record, next state, all bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	next, size := w.stored, 0
	next.Lost, next.RunLost = w.lost, w.runLost
	blocks := w.full
	// The open block is written again as it grows, so that slow polling compresses as well as a flood does.
	if w.open.Exchanges > 0 && w.added > w.stored.Exchanges {
		blocks = append(slices.Clip(blocks), w.packOpen())
	}
	for _, block := range blocks {
		if size > limit {
			return records, next, false
		}
		records, size = append(records, block.record), size+len(block.bytes)
		next.Blocks, next.Exchanges = block.Number+1, block.total
	}
	if w.run.Revision > next.Run {
		if size > limit {
			return records, next, false
		}
		records, next.Run = append(records, w.run), w.run.Revision
	}
	return records, next, true
}

// putLoss stores only the count of what is missing, which usually fits in pages that the file already has.
func (w *Writer) putLoss(last bool) {
	next := w.stored
	next.RunLost, next.Closed = w.runLost || w.run.Revision > next.Run, last
	w.mu.Lock()
	next.Lost = w.lost + w.added - next.Exchanges
	w.mu.Unlock()
	_ = w.put(nil, next) // Failing that, the recording has no end, which is a gap too.
}

// put commits records with the state that they lead to, unless that is already stored, and forgets their blocks.
func (w *Writer) put(records []record, next state) error {
	if next == w.stored && w.revision > 0 {
		return nil
	}
	defer w.silence.Reset(w.patience)
	w.revision++
	packed, err := packFacts(stateKey, w.revision, next)
	if err != nil {
		return err
	}
	if err := w.disk.put(append(records, packed)); err != nil {
		return err
	}
	w.stored = next

	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.full) > 0 && w.full[0].total <= next.Exchanges {
		w.fullBytes -= len(w.full[0].bytes)
		w.full = slices.Delete(w.full, 0, 1)
	}
	return nil
}
