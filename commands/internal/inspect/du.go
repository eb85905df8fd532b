package inspect

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/commands/internal/glob"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/vfs"
)

var duCommand = command.Command{
	Name: "du", Usage: "[OPTION]... [FILE]...", Summary: "add up the room that files take",
	Details: "Files take whole blocks of 4096 bytes; -b gives their true sizes. Remote pages are fetched to learn them.", New: command.New[du],
}

type du struct {
	lines
	all, summarize, total, separate bool
	apparent, inodes, oneMount      bool
	recount, timed                  bool
	maxDepth                        int
	unit                            meta.Unit
	least, most                     int64
	excluded, excludeFiles          []string
	nameList, timeLayout            string
	walk                            vfs.Walk

	c        *command.Call
	zone     *time.Location
	sizes    meta.Scout
	excludes glob.Set
	// counted holds the operands so far, which a later one must not count again.
	counted map[string]bool
}

// usage is the sum over some files.
type usage struct {
	amount int64
	latest time.Time
}

func (u *usage) add(other usage) {
	if u.amount += other.amount; other.latest.After(u.latest) {
		u.latest = other.latest
	}
}

// Flags declares GNU's flags.
func (d *du) Flags(set *option.Set) {
	d.maxDepth, d.unit, d.most = math.MaxInt, meta.Blocks(1024), math.MaxInt64
	d.timeLayout, _ = meta.TimeStyle("long-iso")
	set.Bool(&d.all, "-a, --all", "list files too")
	set.Bool(&d.summarize, "-s, --summarize", "list only the operands")
	set.Count(&d.maxDepth, "-d, --max-depth=NUM", "list only NUM levels below the operands", "maximum depth")
	set.Bool(&d.total, "-c, --total", "end with a total")
	set.Bool(&d.separate, "-S, --separate-dirs", "leave subdirectories out of a directory's size")
	set.Bool(&d.apparent, "--apparent-size", "count bytes, not blocks")
	set.Func("-b, --bytes", "count and print bytes", func() { d.apparent, d.unit = true, meta.Blocks(1) })
	meta.UnitFlags(set, "-B, --block-size=SIZE", &d.unit)
	option.Choice(set, &d.unit, meta.Blocks(1<<10), "-k", "print sizes in KiB")
	option.Choice(set, &d.unit, meta.Blocks(1<<20), "-m", "print sizes in MiB")
	set.Bool(&d.inodes, "--inodes", "count files, not their sizes")
	set.Value("-t, --threshold=SIZE", "list only sizes of at least SIZE, or at most -SIZE", d.setThreshold)
	set.Strings(&d.excluded, "--exclude=PATTERN", "leave out files that match PATTERN")
	set.Strings(&d.excludeFiles, "-X, --exclude-from=FILE", "leave out files that match a line of FILE")
	set.Bool(&d.oneMount, "-x, --one-file-system", "stay on one file system")
	set.Bool(&d.recount, "-l, --count-links", "count a file as often as it is reached")
	set.Bool(&d.walk.Follow, "-L, --dereference", "follow links")
	set.Bool(&d.walk.FollowRoot, "-D, -H, --dereference-args", "follow links that are operands")
	set.Func("-P, --no-dereference", "follow no link", func() { d.walk = vfs.Walk{} })
	set.Value("--time[=WORD]", "print the time of the latest change", func(string) error {
		d.timed = true
		return nil
	})
	set.Value("--time-style=STYLE", "full-iso, long-iso, iso or +FORMAT", d.setTimeStyle)
	set.String(&d.nameList, "--files0-from=FILE", "read the operands from FILE, each ended by NUL")
	set.Bool(&d.zero, "-0, --null", "end each line with NUL")
}

func (d *du) setThreshold(text string) error {
	number, atMost := strings.CutPrefix(text, "-")
	size, err := filter.ParseSize(number, "invalid --threshold argument")
	if d.least, d.most = int64(size), math.MaxInt64; atMost {
		d.least, d.most = 0, int64(size)
	}
	return err
}

func (d *du) setTimeStyle(style string) error {
	var ok bool
	if d.timeLayout, ok = meta.TimeStyle(style); style == "iso" {
		d.timeLayout = "%F"
	} else if !ok {
		return fmt.Errorf("invalid argument %s for ‘time style’", filter.Quote(style))
	}
	return nil
}

// Run adds up each operand.
func (d *du) Run(_ context.Context, c *command.Call) error {
	d.c, d.counted = c, map[string]bool{}
	roots, err := d.settle()
	if err != nil {
		return err
	}
	d.sizes = meta.Scout{Call: c, Roots: roots, Walk: d.walk, Wants: d.wants}
	defer d.sizes.Stop()
	var total usage
	for _, root := range roots {
		total.add(d.measure(root))
	}
	if d.total {
		d.report(total, "total")
	}
	return nil
}

// settle checks the flags, and returns the operands.
func (d *du) settle() (roots []string, err error) {
	switch {
	case d.summarize && d.all:
		return nil, command.Usagef("cannot both summarize and show all entries")
	case d.summarize && d.maxDepth != 0 && d.maxDepth != math.MaxInt:
		return nil, command.Usagef("warning: summarizing conflicts with --max-depth=%d", d.maxDepth)
	case d.summarize:
		d.maxDepth = 0
	}
	if d.inodes && d.apparent {
		d.c.Warnf("warning: options --apparent-size and -b are ineffective with --inodes")
	}
	if d.inodes && d.unit != meta.Human(1024) && d.unit != meta.Human(1000) {
		d.unit = meta.Blocks(1)
	}
	for _, name := range d.excludeFiles {
		patterns, err := filter.ReadAll(d.c, name)
		if err != nil {
			return nil, err
		}
		d.excluded = slices.AppendSeq(d.excluded, strings.FieldsFuncSeq(string(patterns), func(r rune) bool { return r == '\n' || r == '\r' }))
	}
	d.excludes = glob.NewSet(d.excluded, false)
	now, err := clock.Now(d.c)
	switch d.zone = now.Location(); {
	case err != nil && d.timed:
		return nil, err
	case d.nameList != "":
		return filter.NamesFrom(d.c, d.nameList)
	case len(d.c.Args) == 0:
		return []string{"."}, nil
	}
	return d.c.Args, nil
}

// wants reports whether an entry is counted, and skips a directory that is not.
func (d *du) wants(view *vfs.View, root string, entry *vfs.Entry) bool {
	if d.excludes.MatchTail(entry.Path) || d.oneMount && meta.Device(view, entry.Path) != meta.Device(view, root) {
		entry.Skip()
		return false
	}
	return true
}

// repeats reports whether an entry was counted under an earlier operand.
func (d *du) repeats(entry *vfs.Entry) bool {
	if d.recount || len(d.counted) == 0 {
		return false
	}
	name := d.c.FS.Abs(entry.Path)
	for entry.Depth == 0 && name != "/" && !d.counted[name] {
		name, _ = meta.Split(name)
	}
	return d.counted[name]
}

// openDir is the sums of a directory that is being walked.
type openDir struct{ own, below usage }

func (d *du) measure(root string) usage {
	open := []openDir{{}}
	walk := d.walk
	walk.Leave = true
	for entry := range walk.From(d.c.FS, root) {
		switch {
		case entry.DirEntry == nil:
			d.c.Failf("cannot access %s: %v", command.Quote(entry.Path), entry.Err)
			return usage{}
		case entry.Err != nil:
			d.c.Failf("cannot read directory %s: %v", command.Quote(entry.Path), entry.Err)
		case !d.wants(d.c.FS, root, entry) || d.repeats(entry):
			entry.Skip()
		case entry.Leaving:
			open[entry.Depth].below.add(d.close(entry, open[entry.Depth+1]))
		case entry.IsDir():
			own, _ := d.usageOf(entry)
			open = append(open[:entry.Depth+1], openDir{own: own})
		default:
			own, ok := d.usageOf(entry)
			if open[entry.Depth].own.add(own); ok && (d.all || entry.Depth == 0) {
				d.list(entry, own)
			}
		}
	}
	d.counted[d.c.FS.Abs(root)] = true
	open[0].own.add(open[0].below)
	return open[0].own
}

// close lists a directory, and returns all that it holds.
func (d *du) close(entry *vfs.Entry, dir openDir) usage {
	whole := dir.own
	if whole.add(dir.below); d.separate {
		d.list(entry, dir.own)
	} else {
		d.list(entry, whole)
	}
	return whole
}

func (d *du) usageOf(entry *vfs.Entry) (usage, bool) {
	size := int64(1)
	info, err := entry.Info()
	if err == nil && !d.inodes {
		if size, err = d.sizes.Size(entry.Path, info); !d.apparent {
			size = meta.Usage(info.Mode(), size)
		}
	}
	if err != nil {
		d.c.Failf("cannot access %s: %v", command.Quote(entry.Path), err)
		return usage{}, false
	}
	return usage{size, info.ModTime()}, true
}

func (d *du) list(entry *vfs.Entry, sum usage) {
	if entry.Depth <= d.maxDepth && d.least <= sum.amount && sum.amount <= d.most {
		d.report(sum, meta.Shown(d.c, entry.Path))
	}
}

func (d *du) report(sum usage, name string) {
	if d.timed {
		name = clock.Format(d.timeLayout, cmp.Or(sum.latest, time.Unix(0, 0)).In(d.zone)) + "\t" + name
	}
	d.print(d.c, d.unit.Format(sum.amount)+"\t"+name)
}
