package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// A file fetches records: through the tree while that works, and then from a sweep of every byte.
type file struct {
	tree
	size int64
	// budget is how many more bytes of records may be read. A hostile file whose records overlap uses it up.
	budget int64
	// found is nil until the file has been swept.
	found map[key]place
}

type place struct {
	offset   int64
	revision uint32
}

func newFile(content io.ReaderAt, size int64) *file {
	return &file{tree: tree{content}, size: size, budget: 8*size + maxRecord}
}

// get returns the newest intact revision of a record.
func (f *file) get(k key) (record, error) {
	if f.found == nil {
		r, err := f.lookUp(k)
		if !errors.Is(err, errDamaged) {
			return r, err
		}
		if err := f.sweep(); err != nil {
			return record{}, err
		}
	}
	if p, ok := f.found[k]; ok {
		return f.recordAt(p.offset)
	}
	return record{}, errDamaged
}

// lookUp takes no lock. A writer reuses a commit's pages only after its next commit, so a look-up that
// fails is tried again if there has been one.
func (f *file) lookUp(k key) (record, error) {
	var tried commit
	for {
		c, ok := f.latest()
		if !ok || c == tried {
			return record{}, errDamaged
		}
		tried = c
		offset, ok := f.locate(c, k)
		if !ok {
			continue
		}
		r, err := f.recordAt(offset)
		if errors.As(err, new(VersionError)) {
			return r, err
		}
		// A reused page can hold another revision of the same record, and that one may not be committed.
		if now, _ := f.latest(); err == nil && r.key() == k && now == c {
			return r, nil
		}
	}
}

func (f *file) recordAt(offset int64) (record, error) {
	var h header
	err := binary.Read(io.NewSectionReader(f.file, offset, headerSize), le, &h)
	if err != nil || string(h.Magic[:]) != recordMagic || h.Size < headerSize || int64(h.Size) > min(maxRecord, f.budget) {
		return record{}, errDamaged
	}
	f.budget -= int64(h.Size)
	data := make([]byte, h.Size)
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return record{}, errDamaged
	}
	return verify(h, data)
}

// sweep finds records by their magic number, in live pages and free ones alike.
func (f *file) sweep() error {
	if f.found != nil {
		return nil
	}
	f.found = map[key]place{}
	window := make([]byte, 1<<20)
	var intactTo int64
	for start := int64(0); start < f.size; start += int64(len(window) - len(recordMagic) + 1) {
		size, _ := f.file.ReadAt(window, start) // What cannot be read is missed, and so reported.
		for at := 0; ; at++ {
			skip := bytes.Index(window[at:size], []byte(recordMagic))
			if skip < 0 {
				break
			}
			at += skip
			offset := start + int64(at)
			if offset < intactTo {
				continue
			}
			r, err := f.recordAt(offset)
			if errors.Is(err, errDamaged) {
				continue
			} else if err != nil {
				return err
			}
			intactTo = offset + int64(r.Size)
			if r.Revision > f.found[r.key()].revision {
				f.found[r.key()] = place{offset, r.Revision}
			}
		}
	}
	return nil
}

// blocks yields the intact blocks from first on, in order. The state says that there are count in all.
func (f *file) blocks(first, count uint32, yield func(record)) {
	for ; f.found == nil && first < count; first++ {
		if r, err := f.get(key{blockKind, first}); err == nil {
			yield(r)
		}
	}
	var numbers []uint32
	for k := range f.found {
		if k.kind == blockKind && k.number >= first {
			numbers = append(numbers, k.number)
		}
	}
	slices.Sort(numbers)
	for _, number := range numbers {
		if r, err := f.get(key{blockKind, number}); err == nil {
			yield(r)
		}
	}
}
