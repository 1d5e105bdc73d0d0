package ingest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/internal/read/har"
)

const (
	// maxHeldZip bounds a zip that comes through a pipe or from another archive. Its index is at its end, so it
	// is held in memory.
	maxHeldZip = 256 << 20
	// maxFiles bounds the entries of all folders and archives together.
	maxFiles = 100_000
)

var (
	errDamagedZip = errors.New("this zip is cut, damaged or encrypted; download it again, or unpack it and name the trace inside")
	errDamagedTar = errors.New("this tar file is cut or damaged; copy it again")
	errHeldZipBig = fmt.Errorf("a zip in a pipe or in another archive is limited to %d MiB; save it and name the file", maxHeldZip>>20)
	errManyFiles  = fmt.Errorf("this folder or archive has more than the limit of %d entries; name the files that matter", maxFiles)
)

// member returns the place of a file in a folder or an archive.
func (at place) member(name string) place {
	at.name, at.optional = path.Join(at.name, name), true
	return at
}

// count notes more entries, and reports whether the walk may go on.
func (w *walker) count(entries int) bool {
	w.files += entries
	if w.files > maxFiles {
		w.fail(place{}, errManyFiles)
		w.stopped = true
	}
	return !w.stopped
}

func (w *walker) folder(at place, root string) {
	var names []string
	// The function reports each error, and returns none.
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case !w.count(1):
			return fs.SkipAll
		case err != nil:
			w.fail(at.member(name), withoutPath(err))
		case entry.IsDir() && name != "." && isHidden(name):
			return fs.SkipDir
		case !entry.IsDir():
			// A link to a file counts. A device or a pipe could block for ever.
			if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
				names = append(names, name)
			}
		}
		return nil
	})
	for _, name := range choose(names) {
		if !w.stopped {
			w.path(at.member(name), filepath.Join(root, name))
		}
	}
}

// zip reads a report, a CI system's logs, or the one trace that someone has attached to an issue.
func (w *walker) zip(at place, r io.Reader) {
	archive, err := openZip(at, r)
	if err != nil {
		w.fail(at, err)
		return
	}
	if !w.count(len(archive.File)) {
		return
	}
	files := map[string]*zip.File{}
	for _, file := range archive.File {
		name := strings.ReplaceAll(file.Name, `\`, "/")
		if !strings.HasSuffix(name, "/") && !isHidden(name) && files[name] == nil {
			files[name] = file
		}
	}
	// A report's other parts quote its errors, and must not pass for runs, whatever damage has done to their names.
	traffic, markdown, findings := files[har.ZipName], files[har.MarkdownName], files[har.FindingsName]
	names := slices.Sorted(maps.Keys(files))
	switch {
	case traffic != nil && (markdown != nil || findings != nil):
		names = []string{har.ZipName}
	case markdown != nil && findings != nil:
		w.fail(at, errDamagedZip)
		return
	}
	if len(names) == 1 {
		w.zipMember(at, files[names[0]])
		return
	}
	names = choose(names)
	for _, name := range names {
		if len(names) == 1 && path.Base(name) == har.ZipName {
			w.zipMember(at, files[name]) // a report that was zipped again, in a folder
		} else {
			w.zipMember(at.member(name), files[name])
		}
	}
}

func openZip(at place, r io.Reader) (*zip.Reader, error) {
	var stored io.ReaderAt = at.in
	size := at.in.size
	if size == 0 || len(at.layers) > 0 {
		data, err := io.ReadAll(io.LimitReader(r, maxHeldZip+1))
		if len(data) > maxHeldZip {
			return nil, errHeldZipBig
		} else if err != nil {
			return nil, err
		}
		stored, size = bytes.NewReader(data), int64(len(data))
	}
	archive, err := zip.NewReader(stored, size)
	if err != nil {
		return nil, errDamagedZip
	}
	return archive, nil
}

func (w *walker) zipMember(at place, file *zip.File) {
	if w.stopped {
		return
	}
	opened, err := file.Open()
	if err != nil {
		w.fail(at, errDamagedZip)
		return
	}
	defer opened.Close()
	// The zip's index was whole, so damage is no cut: any byte of what was read may be wrong.
	w.content(at.unpack(opened, errDamagedZip, true))
}

// isTar knows the marks of POSIX and of GNU.
func isTar(head []byte) bool {
	const magicAt = 257
	magic := head[min(len(head), magicAt):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}

func (w *walker) tar(at place, r io.Reader) {
	for archive := tar.NewReader(r); w.count(1); {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return
		case errors.Is(err, errBomb):
			w.fail(at, err)
			return
		case err != nil:
			w.fail(at, errDamagedTar)
			return
		}
		if name := path.Clean(header.Name); header.Typeflag == tar.TypeReg && mayBeTrace(name) {
			w.content(at.member(name).unpack(archive, errDamagedTar, false))
		}
	}
}
