package grep

import (
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/glob"
	"lx/commands/option"
)

// nameFilter is GNU grep's --include and --exclude flags.
type nameFilter struct {
	files []nameRule
	dirs  glob.Set
}

// nameRule is one flag.
type nameRule struct {
	globs    glob.Set
	excludes bool
	// list is the file from which readLists takes the globs, if listed.
	list   string
	listed bool
}

func (f *nameFilter) flags(set *option.Set) {
	add := func(excludes bool) func(string) error {
		return func(pattern string) error {
			f.files = append(f.files, nameRule{globs: glob.Set{glob.Compile(pattern, false)}, excludes: excludes})
			return nil
		}
	}
	set.Value("--include=GLOB", "leave out every file that GLOB does not name", add(false))
	set.Value("--exclude=GLOB", "skip files whose name matches GLOB", add(true))
	set.Value("--exclude-from=FILE", "take globs for --exclude from FILE", func(name string) error {
		f.files = append(f.files, nameRule{list: name, listed: true, excludes: true})
		return nil
	})
	set.Value("--exclude-dir=GLOB", "skip directories whose name matches GLOB", func(pattern string) error {
		f.dirs = append(f.dirs, glob.Compile(strings.TrimRight(pattern, "/"), false))
		return nil
	})
}

func (f *nameFilter) readLists(c *command.Call) error {
	for i, rule := range f.files {
		if !rule.listed {
			continue
		}
		lines, err := readLines(c, rule.list, true)
		if err != nil {
			return err
		}
		for _, line := range lines {
			f.files[i].globs = append(f.files[i].globs, glob.Compile(strings.TrimRight(line, " \t"), false))
		}
	}
	// An empty list must not count as the first rule.
	f.files = slices.DeleteFunc(f.files, func(rule nameRule) bool { return len(rule.globs) == 0 })
	return nil
}

// excludes follows the last rule that matches, or else does the opposite of the first.
func (f *nameFilter) excludes(name string, isDir bool) bool {
	if isDir {
		return f.dirs.MatchTail(name)
	}
	for _, rule := range slices.Backward(f.files) {
		if rule.globs.MatchTail(name) {
			return rule.excludes
		}
	}
	return len(f.files) > 0 && !f.files[0].excludes
}
