package find

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/ignore"
	"lx/commands/internal/meta"
	"lx/vfs"
)

// fd is a search, as find makes, with other flags and defaults.
type fd struct {
	search
	fdFilters
	ignored                      ignore.Filter
	ignoreFiles                  []string
	follow, prune                bool
	maxDepth                     int
	baseDir                      string
	absolute, stripDot, nulEnded bool
	separator, color             string
	maxResults, batchSize        int
	quiet                        bool
	commands, batched            [][]string

	palette meta.Palette
	results int
}

// Run searches each path.
func (f *fd) Run(ctx context.Context, c *command.Call) error {
	f.launcher = launcher{ctx: ctx, c: c}
	if err := f.prepareBatches(); err != nil {
		return err
	}
	if err := f.prepare(); err != nil {
		f.complain(err)
		return command.Exit(1)
	}
	f.walk = vfs.Walk{Levels: f.maxDepth + 1, FollowRoot: true, Follow: f.follow}
	scouted := f.walk
	f.walk.Arrange, scouted.Arrange = f.ignored.Arrange(c.FS), f.ignored.Arrange(c.FS)
	if f.run(scouted); f.quiet && f.results == 0 {
		return command.Exit(1)
	}
	return nil
}

func (f *fd) complain(err error) { fmt.Fprintf(f.c.Stderr, "[fd error]: %v\n", err) }

func (f *fd) prepare() error {
	c := f.c
	if f.baseDir != "" {
		if !f.isDir(f.baseDir) {
			return fmt.Errorf("The '--base-directory' path '%s' is not a directory.", f.baseDir)
		}
		c.FS = c.FS.WithDir(f.baseDir)
	}
	if len(c.Args) > 0 {
		f.patterns, f.roots = append(f.patterns, c.Args[0]), append(f.roots, c.Args[1:]...)
	}
	for _, step := range []func() error{f.checkPatterns, f.settleRoots, f.readIgnoreFiles} {
		if err := step(); err != nil {
			return err
		}
	}
	if f.color == "always" || f.color != "never" && c.Terminal.Color {
		f.palette = meta.NewPalette(c)
	}
	picks, err := f.compile(&f.search)
	if f.minDepth = max(f.minDepth, 1); f.prune {
		picks = both(picks, prune)
	}
	f.expression = both(picks, func(found *file) bool {
		found.undecided = found.undecided || found.rehearsal && len(f.commands) > 0
		return found.rehearsal || f.report(found)
	})
	return err
}

func (f *fd) isDir(name string) bool {
	info, err := f.c.FS.Stat(name)
	return err == nil && info.IsDir()
}

// checkPatterns refuses, as fd does, a pattern that could only find nothing.
func (f *fd) checkPatterns() error {
	for _, pattern := range f.patterns {
		dotted := f.kind == regexPattern && strings.HasPrefix(pattern, `^\.`) || f.kind == globPattern && strings.HasPrefix(pattern, ".")
		switch {
		case f.fullPath:
		case strings.Contains(pattern, "/") && f.isDir(pattern):
			return fmt.Errorf("The search pattern '%s' contains a path-separation character ('/') and will not lead to any search results.\n\n"+
				"To list that directory, use: fd . '%[1]s'\nTo match whole paths, use: fd --full-path '%[1]s'", pattern)
		case dotted && !f.ignored.Hidden:
			return errors.New("The pattern(s) seems to only match files with a leading dot, but hidden files are filtered by default. Consider adding -H/--hidden.")
		}
	}
	return nil
}

func (f *fd) settleRoots() error {
	if len(f.roots) == 0 {
		f.roots, f.stripDot = []string{"."}, f.stripDot || !f.nulEnded && len(f.commands)+len(f.batched) == 0
	}
	f.roots = slices.DeleteFunc(f.roots, func(root string) bool {
		info, err := f.c.FS.Stat(root)
		if err != nil && !vfs.IsMissing(err) { // The walk says why.
			return false
		}
		invalid := err != nil || !info.IsDir()
		if invalid {
			f.complain(fmt.Errorf("Search path '%s' is not a directory.", root))
		}
		return invalid
	})
	if len(f.roots) == 0 {
		return errors.New("No valid search paths given.")
	}
	return nil
}

func (f *fd) readIgnoreFiles() error {
	for _, name := range f.ignoreFiles {
		rules, err := filter.ReadAll(f.c, name)
		if err != nil {
			return err
		}
		f.ignored.Extra.AddFile(rules, false)
	}
	return nil
}

func (f *fd) prepareBatches() error {
	for _, templates := range [][][]string{f.commands, f.batched} {
		for i, template := range templates {
			if !slices.ContainsFunc(template, hasPlaceholder) {
				templates[i] = append(slices.Clip(template), "{}")
			}
		}
	}
	for _, template := range f.batched {
		at := slices.IndexFunc(template, hasPlaceholder)
		if at == 0 || slices.ContainsFunc(template[at+1:], hasPlaceholder) {
			return command.Usagef("Only one placeholder allowed for batch commands, after the command's name")
		}
		f.batches = append(f.batches, &batch{launcher: &f.launcher, before: template[:at], after: template[at+1:], most: f.batchSize})
	}
	return nil
}

func hasPlaceholder(arg string) bool { return substitute(arg, "\x00") != arg }

// substitute replaces each of fd's placeholders with that part of name.
func substitute(arg, name string) string {
	if !strings.Contains(arg, "{") {
		return arg
	}
	dir, base := meta.Split(name)
	stem := base[:1] + strings.TrimSuffix(base[1:], path.Ext(base[1:]))
	withoutExtension := strings.TrimPrefix(strings.TrimSuffix(name, base), "./") + stem
	return strings.NewReplacer("{}", name, "{/}", base, "{//}", dir, "{.}", withoutExtension, "{/.}", stem).Replace(arg)
}

// report prints a result, or runs the commands on it.
func (f *fd) report(found *file) bool {
	name := found.Path
	if f.absolute {
		name = f.c.FS.Abs(name)
	} else if f.stripDot {
		name = strings.TrimPrefix(name, "./")
	}
	if len(f.commands)+len(f.batched) > 0 {
		f.execute(name, found)
	} else if !f.quiet {
		f.print(name, found)
	}
	if f.results++; f.quiet || f.results == f.maxResults {
		f.stopped = true
	}
	return true
}

func (f *fd) execute(name string, found *file) {
	dir := f.c.FS.Dir()
	for i, template := range f.batched {
		f.batches[i].add(dir, substitute(template[len(f.batches[i].before)], name))
	}
	for _, template := range f.commands {
		args := make([]string, len(template))
		for i, arg := range template {
			args[i] = substitute(arg, name)
		}
		if !found.launchOn(dir, args) {
			f.c.Status = 1
			return
		}
	}
}

func (f *fd) print(name string, found *file) {
	if found.IsDir() {
		name += "/"
	}
	if f.separator != "" {
		name = strings.ReplaceAll(name, "/", f.separator)
	}
	if f.nulEnded {
		f.c.Out.Print(name + "\x00")
		return
	}
	f.c.Out.Println(f.palette.Paint(meta.Shown(f.c, name), name, found.Type()))
}
