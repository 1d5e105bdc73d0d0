package tui

import (
	"slices"
	"strconv"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/model"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

// phaseStyles gives each phase its own glyph, so that a bar reads without colour.
var phaseStyles = [...]struct {
	glyph string
	tone  styled.Tone
}{
	verdict.Waiting:   {"━", styled.Accent},
	verdict.Refused:   {"×", styled.Bad},
	verdict.Done:      {"○", styled.Good},
	verdict.Lingering: {"▒", styled.Warning},
	verdict.Absent:    {"●", styled.Good},
}

const (
	// blockerGlyph marks, on a refused delete's bar, when the delete of its blocker ended.
	blockerGlyph = "◆"
	tookWidth    = 7
	roleWidth    = len(" blocker")
	tickSpacing  = 8
)

// An axis maps offsets in the run to the cells of a bar.
type axis struct {
	from, to time.Duration
	width    int
}

// cell is outside of 0..width-1 for a time that is off the axis.
func (a axis) cell(at time.Duration) int {
	switch {
	case at < a.from:
		return -1
	case at > a.to:
		return a.width
	}
	return int(float64(at-a.from) / float64(a.to-a.from) * float64(a.width-1))
}

func (w *window) waterfall(page *model.Waterfall, width int) *panel {
	run, room := w.browser.Run, width-panelFrame
	title := styled.Line{styled.Strong.Of(page.Title)}
	if page.SlowestFirst {
		title = append(title, styled.Plain.Of(", slowest first"))
	}
	if run.Run.Clock == trace.NoClock && len(run.Calls) == 0 {
		title = append(title, styled.Plain.Of(", durations only"))
	}
	if page.Zoomed {
		title = append(title, styled.Plain.Of(", zoomed"))
	}
	p := w.listPanel(title, &page.Cursor, page.Query(), page.Total)
	if p.footer == nil {
		p.footer = legend()
	}
	if slowest := run.Slowest; slowest != nil {
		name := styled.Line{styled.Plain.Of(slowest.Title)}.ClipMiddle(room - title.Width() - 24)
		p.status = slices.Concat(styled.Line{styled.Muted.Of("slowest: ")}, name, styled.Line{styled.Plain.Of(" " + took(slowest))})
	} else if timeline.ByNumber(run.Result) {
		p.status = styled.Line{styled.Plain.Of("no clock: by exchange number")}
	}
	nameWidth := min(run.LongestTitle+2, room*9/20)
	scale := axis{width: max(room-nameWidth-columnGap-tookWidth-roleWidth, 2)}
	scale.from, scale.to = page.Axis()
	var blockers []*verdict.Sequence
	if selected := page.Selected(); selected != nil {
		blockers = timeline.Blockers(selected.Sequence)
	}
	return w.fillList(p, page.Total, &table{
		cursor: &page.Cursor, columns: []column{{}, {}},
		heading:     []styled.Line{nil, ticks(scale, timeline.ByNumber(run.Result))},
		highlighted: 1, // so that the selected bar keeps its colours
		cells: func(index int) []styled.Line {
			d := page.Rows[index]
			return []styled.Line{
				markedTitle(d, styled.Plain).ClipMiddle(nameWidth).Pad(nameWidth),
				append(bar(d, scale), styled.Gap(tookWidth-len(took(d))), styled.Plain.Of(took(d)), role(d, blockers)),
			}
		},
	})
}

func legend() styled.Line {
	var line styled.Line
	for phase, style := range phaseStyles {
		line = append(line, style.tone.Of(style.glyph), styled.Plain.Of(" "+timeline.Phase(verdict.Phase(phase))+" "))
	}
	return append(line, styled.Literal.Of(blockerGlyph), styled.Plain.Of(" blocker"))
}

// role takes the blockers of the selected delete.
func role(d *model.Delete, blockers []*verdict.Sequence) styled.Span {
	switch {
	case slices.Contains(blockers, d.Sequence):
		return styled.Strong.Of(" BLOCKER")
	case d.Run.Blockers[d.Sequence]:
		return styled.Literal.Of(" blocker")
	case d == d.Run.Slowest:
		return styled.Plain.Of(" slowest")
	}
	return styled.Span{}
}

func bar(d *model.Delete, scale axis) styled.Line {
	cells := slices.Repeat(styled.Line{styled.Gap(1)}, scale.width)
	spans := timeline.Spans(d.Run.Result, d.Sequence)
	if spans == nil {
		return cells
	}
	paint := func(from, to int, glyph styled.Span) {
		for i := max(from, 0); i <= min(to, scale.width-1); i++ {
			cells[i] = glyph
		}
	}
	for _, span := range spans {
		style := phaseStyles[span.Phase]
		paint(scale.cell(span.Start), scale.cell(span.End), style.tone.Of(style.glyph))
	}
	last := scale.cell(spans[len(spans)-1].End)
	if last < 0 {
		cells[0] = styled.Muted.Of("‹")
	} else if scale.cell(spans[0].Start) == scale.width {
		cells[scale.width-1] = styled.Muted.Of("›")
	}
	for _, blocker := range timeline.Blockers(d.Sequence) {
		if spans := timeline.Spans(d.Run.Result, blocker); spans != nil && blocker.EndedWell() {
			at := scale.cell(spans[len(spans)-1].End)
			if at == last { // the mark never hides how the delete itself ended
				at--
			}
			paint(at, at, styled.Literal.Of(blockerGlyph))
		}
	}
	return cells
}

// ticks labels the axis at round times, or at round exchange numbers in a run without a clock.
func ticks(scale axis, byNumber bool) styled.Line {
	least := (scale.to - scale.from) / time.Duration(max(scale.width/tickSpacing, 1))
	label, step := printable.Duration, timeline.TickStep(least)
	if byNumber {
		label = func(n time.Duration) string { return "#" + strconv.Itoa(int(n)) }
		step = 1
		for step*5 < least {
			step *= 10
		}
		if step < least {
			step *= 5
		}
	}
	var line styled.Line
	for at := (scale.from + step - 1) / step * step; at <= scale.to && at >= scale.from; at += step {
		rounded := !byNumber && at > time.Second && at%time.Second != 0 // as its label would be
		if cell := scale.cell(at); cell >= line.Width() && !rounded {
			line = append(line.Pad(cell), styled.Muted.Of("╷"+label(at)))
		}
	}
	return line
}
