package worktree

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"lx/internal/atomicfile"
	"lx/internal/home"
)

// Portable makes a name that Linux, macOS and Windows all store as it is, and that no tool takes for its own.
func Portable(name string) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '_'
		}
		return r
	}, name)
	if kept := strings.TrimRight(name, ". "); kept != name || name == "" {
		name = kept + strings.Repeat("_", max(len(name)-len(kept), 1))
	}
	if IsPrivate(name) || isDevice(folded(name)) {
		return "_" + name
	}
	return name
}

// IsPrivate reports whether a path on disk is, or is inside, something that is no part of the space.
func IsPrivate(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if !strings.ContainsAny(part, ".~") || part[0] < utf8.RuneSelf && part[0] != '.' && !strings.Contains(part, "~") {
			continue // Most names need no folding.
		}
		key := strings.TrimRight(folded(part), ". ")
		if key == MetaDir || key == ".git" || key == "git~1" || key == "lxwork~1" || strings.HasPrefix(key, atomicfile.TempPrefix) {
			return true
		}
	}
	return false
}

// isDevice reports whether Windows opens a device for a folded name, as it does whatever the extension.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	switch stem = strings.TrimRight(stem, " "); stem {
	case "con", "prn", "aux", "nul", "conin$", "conout$":
		return true
	}
	port := strings.HasPrefix(stem, "com") || strings.HasPrefix(stem, "lpt")
	return port && len([]rune(stem)) == 4 && strings.ContainsAny(stem[3:], "0123456789¹²³")
}

// folded is equal for paths that some disk takes for the same.
func folded(name string) string {
	return cases.Fold().String(norm.NFD.String(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)))
}

// tagged is the name that a file takes when its own is not free.
func tagged(name, id string, isDir bool) string {
	extension := ""
	if !isDir {
		extension = path.Ext(name)
	}
	return strings.TrimSuffix(name, extension) + "~" + home.Key(id)[:6] + extension
}
