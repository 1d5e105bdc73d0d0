package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/internal/replay"
	"github.com/deletetrace/deletetrace/internal/show/render"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

type replayOptions struct {
	replay.Options
	output, terraformOutput string
	verbose                 bool
}

func newReplayCommand() *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use:   "replay [flags] [REPORT] [-- COMMAND...]",
		Short: "Run the real provider against a report's traffic, and say whether its findings come back",
		Long: `Make a reported failure happen again, with no cloud account, configuration or state.
Terraform destroys a generated workspace, and the report answers in the cloud's place.
With a patched provider, it says whether the patch fixes the failure.

After --, any other client gets the same cloud, with dummy credentials.

REPORT is anything that analyze reads, if it has traffic. Exits 1 if a finding comes back,
0 if none does, and 2 if the replay could not get that far.`,
		Example: `  deletetrace replay deletetrace-report.zip
  TF_CLI_CONFIG_FILE=dev-overrides.tfrc deletetrace replay deletetrace-report.zip
  deletetrace replay deletetrace-report.zip -- go test -run TestDelete ./...`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, o.Command = args[:dash], args[dash:]
			}
			return runReplay(cmd, args, o)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "keep the replay's recording in `FILE`")
	flags.StringVar(&o.Workspace, "keep-workspace", "", "generate the workspace in the new folder `DIR`, and leave it there")
	flags.StringVar(&o.Terraform, "terraform", "", "run this `PROGRAM` (default terraform, or else tofu)")
	flags.StringVar(&o.ProviderVersion, "provider-version", "", "install this `VERSION` of the provider, or latest (default the report's)")
	flags.DurationVar(&o.Wait, "wait", replay.DefaultWait, "stop Terraform once it has got no further for this long")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "show Terraform's output, and the verdict on the replay")
	addTerraformOutputFlag(cmd, &o.terraformOutput)
	return cmd
}

func (o *replayOptions) check(args []string) error {
	_, err := os.Lstat(o.output)
	switch {
	case len(args) > 1:
		return errors.New("give one report, and put a command after --")
	case o.ProviderVersion != "" && o.ProviderVersion != "latest" && !replay.IsVersion(o.ProviderVersion):
		return errors.New("--provider-version takes a version such as 4.74.0, or latest")
	case len(o.Command) > 0 && o.Workspace+o.Terraform+o.ProviderVersion != "":
		return errors.New("--keep-workspace, --terraform and --provider-version do not apply to a command")
	case o.Wait <= 0:
		return errors.New("--wait takes a time such as 5m")
	case o.output == "-":
		return errors.New("a recording cannot go to standard output; give -o a file name")
	case err == nil:
		return fmt.Errorf("%s already exists; remove it, or choose another name", o.output)
	}
	return nil
}

func runReplay(cmd *cobra.Command, args []string, o replayOptions) error {
	if err := o.check(args); err != nil {
		return err
	}
	in, err := openInput(cmd, args, o.terraformOutput)
	if err != nil {
		return err
	}
	o.Say, o.Output = func(message string) { warn(cmd, message) }, io.Discard
	if o.verbose || len(o.Command) > 0 {
		o.Output = cmd.ErrOrStderr()
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fetch := func(id int) (*trace.Exchange, error) {
		x, err := in.cache.Exchange(id)
		return x.Trace(), err
	}
	result, err := replay.Run(ctx, in.result, fetch, o.Options)
	if err != nil {
		return in.named(err)
	}
	if o.verbose {
		if err := printVerdict(cmd, render.Run{Result: result.Verdict}); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout())
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), result.Text()); err != nil {
		return err
	}
	if o.Workspace != "" {
		warn(cmd, "the workspace is in "+o.Workspace)
	}
	if o.output != "" {
		if err := saveReplay(o.output, result); err != nil {
			return err
		}
		warn(cmd, "the replay's recording is in "+o.output)
	}
	switch {
	case result.Count(replay.CameBack) > 0:
		return exitFindings
	case result.Count(replay.NotReplayed) > 0, len(result.Checks) == 0 && result.Trouble != "":
		return exitTrouble
	}
	return nil
}

func saveReplay(path string, result *replay.Result) error {
	w, err := store.Create(path, store.Options{})
	if err != nil {
		return err
	}
	redactor := redact.New(redact.Default)
	for _, x := range result.Exchanges {
		w.Add(redactor.Exchange(x))
	}
	run := result.Verdict.Run
	run.Format = store.Format
	w.SetRun(redactor.Run(run))
	return w.Close()
}
