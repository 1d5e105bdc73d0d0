package ingest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	if w.files += entries; w.files > maxFiles {
		w.fail(place{}, errManyFiles)
		w.stopped = true
	}
	return !w.stopped
}

func (w *walker) folder(at place, root string) {
	var names []string
	// An error is met again when the file is opened.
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
	var stored io.ReaderAt = at.in
	size := at.in.size
	if size == 0 || len(at.layers) > 0 {
		data, err := io.ReadAll(io.LimitReader(r, maxHeldZip+1))
		if len(data) > maxHeldZip {
			err = errHeldZipBig
		}
		if err != nil {
			w.fail(at, err)
			return
		}
		stored, size = bytes.NewReader(data), int64(len(data))
	}
	archive, err := zip.NewReader(stored, size)
	if err != nil {
		w.fail(at, errDamagedZip)
		return
	}
	if !w.count(len(archive.File)) {
		return
	}
	files := map[string]*zip.File{}
	var names []string
	for _, file := range archive.File {
		name := strings.ReplaceAll(file.Name, `\`, "/")
		if !strings.HasSuffix(name, "/") && !isHidden(name) && files[name] == nil {
			files[name], names = file, append(names, name)
		}
	}
	// A report's other parts quote its errors, and must not pass for runs, whatever damage has done to their names.
	if parts := slices.DeleteFunc([]string{har.ZipName, har.MarkdownName, har.FindingsName}, func(name string) bool { return files[name] == nil }); len(parts) > 1 {
		if names = parts[:1]; names[0] != har.ZipName {
			w.fail(at, errDamagedZip)
			return
		}
	}
	alone := len(names) == 1
	if !alone {
		names = choose(names)
	}
	for _, name := range names {
		inner := at
		if !alone && (len(names) > 1 || path.Base(name) != har.ZipName) {
			inner = at.member(name)
		}
		if opened, err := files[name].Open(); err != nil {
			w.fail(inner, errDamagedZip)
		} else if !w.stopped {
			// The zip's index was whole, so damage is no cut: any byte of what was read may be wrong.
			w.content(inner.unpack(opened, errDamagedZip, true))
			opened.Close()
		}
	}
}

func isTar(head []byte) bool {
	const magicAt = 257
	return len(head) > magicAt && head[99] == 0 && bytes.HasPrefix(head[magicAt:], []byte("ustar")) || len(head) >= 512 && bytes.HasPrefix(head[magicAt:], []byte("ustar\x0000"))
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

// choose returns the files that are worth reading, in the order of their names, with numbers by their value.
func choose(names []string) []string {
	reports, jobs := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		dir, base := path.Split(name)
		reports[dir] = reports[dir] || base == har.ZipName
		// GitHub and Azure Pipelines give each job's log whole, as 1_JOB.txt, and again by steps in the folder JOB.
		if number, job, ok := strings.Cut(strings.TrimSuffix(base, ".txt"), "_"); ok && strings.Trim(number, "-0123456789") == "" {
			jobs[dir+job+"/"] = true
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		dir, base := path.Split(name)
		return !mayBeTrace(name) || jobs[dir] && strings.HasSuffix(base, ".txt") || reports[dir] && base == har.FindingsName
	})
	keys := make(map[string]string, len(names))
	for _, name := range names {
		keys[name] = padNumbers(name)
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return names
}

// padNumbers makes a name sort so that 2 comes before 10.
func padNumbers(name string) string {
	var key strings.Builder
	for name != "" {
		rest := strings.TrimLeft(name, "0123456789")
		if rest == name {
			key.WriteByte(name[0])
			rest = name[1:]
		} else {
			fmt.Fprintf(&key, "%020s", name[:len(name)-len(rest)])
		}
		name = rest
	}
	return key.String()
}

// mayBeTrace leaves out source code and documents, which can quote errors, and Terraform's own files.
func mayBeTrace(name string) bool {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	return !isHidden(name) && (strings.Trim(extension, "0123456789-_") == "" || slices.Contains([]string{"log", "txt", "text", "out", "err", "stdout", "stderr", "output",
		"har", "json", "jsonl", "ndjson", "jsonlog", "yaml", "yml", "dtrace", "gz", "tgz", "tar", "zip"}, extension))
}

func isHidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > 1 && part[0] == '.' && part != ".." || part == "__MACOSX" || part == "node_modules" {
			return true
		}
	}
	return false
}
