package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/spf13/cobra"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/report"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui"
)

// followInterval is the pause between looks at a recording that is still being written.
const followInterval = 250 * time.Millisecond

func newViewCommand() *cobra.Command {
	var terraformOutput string
	cmd := &cobra.Command{
		Use:   "view [FILE]",
		Short: "Browse the deletes of a run in the terminal, live or afterwards",
		Long: `Browse the deletes of a run in the terminal: findings, timelines, a waterfall, and every exchange.

FILE is anything that analyze reads. Without it, the newest recording in this folder is used.
A recording that is still being written is followed. Press ? for the keys, and q to quit.`,
		Example: `  deletetrace view
  deletetrace view debug.log --terraform-output console.txt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runView(cmd, args, terraformOutput) },
	}
	addTerraformOutputFlag(cmd, &terraformOutput)
	return cmd
}

func runView(cmd *cobra.Command, args []string, terraformOutput string) error {
	const instead = "; use 'deletetrace analyze' to print the verdict"
	if terminalWidth(cmd.OutOrStdout()) == 0 {
		return errors.New("view needs a terminal" + instead)
	}
	in, err := openInput(cmd, args, terraformOutput)
	if err != nil {
		return err
	}
	v := &viewedRun{input: in, facts: &in.facts}
	// The screen takes its keys from the controlling terminal, so standard input is free for the file.
	screen, err := tcell.NewScreen()
	if err == nil {
		err = screen.Init()
	}
	if err != nil {
		return fmt.Errorf("view cannot drive this terminal (%w)"+instead, err)
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err = tui.Run(ctx, screen, tui.Subject{
		Name: filepath.Base(displayName(in.name)), Result: in.result, Next: v.next, Fetch: in.cache.Exchange, Report: v.report,
	})
	for _, path := range v.reports {
		cmd.PrintErrln("Wrote", path)
	}
	return err
}

// A viewedRun is the analysis of a run that may still grow.
type viewedRun struct {
	input *input
	// facts are those of the last result, or nil when that is out of date.
	facts *trace.Run
	// reports are the paths written. They are told again at the end, as the screen is then wiped.
	reports []string
}

// Scan implements trace.Source, and notes whether anything came.
func (v *viewedRun) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	return v.input.Scan(func(exchange *trace.Exchange) {
		v.facts = nil
		each(exchange)
	})
}

// refresh reads what is new, and returns nil if the last result still holds.
func (v *viewedRun) refresh() (*verdict.Result, error) {
	facts, err := v.input.analyzer.Scan(v)
	if err != nil {
		v.facts = nil // so that the next good scan is passed on, and clears the error
		return nil, err
	}
	if reflect.DeepEqual(v.facts, &facts) {
		return nil, nil
	}
	v.facts = &facts
	return v.input.analyzer.Result(facts), nil
}

func (v *viewedRun) next(ctx context.Context) (*verdict.Result, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(followInterval):
		}
		if result, err := v.refresh(); result != nil || err != nil {
			return result, err
		}
	}
}

func (v *viewedRun) report(result *verdict.Result, sequence *verdict.Sequence) (string, error) {
	options := report.Options{Sequences: []*verdict.Sequence{sequence}, Version: buildVersion()}
	built, err := report.Build(result, v.input.cache.Exchange, options)
	if err != nil {
		return "", err
	}
	path := report.FreePath(time.Now())
	if err := built.Save(path); err != nil {
		return "", err
	}
	v.reports = append(v.reports, path)
	return path, nil
}
