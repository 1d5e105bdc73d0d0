package ingest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/internal/read/har"
)

// choose returns the files that are worth reading, in the order of their names, with numbers by their value.
func choose(names []string) []string {
	reports, jobs := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		dir, base := path.Split(name)
		reports[dir] = reports[dir] || base == har.ZipName
		// GitHub and Azure Pipelines give each job's log whole, as 1_JOB.txt, and again by steps in the folder JOB.
		ordinal, job, ok := strings.Cut(strings.TrimSuffix(base, ".txt"), "_")
		if ok && strings.Trim(ordinal, "-0123456789") == "" {
			jobs[dir+job+"/"] = true
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		dir, base := path.Split(name)
		return !mayBeTrace(name) || jobs[dir] && strings.HasSuffix(base, ".txt") || reports[dir] && base == har.FindingsName
	})
	keys := make(map[string]string, len(names))
	for _, name := range names {
		// So that 2 comes before 10.
		keys[name] = number().ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return names
}

var number = lazy.Compile(`\d+`)

var traceExtensions = []string{
	"log", "txt", "text", "out", "err", "stdout", "stderr", "output",
	"har", "json", "jsonl", "ndjson", "jsonlog", "yaml", "yml", "dtrace", "gz", "tgz", "tar", "zip",
}

// mayBeTrace leaves out source code and documents, which can quote errors, and Terraform's own files.
func mayBeTrace(name string) bool {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	isRotated := strings.Trim(extension, "0123456789-_") == "" // or has no extension
	return !isHidden(name) && (isRotated || slices.Contains(traceExtensions, extension))
}

func isHidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > 1 && part[0] == '.' && part != ".." || part == "__MACOSX" || part == "node_modules" {
			return true
		}
	}
	return false
}
