package rules

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/track"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

var (
	reportToService  = advice.Action{Kind: advice.Report, Text: "File it with the service."}
	reportToProvider = advice.Action{Kind: advice.Report, Text: "File it with the provider."}
	destroyAgain     = rerun("Then destroy again.")
)

func rerun(text string) advice.Action   { return advice.Action{Kind: advice.Rerun, Text: text} }
func inspect(text string) advice.Action { return advice.Action{Kind: advice.Inspect, Text: text} }
func edit(text, code string) advice.Action {
	return advice.Action{Kind: advice.Edit, Text: text, Code: code}
}

// reportIf makes a report depend on a condition, such as "If it recurs".
func reportIf(condition string, report advice.Action) advice.Action {
	report.Text = condition + ", " + strings.ToLower(report.Text[:1]) + report.Text[1:]
	return report
}

// cloudAdvice returns what the destroy's cloud says to do, as far as its kinds are wanted.
func cloudAdvice(d *track.Destroy, kinds ...advice.Kind) []advice.Action {
	return adviceOn(d.Case(), d, kinds...)
}

// adviceOn is cloudAdvice for a case that may have another problem than the destroy's own.
func adviceOn(c *cloud.Case, d *track.Destroy, kinds ...advice.Kind) []advice.Action {
	advise := d.Cloud().Advise
	if advise == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(advise(c)), func(a advice.Action) bool {
		switch {
		case !slices.Contains(kinds, a.Kind):
			return true
		case a.Kind == advice.Edit:
			// A deposed object has no configuration: a setting there would act on the new, live one.
			return d.Client.Deposed && setsArgument(a)
		}
		return a.Kind == advice.Fix && hidesName(a.Command)
	})
}

// setsArgument reports whether an edit changes the resource itself, which the provider learns of only in an apply.
func setsArgument(a advice.Action) bool {
	return a.Code != "" && !anyof.Contains(a.Code, "{", "depends_on")
}

// remedy returns what clears a destroy's way: the cloud's own advice, after the general one if that has no cure.
func remedy(d *track.Destroy, general advice.Action) []advice.Action {
	if !d.Unresolved().Happened() {
		return []advice.Action{general}
	}
	actions := cloudAdvice(d, advice.Fix, advice.Edit, advice.Inspect, advice.Rerun)
	if !slices.ContainsFunc(actions, func(a advice.Action) bool { return a.Kind != advice.Inspect }) {
		return append([]advice.Action{general}, actions...)
	}
	for i, a := range slices.Backward(actions) {
		if !setsArgument(a) {
			continue
		}
		apply := applyTarget(d)
		if d.Client.Replaced || d.Client.Removed {
			apply.Text = "Undo the change that removes or replaces it, or else its delete is tried without the setting. " + apply.Text
			return append(slices.Insert(actions, i+1, apply), rerun("Then make that change again, and apply it."))
		}
		actions = slices.Insert(actions, i+1, apply)
		break
	}
	if last := actions[len(actions)-1]; last.Kind == advice.Rerun && last != applyTarget(d) {
		return actions
	}
	if d.InProgress {
		return append(actions, rerun("The client is still trying, so this destroy goes on once the way is clear."))
	}
	return append(actions, destroyAgain)
}

// applyTarget applies a change to one resource, since a whole apply would create again all that is already gone.
func applyTarget(d *track.Destroy) advice.Action {
	if d.Client.Text == "" {
		return rerun("Apply that with -target, to this resource alone: a whole apply would create again what is already gone.")
	}
	return runClient(d, "Apply that to this resource alone"+inUnit(d)+":", "apply", "-target="+d.Client.Text)
}

func inUnit(d *track.Destroy) string {
	if d.Client.Unit == "" {
		return ""
	}
	return ", in " + d.Client.Unit
}

// isAddressable reports whether a command that names the address acts on this object, and not on its replacement.
func isAddressable(d *track.Destroy) bool {
	return d.Run.Program != "" && d.Client.Text != "" && !d.Client.Deposed
}

// importAgain brings a resource that has left the state back into it.
func importAgain(d *track.Destroy) advice.Action {
	a := d.Client
	if !isAddressable(d) || a.Replaced {
		return rerun("Nothing manages the resource now, so delete it by hand.")
	}
	id := a.ID
	if id == "" || hidesName(id) || strings.HasPrefix(id, "-") {
		id = "ID"
	}
	return runClient(d, "Import it, so that the next destroy deletes it"+inUnit(d)+":", "import", a.Text, id)
}

// probeAction says how probes would settle what the input leaves open.
func probeAction(d *track.Destroy, what string) advice.Action {
	if d.Run.Probed && d.API.Terms().SlowMeansHeld {
		return inspect("The probes did not show " + what + ". The notes say what they asked.")
	}
	if d.Run.Probed {
		return inspect("The service's own log of the operation should show " + what + ".")
	}
	if d.Cloud().Probes.OwnCredentials && !d.Run.Live && !d.WentThrough() && (d.Ending != track.ClientFailed || d.API.Terms().SlowMeansHeld) {
		run := "this run"
		if d.Run.StandIns {
			run = "the file that this report was made from"
		}
		return inspect("To learn " + what + ", run deletetrace analyze --probe on " + run + ". That only reads, and takes a few seconds.")
	}
	return inspect("To learn " + what + ", destroy again under deletetrace record --probe.")
}
