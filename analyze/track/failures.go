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
		if !r.taken && r.failure.Cause() != cloud.Throttled && (r.destroy == nil || r.destroy.Client == noClient && r.destroy.Failure.Happened()) {
			t.lastUnmatched = r.failure
		}
	}
}

func (t *tracker) byRequestID(a *Address, calls *otherCalls) *request {
	for word := range strings.FieldsFuncSeq(strings.ToLower(a.Error), func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,;"'()[]`, r) }) {
		word = strings.TrimRight(word, ".:")
		found := calls.byExchange[cmp.Or(t.table.requestIDs[word], t.table.requestIDs[word[strings.IndexByte(word, '=')+1:]])]
		if found = without(found, func(r *request) bool { return r.taken }); found != nil {
			// A batch fails as one call, and the error says which item it means.
			return cmp.Or(a.likeliestCall(found), found[0])
		}
	}
	return nil
}

// likeliestCall returns the latest failed call that shares at least two of these with the error: the resource,
// the error code, the operation.
func (a *Address) likeliestCall(failed []*request) (best *request) {
	if len(failed) == 0 {
		return nil
	}
	text, bestScore := strings.ToLower(a.ID+" "+a.Error), 0
	for _, r := range failed {
		if !a.mayHaveFailedOn(r) {
			continue
		}
		const resource, code, operation = 4, 3, 3
		score := 0
		if r.target != nil && r.target == a.resource || mentionsAny(text, r.names) {
			if score += resource; !a.showsCode() {
				score += code // the error shows none that could differ
			}
		}
		if r.failure.Code() != "" && strings.Contains(text, strings.ToLower(r.failure.Code())) || a.failure != nil && a.failure.Status == int(r.failure.Call.Status) {
			score += code
		}
		if _, name, _ := strings.Cut(r.Call.Operation, " "); hasWord(text, strings.ToLower(name)) || a.ID == "" && quotesMessage(text, r.failure) {
			score += operation
		}
		// A retry may have absorbed a passing error, so that it takes more to say that a wait ended on it.
		passing := r.failure.Cause() == cloud.Throttled || r.failure.Cause() == cloud.Internal
		if passing && r.destroy == nil && a.Failed != trace.OtherError && score <= resource+code {
			continue
		}
		if score >= max(code+operation, bestScore) {
			best, bestScore = r, score
		}
	}
	return best
}

// quotesMessage reports whether an error in lower case holds a call's message. That stands in for the operation
// where the provider is unknown, and with it the id.
func quotesMessage(text string, failure Step) bool {
	const telling = 20
	return failure.Problem != nil && len(failure.Problem.Message) >= telling && strings.Contains(text, strings.ToLower(failure.Problem.Message))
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
		// Nothing but a refusal that stands says why a wait ran out.
		return a.problem() != nil || d.Failure == r.failure || d.Checks.Errors.Last() == r.failure
	}
}

// attach makes a failed call part of the address's destroy, and reports whether there was one.
func (t *tracker) attach(a *Address, r *request, calls *otherCalls) bool {
	if r == nil {
		return false
	}
	if r.taken = true; r.destroy != nil {
		if r.destroy.Client != a {
			r.destroy.adopt(a)
		}
		return true
	}
	d := t.newClientDestroy(a, r.Call.API, r.identity)
	for _, earlier := range calls.byLabel[r.Call.Label] {
		if earlier == r || !earlier.taken && earlier.Event == r.Event && r.After(earlier.Step) {
			earlier.taken = true
			d.attempted(earlier.Step, roleOfOther(earlier.Step))
			for _, poll := range earlier.polls {
				if poll == earlier.failure {
					d.fail(poll)
				}
				d.record(poll, verdict.RolePoll)
			}
		}
	}
	d.Operation.Done = Step{} // a write's success is not the resource's end
	d.addCallsAbout(calls)
	return true
}

// bindUnclaimed covers a destroy that consists of deletes under other names, as a release's does. If it is
// the only failure of its cloud that is left, the deletes that did not end and have no address are its own.
func (t *tracker) bindUnclaimed(a *Address, open []*Address) (adopted bool) {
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
		unfinished := d.Failure.Happened() || d.Reads.Held.Happened() || d.Checks.Count >= fewestForWaiting && !d.ReportedDone().Happened()
		if d.Client == noClient && unfinished && d.API.Cloud == cloudOf(a) && !a.beganAfter(d.End) {
			d.bind(a)
		}
	}
	return a.Destroys != nil
}
