package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/deletetrace/deletetrace/internal/read/logline"
	"github.com/deletetrace/deletetrace/internal/read/tflog"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
	// maxLayers bounds how deeply archives and gzip nest.
	maxLayers = 6
	anyFile   = "name the output or the error of a destroy, a recording, a report zip, a HAR, a test cassette, or the log that TF_LOG=DEBUG and TF_LOG_PATH=debug.log make Terraform write"
)

var (
	errEmpty         = errors.New("the file is empty; " + anyFile)
	errBinary        = errors.New("this is a binary file of an unknown kind; " + anyFile)
	errNothingInside = errors.New("this folder or archive holds no file that deletetrace reads; " + anyFile)
	errDamagedGzip   = errors.New("this gzip file is cut or damaged; copy it again")
	errTooDeep       = fmt.Errorf("this file is packed more than %d times over; unpack it and name the result", maxLayers)
)

// A walker opens the layers of an input, and hands out the runs that it comes to.
type walker struct {
	yield func(string, trace.Source) bool
	Options
	// found is set once something other than ErrSkipped was handed out, and stopped when no more is wanted.
	found, stopped bool
	files          int
}

// A place says where within the input some bytes are.
type place struct {
	name string
	in   *input
	// layers are what unpacked them, outermost first.
	layers []*unpacker
	depth  int
	// optional is set if they are one part among others, and need not be a trace.
	optional bool
}

func (w *walker) yieldSource(at place, source trace.Source) {
	w.stopped = w.stopped || !w.yield(at.name, source)
}

// run hands out a run, and reports whether it could be read.
func (w *walker) run(at place, scan scanFunc) bool {
	source := &once{scan: func(each func(*trace.Exchange)) (trace.Run, error) {
		run, err := at.withDamage(scan(each))
		if at.optional && (errors.Is(err, errEmpty) || errors.Is(err, errBinary) || errors.Is(err, tflog.ErrOtherText)) {
			return run, ErrSkipped
		}
		w.found = true
		return run, err
	}}
	w.yieldSource(at, source)
	if w.stopped {
		return false
	}
	_, err := source.Scan(func(*trace.Exchange) {})
	w.stopped = errors.Is(err, errBomb)
	return err == nil
}

func (w *walker) fail(at place, err error) {
	w.run(at, func(func(*trace.Exchange)) (trace.Run, error) { return trace.Run{}, err })
}

// withDamage adds what the layers have noticed to a run that was read through them.
func (at place) withDamage(run trace.Run, err error) (trace.Run, error) {
	for _, layer := range at.layers {
		switch {
		case !layer.damaged:
		case err != nil || layer.isFatal:
			return trace.Run{}, layer.err
		default:
			run.Gaps, run.Complete = true, false
			run.Notes = append(run.Notes, "The packed file is cut or damaged, so part of it may be missing.")
			return run, nil
		}
	}
	return run, err
}

func (w *walker) file(at place, in *input) {
	in.progress, at.in = w.Progress, in
	w.content(at, in)
}

// content reads bytes of any kind.
func (w *walker) content(at place, r io.Reader) {
	text := &lookahead{r: r}
	head, err := text.peek()
	at.depth++
	switch {
	case err != nil:
		w.fail(at, err)
	case at.depth > maxLayers+1:
		w.fail(at, errTooDeep)
	case bytes.HasPrefix(head, []byte(zipMagic)):
		w.zip(at, text)
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		if unzip, err := gzip.NewReader(text); err != nil {
			w.fail(at, errDamagedGzip)
		} else {
			w.content(at.unpack(unzip, errDamagedGzip, false))
		}
	case isTar(head):
		w.tar(at, text)
	case store.Is(head):
		w.run(at, func(each func(*trace.Exchange)) (trace.Run, error) {
			recording, err := store.Read(text)
			if err != nil {
				return trace.Run{}, err
			}
			return recording.Scan(each)
		})
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		w.text(at, &lookahead{r: transform.NewReader(text, unicode.BOMOverride(transform.Nop))})
	default:
		w.text(at, text)
	}
}

// text reads each of the documents that a text is made of. A log or console output takes all that is left.
func (w *walker) text(at place, text *lookahead) {
	// Elsewhere a lone carriage return is part of a body. An error is met again below.
	if head, _ := text.peek(); bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		text = &lookahead{r: logline.EndAtCR(text)}
	}
	for !w.stopped {
		head, err := text.peek()
		if rest, ok := bytes.CutPrefix(head, []byte("\ufeff")); ok {
			head, text.pending = rest, rest
		}
		switch {
		case err != nil:
			w.fail(at, err)
			return
		case len(head) < headSize/2 && len(bytes.TrimSpace(head)) == 0:
			if !at.optional {
				w.fail(at, errEmpty)
			}
			return
		case isBinary(head):
			w.fail(at, errBinary)
			return
		}
		scan, start := formatOf(head)
		if scan == nil {
			w.log(at, text)
			return
		}
		text.pending = head[start:]
		if above := head[:start]; len(bytes.TrimSpace(above)) > 0 {
			aside := at
			aside.optional = true
			w.log(aside, bytes.NewReader(above))
		}
		if !w.document(at, text, scan) {
			return
		}
		at.optional = true
	}
}

// document hands out the run of a HAR or a cassette, and reports whether it could be read.
func (w *walker) document(at place, text *lookahead, scan documentFunc) bool {
	return w.run(at, func(each func(*trace.Exchange)) (trace.Run, error) {
		run, rest, err := scan(text, unzipBodies(each))
		if err != nil {
			return run, err
		}
		// Reading on reaches a packed file's checksum, if nothing else follows.
		if rest == nil {
			_, err = io.Copy(io.Discard, text) // after damage, nothing tells where the next document starts
			return run, err
		}
		text.pending = slices.Concat(rest, text.pending)
		return run, text.skipSpace()
	})
}

func (w *walker) log(at place, text io.Reader) {
	scanner := tflog.NewScanner(text)
	for w.run(at, scanner.Scan) && scanner.More() {
		continue
	}
}

// isBinary looks for bytes that no terminal's output holds. It reads only the very start, because
// further on a log can quote a binary body.
func isBinary(head []byte) bool {
	found := 0
	for _, b := range head[:min(len(head), 256)] {
		if b < '\a' || '\x10' <= b && b <= '\x19' {
			found++
		}
	}
	return found > 1
}

// headSize is how far into a text its format must show.
const headSize = 64 << 10

// A lookahead is a reader whose next bytes can be looked at, and put back.
type lookahead struct {
	r       io.Reader
	pending []byte
}

func (l *lookahead) Read(p []byte) (int, error) {
	if len(l.pending) == 0 {
		return l.r.Read(p)
	}
	n := copy(p, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

// peek returns at least headSize bytes, unless the text ends first.
func (l *lookahead) peek() ([]byte, error) {
	if len(l.pending) >= headSize {
		return l.pending, nil
	}
	head := bytes.NewBuffer(l.pending)
	_, err := head.ReadFrom(io.LimitReader(l.r, int64(headSize-len(l.pending))))
	l.pending = head.Bytes()
	return l.pending, err
}

// skipSpace reads on to the next thing that is not space.
func (l *lookahead) skipSpace() error {
	for {
		head, err := l.peek()
		if err != nil || len(head) == 0 || len(bytes.TrimSpace(head)) > 0 {
			return err
		}
		l.pending = head[:0]
	}
}
