package git

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"lx/commands/command"
	"lx/internal/base/quoting"
	"lx/internal/edit/push"
	"lx/vfs"
)

// pattern is one operand, as a path from the top.
type pattern struct {
	typed, path string
	exclude     bool
	// root is the directory of the source whose paths it is tested against.
	root string
}

const wildcards = "*?["

// matches is true at and below the path. As in git, * also crosses directories.
func (p pattern) matches(name string) bool {
	if name = lift(p.root, name); name == "" {
		return false
	} else if vfs.Within(name, p.path) {
		return true
	}
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	matched, _ := path.Match(flat(p.path), flat(name))
	return matched
}

// inner returns the path in the source. ok is false for one outside it.
func (p pattern) inner() (name string, ok bool) {
	if !vfs.Within(p.path, lift(p.root, "/")) {
		return "", false
	}
	return vfs.Clean(p.path[len(p.root):]), true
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

// in returns the pathspec for the paths of the source at a directory.
func (s pathspec) in(root string) pathspec {
	s = slices.Clone(s)
	for i := range s {
		s[i].root = root
	}
	return s
}

// liesIn reports whether an operand is, or is in, the source at a directory.
func (s pathspec) liesIn(root string) bool {
	return slices.ContainsFunc(s, func(p pattern) bool { return !p.exclude && vfs.Within(p.path, lift(root, "/")) })
}

// reaches reports whether the pathspec may pick a file of the source at a directory.
func (s pathspec) reaches(root string) bool {
	if slices.ContainsFunc(s, func(p pattern) bool { return p.exclude && p.path == root }) {
		return false
	}
	return s.liesIn(root) || s.in(root).picks("/") || slices.ContainsFunc(s, func(p pattern) bool {
		wild := strings.IndexAny(p.path, wildcards)
		return !p.exclude && wild >= 0 && strings.HasPrefix(root+"/", p.path[:wild])
	})
}

// dir is the working directory from the top, or the top from elsewhere.
func (s *span) dir() string {
	dir, _ := s.fromTop(".")
	return vfs.Clean(dir)
}

func (s *span) fromTop(name string) (string, bool) {
	if abs := s.FS.Abs(name); vfs.Within(abs, MountPoint) {
		return vfs.Clean(abs[len(MountPoint):]), true
	}
	return "", false
}

func (s *span) pathspec(operands []string) (spec pathspec, err error) {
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
		if p.path, inside = s.fromTop(name); !inside || typed == "" {
			return nil, s.fatal("%s is outside %s", command.Quote(typed), MountPoint)
		}
		if !p.exclude && !slices.ContainsFunc(s.runs, func(r *run) bool { return pathspec{p}.reaches(r.root.Dir) }) {
			return nil, s.fatal("%s is in none of the sources; 'ls %s' lists them", command.Quote(typed), MountPoint)
		}
		spec = append(spec, p)
	}
	return spec, nil
}

// pathspec is for the paths of this source.
func (r *run) pathspec(operands []string) (pathspec, error) {
	spec, err := r.span.pathspec(operands)
	return spec.in(r.root.Dir), err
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
		name, here := p.inner()
		if !here || p.exclude || strings.ContainsAny(p.typed, wildcards) || slices.ContainsFunc(changes, pathspec{p}.wants) {
			continue
		}
		if _, err := vfs.Lstat(r.Tree.Files(), name); r.several() && errors.Is(err, vfs.ErrUnavailable) {
			return nil, nil, err
		} else if err != nil {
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

// relative writes a path as seen from dir.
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

// shown writes a path from the top for the user.
func (s *span) shown(name string, isDir bool) string {
	return quoted(relative(s.dir(), name, isDir), false)
}

// shown writes a path of the source for the user.
func (r *run) shown(name string, isDir bool) string { return r.span.shown(r.lift(name), isDir) }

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
