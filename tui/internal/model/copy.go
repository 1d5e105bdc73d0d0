package model

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/internal/show/requestid"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/snippet"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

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
