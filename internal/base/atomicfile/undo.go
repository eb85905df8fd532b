package atomicfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// # The undo file, version 1
//
// A file that no copy can stand in for, because it has other hard links or an
// owner that we cannot give, is overwritten in place. While that lasts, the undo
// file holds an [undo] as JSON. It is synced before the first byte is changed.
const undoVersion = 1

type undo struct {
	Version int `json:"version"`
	// Name is the file's name in the folder. It is bytes, as it need not be UTF-8.
	Name []byte `json:"name"`
	Old  []byte `json:"old"`
	New  []byte `json:"new"`
}

func (f Folder) overwrite(name string, old, data []byte, mode fs.FileMode) error {
	file, err := f.Root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := WriteJSON(f.Undo, undo{undoVersion, []byte(name), old, data}); err != nil {
		return err
	}
	if err := cmp.Or(Sync(filepath.Dir(f.Undo)), f.check(name, old)); err != nil {
		return cmp.Or(err, os.Remove(f.Undo))
	}
	if err := writeOver(file, data); err != nil {
		return cmp.Or(err, f.Recover())
	}
	if info, err := file.Stat(); err == nil && info.Mode().Perm() != mode {
		_ = file.Chmod(mode) // Only the owner may, and the content is what counts.
	}
	return os.Remove(f.Undo)
}

// writeOver cuts the file last, so that on a full disk the old bytes still have their room.
func writeOver(file *os.File, data []byte) error {
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	return cmp.Or(file.Truncate(int64(len(data))), file.Sync())
}

// Recover gives its old bytes back to a file that a crash left half overwritten,
// unless someone has edited it since. Call it before reading the folder.
func (f Folder) Recover() error {
	record, err := os.ReadFile(f.Undo)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var u undo
	if json.Unmarshal(record, &u) != nil || u.Version != undoVersion {
		return errors.New("the record of a half-written file is damaged, or was written by a later lx")
	}
	if now, err := f.Root.ReadFile(string(u.Name)); err == nil && u.isTorn(now) {
		file, err := f.Root.OpenFile(string(u.Name), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := cmp.Or(writeOver(file, u.Old), file.Close()); err != nil {
			return err
		}
	}
	return os.Remove(f.Undo)
}

// isTorn reports whether now is a mix of the two versions. A power cut can keep
// any of the disk's blocks, and show zeros in those that the file had just gained.
func (u undo) isTorn(now []byte) bool {
	if bytes.Equal(now, u.New) || len(now) < min(len(u.Old), len(u.New)) || len(now) > max(len(u.Old), len(u.New)) {
		return false
	}
	for i, b := range now {
		isOld := i < len(u.Old) && b == u.Old[i] || i >= len(u.Old) && b == 0
		if !isOld && (i >= len(u.New) || b != u.New[i]) {
			return false
		}
	}
	return true
}
