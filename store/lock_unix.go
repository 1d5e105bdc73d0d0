//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"
)

// lockedByWriter reports whether a recorder holds bbolt's lock, which the system frees when a process dies.
func lockedByWriter(f *os.File) bool {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) // Closing the file would free it too.
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}
