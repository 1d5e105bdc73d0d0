package render

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
)

// A sample is a made-up result.
type sample struct{ verdict.Result }

func (r *sample) destroyed(address string, took time.Duration) *verdict.Sequence {
	s := &verdict.Sequence{Key: address, Address: address, Outcome: verdict.Gone, End: took}
	r.Sequences = append(r.Sequences, s)
	return s
}

func (r *sample) failed(address, cause string, actions ...advice.Action) *verdict.Sequence {
	s := r.destroyed(address, time.Minute)
	s.Outcome, s.Client.Failed = verdict.Blocked, trace.OtherError
	s.Findings = []verdict.Finding{{Rule: "blocked-by-lock", Severity: verdict.Error, Fault: verdict.Configuration, Summary: "A lock holds " + address + ".", Cause: cause, Actions: actions}}
	r.Left = append(r.Left, verdict.Left{Address: address, Why: verdict.DestroyFailed, Reason: "held by a lock", Sequence: s})
	return s
}

func (r *sample) step(s *verdict.Sequence, at time.Duration, role verdict.Role, status int16) {
	r.Calls = append(r.Calls, verdict.Call{Label: &verdict.Label{Operation: "CALL", Status: status}, Start: at, End: at})
	s.Steps = append(s.Steps, verdict.Step{Exchange: len(r.Calls), Role: role})
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func (r *sample) text(t *testing.T, options Options) string {
	return written(t, func(w io.Writer) error { return Text(w, Run{Result: &r.Result}, options) })
}

func failsOnError(s verdict.Severity) bool { return s == verdict.Error }

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "NOT "); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestTheLastScreen(t *testing.T) {
	var r sample
	rerun := advice.Action{Kind: advice.Rerun, Text: "Then destroy again."}
	for _, name := range []string{"a", "b"} {
		command := "cloud unlock --name " + name + strings.Repeat(" --long-flag", 6)
		r.failed("disk."+name, "lock", advice.Action{Kind: advice.Fix, Text: "Remove the lock and its history.", Command: command, Destroys: true}, rerun)
	}
	queue := r.destroyed("queue.jobs", 130*time.Second)
	queue.Settled = 200 * time.Millisecond
	r.step(queue, 0, verdict.RoleDelete, 200)
	r.step(queue, time.Minute, verdict.RoleRead, 404)
	r.Left = append(r.Left, verdict.Left{Address: "network.main", Why: verdict.NotAttempted}, verdict.Left{Address: "log.audit", Why: verdict.Kept, Sequence: r.destroyed("log.audit", 0)})
	const want = `✗ disk.a                                     blocked · 1m00s
  A lock holds disk.a.

  Also   disk.b, for the same reason
  Fault  the configuration   blocked-by-lock, error
  Next   [destructive] Remove the lock and its history.
             cloud unlock --name a --long-flag --long-flag --long-flag --long-flag --long-flag --long-flag
             cloud unlock --name b --long-flag --long-flag --long-flag --long-flag --long-flag --long-flag
         Then destroy again.

1 of 5 destroyed in 2m10s. Still there:
  ✗ disk.a        held by a lock
  ✗ disk.b        held by a lock
  · network.main  not attempted
  · log.audit     left the state without being deleted
Slowest of the rest: queue.jobs, 2m10s (gone after 0.2s; the
        provider kept checking)
`
	if got := r.text(t, Options{Width: 60}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	holds(t, r.text(t, Options{Verbose: true}), "A lock holds disk.b.", "✓ queue.jobs")
}

func TestManyFailuresFitAFewScreens(t *testing.T) {
	for _, cause := range []string{"one lock", ""} {
		var r sample
		for i := range 5000 {
			r.failed(fmt.Sprint("disk.d", i), cause, advice.Action{Kind: advice.Fix, Text: "Unlock.", Command: fmt.Sprint("unlock ", i)})
			r.Left = append(r.Left, verdict.Left{Address: fmt.Sprint("network.n", i), Why: verdict.NotAttempted})
		}
		text := r.text(t, Options{})
		holds(t, text, "0 of 10000 destroyed", "held by a lock (5000): disk.d0, ", "not attempted (5000): network.n0, ", "--verbose")
		if lines := strings.Count(text, "\n"); lines > 170 {
			t.Errorf("%d lines", lines)
		}
	}
}

func TestADestroyIsNamedOnceUnderACause(t *testing.T) {
	var r sample
	r.failed("disk.a", "lock")
	twice := r.failed("disk.b", "lock")
	twice.Findings = append(twice.Findings, twice.Findings[0])
	holds(t, r.text(t, Options{}), "Also   disk.b, for the same reason")
}

func TestOneErrorAloneNeedsNoSummary(t *testing.T) {
	var r sample
	r.Run.Clock = trace.NoClock
	holds(t, r.text(t, Options{}), "No failed delete in this text.")
	r.failed("disk.a", "").End = 0
	holds(t, r.text(t, Options{}), " blocked\n", "NOT Still there", "NOT 0s", "NOT Id ", "NOT Spec")
}

func TestAContainersContentsAreOneLine(t *testing.T) {
	var r sample
	s := r.failed("", "")
	s.Short, s.Contents = "objects of assets", 20_000
	r.destroyed("queue.jobs", 0)
	holds(t, r.text(t, Options{}), "✗ objects of assets (20000 items)  held by a lock")
}

func TestAFailedDestroyIsNeverFine(t *testing.T) {
	for _, outcome := range []verdict.Outcome{verdict.Gone, verdict.Unverified, verdict.Unfinished} {
		var r sample
		s := r.destroyed("role.ci", 0)
		s.Outcome, s.Client = outcome, verdict.ClientStatus{Failed: trace.OtherError, Error: "reading role: denied"}
		runs := []Run{{Result: &r.Result}}
		holds(t, r.text(t, Options{}), "✗ role.ci", "NOT ✓")
		holds(t, written(t, func(w io.Writer) error { return JUnit(w, runs, failsOnError) }), `<failure message="reading role: denied">`)
		holds(t, written(t, func(w io.Writer) error { return JUnit(w, runs, func(verdict.Severity) bool { return false }) }), "<skipped", `failures="0"`)
		if runs[0].Severity() != verdict.Error {
			t.Errorf("%s has the severity %s", outcome, runs[0].Severity())
		}
	}
}

// formats writes the run in each of them.
func formats(t *testing.T, run Run) map[string]string {
	runs := []Run{run}
	return map[string]string{
		"text":   written(t, func(w io.Writer) error { return Text(w, run, Options{Width: 60}) }),
		"json":   written(t, func(w io.Writer) error { return JSON(w, runs) }),
		"junit":  written(t, func(w io.Writer) error { return JUnit(w, runs, failsOnError) }),
		"github": written(t, func(w io.Writer) error { return GitHub(w, runs, false) }),
	}
}

func TestABaselineShowsInEveryFormat(t *testing.T) {
	var before, now sample
	before.failed("disk.known", "")
	before.failed("disk.fixed", "")
	now.failed("disk.known", "")
	now.destroyed("disk.fixed", 0)
	now.failed("disk.new", "")
	out := formats(t, Run{Result: &now.Result, Baseline: baseline.Of(&before.Result).Compare(&now.Result)})
	holds(t, out["text"], "new · blocked", "NOT A lock holds disk.known", "disk.known  held by a lock (known)", "1 new, 1 known, 1 fixed", "✓ disk.fixed")
	holds(t, out["json"], `"baseline": "known"`, `"baseline": "new"`, `"fixed": [`)
	holds(t, out["junit"], `failures="1"`, `<failure message="new: A lock holds disk.new."`, `<skipped message="known: `, "Fixed since the baseline")
	holds(t, out["github"], "::error title=new%3A disk.new", "::notice title=known%3A disk.known", "blocked-by-lock on disk.fixed")
}

func TestNoFormatCommandsACIRunner(t *testing.T) {
	hostile := "##vso[task.x] ##[error] \u009b\u202e\x1b[2J\n" + strings.Repeat(" ::stop-commands::x", 9)
	var r sample
	s := r.failed(hostile, hostile, advice.Action{Text: hostile, Code: hostile, Command: advice.Command("rm", hostile)})
	s.Resource, s.Client.Error, s.Client.Unit, r.Notes = hostile+"1", hostile, hostile, []string{hostile}
	r.destroyed(hostile+"2", time.Hour)
	active := regexp.MustCompile(`##\w*\[|[\x1b\x{9b}\x{202e}]|(?m:^\s*::stop)`)
	for format, text := range formats(t, Run{Source: hostile, Result: &r.Result}) {
		if found := active.FindString(text); found != "" {
			t.Errorf("%s holds %q:\n%s", format, found, text)
		}
		holds(t, strings.ToLower(text), "9b", "202e", "vso[task.x]")
	}
}
