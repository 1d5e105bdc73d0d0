package report

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/deletetrace/deletetrace/internal/base/atomicfile"
	"github.com/deletetrace/deletetrace/internal/read/har"
	"github.com/deletetrace/deletetrace/internal/show/render"
)

type writeFunc func(*Report, io.Writer) error

// FreePath returns a name for a new report in the current folder.
func FreePath(now time.Time) string {
	stem := now.Format("deletetrace-report-20060102-150405")
	path := stem + ".zip"
	for n := 2; exists(path); n++ {
		path = fmt.Sprintf("%s-%d.zip", stem, n)
	}
	return path
}

// CheckPath says early what Save would say of a path that is taken or has an unknown ending.
func CheckPath(path string) error {
	if _, err := writerFor(path); err != nil {
		return err
	}
	if exists(path) {
		return errExists(path)
	}
	return nil
}

// Save writes the zip, or the one part that the path's ending names. It never replaces a file, and
// leaves none behind if it fails.
func (r *Report) Save(path string) error {
	write, err := writerFor(path)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := write(r, &content); err != nil {
		return err
	}

	// An empty file claims the name, and the whole one then takes its place in one step.
	claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return errExists(path)
	} else if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	info, err := claim.Stat()
	if err = errors.Join(err, claim.Close()); err == nil {
		err = atomicfile.Write(path, content.Bytes(), info.Mode())
	}
	if err != nil {
		os.Remove(path)
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func errExists(path string) error {
	return fmt.Errorf("%s already exists; remove it, or choose another name", path)
}

func writerFor(path string) (writeFunc, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".zip":
		return (*Report).writeZip, nil
	case ".md":
		return (*Report).WriteMarkdown, nil
	case ".html":
		return (*Report).writeHTML, nil
	case ".har":
		return (*Report).writeHAR, nil
	}
	return nil, fmt.Errorf("the report's name must end in .zip, .md, .html or .har, and %s does not", path)
}

func (r *Report) writeZip(w io.Writer) error {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 3) })
	for _, part := range []struct {
		name  string
		write writeFunc
	}{
		{har.MarkdownName, (*Report).WriteMarkdown},
		{"report.html", (*Report).writeHTML},
		{har.FindingsName, (*Report).writeFindings},
		{har.ZipName, (*Report).writeHAR},
	} {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: part.name, Method: zip.Deflate, Modified: time.Now().UTC()})
		if err == nil {
			err = part.write(r, member)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (r *Report) writeFindings(w io.Writer) error {
	return render.JSON(w, []render.Run{{Source: har.ZipName, Result: r.result}})
}

func (r *Report) writeHAR(w io.Writer) error {
	addresses := make([]string, len(r.result.Calls))
	for _, s := range r.result.Sequences {
		for _, step := range s.Steps {
			addresses[step.Exchange-1] = s.Address
		}
	}
	out := har.NewWriter(w, r.options.Version, r.run)
	for i, address := range addresses {
		out.Add(r.exchange(i+1), address)
	}
	return out.Close()
}
