package model

import (
	"fmt"

	"github.com/deletetrace/deletetrace/internal/show/summary"
	"github.com/deletetrace/deletetrace/internal/show/timeline"
	"github.com/deletetrace/deletetrace/tui/internal/document"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

const (
	// widestTitle is where the reasons' column starts at the latest, so that they have room at 80 columns.
	widestTitle = 44
	// mostLeft keeps a live update quick. The list of deletes has them all.
	mostLeft = 2000
)

func describeSummary(run *Run) *document.Document {
	text, sum := new(document.Document), run.Summary
	headline := sum.Headline + "."
	if len(sum.Left) > 0 {
		headline += " Still there:"
	}
	text.Add(0, styled.Strong.Of(headline))
	column, shown := 0, sum.Left[:min(len(sum.Left), mostLeft)]
	for _, left := range shown {
		if len(left.Title) <= widestTitle {
			column = max(column, len(left.Title))
		}
	}
	for _, left := range shown {
		line := styled.Line{styled.Gap(2), markSpan(left.Mark), styled.Plain.Of(left.Title)}.Pad(4 + column)
		text.Add(6+column, append(line, styled.Gap(2), styled.Plain.Of(left.Reason))...)
	}
	more(text, "  ", len(sum.Left)-len(shown))
	for _, line := range sum.Time {
		text.Add(2, styled.Plain.Of(line))
	}
	trees, untold := summary.Holds(run.Result)
	if trees != nil {
		text.Section("What holds what")
	}
	for _, tree := range trees {
		describeNode(text, tree, "", "")
	}
	more(text, "", untold)
	return text
}

// describeNode draws a node after its branch, and those below it after the stem that goes on from there.
func describeNode(text *document.Document, n *summary.Node, branch, stem string) {
	line := styled.Line{styled.Muted.Of(branch)}
	if n.Verb != "" {
		line = append(line, styled.Muted.Of(n.Verb+" "))
	}
	if n.Sequence != nil {
		line = append(line, markSpan(timeline.Mark(n.Sequence)))
	}
	text.Add(line.Width(), append(line, styled.Plain.Of(n.Title), styled.Muted.Of("  "+n.Note))...)
	for i, below := range n.Below {
		if i < len(n.Below)-1 || n.More > 0 {
			describeNode(text, below, stem+"├─ ", stem+"│  ")
		} else {
			describeNode(text, below, stem+"└─ ", stem+"   ")
		}
	}
	more(text, stem+"└─ ", n.More)
}

func more(text *document.Document, lead string, count int) {
	if count > 0 {
		text.Add(0, styled.Muted.Of(fmt.Sprintf("%s%d more", lead, count)))
	}
}
