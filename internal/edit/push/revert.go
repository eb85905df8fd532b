package push

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/afero"

	"lx/kb"
	"lx/kb/merge"
	"lx/kb/publish"
	"lx/vfs"
)

var errChangedSince = &merge.Conflict{Reason: "it has been changed since that push"}

// Revert makes the inverse of a push's items as changes to the tree, and keeps
// what has been changed since. With dry it only says what it would do.
func (r *Repo) Revert(items []Item, dry bool) (outcomes []Outcome, err error) {
	earlier, err := r.Tree.Changes()
	if err != nil {
		return nil, err
	}
	v := &reverter{tree: r.Tree, files: r.Tree.Files(), dry: dry, recreated: map[string]string{}, others: map[string]Change{}}
	for _, c := range earlier {
		if !r.Host && !c.Authors.Only(r.author()) {
			v.others[c.Path] = c
		}
	}
	// An item whose name is taken waits for the rest, one of which may free it. So does a
	// page with children: if it links to a new page, a push has finished it after them.
	pending := slices.Clone(items)
	for _, last := range []bool{false, true} {
		var waiting, parents []Item
		for _, item := range slices.Backward(pending) {
			outcome := v.undo(item.Loaded())
			switch {
			case errors.Is(outcome.Err, vfs.ErrUnavailable):
				return outcomes, outcome.Err
			case item.Action == Create && !last && (errors.Is(outcome.Err, vfs.ErrHasChildren) || errors.Is(outcome.Err, syscall.ENOTEMPTY)):
				parents = append(parents, item)
			case errors.Is(outcome.Err, fs.ErrExist) && !last:
				v.renameAside(item, outcome.OldPath)
				waiting = append(waiting, item)
			case item.Action != publish.FreeName || outcome.Err != nil:
				if outcome.Err == nil { // No file keeps the name that it stepped aside to.
					outcome.Path = strings.Replace(outcome.Path, asidePrefix, "", 1)
					outcome.OldPath = strings.Replace(outcome.OldPath, asidePrefix, "", 1)
				}
				outcomes = append(outcomes, outcome)
			default: // The file is back from where the push had put it aside.
				for i := range outcomes {
					if outcomes[i].Path == outcome.OldPath {
						outcomes[i].Path = outcome.Path
					}
				}
			}
		}
		slices.Reverse(waiting)
		slices.SortStableFunc(parents, func(a, b Item) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
		pending = append(parents, waiting...)
	}
	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return cmp.Compare(a.Path, b.Path) })
	if len(v.recreated) == 0 || dry {
		return outcomes, nil
	}
	changes, err := r.Tree.Changes()
	if err != nil {
		return outcomes, err
	}
	known, made := map[string]bool{}, map[string]bool{}
	for _, name := range v.recreated {
		for ; name != "/"; name = path.Dir(name) {
			made[name] = true
		}
	}
	for _, c := range earlier {
		known[c.ID] = true
	}
	return outcomes, r.Tree.Mark(slices.DeleteFunc(changes, func(c Change) bool { return !c.IsNew() && !c.Guessed || known[c.ID] || !made[c.Path] }), true)
}

type reverter struct {
	tree  Tree
	files afero.Fs
	dry   bool
	// recreated has the paths of the deleted files that have been made again, by their old ids.
	recreated map[string]string
	// others has the changes that other authors have had a hand in, by path.
	others map[string]Change
}

func (v *reverter) undo(item Item) Outcome {
	outcome := Outcome{Action: item.Action, Path: item.Path, Dir: item.Dir}
	name, err := v.locate(item.ID, item.Scope)
	if err == nil {
		outcome.Path = name
	}
	other, isOthers := v.others[outcome.Path]
	madeAgain := item.Dir && item.Action == Delete && other.IsNew() // Such a directory is only used.
	switch {
	case isOthers && !madeAgain:
		outcome.Err = &Held{other}
	case item.Action == Delete && (err == nil || vfs.IsMissing(err)):
		outcome.Action = Create
		outcome.Path, outcome.Err = v.recreate(item)
	case item.Action == Create && vfs.IsMissing(err):
		outcome.Action = Delete
		outcome.Note = "it was gone already"
	case vfs.IsMissing(err):
		outcome.Err = publish.ErrGone
	case err != nil:
		outcome.Err = err
	case item.Action == Create:
		outcome.Action = Delete
		outcome.Err = v.remove(item, name)
	case item.Action == Move || item.Action == publish.FreeName:
		outcome.OldPath = name
		if v.dry {
			outcome.Path = item.OldPath
		} else if outcome.Path, outcome.Err = v.originalPath(item); outcome.Err == nil {
			outcome.Err = v.files.Rename(name, outcome.Path)
		}
	default:
		outcome.Err = v.revertEdit(item, name)
	}
	return outcome
}

const asidePrefix = "~lx~"

// renameAside frees the name of a moved file that cannot go back yet, as one of two swapped files cannot.
func (v *reverter) renameAside(item Item, name string) {
	if item.Action == Move && item.From == "" {
		_ = v.files.Rename(name, path.Join(path.Dir(name), asidePrefix+path.Base(name))) // The second try reports any trouble.
	}
}

func (v *reverter) locate(id, scope string) (string, error) {
	if name, ok := v.recreated[id]; ok {
		return name, nil
	}
	return v.tree.Locate(id, scope)
}

func (v *reverter) revertEdit(item Item, name string) error {
	if item.NotKept {
		return ErrNotKept
	}
	current, err := vfs.ReadFile(v.files, name)
	if err != nil {
		return err
	}
	merged, err := merge.File(name, item.After, current, item.Before)
	if err != nil || v.dry {
		return err
	}
	if replacer, ok := v.files.(vfs.Replacer); ok {
		return replacer.Replace(name, current, merged) // Another writer may have been at it meanwhile.
	}
	return afero.WriteFile(v.files, name, merged, 0o644)
}

func (v *reverter) remove(item Item, name string) error {
	if !item.Dir && !item.NotKept {
		if current, err := vfs.ReadFile(v.files, name); err != nil {
			return err
		} else if !bytes.Equal(current, item.After) && !merge.SamePage(name, current, item.After) {
			return errChangedSince
		}
	}
	if v.dry {
		return nil
	}
	return v.files.Remove(name)
}

// originalPath returns the path that a file had, once its directory exists and nothing else is there.
func (v *reverter) originalPath(item Item) (string, error) {
	dir, err := v.locate(item.Origin.Parent, item.Scope)
	if err != nil {
		dir = path.Dir(item.OldPath)
	}
	name := cmp.Or(item.From, path.Join(dir, path.Base(item.OldPath)))
	if root, below, ok := kb.SplitPathID(item.From); ok {
		if dir, err = v.locate(root, item.Scope); err != nil {
			return item.OldPath, err
		}
		name = path.Join(dir, below)
	}
	if info, err := v.files.Stat(name); err == nil && (item.Action != Delete || !item.Dir || !info.IsDir()) {
		return name, fs.ErrExist
	}
	return name, v.files.MkdirAll(path.Dir(name), 0o755)
}

func (v *reverter) recreate(item Item) (name string, err error) {
	if item.NotKept {
		return item.Path, ErrNotKept
	} else if v.dry {
		return item.Path, nil
	}
	if name, err = v.originalPath(item); err != nil {
		return name, err
	}
	v.recreated[item.ID] = name
	if item.Dir {
		return name, v.files.MkdirAll(name, 0o755)
	}
	return name, afero.WriteFile(v.files, name, item.Before, 0o644)
}
