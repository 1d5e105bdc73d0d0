package recorder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/store"
)

// createRecording creates the file at path. Without a path it picks a free name in the current
// folder, or in the temporary one if that cannot be written to.
func createRecording(path string, options store.Options) (string, *store.Writer, error) {
	if path != "" {
		w, err := store.Create(path, options)
		return path, w, err
	}
	path, w, err := createIn(".", options)
	if err != nil {
		if path, w, err := createIn(os.TempDir(), options); err == nil {
			return path, w, nil
		}
	}
	return path, w, err
}

func createIn(dir string, options store.Options) (string, *store.Writer, error) {
	stem := filepath.Join(dir, time.Now().Format("deletetrace-20060102-150405"))
	path := stem + ".dtrace"
	for n := 2; ; n++ {
		if w, err := store.Create(path, options); !errors.Is(err, fs.ErrExist) {
			return path, w, err
		}
		path = fmt.Sprintf("%s-%d.dtrace", stem, n)
	}
}

// A heldFile keeps a recording's bytes within reach, whatever happens to its name.
type heldFile struct {
	path string
	file *os.File // nil if it could not be opened
}

func hold(path string) heldFile {
	file, _ := os.Open(path)
	return heldFile{path, file}
}

// release returns where the finished recording is. If its name now leads elsewhere, it is saved again:
// under that name if it is free, and otherwise under a new one.
func (h heldFile) release() (path string, savedAgain bool, err error) {
	if h.file == nil {
		return h.path, false, nil
	}
	defer h.file.Close()
	ours, _ := h.file.Stat()
	if named, _ := os.Stat(h.path); os.SameFile(ours, named) {
		return h.path, false, nil
	}
	pattern := strings.TrimSuffix(filepath.Base(h.path), ".dtrace") + "-*.dtrace"
	again, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	for _, dir := range []string{filepath.Dir(h.path), os.TempDir()} {
		if err != nil {
			again, err = os.CreateTemp(dir, pattern)
		}
	}
	if err != nil {
		return "", false, err
	}
	_, err = io.Copy(again, h.file)
	if err := errors.Join(err, again.Close()); err != nil {
		return "", false, errors.Join(err, os.Remove(again.Name()))
	}
	return again.Name(), true, nil
}
