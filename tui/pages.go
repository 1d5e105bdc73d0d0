package tui

import (
	"fmt"
	"strconv"
	"time"

	"github.com/rivo/tview"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/tui/internal/document"
	"github.com/deletetrace/deletetrace/tui/internal/model"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

const (
	// listFrame is the rows that a list spends on its frame and heading.
	listFrame = 3
	// smallestPreview is the height below which a preview would not be worth its room.
	smallestPreview = 10
	// sideBySide is the width from which an exchange is previewed beside its list.
	sideBySide = 170
)

// page lays out the visible page.
func (w *window) page(width, height int) tview.Primitive {
	switch page := w.browser.Page().(type) {
	case *model.DeleteList:
		listRows := max(min(page.Total+listFrame, height*2/5), 1)
		return w.withPreview(width, height, listRows, func(int, int) *panel { return w.deletes(page) })
	case *model.Waterfall:
		listRows := min(page.Total+listFrame, max(height*3/5, 20))
		return w.withPreview(width, height, listRows, func(width, _ int) *panel { return w.waterfall(page, width) })
	case *model.Traffic:
		return w.withPreview(width, height, max(height/2, 20), func(int, int) *panel { return w.traffic(page) })
	case *model.Timeline:
		listRows := min(timelineHeight(page, width, height), max(height*3/5, 22))
		return w.withPreview(width, height, listRows, func(width, height int) *panel { return w.timeline(page, width, height, w.open) })
	case *model.Exchange:
		return w.exchange(page, true)
	case *model.Text:
		return w.addPager(w.panel(styled.Line{styled.Strong.Of(page.Title)}, true), &page.Pager)
	}
	return nil
}

// withPreview lays out the visible list and, where there is room, what its selected row would open. Above
// that, the list keeps listRows.
func (w *window) withPreview(width, height, listRows int, list func(width, height int) *panel) tview.Primitive {
	selected := w.browser.Page().(model.List).Preview()
	_, isExchange := selected.(*model.Exchange)
	layout := tview.NewFlex()
	switch {
	case isExchange && width >= sideBySide:
		layout.AddItem(list(width*11/20, height), width*11/20, 0, false)
	case selected != nil && height-listRows >= smallestPreview:
		layout.SetDirection(tview.FlexRow).AddItem(list(width, listRows), listRows, 0, false)
	default:
		return list(width, height)
	}
	var preview *panel
	if isExchange {
		preview = w.exchange(selected.(*model.Exchange), false)
	} else {
		preview = w.timeline(selected.(*model.Timeline), width, height-listRows, nil)
	}
	onClick(preview.Box, func(int, int) { w.open() })
	return layout.AddItem(preview, 0, 1, false)
}

func (w *window) open() { w.press("enter") }

func (w *window) exchange(page *model.Exchange, focused bool) *panel {
	call := page.Call()
	heading := styled.Line{statusTone(call).Of(page.Run.Answer(page.Number))}
	if page.Within != nil {
		if remark, _ := page.Within.Remark(page.Number); remark != "" {
			heading = append(heading, model.SeverityTone(page.Within.Severity()).Of("  ← "+remark))
		}
	}
	if call.Probe {
		heading = append(heading, styled.Literal.Of("  probe, sent by deletetrace"))
	}
	if page.Comparing() {
		heading = append(heading, styled.Heading.Of("  changes since #"+strconv.Itoa(page.Previous)))
	}
	title := styled.Line{styled.Strong.Of(fmt.Sprintf("#%d  %s  ", page.Number, call.Operation)), styled.Plain.Of(call.Target)}
	p := w.panel(title, focused)
	p.status = styled.Line{styled.Plain.Of(timing(page.Run, call))}
	p.AddItem(w.label(1, heading), 1, 0, false)
	if !w.browser.Load(page) {
		p.position = styled.Line{styled.Muted.Of("loading…")}
		return p
	}
	return w.addPager(p, &page.Pager)
}

func timing(run *model.Run, call verdict.Call) string {
	if run.Began.IsZero() {
		return ""
	}
	when := run.Began.Add(call.Start).UTC().Format(time.TimeOnly) + " UTC"
	if took := latency(call); took != "" {
		return when + " · " + took
	}
	return when
}

func latency(call verdict.Call) string {
	switch took := call.End - call.Start; {
	case took < time.Millisecond:
		return ""
	case took < time.Second:
		return fmt.Sprintf("%dms", took.Milliseconds())
	default:
		return printable.Duration(took)
	}
}

// statusTone leaves not-found plain, as it is what a delete hopes for.
func statusTone(call verdict.Call) styled.Tone {
	switch {
	case call.Status == 0:
		return styled.Warning
	case call.Status >= 400 && call.Status != 404:
		return styled.Bad
	}
	return styled.Plain
}

// addPager gives a TextView only the rows in sight: it would lay out all of a body to reach its end.
func (w *window) addPager(p *panel, pager *document.Pager) *panel {
	p.AddItem(w.text(1, func(width, height int) []styled.Line {
		lines := pager.Rows(width, height)
		if percent, scrolls := pager.Progress(); scrolls {
			p.position = styled.Line{styled.Plain.Of(strconv.Itoa(percent) + "%")}
		}
		return lines
	}), 0, 1, false)
	if number, count := pager.Matches(); count > 0 {
		p.footer = queryLine(pager.Query(), fmt.Sprintf("match %d of %d", number, count))
	} else {
		p.footer = queryLine(pager.Query(), "no match")
	}
	return p
}

func (w *window) listPanel(title styled.Line, cursor *model.Cursor, query string, total int) *panel {
	p := w.panel(title, true)
	p.footer, p.position = queryLine(query, fmt.Sprintf("%d of %d", cursor.Len(), total)), position(cursor)
	return p
}

// fillList adds the table, or else why it has no rows. Without its filter, it would have total.
func (w *window) fillList(p *panel, total int, t *table) *panel {
	if t.cursor.Len() > 0 {
		t.theme, t.open = w.theme, w.open
		p.AddItem(t.view(), 0, 1, false)
		return p
	}
	p.AddItem(w.text(1, func(width, _ int) (lines []styled.Line) {
		for _, paragraph := range w.whyEmpty(total) {
			lines = append(append(lines, nil), styled.Line{styled.Plain.Of(paragraph)}.Wrap(width, 0)...)
		}
		return lines
	}), 0, 1, false)
	return p
}

func position(cursor *model.Cursor) styled.Line {
	if cursor.Len() == 0 {
		return nil
	}
	return styled.Line{styled.Plain.Of(fmt.Sprintf("%d/%d", cursor.Index()+1, cursor.Len()))}
}

func queryLine(query, result string) styled.Line {
	if query == "" {
		return nil
	}
	return styled.Line{styled.Warning.Of("/" + query), styled.Plain.Of("  " + result)}
}

func (w *window) whyEmpty(total int) (paragraphs []string) {
	run := w.browser.Run
	first := run.Summary.Headline + "."
	switch {
	case total > 0:
		return []string{"Nothing matches the filter. Esc clears it."}
	case len(run.Deletes) > 0:
		return []string{"This input holds no traffic. To see it, destroy again under deletetrace record."}
	case len(run.Calls) > 0:
		first += " Press 3 to see all traffic."
	}
	return append([]string{first}, run.Notes...)
}
