package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// limits are the sizes and times by which a writer rides out a bad disk.
type limits struct {
	// backlog is how many bytes of packed blocks may wait for the disk.
	backlog int
	// patience is how long closing waits for one commit.
	patience time.Duration
}

var defaultLimits = limits{backlog: 32 << 20, patience: 15 * time.Second}

const maxCommit = 4 << 20

// A committer moves records to the disk on a goroutine of its own, so that nothing else waits for the disk.
type committer struct {
	disk disk
	limits
	onTrouble func(error)
	troubled  atomic.Bool

	wake     chan struct{}
	progress chan struct{}
	done     chan error

	mu      sync.Mutex
	blocks  []record // oldest first; a block leaves once it is on the disk
	size    int
	run     record // its Revision is 0 while there is none
	runLost bool
	packed  int // exchanges in all the blocks so far
	lost    int
	tail    header // of the newest block

	// These belong to the goroutine.
	stored     state
	storedTail header
	revision   uint32
}

// startCommitter returns once the disk holds an empty recording.
func startCommitter(d disk, l limits, onTrouble func(error)) (*committer, error) {
	c := &committer{
		disk: d, limits: l, onTrouble: onTrouble,
		wake: make(chan struct{}, 1), progress: make(chan struct{}, 1), done: make(chan error, 1),
	}
	if err := c.put(nil, state{}); err != nil {
		return nil, errors.Join(err, d.close())
	}
	go c.work()
	return c, nil
}

// addBlock queues a new block, or a longer revision of the newest one.
func (c *committer) addBlock(block record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.packed += growth(c.tail, block.header)
	c.tail = block.header
	if last := len(c.blocks) - 1; last >= 0 && c.blocks[last].Number == block.Number {
		c.size -= len(c.blocks[last].bytes)
		c.blocks = c.blocks[:last]
	}
	c.blocks = append(c.blocks, block)
	c.size += len(block.bytes)
}

// growth returns how many exchanges block adds to a file that ends with tail.
func growth(tail, block header) int {
	if block.Number == tail.Number {
		return int(block.Contents.Exchanges - tail.Contents.Exchanges)
	}
	return int(block.Contents.Exchanges)
}

// setRun queues the run's record, or takes note that it could not be made.
func (c *committer) setRun(run record, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.runLost = err != nil; !c.runLost {
		c.run = run
	}
}

func (c *committer) full() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size >= c.backlog
}

// lose counts an exchange that will never be written.
func (c *committer) lose(why error) {
	c.mu.Lock()
	c.lost++
	c.mu.Unlock()
	c.trouble(why)
}

func (c *committer) trouble(err error) {
	if c.onTrouble != nil && c.troubled.CompareAndSwap(false, true) {
		c.onTrouble(err)
	}
}

// signal wakes the receiver of a channel with room for one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *committer) work() {
	for range c.wake {
		if err := c.drain(false); err != nil {
			c.trouble(fmt.Errorf("cannot write the recording: %w", err))
		}
	}
	err := c.drain(true)
	if err == nil && c.stored.Lost > 0 {
		err = fmt.Errorf("%d exchanges could not be written", c.stored.Lost)
	}
	c.done <- errors.Join(err, c.disk.close())
}

// drain commits the backlog. What the disk refuses stays queued, and the file says that it is missing.
func (c *committer) drain(closing bool) error {
	for limit := maxCommit; ; {
		records, next, all := c.take(limit)
		next.Closed = closing && all
		if len(records) == 0 && next == c.stored {
			return nil
		}
		err := c.put(records, next)
		if err != nil && limit > 0 && len(records) > 1 {
			limit = 0 // One record at a time may still fit.
			continue
		}
		if err != nil {
			c.confess(closing)
			return err
		}
		c.release(records)
		if all {
			return nil
		}
	}
}

// take returns about limit bytes of records, the state that committing them leads to, and whether they
// are all that is waiting.
func (c *committer) take(limit int) (records []record, next state, all bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next = state{Blocks: c.stored.Blocks, Exchanges: c.stored.Exchanges, Run: c.stored.Run, Lost: c.lost, RunLost: c.runLost}
	tail, size := c.storedTail, 0
	for _, block := range c.blocks {
		if size > limit {
			return records, next, false
		}
		records = append(records, block)
		next.Blocks, next.Exchanges = block.Number+1, next.Exchanges+growth(tail, block.header)
		tail, size = block.header, size+len(block.bytes)
	}
	if c.run.Revision > next.Run {
		if size > limit {
			return records, next, false
		}
		records, next.Run = append(records, c.run), c.run.Revision
	}
	return records, next, true
}

// release forgets the blocks among records, unless a longer revision has come meanwhile.
func (c *committer) release(records []record) {
	for _, r := range records {
		if r.Kind == blockKind {
			c.storedTail = r.header
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocks = slices.DeleteFunc(c.blocks, func(block record) bool {
		written := block.Number < c.storedTail.Number || block.header == c.storedTail
		if written {
			c.size -= len(block.bytes)
		}
		return written
	})
}

// confess stores only the count of what is missing, which usually fits in pages that the file already has.
func (c *committer) confess(closing bool) {
	next := c.stored
	c.mu.Lock()
	next.Lost, next.RunLost, next.Closed = c.lost+c.packed-next.Exchanges, c.runLost || c.run.Revision > next.Run, closing
	c.mu.Unlock()
	if next != c.stored {
		_ = c.put(nil, next) // Failing that, the recording has no end, which is a gap too.
	}
}

func (c *committer) put(records []record, next state) error {
	defer signal(c.progress)
	c.revision++
	account, err := packFacts(stateKey, c.revision, next)
	if err != nil {
		return err
	}
	if err := c.disk.put(append(records, account)); err != nil {
		return err
	}
	c.stored = next
	return nil
}

// close waits for the backlog for as long as the disk makes progress.
func (c *committer) close() error {
	close(c.wake)
	for {
		select {
		case err := <-c.done:
			return err
		case <-c.progress:
		case <-time.After(c.patience):
			return fmt.Errorf("the disk has not answered for %s", c.patience)
		}
	}
}
