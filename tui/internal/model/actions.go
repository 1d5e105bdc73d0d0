package model

import (
	"cmp"
	"slices"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/tui/internal/document"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

func (b *Browser) canOpenOffending() bool {
	d := b.delete()
	if d == nil || d.Offending() == 0 {
		return false
	}
	exchange, is := b.Page().(*Exchange)
	return !is || exchange.Number != d.Offending()
}

func (b *Browser) openOffending() {
	d := b.delete()
	if shows[*Exchange](b) {
		b.pop()
	}
	if page, is := b.Page().(*Timeline); is {
		if i := slices.IndexFunc(page.Rows, func(e Entry) bool { return e.Exchange == d.Offending() }); i >= 0 {
			page.Move(i - page.index)
			b.open()
			return
		}
	}
	b.push(reuseExchange(nil, d.Run, d.Offending(), d))
}

// inTraffic reports whether the user came by an exchange other than through its delete.
func (b *Browser) inTraffic() bool {
	return b.Page() == b.traffic || b.pageBelow(1) == b.traffic && shows[*Exchange](b)
}

func hasRelated(finding verdict.Finding) bool { return len(finding.Related) > 0 }

func (b *Browser) canOpenRelated() bool {
	d := b.delete()
	return d != nil && !b.inTraffic() && slices.ContainsFunc(d.Findings, hasRelated)
}

func (b *Browser) openRelated() {
	d := b.delete()
	switch related := d.related(); len(related) {
	case 0:
		finding := d.Findings[slices.IndexFunc(d.Findings, hasRelated)]
		b.tell("This run holds no delete of " + finding.Related[0].Resource)
	case 1:
		b.push(newTimeline(related[0]))
	default:
		list := &DeleteList{Title: "Related to " + d.Title, source: func(run *Run) []*Delete { return cmp.Or(run.find(d), d).related() }}
		list.update(b.Run)
		b.push(list)
	}
}

func (b *Browser) openText(title string, write func(*Run) *document.Document) {
	if text, is := b.Page().(*Text); is && text != b.summary {
		b.pop()
		if text.Title == title { // the key that opened it closes it
			return
		}
	}
	text := &Text{Title: title, write: write}
	text.update(b.Run)
	b.push(text)
}

func (b *Browser) openFindings() {
	d := b.delete()
	b.openText(d.Title, func(run *Run) *document.Document { return describeDelete(cmp.Or(run.find(d), d), true) })
}

func (b *Browser) toggleChanges() {
	exchange := b.exchange()
	if exchange.Previous == 0 {
		b.tell("No earlier request asked the same, so there is nothing to compare.")
		return
	}
	exchange.comparing = !exchange.comparing || b.Page() != exchange
	exchange.Move(-end)
	if b.Page() != exchange {
		b.push(exchange)
	}
}

func (b *Browser) writeReport() {
	if b.reporting {
		b.tell("Still writing the last report…")
		return
	}
	b.reporting = true
	b.tell("Writing the report…")
	d := b.delete()
	b.host.Background(func() func() {
		path, err := b.Subject.Report(d.Run.Result, d.Sequence)
		return func() {
			b.reporting = false
			if err != nil {
				b.fail("No report was written: " + err.Error())
				return
			}
			b.Notice = styled.Line{styled.Good.Of("✓ Wrote "), styled.Strong.Of(path)}
		}
	})
}
