package ingest

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/internal/read/tflog"
	"github.com/deletetrace/deletetrace/trace"
)

var errNoConsole = errors.New("this file holds no line such as 'Destroying...' and no error; name the saved output of terraform destroy or apply")

// ReadConsole returns the runs in a file of Terraform's console output.
func ReadConsole(path string, options Options) (runs []trace.Run, err error) {
	for _, source := range Runs(path, options) {
		run, err := source.Scan(func(*trace.Exchange) {})
		if err != nil && !errors.Is(err, ErrSkipped) && !errors.Is(err, tflog.ErrOtherText) {
			return nil, err
		}
		if len(run.Terraform) > 0 {
			runs = append(runs, run)
		}
	}
	if runs == nil {
		return nil, errNoConsole
	}
	return runs, nil
}

// WithConsole returns a run with what the console said of it. That outranks what a log said, which has no
// ids, but the log has the times.
func WithConsole(run trace.Run, console ...trace.Run) trace.Run {
	type key struct {
		kind    trace.TerraformKind
		address string
	}
	logged := map[key]time.Time{}
	for _, e := range run.Terraform {
		logged[key{e.Kind, e.Address}] = e.Time
	}
	var events []trace.TerraformEvent
	// superseded holds the addresses whose events in the log give way, and "" for its errors with none.
	superseded := map[string]bool{"": true}
	for _, c := range console {
		run.Versions = slices.Concat(run.Versions, c.Versions)
		run.Command = cmp.Or(run.Command, c.Command)
		for _, e := range c.Terraform {
			if e.Time.IsZero() && e.Address != "" {
				e.Time = logged[key{e.Kind, e.Address}]
			}
			if e.Kind == trace.DestroyStarted || e.Kind == trace.CreateStarted {
				superseded[e.Address] = true
			}
			events = append(events, e)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(run.Terraform), func(e trace.TerraformEvent) bool { return superseded[e.Address] })
	run.Terraform = slices.Concat(kept, events)
	return run
}
