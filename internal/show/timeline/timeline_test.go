package timeline

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
)

// build makes a sequence with one exchange a second.
func build(steps ...verdict.Step) (*verdict.Result, *verdict.Sequence) {
	result, sequence := new(verdict.Result), &verdict.Sequence{Short: "a"}
	for i, step := range steps {
		at := time.Duration(i) * time.Second
		step.Exchange, sequence.End = i+1, at
		sequence.Steps = append(sequence.Steps, step)
		result.Calls = append(result.Calls, verdict.Call{Label: &verdict.Label{Operation: "OP", Status: 200}, Start: at, End: at})
	}
	return result, sequence
}

var (
	sent    = verdict.Step{Role: verdict.RoleDelete}
	running = verdict.Step{Role: verdict.RolePoll, Detail: "InProgress"}
	there   = verdict.Step{Role: verdict.RoleRead, Detail: "Deleting"}
	done    = verdict.Step{Role: verdict.RolePoll, Detail: "Succeeded", Phase: verdict.Done}
	ghost   = verdict.Step{Role: verdict.RoleRead, Detail: "Deleting", Phase: verdict.Lingering}
)

func describe(rows []Row) (lines []string) {
	for _, row := range rows {
		lines = append(lines, fmt.Sprint(row.Target, " ", row.Answer, row.Exchanges, row.Remark))
	}
	return lines
}

func TestAlternatingPollsFoldUntilSomethingChanges(t *testing.T) {
	result, sequence := build(sent, running, there, running, there, running, done, ghost, ghost)
	sequence.Findings = []verdict.Finding{{Offending: 9, Remark: "look"}}
	want := []string{"a 200 OK[1]", "operation 200 InProgress[2 4 6]", "a 200 Deleting[3 5]", "operation 200 Succeeded[7]", "a 200 Deleting[8 9]look"}
	if got := describe(Rows(result, sequence)); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestACitedStepOfTheBlockerIsShownInOrder(t *testing.T) {
	result, sequence := build(sent, sent)
	blocker := &verdict.Sequence{Short: "b", Steps: sequence.Steps[:1]}
	sequence.Steps, sequence.Start = sequence.Steps[1:], time.Second
	sequence.Findings = []verdict.Finding{{Evidence: []int{1, 2}, Related: []verdict.Related{{Sequence: blocker}}}}
	if rows := Rows(result, sequence); len(rows) != 2 || rows[0].Target != "b" || !rows[0].Related || rows[0].At != -time.Second || rows[1].Related {
		t.Errorf("rows: %+v", rows)
	}
}

func TestSpansFollowThePhases(t *testing.T) {
	result, sequence := build(sent, running, done, ghost, ghost)
	want := []Span{{verdict.Waiting, 0, 2 * time.Second}, {verdict.Done, 2 * time.Second, 3 * time.Second}, {verdict.Lingering, 3 * time.Second, 4 * time.Second}}
	if got := Spans(result, sequence); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAbridgeKeepsTheEndsAndTheEvidence(t *testing.T) {
	rows := make([]Row, 12)
	for i := range rows {
		rows[i] = Row{Exchanges: []int{i + 1}, Evidence: i == 3}
	}
	want := []string{" [1]", " [2]", "1 more exchange []", " [4]", "6 more exchanges []", " [11]", " [12]"}
	if got := describe(Abridge(rows, 6)); !slices.Equal(got, want) || len(Abridge(rows, 12)) != 12 {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestOnlyARefusedDeleteHasBlockers(t *testing.T) {
	other := new(verdict.Sequence)
	_, s := build(sent, done)
	s.Findings = []verdict.Finding{{Related: []verdict.Related{{Sequence: other}, {}, {Sequence: other}, {Sequence: s}}}}
	if len(Related(s)) != 1 || Blockers(s) != nil {
		t.Errorf("related %v, blockers %v", Related(s), Blockers(s))
	}
	s.Steps[0].Phase = verdict.Refused
	if got := Blockers(s); len(got) != 1 || got[0] != other {
		t.Errorf("blockers %v", got)
	}
}
