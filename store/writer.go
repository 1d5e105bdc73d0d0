package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

// maxBody keeps any exchange within one block.
const maxBody = 24 << 20

var (
	errSlowDisk   = errors.New("the disk cannot keep up, so exchanges are being left out of the recording")
	errUnstorable = errors.New("an exchange could not be stored, and is left out of the recording")
)

// Options adjust a Writer.
type Options struct {
	// OnTrouble is called at most once, from any goroutine, when writing first fails or falls too far
	// behind. The writer keeps trying.
	OnTrouble func(error)
}

// limits are the sizes and times by which a writer rides out a bad disk.
type limits struct {
	// backlog is how many bytes of full blocks may wait for the disk.
	backlog int
	// patience is how long closing waits for one commit.
	patience time.Duration
}

var defaultLimits = limits{backlog: 32 << 20, patience: 15 * time.Second}

// A Writer stores a run. It is safe for concurrent use.
type Writer struct {
	limits
	commits
	onTrouble func(error)
	troubled  atomic.Bool
	// newRun is nil once it has been taken.
	newRun atomic.Pointer[redact.Run]
	// silence starts anew at each answer of the disk.
	silence *time.Timer
	closing chan struct{}
	done    chan error
	close   func() error

	mu         sync.Mutex
	open       blockEncoder
	openNumber uint32
	// full holds the blocks that are not on the disk yet, oldest first.
	full        []packedBlock
	fullBytes   int
	added, lost int
	closed      bool
}

type packedBlock struct {
	record
	// total counts its exchanges and those of all earlier blocks.
	total int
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

// newWriter returns once the disk holds an empty recording.
func newWriter(d disk, l limits, options Options) (*Writer, error) {
	w := &Writer{
		limits: l, commits: commits{disk: d}, onTrouble: options.OnTrouble,
		silence: time.NewTimer(l.patience), closing: make(chan struct{}), done: make(chan error, 1),
	}
	if err := w.put(nil, state{}); err != nil {
		return nil, errors.Join(err, d.close())
	}
	w.close = sync.OnceValue(w.finish)
	go w.commitUntilClosed()
	return w, nil
}

// Add records an exchange, and never waits for the disk. The zero Exchange counts as one that is lost.
func (w *Writer) Add(e redact.Exchange) {
	if err := w.add(e); err != nil {
		w.trouble(err)
	}
}

func (w *Writer) add(e redact.Exchange) error {
	x, fits := storable(e)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closed:
		return nil
	case !fits:
		w.lost++
		return errUnstorable
	case w.fullBytes >= w.backlog:
		w.lost++
		return errSlowDisk
	}
	w.open.add(&x)
	w.added++
	if w.open.full() {
		block := w.packOpen()
		w.full, w.fullBytes = append(w.full, block), w.fullBytes+len(block.bytes)
		w.open.reset()
		w.openNumber++
	}
	return nil
}

func (w *Writer) packOpen() packedBlock { return packedBlock{w.open.pack(w.openNumber), w.added} }

func (w *Writer) trouble(err error) {
	if w.onTrouble != nil && w.troubled.CompareAndSwap(false, true) {
		w.onTrouble(err)
	}
}

// storable returns a copy as it is stored, and whether that fits a block.
func storable(e redact.Exchange) (x trace.Exchange, fits bool) {
	if e.Trace() == nil {
		return x, false
	}
	x = *e.Trace()
	x.ResourceType = ""
	for _, body := range [...]*trace.Body{&x.Request.Body, &x.Response.Body} {
		if len(body.Text) > maxBody {
			body.Text, body.Loss = body.Text[:maxBody], trace.Cut
		}
	}
	// The margin covers the rest of the block and the length prefixes.
	return x, weightOf(&x) <= maxWeight-16*fullBlock
}

func weightOf(x *trace.Exchange) int64 {
	size := len(x.Error) + len(x.Operation) + len(x.Request.Method) + len(x.Request.URL) + len(x.Request.Proto) +
		len(x.Request.Body.Text) + len(x.Response.Body.Text)
	for _, header := range [...]trace.Header{x.Request.Header, x.Response.Header} {
		for _, field := range header {
			size += len(field.Name) + len(field.Value)
		}
	}
	return weight(size, contents{1, uint32(len(x.Request.Header) + len(x.Response.Header))})
}

// SetRun replaces the run's facts. Format and Live are the reader's to set.
func (w *Writer) SetRun(run redact.Run) { w.newRun.Store(&run) }

// Close writes what is left and marks the recording as ended. An error means that it has a gap.
func (w *Writer) Close() error {
	if err := w.close(); err != nil {
		return fmt.Errorf("the recording is incomplete: %w", err)
	}
	return nil
}

// finish waits for the last commit for as long as the disk makes progress.
func (w *Writer) finish() error {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	close(w.closing)
	w.silence.Reset(w.patience)
	select {
	case err := <-w.done:
		return err
	case <-w.silence.C:
		return fmt.Errorf("the disk has not answered for %s", w.patience)
	}
}
