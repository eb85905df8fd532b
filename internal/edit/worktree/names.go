package worktree

import (
	"path"
	"strings"
	"unicode"

	"lx/internal/base/home"
	"lx/internal/edit/push"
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
	if push.IsPrivate(name) || isDevice(push.Folded(name)) {
		return "_" + name
	}
	return name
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

// tagged is the name that a file takes when its own is not free.
func tagged(name, id string, isDir bool) string {
	extension := ""
	if !isDir {
		extension = path.Ext(name)
	}
	return strings.TrimSuffix(name, extension) + "~" + home.Key(id)[:6] + extension
}
