//go:build unix

package store

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// A file size limit makes the system itself refuse bbolt's writes, as a full disk does.
func TestSystemRefusesToGrowTheFile(t *testing.T) {
	const inChild = "DELETETRACE_TEST_LIMITED" // The limit would hit go test's own files too.
	if os.Getenv(inChild) == "" {
		child := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	w, path := create(t, Options{})
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 300 << 10, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	addPolls(w, 1, 6000)
	refusal := w.Close()
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil || refusal == nil {
		t.Fatalf("Close returned %v; lifting the limit: %v", refusal, err)
	}
	exchanges, run := scanAll(t, must(Open(path)))
	wantPolls(t, exchanges, max(len(exchanges), 500))
	wantGap(t, run, fmt.Sprintf("could not write %d of 6000", 6000-len(exchanges)))
}
