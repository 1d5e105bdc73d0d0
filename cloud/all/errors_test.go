package all_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
)

// An errorCase is a paragraph of testdata/errors: an optional "@ TYPE ID", a text, and "=> " with the words
// that must describe it. Every blocker must be among those.
type errorCase struct {
	text cloud.ErrorText
	want []string
}

func errorCases(t testing.TB) (cases []errorCase) {
	files, _ := filepath.Glob("testdata/errors/*.txt")
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for paragraph := range strings.SplitSeq(strings.TrimSpace(string(content)), "\n\n") {
			var c errorCase
			if rest, ok := strings.CutPrefix(paragraph, "@ "); ok {
				rest, paragraph, _ = strings.Cut(rest, "\n")
				c.text.Type, c.text.ID, _ = strings.Cut(rest, " ")
			}
			text, want, _ := strings.Cut(paragraph, "\n=> ")
			c.text.Text, c.want = text, strings.Fields(want)
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

var (
	actions = []string{"none", "delete", "read", "listed", "list", "poll", "create", "update", "deploy"}
	causes  = []string{
		"rejected", "in-use", "not-empty", "locked", "reserved", "exists", "busy", "throttled", "denied", "unauthenticated", "policy",
		"misconfigured", "already-deleting", "finalizer", "unreachable", "internal",
	}
)

func describe(text cloud.ErrorText) []string {
	failure, ok := all.ReadError(text)
	if !ok {
		return []string{"unread"}
	}
	e := failure.Events[0]
	words := []string{
		string(failure.API.Cloud), "intent=" + actions[failure.Intent], actions[e.Action], []string{"unanswered", "ok", "not-found", "refused"}[e.Answer],
		[]string{"", "live", "deleting", "delete-failed", "gone", "soft-deleted"}[e.State], fmt.Sprint(failure.Status), "key=" + e.Resource.Key,
		"name=" + e.Resource.Name, "kind=" + e.Resource.Kind, "word=" + e.Word, "request=" + failure.RequestID, "region=" + failure.API.Region,
	}
	if failure.TimedOut {
		words = append(words, "timed-out")
	}
	if failure.Unsent {
		words = append(words, "unsent")
	}
	if p := e.Problem; p != nil {
		words = append(words, causes[p.Cause], "code="+p.Code, "says="+p.Message)
		for _, blocker := range p.Blockers {
			words = append(words, "blocker="+blocker.Name)
		}
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, " ", "+")
	}
	return words
}

// fits takes a value that starts with "~" for the end of one.
func fits(got, want string) bool {
	label, end, isEnd := strings.Cut(want, "=~")
	return got == want || isEnd && strings.HasPrefix(got, label+"=") && strings.HasSuffix(got, end)
}

func check(t *testing.T, c errorCase) {
	t.Helper()
	got := describe(c.text)
	wrong := slices.DeleteFunc(slices.Clone(c.want), func(want string) bool { return slices.ContainsFunc(got, func(g string) bool { return fits(g, want) }) })
	for _, word := range got {
		if strings.HasPrefix(word, "blocker=") && !slices.ContainsFunc(c.want, func(want string) bool { return fits(word, want) }) {
			wrong = append(wrong, "no "+word)
		}
	}
	if len(wrong) > 0 {
		t.Errorf("%.110q\nwant %v in %v", c.text.Text, wrong, got)
	}
}

func TestErrorTexts(t *testing.T) {
	for _, c := range errorCases(t) {
		check(t, c)
	}
}

func TestErrorTextsMayBeWrappedAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range errorCases(t) {
		want := describe(c.text)
		first, _, _ := strings.Cut(c.text.Text, "\n")
		text := []byte(c.text.Text)
		for i := range text {
			isContext := i < len(first) && (first[0] == '$' || strings.HasSuffix(first, "):"))
			if text[i] == ' ' && !isContext && random.IntN(5) == 0 {
				text[i] = '\n'
			}
		}
		c.text.Text = string(text)
		if got := describe(c.text); !slices.Equal(got, want) {
			t.Errorf("%q gives\n%v, not\n%v", text, got, want)
		}
	}
}

func TestCutErrorTextsGiveOneWholeEvent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range errorCases(t) {
		for range 12 {
			text := c.text
			from := random.IntN(len(text.Text))
			to := from + random.IntN(len(text.Text)-from+1)
			text.Text = []string{text.Text[:to], text.Text[from:], text.Text[:from] + text.Text[to:]}[random.IntN(3)]
			text.ID = text.ID[:random.IntN(len(text.ID)+1)]
			if failure, ok := all.ReadError(text); ok {
				if e := failure.Events[0]; len(failure.Events) != 1 || e.Action == 0 || e.Answer == cloud.Refused && e.Problem == nil {
					t.Errorf("%q gives %+v", text.Text, failure)
				}
			}
		}
	}
}
