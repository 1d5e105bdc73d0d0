//go:build linux

// Command bench measures deletetrace beside mitmdump, grep and jq, in one run, and prints Markdown tables.
// All traffic stays on loopback. Run it from the repository's root:
//
//	go run ./bench [proxy] [recording] [log] [har] [report] [small] [shapes]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

var (
	dir    = flag.String("dir", "", "keep the generated files in this `folder`, and use those that are there")
	size   = flag.Float64("size", 1, "multiply the size of each input, and the length of each load, by this")
	rounds = flag.Int("rounds", 3, "how many times to measure; the median counts")
	only   = flag.String("only", "", "in shapes, only the shapes and formats whose names contain this")
	other  = flag.String("binary", "", "measure this `program`, such as an older release, and not a build of this folder")

	binary string
	keep   bool
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	keep = *dir != ""
	if !keep {
		*dir = must(os.MkdirTemp("", "deletetrace-bench"))
		defer os.RemoveAll(*dir)
	}
	*dir = must(filepath.Abs(*dir))
	check(os.MkdirAll(*dir, 0o755))
	if *other != "" {
		binary = must(filepath.Abs(*other))
	} else {
		binary = inDir("deletetrace")
		build := exec.Command("go", "build", "-o", binary, "./cmd/deletetrace")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		check(build.Run())
	}

	if !slices.Equal(flag.Args(), []string{"shapes"}) {
		header("Work", "deletetrace", "Peer", "Ratio", "Goal")
	}
	for _, part := range []struct {
		name string
		run  func()
	}{{"proxy", compareProxies}, {"recording", compareRecordings}, {"log", compareLogs}, {"har", compareHARs}, {"report", timeReport}, {"small", timeStarts}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			part.run()
		}
	}
	if slices.Contains(flag.Args(), "shapes") {
		timeShapes()
	}
}

func scaled[T int | time.Duration](n T) T { return max(T(float64(n)**size), 1) }

// discard makes room, so that the next input too is read from memory.
func discard(file string) {
	if !keep {
		check(os.Remove(file))
	}
}

func inDir(name string) string { return filepath.Join(*dir, name) }

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func row(cells ...string) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func header(cells ...string) {
	fmt.Println()
	row(cells...)
	row(slices.Repeat([]string{"---"}, len(cells))...)
}

func ratio(a, b float64) string { return fmt.Sprintf("%.1f×", a/b) }
