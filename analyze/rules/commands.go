package rules

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// This file keeps an action from acting on anything but what it speaks of.

// runClient is an action that runs the client with these arguments. It goes through Terragrunt if the run did,
// since Terraform alone has neither a unit's inputs nor its state.
func runClient(d *track.Destroy, text string, arguments ...string) advice.Action {
	program := d.Run.Program
	if strings.HasPrefix(d.Run.Command, "terragrunt") {
		program = "terragrunt"
	}
	return advice.Action{Kind: advice.Rerun, Text: text, Command: advice.Command(append([]string{program}, arguments...)...)}
}

func removeFromState(d *track.Destroy, text string) advice.Action {
	return runClient(d, text, "state", "rm", d.Client.Text)
}

// hidesName reports whether a person or a tool has cut or replaced part of a name in the text.
func hidesName(text string) bool {
	return anyof.Contains(strings.ToLower(text), "...", "…", "***", "xxx", "yyy", "redacted")
}

// safeInRun returns actions as they are safe to follow in this run.
func safeInRun(d *track.Destroy, actions []advice.Action) []advice.Action {
	// A delete is also part of an apply, after which `destroy` would take all the rest.
	inApply := d.Client.Replaced || d.Client.Deposed || d.Client.Removed ||
		strings.Contains(d.Run.Command, " apply") && !strings.Contains(d.Run.Command, "-destroy")
	if !inApply && !d.Run.StandIns {
		return actions
	}
	actions = slices.Clone(actions)
	for i := range actions {
		a := &actions[i]
		if inApply {
			a.Text = strings.ReplaceAll(strings.ReplaceAll(a.Text, "destroy again", "run the same command again"), "Destroy again", "Run the same command again")
		}
		// A stand-in can be the real name of something else.
		if d.Run.StandIns && a.Kind == advice.Fix {
			a.Command = "# with stand-ins, so not to be run: " + a.Command
		}
	}
	return actions
}
