package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/baseline"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/replay/playback"
	"github.com/deletetrace/deletetrace/trace"
)

// A Check is what became of one recorded finding.
type Check struct {
	// Title names the resource.
	Title, Rule string
	Status      Status
	// Reason explains the status, if that needs it.
	Reason string
}

// Status says whether a finding came back.
type Status string

// The statuses.
const (
	CameBack Status = "came back"
	Fixed    Status = "fixed"
	// Changed is a fault of the client that is gone, while the destroy still fails for the cloud's reasons.
	Changed     Status = "changed"
	NotReplayed Status = "could not replay"
)

var worstFirst = []Status{CameBack, NotReplayed, Changed, Fixed}

// An identity is the same for a destroy in the recording and in the replay: its address, or else its id.
type identity struct{ unit, address, resource string }

func newIdentity(unit, address, resource string) identity {
	if address != "" {
		resource = ""
	}
	return identity{unit, address, resource}
}

func identityOf(s *verdict.Sequence) identity {
	return newIdentity(s.Client.Unit, s.Address, s.Resource)
}

// check compares the replay with the recording, and withdraws each conclusion that the replay itself may have caused.
func (s *session) check(replayed *verdict.Result) (checks []Check) {
	before, now := map[identity][]*playback.Destroy{}, map[identity][]*verdict.Sequence{}
	for _, d := range s.cloud.Destroys {
		before[identityOf(d.Main())] = append(before[identityOf(d.Main())], d)
	}
	for _, sequence := range replayed.Sequences {
		now[identityOf(sequence)] = append(now[identityOf(sequence)], sequence)
	}
	comparison := baseline.Of(s.recorded).Compare(replayed)
	byStatus := map[Status][]baseline.Finding{CameBack: comparison.Recurred, Fixed: comparison.Fixed, NotReplayed: comparison.Unsettled}
	for status, findings := range byStatus {
		for _, f := range findings {
			id, check := newIdentity(f.Client.Unit, f.Address, f.Resource), Check{Title: f.Title(), Rule: f.Rule}
			d, recorded := findRule(before[id], f.Rule)
			check.Status, check.Reason = s.judge(status, d, recorded, now[id], replayed.Calls)
			checks = append(checks, check)
		}
	}
	slices.SortFunc(checks, func(a, b Check) int {
		rank := slices.Index(worstFirst, a.Status) - slices.Index(worstFirst, b.Status)
		return cmp.Or(rank, strings.Compare(a.Title, b.Title), strings.Compare(a.Rule, b.Rule))
	})
	return checks
}

// findRule returns the first finding of a rule among the destroys, and whose it is.
func findRule(destroys []*playback.Destroy, rule string) (*playback.Destroy, verdict.Finding) {
	for _, d := range destroys {
		for _, sequence := range d.Sequences {
			if i := slices.IndexFunc(sequence.Findings, func(f verdict.Finding) bool { return f.Rule == rule }); i >= 0 {
				return d, sequence.Findings[i]
			}
		}
	}
	panic("the baseline holds a finding that its run does not")
}

// judge settles the status of a recorded finding, from what the comparison said and the destroy's sequences in the replay.
func (s *session) judge(compared Status, d *playback.Destroy, recorded verdict.Finding, again []*verdict.Sequence, calls []verdict.Call) (Status, string) {
	if obstacle := s.obstacles[d]; obstacle != "" {
		return NotReplayed, obstacle
	}
	// now holds the destroy's warnings and errors in the replay.
	var now []verdict.Finding
	// refused is set if one of our refusals made it fail, and caused if that may be what brought the finding back.
	refused, caused := false, false
	for _, sequence := range again {
		refused = refused || strings.Contains(sequence.Client.Error, playback.RefusalCode)
		for _, f := range sequence.Findings {
			if f.Severity >= verdict.Warning {
				now = append(now, f)
				if f.Offending > 0 && s.outcome.Refused[int(calls[f.Offending-1].ID)] {
					refused, caused = true, caused || f.Rule == recorded.Rule
				}
			}
		}
	}
	if compared == CameBack && !caused && (!refused || d.Main().Client.Failed == "") {
		return CameBack, ""
	}
	if reason := s.whyUnsure(d); reason != "" || refused {
		return NotReplayed, cmp.Or(reason, "it rests on a request that was never recorded")
	}
	switch {
	case compared == Fixed && s.doubts[d] != "":
		return NotReplayed, s.doubts[d]
	case compared == Fixed && s.outcome.Progress[d].AsRecorded:
		return NotReplayed, "it did not come back, though the client did what the recorded one did"
	case compared == Fixed && recorded.Fault == verdict.Service:
		return Fixed, "the service is as it was, and the client no longer runs into its fault"
	case compared == Fixed:
		return Fixed, ""
	case len(now) == 0:
		return NotReplayed, "the replay does not show that the resource went"
	case recorded.Fault == verdict.Client && s.doubts[d] == "" && !slices.ContainsFunc(now, mayBeClients):
		return Changed, "the client now does its part, and the destroy fails with " + now[0].Rule
	case now[0].Rule == recorded.Rule:
		return NotReplayed, "it ends in another way"
	}
	return NotReplayed, "it ends in another way, with " + now[0].Rule + ": " + now[0].Summary
}

func mayBeClients(f verdict.Finding) bool {
	return f.Fault == verdict.Client || f.Fault == verdict.Undetermined
}

// unanswered names a refused request that may have decided a destroy, or returns "".
func (s *session) unanswered(d *playback.Destroy) string {
	reason := ""
	for _, u := range s.outcome.Unrecorded {
		switch {
		case u.InRefresh:
		case u.Destroy == d:
			return "it rests on a request that the recording cannot answer: " + u.Request
		case u.Destroy == nil || slices.Contains(d.Related, u.Destroy):
			reason = cmp.Or(reason, "it may rest on a request that the recording cannot answer: "+u.Request)
		}
	}
	return reason
}

// whyUnsure says why the absence of a finding proves nothing, or returns "".
func (s *session) whyUnsure(d *playback.Destroy) string {
	if reason := s.unanswered(d); reason != "" {
		return reason
	}
	for _, related := range d.Related {
		if obstacle := s.obstacles[related]; obstacle != "" {
			return "it involves " + related.Main().Title() + ", which was not replayed: " + obstacle
		}
	}
	if doubts := s.outcome.Progress[d].Doubts; len(doubts) > 0 {
		return doubts[0]
	}
	isCreate := func(event int) bool {
		kind := s.recorded.Run.Terraform[event].Kind
		return kind == trace.CreateStarted || kind == trace.CreateFailed
	}
	for _, sequence := range d.Sequences {
		if sequence.Client.Replaced || slices.ContainsFunc(sequence.Terraform, isCreate) ||
			slices.ContainsFunc(sequence.Steps, func(step verdict.Step) bool { return step.Role == verdict.RoleCreate }) {
			return "the recording also creates the resource, and only destroys are replayed"
		}
	}
	return ""
}
