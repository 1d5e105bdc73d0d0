package terraform

import (
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// A failure is one error.
type failure struct {
	round *round
	at    time.Time
	// position is how many entries came before it.
	position int
	origin   origin
	text     string

	// address is the resource that Terraform blames, and block the "type.name" of the source that it quotes,
	// from the root module if inRoot is set. The log gives only resourceType.
	address, block, resourceType string
	hasSnippet, inRoot           bool
	// provisioned is the address whose provisioner printed it.
	provisioned string

	// heading is the command or the resource that another client printed it under, and name is the target there.
	client, heading, name string
	// deleting is set if it is known to be a delete's, and inDestroy if Terraform was run to destroy.
	deleting, inDestroy bool
	// alone is set in a saved text that has not said that Terraform was run for anything else.
	alone bool
	// whole is set if the end of its box was seen, so that no snippet can have been cut off.
	whole bool

	// parsed is set by the first use of call.
	parsed *cloud.Failure
}

// reportedFailures returns the errors, also those that may get more lines, in the order of their starts.
// Text with no mark counts only where nothing better is there.
func (p *Parser) reportedFailures(besideTraffic bool) []*failure {
	failures := slices.Concat(p.unmarked, p.failures)
	for _, s := range p.streams {
		for _, m := range s.openMessages() {
			failures = append(failures, m.failures()...)
		}
	}
	slices.SortStableFunc(failures, func(a, b *failure) int { return a.position - b.position })
	var marked, ofTerraform bool
	for _, f := range failures {
		if f.origin != unmarked && !f.isAboutTheRun() {
			marked, ofTerraform = true, ofTerraform || f.origin == fromTerraform && f.provisioned == ""
		}
	}
	return slices.DeleteFunc(failures, func(f *failure) bool {
		switch {
		case f.provisioned != "":
			res := f.round.resources[f.provisioned]
			wentOn := f.round.completed || res != nil && len(res.open) == 0
			return ofTerraform || f.origin == unmarked || wentOn
		case f.origin == unmarked:
			// What came before the last line of progress is some other program's.
			wentOn := f.round.completed || f.round.started && f.position < len(p.entries)
			return marked || besideTraffic || wentOn || !f.isInGrammar()
		}
		return besideTraffic && f.origin != fromTerraform && f.origin != fromLog
	})
}

// call returns the call that the text tells of, which has no events if it is in no cloud's grammar.
func (f *failure) call() *cloud.Failure {
	if f.parsed == nil {
		call, _ := all.ReadError(cloud.ErrorText{Text: f.text, Type: address.Type(f.address)})
		f.parsed = &call
	}
	return f.parsed
}

// problem returns what the service said against the call, or nil.
func (f *failure) problem() *cloud.Problem {
	if events := f.call().Events; len(events) > 0 {
		return events[0].Problem
	}
	return nil
}

// isAboutTheRun reports whether the error is a wrapper's, or about the state or the configuration, and so no
// resource's.
func (f *failure) isAboutTheRun() bool {
	if f.address != "" {
		return false
	}
	first := strings.ToLower(head(firstLine(subjectOf(f.text)), 200))
	return first == "update failed" || first == "preview failed" || anyof.Contains(first,
		"exit code", "exited with", "exit status", "job failed", "script returned", "received unexpected error",
		"state lock", "locking state", "save state", "persist state", "saving state",
		"error applying plan", "error applying:", "load plugin schemas", "backend initialization")
}

// stopsAll reports whether the error is Terraform's own word for an interrupt, which ends every action.
func (f *failure) stopsAll() bool {
	return anyof.HasPrefix(f.text, "execution halted", "operation canceled", "Request cancelled", "Plugin did not respond")
}

// verb returns what the first words say that Terraform was doing, or refresh if they do not.
func (f *failure) verb() verb {
	if f.deleting || strings.HasPrefix(f.text, "Instance cannot be destroyed") {
		return destroy
	}
	if f.inDestroy && f.address != "" && !f.round.started && f.isRefusal() {
		return destroy // it failed in the refresh, before it could begin
	}
	opening := strings.TrimPrefix(strings.TrimPrefix(f.text, "[ERROR] "), "Error: ")
	for _, word := range words(head(firstLine(opening), 60)) {
		switch word {
		case "deleting", "delete", "destroying", "destroy", "deletion", "removing", "uninstalling", "uninstallation", "detaching":
			return destroy
		case "creating", "create", "creation":
			return create
		case "updating", "update", "reading", "retrieving", "refreshing":
			return refresh
		}
	}
	switch {
	case f.call().Intent == cloud.Delete:
		return destroy
	case f.call().Intent == cloud.Create, existingID(f.text) != "":
		return create
	case f.inDestroy && !f.hasSnippet && f.tellsOfACall(), f.isPresumedADestroys():
		return destroy
	}
	return refresh
}

// isOfAnUnseenDestroy reports whether an error of Terraform's that no action has taken is a destroy's all the same.
// Terraform quotes the source in the error of a create or an update, and has none for a destroy.
func (f *failure) isOfAnUnseenDestroy() bool {
	if f.hasSnippet || f.client != "" || f.round.running > 0 {
		return false
	}
	return f.inDestroy && f.tellsOfACall() || f.address == "" && f.isPresumedADestroys()
}

// isPresumedADestroys reports whether the error is a failed call that was pasted with nothing to say what
// was being done. Whoever brings such a text here has a destroy in mind.
func (f *failure) isPresumedADestroys() bool {
	r := f.round
	switch {
	case f.deleting, !f.alone:
		return false
	case f.address != "":
		return len(r.resources) == 0 && f.call().Intent == 0 && f.isRefusal()
	case f.origin != fromTerraform, f.client != "", f.hasSnippet, r.completed, r.running > 0, len(r.resources) > 0 && !r.destroys:
		return false
	case f.isAboutTheRun(), isAboutSetup(firstClause(f.text)), strings.Contains(f.text, ".tfstate"), f.mayBeOfATakenName():
		return false
	case r.planned > 0 && r.destroyed >= r.planned:
		return false
	}
	// Many a destroy is an update of some other resource.
	call := f.call()
	mayBeADelete := call.Intent == 0 || call.Intent == cloud.Update && f.whole
	switch {
	case !mayBeADelete:
		return false
	case r.started && !f.stopsAll():
		return true // once destroys have begun, little else can fail
	case f.whole:
		return f.tellsOfACall()
	}
	// It can be another program's, or have lost its source. So it must be a cloud's, and tell of no other work.
	tellsOfWork := strings.Contains(firstClause(f.text)+" ", "ing ")
	return f.tellsOfACall() && !tellsOfWork && (call.TimedOut || call.API.Cloud != all.Fallback().Name)
}

// mayBeOfATakenName reports whether the error is one that a create meets. Where "in use" can only be said
// to a delete, the cloud has given the call that intent.
func (f *failure) mayBeOfATakenName() bool {
	problem := f.problem()
	return reasonOf(f.text) == trace.AlreadyExists ||
		problem != nil && (problem.Cause == cloud.Exists || problem.Cause == cloud.Reserved || problem.Cause == cloud.InUse)
}

// isRefusal reports whether a service turned down, or never got, a call that was no create.
func (f *failure) isRefusal() bool {
	problem := f.problem()
	return problem != nil && f.call().Intent != cloud.Create && problem.Cause != cloud.Exists && problem.Cause != cloud.Reserved
}

// tellsOfACall reports whether the error is some service's answer, or a wait that ran out.
func (f *failure) tellsOfACall() bool {
	call, problem := f.call(), f.problem()
	switch {
	case call.Intent == cloud.Create:
		return false
	case call.TimedOut, call.Status != 0:
		return true
	case problem == nil:
		return false
	}
	return problem.Code != "" || problem.Cause == cloud.Unreachable && call.Operation != "" && !isAboutSetup(f.text)
}

// isAboutSetup reports whether a text speaks of a provider, a module or Terraform's state.
func isAboutSetup(text string) bool {
	text = strings.ToLower(text)
	return anyof.Contains(text, "provider", "registry", "module", "backend", "workspace", "credential", "assume") ||
		strings.Contains(text, "state") && !anyof.Contains(text, "waiting for state", "unexpected state")
}

// firstClause returns the words with which an error says what was being done, before any id or reason.
func firstClause(text string) string {
	if end := strings.IndexAny(text, ":(\"\n"); end >= 0 {
		return text[:end]
	}
	return text
}
