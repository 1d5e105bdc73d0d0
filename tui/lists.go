package tui

import (
	"strconv"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/tui/internal/model"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// deletes gives the address the room first: the columns after the time it took come only if they fit.
func (w *window) deletes(page *model.DeleteList) *panel {
	p := w.listPanel(styled.Line{styled.Strong.Of(page.Title)}, &page.Cursor, page.Query(), page.Total)
	p.status = tally(page.Rows)
	if sum := w.browser.Run.Summary; p.footer == nil && sum.Total > 0 {
		p.footer = styled.Line{styled.Plain.Of(sum.Headline)}
	}
	return w.fillList(p, page.Total, &table{
		cursor: &page.Cursor,
		columns: []column{
			{title: "  RESOURCE", narrowest: 14, name: true}, {title: "OUTCOME", narrowest: 12}, {title: "TOOK", right: true},
			{title: "FAULT", optional: true}, {title: "CLOUD", optional: true}, {title: "RULE", optional: true},
			{title: "NAME", optional: true, narrowest: 24}, {title: "FINDING", optional: true, narrowest: 30},
		},
		cells: func(index int) []styled.Line {
			d := page.Rows[index]
			var worst verdict.Finding
			if len(d.Findings) > 0 {
				worst = d.Findings[0]
			}
			short, cloud := "", "" // they tell deletes apart, where that is needed
			if d.Address != "" {
				short = d.Short
			}
			if w.browser.Run.SeveralClouds {
				cloud = string(d.API.Cloud)
			}
			return []styled.Line{
				markedTitle(d, styled.Plain), {d.Mark().Tone.Of(timeline.Outcome(d.Sequence))}, {styled.Plain.Of(took(d))},
				{styled.Plain.Of(string(worst.Fault))}, {styled.Muted.Of(cloud)}, {styled.Muted.Of(worst.Rule)},
				{styled.Muted.Of(short)}, {styled.Plain.Of(worst.Summary)},
			}
		},
	})
}

func markedTitle(d *model.Delete, tone styled.Tone) styled.Line {
	return styled.Line{d.Mark(), tone.Of(d.Title)}
}

func took(d *model.Delete) string { return timeline.Took(d.Run.Result, d.Sequence) }

// tally counts deletes by their mark, in order of first appearance.
func tally(deletes []*model.Delete) (line styled.Line) {
	var firsts []*model.Delete
	counts := map[string]int{}
	for _, d := range deletes {
		mark := timeline.Mark(d.Sequence)
		if counts[mark] == 0 {
			firsts = append(firsts, d)
		}
		counts[mark]++
	}
	for i, d := range firsts {
		count := strconv.Itoa(counts[timeline.Mark(d.Sequence)])
		line = append(line, styled.Gap(min(i, 1)*2), d.Mark(), d.Mark().Tone.Of(count))
	}
	return line
}

func (w *window) traffic(page *model.Traffic) *panel {
	run := w.browser.Run
	p := w.listPanel(styled.Line{styled.Strong.Of("Traffic")}, &page.Cursor, page.Query(), len(run.Calls))
	return w.fillList(p, len(run.Calls), &table{
		cursor: &page.Cursor,
		columns: []column{
			{}, {title: "#", right: true}, {title: "AT", right: true}, {title: "CALL", narrowest: 22, name: true},
			{title: "TARGET", narrowest: 14, name: true}, {title: "ANSWER", narrowest: 16}, {},
			{title: "TOOK", optional: true, right: true}, {title: "HOST", optional: true},
			{title: "PART OF", optional: true, narrowest: 24, name: true},
		},
		cells: func(index int) []styled.Line {
			number := page.Rows[index]
			call, operation := run.Calls[number-1], styled.Plain
			owner, step := run.Step(number)
			if step.Role == verdict.RoleDelete {
				operation = styled.Strong
			}
			var mark, partOf styled.Line
			if owner != nil {
				_, cited := owner.Remark(number)
				mark, partOf = evidenceMark(owner, cited), markedTitle(owner, styled.Plain)
			}
			return []styled.Line{
				mark, {styled.Muted.Of(strconv.Itoa(number))}, {styled.Muted.Of(timeline.Offset(run.Result, call.Start))},
				{operation.Of(call.Operation)}, {styled.Plain.Of(call.Target)}, {statusTone(call).Of(run.Answer(number))},
				probeMark(call.Probe), {styled.Muted.Of(latency(call))}, {styled.Muted.Of(call.Host)}, partOf,
			}
		},
	})
}

func evidenceMark(d *model.Delete, cited bool) styled.Line {
	if !cited {
		return nil
	}
	return styled.Line{model.SeverityTone(d.Severity()).Of("●")}
}

func probeMark(probe bool) styled.Line {
	if !probe {
		return nil
	}
	return styled.Line{styled.Literal.Of("probe")}
}
