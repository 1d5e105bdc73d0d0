package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/deletetrace/deletetrace/trace"
)

// headSize is how far into a file its format must show.
const headSize = 64 << 10

var (
	errEmpty       = errors.New("the file is empty; name a recording, a HAR, a test cassette, or the log that TF_LOG=DEBUG and TF_LOG_PATH=debug.log make Terraform write")
	errBinary      = errors.New("this is a binary file of an unknown kind; name a recording, a report zip, a HAR, a test cassette or a Terraform log, gzipped or not")
	errDamagedGzip = errors.New("this gzip file is cut or damaged; copy it again")
)

const gzipMagic = "\x1f\x8b"

// A scanFunc reads one text format.
type scanFunc func(io.Reader, func(*trace.Exchange)) (trace.Run, error)

func (in *input) recognise() (trace.Source, error) {
	r, head, err := peek(in)
	if err != nil {
		return nil, err
	}
	unpacked := &unpacker{packed: func() int64 { return in.done }}
	if bytes.HasPrefix(head, []byte(gzipMagic)) {
		if unpacked.r, err = gzip.NewReader(r); err != nil {
			return nil, errDamagedGzip
		}
		r = bufio.NewReaderSize(unpacked, headSize)
	}
	return &once{scan: func(each func(*trace.Exchange)) (trace.Run, error) {
		defer in.close()
		run, err := scanText(r, each)
		switch {
		case unpacked.damaged && err != nil:
			err = errDamagedGzip
		case unpacked.damaged:
			run.Gaps, run.Complete = true, false
			run.Notes = append(run.Notes, "The gzip file is cut or damaged, so its end may be missing.")
		}
		return run, err
	}}, nil
}

// peek returns the start of r, and a reader that still yields it.
func peek(r io.Reader) (*bufio.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(r, headSize)
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffered, head, err
}

func scanText(r io.Reader, each func(*trace.Exchange)) (trace.Run, error) {
	text, head, err := peek(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	switch {
	case err != nil:
		return trace.Run{}, err
	case len(head) < headSize && len(bytes.TrimSpace(head)) == 0:
		return trace.Run{}, errEmpty
	case bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0:
		return trace.Run{}, errBinary
	}
	scan, start := formatOf(head)
	if _, err := text.Discard(start); err != nil {
		return trace.Run{}, err
	}
	return scan(text, each)
}

