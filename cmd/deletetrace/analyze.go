package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/render"
)

type analyzeOptions struct {
	format, terraformOutput, baseline string
	failOn                            failOn
	ranIn                             []string
	verbose, probe                    bool
}

var formats = []string{"text", "json", "junit", "github"}

func newAnalyzeCommand() *cobra.Command {
	options := analyzeOptions{failOn: failOn(verdict.Error)}
	cmd := &cobra.Command{
		Use:   "analyze [FILE...]",
		Short: "Say what happened to each delete, and whose fault it is",
		Long: `Say what happened to each delete, and whose fault it is.

FILE is the console output or just the error of a failed destroy, a recording, a report zip, a HAR, a
Terraform log (TF_LOG) or a test cassette, a folder or archive of those, or - for standard input.
With none, it is the newest recording in the current folder. Each run in a file is judged by itself,
and several end with what recurs among them.

The exit code is 0, 1 for a finding at --fail-on or above, or 2 if a file could not be read.`,
		Example: `  deletetrace analyze
  deletetrace analyze --probe destroy.txt
  deletetrace analyze debug.log --terraform-output console.txt
  deletetrace analyze --baseline known.json nightly.dtrace
  deletetrace analyze --format json --fail-on warning cassettes/*.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error { return runAnalyze(cmd, args, options) },
	}
	cmd.Flags().StringVar(&options.format, "format", "text", "`format` of the verdict: text, json, junit or github")
	cmd.Flags().Var(&options.failOn, "fail-on", "exit with 1 on a finding of this `severity` or above: error, warning, info or never")
	cmd.Flags().BoolVarP(&options.verbose, "verbose", "v", false, "also show harmless deviations, each healthy delete and every step")
	cmd.Flags().BoolVar(&options.probe, "probe", false, "ask the cloud now what holds the failed deletes, with your usual credentials; it only reads")
	cmd.Flags().StringSliceVar(&options.ranIn, "ran-in", nil, "with --probe, the `place` of a run that does not show it: its AWS account and region, or its kubeconfig context")
	addBaselineFlag(cmd, &options.baseline)
	addTerraformOutputFlag(cmd, &options.terraformOutput)
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runAnalyze(cmd *cobra.Command, args []string, options analyzeOptions) error {
	if !slices.Contains(formats, options.format) {
		return fmt.Errorf("there is no format called %q; use text, json, junit or github", options.format)
	}
	stdin := cmd.InOrStdin()
	if slices.Contains(args, "-") {
		stdin = nil
	}
	known, err := loadBaseline(options.baseline, stdin)
	if err != nil {
		return err
	}
	runs, err := readRuns(cmd, args, options)
	if err != nil {
		return err
	}
	for i, run := range runs {
		if run.Err == nil {
			runs[i].Baseline = known.Compare(run.Result)
			runs[i].ReportCommand = reportCommand(run.Source, options.terraformOutput)
		}
	}
	if err := printRuns(cmd, runs, options, len(args) != 1 || runs[0].Source != args[0]); err != nil {
		return err
	}
	var code error
	for _, run := range runs {
		if left := run.Unlisted; left.Runs > 0 {
			warn(cmd, fmt.Sprintf("%s, with %s, went well; past %d deletes in one file, such runs are left out of the verdict",
				printable.Count(left.Runs, "more run"), printable.Count(left.Deletes, "delete"), maxListed))
		}
		if run.Err != nil {
			warn(cmd, run.Err.Error())
			code = exitTrouble
		} else if code == nil && options.failOn.covers(run.Severity()) {
			code = exitFindings
		}
	}
	return code
}

// readRuns returns an error for a fault of the command line. A file that cannot be read keeps its own.
func readRuns(cmd *cobra.Command, args []string, options analyzeOptions) ([]render.Run, error) {
	switch {
	case options.ranIn != nil && !options.probe:
		return nil, errors.New("--ran-in is for --probe")
	case options.probe && len(args) > 1:
		return nil, errors.New("--probe looks into one run; name one file with it")
	case options.probe:
		in, err := openInput(cmd, args, options.terraformOutput)
		if err != nil {
			return nil, err
		}
		if in.facts.StandIns {
			return nil, errors.New("--probe needs real names, and a report has stand-ins; give it the file that the report was made from")
		}
		return []render.Run{{Source: in.name, Result: probeAndJudge(cmd, in, options.ranIn)}}, nil
	case len(args) <= 1:
		file, err := namedFile(cmd, args, options.terraformOutput)
		switch {
		case file == nil:
			return nil, err
		case err != nil:
			return []render.Run{{Source: file.name, Err: err}}, nil //nolint:nilerr // The run keeps it.
		}
		return file.verdicts(), nil
	case options.terraformOutput != "":
		return nil, errors.New("--terraform-output belongs to one run; name one file with it")
	}
	return analyzeMany(cmd, args), nil
}

func analyzeMany(cmd *cobra.Command, names []string) []render.Run {
	bar := newProgressBar(cmd)
	defer bar.erase()
	runs := make([][]render.Run, len(names))
	var finished atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			runs[i] = analyzeFile(name, cmd.InOrStdin())
			bar.set(finished.Add(1), int64(len(names)))
			return nil
		})
	}
	_ = group.Wait() // each run keeps its own error, so that one bad file does not stop the others
	return slices.Concat(runs...)
}

func analyzeFile(name string, stdin io.Reader) []render.Run {
	return (&inputFile{name: name, stdin: stdin, bar: &progressBar{out: io.Discard}}).verdicts()
}

func (f *inputFile) verdicts() (runs []render.Run) {
	for _, in := range slices.Collect(f.runs()) {
		runs = append(runs, render.Run{Source: in.name, Result: in.result, Err: in.err})
	}
	runs[len(runs)-1].Unlisted = f.unlisted
	return runs
}

func printRuns(cmd *cobra.Command, runs []render.Run, options analyzeOptions, withNames bool) error {
	out := cmd.OutOrStdout()
	switch options.format {
	case "json":
		return render.JSON(out, runs)
	case "junit":
		return render.JUnit(out, runs, options.failOn.covers)
	case "github":
		return render.GitHub(out, runs, options.verbose)
	}
	text := textOptions(cmd)
	text.Verbose = options.verbose
	if len(runs) > 1 {
		return render.Several(out, runs, text)
	}
	run := runs[0]
	if run.Err != nil {
		return nil //nolint:nilerr // The caller prints the errors of runs.
	}
	if !withNames {
		run.Source = ""
	}
	return render.Text(out, run, text)
}
