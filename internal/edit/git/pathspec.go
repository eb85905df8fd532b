package git

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"lx/commands/command"
	"lx/internal/base/quoting"
	"lx/internal/edit/push"
	"lx/vfs"
)

// pattern is one operand, as a path in the tree.
type pattern struct {
	typed, path string
	exclude     bool
}

// matches is true at and below the path. As in git, * also crosses directories.
func (p pattern) matches(name string) bool {
	if name == "" {
		return false
	} else if vfs.Within(name, p.path) {
		return true
	}
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	matched, _ := path.Match(flat(p.path), flat(name))
	return matched
}

// pathspec picks files. An empty one picks all.
type pathspec []pattern

func (s pathspec) picks(names ...string) bool {
	included, limited := false, false
	for _, p := range s {
		matched := slices.ContainsFunc(names, p.matches)
		if p.exclude && matched {
			return false
		}
		included, limited = included || matched, limited || !p.exclude
	}
	return included || !limited
}

func (s pathspec) wants(c push.Change) bool { return s.picks(c.Path, c.OldPath) }

// dir is the working directory in the tree, or its root from elsewhere.
func (r *run) dir() string {
	dir, _ := r.inTree(".")
	return vfs.Clean(dir)
}

func (r *run) inTree(name string) (string, bool) {
	if abs := r.FS.Abs(name); vfs.Within(abs, MountPoint) {
		return vfs.Clean(abs[len(MountPoint):]), true
	}
	return "", false
}

func (r *run) pathspec(operands []string) (spec pathspec, err error) {
	for _, typed := range operands {
		p, name := pattern{typed: typed}, typed
		for _, magic := range []string{":!", ":^", ":(exclude)"} {
			if rest, ok := strings.CutPrefix(name, magic); ok {
				p.exclude, name = true, rest
			}
		}
		if rest, ok := strings.CutPrefix(name, ":/"); ok {
			name = path.Join(MountPoint, rest)
		}
		var inside bool
		if p.path, inside = r.inTree(name); !inside || typed == "" {
			return nil, r.fatal("%s is outside %s", command.Quote(typed), MountPoint)
		}
		spec = append(spec, p)
	}
	return spec, nil
}

// changes returns every change, and the pathspec of some operands, each of which must name something.
func (r *run) changes(operands []string) ([]push.Change, pathspec, error) {
	spec, err := r.pathspec(operands)
	if err != nil {
		return nil, nil, err
	}
	changes, err := r.Tree.Changes()
	if err != nil {
		return nil, nil, err
	}
	for _, p := range spec {
		if p.exclude || strings.ContainsAny(p.typed, "*?[") || slices.ContainsFunc(changes, pathspec{p}.wants) {
			continue
		}
		if _, err := vfs.Lstat(r.Tree.Files(), p.path); err != nil {
			return nil, nil, r.fatal("pathspec %s did not match any file: %v", command.Quote(p.typed), vfs.Fail("stat", MountPoint+p.path, err))
		}
	}
	return changes, spec, nil
}

// picked returns the changes that some operands pick, that pass a test, and that the verb may touch.
func (r *run) picked(operands []string, test func(push.Change) bool) ([]push.Change, error) {
	changes, spec, err := r.changes(operands)
	return r.within(spec, matching(changes, spec, test)), err
}

// matching returns the changes that a pathspec picks and that pass a test.
func matching(changes []push.Change, spec pathspec, test func(push.Change) bool) []push.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c push.Change) bool { return !spec.wants(c) || !test(c) })
}

// pending returns the changes that a push with no operands would send.
func (r *run) pending() ([]push.Change, error) {
	changes, err := r.Tree.Changes()
	return matching(changes, nil, func(c push.Change) bool { return c.Tracked() && r.owns(c) }), err
}

func anyChange(push.Change) bool { return true }

// relative writes a path of the tree as seen from dir.
func relative(dir, name string, isDir bool) string {
	up := ""
	for ; !vfs.Within(name, dir); dir = path.Dir(dir) {
		up += "../"
	}
	rest := strings.TrimPrefix(name[len(dir):], "/")
	switch {
	case rest == "" && up == "":
		return "./"
	case rest != "" && isDir:
		rest += "/"
	}
	return up + rest
}

// shown writes a path of the tree for the user.
func (r *run) shown(name string, isDir bool) string {
	return quoted(relative(r.dir(), name, isDir), false)
}

// quoted writes a name as git does with core.quotePath off.
func quoted(name string, spaces bool) string {
	special := func(r rune) bool { return r == '"' || r == '\\' || unicode.IsControl(r) }
	if !strings.ContainsFunc(name, special) && (!spaces || !strings.Contains(name, " ")) {
		return name
	}
	var text strings.Builder
	for _, r := range name {
		if special(r) {
			text.WriteString(quoting.Escape(string(r)))
		} else {
			text.WriteRune(r)
		}
	}
	return `"` + text.String() + `"`
}
