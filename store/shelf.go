package store

import (
	"fmt"
	"sync"

	"github.com/deletetrace/deletetrace/trace"
)

// A Shelf is a trace.Source that keeps what passes through it, compressed in memory, so that an exchange
// can be fetched again. It redacts nothing. Exchange may be called during a Scan, from any goroutine.
type Shelf struct {
	source trace.Source

	mu     sync.Mutex
	slots  map[int]slot
	blocks []record
	// open and loose hold the exchanges that do not fill a block yet. They will be the next of blocks.
	open  blockEncoder
	loose []trace.Exchange
	// unpacked caches a few blocks, since neighbouring IDs can lie in neighbouring blocks.
	unpacked [8]unpackedBlock
}

type slot struct{ block, position int32 }

type unpackedBlock struct {
	block     int32
	exchanges []trace.Exchange
}

// Keep returns a shelf that reads from source.
func Keep(source trace.Source) *Shelf {
	return &Shelf{source: source, slots: map[int]slot{}}
}

// Scan implements trace.Source.
func (s *Shelf) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	if recording, ok := s.source.(*Reader); ok {
		return recording.scan(func(block record, exchanges []trace.Exchange, known int) {
			s.keepBlock(block, exchanges, known)
			for i := known; i < len(exchanges); i++ {
				each(&exchanges[i])
			}
		})
	}
	return s.source.Scan(func(x *trace.Exchange) {
		s.keep(x)
		each(x)
	})
}

// keepBlock takes a recording's block as it is. One that has grown replaces its earlier self.
func (s *Shelf) keepBlock(block record, exchanges []trace.Exchange, known int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known > 0 {
		s.blocks = s.blocks[:len(s.blocks)-1]
	}
	for i := known; i < len(exchanges); i++ {
		s.slots[exchanges[i].ID] = slot{int32(len(s.blocks)), int32(i)}
	}
	s.blocks = append(s.blocks, block)
}

func (s *Shelf) keep(x *trace.Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slots[x.ID] = slot{int32(len(s.blocks)), int32(len(s.loose))}
	s.loose = append(s.loose, *x)
	s.open.add(x)
	if s.open.full() {
		s.blocks = append(s.blocks, s.open.pack(0))
		s.open.reset()
		clear(s.loose)
		s.loose = s.loose[:0]
	}
}

// Exchange returns the latest exchange scanned with this ID. Callers must not change its headers.
func (s *Shelf) Exchange(id int) (*trace.Exchange, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, ok := s.slots[id]
	if !ok {
		return nil, fmt.Errorf("the run has no exchange %d", id)
	}
	if int(at.block) == len(s.blocks) {
		return new(s.loose[at.position]), nil
	}
	cached := &s.unpacked[int(at.block)%len(s.unpacked)]
	if cached.block != at.block || int(at.position) >= len(cached.exchanges) {
		exchanges, err := s.blocks[at.block].exchanges()
		if err != nil {
			return nil, fmt.Errorf("exchange %d: %w", id, err)
		}
		*cached = unpackedBlock{at.block, exchanges}
	}
	return new(cached.exchanges[at.position]), nil
}
