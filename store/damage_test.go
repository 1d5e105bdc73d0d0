package store

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	bolt "go.etcd.io/bbolt"

	"github.com/deletetrace/deletetrace/trace"
)

func scanBytes(content []byte) (exchanges []*trace.Exchange, run trace.Run, err error) {
	run, err = (&Reader{content: content}).Scan(func(x *trace.Exchange) { exchanges = append(exchanges, x) })
	return exchanges, run, err
}

// forge returns a database that holds the given records, each in a commit of its own.
func forge(t testing.TB, records ...record) []byte {
	path := filepath.Join(t.TempDir(), "forged.dtrace")
	db := must(createDatabase(path))
	db.db.NoSync, db.db.NoGrowSync = true, true
	for _, r := range records {
		if err := db.put([]record{r}); err != nil {
			t.Fatal(err)
		}
	}
	db.close()
	return must(os.ReadFile(path))
}

func closedState(blocks uint32, exchanges int) record {
	return must(packFacts(stateKey, math.MaxUint32, state{Blocks: blocks, Exchanges: exchanges, Closed: true}))
}

// grownRecording has branch pages, and stale revisions of its blocks in its free pages.
func grownRecording(t testing.TB, blocks, each int) []byte {
	var records []record
	for number := range blocks {
		var block blockEncoder
		for i := range each {
			block.add(poll(number*each + i + 1))
			records = append(records, block.pack(uint32(number)))
		}
	}
	return forge(t, append(records, closedState(uint32(blocks), blocks*each))...)
}

func TestDeepTreeIsReadWithoutASweep(t *testing.T) {
	const blocks = 1500
	content := grownRecording(t, blocks, 1)
	f, count := newFile(bytes.NewReader(content), int64(len(content))), 0
	f.blocks(0, blocks, func(record) { count++ })
	if count != blocks || f.found != nil {
		t.Errorf("got %d blocks; swept: %v", count, f.found != nil)
	}
}

func TestDamageIsNeverSilent(t *testing.T) {
	const total = 120
	intact := grownRecording(t, total/4, 4)
	page := func(r *rand.Rand, b []byte) []byte { return b[r.IntN(len(b)/pageSize)*pageSize:][:pageSize] }
	harms := map[string]func(*rand.Rand, []byte) []byte{
		"cut":    func(r *rand.Rand, b []byte) []byte { return b[:r.IntN(len(b))] },
		"zeroed": func(r *rand.Rand, b []byte) []byte { clear(page(r, b)); return b },
		"copied": func(r *rand.Rand, b []byte) []byte { copy(page(r, b), page(r, b)); return b },
		"shifted": func(r *rand.Rand, b []byte) []byte {
			return slices.Insert(b, r.IntN(len(b)), '\r')
		},
		"flipped": func(r *rand.Rand, b []byte) []byte {
			for range 1 + r.IntN(8) {
				b[r.IntN(len(b))] ^= 1 << r.IntN(8)
			}
			return b
		},
		"page headers": func(r *rand.Rand, b []byte) []byte {
			for range 1 + r.IntN(40) {
				page(r, b)[r.IntN(80)] = byte(r.Uint32())
			}
			return b
		},
	}
	originals, _, _ := scanBytes(intact)
	for name, harm := range harms {
		const rounds = 150
		saved := 0
		for seed := range uint64(rounds) {
			exchanges, run, err := scanBytes(harm(rand.New(rand.NewPCG(seed, 2)), slices.Clone(intact)))
			if err != nil && !errors.Is(err, errUnreadable) || err == nil && len(exchanges) != total && (!run.Gaps || len(run.Notes) == 0) {
				t.Fatalf("%s %d: %d exchanges, %+v, %v", name, seed, len(exchanges), run, err)
			}
			for i, x := range exchanges {
				if i > 0 && x.ID <= exchanges[i-1].ID || !reflect.DeepEqual(x, originals[x.ID-1]) {
					t.Fatalf("%s %d: exchange %d is wrong or out of order", name, seed, x.ID)
				}
			}
			saved += len(exchanges)
		}
		if share := float64(saved) / (rounds * total); share < 0.85 && (name != "cut" || share < 0.35) {
			t.Errorf("%s: only %.0f%% was saved", name, 100*share)
		}
	}
}

func TestBranchThatPointsAtItself(t *testing.T) {
	content, looped := grownRecording(t, 30, 4), 0
	for id := range len(content) / pageSize {
		if n := (node{page: content[id*pageSize:][:pageSize]}); n.valid() && n.flags() == branchPage {
			for i := range n.count() {
				le.PutUint64(n.element(i)[8:], uint64(id))
				looped++
			}
		}
	}
	if exchanges, run, err := scanBytes(content); looped == 0 || len(exchanges) != 120 || run.Gaps || err != nil {
		t.Errorf("with %d loops: %d exchanges, %+v, %v", looped, len(exchanges), run, err)
	}
}

func TestBombsAreRefusedCheaply(t *testing.T) {
	// lie returns r without its padding, and with a changed header that is correctly sealed.
	lie := func(r record, change func(*header)) record {
		change(&r.header)
		return seal(r.header, slices.Clone(r.bytes[:headerSize+r.Packed]))
	}
	zeros := pack(key{blockKind, 0}, 1, make([]byte, 32<<20), contents{Exchanges: 1})
	var block blockEncoder
	block.add(poll(1))
	events := pack(runKey, 1, []byte(`{"terraform":[`+strings.Repeat("{},", 1<<20)+"{}]}"), contents{})
	overlapping := slices.Clone(zeros.bytes[:headerSize])
	le.PutUint32(overlapping[checkedFrom:], 100<<10)

	for name, content := range map[string][]byte{
		"admitted size":  forge(t, closedState(1, 1), lie(zeros, func(*header) {})),
		"hidden size":    forge(t, closedState(1, 1), lie(zeros, func(h *header) { h.Unpacked = 1000 })),
		"many exchanges": forge(t, closedState(1, 1), lie(block.pack(0), func(h *header) { h.Contents.Exchanges = 1 << 30 })),
		"many fields":    forge(t, closedState(1, 1), lie(block.pack(0), func(h *header) { h.Contents.Fields = 1 << 30 })),
		"long frame":     forge(t, closedState(1, 1), lie(block.pack(0), func(h *header) { h.Packed = math.MaxUint32 })),
		"many blocks":    forge(t, closedState(math.MaxUint32, math.MaxInt)),
		"many events":    forge(t, events),
		"overlaps":       bytes.Repeat(overlapping, 10000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := scanBytes(content)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errUnreadable) || used > 80<<20 {
			t.Errorf("%s: %v, after allocating %d MB", name, err, used>>20)
		}
	}
}

func TestWellCompressedBlocksAreNotTakenForBombs(t *testing.T) {
	var block blockEncoder
	block.add(&trace.Exchange{ID: 1, Response: trace.Response{Body: trace.NewBody(strings.Repeat(" ", 5<<20))}})
	if exchanges, run, err := scanBytes(forge(t, block.pack(0), closedState(1, 1))); len(exchanges) != 1 || run.Gaps {
		t.Errorf("got %d exchanges, %+v, %v", len(exchanges), run, err)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	newer := closedState(0, 0)
	newer.Version++
	content := forge(t, seal(newer.header, newer.bytes))
	for range 2 {
		if _, _, err := scanBytes(content); err == nil || !strings.Contains(err.Error(), "upgrade deletetrace") {
			t.Errorf("got %v", err)
		}
		clear(content[:2*pageSize]) // And again without a tree.
	}
}

func TestAnotherProgramsDatabaseIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.db")
	must(bolt.Open(path, 0o600, nil)).Close()
	if _, err := must(Open(path)).Scan(nil); !errors.Is(err, errUnreadable) {
		t.Errorf("got %v", err)
	}
}

func TestStreamThatBreaksOffGivesItsStart(t *testing.T) {
	content := grownRecording(t, 30, 4)
	stream := io.MultiReader(bytes.NewReader(content[:len(content)/2]), iotest.ErrReader(io.ErrUnexpectedEOF))
	if exchanges, run := scanAll(t, must(Read(stream))); len(exchanges) < 20 || !run.Gaps {
		t.Errorf("got %d exchanges and %+v", len(exchanges), run)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(grownRecording(f, 6, 2))
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, run, err := scanBytes(content); err == nil && run.Gaps && len(run.Notes) == 0 {
			t.Error("a gap without a note")
		}
	})
}

// FuzzBlock gets past the checksum, as a file's author can.
func FuzzBlock(f *testing.F) {
	var block blockEncoder
	block.add(poll(1))
	block.add(poll(2))
	f.Add(block.content, uint8(block.Exchanges), uint8(block.Fields))
	f.Fuzz(func(t *testing.T, content []byte, count, fields uint8) {
		exchanges, err := pack(key{blockKind, 0}, 1, content, contents{uint32(count), uint32(fields)}).exchanges()
		if err == nil && len(exchanges) != int(count) {
			t.Errorf("got %d exchanges, want %d", len(exchanges), count)
		}
	})
}
