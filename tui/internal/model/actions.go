package model

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/requestid"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/document"
	"github.com/deletetrace/deletetrace/tui/internal/snippet"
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

func (b *Browser) copyRequestID() {
	b.copyFromExchange("request id", func(e *trace.Exchange) (string, error) {
		if id := cmp.Or(requestid.RequestID(e), requestid.CorrelationID(e)); id != "" {
			return printable.Line(id), nil
		}
		return "", errors.New("this exchange holds no request id")
	})
}

func (b *Browser) copyCurl() {
	b.copyFromExchange("curl line", func(e *trace.Exchange) (string, error) { return snippet.Curl(e.Request) })
}

func (b *Browser) copyFromExchange(what string, pick func(*trace.Exchange) (string, error)) {
	id := int(b.exchange().Call().ID)
	b.host.Background(func() func() {
		var text string
		exchange, err := b.Subject.Fetch(id)
		if err == nil {
			text, err = pick(exchange.Trace())
		}
		if err != nil {
			return func() { b.fail("Nothing was copied: " + err.Error()) }
		}
		return func() { b.copy(what, text) }
	})
}

// toCopy returns the actions whose text a key copies: the fixes, else the edits, else the commands that only read.
func (d *Delete) toCopy() []advice.Action {
	for _, kind := range []advice.Kind{advice.Fix, advice.Edit, advice.Inspect, advice.Rerun} {
		var actions []advice.Action
		for _, finding := range d.Findings {
			for _, action := range finding.Actions {
				if action.Kind == kind && action.Command+action.Code != "" {
					actions = append(actions, action)
				}
			}
		}
		if actions != nil {
			return actions
		}
	}
	return nil
}

// copyFix joins commands into one line, so that they run in order, and not before Enter is pressed.
func (b *Browser) copyFix() {
	actions := b.delete().toCopy()
	if actions == nil {
		b.tell("There is no command or edit for this delete.")
		return
	}
	var commands, code []string
	for _, action := range actions {
		if action.Command != "" {
			commands = append(commands, action.Command)
		}
		for line := range strings.Lines(action.Code) {
			code = append(code, strings.TrimSuffix(line, "\n"))
		}
	}
	switch kind := actions[0].Kind; {
	case kind == advice.Fix:
		b.copy("fix", strings.Join(commands, " && "))
	case kind == advice.Edit && code != nil:
		b.copy("edit", code...)
	default:
		b.copy("command", strings.Join(commands, " && "))
	}
	if slices.ContainsFunc(actions, func(a advice.Action) bool { return a.Destroys }) {
		b.Notice = append(styled.Line{styled.Bad.Of(advice.DestructiveMark + " ")}, b.Notice...)
	}
}

// copy also shows the text, as a terminal can ignore the request and never says so.
func (b *Browser) copy(what string, lines ...string) {
	for i := range lines {
		lines[i] = printable.Line(lines[i])
	}
	text := strings.Join(lines, "\n")
	b.host.Copy(text)
	b.Notice = styled.Line{styled.Good.Of("✓ Copied the " + what + ": "), styled.Plain.Of(text)}
}
