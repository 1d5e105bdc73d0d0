package tui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/model"
)

// hugeRun has 100,000 exchanges and 5,000 deletes. The worst has 50,000 polls, and a 5 MB offending response.
func hugeRun() *sample {
	s := newSample()
	for i := range 5000 {
		sequence, polls := s.delete("azure", fmt.Sprint("module.network.azurerm_subnet.subnet", i), verdict.Gone), 8
		if i == 0 {
			polls += 50_000
		}
		s.step(sequence, len(s.Calls), verdict.RoleDelete, 202, "", verdict.Waiting)
		for range polls {
			s.step(sequence, len(s.Calls), verdict.RolePoll, 200, "InProgress", verdict.Waiting)
		}
		s.step(sequence, len(s.Calls), verdict.RoleRead, 404, "", verdict.Absent)
	}
	s.Sequences[0].Findings = []verdict.Finding{{Severity: verdict.Error, Summary: "It took for ever.", Offending: 2}}
	s.exchange(2).Response.Body = trace.NewBody("[" + strings.Repeat(`{"id":"/things/some-long-name","n":12},`, 65_000) + `"` + strings.Repeat("é", 1_250_000) + `"]`)
	return s
}

// BenchmarkKeyPress times a key and the drawing of a 200×50 screen. A frame at 60 Hz is 16.7 ms.
func BenchmarkKeyPress(b *testing.B) {
	s := hugeRun()
	subject := Subject{Result: &s.Result, Fetch: asRedacted(func(id int) (*trace.Exchange, error) { return s.exchanges[id], nil })}
	for _, c := range []struct{ name, before, keys string }{
		{"deletes", "", "j k"},
		{"deletes-filter", "/ subnet", "7 Backspace"},
		{"waterfall", "2", "PgDn PgUp"},
		{"waterfall-sort", "2", "s"},
		{"traffic", "3", "PgDn G g"},
		{"traffic-filter", "3 / status:", "4 Backspace"},
		{"unfold-50000-polls", "Enter", "Space"},
		{"scroll-5MB-body", "o", "PgDn G PgUp g"},
		{"search-5MB-body", "o / name Enter", "n N"},
	} {
		b.Run(c.name, func(b *testing.B) {
			screen := newScreen(b, 200, 50)
			var pending []func() func()
			w := newWindow(model.New(subject, model.Host{
				Background: func(work func() func()) { pending = append(pending, work) },
			}))
			draw := func() {
				screen.Clear()
				w.Draw(screen)
				screen.Show()
			}
			press := func(key string) {
				for _, event := range keyEvents(strings.Replace(key, "Space", " ", 1)) {
					w.InputHandler()(event, nil)
					draw()
				}
			}
			for key := range strings.FieldsSeq(c.before) {
				press(key)
			}
			for len(pending) > 0 {
				work := pending[0]
				pending = pending[1:]
				work()()
				draw()
			}
			keys := strings.Fields(c.keys)
			for i := 0; b.Loop(); i++ {
				press(keys[i%len(keys)])
			}
		})
	}
}

// BenchmarkIndex times what the first screen costs beyond the analysis.
func BenchmarkIndex(b *testing.B) {
	s := hugeRun()
	for b.Loop() {
		model.New(Subject{Result: &s.Result}, model.Host{})
	}
}
