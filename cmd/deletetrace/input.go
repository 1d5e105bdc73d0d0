package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/read/ingest"
	"github.com/deletetrace/deletetrace/internal/show/render"
	"github.com/deletetrace/deletetrace/internal/show/report"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

func addTerraformOutputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "terraform-output", "", "add Terraform's console output from this `file`, to name resources by address")
}

// An inputFile is a file or a folder that the user named, with the console output that was added to it.
type inputFile struct {
	name    string
	stdin   io.Reader
	console []trace.Run
	// bar shows the progress of reading.
	bar *progressBar
	// keep makes each run remember its exchanges and its analyzer.
	keep bool
	// listed counts the deletes of the runs that were handed out.
	listed int
	// whole makes a report of each run as it is read, whose verdict then stands for the run's.
	whole    *report.Options
	unlisted render.Unlisted
}

// namedFile returns the file in args, or else the newest recording in the current folder. If only the console
// output is at fault, the file is returned with the error.
func namedFile(cmd *cobra.Command, args []string, terraformOutput string) (file *inputFile, err error) {
	file = &inputFile{stdin: cmd.InOrStdin(), bar: newProgressBar(cmd)}
	if len(args) > 0 {
		file.name = args[0]
	} else if file.name, err = newestRecording(); err != nil {
		return nil, err
	}
	if terraformOutput == "" {
		return file, nil
	}
	if terraformOutput == "-" && file.name == "-" {
		return nil, errors.New("--terraform-output: standard input is already in use; name a file")
	}
	file.console, err = ingest.ReadConsole(terraformOutput, ingest.Options{Stdin: file.stdin})
	if err != nil {
		return file, fmt.Errorf("--terraform-output %s: %w", terraformOutput, err)
	}
	return file, nil
}

func newestRecording() (string, error) {
	names, _ := filepath.Glob("*.dtrace") // the pattern is well formed
	newest, newestTime := "", time.Time{}
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && !info.ModTime().Before(newestTime) {
			newest, newestTime = name, info.ModTime()
		}
	}
	if newest == "" {
		return "", errors.New("there is no recording in this folder; name a file, or make one with 'deletetrace record -- terraform destroy'")
	}
	return newest, nil
}

// An input is one run of a file, and the verdict on it.
type input struct {
	// name is the file's, with the path within it and the run's number where those are needed.
	name string
	// err names the file. If it is set, there is no result. Nor has a run that is only counted.
	err     error
	result  *verdict.Result
	deletes int
	// judging is waited for before result and deletes are read.
	judging sync.WaitGroup

	// These are set if the run is kept. facts are those that result rests on.
	cache    *store.Cache
	analyzer *analyze.Analyzer
	facts    trace.Run
	console  []trace.Run
	// report is set if one was made of the whole run.
	report *report.Report
}

// openInput returns the run to show of the file in args: the last that has a failure.
func openInput(cmd *cobra.Command, args []string, terraformOutput string) (*input, error) {
	file, err := namedFile(cmd, args, terraformOutput)
	if err != nil {
		return nil, err
	}
	file.keep = true
	return file.choose(cmd)
}

func (f *inputFile) choose(cmd *cobra.Command) (*input, error) {
	var chosen *input
	var unread []error
	count := 0
	for in := range f.runs() {
		if in.err != nil {
			unread = append(unread, in.err)
			continue
		}
		count++
		if chosen == nil || in.severity() >= chosen.severity() {
			chosen = in
		}
	}
	if chosen == nil {
		return nil, unread[0]
	}
	for _, err := range unread {
		warn(cmd, err.Error())
	}
	if count > 1 {
		why := map[verdict.Severity]string{
			verdict.Info:    "the last, as none has a warning or an error",
			verdict.Warning: "the last with a warning",
			verdict.Error:   "the last with an error",
		}[chosen.severity()]
		warn(cmd, fmt.Sprintf("%s holds %d runs; taking %s, %s", displayName(f.name), count, chosen.name, why))
	}
	return chosen, nil
}

// severity is that of the run's worst finding, and at least Info.
func (in *input) severity() verdict.Severity {
	return max(render.Run{Result: in.result}.Severity(), verdict.Info)
}

// Scan gives what is new in a run that is kept.
func (in *input) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	run, err := in.cache.Scan(each)
	if in.console != nil {
		run = ingest.WithConsole(run, in.console...)
	}
	return run, in.named(err)
}

func (in *input) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", displayName(in.name), err)
}

func displayName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}
