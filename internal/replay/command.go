package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/deletetrace/deletetrace/internal/replay/playback"
	"github.com/deletetrace/deletetrace/trace"
)

// commandHold is short, since a command may well delete one thing at a time, in an order of its own.
const commandHold = 3 * time.Second

// runCommand serves the cloud to the user's own command, in the current folder.
func (s *session) runCommand(ctx context.Context) error {
	environment, err := s.environment(slices.Concat(inherited, toolchains))
	if err != nil {
		return err
	}
	// Go finds these through the home folder. A later value wins.
	defaults := []string{"GOPATH=" + build.Default.GOPATH}
	if cache, err := os.UserCacheDir(); err == nil {
		defaults = append(defaults, "GOCACHE="+filepath.Join(cache, "go-build"))
	}
	cmd := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
	cmd.Env, cmd.WaitDelay = slices.Concat(defaults, environment), time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, s.Output, s.Output

	s.cloud.Begin(groups(s.cloud.Destroys, nil), playback.Client{Hold: commandHold})
	err = cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("cannot run the command: %w", err)
	}
	for _, d := range s.cloud.Destroys {
		s.cloud.End(d, cmd.ProcessState.Success())
	}
	s.outcome = s.cloud.Outcome()
	for _, d := range s.cloud.Destroys {
		s.addEvents(d, cmd.ProcessState.Success())
	}
	if !slices.ContainsFunc(s.cloud.Destroys, func(d *playback.Destroy) bool { return s.obstacles[d] == "" }) {
		s.trouble = "the command asked for none of the recorded deletes"
	}
	slices.SortStableFunc(s.events, func(a, b trace.TerraformEvent) int { return a.Time.Compare(b.Time) })
	return nil
}

// addEvents says of a destroy what Terraform would have, as far as the command's exit code tells.
func (s *session) addEvents(d *playback.Destroy, succeeded bool) {
	progress, was := s.outcome.Progress[d], d.Main().Client
	if progress.First.IsZero() {
		s.obstacles[d] = cmp.Or(s.unanswered(d), "the command did not try to delete it")
		return
	}
	if d.Main().Address == "" {
		return
	}
	s.events = append(s.events, s.event(d, trace.DestroyStarted, progress.First.Add(-time.Microsecond)))
	end := s.event(d, trace.DestroyDone, progress.Last.Add(time.Microsecond))
	switch {
	case was.Failed != "" && (!succeeded || !progress.Written):
		end.Kind, end.Reason = trace.DestroyFailed, was.Failed
	case !progress.Written && (!succeeded || !was.Completed || !progress.CaughtUp):
		end.Kind, end.Reason = trace.DestroyFailed, trace.OtherError
	}
	s.events = append(s.events, end)
}
