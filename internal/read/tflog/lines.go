package tflog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/internal/read/logline"
)

var errLongLine = otherText(fmt.Sprintf("this text has a line of over %d MiB, which no Terraform log has; if it is one, remove that line", maxLine>>20))

// lines yields a text's lines, and rejoins those that a console broke at its width.
type lines struct {
	r     *bufio.Reader
	width int
	long  []byte
	probe []byte
}

func newLines(text io.Reader) *lines {
	r := bufio.NewReaderSize(text, 1<<20)
	return &lines{r: r, width: -1}
}

// next returns a line that is valid, and may be overwritten, until the next call.
func (l *lines) next() ([]byte, error) {
	if l.width < 0 {
		head, err := l.r.Peek(256 << 10)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		l.width = wrapWidth(head)
	}
	l.long = l.long[:0]
	for prefix := ""; ; {
		piece, err := l.r.ReadSlice('\n')
		full := l.width > 0 && l.fills(piece)
		switch {
		case err == nil && len(l.long) == 0 && !full:
			return piece, nil
		case len(l.long)+len(piece) > maxLine:
			return nil, errLongLine
		}
		if full && len(l.long) == 0 {
			prefix, l.long = l.prefixOf(piece), append(l.long, piece...)
		} else {
			l.long = append(l.long, logline.CutShape(piece, prefix)...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil && full && !l.atLineStart():
			l.long = bytes.TrimRight(l.long, "\r\n")
		case err == nil, errors.Is(err, io.EOF) && len(l.long) > 0:
			return l.long, nil
		default:
			return nil, err
		}
	}
}

// skip offers the buffered text to take, and drops as many bytes as that took.
func (l *lines) skip(take func(text []byte) int) {
	if l.width == 0 {
		ahead, _ := l.r.Peek(l.r.Buffered())
		_, _ = l.r.Discard(take(ahead)) // they are there
	}
}

// fills reports whether a line is as wide as the console. A wider one shows that there was none.
func (l *lines) fills(line []byte) bool {
	n := lineWidth(line)
	if n > l.width {
		l.width = 0
	}
	return n == l.width
}

// prefixOf returns the shape of a line's CI prefix, which its fragments repeat.
func (l *lines) prefixOf(line []byte) string {
	line = bytes.TrimRight(line, " \t\r\n")
	l.probe = append(l.probe[:0], line...)
	return logline.ShapeOf(line[:len(line)-len(logline.Clean(l.probe).Text)])
}

func lineWidth(line []byte) int { return utf8.RuneCount(bytes.TrimRight(line, "\r\n")) }

// wrapWidth returns the width of the console that the text went through, or 0. Such a text has many
// lines of one length and none longer. They end in different ways, and a fragment follows most.
func wrapWidth(head []byte) int {
	const narrowest, widest = 72, 512
	var width, full, broken int
	var previous []byte
	endings := map[string]bool{}
	for line := range bytes.Lines(head) {
		n := lineWidth(line)
		if n > widest {
			return 0
		}
		if n > width {
			width, full, broken = n, 0, 0
			clear(endings)
		}
		if width >= narrowest && lineWidth(previous) == width {
			full++
			if !startsLine(bytes.Clone(line)) {
				broken++
				endings[logline.ShapeOf(previous[len(previous)-8:])] = true
			}
		}
		previous = line
	}
	if len(endings) < 3 || 2*broken < full {
		return 0
	}
	return width
}

// atLineStart reports whether a new line follows, because the last one filled the width by chance.
func (l *lines) atLineStart() bool {
	ahead, _ := l.r.Peek(l.width)
	ahead, _, _ = bytes.Cut(ahead, []byte("\n"))
	l.probe = append(l.probe[:0], ahead...)
	return startsLine(l.probe)
}

func startsLine(raw []byte) bool {
	text := logline.Clean(raw).Text
	_, _, logged := logline.Entry(text)
	return logged || len(text) == 0 || isJSONEntry(text) || entryOffset(text) > 0 || hasPrefix(text, "  ") && continuesFields(text)
}

// entryOffset finds a log entry behind a prefix of a kind that logline does not know, or returns 0.
func entryOffset(text []byte) int {
	const longestPrefix, longestStamp = 240, 40
	head := text[:min(len(text), longestPrefix)]
	if at := bytes.Index(head, []byte(`{"@`)); at > 0 && isJSONEntry(text[at:]) {
		return at
	}
	for from := 0; ; {
		n := bytes.IndexByte(head[from:], '[')
		if n < 0 {
			return 0
		}
		from += n + 1
		if logline.LevelLen(text[from-1:]) == 0 {
			continue
		}
		for at := max(1, from-longestStamp); at < from; at++ {
			if _, _, logged := logline.Entry(text[at:]); logged {
				return at
			}
		}
	}
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func cutPrefix(text []byte, prefix string) ([]byte, bool) {
	if hasPrefix(text, prefix) {
		return text[len(prefix):], true
	}
	return text, false
}
