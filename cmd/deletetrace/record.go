package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/record/child"
	"github.com/deletetrace/deletetrace/internal/record/recorder"
	"github.com/deletetrace/deletetrace/internal/record/standby"
	"github.com/deletetrace/deletetrace/internal/show/render"
	"github.com/deletetrace/deletetrace/proxy"
)

const (
	standAloneAddr = "127.0.0.1:8080"
	// closingGrace is how long an impatient second Ctrl-C is kept from cutting the recording's end off.
	closingGrace = 3 * time.Second
)

type recordOptions struct {
	recorder.Options
	failOn   failOn
	baseline string
	shell    child.Shell
}

func newRecordCommand() *cobra.Command {
	o := recordOptions{shell: child.UserShell()}
	cmd := &cobra.Command{
		Use:   "record [flags] [-- COMMAND...]",
		Short: "Record a command's cloud traffic, then print the verdict",
		Long: `Run a command through a recording proxy, then say what happened to each delete.
It exits as the command did.

Without a command, serve as a proxy until Ctrl-C, and print the variables that
send another shell's traffic through it.

Only cloud API hosts are decrypted. Secrets are removed before anything is written.`,
		Example: `  deletetrace record -- terraform destroy
  deletetrace record --probe -- terraform destroy
  deletetrace record -o nightly.dtrace --fail-on warning -- terraform destroy -auto-approve
  deletetrace record --listen 127.0.0.1:8888`,
		RunE: func(cmd *cobra.Command, args []string) error { return record(cmd, o, args) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	addRecordingFlag(cmd, &o.Path)
	flags.StringVar(&o.Addr, "listen", "", "listen on `ADDR` (default "+standAloneAddr+", or a free port with a command)")
	flags.BoolVar(&o.Probe, "probe", false, "send the reads that the client leaves out, with its credentials, to settle what happened")
	flags.Var(&o.Scope, "host", "also decrypt host names or addresses that match, on any port; repeatable")
	flags.BoolVar(&o.FullBodies, "full-bodies", false, "keep all body values in the recording, except recognised credentials")
	flags.Var(&o.failOn, "fail-on", "turn exit code 0 into 1 at a finding of this severity: error, warning, info or never")
	addBaselineFlag(cmd, &o.baseline)
	flags.Var(&o.shell, "shell", "print the variables for sh, fish, powershell or cmd")
	return cmd
}

// newStandbyCommand is the second process of a recording. See package standby.
func newStandbyCommand() *cobra.Command {
	return &cobra.Command{
		Use: standby.Argument, Hidden: true,
		RunE: func(*cobra.Command, []string) error { return standby.Serve(child.Pump) },
	}
}

func addRecordingFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "write the recording to `FILE` (default deletetrace-DATE-TIME.dtrace)")
}

func record(cmd *cobra.Command, o recordOptions, args []string) error {
	var command *child.Command
	if len(args) > 0 {
		var err error
		if command, err = child.Find(args); err != nil {
			return cannotRun(cmd, err)
		}
	}
	known, err := loadBaseline(o.baseline, nil)
	if err != nil {
		return err
	}
	if known != nil && !cmd.Flags().Changed("fail-on") {
		o.failOn = failOn(verdict.Error)
	}
	paceCollector(16 << 20)
	trust, err := prepareTrust(cmd)
	if err != nil {
		return err
	}
	defer func() {
		if command == nil || !command.LeftRunning {
			trust.cleanUp()
		}
	}()
	o.CA, o.Roots, o.Command = trust.ca, child.UpstreamRoots(), args
	if command != nil {
		command.Standby = new(standby.Standby)
		o.Adopt = command.Standby.Adopt
	}
	r, err := startRecorder(cmd, o.Options, command == nil)
	if err != nil {
		return err
	}
	if command != nil {
		listener, password := r.Proxy().Listener()
		if err := command.Standby.Start(listener, password, trust.temporary); err != nil {
			warn(cmd, fmt.Sprintf("the command will not outlive the recorder, should that die: %v", err))
		}
	}
	variables := child.Variables(r.Proxy().URL(), trust.bundle, o.Scope)

	interrupted, release := child.CatchSignals()
	// Whoever sends SIGTERM will not wait for probes before SIGKILL.
	terminated, forget := signal.NotifyContext(cmd.Context(), syscall.SIGTERM)
	code := 0
	if command == nil {
		printVariables(cmd, r, o.shell, variables)
		<-interrupted.Done()
	} else if code, err = command.Run(variables, r.Console); err != nil {
		// An empty recording would pass for the newest one.
		forget()
		_, _ = r.Stop(false)
		_ = os.Remove(r.Path())
		return cannotRun(cmd, err)
	}

	awaitProbes(terminated, cmd, r)
	forget()
	time.AfterFunc(closingGrace, release)
	result, err := r.Stop(command != nil)
	run := render.Run{Source: r.Path(), Result: result, Err: err}
	if err == nil {
		run.Baseline = known.Compare(result)
		if command != nil {
			cmd.PrintErrln()
		}
		// A closed stdout is no reason to change the exit code.
		_ = printVerdict(cmd, run)
	}
	if r.Path() != "" {
		warn(cmd, "the recording is in "+r.Path())
	}
	return recordExit(cmd, code, run, o.failOn)
}

// recordExit lets nothing hide the command's own failure, and fails a command that succeeded only on request.
func recordExit(cmd *cobra.Command, code int, run render.Run, threshold failOn) error {
	err := run.Err
	if err != nil {
		warn(cmd, err.Error())
	}
	switch {
	case code != 0:
		return exitCode(code)
	case err != nil && threshold != failOn(verdict.NoSeverity):
		return exitTrouble
	case err == nil && threshold.covers(run.Severity()):
		return exitFindings
	}
	return nil
}

func cannotRun(cmd *cobra.Command, err error) error {
	warn(cmd, "cannot run the command: "+strings.TrimPrefix(err.Error(), "exec: "))
	return exitCode(child.ExitCodeFor(err))
}

func startRecorder(cmd *cobra.Command, o recorder.Options, standAlone bool) (*recorder.Recorder, error) {
	if o.Path == "-" {
		return nil, errors.New("a recording cannot go to standard output; give -o a file name")
	}
	if _, err := strconv.Atoi(o.Addr); err == nil {
		o.Addr = "127.0.0.1:" + o.Addr
	} else if o.Addr == "" && standAlone {
		o.Addr = standAloneAddr
	}
	o.Warn = func(message string) { warn(cmd, message) }
	o.OnFinding = func(s *verdict.Sequence, f verdict.Finding) {
		cmd.PrintErr(alertLines(s, f, terminalWidth(cmd.ErrOrStderr())))
	}
	if standAlone {
		o.OnDelete = func(result *verdict.Result, s *verdict.Sequence) { cmd.PrintErrln(deleteLine(result, s)) }
	}
	r, err := recorder.Start(o)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w; choose another address with --listen, such as 127.0.0.1:0 for any free port", o.Addr, op.Err)
	} else if errors.Is(err, proxy.ErrLoop) {
		return nil, fmt.Errorf("refusing to chain to itself: HTTPS_PROXY or HTTP_PROXY names %s, where deletetrace would listen; "+
			"start it in a shell without the variables that it printed", o.Addr)
	} else if err != nil {
		return nil, err
	}
	if addr := r.Proxy().Addr(); !addr.IP.IsLoopback() {
		warn(cmd, fmt.Sprintf("%s is open to the network, so clients must give the random password in HTTPS_PROXY", addr))
	}
	return r, nil
}

func printVariables(cmd *cobra.Command, r *recorder.Recorder, shell child.Shell, variables []child.Variable) {
	warn(cmd, fmt.Sprintf("listening on %s and recording to %s. Set these in the shell that runs Terraform; Ctrl-C here ends the recording.",
		r.Proxy().Addr(), r.Path()))
	var lines strings.Builder
	for _, v := range variables {
		lines.WriteString(shell.Export(v) + "\n")
	}
	_, _ = fmt.Fprint(cmd.OutOrStdout(), lines.String())
}
