package ingest

import (
	"bytes"
	"io"

	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/internal/read/cassette"
	"github.com/deletetrace/deletetrace/internal/read/har"
	"github.com/deletetrace/deletetrace/trace"
)

// A scanFunc reads one run.
type scanFunc func(each func(*trace.Exchange)) (trace.Run, error)

// A documentFunc reads the document that a text starts with. Unless that is damaged, rest holds what it has
// read beyond it, and is not nil.
type documentFunc func(text io.Reader, each func(*trace.Exchange)) (run trace.Run, rest []byte, err error)

// A format is a kind of text, known by how its document starts. Prose or a Markdown fence can come
// first, so the start may be on any line.
type format struct {
	// hint is a part of every start. It spares most files the pattern's compilation and search.
	hint  string
	start lazy.Regexp
	scan  documentFunc
}

// otherMembers matches the small members that can precede the one which names a JSON format.
const otherMembers = `(?:"\w+"\s*:\s*(?:"[^"]*"|[\w.]+|\{[^{}]*\})\s*,\s*)*`

var formats = [...]format{
	{`"log"`, atLineStart(`\{\s*` + otherMembers + `"log"\s*:\s*\{\s*"(?:version|creator|browser|pages|entries|comment|_\w+)"`), har.Scan},
	{`"Entries"`, atLineStart(`\{\s*` + otherMembers + `"Entries"\s*:\s*\[\s*(?:\]|\{\s*"(?:Request|Response|StatusCode))`), cassette.ScanJSON},
	{`interactions"`, atLineStart(`\{\s*` + otherMembers + `"(?:http_)?interactions"\s*:\s*\[`), cassette.ScanJSON},
	{`interactions:`, atLineStart(`(?:http_)?interactions:[ \t]*(?:\[\])?\r?$`), cassette.ScanYAML},
}

func atLineStart(pattern string) lazy.Regexp {
	return lazy.Compile(`(?m)^(?:\x{feff})?([ \t]*` + pattern + `)`)
}

// formatOf returns the reader for a text, and the offset at which it should begin, or nil. The first start
// wins, since a later one is in some request's body.
func formatOf(head []byte) (scan documentFunc, start int) {
	head = head[:min(len(head), headSize)]
	for _, f := range formats {
		if !bytes.Contains(head, []byte(f.hint)) {
			continue
		}
		if at := f.start().FindSubmatchIndex(head); at != nil && (scan == nil || at[2] < start) {
			scan, start = f.scan, at[2]
		}
	}
	return scan, start
}
