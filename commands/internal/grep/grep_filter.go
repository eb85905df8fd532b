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
	dirs  []string
}

type nameRule struct {
	// pattern is a glob, or until readLists has run, a file of them if listed.
	pattern          string
	excludes, listed bool
}

func (f *nameFilter) flags(set *option.Set) {
	add := func(excludes, listed bool) func(string) error {
		return func(pattern string) error {
			f.files = append(f.files, nameRule{pattern, excludes, listed})
			return nil
		}
	}
	set.Value("--include=GLOB", "search only files whose name matches GLOB", add(false, false))
	set.Value("--exclude=GLOB", "skip files whose name matches GLOB", add(true, false))
	set.Value("--exclude-from=FILE", "skip files that match a glob in FILE", add(true, true))
	set.Strings(&f.dirs, "--exclude-dir=GLOB", "skip directories whose name matches GLOB")
}

func (f *nameFilter) readLists(c *command.Call) error {
	var rules []nameRule
	for _, rule := range f.files {
		if !rule.listed {
			rules = append(rules, rule)
			continue
		}
		lines, err := readLines(c, rule.pattern, true)
		if err != nil {
			return err
		}
		for _, line := range lines {
			rules = append(rules, nameRule{pattern: strings.TrimRight(line, " \t"), excludes: true})
		}
	}
	f.files = rules
	return nil
}

// excludes follows the last rule that matches, or else does the opposite of the first.
func (f *nameFilter) excludes(name string, isDir bool) bool {
	if isDir {
		return slices.ContainsFunc(f.dirs, func(pattern string) bool { return glob.MatchTail(strings.TrimRight(pattern, "/"), name) })
	}
	for _, rule := range slices.Backward(f.files) {
		if glob.MatchTail(rule.pattern, name) {
			return rule.excludes
		}
	}
	return len(f.files) > 0 && !f.files[0].excludes
}
