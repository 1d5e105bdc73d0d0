package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/deletetrace/deletetrace/internal/ingest"
	"github.com/deletetrace/deletetrace/trace"
)

func addTerraformOutputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "terraform-output", "", "add Terraform's console output from this `file`, to name resources by address")
}

// openInput opens the file in args, or else the newest recording in the current folder. Errors name the file.
func openInput(cmd *cobra.Command, args []string, terraformOutput string) (name string, source trace.Source, err error) {
	if len(args) > 0 {
		name = args[0]
	} else if name, err = newestRecording(); err != nil {
		return "", nil, err
	}
	bar := newProgressBar(cmd)
	in := &input{name: name, done: bar.erase}
	if terraformOutput != "" {
		if in.events, in.versions, err = ingest.ReadConsole(terraformOutput); err != nil {
			return name, nil, fmt.Errorf("--terraform-output %s: %w", terraformOutput, err)
		}
	}
	return name, in, in.open(ingest.Options{Stdin: cmd.InOrStdin(), Progress: bar.set})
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

// An input is a named file, with the console output that the user added to it.
type input struct {
	name     string
	source   trace.Source
	events   []trace.TerraformEvent
	versions []trace.Version
	done     func()
}

func (in *input) open(options ingest.Options) (err error) {
	in.source, err = ingest.Open(in.name, options)
	return in.named(err)
}

func (in *input) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	run, err := in.source.Scan(each)
	if in.done != nil {
		in.done()
	}
	if in.events != nil {
		run.Terraform, run.Versions = in.events, append(run.Versions, in.versions...)
	}
	return run, in.named(err)
}

func (in *input) named(err error) error {
	switch {
	case err == nil:
		return nil
	case in.name == "-":
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", in.name, err)
}
