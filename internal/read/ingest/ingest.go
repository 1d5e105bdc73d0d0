// Package ingest opens any file that deletetrace can read, and hands out the runs in it. The content decides
// the format.
package ingest

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

// Options say where standard input is, and who watches the reading.
type Options struct {
	// Stdin is read when the path is "-".
	Stdin io.Reader
	// Progress, if set, is told how many bytes of a file have been read. total is 0 for a pipe.
	// Calls come one at a time, from any goroutine.
	Progress func(done, total int64)
}

// ErrSkipped is what Scan returns for a part of a folder, an archive or a joined file that is no trace.
var ErrSkipped = errors.New("this part is of no kind that deletetrace reads")

// Runs yields each run in a file or folder, with the path within it of the file that holds the run, which is
// empty if there is no such path. At least one source is yielded whose error is not ErrSkipped.
//
// A source must be scanned before the next is asked for. A later Scan gives only what is new, which for
// anything but a live recording is nothing. Errors say what the file is and what to do, and neither name nor
// quote it.
func Runs(path string, options Options) iter.Seq2[string, trace.Source] {
	return func(yield func(string, trace.Source) bool) {
		w := &walker{yield: yield, Options: options}
		if path == "-" {
			w.file(place{}, &input{r: options.Stdin})
		} else {
			w.path(place{}, path)
		}
		if !w.found {
			w.fail(place{}, errNothingInside)
		}
	}
}

// path reads a file or a folder on disk.
func (w *walker) path(at place, path string) {
	file, err := os.Open(path)
	if err != nil {
		w.fail(at, withoutPath(err))
		return
	}
	defer file.Close()
	info, err := file.Stat()
	// JSON is decoded in small reads. Large ones go past the buffer.
	in := &input{r: bufio.NewReaderSize(file, headSize), file: file}
	switch {
	case err != nil:
		w.fail(at, withoutPath(err))
		return
	case info.IsDir():
		w.folder(at, path)
		return
	case info.Mode().IsRegular():
		in.size = info.Size()
	}
	if !in.isRecording() {
		w.file(at, in)
	} else if recording, err := store.Open(path); err != nil {
		w.fail(at, err)
	} else {
		w.found = true
		w.yieldSource(at, recording)
	}
}

// An input is the bytes of a file as they are stored.
type input struct {
	r io.Reader
	// file is nil for standard input. size is 0 unless it is a regular file.
	file       *os.File
	size, done int64
	// unpacked counts what they have been expanded to, in all layers.
	unpacked int64
	progress func(done, total int64)
}

// isRecording reports whether the input can be read in place, and followed as it grows.
func (in *input) isRecording() bool {
	if in.size == 0 {
		return false
	}
	head := make([]byte, 64)
	n, _ := in.file.ReadAt(head, 0)
	return store.Is(head[:n])
}

func (in *input) Read(p []byte) (int, error) {
	return in.count(in.r.Read(p))
}

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	return in.count(in.file.ReadAt(p, offset))
}

func (in *input) count(n int, err error) (int, error) {
	in.done += int64(n)
	if in.size > 0 {
		in.done = min(in.done, in.size) // A zip's start and index are read twice.
	}
	if in.progress != nil {
		in.progress(in.done, in.size)
	}
	return n, withoutPath(err)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// A once is a source that can be read a single time.
type once struct {
	scan func(each func(*trace.Exchange)) (trace.Run, error)
	run  trace.Run
	err  error
}

func (o *once) Scan(each func(*trace.Exchange)) (trace.Run, error) {
	if o.scan != nil {
		o.run, o.err = o.scan(each)
		o.scan = nil
	}
	return o.run, o.err
}
