package timeline

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/analyze"
)

// build makes a sequence with one exchange a second.
func build(steps ...analyze.Step) (*analyze.Result, *analyze.Sequence) {
	result, sequence := new(analyze.Result), &analyze.Sequence{Short: "a"}
	for i, step := range steps {
		at := time.Duration(i) * time.Second
		step.Exchange, sequence.End = i+1, at
		sequence.Steps = append(sequence.Steps, step)
		result.Calls = append(result.Calls, analyze.Call{Label: &analyze.Label{Operation: "OP"}, Start: at, End: at, Status: 200})
	}
	return result, sequence
}

var (
	sent    = analyze.Step{Role: analyze.RoleDelete}
	running = analyze.Step{Role: analyze.RolePoll, Detail: "InProgress"}
	there   = analyze.Step{Role: analyze.RoleRead, Detail: "Deleting"}
	done    = analyze.Step{Role: analyze.RolePoll, Detail: "Succeeded", Phase: analyze.Done}
	ghost   = analyze.Step{Role: analyze.RoleRead, Detail: "Deleting", Phase: analyze.Lingering}
)

func describe(rows []Row) (lines []string) {
	for _, row := range rows {
		lines = append(lines, fmt.Sprint(row.Target, " ", row.Answer, row.Exchanges, row.Remark))
	}
	return lines
}

func TestAlternatingPollsFoldUntilSomethingChanges(t *testing.T) {
	result, sequence := build(sent, running, there, running, there, running, done, ghost, ghost)
	sequence.Findings = []analyze.Finding{{Offending: 9, Remark: "look"}}
	want := []string{"a 200 OK[1]", "operation 200 InProgress[2 4 6]", "a 200 Deleting[3 5]", "operation 200 Succeeded[7]", "a 200 Deleting[8 9]look"}
	if got := describe(Rows(result, sequence)); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestACitedStepOfTheBlockerIsShownInOrder(t *testing.T) {
	result, sequence := build(sent, sent)
	blocker := &analyze.Sequence{Short: "b", Steps: sequence.Steps[:1]}
	sequence.Steps, sequence.Start = sequence.Steps[1:], time.Second
	sequence.Findings = []analyze.Finding{{Evidence: []int{1, 2}, Related: []analyze.Related{{Sequence: blocker}}}}
	if rows := Rows(result, sequence); len(rows) != 2 || rows[0].Target != "b" || !rows[0].Related || rows[0].At != -time.Second || rows[1].Related {
		t.Errorf("rows: %+v", rows)
	}
}

func TestSpansFollowThePhases(t *testing.T) {
	result, sequence := build(sent, running, done, ghost, ghost)
	want := []Span{{analyze.Waiting, 0, 2 * time.Second}, {analyze.Done, 2 * time.Second, 3 * time.Second}, {analyze.Lingering, 3 * time.Second, 4 * time.Second}}
	if got := Spans(result, sequence); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
