package store

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

func TestSlowPollingStaysSmall(t *testing.T) {
	const count = 2000
	path := filepath.Join(t.TempDir(), "run.dtrace")
	// The same steps as the writer's, with a commit for every exchange and no waiting.
	db := must(createDatabase(path))
	db.db.NoSync, db.db.NoGrowSync = true, true
	slow := Writer{commits: commits{disk: db}, limits: defaultLimits, silence: time.NewTimer(0)}
	for id := range count {
		slow.Add(redactor.Exchange(poll(id + 1)))
		if err := slow.commit(id == count-1); err != nil {
			t.Fatal(err)
		}
	}
	db.close()
	exchanges, _ := scanAll(t, must(Open(path)))
	wantPolls(t, exchanges, count)
	if size := must(os.Stat(path)).Size() / count; size > 400 {
		t.Errorf("%d bytes for each exchange", size)
	}
}

func BenchmarkWrite(b *testing.B) {
	polls := make([]*trace.Exchange, 10000)
	for i := range polls {
		polls[i] = poll(i + 1)
	}
	w, path := create(b, Options{})
	b.ResetTimer()
	for i := range b.N {
		w.Add(redactor.Exchange(polls[i%len(polls)]))
	}
	finish(b, w)
	b.ReportMetric(float64(must(os.Stat(path)).Size())/float64(b.N), "bytes/exchange")
}

func BenchmarkRead100000(b *testing.B) {
	const count = 100000
	path := recordPolls(b, count)
	b.Run("scan", func(b *testing.B) {
		for b.Loop() {
			must(must(Open(path)).Scan(func(*trace.Exchange) {}))
		}
	})
	b.Run("cache and fetch", func(b *testing.B) {
		for b.Loop() {
			cache := NewCache(must(Open(path)), redact.New(redact.Default))
			must(cache.Scan(func(*trace.Exchange) {}))
			for id := range count {
				must(cache.Exchange(id + 1))
			}
		}
	})
}

// BenchmarkMillion checks that a long run at full speed is all there, and reports the most memory held.
func BenchmarkMillion(b *testing.B) {
	const count = 1_000_000
	for b.Loop() {
		path, found := recordPolls(b, count), 0
		if run := must(must(Open(path)).Scan(func(*trace.Exchange) { found++ })); found != count || run.Gaps {
			b.Fatalf("got %d exchanges and %+v", found, run)
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys>>20), "MB")
	}
}
