package worktree

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/vfs"
)

// Listed is a worktree as 'lx worktree list' shows it.
//
// The list, version 1, is the directory "worktrees-1" of the user's state, with
// one of these as JSON for each worktree. The Rust lx's list is only read.
type Listed struct {
	Path      string `json:"path"`
	SpaceID   string `json:"space_id"`
	SpaceName string `json:"space_name"`
	CreatedAt string `json:"created_at"`
}

const registryDir = "worktrees-1"

func register(w *Worktree) error {
	name, err := home.State(registryDir, home.Key(w.Dir))
	if err != nil {
		return err
	}
	created, _ := w.CreatedAt.MarshalText()
	return atomicfile.WriteJSON(name, Listed{w.Dir, w.SpaceID, w.SpaceName, string(created)})
}

// List returns the worktrees that were made on this machine and still exist, sorted by path.
func List() ([]Listed, error) {
	dir, err := home.State(registryDir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !vfs.IsMissing(err) {
		return nil, err
	}
	all := []Listed{}
	for _, entry := range entries {
		var listed Listed
		if data, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil && json.Unmarshal(data, &listed) == nil {
			all = append(all, listed)
		}
	}
	all = slices.DeleteFunc(append(all, listedByRust()...), func(l Listed) bool { return !IsWorktree(l.Path) })
	slices.SortStableFunc(all, func(a, b Listed) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(all, func(a, b Listed) bool { return a.Path == b.Path }), nil
}

func listedByRust() []Listed {
	var list struct{ Worktrees []Listed }
	if dir, err := os.UserHomeDir(); err == nil {
		data, _ := os.ReadFile(filepath.Join(dir, ".lexiang", "worktrees.json"))
		_ = json.Unmarshal(data, &list) // Most users have none.
	}
	return list.Worktrees
}

// Remove deletes the worktree at dir, with everything in it.
func Remove(dir string) error {
	if !IsWorktree(dir) {
		return fmt.Errorf("%s is not a worktree", dir)
	}
	name, err := home.State(registryDir, home.Key(dir))
	if err != nil {
		return err
	}
	return errors.Join(atomicfile.RemoveAll(dir), atomicfile.RemoveAll(name))
}
