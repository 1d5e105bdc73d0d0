package child

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// EndSignals returns the signals that ask this process to end.
func EndSignals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

// openTerminalLike always fails: a pseudo-console would take over input too, and redraws what passes through it.
func openTerminalLike(*os.File) (ourEnd, childEnd *os.File, err error) {
	return nil, nil, errors.ErrUnsupported
}

// signals only outlives them. Windows sends each to every process on the console.
type signals chan os.Signal

func catchSignals() signals {
	s := make(signals, 1)
	signal.Notify(s, EndSignals()...)
	return s
}

func (s signals) release() { signal.Stop(s) }

func (signals) pass(_ *os.Process, _ outputs, exited <-chan struct{}) { <-exited }
