// Package ignore decides which files rg and fd pass over: hidden ones, and those
// that .gitignore, .ignore and the command line's globs rule out.
//
//	filter := ignore.Filter{Own: ".fdignore"}
//	walk := vfs.Walk{Arrange: filter.Arrange(view)}
package ignore

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"lx/vfs"
)

// Filter says what to pass over. Its zero value has ripgrep's defaults.
type Filter struct {
	// Hidden keeps names that begin with a dot.
	Hidden bool
	// Own names the tool's own ignore file, which outranks .ignore.
	Own string
	// NoDot leaves Own and .ignore unread, NoVCS .gitignore and .git/info/exclude,
	// NoExclude the latter, and NoParent all those above the root of the walk.
	NoDot, NoVCS, NoExclude, NoParent bool
	// NoRequireGit reads .gitignore outside a git repository too.
	NoRequireGit bool
	// Fold matches ignore files without regard to case.
	Fold bool
	// Globs outranks all else, with the sense of rg -g: a plain rule selects, and
	// "!" excludes. Once there is a plain rule, other files are passed over.
	// Paths are relative to the working directory.
	Globs Rules
	// Extra holds the rules of --ignore-file, which rank lowest.
	Extra Rules
	// Types, if set, judges a file by its name where nothing above has ruled it out.
	// Listed keeps it even if hidden, and Negated passes over it.
	Types func(name string) Verdict
}

// The kinds of ignore file, from the highest rank.
const (
	kindOwn = iota
	kindDot
	kindGit
	kindExclude
	kinds
)

// level is the ignore files of one directory.
type level struct {
	parent *level
	prefix string // the absolute path, ending in a slash
	rules  [kinds]Rules
	// repoRoot marks a directory with a .git, and inRepo those from there down.
	repoRoot, inRepo bool
}

// Arrange returns a function for vfs.Walk.Arrange. It serves one walk at a time.
func (f *Filter) Arrange(view *vfs.View) func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
	var open []*level
	selective := slices.ContainsFunc(f.Globs.rules, func(r rule) bool { return r.verdict == Listed })
	return func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		name := view.Abs(dir.Path)
		if dir.Depth == 0 {
			open = []*level{f.above(view, name)}
		}
		here := f.read(view, open[dir.Depth], name, func(file string) bool {
			return slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == file })
		})
		open = append(open[:dir.Depth+1], here)
		judge := judge{f, here, selective, typedPrefix(view, dir.Path)}
		return slices.DeleteFunc(children, judge.passesOver)
	}
}

// typedPrefix is a directory as the command line's globs see it.
func typedPrefix(view *vfs.View, dir string) string {
	prefix := strings.TrimPrefix(vfs.Child(dir, ""), "./")
	return strings.TrimPrefix(prefix, vfs.Child(view.Dir(), ""))
}

// above reads the directories that hold dir.
func (f *Filter) above(view *vfs.View, dir string) *level {
	if dir == "/" {
		return &level{}
	}
	parent := path.Dir(dir)
	return f.read(view, f.above(view, parent), parent, func(file string) bool {
		if f.NoParent && file != ".git" {
			return false
		}
		_, err := view.Lstat(path.Join(parent, file))
		return err == nil
	})
}

func (f *Filter) read(view *vfs.View, parent *level, dir string, exists func(file string) bool) *level {
	here := &level{parent: parent, prefix: vfs.Child(dir, ""), repoRoot: !f.NoVCS && exists(".git")}
	here.inRepo = here.repoRoot || parent.inRepo
	wanted := [kinds]bool{
		kindOwn:     !f.NoDot && f.Own != "" && exists(f.Own),
		kindDot:     !f.NoDot && exists(".ignore"),
		kindGit:     !f.NoVCS && (here.inRepo || f.NoRequireGit) && exists(".gitignore"),
		kindExclude: !f.NoExclude && here.repoRoot,
	}
	for kind, file := range [kinds]string{f.Own, ".ignore", ".gitignore", ".git/info/exclude"} {
		if wanted[kind] {
			// A file that cannot be read ignores nothing, so the search only grows.
			text, _ := vfs.ReadFile(view, here.prefix+file)
			here.rules[kind].AddFile(text, f.Fold)
		}
	}
	return here
}

// judge applies a Filter to the children of one directory.
type judge struct {
	*Filter
	here      *level
	selective bool
	typed     string
}

func (j judge) passesOver(child fs.DirEntry) bool {
	name, isDir := child.Name(), child.IsDir()
	if verdict := j.byTyped(&j.Globs, name, isDir); verdict != Unlisted || j.selective && !isDir {
		return verdict != Listed
	}
	verdict := j.byFiles(name, isDir)
	if verdict == Listed {
		return true
	}
	if j.Types != nil && !isDir {
		if byType := j.Types(name); byType != Unlisted {
			return byType == Negated
		}
	}
	return verdict == Unlisted && !j.Hidden && name[0] == '.'
}

func (j judge) byTyped(rules *Rules, name string, isDir bool) Verdict {
	if len(rules.rules) == 0 {
		return Unlisted
	}
	return rules.Judge(j.typed+name, isDir)
}

// byFiles asks each kind of ignore file in turn, the nearest first.
func (j judge) byFiles(name string, isDir bool) Verdict {
	for kind := range kinds {
		for at := j.here; at != nil; at = at.parent {
			if rules := &at.rules[kind]; len(rules.rules) > 0 {
				if verdict := rules.Judge(j.here.prefix[len(at.prefix):]+name, isDir); verdict != Unlisted {
					return verdict
				}
			}
			if at.repoRoot && kind >= kindGit {
				break
			}
		}
	}
	return j.byTyped(&j.Extra, name, isDir)
}
