package store

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// A disk stores records, all of one call or none.
type disk interface {
	put(records []record) error
	close() error
}

// A database is the bbolt file. It stays open and locked for the whole run.
type database struct {
	db   *bolt.DB
	file *os.File
	// broken is set once bbolt has panicked, after which it cannot be used or closed.
	broken error
}

func createDatabase(path string) (*database, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{
		PageSize: pageSize, Timeout: 5 * time.Second, NoStatistics: true,
		OpenFile: func(string, int, os.FileMode) (*os.File, error) { return file, nil },
	})
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	db.AllocSize = 0 // Grow by what is needed, not by 16 MB.
	return &database{db: db, file: file}, nil
}

func (d *database) put(records []record) (err error) {
	if d.broken != nil {
		return d.broken
	}
	// bbolt reads through a memory map, so a file that someone truncates would otherwise end the process,
	// and the destroy with it.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			d.broken = fmt.Errorf("%s was changed by another program, or its disk failed", d.file.Name())
			err = d.broken
		}
	}()
	return d.db.Update(func(tx *bolt.Tx) error {
		for _, r := range records {
			bucket, err := tx.CreateBucketIfNotExists(r.key().bucket())
			if err != nil {
				return err
			}
			bucket.FillPercent = 1 // Keys only rise.
			if err := bucket.Put(r.key().name(), r.bytes); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *database) close() error {
	if d.broken != nil {
		return d.file.Close()
	}
	return d.db.Close()
}
