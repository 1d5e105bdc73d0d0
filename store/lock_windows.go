package store

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// lockedByWriter reports whether a recorder holds bbolt's lock, which the system frees when a process dies.
func lockedByWriter(f *os.File) bool {
	lastByte := &windows.Overlapped{Offset: math.MaxUint32, OffsetHigh: math.MaxUint32}
	err := windows.LockFileEx(windows.Handle(f.Fd()), windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, lastByte)
	if err == nil {
		_ = windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, lastByte) // Closing the file would free it too.
	}
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
