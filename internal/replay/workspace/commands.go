package workspace

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/internal/base/printable"
)

const stateFile = "terraform.tfstate"

// Refresh lets the providers fill in the resources' attributes. One that cannot be read keeps what it had,
// and the error is the first that Terraform gave.
func (w *Workspace) Refresh(ctx context.Context, resources []*Resource) error {
	if err := w.writeState(stateFile, resources, false); err != nil {
		return err
	}
	// Terraform saves no state after a refresh with an error, but it does save the plan, which holds one.
	planFile := filepath.Join(w.Scratch, "refresh.tfplan")
	defer os.Remove(planFile)
	failure := w.runJSON(ctx, io.Discard, io.Discard, "plan", "-refresh-only", "-out="+planFile)
	refreshed, err := readPlannedState(planFile)
	if err != nil {
		return cmp.Or(failure, err)
	}
	for _, found := range refreshed.Resources {
		for _, r := range resources {
			if r.Type == found.Type && r.Name == found.Name && len(found.Instances) == 1 && (failure == nil || r.isFilled(found.Instances[0])) {
				r.instance, r.Refreshed = found.Instances[0], true
				r.fill(w.schemaOf(r))
			}
		}
	}
	return failure
}

func readPlannedState(planFile string) (s state, err error) {
	plan, err := zip.OpenReader(planFile)
	if err != nil {
		return s, err
	}
	defer plan.Close()
	member, err := plan.Open("tfstate")
	if err != nil {
		return s, err
	}
	return s, json.UnmarshalRead(member, &s)
}

// Destroy destroys the resources, and copies Terraform's two streams of output. The error is the first that it
// gave. Afterwards the state is as it was before, so that the project can be run again.
func (w *Workspace) Destroy(ctx context.Context, resources []*Resource, stdout, stderr io.Writer) error {
	if err := w.writeState(stateFile, resources, true); err != nil {
		return err
	}
	failure := w.runJSON(ctx, stdout, stderr, "destroy", "-auto-approve", "-refresh=false", "-backup=-", fmt.Sprint("-parallelism=", len(resources)+1))
	return cmp.Or(w.writeState(stateFile, resources, true), failure)
}

// runJSON runs a command with machine-readable output, which alone tells of an error as it happens.
func (w *Workspace) runJSON(ctx context.Context, stdout, stderr io.Writer, args ...string) error {
	messages := &messageWriter{workspace: w}
	var crash strings.Builder
	err := w.run(ctx, io.MultiWriter(stdout, messages), io.MultiWriter(stderr, &crash), append(args, "-json", "-input=false", "-lock=false")...)
	for line := range strings.Lines(crash.String()) {
		w.show(line)
	}
	switch _, panicked, _ := strings.Cut(crash.String(), "panic: "); {
	case err == nil:
		return nil
	case panicked != "":
		panicked, _, _ = strings.Cut(panicked, "\n")
		return errors.New("the provider crashed: " + panicked)
	}
	return errors.New(reason(cmp.Or(messages.firstError, crash.String()), err))
}

// A messageWriter turns Terraform's JSON lines back into text.
type messageWriter struct {
	workspace  *Workspace
	partial    []byte
	firstError string
}

func (m *messageWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		m.partial = append(m.partial, piece...)
		if piece[len(piece)-1] == '\n' {
			m.read(gjson.ParseBytes(m.partial))
			m.partial = m.partial[:0]
		}
	}
	return len(p), nil
}

func (m *messageWriter) read(line gjson.Result) {
	text := line.Get(`\@message`).Str
	if line.Get("diagnostic.severity").Str == "error" {
		text = strings.TrimSpace(text + "\n" + line.Get("diagnostic.detail").Str)
		m.firstError = cmp.Or(m.firstError, text)
	}
	if text != "" && line.Get(`\@level`).Str != "warn" {
		m.workspace.show(text)
	}
}

// show passes on one of Terraform's messages, which can quote the recording.
func (w *Workspace) show(message string) {
	_, _ = io.WriteString(w.Output, printable.Escape(printable.Line(strings.TrimSpace(message)))+"\n")
}
