package redact

import (
	"hash/maphash"
	"math/bits"
	"sync/atomic"
)

var seed = maphash.MakeSeed()

// A key is the hash of all that an answer depends on. Its seed is random, so no input can aim at a collision.
type key uint64

func keyOf(text string) key { return key(maphash.String(seed, text)) }

// and returns the key for what k and then next stand for.
func (k key) and(next key) key {
	return key(bits.RotateLeft64(uint64(k)*0x9e3779b97f4a7c15, 29)) ^ next
}

// with is and for a small number or a few flags. Its callers must not let two different lists of steps look alike.
func (k key) with(n uint64) key { return k.and(key(n)).and(0) }

// answerBits is how many bits of a key pick its slot, and so are free to hold the answer there.
const answerBits = 14

// A memo remembers the recent answers of a pure function, since traffic repeats the same names and values.
// It holds no text, and is safe for concurrent use.
type memo [1 << answerBits]atomic.Uint64

// An answer must be less than 1<<answerBits.
type answer uint16

func (m *memo) get(k key, compute func() answer) answer {
	const low = 1<<answerBits - 1
	slot := &m[k&low]
	if held := slot.Load(); held&^low == uint64(k&^low) {
		return answer(held & low)
	}
	computed := compute()
	slot.Store(uint64(k&^low) | uint64(computed))
	return computed
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
