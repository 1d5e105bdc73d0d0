package tui

import (
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/tui/internal/model"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// widestProse keeps findings readable on a wide screen.
const widestProse = 120

func findingRows(page *model.Timeline, width, height int) []styled.Line {
	return page.Findings.Rows(min(width-panelFrame, widestProse), height)
}

// timelineHeight is the height at which a delete's panel would show everything.
func timelineHeight(page *model.Timeline, width, height int) int {
	return len(findingRows(page, width, height)) + 1 + page.Len() + listFrame
}

// timeline puts a delete's findings above its steps. Without open, it is a preview.
func (w *window) timeline(page *model.Timeline, width, height int, open func()) *panel {
	d := page.Delete
	p := w.panel(markedTitle(d, styled.Strong), open != nil)
	p.status = styled.Line{d.Mark().Tone.Of(timeline.Status(d.Run.Result, d.Sequence))}
	if page.Len()+listFrame > height/2 && open != nil {
		p.position = position(&page.Cursor)
	}
	findings, room := findingRows(page, width, height), height-2
	above := room - 1
	if page.Len() > 0 {
		above -= min(page.Len()+1, max(room/2, room-len(findings)-1))
	}
	above = min(above, len(findings))
	if above > 0 {
		p.AddItem(w.text(1, func(int, int) []styled.Line { return findings[:above] }), above, 0, false)
	}
	var more styled.Line
	if len(findings) > above {
		more = styled.Line{styled.Heading.Of(" f"), styled.Plain.Of(" read more")}
	}
	if room > 0 && (more != nil || page.Len() > 0) {
		rule := strings.Repeat("─", max(width-panelFrame-more.Width(), 0))
		divider := w.label(1, append(styled.Line{styled.Muted.Of(rule)}, more...))
		onClick(divider.Box, func(int, int) { w.press("f") })
		p.AddItem(divider, 1, 0, false)
	}
	if page.Len() == 0 {
		return p
	}
	steps := &table{
		theme: w.theme, cursor: &page.Cursor, open: open,
		columns: []column{
			{}, {title: "#", right: true}, {title: "AT", right: true}, {title: "CALL", narrowest: 16, name: true},
			{title: "TARGET", optional: true, narrowest: 12, name: true}, {title: "ANSWER", narrowest: 16}, {}, {},
		},
		cells: func(index int) []styled.Line {
			return append(entryCells(d, page.Rows[index]), remark(d, page.Rows[index], longestBeside))
		},
	}
	p.AddItem(steps.view(), 0, 1, false)
	// A remark that is too long for its row is read in the border while that row is selected.
	if selected := page.Rows[page.Index()]; remark(d, selected, longestBeside).Len() < remark(d, selected, width).Len() {
		p.footer = remark(d, selected, width)
	}
	return p
}

// longestBeside is the length up to which a remark stands in its row.
const longestBeside = 20

// remark points at the entry if a finding does, and says why if that takes no more than limit.
func remark(d *model.Delete, entry model.Entry, limit int) styled.Line {
	text := entry.Remark
	if entry.Repeat {
		text, _ = d.Remark(entry.Exchange)
	}
	switch tone := model.SeverityTone(d.Severity()); {
	case text == "":
		return nil
	case len(text) > limit:
		return styled.Line{tone.Of("←")}
	default:
		return styled.Line{tone.Of("← " + text)}
	}
}

func entryCells(d *model.Delete, entry model.Entry) []styled.Line {
	call := d.Run.Calls[entry.Exchange-1]
	at, operation, cited := entry.At, entry.Operation, entry.Evidence
	var repeats styled.Line
	switch {
	case entry.Repeat:
		at, operation = call.Start-d.Start, "└ "+operation
		_, cited = d.Remark(entry.Exchange)
	case len(entry.Exchanges) > 1:
		repeats = styled.Line{styled.Accent.Of("×" + strconv.Itoa(len(entry.Exchanges)))}
	}
	if entry.Related {
		repeats = styled.Line{styled.Accent.Of("related")}
	}
	if entry.Probe {
		repeats = append(append(repeats, styled.Gap(min(len(repeats), 1))), probeMark(true)...)
	}
	tone := styled.Plain
	if cited {
		tone = styled.Strong
	}
	answerTone := tone
	if entry.Phase != verdict.Waiting && entry.Phase != verdict.Done {
		answerTone = phaseStyles[entry.Phase].tone
	}
	return []styled.Line{
		evidenceMark(d, cited), {styled.Muted.Of(strconv.Itoa(entry.Anchor()))}, {styled.Muted.Of(timeline.Offset(d.Run.Result, at))},
		{tone.Of(operation)}, {tone.Of(entry.Target)}, {answerTone.Of(entry.Answer)}, repeats,
	}
}
