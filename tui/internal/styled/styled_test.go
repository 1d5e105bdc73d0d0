package styled

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestClip(t *testing.T) {
	line := Line{Bad.Of("module.net."), Plain.Of("nat[0]")}
	if end, middle := line.Clip(8).String(), line.ClipMiddle(12).String(); end != "module.…" || middle != "modul…nat[0]" {
		t.Errorf("got %q and %q", end, middle)
	}
}

func TestLinesFitAndLoseNothing(t *testing.T) {
	pieces := []string{"a", "word ", " ", "世", "é", "e\u0301", "👩‍👩‍👧", "\u200b", "\x1b", ""}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var line Line
		for range random.IntN(30) {
			line = append(line, Plain.Of(pieces[random.IntN(len(pieces))]+pieces[random.IntN(len(pieces))]))
		}
		width := random.IntN(30)
		if line.Clip(width).Width() > width || line.ClipMiddle(width).Width() > width {
			t.Fatalf("%q does not clip to %d", line, width)
		}
		var joined string
		for _, row := range line.Wrap(width+8, 3) {
			joined += row[1:].String()
			if row.Width() > width+8 {
				t.Fatalf("%q is wider than %d", row, width+8)
			}
		}
		if strings.ReplaceAll(joined, " ", "") != strings.ReplaceAll(line.String(), " ", "") {
			t.Fatalf("%q wrapped to %q", line, joined)
		}
	}
}
