// Package replay runs a real client against a recorded cloud, and says which findings came back.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/replay/playback"
	"github.com/deletetrace/deletetrace/proxy"
	"github.com/deletetrace/deletetrace/trace"
)

// maxExchanges bounds the recording, all of which is held in memory.
const maxExchanges = 100_000

// Options configure a replay.
type Options struct {
	// Command is the client to run. Without one, Terraform destroys a generated workspace.
	Command []string
	// Terraform names the program. The default is terraform, or else tofu.
	Terraform string
	// ProviderVersion is the release to install in place of the recorded one, or "latest".
	ProviderVersion string
	// Workspace is a new folder in which to leave the workspace.
	Workspace string
	// Wait is how long Terraform may go without getting any further.
	Wait time.Duration

	// Output gets the client's output, and Say what the replay is doing.
	Output io.Writer
	Say    func(message string)
}

// A Result is what a replay showed.
type Result struct {
	// Checks holds one for each warning and error of the recording.
	Checks []Check
	// Unrecorded are the requests that were refused.
	Unrecorded []playback.Unrecorded
	// Exchanges are the replay's own, and Verdict is their analysis.
	Exchanges []*trace.Exchange
	Verdict   *verdict.Result
	// Trouble is why the client did not get to the end of some destroy, or empty.
	Trouble string
}

// A session is one replay while it runs.
type session struct {
	Options
	recorded *verdict.Result
	cloud    *playback.Cloud
	proxy    *proxy.Proxy
	ca       *proxy.CA
	// scratch is the temporary folder.
	scratch string

	// These are set by running the client.
	outcome *playback.Outcome
	events  []trace.TerraformEvent
	// obstacles says why a destroy was not replayed, or not to its end, and doubts why it cannot be called fixed.
	obstacles, doubts map[*playback.Destroy]string
	trouble           string
}

// Run replays a run. fetch returns one of its exchanges by ID.
func Run(ctx context.Context, recorded *verdict.Result, fetch func(id int) (*trace.Exchange, error), o Options) (*Result, error) {
	switch {
	case len(recorded.Calls) == 0:
		return nil, errors.New("it holds no traffic to answer with; replay needs a report of a recording, a HAR or a debug log, and not of the error text alone")
	case len(recorded.Calls) > maxExchanges:
		return nil, fmt.Errorf("it holds %d exchanges, and the limit is %d; replay its report, which 'deletetrace report' writes", len(recorded.Calls), maxExchanges)
	case len(recorded.Sequences) == 0:
		return nil, errors.New("it holds no delete")
	}
	s := &session{Options: o, recorded: recorded, obstacles: map[*playback.Destroy]string{}, doubts: map[*playback.Destroy]string{}}
	var err error
	if s.cloud, err = playback.New(recorded, fetch); err != nil {
		return nil, err
	}
	if s.scratch, err = os.MkdirTemp("", "replay"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(s.scratch)
	if s.ca, err = proxy.NewCA(); err != nil {
		return nil, err
	}
	s.proxy, err = proxy.Listen(proxy.Options{CA: s.ca, Transport: s.cloud, OnExchange: func(*trace.Exchange) {}})
	if err != nil {
		return nil, err
	}
	defer s.proxy.Close()

	if len(o.Command) > 0 {
		err = s.runCommand(ctx)
	} else {
		err = s.runTerraform(ctx)
	}
	if ctx.Err() != nil {
		return nil, errors.New("the replay was interrupted")
	} else if err != nil {
		return nil, err
	}
	analyzer := analyze.New()
	for _, x := range s.outcome.Exchanges {
		analyzer.Add(x)
	}
	replayed := analyzer.Result(s.run())
	return &Result{Checks: s.check(replayed), Unrecorded: s.outcome.Unrecorded, Exchanges: s.outcome.Exchanges, Verdict: replayed, Trouble: s.trouble}, nil
}

// run returns the facts of the replay.
func (s *session) run() trace.Run {
	was := s.recorded.Run
	run := trace.Run{
		Format: "replay", Complete: was.Complete, Probed: was.Probed,
		Notes: []string{"this is a replay: its answers, and any probes, come from a recording, and its times count the waits that were skipped"},
	}
	// A finding can name the address of a resource that was not destroyed.
	for _, e := range was.Terraform {
		if e.Kind == trace.Refreshed {
			e.Time = time.Time{}
			run.Terraform = append(run.Terraform, e)
		}
	}
	run.Terraform = append(run.Terraform, s.events...)
	times := []time.Time{time.Now()}
	for _, x := range s.outcome.Exchanges {
		times = append(times, x.End)
	}
	for _, e := range s.events {
		times = append(times, e.Time)
	}
	run.Ended = slices.MaxFunc(times, time.Time.Compare)
	return run
}

// event returns something that the client said of a destroy, under the names that the recording uses.
func (s *session) event(d *playback.Destroy, kind trace.TerraformKind, at time.Time) trace.TerraformEvent {
	main := d.Main()
	return trace.TerraformEvent{
		Kind: kind, Time: at, Address: main.Address, Unit: main.Client.Unit, Deposed: main.Client.Deposed,
		ID: cmp.Or(s.recordedID(d), main.Resource),
	}
}
