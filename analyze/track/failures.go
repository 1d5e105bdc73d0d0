package track

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// This file matches the client's errors to the calls that caused them, whatever their verb.

// matchFailures finds, for each destroy that the client reports as failed, the call that it failed on. The
// surest matches come first, so that no weaker one takes their call.
func (t *tracker) matchFailures(calls *otherCalls) {
	open := without(t.run.Addresses, func(a *Address) bool { return a.Failed == "" })
	open = without(open, func(a *Address) bool { return t.attach(a, t.byRequestID(a, calls), calls) })
	open = without(open, func(a *Address) bool { return slices.ContainsFunc(a.Destroys, (*Destroy).failedOnWire) })
	open = without(open, func(a *Address) bool { return t.attach(a, a.likeliestCall(calls.candidatesFor(a)), calls) })
	for _, a := range open {
		if !t.failFromText(a) && !t.bindUnclaimed(a, open) && t.errorTellsMore(a) {
			t.addFromText(a, calls)
		}
	}
	for _, r := range calls.failed {
		ofNoAddress := r.destroy == nil || r.destroy.Client == noClient && r.destroy.Failure.Happened()
		if ofNoAddress && !r.taken && r.failure.Cause() != cloud.Throttled {
			t.lastUnmatched = r.failure
		}
	}
}

func (t *tracker) byRequestID(a *Address, calls *otherCalls) *request {
	endsWord := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,;"'()[]`, r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(a.Error), endsWord) {
		word = strings.TrimRight(word, ".:")
		_, value, _ := strings.Cut(word, "=")
		exchange := cmp.Or(t.table.requestIDs[word], t.table.requestIDs[value])
		found := without(calls.byExchange[exchange], func(r *request) bool { return r.taken })
		if found != nil {
			// A batch fails as one call, and the error says which item it means.
			return cmp.Or(a.likeliestCall(found), found[0])
		}
	}
	return nil
}

// likeliestCall returns the latest of the failed calls that fit the error best, if any fits.
func (a *Address) likeliestCall(failed []*request) (best *request) {
	text, bestScore := strings.ToLower(a.ID+" "+a.Error), 1
	for _, r := range failed {
		if !a.mayHaveFailedOn(r) {
			continue
		}
		if score := a.fitOf(r, text); score >= bestScore {
			best, bestScore = r, score
		}
	}
	return best
}

// fitOf is 0 unless a call shares two of these with the error: the resource, the error code, the operation.
// The text is the id and the error, in lower case.
func (a *Address) fitOf(r *request, text string) (score int) {
	const resource, code, operation = 4, 3, 3
	if r.target != nil && r.target == a.resource || mentionsAny(text, r.names) {
		score += resource
		if !a.showsCode() {
			score += code // the error shows none that could differ
		}
	}
	sameCode := r.failure.Code() != "" && strings.Contains(text, strings.ToLower(r.failure.Code()))
	sameStatus := a.failure != nil && a.failure.Status == int(r.failure.Call.Status)
	if sameCode || sameStatus {
		score += code
	}
	_, name, _ := strings.Cut(r.Call.Operation, " ")
	if hasWord(text, strings.ToLower(name)) || a.ID == "" && quotesMessage(text, r.failure) {
		score += operation
	}
	least := code + operation
	// A retry may have absorbed a passing error, so that it takes more to say that the client failed on it.
	passing := r.failure.Cause() == cloud.Throttled || r.failure.Cause() == cloud.Internal
	if passing && r.destroy == nil && (a.Failed != trace.OtherError || !a.showsCode() && r.wasReadAgain()) {
		least = resource + code + 1
	}
	if score < least {
		return 0
	}
	return score
}

// wasReadAgain reports whether the request is a read that the client went on to repeat with success.
func (r *request) wasReadAgain() bool {
	return r.Action == cloud.Read && r.target != nil && !r.target.LastRead.answered(cloud.Refused)
}

// quotesMessage reports whether an error in lower case holds a call's message. That stands in for the operation
// where the provider is unknown, and with it the id.
func quotesMessage(text string, failure Step) bool {
	const shortest = 20 // less could occur in any error
	p := failure.Problem
	return p != nil && len(p.Message) >= shortest && strings.Contains(text, strings.ToLower(p.Message))
}

// showsCode reports whether the client's error quotes the service's code or status.
func (a *Address) showsCode() bool {
	return a.problem() != nil && (a.problem().Code != "" || a.failure.Status != 0)
}

// mayHaveFailedOn leaves out the calls that are another address's, or from before this one's destroy.
func (a *Address) mayHaveFailedOn(r *request) bool {
	ofOtherType := r.Call.ResourceType != "" && a.Type != "" && r.Call.ResourceType != a.Type
	switch d := r.destroy; {
	case r.taken, ofOtherType, a.beganAfter(r.failure.Call.End):
		return false
	case d == nil:
		return true
	case d.Client.Started && d.Client != a:
		return false
	default:
		// Nothing but an unresolved refusal says why a wait ran out.
		return a.problem() != nil || d.Failure == r.failure || d.Checks.Errors.Last() == r.failure
	}
}

// attach makes a failed call part of the address's destroy, and reports whether there was one.
func (t *tracker) attach(a *Address, r *request, calls *otherCalls) bool {
	if r == nil {
		return false
	}
	r.taken = true
	if r.destroy != nil {
		if r.destroy.Client != a {
			r.destroy.adopt(a)
		}
		return true
	}
	d := t.newClientDestroy(a, r.Call.API, r.identity)
	for _, earlier := range calls.byLabel[r.Call.Label] {
		if earlier == r || !earlier.taken && earlier.Event == r.Event && r.After(earlier.Step) {
			d.addRequest(earlier)
		}
	}
	d.Operation.Done = Step{} // a write's success is not the resource's end
	d.addCallsAbout(calls)
	return true
}

// addRequest makes a failed call other than a delete one of the destroy's attempts.
func (d *Destroy) addRequest(r *request) {
	r.taken = true
	d.attempted(r.Step, roleOfOther(r.Step))
	for _, poll := range r.polls {
		if poll == r.failure {
			d.fail(poll)
		}
		d.record(poll, verdict.RolePoll)
	}
}

// bindUnclaimed covers a destroy that consists of deletes under other names, as a release's does. If it is
// the only failure of its cloud that is left, the deletes that did not end and have no address are its own.
func (t *tracker) bindUnclaimed(a *Address, open []*Address) bool {
	cloudOf := func(a *Address) cloud.Name {
		if a.failure != nil {
			return cmp.Or(a.api.Cloud, a.failure.API.Cloud)
		}
		return a.api.Cloud
	}
	rival := func(other *Address) bool { return other != a && cloudOf(other) == cloudOf(a) }
	// An error that quotes an answer which no call got is not about these deletes.
	quotesAnswer := a.failure != nil && a.failure.Status != 0
	if a.Destroys != nil || quotesAnswer || len(open) > maxNamesakes || slices.ContainsFunc(open, rival) {
		return false
	}
	for _, d := range t.destroys {
		awaited := d.Checks.Count >= fewestForWaiting && d.isPending()
		unfinished := d.Failure.Happened() || d.Reads.Held.Happened() || awaited
		if d.Client == noClient && unfinished && d.API.Cloud == cloudOf(a) && !a.beganAfter(d.End) {
			d.bind(a)
		}
	}
	return a.Destroys != nil
}
