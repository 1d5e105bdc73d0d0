package tflog

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/read/logline"
	"github.com/deletetrace/deletetrace/internal/read/terraform"
)

// A process is what the log has said of one Terraform command.
type process struct {
	// plugins holds the providers that are running, once for each of their processes.
	plugins []string
	// announced is set by the entry with which a command begins.
	announced bool
	// hidesFailures is set where an action with no logged error need not have succeeded: after an interrupt,
	// and in the versions that log none.
	hidesFailures bool
	// inError is set while lines with no stamp go on with an error.
	inError bool
}

// A command that has logged nothing for this long was killed.
const maxSilence = time.Minute

// readCore takes one of Terraform's own entries.
func (r *reader) readCore(u *unit, stamp, text []byte) {
	switch {
	case hasPrefix(text, "Terraform version: "), hasPrefix(text, "OpenTofu version: "):
		if r.endsRun(u, stamp) {
			return
		}
		words := strings.Fields(string(text))
		version, ok := terraform.NewVersion(words[0], words[min(2, len(words)-1)])
		r.tally.addVersion(version, ok)
		r.tally.ofTerraform, u.announced = true, true
		u.hidesFailures = strings.HasPrefix(version.Version, "0.15.") || strings.HasPrefix(version.Version, "1.0.")
	case hasPrefix(text, "backend/local: apply calling Apply"):
		if !r.tally.applied {
			r.tally.planned, r.tally.applied = r.clock.last, true
		}
	case hasPrefix(text, "Starting apply for "):
		r.tally.applied, r.tally.ofTerraform = true, true
	case hasPrefix(text, "terraform: Stop called"), hasPrefix(text, "tofu: Stop called"):
		u.hidesFailures = true
	case hasPrefix(text, "provider: "), hasPrefix(text, "plugin: "):
		_, text, _ = bytes.Cut(text, []byte(" "))
		message, fields, _ := bytes.Cut(text, []byte(":"))
		if hasPrefix(message, "plugin ") {
			r.readPlugin(u, stamp, string(message), string(fields))
		}
	default:
		var taken bool
		taken, u.inError = r.console.Logged([]byte(u.name), text, func() time.Time { r.clock.tick(stamp); return r.clock.real() })
		r.tally.ofTerraform, r.tally.applied = r.tally.ofTerraform || taken, r.tally.applied || taken
	}
}

func (r *reader) readPluginJSON(u *unit, e jsonEntry) {
	if hasPrefix(e.message, "plugin ") {
		r.readPlugin(u, e.stamp, string(e.message), strings.ReplaceAll(string(e.line), `"error":`, " error="))
	}
}

// readPlugin follows the providers' processes, which tell when a command is over.
func (r *reader) readPlugin(u *unit, stamp []byte, message, fields string) {
	const lead = "terraform-provider-"
	name := ""
	if at := strings.LastIndex(fields, lead); at >= 0 {
		name = fields[at+len(lead):]
		name = strings.Clone(name[:strings.IndexAny(name+" ", `_-." `)])
	}
	switch message {
	case "plugin started":
		// A log of the providers alone has no better sign of the next command.
		if !u.announced && r.endsRun(u, stamp) {
			return
		}
		if len(u.plugins) < maxSources {
			u.plugins = append(u.plugins, name)
		}
		r.tally.ofTerraform, r.lastPlugin = true, logline.Time(stamp)
	case "plugin process exited":
		if i := slices.Index(u.plugins, name); i >= 0 {
			u.plugins = slices.Delete(u.plugins, i, i+1)
		}
		r.tally.ofTerraform, r.tally.exited = true, r.clock.last
		if !slices.Contains(u.plugins, name) && !u.hidesFailures && !strings.Contains(fields, " error=") {
			r.console.LoggedEnd([]byte(u.name), name)
		}
	}
}

// endsRun is told that a command begins, and reports whether that starts another run. Commands that delete
// nothing belong to the run that follows, and Terragrunt's units, which can write to one log at once, to one run.
func (r *reader) endsRun(u *unit, stamp []byte) bool {
	if !r.console.HasDestroyedIn(u.name) && (!r.pairs.deleted || len(r.units) > 1) {
		return false
	}
	last := r.clock.last
	if r.lastPlugin.After(last) {
		last = r.lastPlugin
	}
	pause := logline.Time(stamp).Sub(last)
	r.atNextRun = pause > maxSilence || pause < -maxDisorder || !r.hasPlugins()
	return r.atNextRun
}

func (r *reader) hasPlugins() bool {
	for _, u := range r.units {
		if len(u.plugins) > 0 {
			return true
		}
	}
	return false
}

// isRunning reports whether the log ends in the middle of an apply.
func (r *reader) isRunning() bool {
	return r.tally.applied && (r.hasPlugins() || r.tally.exited.Before(r.pairs.lastAt))
}

// readConsole takes a line that is no part of the log. Where the log marks its commands, the console does not.
func (r *reader) readConsole(line logline.Line) {
	r.atNextRun = !r.console.Line(line, !r.unit.announced && len(r.unit.plugins) == 0 && len(r.pairs.pending) == 0)
}
