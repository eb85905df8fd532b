package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/spf13/afero"

	"lx/shell"
	"lx/vfs"
)

// A stored session, in format 1, is three parts:
//
//	lx session 1
//	{"state":BASE64,"files":[{"path":BASE64,"dir":true,"mode":493,"seconds":N,"nanos":N,"size":N},...]}
//	the bytes of each file, in that order, with nothing between
//
// The state is what shell.Shell.Save returns. A directory comes before what it
// holds. Paths are in base64 because they need not be UTF-8.
const (
	snapshotMagic  = "lx session "
	snapshotHeader = snapshotMagic + "1"
)

var newline = []byte{'\n'}

type snapshot struct {
	State []byte      `json:"state"`
	Files []savedFile `json:"files"`
	// room is how many more bytes may be read.
	room int64
}

type savedFile struct {
	Path    []byte      `json:"path"`
	Dir     bool        `json:"dir,omitempty"`
	Mode    fs.FileMode `json:"mode"`
	Seconds int64       `json:"seconds"`
	Nanos   int         `json:"nanos"`
	Size    int         `json:"size,omitempty"`
	data    []byte
}

// takeSnapshot reads all that sh holds in memory, unless its files have more bytes than limit.
func takeSnapshot(ctx context.Context, sh *shell.Shell, limit int64) (*snapshot, error) {
	s, files := &snapshot{State: []byte(sh.Save()), room: limit}, sh.Files(ctx)
	if err := errors.Join(s.add(files, "/tmp"), s.add(files, "/home/user")); err != nil || s.room >= 0 {
		return s, err
	}
	return nil, fmt.Errorf("/tmp and /home/user hold more than %s", vfs.FormatBytes(limit))
}

func (s *snapshot) add(files *vfs.View, name string) error {
	info, err := files.Stat(name)
	if err != nil {
		return err
	}
	modified := info.ModTime()
	file := savedFile{Path: []byte(name), Dir: info.IsDir(), Mode: info.Mode() &^ fs.ModeType, Seconds: modified.Unix(), Nanos: modified.Nanosecond()}
	if err := files.Chmod(name, 0o700); err != nil {
		return err
	}
	defer files.Chmod(name, file.Mode) //nolint:errcheck // It has just worked. The script may have made the file unreadable.
	if !file.Dir {
		if s.room -= info.Size(); s.room < 0 {
			return nil
		}
		file.data, err = vfs.ReadFile(files, name)
		file.Size = len(file.data)
		s.Files = append(s.Files, file)
		return err
	}
	s.Files = append(s.Files, file)
	children, err := files.ReadDir(name)
	for _, child := range children {
		err = errors.Join(err, s.add(files, vfs.Child(name, child.Name())))
	}
	return err
}

// restore gives a new shell what a snapshot has. If part of that no longer applies, such as a directory that has gone, note says so.
func (s *snapshot) restore(ctx context.Context, sh *shell.Shell) (note string, err error) {
	if err := s.writeFiles(sh.Files(ctx)); err != nil {
		return "", fmt.Errorf("restoring the session's files: %w", err)
	}
	if err := sh.Restore(ctx, string(s.State)); err != nil && ctx.Err() == nil {
		note = fmt.Sprintf("lx: note: %v; the script starts in %s\n", err, sh.Dir())
	}
	return note, ctx.Err()
}

func (s *snapshot) writeFiles(files *vfs.View) (err error) {
	for _, file := range s.Files {
		if file.Dir {
			err = files.MkdirAll(string(file.Path), 0o700)
		} else {
			err = afero.WriteFile(files, string(file.Path), file.data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	// Children go first, since their directory's mode may shut us out.
	for _, file := range slices.Backward(s.Files) {
		name, modified := string(file.Path), time.Unix(file.Seconds, int64(file.Nanos))
		err = errors.Join(err, files.Chtimes(name, modified, modified), files.Chmod(name, file.Mode))
	}
	return err
}

func (s *snapshot) encode() []byte {
	index, _ := json.Marshal(s) // It holds only numbers and bytes.
	parts := [][]byte{[]byte(snapshotHeader), newline, index, newline}
	for _, file := range s.Files {
		parts = append(parts, file.data)
	}
	return bytes.Join(parts, nil)
}

var errDamaged = errors.New("is damaged")

func decodeSnapshot(data []byte) (*snapshot, error) {
	header, rest, whole := bytes.Cut(data, newline)
	if whole && string(header) != snapshotHeader && bytes.HasPrefix(header, []byte(snapshotMagic)) {
		return nil, errors.New("was saved by a newer lx")
	}
	index, rest, whole := bytes.Cut(rest, newline)
	var s snapshot
	if string(header) != snapshotHeader || !whole || json.Unmarshal(index, &s) != nil || len(s.State) == 0 {
		return nil, errDamaged
	}
	for i, file := range s.Files {
		if file.Size < 0 || file.Size > len(rest) {
			return nil, errDamaged
		}
		s.Files[i].data, rest = rest[:file.Size], rest[file.Size:]
	}
	if len(rest) > 0 {
		return nil, errDamaged
	}
	return &s, nil
}
