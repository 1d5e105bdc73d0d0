package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
	"github.com/deletetrace/deletetrace/tui/internal/styled"
)

func TestTwoKeysReachTheOffendingResponse(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		worst := t.selects("✗ azurerm_thing.ghost", "azure", "still exists", "2m50s", "service")
		if t.rowOf("! aws_internet_gateway") != worst+1 || t.rowOf("✓ aws_eip") != worst+2 {
			t.Errorf("not worst first:\n%s", t)
		}
		t.shows("Reported deleted, and still there.", "enter open")
		if t.fetches != 0 {
			t.Errorf("%d bodies were fetched and none is shown", t.fetches)
		}
		t.press("Enter")
		t.shows("A deleted resource is gone.", "https://spec.example/delete", "File it with the service.")
		t.selects("●", "200 Haunted", "×16", "← should be 404")
		t.rowOf("200 Haunted", "probe")
		t.press("Enter")
		t.rowOf("200 Haunted", "← should be 404")
		t.shows("#12 ", `  "status": "Haunted"`, "X-Request-Id: request-51", "Authorization: REDACTED")
		t.press("Esc", "Esc")
		t.selects("azurerm_thing.ghost")
		t.press("o")
		t.shows("#12 ")
		t.press("q")
		if !t.ended {
			t.Error("q did not quit")
		}
	})
}

func TestRepeatsUnfold(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		t.press("Enter", "g", "j")
		t.selects("InProgress", "×3")
		t.press(" ", "j", "j")
		t.selects("└ GET", "2s")
		t.press("Enter")
		t.shows("request-33")
		t.press("Left", " ")
		t.selects("×3")
		t.hides("└ GET")
	})
}

func TestChangesSinceThePreviousPoll(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		t.press("Enter", "g", "j", "d")
		t.shows("nothing to compare")
		t.press("j", "d")
		t.shows("changes since #9", `-   "status": "InProgress"`, `+   "status": "Succeeded"`, "Status  no change")
		t.press("]")
		t.shows("changes since #11", "Response body  no change")
		t.press("d")
		t.shows("Request headers")
	})
}

func TestRelatedAndBack(t *testing.T) {
	s := troubledRun()
	ghost := s.Sequences[2]
	ghost.Findings[0].Related = []verdict.Related{{Resource: "/things/kept"}}
	browse(t, s, func(t *terminal) {
		t.press("r")
		t.shows("no delete of /things/kept")
		t.press("j", "Enter")
		t.shows("  depends_on = [aws_internet_gateway.gateway]")
		t.rowOf("●", "12s", "DELETE", "address", "related")
		t.press("r")
		t.rowOf("╭", "aws_eip.address", "unverified")
		t.press("Esc")
		t.selects("DependencyViolation")
	})
	ghost.Findings[0].Related = []verdict.Related{{Sequence: s.Sequences[0]}, {Sequence: s.Sequences[1]}}
	browse(t, s, func(t *terminal) {
		t.press("r", "j")
		t.shows("Related to azurerm_thing.ghost")
		t.selects("aws_eip.address")
	})
}

func TestWaterfall(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		t.press("2")
		t.selects("ghost", "○▒▒▒", "slowest")
		t.press("g", "z")
		refused, blocker := t.lines()[t.selects("×××◆×××", "●")], t.lines()[t.rowOf("aws_eip", "BLOCKER")]
		columnOf := func(line, glyph string) int { return slices.Index(strings.Split(line, ""), glyph) }
		if columnOf(refused, "◆") != columnOf(blocker, "○") {
			t.Errorf("the mark is not where the blocker ended:\n%s", t)
		}
		t.rowOf("╷0s", "╷10s")
		t.rowOf("ghost", "›")
		t.press("s")
		if t.selects("ghost") > t.rowOf("gateway") {
			t.Errorf("not slowest first:\n%s", t)
		}
	})
}

func TestTicksAreRoundAndTrue(t *testing.T) {
	for want, line := range map[string]styled.Line{
		"╷0s ╷0.5s ╷1s ╷2s ╷3s": ticks(axis{to: 3 * time.Second, width: 60}, false),
		"╷0s ╷15m00s ╷30m00s":   ticks(axis{to: 40 * time.Minute, width: 24}, false),
		"╷#500 ╷#1000 ╷#1500":   ticks(axis{from: 1, to: 1700, width: 60}, true),
	} {
		if got := strings.Join(strings.Fields(line.String()), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRunWithoutAClock(t *testing.T) {
	s := troubledRun()
	s.Result = verdict.Result{Run: trace.Run{Clock: trace.NoClock}, Calls: s.Calls, Sequences: s.Sequences}
	for i := range s.Calls {
		s.Calls[i].Start, s.Calls[i].End = 0, 0
	}
	for _, sequence := range s.Sequences {
		sequence.Start, sequence.End = 0, 0
	}
	browse(t, s, func(t *terminal) {
		t.hides("0s", "TOOK")
		t.press("2")
		t.shows("no clock", "╷#10", "▒▒▒")
		t.press("o")
		t.hides("UTC")
	})
}

func TestTraffic(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		t.press("3")
		t.selects("●", "DELETE", "gateway", "400 DependencyViolation")
		t.press("/", "status:404", "Enter")
		t.shows("1 of 27")
		t.press("Enter")
		t.shows("request-22")
		t.press("r")
		t.shows("Refused until the address was released.")
		t.press("Esc", "Esc", "Esc")
		t.selects("404 Not Found")
		t.shows("5/27")
	})
}

func TestFilter(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		for query, want := range map[string]string{
			"GHOST": "ghost", "cloud:aws": "gateway address", "outcome:still-exists": "ghost", "outcome:gone": "gateway",
			"fault:config": "gateway", "rule:race": "gateway", "status:4xx": "gateway", "status:202": "ghost", "status:02": "",
			"cloud:aws !gateway": "address", "rule:": "ghost gateway address", "/things/gh": "ghost", "quite:absent": "",
		} {
			t.press("/", query)
			t.shows(fmt.Sprintf("  %d of 3", len(strings.Fields(want))))
			for name := range strings.FieldsSeq(want) {
				t.rowOf("│", "."+name)
			}
			t.press("Esc")
			t.shows("2 of 3 destroyed")
		}
	})
}

func TestBodies(t *testing.T) {
	for _, c := range []struct {
		mediaType string
		body      trace.Body
		want      []string
	}{
		{"text/xml", trace.NewBody("<a><b>1</b></a>"), []string{"xml, 15 B", "│   <b>1</b>"}},
		{"application/x-www-form-urlencoded", trace.NewBody("a=1&b=%2F"), []string{"b = /"}},
		{"application/cbor", trace.NewBody("\xa1\x61a\x01"), []string{`"a": 1`}},
		{"", trace.Body{Text: `{"a":"REDACTED"}`, Loss: trace.Masked}, []string{"masked", `"a": "REDACTED"`}},
		{"", trace.Body{Text: `{"a":"b`, Size: 9000, Loss: trace.Cut}, []string{"only part of 9.0 KB", "… cut here"}},
		{"", trace.Body{Size: 12, Loss: trace.Dropped}, []string{"dropped"}},
		{"", trace.Body{}, []string{"Response body  (empty body)"}},
	} {
		s := troubledRun()
		s.exchange(12).Response = trace.Response{Status: 200, Header: trace.Header{{Name: "Content-Type", Value: c.mediaType}}, Body: c.body}
		browse(t, s, func(t *terminal) {
			t.press("o")
			t.shows(c.want...)
		})
	}
}

func TestSearchInABody(t *testing.T) {
	s := troubledRun()
	filler := strings.Repeat(`"hay",`, 500)
	s.exchange(12).Response.Body = trace.NewBody(`[` + filler + `"Needle one",` + filler + `"` + strings.Repeat("x", 20_000) + ` needle two"]`)
	browse(t, s, func(t *terminal) {
		t.press("o", "/", "NEEDLE", "Enter")
		t.shows("Needle one", "match 1 of 2")
		t.press("n")
		t.shows("needle", "match 2 of 2")
		t.press("n")
		t.shows("Needle one")
		t.press("N")
		t.shows("match 2 of 2")
		t.press("/", "s")
		t.shows("no match")
		t.press("Esc", "g", "Tab", "Tab")
		t.shows("Response headers", "100%")
	})
}

func TestActions(t *testing.T) {
	s := troubledRun()
	delete(s.exchanges, 1)
	browse(t, s, func(t *terminal) {
		t.press("y")
		t.copied("request-51")
		t.press("c")
		t.copied(`curl -i -X GET --globoff 'https://cloud.example/things/ghost' -H "Authorization: Bearer $TOKEN"`)
		t.press("Y")
		t.copied("/things/ghost")
		t.press("j", "w")
		t.shows("Wrote gateway.zip")
		t.reportErr = errors.New("disk full")
		t.press("w")
		t.shows("No report was written: disk full")
		t.press("o")
		t.shows("Cannot load this exchange: damaged block")
		t.press("c")
		t.shows("Nothing was copied")
	})
}

func TestMouse(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		t.mouse("aws_eip", tcell.Button1)
		t.selects("aws_eip")
		t.mouse("aws_eip", tcell.WheelUp)
		t.selects("gateway")
		t.mouse("gateway", tcell.Button1)
		t.selects("DependencyViolation")
		t.mouse("Traffic", tcell.Button1)
		t.shows("1/27")
		t.mouse("filter", tcell.Button1)
		t.press("probe")
		t.shows("1 of 27")
	})
}

func TestHelpAndNotes(t *testing.T) {
	s := troubledRun()
	s.Notes = []string{"The log was cut."}
	browse(t, s, func(t *terminal) {
		t.shows("1 note")
		t.press("?")
		t.rowOf("space", "unfold or fold")
		t.press("i")
		t.shows("The log was cut.", "2026-03-01 12:00:00 UTC")
		t.press("Esc")
		t.selects("ghost")
	})
}

func TestLongFindingsCanBeReadInFull(t *testing.T) {
	s := troubledRun()
	s.Sequences[2].Findings[0].Actions = []advice.Action{{Text: strings.Repeat("Do this.\n", 40) + "And finally this."}}
	browse(t, s, func(t *terminal) {
		t.press("Enter")
		t.shows("f read more", "← should be 404")
		t.press("f", "End")
		t.shows("And finally this.")
	})
}

func TestALongRemarkIsReadInTheBorder(t *testing.T) {
	s := troubledRun()
	s.Sequences[2].Findings[0].Remark = "this is more than would ever fit beside the row"
	browse(t, s, func(t *terminal) {
		t.press("Enter")
		t.selects("200 Haunted", "←")
		t.rowOf("╰", "← this is more than would ever fit beside the row")
		t.shows("probe")
	})
}

func TestNothingToShow(t *testing.T) {
	s := troubledRun()
	s.Sequences, s.Notes = nil, []string{"Only sign-in traffic was seen."}
	browse(t, s, func(t *terminal) { t.shows("No deletes among 27 exchanges.", "Only sign-in traffic was seen.") })

	s.delete("aws", "aws_thing.skipped", verdict.Unverified).Findings = []verdict.Finding{{Severity: verdict.Info, Summary: "Never sent."}}
	browse(t, s, func(t *terminal) {
		t.press("Enter", "Enter", "o", "c")
		t.shows("Never sent.", "No request for this delete was recorded.")
	})
}

func TestLargeScreensPreviewTheExchange(t *testing.T) {
	browse(t, troubledRun(), func(t *terminal) {
		t.press("Enter")
		for _, size := range [][2]int{{200, 50}, {100, 50}} {
			t.resize(size[0], size[1])
			t.shows("File it with the service.", "X-Request-Id: request-51")
		}
		t.resize(80, 24)
		t.hides("X-Request-Id")
		t.selects("should be 404")
	})
}
