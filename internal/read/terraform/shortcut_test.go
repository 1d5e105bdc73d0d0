package terraform

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/internal/read/logline"
)

func TestTheShortCutChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	skipped := 0
	for range 500 {
		ending := []string{"\n", "\n", "\r\n", "          \n", "\x1b[0m\n"}[random.IntN(5)]
		output := strings.ReplaceAll(scrambled(random), "\n", ending)
		p := NewParser(nil)
		s := p.Stream()
		for rest := []byte(output); len(rest) > 0; {
			n := s.ReadPlain(rest)
			skipped += n
			var line []byte
			line, rest, _ = bytes.Cut(rest[n:], []byte("\n"))
			s.Line(logline.Clean(line), false)
		}
		plain := NewParser(nil)
		s = plain.Stream()
		for line := range strings.Lines(output) {
			s.Line(logline.Clean([]byte(line)), false)
		}
		if got, want := p.Events(), plain.Events(); !reflect.DeepEqual(got, want) {
			t.Fatalf("from %q\ngot  %v\nwant %v", output, got, want)
		}
	}
	if skipped == 0 {
		t.Error("the short cut was never taken")
	}
}
