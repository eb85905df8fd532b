// Package worktree keeps a space as a real folder, for any editor, and is that
// folder's [push.Tree].
//
// # Stored format, version 1
//
// ".lxworktree/worktree.json" is the [Settings]. ".lxworktree/files" is a set
// in the format of package draft, with a record for each file that the source
// has: its ID, its Origin there (under the name that the shell shows), the
// source's Stamp, and its Base, the bytes last pulled or pushed. OriginPath is
// where it was last seen on disk, with Size and Modified as they were when it
// held Base. Place is set for a move that has been noticed, which is only a guess
// unless Added is set too. Deleted says that the user has called the file deleted,
// so that nothing is guessed to be it. A new file has a record, with the id
// "new:PATH", only while it is added. ".lxworktree/pushes" holds the journal,
// history and discards of package push, and authors.go and doubt.go describe the rest.
package worktree

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"lx/internal/base/atomicfile"
	"lx/internal/edit/push"
)

// MetaDir is the directory that makes a folder a worktree.
const MetaDir = push.WorktreeDir

const formatVersion = 1

// Settings says what a worktree is a copy of.
type Settings struct {
	Version int `json:"version"`
	// Endpoint is only compared with the user's own choice: a folder cannot say where a token goes.
	Endpoint  string `json:"endpoint"`
	SpaceID   string `json:"space_id"`
	SpaceName string `json:"space_name"`
	// Root is the file id of the space's top directory.
	Root string `json:"root"`
	// Entries, unless empty, limits the copy to these entries and what is below them.
	Entries []string `json:"entries,omitempty"`
	// Images says that the pages' images are saved too, in [ImagesDir].
	Images    bool      `json:"images,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// Worktree is a folder that a space has been cloned into.
type Worktree struct {
	Dir string
	Settings
}

// ErrRust is the refusal to sync a worktree of the Rust lx.
var ErrRust = errors.New(`this worktree was made by the Rust lx, which kept no base versions, so a push could overwrite others' work.
To carry your edits over:
  1. lx git clone SPACE NEW_FOLDER    (SPACE is the space_id in .lxworktree/config.json)
  2. make your edits again there: here, the real 'git diff' and 'git log -p' show them, and T.md is T.mdx there
  3. lx git push, in NEW_FOLDER`)

// Find returns the worktree that holds dir, or "" if none does.
func Find(dir string) string {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if IsWorktree(dir) {
			return dir
		} else if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// IsWorktree reports whether dir is the top of a worktree, ours or the Rust lx's.
func IsWorktree(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, MetaDir))
	return err == nil && info.IsDir()
}

func (w *Worktree) meta(name string) string { return filepath.Join(w.Dir, MetaDir, name) }

// PushDir is the directory of the journal and history of pushes.
func (w *Worktree) PushDir() string { return w.meta("pushes") }

// Open reads the settings of the worktree at dir. The error may be [ErrRust].
func Open(dir string) (*Worktree, error) {
	w := &Worktree{Dir: dir}
	name := w.meta("worktree.json")
	data, err := atomicfile.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrRust
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(data, &w.Settings) != nil || w.Version != formatVersion {
		return nil, fmt.Errorf("%s is damaged, or was written by a later lx", name)
	}
	return w, nil
}

// Create makes an empty worktree at dir, which must be missing or empty. A pull fills it.
func Create(dir string, settings Settings) (*Worktree, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// What a killed clone left does not count.
	entries, err := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == unfinishedMeta })
	if len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s already exists, and is not an empty folder", dir)
	}
	settings.Version, settings.CreatedAt = formatVersion, time.Now().Truncate(time.Second)
	w := &Worktree{dir, settings}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err := w.writeMeta(); err != nil {
		return nil, errors.Join(err, atomicfile.RemoveAll(filepath.Join(dir, unfinishedMeta)))
	}
	return w, nil
}

const unfinishedMeta = atomicfile.TempPrefix + "lxworktree"

// writeMeta makes MetaDir appear whole, as one without settings would pass for the Rust lx's.
func (w *Worktree) writeMeta() error {
	meta := filepath.Join(w.Dir, unfinishedMeta)
	if err := cmp.Or(atomicfile.RemoveAll(meta), atomicfile.WriteJSON(filepath.Join(meta, "worktree.json"), w.Settings)); err != nil {
		return err
	}
	// The base copies are of no use to a git repository around the folder, or to a search of it.
	for _, name := range []string{".gitignore", ".ignore"} {
		if err := os.WriteFile(filepath.Join(meta, name), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	if err := register(w); err != nil {
		return err
	}
	return os.Rename(meta, w.meta(""))
}
