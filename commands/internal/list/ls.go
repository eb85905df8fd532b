package list

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/glob"
	"lx/commands/internal/meta"
	"lx/vfs"
)

type ls struct {
	ordering
	longColumns
	hidden                  visibility
	ignored, hiddenPatterns []string
	dirsAsFiles, recursive  bool
	follow                  following
	layout                  layout
	width, tabSize          int
	end                     byte
	inodes, blocks          bool
	blockUnit               meta.Unit
	color, classify, mask   when
	marks                   marking
	quoting                 string
	otherTime               bool
	// levels, selector and hidesDirs are eza's further limits on what is listed.
	levels    int
	selector  func(*vfs.Entry, []fs.DirEntry) []fs.DirEntry
	hidesDirs bool

	c       *command.Call
	palette meta.Palette
	// ignoresDotted are those of ignores that spell a leading dot, as they must to match one.
	ignores, ignoresDotted glob.Set
	// sizes is nil unless the listing needs them.
	sizes *meta.Scout
	// headed says that each directory's name is printed, and started that something has been.
	headed, started bool
}

// Run lists the files among the operands, then each directory.
func (l *ls) Run(_ context.Context, c *command.Call) error {
	if err := l.settle(c); err != nil {
		return err
	}
	names := c.Args
	if len(names) == 0 {
		names = []string{"."}
	}
	if l.layout == long || l.blocks || l.needsSizes() {
		l.sizes = &meta.Scout{Call: c, Roots: slices.Sorted(slices.Values(names)), Walk: l.walk(), Wants: l.wants}
		defer l.sizes.Stop()
	}
	operands := l.operands(names)
	var files, dirs []item
	for _, operand := range operands {
		if operand.mode.IsDir() && !l.dirsAsFiles {
			dirs = append(dirs, operand)
		} else {
			files = append(files, operand)
		}
	}
	l.print(files, operands)
	l.headed, l.started = l.recursive || len(names) > 1, len(files) > 0
	for _, dir := range dirs {
		l.listTree(dir.name)
	}
	return nil
}

// settle fills in the defaults that depend on the terminal, the environment and other flags.
func (l *ls) settle(c *command.Call) error {
	l.c = c
	if c.Terminal.Attached {
		l.layout, l.quoting = cmp.Or(l.layout, down), cmp.Or(l.quoting, "shell-escape")
	}
	l.layout = cmp.Or(l.layout, single)
	if l.width < 0 {
		columns, _ := strconv.Atoi(c.Getenv("COLUMNS"))
		l.width = cmp.Or(c.Terminal.Width, max(columns, 0), 80)
	}
	if l.color.holds(c.Terminal.Color) {
		l.palette, l.tabSize = meta.NewPalette(c), 0
	}
	if l.classify.holds(c.Terminal.Attached) {
		l.marks = markAll
	}
	if l.otherTime && l.key == byName && l.layout != long {
		l.key = newestFirst
	}
	if l.follow == 0 && !l.dirsAsFiles && l.marks != markAll && l.layout != long {
		l.follow = followOperandDirs
	}
	if l.hidden == 0 {
		l.ignored = append(l.ignored, l.hiddenPatterns...)
	}
	l.ignores = glob.NewSet(l.ignored, false)
	for i, pattern := range l.ignored {
		if strings.HasPrefix(pattern, ".") {
			l.ignoresDotted = append(l.ignoresDotted, l.ignores[i])
		}
	}
	if l.layout != long {
		return nil
	}
	return l.settleTimes(c)
}

func (l *ls) walk() vfs.Walk {
	walk := vfs.Walk{Levels: 2, FollowRoot: true, Follow: l.follow == followAll}
	if l.dirsAsFiles {
		walk.Levels = 1
	} else if l.recursive {
		walk.Levels = l.levels
	}
	return walk
}

func (l *ls) wants(_ *vfs.View, _ string, entry *vfs.Entry) bool {
	if entry.Depth == 0 || l.shows(entry.Name()) {
		return true
	}
	entry.Skip()
	return false
}

func (l *ls) shows(name string) bool {
	if name[0] == '.' {
		return l.hidden != 0 && !l.ignoresDotted.Match(name)
	}
	return !l.ignores.Match(name)
}

// operands describes and sorts the operands that exist.
func (l *ls) operands(names []string) []item {
	var items []item
	for _, name := range names {
		info, err := l.statOperand(name)
		if err != nil {
			l.c.Failf("cannot access %s: %v", command.Quote(name), err)
			continue
		}
		items = append(items, newItem("", name, fs.FileInfoToDirEntry(info)))
	}
	if l.key != unsorted {
		sortByName(items)
	}
	l.arrange(items)
	return items
}

func (l *ls) statOperand(name string) (fs.FileInfo, error) {
	if l.follow >= followOperands {
		return l.c.FS.Stat(name)
	}
	info, err := l.c.FS.Lstat(name)
	if err == nil && l.follow == followOperandDirs && meta.IsLink(info.Mode()) {
		if target, err := l.c.FS.Stat(name); err == nil && target.IsDir() {
			return target, nil
		}
	}
	return info, err
}

// arrange learns what the listing needs about each item, and sorts them.
func (l *ls) arrange(items []item) {
	if l.sizes != nil || l.needsTimes() || l.marks == markAll || l.palette != nil {
		for i := range items {
			if err := items[i].describe(l.sizes); err != nil {
				l.complain(items[i].dir == "", "cannot access %s: %v", items[i].path(), err)
			}
		}
	}
	l.sort(l.c.FS, items)
}

// complain sets status 2 for trouble with an operand, and 1 for trouble below one.
func (l *ls) complain(operand bool, format, name string, err error) {
	l.c.Warnf(format, command.Quote(name), err)
	if l.c.Status = max(l.c.Status, 1); operand {
		l.c.Status = 2
	}
}

// listTree prints each directory as the walk lists it, and leads the walk on to its subdirectories.
func (l *ls) listTree(root string) {
	walk := l.walk()
	walk.Arrange = func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		if l.selector != nil {
			children = l.selector(dir, children)
		}
		items := l.listDir(dir.Path, children)
		children = children[:0]
		for i := 0; l.recursive && i < len(items); i++ {
			if it := &items[i]; it.mode.IsDir() && it.name != "." && it.name != ".." {
				children = append(children, it.DirEntry)
			}
		}
		return children
	}
	for entry := range walk.From(l.c.FS, root) {
		if errors.Is(entry.Err, syscall.ELOOP) {
			l.c.Failf("%s: not listing already-listed directory", command.QuoteIfNeeded(entry.Path))
		} else if entry.Err != nil {
			l.complain(entry.Depth == 0, "cannot open directory %s: %v", entry.Path, entry.Err)
		}
	}
}

func (l *ls) listDir(dir string, children []fs.DirEntry) []item {
	items := make([]item, 0, len(children)+2)
	for _, child := range children {
		if name := child.Name(); l.shows(name) {
			items = append(items, newItem(dir, name, child))
		}
	}
	if l.hidden == showAll {
		items = l.withDots(dir, items)
	}
	if l.headed {
		if l.started {
			l.c.Out.Byte('\n')
		}
		l.started = true
		l.c.Out.Println(l.quote(dir, ":") + ":")
	}
	l.arrange(items)
	if l.layout == long || l.blocks {
		var total int64
		for i := range items {
			total += meta.Usage(items[i].mode, items[i].size)
		}
		l.c.Out.Print("total " + l.blockUnit.Format(total))
		l.c.Out.Byte(l.end)
	}
	shown := items
	if l.hidesDirs {
		shown = slices.DeleteFunc(slices.Clone(items), func(it item) bool { return it.mode.IsDir() })
	}
	l.print(shown, shown)
	return items
}

func (l *ls) withDots(dir string, items []item) []item {
	for _, name := range [...]string{".", ".."} {
		info, err := l.c.FS.Stat(vfs.Child(dir, name))
		if err != nil {
			l.complain(false, "cannot access %s: %v", vfs.Child(dir, name), err)
		} else if l.shows(name) {
			at, _ := slices.BinarySearchFunc(items, name, func(it item, name string) int { return strings.Compare(it.name, name) })
			items = slices.Insert(items, at, newItem(dir, name, fs.FileInfoToDirEntry(info)))
		}
	}
	return items
}
