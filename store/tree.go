package store

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"io"
	"sort"
)

// Recordings are written by bbolt but read by the few lines below. bbolt's reader waits for the writer's
// lock, can hold the writer up in turn, and trusts every page: a damaged file crashes it, and a page that
// points at itself exhausts memory.
const (
	pageSize       = 4096
	pageHeaderSize = 16
	elementSize    = 16
	branchPage     = 0x01
	leafPage       = 0x02
	boltMagic      = "\xed\xda\x0c\xed"
	// maxDepth is more than a tree of 2^32 blocks needs.
	maxDepth = 8
)

var le = binary.LittleEndian

// Is reports whether a file that starts with head is a recording. It needs 20 bytes.
func Is(head []byte) bool {
	return len(head) > pageHeaderSize && bytes.HasPrefix(head[pageHeaderSize:], []byte(boltMagic))
}

// A tree looks keys up in a bbolt file, which may be changing or damaged.
type tree struct{ file io.ReaderAt }

// A commit is one transaction's view of the tree.
type commit struct {
	id   uint64
	root int64
}

// latest returns the newer of the two commits that the file's meta pages describe.
func (t tree) latest() (newest commit, ok bool) {
	for page := range int64(2) {
		var meta [64]byte
		if _, err := t.file.ReadAt(meta[:], page*pageSize+pageHeaderSize); err != nil {
			continue
		}
		sum := fnv.New64a()
		sum.Write(meta[:56])
		if id := le.Uint64(meta[48:]); sum.Sum64() == le.Uint64(meta[56:]) && id >= newest.id {
			newest, ok = commit{id, pageOffset(meta[16:])}, true
		}
	}
	return newest, ok
}

func pageOffset(id []byte) int64 { return int64(le.Uint64(id)) * pageSize }

// locate returns the offset of a record.
func (t tree) locate(c commit, k key) (int64, bool) {
	bucket, ok := t.find(c.root, k.bucket())
	var root [8]byte
	if _, err := t.file.ReadAt(root[:], bucket); !ok || err != nil {
		return 0, false
	}
	if pageOffset(root[:]) == 0 { // A small bucket's only page follows its 16-byte header.
		return t.find(bucket+16, k.name())
	}
	return t.find(pageOffset(root[:]), k.name())
}

// find descends from the page at the given offset, and returns the offset of name's value.
func (t tree) find(offset int64, name []byte) (int64, bool) {
	buffer := make([]byte, pageSize)
	for range maxDepth {
		size, _ := t.file.ReadAt(buffer, offset) // The last page can be short.
		n := node{t.file, offset, buffer[:size]}
		if !n.valid() {
			break
		}
		i := sort.Search(n.count(), func(i int) bool { return bytes.Compare(n.name(i), name) > 0 }) - 1
		if i < 0 {
			break
		}
		if n.flags() == leafPage {
			start, length := n.nameSpan(i)
			return offset + start + length, bytes.Equal(n.name(i), name)
		}
		offset = pageOffset(n.element(i)[8:])
	}
	return 0, false
}

// A node is a branch or a leaf. Its elements fit its first page; a leaf's names and values run on past it.
type node struct {
	file   io.ReaderAt
	offset int64
	page   []byte
}

func (n node) flags() uint16        { return le.Uint16(n.page[8:]) }
func (n node) count() int           { return int(le.Uint16(n.page[10:])) }
func (n node) element(i int) []byte { return n.page[pageHeaderSize+i*elementSize:] }

func (n node) valid() bool {
	return len(n.page) >= pageHeaderSize && (n.flags() == branchPage || n.flags() == leafPage) &&
		pageHeaderSize+n.count()*elementSize <= len(n.page)
}

func (n node) nameSpan(i int) (start, length int64) {
	element := n.element(i)
	if n.flags() == leafPage {
		element = element[4:]
	}
	return int64(pageHeaderSize+i*elementSize) + int64(le.Uint32(element)), int64(le.Uint32(element[4:]))
}

func (n node) name(i int) []byte {
	const longest = 32
	start, length := n.nameSpan(i)
	length = min(length, longest)
	if start+length <= int64(len(n.page)) {
		return n.page[start : start+length]
	}
	name := make([]byte, length)
	size, _ := n.file.ReadAt(name, n.offset+start) // A short name matches nothing.
	return name[:size]
}
