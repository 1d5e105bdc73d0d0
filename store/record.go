// Package store writes and reads recordings: one bbolt file for each run. It takes only what is redacted.
// docs/recording-format.md describes the format.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// formatVersion changes when an older deletetrace would misread a recording.
const formatVersion = 1

// A kind says what a record holds. Each kind has a bucket of its own.
type kind uint8

const (
	stateKind kind = iota + 1
	runKind
	blockKind
)

var buckets = [...]string{stateKind: "state", runKind: "run", blockKind: "exchanges"}

// A key names a record. Blocks count from 0; there is one state and one run.
type key struct {
	kind   kind
	number uint32
}

var (
	stateKey = key{kind: stateKind}
	runKey   = key{kind: runKind}
)

func (k key) bucket() []byte { return []byte(buckets[k.kind]) }
func (k key) name() []byte   { return binary.BigEndian.AppendUint32(nil, k.number) }

// A header starts every record. It names and checks the record without help from the database, so that
// records can be found in a file whose tree is damaged.
type header struct {
	// The fields up to Version stay as they are in every version of the format.
	Magic    [4]byte
	Checksum uint32 // of all that follows it
	Size     uint32 // of the whole record
	Version  uint8

	Kind     kind
	Number   uint32
	Revision uint32 // rises each time the key is written again
	Packed   uint32 // the size of the zstd frame that follows
	Unpacked uint32
	Contents contents
}

// contents counts what a record decodes to.
type contents struct{ Exchanges, Fields uint32 }

const (
	recordMagic = "\x89DTR"
	headerSize  = 38
	checkedFrom = 8

	// No record weighs more than maxWeight, or more than maxExpansion times its size: the writer pads
	// those that compress better. So a reader knows a bomb before it unpacks anything.
	maxWeight    = 64 << 20
	maxExpansion = 256
	maxRecord    = maxWeight + 1<<20
)

// weight is roughly the memory that decoding and analysing so much takes.
func weight(unpacked int, c contents) int64 {
	return int64(unpacked) + 1024*int64(c.Exchanges) + 32*int64(c.Fields)
}

var errDamaged = errors.New("damaged")

// A VersionError reports a recording in a format that only a later deletetrace can read.
type VersionError struct{ Version int }

func (e VersionError) Error() string {
	return fmt.Sprintf("this recording has format version %d, and this deletetrace reads up to version %d; upgrade deletetrace",
		e.Version, formatVersion)
}

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<20)) // Only a wrong option fails.
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // Only a wrong option fails.
		return decoder
	})
)

// A record is one value in the database: a header, a zstd frame and perhaps padding.
type record struct {
	header
	bytes []byte
}

func (r record) key() key { return key{r.Kind, r.Number} }

func pack(k key, revision uint32, content []byte, c contents) record {
	data := compressor().EncodeAll(content, make([]byte, headerSize, headerSize+len(content)/8))
	h := header{
		Magic: [4]byte([]byte(recordMagic)), Version: formatVersion, Kind: k.kind, Number: k.number, Revision: revision,
		Packed: uint32(len(data) - headerSize), Unpacked: uint32(len(content)), Contents: c,
	}
	// A buffer of the exact size, since a Cache keeps it.
	padded := make([]byte, max(len(data), int(weight(len(content), c)/maxExpansion)))
	copy(padded, data)
	return seal(h, padded)
}

// seal writes the header, with its size and checksum, at the start of data.
func seal(h header, data []byte) record {
	h.Size = uint32(len(data))
	_, _ = binary.Encode(data, binary.LittleEndian, h) // There is room.
	h.Checksum = checksum(data)
	binary.LittleEndian.PutUint32(data[len(recordMagic):], h.Checksum)
	return record{h, data}
}

func checksum(data []byte) uint32 { return crc32.ChecksumIEEE(data[checkedFrom:]) }

// verify returns the record that data holds, if it is intact and within the limits.
func verify(h header, data []byte) (record, error) {
	if h.Checksum != checksum(data) {
		return record{}, errDamaged
	}
	if h.Version > formatVersion {
		return record{}, VersionError{int(h.Version)}
	}
	claimed := weight(int(h.Unpacked), h.Contents)
	if h.Packed > h.Size-headerSize || claimed > maxWeight || claimed/maxExpansion > int64(h.Size) {
		return record{}, errDamaged
	}
	return record{h, data}, nil
}

func (r record) unpack() ([]byte, error) {
	const slack = 16 // lets zstd copy in whole words
	frame := r.bytes[headerSize : headerSize+r.Packed]
	content, err := decompressor().DecodeAll(frame, make([]byte, 0, r.Unpacked+slack))
	if err != nil || len(content) != int(r.Unpacked) {
		return nil, errDamaged
	}
	return content, nil
}
