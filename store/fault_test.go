package store

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

var errDiskFull = errors.New("no space left on device")

// A faultyDisk can run out of room for blocks, or stall.
type faultyDisk struct {
	*database
	room  atomic.Int64
	stall sync.Mutex
}

func (d *faultyDisk) put(records []record) error {
	d.stall.Lock()
	defer d.stall.Unlock()
	var size int64
	for _, r := range records {
		if r.Kind != stateKind {
			size += int64(r.Size)
		}
	}
	if size > d.room.Load() {
		return errDiskFull
	}
	d.room.Add(-size)
	return d.database.put(records)
}

type faultyRun struct {
	*Writer
	faulty  *faultyDisk
	path    string
	trouble chan error
}

func recordOnFaultyDisk(t *testing.T, room int64, l limits) faultyRun {
	t.Parallel()
	r := faultyRun{path: filepath.Join(t.TempDir(), "run.dtrace"), trouble: make(chan error, 1)}
	r.faulty = &faultyDisk{database: must(createDatabase(r.path))}
	r.faulty.room.Store(room)
	r.Writer = must(newWriter(r.faulty, l, Options{OnTrouble: func(err error) { r.trouble <- err }}))
	return r
}

func TestFullDiskKeepsWhatFitsAndStatesTheGap(t *testing.T) {
	r := recordOnFaultyDisk(t, 100<<10, defaultLimits)
	addPolls(r.Writer, 1, 3000)
	r.SetRun(redactor.Run(trace.Run{Complete: true}))
	if err := <-r.trouble; !errors.Is(err, errDiskFull) {
		t.Errorf("the user was told %v", err)
	}
	if err := r.Close(); !errors.Is(err, errDiskFull) {
		t.Errorf("Close returned %v", err)
	}
	exchanges, run := scanAll(t, must(Open(r.path)))
	wantPolls(t, exchanges, max(len(exchanges), 100))
	wantGap(t, run, fmt.Sprintf("could not write %d of 3000", 3000-len(exchanges)))
}

func TestDiskThatIsFreedAgainLosesNothing(t *testing.T) {
	r := recordOnFaultyDisk(t, 0, defaultLimits)
	addPolls(r.Writer, 1, 1000)
	<-r.trouble
	_, run := scanAll(t, must(Open(r.path)))
	wantGap(t, run, "could not write")

	r.faulty.room.Store(1 << 30)
	finish(t, r.Writer)
	exchanges, run := scanAll(t, must(Open(r.path)))
	wantPolls(t, exchanges, 1000)
	if run.Gaps {
		t.Errorf("got %+v", run)
	}
}

func TestStalledDiskBoundsMemoryAndNeverHoldsUpAdd(t *testing.T) {
	const count, backlog = 4000, 100 << 10
	r := recordOnFaultyDisk(t, 1<<30, limits{backlog: backlog, patience: time.Minute})
	r.faulty.stall.Lock()
	addPolls(r.Writer, 1, count)
	if err := <-r.trouble; !errors.Is(err, errSlowDisk) {
		t.Errorf("the user was told %v", err)
	}
	r.mu.Lock()
	if r.fullBytes > 2*backlog {
		t.Errorf("%d bytes are waiting", r.fullBytes)
	}
	r.mu.Unlock()
	r.faulty.stall.Unlock()
	if r.Close() == nil {
		t.Error("Close reported no gap")
	}
	exchanges, run := scanAll(t, must(Open(r.path)))
	wantGap(t, run, fmt.Sprintf("could not write %d of %d", count-len(exchanges), count))
}

func TestCloseGivesUpOnADeadDisk(t *testing.T) {
	r := recordOnFaultyDisk(t, 1<<30, limits{backlog: 1 << 20, patience: 10 * time.Millisecond})
	r.faulty.stall.Lock()
	r.Add(redactor.Exchange(poll(1)))
	if err := r.Close(); err == nil || !strings.Contains(err.Error(), "has not answered") {
		t.Errorf("got %v", err)
	}
	r.faulty.stall.Unlock()
	<-r.done
}

func TestStuckReaderDoesNotHoldUpTheWriter(t *testing.T) {
	w, path := create(t, Options{})
	w.Add(redactor.Exchange(poll(1)))
	reader := must(Open(path))
	finished := false
	eventually(t, "the reader is inside a scan", func() bool {
		must(reader.Scan(func(*trace.Exchange) {
			addPolls(w, 2, 2000)
			finish(t, w)
			finished = true
		}))
		return finished
	})
	exchanges, _ := scanAll(t, must(Open(path)))
	wantPolls(t, exchanges, 2000)
}

func TestTruncationUnderTheWriterIsNoCrash(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not truncate a mapped file")
	}
	w, path := create(t, Options{})
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	w.Add(redactor.Exchange(poll(1)))
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("got %v", err)
	}
}

func TestOversizedExchangesStayReadable(t *testing.T) {
	w, path := create(t, Options{})
	huge := poll(1)
	huge.Request.Header = make(trace.Header, maxWeight/32)
	w.Add(redactor.Exchange(huge))
	w.Add(redactor.Exchange(poll(2)))
	w.Close()
	exchanges, run := scanAll(t, must(Open(path)))
	if len(exchanges) == 0 || exchanges[len(exchanges)-1].ID != 2 || run.Gaps != (len(exchanges) == 1) {
		t.Errorf("got %d exchanges and %+v", len(exchanges), run)
	}
}

const victimPath = "DELETETRACE_TEST_VICTIM"

// TestMain can also be a recorder that waits to be killed.
func TestMain(m *testing.M) {
	path := os.Getenv(victimPath)
	if path == "" {
		os.Exit(m.Run())
	}
	w := must(Create(path, Options{}))
	fmt.Println("ready")
	for id := 1; id < 1e6; id += 10 {
		addPolls(w, id, id+9)
		time.Sleep(time.Millisecond)
	}
}

func TestKilledRecorderLeavesAllThatItCommitted(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "run.dtrace")
			victim := exec.CommandContext(t.Context(), must(os.Executable()))
			victim.Env = append(os.Environ(), victimPath+"="+path)
			output := bufio.NewReader(must(victim.StdoutPipe()))
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			must(output.ReadString('\n'))

			follower, seen := must(Open(path)), 0
			eventually(t, "another process sees the traffic", func() bool {
				exchanges, run := scanAll(t, follower)
				if seen += len(exchanges); !run.Live || run.Gaps {
					t.Fatalf("got %+v", run)
				}
				return seen > 0
			})
			time.Sleep(time.Duration(rand.New(rand.NewPCG(seed, 0)).Int64N(int64(2 * commitEvery))))
			if err := victim.Process.Kill(); err != nil || victim.Wait() == nil {
				t.Fatal("the recorder was not killed: ", err)
			}

			rest, followed := scanAll(t, follower)
			exchanges, run := scanAll(t, must(Open(path)))
			wantPolls(t, exchanges, seen+len(rest))
			wantGap(t, run, "killed")
			wantGap(t, followed, "killed")
			if run.Live || followed.Live {
				t.Error("the recording still counts as live")
			}
		})
	}
}
