package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
)

// mostRows is the length from which a timeline keeps only its ends and its evidence, without Verbose.
const mostRows = 10

// timeline writes a destroy's steps, and returns the targets that it showed.
func (p *page) timeline(s *verdict.Sequence) (targets string) {
	const indent = 9
	rows := timeline.Rows(p.Result, s)
	if !p.Verbose {
		rows = timeline.Abridge(rows, mostRows)
	}
	var operationWidth, targetWidth, answerWidth int
	for i := range rows {
		row := &rows[i]
		if kind, name, ok := strings.Cut(row.Target, " "); ok && strings.Contains(row.Operation, kind) {
			row.Target = name
		}
		if row.Probe {
			row.Operation = "probe " + row.Operation
		}
		if n := len(row.Exchanges); n > 1 && s.Contents == 0 { // of a container's contents, only some steps are kept
			row.Answer += fmt.Sprint("  ×", n)
		}
		operationWidth, answerWidth = max(operationWidth, len(row.Operation)), max(answerWidth, uniseg.StringWidth(row.Answer))
	}
	var shown strings.Builder
	for i := range rows {
		if row := &rows[i]; row.Exchanges != nil {
			row.Target = shortenName(row.Target, max(p.Width-indent-operationWidth-answerWidth-4, p.Width/4))
			targetWidth = max(targetWidth, uniseg.StringWidth(row.Target))
			shown.WriteString(" " + row.Target)
		}
	}
	for _, row := range rows {
		if row.Exchanges == nil {
			p.line(p.paint(dim, "      ⋮  --verbose shows every step"))
			continue
		}
		at := cmp.Or(timeline.Offset(p.Result, row.At), fmt.Sprint("#", row.Exchanges[0]))
		text := fmt.Sprintf("%s  %s  %s", pad(row.Operation, operationWidth), pad(row.Target, targetWidth), row.Answer)
		line := p.paint(dim, fmt.Sprintf("%*s  ", indent-2, at)) + p.paint(plain, text)
		remark := p.paint(styleOf(s.Severity()), row.Remark)
		switch {
		// A lone refusal needs no pointing at.
		case row.Remark == "" || len(rows) == 1 && row.Phase == verdict.Refused:
			p.line(line)
		case indent+uniseg.StringWidth(text+"  ← "+row.Remark) <= p.Width:
			p.line(line, "  ← ", remark)
		default:
			belowAnswer := min(indent+operationWidth+targetWidth+4, p.Width-len(row.Remark)-2)
			p.line(line)
			p.line(pad("", max(belowAnswer, indent)), "↑ ", remark)
		}
	}
	return shown.String()
}

// shortenName keeps the end of a name, which is what tells resources apart, and drops its kind first.
func shortenName(text string, width int) string {
	if len(text) > width {
		text = text[strings.LastIndexAny(strings.TrimRight(text, "/ "), "/ ")+1:]
	}
	if runes := []rune(text); len(runes) > width {
		return "…" + string(runes[len(runes)-width+1:])
	}
	return text
}
