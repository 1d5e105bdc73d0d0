package replay

import (
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/replay/playback"
	"github.com/deletetrace/deletetrace/trace"
)

func TestMendedClientThatStillFailsIsChanged(t *testing.T) {
	for name, c := range map[string]struct {
		recorded, now verdict.Fault
		doubt         string
		want          Status
	}{
		"the cloud's reason now shows": {verdict.Client, verdict.Service, "", Changed},
		"another fault of the client":  {verdict.Client, verdict.Client, "", NotReplayed},
		"nobody's known fault":         {verdict.Client, verdict.Undetermined, "", NotReplayed},
		"it was never the client's":    {verdict.Service, verdict.Service, "", NotReplayed},
		"the replay is in doubt":       {verdict.Client, verdict.Service, "it took another way", NotReplayed},
	} {
		s := load(t, "ghost-200", nil).session(t)
		d := s.cloud.Destroys[0]
		s.outcome, s.doubts = s.cloud.Outcome(), map[*playback.Destroy]string{d: c.doubt}
		again := *d.Main()
		again.Findings = []verdict.Finding{{Rule: "operation-failed", Severity: verdict.Error, Fault: c.now}}
		status, reason := s.judge(NotReplayed, d, verdict.Finding{Rule: "failure-ignored", Fault: c.recorded}, []*verdict.Sequence{&again}, nil)
		if status != c.want || !strings.Contains(reason, "operation-failed") {
			t.Errorf("%s: %s: %s", name, status, reason)
		}
	}
}

func TestOnlyADestroysOwnRefusalsWithdrawItsFinding(t *testing.T) {
	for unit, want := range map[string]Status{"": NotReplayed, "other": CameBack} {
		s := load(t, "ghost-200", nil).session(t)
		s.outcome = s.cloud.Outcome()
		at := slices.IndexFunc(s.recorded.Sequences, func(s *verdict.Sequence) bool { return len(s.Findings) > 0 })
		main := s.recorded.Sequences[at]
		main.Client.Failed = trace.OtherError
		refused := *main
		refused.Client.Unit, refused.Client.Error = unit, playback.RefusalCode
		replayed := *s.recorded
		replayed.Sequences = append(slices.Clone(replayed.Sequences), &refused)
		if checks := s.check(&replayed); len(checks) == 0 || checks[0].Status != want {
			t.Errorf("with a refusal in the unit %q: %+v", unit, checks)
		}
	}
}
