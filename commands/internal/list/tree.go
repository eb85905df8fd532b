package list

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"syscall"
	"time"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/commands/internal/glob"
	"lx/commands/internal/ignore"
	"lx/commands/internal/meta"
	"lx/vfs"
)

const cannotOpen = "error opening dir"

type tree struct {
	ordering
	treeLooks
	all, dirsOnly, follow, oneMount   bool
	levels, fileLimit                 int
	included, excluded                []string
	gitignore, fold, matchDirs, prune bool
	totals, noReport, fromFile        bool
	format                            treeFormat
	color                             when
	outputFile                        string

	c                  *command.Call
	includes, excludes treePatterns
	// sizes is nil unless the listing needs them.
	sizes *meta.Scout
}

// row is one line of the tree. Its DirEntry is nil for a root that is missing.
type row struct {
	item
	depth int
	// last says that no sibling follows, and opened that children do.
	last, opened bool
	// trouble says why a directory shows no children.
	trouble string
	// target and targetMode describe what a link points to.
	target     string
	targetMode fs.FileMode
}

func (r *row) isDir() bool { return r.mode.IsDir() || r.targetMode.IsDir() }

// tally is what the report at the end counts.
type tally struct{ dirs, files, bytes int64 }

// Run prints each operand's tree, then the report.
func (t *tree) begin(c *command.Call) {
	t.c, t.includes, t.excludes = c, compileAlternatives(t.included, t.fold), compileAlternatives(t.excluded, t.fold)
}

func (t *tree) Run(ctx context.Context, c *command.Call) error {
	t.begin(c)
	roots := c.Args
	if len(roots) == 0 {
		roots = []string{"."}
	}
	if t.fromFile {
		if err := t.mountLists(roots); err != nil {
			return err
		}
	}
	if t.dated {
		now, err := clock.Now(c)
		if err != nil {
			return err
		}
		t.zone = now.Location()
	}
	if t.color.holds(c.Terminal.Color && t.outputFile == "") {
		t.palette = meta.NewPalette(c)
	}
	if t.sized || t.needsSizes() {
		t.sizes = &meta.Scout{Call: c, Roots: roots, Walk: t.walk()}
		t.sizes.Walk.Arrange = t.selector()
		defer t.sizes.Stop()
	}
	return filter.WriteFile(ctx, c, t.outputFile, filter.Replace, func(out *command.Output) error {
		t.draw(t.newPrinter(out), roots)
		return nil
	})
}

func (t *tree) draw(printer treePrinter, roots []string) {
	var total tally
	for i, root := range roots {
		if t.fullPaths {
			root = cmp.Or(strings.TrimRight(root, "/"), root)
		}
		rows := t.rows(root)
		if t.totals || t.prune && !t.dirsOnly {
			rows = slices.Values(t.settle(slices.Collect(rows)))
		}
		for r := range rows {
			if r.depth == 0 {
				r.last = i == len(roots)-1
			}
			total.count(r)
			printer.row(r)
		}
	}
	if t.noReport {
		printer.end(nil)
	} else {
		printer.end(&total)
	}
}

// count follows tree 2.1.0, which leaves out an empty root, and adds up every size below the root.
func (t *tally) count(r *row) {
	if r.depth > 0 || !r.opened {
		t.bytes += r.size
	}
	switch {
	case r.DirEntry == nil:
	case !r.isDir():
		t.files++
	case r.depth > 0 || r.opened || r.trouble != "":
		t.dirs++
	}
}

func (t *tree) walk() vfs.Walk { return vfs.Walk{Levels: t.levels, FollowRoot: true, Follow: t.follow} }

// selector returns a Walk.Arrange that drops what is not to be listed.
func (t *tree) selector() func(*vfs.Entry, []fs.DirEntry) []fs.DirEntry {
	rules := ignore.Filter{Hidden: true, NoDot: true, NoExclude: true, NoRequireGit: true}
	withoutIgnored := rules.Arrange(t.c.FS)
	return func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		if t.gitignore {
			children = withoutIgnored(dir, children)
		}
		everyFile := len(t.included) == 0 || dir.Depth == 1 && t.matchesDir(dir.Name())
		return slices.DeleteFunc(children, func(child fs.DirEntry) bool {
			it := newItem(dir.Path, child.Name(), child)
			isDir := it.leadsToDir(t.c.FS)
			return !t.all && it.name[0] == '.' || t.dirsOnly && !isDir || t.excludes.match(it.name, isDir) ||
				!everyFile && !it.mode.IsDir() && !t.includes.match(it.name, isDir)
		})
	}
}

func (t *tree) matchesDir(name string) bool { return t.matchDirs && t.includes.match(name, true) }

// treePatterns are the alternatives of -P or -I. One that ends in a slash is for directories only.
type treePatterns struct{ all, dirs glob.Set }

func compileAlternatives(patterns []string, fold bool) (p treePatterns) {
	for _, alternatives := range patterns {
		for pattern := range strings.SplitSeq(alternatives, "|") {
			if pattern, dirsOnly := strings.CutSuffix(pattern, "/"); dirsOnly {
				p.dirs = append(p.dirs, glob.Compile(pattern, fold))
			} else {
				p.all = append(p.all, glob.Compile(pattern, fold))
			}
		}
	}
	return p
}

func (p treePatterns) match(name string, isDir bool) bool {
	return p.all.Match(name) || isDir && p.dirs.Match(name)
}

// rows yields the tree as it is walked. A row is held until the next step says whether it opens.
func (t *tree) rows(root string) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		var held *row
		// waiting holds, for each open directory, the rows that are yet to be reached.
		var waiting [][]row
		walk, selector := t.walk(), t.selector()
		walk.Arrange = func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
			if children = selector(dir, children); t.fileLimit > 0 && len(children) > t.fileLimit {
				held.trouble = fmt.Sprintf("%d entries exceeds filelimit, not opening dir", len(children))
				if dir.Depth > 0 {
					t.c.Status = 2
				}
				return nil
			}
			held.opened, waiting = len(children) > 0, append(waiting[:dir.Depth], t.arrange(dir, children))
			return children
		}
		for entry := range walk.From(t.c.FS, root) {
			switch {
			case entry.Depth == 0 && held == nil:
				held = t.rootRow(entry)
			case entry.Err != nil:
				held.trouble = t.complain(entry)
			case !yield(held):
				return
			default:
				siblings := &waiting[entry.Depth-1]
				held, *siblings = &(*siblings)[0], (*siblings)[1:]
				if t.oneMount && meta.Device(t.c.FS, entry.Path) != meta.Device(t.c.FS, root) {
					entry.Skip()
				}
			}
		}
		yield(held)
	}
}

func (t *tree) rootRow(entry *vfs.Entry) *row {
	if entry.Err != nil {
		return &row{item: item{name: entry.Path}, trouble: t.complain(entry)}
	}
	root := &row{item: newItem("", entry.Path, entry.DirEntry)}
	if t.describe(&root.item); !entry.IsDir() {
		root.trouble = cannotOpen
	}
	return root
}

// complain reports a directory that cannot be listed, and returns the remark for its row.
func (t *tree) complain(entry *vfs.Entry) string {
	switch {
	case errors.Is(entry.Err, syscall.ELOOP):
		return "recursive, not followed"
	case vfs.IsMissing(entry.Err): // The row says enough.
		t.c.Status = 2
		if name, ok := command.NearestPath(t.c.FS, entry.Path); ok {
			t.c.Note("did you mean %s?", command.Quote(name))
		}
	default:
		t.c.Failf("%s: %v", command.QuoteIfNeeded(entry.Path), entry.Err)
	}
	return cannotOpen
}

func (t *tree) describe(it *item) {
	if t.sizes == nil && !t.needsTimes() && !t.modes && !t.dated && !t.marks && t.palette == nil {
		return
	}
	if err := it.describe(t.sizes); err != nil {
		t.c.Failf("%s: %v", command.QuoteIfNeeded(it.path()), err)
	}
}

// arrange sorts a directory's children in place, and returns their rows.
func (t *tree) arrange(dir *vfs.Entry, children []fs.DirEntry) []row {
	rows := make([]row, len(children))
	for i, child := range children {
		r := &rows[i]
		r.item, r.depth = newItem(dir.Path, child.Name(), child), dir.Depth+1
		if t.describe(&r.item); meta.IsLink(r.mode) || t.follow {
			if r.target, r.targetMode = r.link(t.c.FS); r.target != "" {
				r.mode = fs.ModeSymlink | fs.ModePerm
			}
		}
	}
	if t.sorts() {
		slices.SortFunc(rows, func(a, b row) int { return t.compare(t.c.FS, &a.item, &b.item) })
	}
	for i := range rows {
		children[i], rows[i].last = rows[i].DirEntry, i == len(rows)-1
	}
	return rows
}

// settle applies --prune and --du, which need a whole subtree, to one that starts with its root.
func (t *tree) settle(rows []*row) []*row {
	root, rest := rows[0], rows[1:]
	var subtrees [][]*row
	for len(rest) > 0 {
		end := 1
		for end < len(rest) && rest[end].depth > root.depth+1 {
			end++
		}
		if subtree := t.settle(rest[:end]); !t.prunes(subtree[0]) {
			subtrees = append(subtrees, subtree)
		}
		rest = rest[end:]
	}
	if t.needsSizes() {
		slices.SortFunc(subtrees, func(a, b []*row) int { return t.compare(t.c.FS, &a[0].item, &b[0].item) })
	}
	settled := []*row{root}
	for i, subtree := range subtrees {
		if subtree[0].last = i == len(subtrees)-1; t.totals {
			root.size += subtree[0].size
		}
		settled = append(settled, subtree...)
	}
	root.opened = len(subtrees) > 0
	return settled
}

func (t *tree) prunes(r *row) bool {
	return t.prune && !t.dirsOnly && r.isDir() && !r.opened && r.trouble != cannotOpen && !t.matchesDir(r.name)
}

func (t *tree) timeText(modified time.Time) string {
	return clock.Format(cmp.Or(t.timeLayout, meta.ListingTime(modified)), modified.In(t.zone))
}
