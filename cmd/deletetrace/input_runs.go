package main

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/read/ingest"
	"github.com/deletetrace/deletetrace/internal/read/tflog"
	"github.com/deletetrace/deletetrace/internal/show/report"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

// Once a file has given maxListed deletes, its further runs that went well are only counted.
const maxListed = 5000

// runs judges each run by itself, and yields at least one. Those that tell of no delete, such as a plan or
// another step of a job, are left out if there is any other. Until the loop ends, a name can still get a number.
func (f *inputFile) runs() iter.Seq[*input] {
	if f.console != nil {
		return slices.Values(f.withConsole())
	}
	return f.scan
}

func (f *inputFile) scan(yield func(*input) bool) {
	var idle *input
	var names runNames
	yielded := false
	for in := range f.judged {
		if errors.Is(in.err, ingest.ErrSkipped) {
			continue
		}
		if in.result != nil && in.isIdle() {
			if idle == nil || in.size() >= idle.size() {
				idle = in
			}
			continue
		}
		names.number(in)
		wentWell := in.err == nil && (in.result == nil || in.severity() < verdict.Warning && !in.result.Run.Gaps)
		if wentWell && f.isFull() {
			f.unlisted.Runs++
			f.unlisted.Deletes += in.deletes
			continue
		}
		f.listed += in.deletes
		yielded = true
		if !yield(in) {
			return
		}
	}
	if !yielded {
		yield(idle)
	}
}

// runNames tells apart the runs of one file.
type runNames struct {
	name  string
	first *input
	count int
}

// number takes the next run. The first of a file gets its number only when there is a second.
func (n *runNames) number(in *input) {
	if n.first == nil || in.name != n.name {
		*n = runNames{name: in.name, first: in, count: 1}
		return
	}
	n.count++
	n.first.name = displayName(n.name) + " (run 1)"
	in.name = fmt.Sprintf("%s (run %d)", displayName(n.name), n.count)
}

func (in *input) size() int { return len(in.result.Calls) + len(in.result.Run.Terraform) }

func (in *input) isIdle() bool {
	run := &in.result.Run
	return len(in.result.Sequences) == 0 && !run.Gaps && !slices.ContainsFunc(run.Terraform, func(e trace.TerraformEvent) bool {
		return e.Kind == trace.DestroyStarted || e.Kind == trace.DestroyFailed
	})
}

func (f *inputFile) isFull() bool { return f.listed > maxListed && !f.keep && f.console == nil }

// runsAhead is how many runs may wait for their verdicts.
const runsAhead = 4

// judged yields every run in order. While some are judged, the next is read.
func (f *inputFile) judged(yield func(*input) bool) {
	paceCollector(32 << 20)
	defer f.bar.erase()
	var queue []*input
	yieldOldest := func() bool {
		oldest := queue[0]
		queue = slices.Delete(queue, 0, 1)
		oldest.judging.Wait()
		return yield(oldest)
	}
	for member, source := range ingest.Runs(f.name, ingest.Options{Stdin: f.stdin, Progress: f.bar.set}) {
		in := &input{name: f.name}
		if member != "" {
			in.name = filepath.Join(displayName(f.name), member)
		}
		in.err = in.named(f.judge(in, source))
		queue = append(queue, in)
		if len(queue) > runsAhead && !yieldOldest() {
			return
		}
	}
	for len(queue) > 0 && yieldOldest() {
		continue
	}
}

// judge reads a run, and starts on its verdict.
func (f *inputFile) judge(in *input, source trace.Source) error {
	_, isRecording := source.(*store.Reader)
	analyzer := analyze.New()
	if f.keep {
		in.cache = store.NewCache(source, analyzer.Redactor())
		if isRecording {
			source = in.cache // which takes a recording's blocks as they are
		} else {
			analyzer.Keep = in.cache.Add // which leaves this goroutine to read
		}
	}
	if isRecording {
		source = &countedSource{Source: source, bar: f.bar}
	}
	if f.whole != nil {
		built, err := report.Whole(source, *f.whole)
		if err == nil {
			in.report, in.result = built, built.Result()
		}
		return err
	}
	facts, err := analyzer.Read(source)
	if err != nil {
		return err
	}
	if f.keep || f.console != nil {
		in.analyzer, in.facts = analyzer, facts
	}
	if f.isFull() {
		in.deletes = analyzer.PlainDeletes(facts)
	}
	if in.deletes == 0 {
		in.judging.Go(func() {
			in.result = analyzer.Result(facts)
			in.deletes = len(in.result.Sequences)
		})
	}
	return nil
}

// withConsole gives each run its console output. A log grows from run to run while saved output is often
// overwritten, so the two are matched from their ends.
func (f *inputFile) withConsole() []*input {
	runs := slices.Collect(f.scan)
	for i, in := range runs {
		at := len(f.console) - len(runs) + i
		switch {
		case in.err != nil || at < 0:
		case len(runs) == 1 && in.result.Run.Format != tflog.LogFormat:
			in.addConsole(f.console) // one capture of several commands
		default:
			in.addConsole(f.console[at : at+1])
		}
	}
	return runs
}

func (in *input) addConsole(console []trace.Run) {
	in.console, in.facts = console, ingest.WithConsole(in.facts, console...)
	in.result = in.analyzer.Result(in.facts)
}

// A countedSource shows the progress of a recording, which does not count its bytes itself.
type countedSource struct {
	trace.Source
	bar   *progressBar
	bytes int64
}

func (c *countedSource) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	return c.Source.Scan(func(x *trace.Exchange) {
		c.bytes += int64(len(x.Request.URL) + len(x.Response.Body.Text))
		c.bar.set(c.bytes, 0)
		each(x)
	})
}
