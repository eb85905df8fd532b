package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Sync makes durable what has been written to files, and the names in
// directories. One that is gone needs nothing.
func Sync(names ...string) error {
	// The disk can serve many syncs with one write.
	var syncs errgroup.Group
	syncs.SetLimit(32)
	for _, name := range names {
		syncs.Go(func() error { return syncOne(name) })
	}
	return syncs.Wait()
}

func syncOne(name string) error {
	file, err := openFile(name, os.O_WRONLY) // Windows syncs only what is open for writing.
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, syscall.EISDIR):
		if dir, err := os.Open(name); err == nil {
			_ = dir.Sync() // Not every system can.
			dir.Close()
		}
		return nil
	case err != nil:
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
