package words

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

var update = flag.Bool("update", false, "make shared.txt and each cloud's words.txt from the source")

const root = "../../.."

// literals returns the strings in the code below some folders of the module. It leaves out a cloud's folder that is
// not asked for by name, and the files that read no traffic and no errors.
func literals(t *testing.T, folders ...string) (found []string) {
	for _, folder := range folders {
		folder = filepath.Join(root, folder)
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			name := entry.Name()
			isCloud := string(all.Named(cloud.Name(name)).Name) == name
			if entry.IsDir() && path != folder && (isCloud || name == "gen") {
				return fs.SkipDir
			}
			if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") ||
				anyof.HasPrefix(name, "redaction", "replay", "advise", "setting", "contract") {
				return nil
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			ast.Inspect(file, func(node ast.Node) bool {
				if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					text, _ := strconv.Unquote(literal.Value)
					found = append(found, text)
				}
				_, isImport := node.(*ast.ImportSpec)
				return !isImport
			})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return found
}

var (
	syntax   = regexp.MustCompile(`\\[a-zA-Z]|%[-+#.\d]*[a-zA-Z]|\[[^] ]*\]|\(\?P?<\w+>|https://\S+/\S+|--[a-z-]+`)
	sentence = regexp.MustCompile(`^[A-Z]\w* .* .*[.:]$`)
	simple   = regexp.MustCompile(`[a-z][a-z0-9]+`)
	compound = regexp.MustCompile(`[a-z][a-z0-9]*(?:[-_][a-z0-9]+)+|[a-z][a-z0-9]+`)
)

func wordsOf(shape *regexp.Regexp, literal string) []string {
	found := shape.FindAllString(strings.ToLower(syntax.ReplaceAllString(literal, " ")), -1)
	return slices.DeleteFunc(found, func(word string) bool { return len(word) > longest })
}

// ranks sorts the words in the literals of code that reads traffic or errors, and in those of code that only writes notes.
func ranks(reading, noting []string) map[string]rank {
	found := map[string]rank{}
	add := func(r rank, words []string) {
		for _, word := range words {
			found[word] = max(found[word], r)
		}
	}
	for _, text := range reading {
		switch blanks := strings.Count(strings.TrimSpace(text), " "); {
		case blanks == 0 || !strings.ContainsAny(text, `\(.`) && strings.Contains(text, "\n"): // a word, or a table of them
			add(reservedRank, wordsOf(compound, text))
		case blanks < 6 && !sentence.MatchString(text), strings.Contains(text, `\`): // a longer text is one that we print
			add(phrasedRank, wordsOf(compound, text))
		}
	}
	plain := strings.Fields(ordinary)
	for _, text := range slices.Concat(reading, noting) {
		if strings.Count(text, " ") >= 2 {
			add(phrasedRank, slices.DeleteFunc(wordsOf(simple, text), func(word string) bool { return slices.Contains(plain, word) }))
		}
	}
	return found
}

// A report keeps its verdict only if it keeps every word that a cloud's package looks for.
func TestListsHoldTheWordsOfTheSource(t *testing.T) {
	t.Run("shared", func(t *testing.T) {
		noting := literals(t, "store", "proxy", "internal/read", "internal/record", "internal/probe")
		checkList(t, "shared.txt", shared, ranks(literals(t, "cloud"), noting))
	})
	for _, c := range all.Clouds {
		t.Run(string(c.Name), func(t *testing.T) {
			folder := filepath.Join("cloud", string(c.Name))
			checkList(t, filepath.Join(root, folder, "words.txt"), c.Words, ranks(literals(t, folder), nil))
		})
	}
}

func checkList(t *testing.T, file, embedded string, needed map[string]rank) {
	reserved, _, _ := strings.Cut(embedded, divider)
	listed := strings.Fields(reserved)
	byRank := map[rank]string{}
	for _, word := range slices.Sorted(maps.Keys(needed)) {
		byRank[needed[word]] += word + "\n"
		isKept := slices.Contains(listed, word) || needed[word] == phrasedRank && Ordinary(word)
		if !isKept && !*update {
			t.Errorf("%s lacks %q: run go test ./internal/redact/words -run '%s' -update", file, word, t.Name())
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(byRank[reservedRank]+divider+"\n"+byRank[phrasedRank]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPhrasesAndTerms(t *testing.T) {
	for text, want := range map[string][2]bool{
		"InUseSubnetCannotBeDeleted": {true, true}, "InvalidDBInstanceState": {true, true}, "DELETE_FAILED": {true, true},
		"shutting-down": {true, true}, "StorageV2": {true, true}, "Route53Resolver": {true, true}, "publicIPs": {true, true},
		"IPv6Pool": {true, true}, "Standard_D2s_v3": {false, true}, "application/x-amz-json-1.1": {false, true},
		"Admin2026": {false, true}, "aB3dE5fG": {false, true}, "NorthbankAdmin": {false, false}, "Müller": {false, false}, "": {false, false},
	} {
		if got := [2]bool{Phrase(text), Term(text)}; got != want {
			t.Errorf("%q: phrase and term are %v, want %v", text, got, want)
		}
	}
}
