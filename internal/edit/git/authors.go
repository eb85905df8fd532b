package git

import (
	"path"
	"slices"
	"strings"

	"lx/internal/base/plural"
	"lx/internal/edit/push"
	"lx/vfs/draft"
)

// names reports whether an operand is a change's own path. "." and ".." name nothing.
func (s pathspec) names(c push.Change) bool {
	return slices.ContainsFunc(s, func(p pattern) bool {
		last := path.Base(p.typed)
		return p.path == lift(p.root, c.Path) && !p.exclude && last != "." && last != ".."
	})
}

// owns reports whether a verb may touch a change that is not named.
func (r *run) owns(c push.Change) bool { return r.Host || c.Authors.Only(r.Author) }

// allowed returns the test of whether a verb with these operands may touch a change.
func (r *run) allowed(spec pathspec) func(push.Change) bool {
	return func(c push.Change) bool { return r.owns(c) || spec.names(c) }
}

// stillAllowed leaves what was listed as another's, although a worktree's folder holds only our part of it.
func stillAllowed(listed []push.Change, allowed func(push.Change) bool) func(push.Change) bool {
	left := map[string]bool{}
	for _, c := range listed {
		left[c.ID] = !allowed(c)
	}
	return func(c push.Change) bool { return allowed(c) && !left[c.ID] }
}

// within returns the changes that a verb may touch, and says which it leaves.
func (r *run) within(spec pathspec, changes []push.Change) (touched []push.Change) {
	allowed := r.allowed(spec)
	var left []push.Change
	for _, c := range changes {
		if allowed(c) {
			touched = append(touched, c)
		} else {
			left = append(left, c)
		}
	}
	r.noteLeft(left)
	return touched
}

// maxNamed bounds the files that a remark lists.
const maxNamed = 10

func (r *run) noteLeft(left []push.Change) {
	if len(left) == 0 {
		return
	}
	var names []string
	for _, c := range left[:min(len(left), maxNamed)] {
		names = append(names, r.credited(c))
	}
	if len(left) > maxNamed {
		names = append(names, "and more, which 'git status' lists")
	}
	r.Note("left %s that others wrote; name a file to include it: %s", plural.Count(len(left), "change", "changes"), strings.Join(names, ", "))
}

// credited writes a change's path and its authors.
func (r *run) credited(c push.Change) string { return r.shown(c.Path, c.Dir) + byline(c.Authors) }

func byline(authors draft.Authors) string { return " (by " + authorNames(authors) + ")" }

func authorNames(authors draft.Authors) string {
	var names []string
	for _, author := range authors.List() {
		if author == draft.Unnamed {
			names = append(names, "an unnamed writer")
		} else {
			names = append(names, quoted(string(author), false))
		}
	}
	return strings.Join(names, " and ")
}

// foreign reports whether anyone but the author of this run has had a hand in a change.
func (r *run) foreign(c push.Change) bool { return !c.Authors.Only(r.Author) }
