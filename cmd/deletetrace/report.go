package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/report"
)

type reportOptions struct {
	output, resource, terraformOutput string
	all, keepIDs                      bool
}

func newReportCommand() *cobra.Command {
	var options reportOptions
	cmd := &cobra.Command{
		Use:   "report [FILE]",
		Short: "Write a bug report that is safe to post in public",
		Long: `Write a bug report on the deletes that have a warning or an error.

The zip holds Markdown to paste as the issue, an HTML page, a HAR and the findings as JSON.
Credentials are removed, names and ids get stand-ins, and messages keep only harmless words.

FILE is anything that analyze reads. Without it, the newest recording in this folder is used.`,
		Example: `  deletetrace report
  deletetrace report debug.log -o issue.md
  deletetrace report --resource aws_vpc.main --keep-ids`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runReport(cmd, args, options) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.output, "output", "o", "", "write to `OUT`, which ends in .zip, .md, .html or .har; - prints the Markdown (default a new zip)")
	flags.StringVar(&options.resource, "resource", "", "report the deletes whose id or address holds `TEXT`, findings or not")
	flags.BoolVar(&options.all, "all", false, "include the whole run, findings or not")
	flags.BoolVar(&options.keepIDs, "keep-ids", false, "keep names, ids and addresses, for a private support case")
	addTerraformOutputFlag(cmd, &options.terraformOutput)
	return cmd
}

func runReport(cmd *cobra.Command, args []string, options reportOptions) error {
	if options.output != "" && options.output != "-" {
		if err := report.CheckPath(options.output); err != nil {
			return err
		}
	}
	file, err := namedFile(cmd, args, options.terraformOutput)
	if err != nil {
		return err
	}
	wanted := report.Options{All: options.all, KeepIDs: options.keepIDs, Version: buildVersion()}
	file.keep = !options.all || options.resource != "" || file.console != nil
	if !file.keep {
		file.whole = &wanted
	}
	in, err := file.choose(cmd)
	if err != nil {
		return err
	} else if in.report != nil {
		return deliverReport(cmd, in.report, options.output)
	}

	wanted.Sequences = report.Pick(in.result, options.resource)
	switch {
	case options.resource != "" && len(wanted.Sequences) == 0:
		return fmt.Errorf("no delete in %s matches --resource; 'deletetrace analyze --verbose' lists them", in.name)
	case options.resource == "" && options.all:
		wanted.Sequences = in.result.Sequences
	}
	built, err := report.Build(in.result, in.cache.Exchange, wanted)
	if errors.Is(err, report.ErrNothing) {
		warn(cmd, fmt.Sprintf("nothing to report: no delete in %s has a warning or an error; --resource or --all writes a report anyway", in.name))
		return nil
	} else if err != nil {
		return err
	}
	return deliverReport(cmd, built, options.output)
}

// deliverReport puts the Markdown or the new file's path on stdout, and what is in it on stderr.
func deliverReport(cmd *cobra.Command, built *report.Report, path string) error {
	if path == "" {
		path = report.FreePath(time.Now())
	}
	if path == "-" {
		if err := built.WriteMarkdown(cmd.OutOrStdout()); err != nil {
			return err
		}
	} else {
		if err := built.Save(path); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), printable.Line(path))
	}
	cmd.PrintErr(built.Describe())
	return nil
}
