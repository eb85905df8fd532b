package folder

import (
	"path/filepath"
	"slices"
	"time"

	"lx/kb/internal/store"
)

// An ignore file that has changed since the sync may rule out indexed files. A walk would
// pass over those, but a ranking would still count their words. So such files have a signature too.

func ruleFiles() []string { return []string{".ignore", ".gitignore"} }

func isRuleFile(name string) bool { return slices.Contains(ruleFiles(), name) }

// ruleVersion is the signature of an ignore file, or the zero time if there is none.
func ruleVersion(dir openDir, name string) time.Time {
	if now, ok := dir.status(name); ok {
		return now.signature()
	}
	return time.Time{}
}

// hasNewRules reports whether an ignore file in or above the checked tree is new or has been edited.
func (c *check) hasNewRules(folder string) bool {
	for path, listing := range c.above {
		if rulesDiffer(folder, path, listing, true) {
			return true
		}
	}
	for path, dir := range c.dirs {
		if rulesDiffer(folder, path, dir.listing, c.changed[path]) {
			return true
		}
	}
	return false
}

func rulesDiffer(folder, path string, listing *store.Listing, mayHaveNewNames bool) bool {
	return slices.ContainsFunc(ruleFiles(), func(name string) bool {
		row, known := listing.Find(name)
		if !known && !mayHaveNewNames {
			return false
		}
		dir := open(filepath.Join(folder, path))
		defer dir.close()
		now := ruleVersion(dir, name)
		return !now.IsZero() && (!known || !now.Equal(listing.Version(row)))
	})
}
