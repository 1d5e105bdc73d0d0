package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpproxy"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/fixtures"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/record/recorder"
	"github.com/deletetrace/deletetrace/internal/show/render"
	"github.com/deletetrace/deletetrace/proxy"
)

func newDemoCommand() *cobra.Command {
	var path string
	var list strings.Builder
	cmd := &cobra.Command{
		Use:   "demo [SCENARIO]",
		Short: "Record and analyse a simulated destroy, with no cloud or credentials",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name := fixtures.Scenarios()[0].Name
			if len(args) > 0 {
				name = args[0]
			}
			scenario, err := fixtures.Find(name)
			if err != nil {
				return err
			}
			return demo(cmd, scenario, path)
		},
	}
	for _, scenario := range fixtures.Scenarios() {
		cmd.ValidArgs = append(cmd.ValidArgs, scenario.Name)
		fmt.Fprintf(&list, "\n  %-19s %s", scenario.Name, scenario.Summary)
	}
	cmd.Long = `Play a scripted Terraform run against a built-in fake cloud, through the real proxy,
store and analyzer. Time is simulated, and nothing leaves this machine.

Scenarios (the first is the default):` + list.String()
	addRecordingFlag(cmd, &path)
	return cmd
}

func demo(cmd *cobra.Command, scenario fixtures.Scenario, path string) error {
	run, ending, err := recordScenario(scenario, recorder.Options{Path: path, Warn: func(message string) { warn(cmd, message) }})
	if err != nil {
		return err
	}
	cmd.PrintErrf("Simulated run, against a fake cloud and on a fake clock:\n  %s.\n\nTerraform says:\n", scenario.Summary)
	for _, line := range ending {
		cmd.PrintErrln(" ", line)
	}
	cmd.PrintErrln("\ndeletetrace says:")
	if err := printVerdict(cmd, run); err != nil {
		return err
	}
	file := printable.Line(run.Source)
	cmd.PrintErrf("\nBrowse the recording:    deletetrace view %s\n", file)
	if run.Severity() >= verdict.Warning {
		cmd.PrintErrf("Print its bug report:    deletetrace report %s -o -\n", file)
	}
	cmd.PrintErrln("List the scenarios:      deletetrace demo --help")
	cmd.PrintErrln("Record a real destroy:   deletetrace record -- terraform destroy")
	return nil
}

// recordScenario also returns Terraform's last lines.
// It has a CA, roots and an upstream proxy of its own, so that the user's play no part.
func recordScenario(scenario fixtures.Scenario, o recorder.Options) (run render.Run, ending []string, err error) {
	start := time.Now()
	o.Probe = scenario.WantsProbes()
	if o.Probe { // Probes keep real time, so the run has to end about now.
		rehearsal, err := scenario.Capture()
		if err != nil {
			return run, nil, err
		}
		start = start.Add(-rehearsal.Run.Ended.Sub(rehearsal.Exchanges[0].Start) - time.Second)
	}
	stage := fixtures.NewStage(start)
	fake, err := stage.Cloud.Serve()
	if err != nil {
		return run, nil, fmt.Errorf("starting the fake cloud: %w", err)
	}
	defer fake.Close()
	if o.CA, err = proxy.NewCA(); err != nil {
		return run, nil, err
	}
	o.Now, o.Roots, o.Upstream = stage.Clock.Now, fake.Roots(), &httpproxy.Config{HTTPSProxy: fake.URL.String()}
	o.Scope = fixtures.OwnHosts
	r, err := recorder.Start(o)
	if err != nil {
		return run, nil, err
	}

	// Sign-in is tunnelled, so the client meets both certificates.
	roots := fake.Roots()
	roots.AddCert(o.CA.Certificate)
	client := &http.Transport{
		Proxy:           func(*http.Request) (*url.URL, error) { return url.Parse(r.Proxy().URL()) },
		TLSClientConfig: &tls.Config{RootCAs: roots},
	}
	played, playErr := scenario.Play(stage, client, r.Console())
	client.CloseIdleConnections()
	r.AwaitProbes(context.Background(), func(int, time.Duration) {})
	result, err := r.Stop(true)
	if playErr != nil {
		return run, nil, fmt.Errorf("playing the scenario on loopback: %w", playErr)
	}
	return render.Run{Source: r.Path(), Result: result}, played.Ending, err
}
