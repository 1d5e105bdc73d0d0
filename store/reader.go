package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/deletetrace/deletetrace/trace"
)

// Format is a recording's trace.Run.Format.
const Format = "recording"

// maxStream bounds a recording that has to be held in memory. It is over a million exchanges.
const maxStream = 256 << 20

var errUnreadable = errors.New("nothing in this file can be read as a recording: it is cut short or damaged, " +
	"or is another program's database; get a new copy, or record again")

// A Reader is a trace.Source for one recording. It holds nothing open between scans, and never holds up
// the recorder. It is not safe for concurrent use.
type Reader struct {
	path     string
	identity os.FileInfo
	content  []byte // stands in for path when the recording came as a stream

	// block is the last block scanned, which may still grow, and taken is how many exchanges it held.
	block uint32
	taken int
	total int

	run         trace.Run
	runRevision uint32
}

// Open opens the recording at path, which may still be being written.
func Open(path string) (*Reader, error) {
	identity, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &Reader{path: path, identity: identity}, nil
}

// Read opens a recording that comes as a stream, such as standard input or a gzipped file.
func Read(stream io.Reader) (*Reader, error) {
	content, err := io.ReadAll(io.LimitReader(stream, maxStream+1))
	if len(content) > maxStream {
		return nil, fmt.Errorf("a recording that is piped in or compressed can have at most %d MB; save it as a plain file and name that",
			maxStream>>20)
	}
	// A stream that breaks off is a cut recording, and Scan says what is missing.
	if err != nil && len(content) == 0 {
		return nil, err
	}
	return &Reader{content: content}, nil
}

// Scan implements trace.Source. Each later call gives only the exchanges written since, and the run's
// facts as they are then; Run.Live says whether more can come.
func (r *Reader) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	return r.scan(func(_ record, exchanges []trace.Exchange, known int) {
		for i := known; i < len(exchanges); i++ {
			each(&exchanges[i])
		}
	})
}

// A blockFunc receives a block, of whose exchanges the first few are known from an earlier scan.
type blockFunc func(block record, exchanges []trace.Exchange, known int)

func (r *Reader) scan(each blockFunc) (trace.Run, error) {
	if r.identity == nil {
		return r.scanFile(newFile(bytes.NewReader(r.content), int64(len(r.content))), false, each)
	}
	handle, err := os.Open(r.path)
	if err != nil {
		return trace.Run{}, err
	}
	defer handle.Close()
	// Asked before the state is read, so that a recorder which ends in between is not taken for killed.
	live := lockedByWriter(handle)
	info, err := handle.Stat()
	if err != nil {
		return trace.Run{}, err
	}
	if !os.SameFile(info, r.identity) {
		return trace.Run{}, errors.New("the recording was replaced while it was being read; open it again")
	}
	return r.scanFile(newFile(handle, info.Size()), live, each)
}

func (r *Reader) scanFile(f *file, live bool, each blockFunc) (trace.Run, error) {
	s, err := readState(f, live)
	if err != nil && !errors.Is(err, errDamaged) {
		return trace.Run{}, err
	}
	stateLost := err != nil
	if s.Run > r.runRevision || stateLost {
		r.readRun(f)
	}
	if r.total < s.Exchanges || f.found != nil {
		r.readBlocks(f, s.Blocks, each)
	}
	if r.total == 0 && (stateLost || s.Exchanges > 0) {
		return trace.Run{}, errUnreadable
	}
	return r.describe(s, live), nil
}

func readState(f *file, live bool) (state, error) {
	stored, err := f.get(stateKey)
	if err != nil {
		return state{}, err
	}
	s, err := unpackFacts[state](stored)
	if f.found != nil || err == nil && (live || s.Closed) {
		return s, err
	}
	// The tree may lead to an older commit than the file holds.
	if err := f.sweep(); err != nil {
		return state{}, err
	}
	return readState(f, live)
}

// readRun leaves the facts as they were if the record is damaged, which describe then reports.
func (r *Reader) readRun(f *file) {
	if stored, err := f.get(runKey); err == nil {
		if run, err := unpackFacts[trace.Run](stored); err == nil {
			r.run, r.runRevision = run, stored.Revision
		}
	}
}

// readBlocks decodes a little ahead of each. It skips damaged blocks, which describe then reports.
func (r *Reader) readBlocks(f *file, count uint32, each blockFunc) {
	type decoded struct {
		block     record
		exchanges []trace.Exchange
	}
	ahead := make(chan decoded, 1)
	go func(first uint32) {
		defer close(ahead)
		f.blocks(first, count, func(block record) {
			if exchanges, err := block.exchanges(); err == nil {
				ahead <- decoded{block, exchanges}
			}
		})
	}(r.block)
	for d := range ahead {
		if d.block.Number != r.block {
			r.block, r.taken = d.block.Number, 0
		}
		if fresh := len(d.exchanges) - r.taken; fresh > 0 {
			each(d.block, d.exchanges, r.taken)
			r.taken += fresh
			r.total += fresh
		}
	}
}

// describe returns the run's facts, with every gap that the file shows.
func (r *Reader) describe(s state, live bool) trace.Run {
	run := r.run
	run.Format, run.Live = Format, live && !s.Closed
	gap := func(note string) {
		run.Gaps, run.Complete = true, false
		run.Notes = append(slices.Clip(run.Notes), note)
	}
	if s.Lost > 0 {
		gap(fmt.Sprintf("the recorder could not write %d of %d exchanges, as when a disk is full or very slow", s.Lost, s.Lost+s.Exchanges))
	}
	if r.total < s.Exchanges {
		gap(fmt.Sprintf("the recording is cut short or damaged: %d of its %d exchanges cannot be read", s.Exchanges-r.total, s.Exchanges))
	}
	if s.RunLost || r.runRevision < s.Run {
		gap("the recording lacks part of what Terraform and the recorder said about the run")
	}
	if !s.Closed && !live {
		gap("the recording has no end: its recorder was killed or could not write, or this copy is incomplete")
	}
	return run
}
