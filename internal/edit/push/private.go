package push

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"lx/internal/base/atomicfile"
)

// WorktreeDir is the directory that makes a folder a worktree.
const WorktreeDir = ".lxworktree"

// errPrivate keeps a script from running code on the host, as it could through git's hooks or config.
var errPrivate = errors.New("a push never changes .git or " + WorktreeDir + "; 'git restore' or 'git rm -f' it")

// IsPrivate reports whether a path on disk is, or is inside, the records of git or lx.
func IsPrivate(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if !strings.ContainsAny(part, ".~") || part[0] < utf8.RuneSelf && part[0] != '.' && !strings.Contains(part, "~") {
			continue // Most names need no folding.
		}
		key := strings.TrimRight(Folded(part), ". ")
		if key == WorktreeDir || key == ".git" || key == "git~1" || key == "lxwork~1" || strings.HasPrefix(key, atomicfile.TempPrefix) {
			return true
		}
	}
	return false
}

// Folded is equal for paths that some disk takes for the same.
func Folded(name string) string {
	return cases.Fold().String(norm.NFD.String(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)))
}

// IsLitter reports whether a file's name is one that editors and file managers give to their backups, locks and notes.
func IsLitter(name string) bool {
	return slices.ContainsFunc([]string{
		"*~", ".*.sw[a-p]", "#*#", ".#*", "*___jb_???___", "~$*", ".~lock.*#", ".DS_Store", "._*", "Thumbs.db", "desktop.ini",
	}, func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(name))
		return matches
	})
}
