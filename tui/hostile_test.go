package tui

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

const (
	tags    = `[red:blue]["r"][:::https://a.example/][x[]`
	hostile = tags + "\x1b[2J\x1b]52;c;eA==\a\u009b1m\u202e\r\n\x00\xff世界👩‍👩‍👧e\u0301\u200b"
)

// hostileRun has hostile text in every place that shows any.
func hostileRun() *sample {
	s := troubledRun()
	s.Notes, s.Versions, s.Run.Format = []string{hostile}, []trace.Version{{Name: hostile, Version: hostile}}, hostile
	for _, label := range s.labels {
		label.Operation, label.Target, label.Host = hostile, hostile, hostile
	}
	for _, sequence := range s.Sequences {
		sequence.Address, sequence.Resource, sequence.API = hostile, hostile+sequence.Short, cloud.API{Service: hostile, Version: hostile}
		for i := range sequence.Steps {
			sequence.Steps[i].Detail = hostile
		}
		for i := range sequence.Findings {
			f := &sequence.Findings[i]
			f.Summary, f.Actions, f.Expected, f.Remark, f.Clause = hostile, []advice.Action{{Text: hostile}}, hostile, hostile, cloud.Clause{Text: hostile, URL: hostile}
		}
	}
	for id, exchange := range s.exchanges {
		header := trace.Header{{Name: hostile, Value: hostile}, {Name: "Request-Id", Value: hostile}}
		body := trace.Body{Text: []string{"", "{", "<", "Action="}[id%4] + strings.Repeat(hostile, id), Loss: trace.Cut}
		exchange.Error = hostile
		exchange.Request = trace.Request{Method: hostile, URL: "https://" + hostile, Header: header, Body: trace.NewBody(hostile)}
		exchange.Response = trace.Response{Status: 200, Header: header, Body: body}
	}
	return s
}

func (t *terminal) checkInert() {
	t.Helper()
	acts := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	if all := strings.Join(t.lines(), "") + string(t.screen.GetClipboardData()); strings.ContainsFunc(all, acts) {
		t.Fatalf("a control character got through: %q", all)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	browse(t, hostileRun(), func(t *terminal) {
		for _, key := range []string{"1", "Enter", "f", "Esc", "Enter", "y", "c", "Y", "d", "2", "3", "i"} {
			t.press(key)
			t.checkInert()
			t.shows(tags[:7])
			for _, line := range t.lines()[1:23] {
				if !strings.ContainsRune("│╮╯┤", []rune(line)[len([]rune(line))-1]) {
					t.Fatalf("after %s, text broke through the frame:\n%s", key, t)
				}
			}
		}
	})
}

func TestAnyKeysAtAnySize(t *testing.T) {
	keys := strings.Fields("Enter Enter Enter Esc Esc Up Down Down PgDn PgUp Home End Tab Backtab Backspace 1 2 3 4 x / [ ] d d r o f z s n N i ? w y c Y e")
	keys = append(keys, " ")
	noDeletes := troubledRun()
	noDeletes.Sequences = nil
	live := []*sample{growingRun(0, false), growingRun(3, true), hostileRun(), noDeletes, newSample(), troubledRun()}
	for _, s := range live {
		s.Run.Live = true
	}
	for seed, s := range live {
		browse(t, s, func(t *terminal) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for range 500 {
				switch random.IntN(40) {
				case 0:
					t.resize(1+random.IntN(12), 1+random.IntN(8))
				case 1, 2:
					t.resize(1+random.IntN(190), 1+random.IntN(36))
				case 3:
					t.grow(live[random.IntN(len(live))])
				default:
					t.press(keys[random.IntN(len(keys))])
				}
				t.checkInert()
			}
			t.resize(80, 24)
			t.press("Esc", "1")
			t.shows("╭ Deletes")
		})
	}
}

func TestMarkupShowsTheTextAndOnlyItsOwnTones(t *testing.T) {
	pieces := []string{"[", "]", "[]", "red", ":", "::b", ":::https://a.example/", `"`, "-", "é", " "}
	random := rand.New(rand.NewPCG(1, 2))
	screen := newScreen(t, 300, 1)
	setUpTview()
	for range 1000 {
		var line styled.Line
		for range 1 + random.IntN(10) {
			tone := styled.Tone(random.IntN(len(toneStyles)) * random.IntN(2))
			line = append(line, tone.Of(pieces[random.IntN(len(pieces))]+pieces[random.IntN(len(pieces))]))
		}
		theme := theme{coloured: random.IntN(2) == 0}
		view := theme.label(0, line)
		view.SetRect(0, 0, 300, 1)
		view.Draw(screen)
		x := 0
		for _, span := range line {
			for _, r := range span.String() {
				glyph, style, _ := screen.Get(x, 0)
				foreground, background, attributes := style.Decompose()
				bold := strings.Contains(toneStyles[span.Tone].attributes, "b")
				if glyph != string(r) || foreground != theme.colour(span.Tone) || background != tcell.ColorDefault || (attributes&tcell.AttrBold != 0) != bold {
					t.Fatalf("cell %d of %q is %q in %+v", x, line, glyph, style)
				}
				x++
			}
		}
	}
}
