package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/read/terraform"
	"github.com/deletetrace/deletetrace/internal/replay/playback"
	"github.com/deletetrace/deletetrace/internal/replay/workspace"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// DefaultWait outlasts the minute for which some providers sleep before their first poll.
	DefaultWait = 100 * time.Second
	// terraformHold leaves time for the destroys that come before the other half of a race.
	terraformHold = 45 * time.Second
)

// runTerraform generates a workspace, refreshes it and destroys it.
func (s *session) runTerraform(ctx context.Context) error {
	p, err := s.plan()
	if err != nil {
		return err
	}
	w, err := s.install(ctx, p)
	if err != nil {
		return err
	}
	p.destroys = slices.DeleteFunc(p.destroys, func(d *playback.Destroy) bool {
		if r := p.resources[d]; !w.Prepare(r) {
			s.obstacles[d] = "this version of the provider has no " + r.Type + "; --provider-version picks another"
		}
		return s.obstacles[d] != ""
	})
	s.Say(fmt.Sprintf("replaying %s with %s and %s",
		printable.Count(len(p.destroys), "delete"), filepath.Base(w.Program), describeProviders(p.providers)))
	s.refresh(ctx, w, p)
	for _, d := range p.destroys {
		if provider := p.resources[d].Provider; !provider.Local && provider.Version == s.recordedVersion(provider.Provider) {
			s.doubts[d] = "it did not come back, though the provider is the recorded one, so it may rest on a setting that the recording does not show"
		}
	}
	s.destroy(ctx, w, p)
	return nil
}

func (s *session) install(ctx context.Context, p *plan) (*workspace.Workspace, error) {
	o := workspace.Options{Scratch: s.scratch, ProxyPort: s.proxy.Addr().Port, Providers: p.providers, Output: s.Output, Say: s.Say}
	var err error
	if o.Program, err = workspace.FindProgram(s.Terraform); err != nil {
		return nil, err
	}
	if o.Environment, err = s.environment(inherited); err != nil {
		return nil, err
	}
	if o.Dir, err = filepath.Abs(cmp.Or(s.Workspace, filepath.Join(s.scratch, "workspace"))); err != nil {
		return nil, err
	}
	// A folder that exists could hold a real project.
	if err := os.Mkdir(o.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the workspace: %w", err)
	}
	return workspace.Install(ctx, o)
}

func describeProviders(providers []*workspace.Provider) string {
	var names []string
	for _, p := range providers {
		name := strings.TrimSpace(p.Name + " " + p.Version)
		if p.Local {
			name = "your own " + name
		}
		names = append(names, name)
	}
	return printable.List(names)
}

// refresh reads the resources that the recorded run read. The others were destroyed without a refresh.
func (s *session) refresh(ctx context.Context, w *workspace.Workspace, p *plan) {
	var resources []*workspace.Resource
	for _, d := range p.destroys {
		if d.WasRefreshed() {
			resources = append(resources, p.resources[d])
		}
	}
	if len(resources) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 2*s.Wait)
	defer cancel()
	why := "the provider took it for gone"
	if err := w.Refresh(ctx, resources); err != nil {
		why = err.Error()
	}
	for _, d := range p.destroys {
		if d.WasRefreshed() && !p.resources[d].Refreshed {
			s.doubts[d] = "it did not come back, but its state is incomplete, because the refresh failed: " + why
		}
	}
}

// destroy runs Terraform until it ends, or no longer gets any further.
func (s *session) destroy(ctx context.Context, w *workspace.Workspace, p *plan) {
	byAddress := map[string]*playback.Destroy{}
	var resources []*workspace.Resource
	for _, d := range p.destroys {
		byAddress[p.resources[d].Address()] = d
		resources = append(resources, p.resources[d])
	}
	s.cloud.Begin(groups(p.destroys, p.resources), playback.Client{Hold: terraformHold, Generated: true})
	parser := terraform.NewParser(time.Now)
	stdout, stderr := parser.Stream(), parser.Stream()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error)
	go func() { ended <- w.Destroy(ctx, resources, stdout, stderr) }()

	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case err := <-ended:
			_, _ = stdout.Close(), stderr.Close() // never fail
			s.takeOutcome(p, byAddress, parser.Events(), err)
			return
		case <-ticker.C:
		}
		events := parser.Events()
		s.noteEnds(byAddress, events)
		// Starting the providers can take long on a busy machine.
		starting := !slices.ContainsFunc(events, func(e trace.TerraformEvent) bool { return e.Kind == trace.DestroyStarted })
		if idle := s.cloud.Idle(); idle > s.Wait && (!starting || idle > 3*s.Wait) || s.cloud.Overdue() {
			s.Say("stopping Terraform, which is getting no further")
			s.takeOutcome(p, byAddress, events, errStopped)
			stop()
			<-ended
			return
		}
	}
}

func (s *session) noteEnds(byAddress map[string]*playback.Destroy, events []trace.TerraformEvent) {
	for _, e := range events {
		if d := byAddress[e.Address]; d != nil && (e.Kind == trace.DestroyDone || e.Kind == trace.DestroyFailed) {
			s.cloud.End(d, e.Kind == trace.DestroyDone)
		}
	}
}

var errStopped = errors.New("it was stopped, as it got no further; --wait gives it longer")

// takeOutcome takes the outcome, and tells Terraform's events under the recorded addresses, by the cloud's clocks.
func (s *session) takeOutcome(p *plan, byAddress map[string]*playback.Destroy, events []trace.TerraformEvent, failure error) {
	s.noteEnds(byAddress, events)
	s.outcome = s.cloud.Outcome()
	started, ended := map[*playback.Destroy]time.Time{}, map[*playback.Destroy]bool{}
	tell := func(d *playback.Destroy, said trace.TerraformEvent) {
		e := s.event(d, said.Kind, s.cloud.Time(d, said.Time))
		e.Reason, e.Error = said.Reason, said.Error
		if e.Kind == trace.DestroyStarted {
			started[d] = e.Time
		} else {
			e.Seconds, ended[d] = e.Time.Sub(started[d]).Seconds(), true
		}
		s.events = append(s.events, e)
	}
	for _, e := range events {
		d := byAddress[e.Address]
		if d != nil && (e.Kind == trace.DestroyStarted || e.Kind == trace.DestroyDone || e.Kind == trace.DestroyFailed) {
			tell(d, e)
			if e.Reason == trace.TimedOut && !s.outcome.Progress[d].CaughtUp {
				s.obstacles[d] = "its shortened timeout ran out before the client got as far as the recorded one"
			}
		}
	}
	for _, d := range p.destroys {
		_, began := started[d]
		switch was := d.Main().Client; {
		case ended[d]:
		case began && errors.Is(failure, errStopped) && was.Failed != "" && d.Timeout() > 0 && s.outcome.Progress[d].CaughtUp:
			// It is in the wait in which the recorded client gave up, under a limit that no state can shorten.
			tell(d, trace.TerraformEvent{Kind: trace.DestroyFailed, Time: time.Now(), Reason: was.Failed})
		case began:
			s.obstacles[d] = fmt.Sprint("Terraform did not finish it: ", failure)
		default:
			s.obstacles[d] = fmt.Sprint("Terraform did not get to it: ", failure)
		}
		s.trouble = cmp.Or(s.trouble, s.obstacles[d])
	}
}
