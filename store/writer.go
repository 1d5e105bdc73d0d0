package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// commitEvery is about the most that a killed recorder loses.
	commitEvery = 200 * time.Millisecond
	// maxQueue bounds the weight of the exchanges that wait to be redacted.
	maxQueue = 16 << 20
	// maxBody keeps any exchange within one block.
	maxBody = 24 << 20
)

var (
	errSlowDisk   = errors.New("the disk cannot keep up, so exchanges are being left out of the recording")
	errUnstorable = errors.New("an exchange could not be stored, and is left out of the recording")
)

// Options adjust a Writer.
type Options struct {
	// FullBodies keeps the body values that are masked by default. Recognised credentials still go.
	FullBodies bool
	// OnTrouble is called at most once, from another goroutine, when writing first fails or falls too far
	// behind. The writer keeps trying.
	OnTrouble func(error)
}

// A Writer redacts a run and stores it. It is safe for concurrent use.
//
// Add queues an exchange, one goroutine redacts and packs the queue, and a committer writes what is packed.
type Writer struct {
	level     redact.Level
	committer *committer
	wake      chan struct{}
	packed    chan struct{}
	close     func() error

	mu     sync.Mutex
	room   sync.Cond
	queue  []trace.Exchange
	weight int64
	run    *trace.Run // nil once taken
	closed bool

	// These belong to the goroutine.
	block       blockEncoder
	blockNumber uint32
	blockGrew   bool
	runRevision uint32
	runDue      time.Time
}

// Create starts a recording at path, readable by its owner only. If the path exists, the error is fs.ErrExist.
func Create(path string, options Options) (*Writer, error) {
	db, err := createDatabase(path)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s: %w, and a recording never overwrites one; choose another name", path, fs.ErrExist)
	} else if err != nil {
		return nil, fmt.Errorf("cannot create the recording: %w", err)
	}
	w, err := newWriter(db, defaultLimits, options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot create the recording: %w", err), os.Remove(path))
	}
	return w, nil
}

func newWriter(d disk, l limits, options Options) (*Writer, error) {
	c, err := startCommitter(d, l, options.OnTrouble)
	if err != nil {
		return nil, err
	}
	w := &Writer{level: redact.Default, committer: c, wake: make(chan struct{}, 1), packed: make(chan struct{})}
	if options.FullBodies {
		w.level = redact.FullBodies
	}
	w.room.L = &w.mu
	w.close = sync.OnceValue(w.finish)
	go w.work()
	return w, nil
}

// Add records a raw exchange, whose headers the caller must not change afterwards. It never waits for the
// disk; it waits a moment only when exchanges come faster than they can be redacted. After Close it does nothing.
func (w *Writer) Add(x *trace.Exchange) {
	heft := weightOf(x)
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.weight >= maxQueue && !w.closed {
		w.room.Wait()
	}
	if w.closed {
		return
	}
	w.queue = append(w.queue, *x)
	if w.weight += heft; w.weight >= fullBlock {
		signal(w.wake)
	}
}

func weightOf(x *trace.Exchange) int64 {
	size := len(x.Error) + len(x.Operation) + len(x.Request.Method) + len(x.Request.URL) + len(x.Request.Body.Text) + len(x.Response.Body.Text)
	for _, header := range [...]trace.Header{x.Request.Header, x.Response.Header} {
		for _, field := range header {
			size += len(field.Name) + len(field.Value)
		}
	}
	return weight(size, contents{1, uint32(len(x.Request.Header) + len(x.Response.Header))})
}

// SetRun replaces the run's facts, whose slices the caller must not change afterwards, except by appending.
// Format and Live are the reader's to set.
func (w *Writer) SetRun(run trace.Run) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.run = &run
}

// Close writes what is left and marks the recording as ended. An error means that it has a gap.
func (w *Writer) Close() error { return w.close() }

func (w *Writer) finish() error {
	w.mu.Lock()
	w.closed = true
	w.room.Broadcast()
	w.mu.Unlock()
	signal(w.wake)
	<-w.packed
	if err := w.committer.close(); err != nil {
		return fmt.Errorf("the recording is incomplete: %w", err)
	}
	return nil
}

func (w *Writer) work() {
	defer close(w.packed)
	ticker := time.NewTicker(commitEvery)
	defer ticker.Stop()
	var batch []trace.Exchange
	for closed := false; !closed; {
		due := false
		select {
		case <-w.wake:
		case <-ticker.C:
			due = true
		}
		w.mu.Lock()
		batch, w.queue, w.weight, closed = w.queue, batch[:0], 0, w.closed
		w.room.Broadcast()
		w.mu.Unlock()

		for i := range batch {
			w.packExchange(&batch[i])
		}
		clear(batch)
		if due || closed {
			w.packBlock()
			w.packRun(closed)
			signal(w.committer.wake)
		}
	}
}

func (w *Writer) packExchange(raw *trace.Exchange) {
	if w.committer.full() {
		w.committer.lose(errSlowDisk)
		return
	}
	x := w.storable(raw)
	if x == nil {
		w.committer.lose(errUnstorable)
		return
	}
	w.block.add(x)
	w.blockGrew = true
	if w.block.full() {
		w.packBlock()
		w.block.reset()
		w.blockNumber++
	}
}

// storable returns the redacted copy that fits a block, or nil.
func (w *Writer) storable(raw *trace.Exchange) *trace.Exchange {
	// Redaction parses whatever the network sent. A fault in it must cost one exchange, not the destroy.
	defer func() { _ = recover() }()
	x := redact.Exchange(raw, w.level)
	for _, body := range [...]*trace.Body{&x.Request.Body, &x.Response.Body} {
		if len(body.Text) > maxBody {
			body.Text, body.Loss = body.Text[:maxBody], trace.Cut
		}
	}
	if weightOf(x) > maxWeight-16*fullBlock { // The margin covers the rest of the block and the length prefixes.
		return nil
	}
	return x
}

// packBlock hands over the open block. It is written again as it grows, so that slow polling compresses as
// well as a flood does.
func (w *Writer) packBlock() {
	if w.blockGrew {
		w.committer.addBlock(w.block.pack(w.blockNumber))
		w.blockGrew = false
	}
}

// packRun spends at most a tenth of the time on the run's facts, which grow with Terraform's output.
func (w *Writer) packRun(last bool) {
	start := time.Now()
	if !last && start.Before(w.runDue) {
		return
	}
	w.mu.Lock()
	run := w.run
	w.run = nil
	w.mu.Unlock()
	if run != nil {
		w.runRevision++
		w.committer.setRun(packFacts(runKey, w.runRevision, redact.Run(*run)))
		w.runDue = start.Add(10 * time.Since(start))
	}
}
