//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// A cost is what one run of a command took.
type cost struct {
	seconds, cpuSeconds float64
	megabytes           int64
}

func (c cost) String() string {
	if c.seconds < 1 {
		return fmt.Sprintf("%.0f ms, %d MB", c.seconds*1000, c.megabytes)
	}
	return fmt.Sprintf("%.1f s, %d MB", c.seconds, c.megabytes)
}

func command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = *dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + inDir("home"), "TERM=xterm-256color", "SSL_CERT_FILE=" + inDir("origin.pem")}
	return cmd
}

func costOf(cmd *exec.Cmd, elapsed time.Duration) cost {
	state := cmd.ProcessState
	return cost{elapsed.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10}
}

// run times a command. Its output goes to a pipe, because grep stops early when it writes to /dev/null.
func run(args ...string) cost {
	cmd := command(args...)
	var complaints bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.Discard, &complaints
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Panicf("%s: %v\n%s", strings.Join(args, " "), err, &complaints)
	}
	return costOf(cmd, time.Since(start))
}

func analyze(file string) []string { return []string{binary, "analyze", "--fail-on", "never", file} }

// race runs commands in turn, and returns the cost of each one's median run.
func race(times int, commands ...[]string) []cost {
	runs := make([][]cost, len(commands))
	for range times {
		for i, args := range commands {
			runs[i] = append(runs[i], run(args...))
		}
	}
	var costs []cost
	for _, own := range runs {
		slices.SortFunc(own, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
		costs = append(costs, own[len(own)/2])
	}
	return costs
}

// firstScreen times view until it has drawn its list of deletes.
func firstScreen(file string) cost {
	cmd := command(binary, "view", file)
	start := time.Now()
	terminal := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120}))
	defer terminal.Close()
	var screen []byte
	for buffer := make([]byte, 1<<16); !bytes.Contains(bytes.ToLower(screen), []byte("outcome")); {
		screen = append(screen, buffer[:must(terminal.Read(buffer))]...)
	}
	elapsed := time.Since(start)
	must(terminal.WriteString("q"))
	_, _ = io.Copy(io.Discard, terminal) // ends with an error when the program leaves
	check(cmd.Wait())
	return costOf(cmd, elapsed)
}
