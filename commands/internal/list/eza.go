package list

import (
	"context"
	"errors"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/meta"
	"lx/commands/option"
)

var ezaCommand = command.Command{Name: "eza", Aliases: []string{"exa"}, Usage: "[OPTION]... [FILE]...",
	Summary: "list files, with eza's flags", Details: "The output is that of ls, or of tree with -T.",
	Failure: 2, UsageFailure: 3, New: command.New[eza]}

// eza reads its own flags into an ls and a tree, and runs one of them.
type eza struct {
	ls
	tree                    tree
	asTree, detailed, bytes bool
	filesOnly               bool
}

// Flags declares the flags of eza that say what is listed.
func (e *eza) Flags(set *option.Set) {
	e.ls.Flags(new(option.Set))
	e.tree.Flags(new(option.Set))
	set.Exact = true
	set.Bool(&e.detailed, "-l, --long", "list modes, sizes and times")
	option.Choice(set, &e.layout, single, "-1, --oneline", "list one name a line")
	option.Choice(set, &e.layout, down, "-G, --grid", "list in columns")
	option.Choice(set, &e.layout, across, "-x, --across", "list in columns, across")
	set.Bool(&e.recursive, "-R, --recurse", "list subdirectories too")
	set.Bool(&e.asTree, "-T, --tree", "list subdirectories as a tree")
	set.Value("-L, --level=DEPTH", "with -R or -T, go only DEPTH directories deep", e.tree.setLevels)
	set.Func("-a, --all", "list names that start with a dot; twice, also . and ..", func() { e.hidden = min(e.hidden+1, showAll) })
	option.Choice(set, &e.hidden, showAlmostAll, "-A, --almost-all", "")
	set.Bool(&e.dirsAsFiles, "-d, --list-dirs", "show a directory as one entry, without opening it")
	set.Bool(&e.tree.dirsOnly, "-D, --only-dirs", "list directories only")
	set.Bool(&e.filesOnly, "-f, --only-files", "list files only")
	set.Strings(&e.tree.excluded, "-I, --ignore-glob=GLOBS", "leave out names that match GLOBS, separated by |")
	set.Bool(&e.tree.gitignore, "--git-ignore", "leave out what .gitignore files name")
	set.Value("-s, --sort=FIELD", "name, extension, size, modified, oldest or none", func(value string) error {
		return choose(&e.key, "--sort", strings.ToLower(value), "name filename ext extension size modified date time newest age oldest none",
			byName, byName, byExtension, byExtension, smallestFirst, oldestFirst, oldestFirst, oldestFirst, oldestFirst, newestFirst, newestFirst, unsorted)
	})
	set.Bool(&e.reverse, "-r, --reverse", "reverse the order")
	set.Bool(&e.dirsFirst, "--group-directories-first", "list directories before files")
	option.Choice(set, &e.marks, markAll, "-F, --classify", "mark names with one of */=@|")
	set.Bool(&e.bytes, "-B, --bytes", "print sizes in bytes")
	set.String(&e.timeStyle, "--time-style=STYLE", "iso, long-iso, full-iso or +FORMAT")
	set.Value("--color, --colour[=WHEN]", "colour names: always, never or auto", func(value string) error { return e.color.parse("--color", value) })
	set.Ignore("--icons[=WHEN]", "")
	set.Ignore("-h, --header, -b, --binary, -g, --group, --git, --no-git, --no-icons, --no-quotes", "")
}

// Run lists as ls or as tree.
func (e *eza) Run(ctx context.Context, c *command.Call) error {
	t := &e.tree
	t.all = e.hidden != 0
	if e.asTree {
		if e.filesOnly {
			return errors.New("--only-files cannot be shown as a tree: use fd -t f")
		}
		t.ordering, t.color, t.marks, t.noReport = e.ordering, e.color, e.marks == markAll, true
		t.modes, t.sized, t.dated, t.human, t.detailsFirst = e.detailed, e.detailed, e.detailed, !e.bytes, true
		return t.Run(ctx, c)
	}
	if e.detailed {
		e.layout = long
	}
	if !e.bytes {
		e.sizeUnit, e.blockUnit = meta.Human(1024), meta.Human(1024)
	}
	t.begin(c)
	e.levels, e.selector, e.hidesDirs = t.levels, t.selector(), e.filesOnly
	return e.ls.Run(ctx, c)
}
