package list

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/meta"
	"lx/internal/base/quoting"
)

// longColumns says what -l prints.
type longColumns struct {
	noOwner, noGroup, author, numeric bool
	sizeUnit                          meta.Unit
	timeStyle                         string

	oldTime, recentTime string
	now                 time.Time
}

func (l *longColumns) settleTimes(c *command.Call) (err error) {
	if l.now, err = clock.Now(c); err != nil {
		return err
	}
	style := strings.TrimPrefix(cmp.Or(l.timeStyle, c.Getenv("TIME_STYLE"), "locale"), "posix-")
	layouts, ok := meta.TimeStyle(style)
	switch {
	case style == "locale":
		layouts = meta.OldTime + "\n" + meta.RecentTime
	case style == "iso":
		layouts = "%Y-%m-%d \n%m-%d %H:%M"
	case !ok:
		return command.Usagef("invalid argument '%s' for 'time style'\nValid arguments are: full-iso, long-iso, iso, locale, +FORMAT", style)
	}
	if l.oldTime, l.recentTime, ok = strings.Cut(layouts, "\n"); !ok {
		l.recentTime = l.oldTime
	}
	return nil
}

func (l *longColumns) owners() (text string) {
	owner := meta.Owner
	if l.numeric {
		owner = strconv.Itoa(meta.OwnerID)
	}
	for _, shown := range [...]bool{!l.noOwner, !l.noGroup, l.author} {
		if shown {
			text += owner + " "
		}
	}
	return text
}

// widths is what lines up the columns of one listing.
type widths struct {
	inode, blocks, links, size int
	// quoted says that some name starts with a quote, so the others start with a space.
	quoted bool
}

func (l *ls) measure(items []item) (w widths) {
	if l.layout == commas {
		return w
	}
	aligns := l.layout == long || l.layout != single && l.width > 0
	aligns = aligns && slices.Contains([]string{"shell", "shell-escape", "c-maybe"}, l.quoting)
	for i := range items {
		it := &items[i]
		if l.inodes {
			w.inode = max(w.inode, len(l.inodeText(it)))
		}
		if l.blocks {
			w.blocks = max(w.blocks, len(l.blocksText(it)))
		}
		if l.layout == long {
			w.links = max(w.links, len(strconv.FormatInt(it.linkCount(l.c.FS), 10)))
			w.size = max(w.size, len(l.sizeText(it)))
		}
		w.quoted = w.quoted || aligns && l.quote(it.name, "") != it.name
	}
	return w
}

func (l *ls) inodeText(it *item) string { return strconv.FormatInt(meta.Inode(l.c.FS, it.path()), 10) }

func (l *ls) blocksText(it *item) string {
	if it.unknown {
		return "?"
	}
	return l.blockUnit.Format(meta.Usage(it.mode, it.size))
}

func (l *ls) sizeText(it *item) string {
	if it.unknown {
		return "?"
	}
	return l.sizeUnit.Format(it.size)
}

// print writes items, with columns wide enough for all of peers.
func (l *ls) print(items, peers []item) {
	if len(items) == 0 {
		return
	}
	out, w := l.c.Out, l.measure(peers)
	switch l.layout {
	case long:
		l.printLong(items, w)
	case single:
		for i := range items {
			out.Print(l.lead(&items[i], w))
			out.Print(l.label(&items[i], w, l.palette))
			out.Byte(l.end)
		}
	default:
		cells := make([]cell, len(items))
		for i := range items {
			lead := l.lead(&items[i], w)
			cells[i] = cell{lead + l.label(&items[i], w, l.palette), len(lead) + meta.Width(l.label(&items[i], w, nil))}
		}
		grid{out, l.layout, l.width, l.tabSize, l.end}.print(cells)
	}
}

func (l *ls) printLong(items []item, w widths) {
	out, owners := l.c.Out, l.owners()
	for i := range items {
		it, layout := &items[i], l.oldTime
		if meta.IsRecent(it.modified) {
			layout = l.recentTime
		}
		out.Print(l.lead(it, w))
		out.Print(meta.ModeString(it.mode))
		out.Int(it.linkCount(l.c.FS), 1+w.links)
		size := l.sizeText(it)
		out.Print(" " + owners + strings.Repeat(" ", w.size-len(size)) + size + " ")
		out.Print(clock.Format(layout, it.modified.In(l.now.Location())))
		out.Byte(' ')
		out.Print(l.label(it, w, l.palette))
		out.Byte(l.end)
	}
}

// lead is the columns of -i and -s.
func (l *ls) lead(it *item, w widths) (text string) {
	if l.inodes {
		text = fmt.Sprintf("%*s ", w.inode, l.inodeText(it))
	}
	if l.blocks {
		text += fmt.Sprintf("%*s ", w.blocks, l.blocksText(it))
	}
	return text
}

// label is a name with its quotes, colour and mark, and in a long listing a link's target.
func (l *ls) label(it *item, w widths, palette meta.Palette) string {
	quoted := l.quote(it.name, "")
	text := palette.Paint(quoted, it.name, it.mode)
	if w.quoted && quoted == it.name {
		text = " " + text
	}
	if l.layout != long || !meta.IsLink(it.mode) {
		return text + l.mark(it.mode)
	}
	target, mode := it.link(l.c.FS)
	if text += " -> " + l.quote(target, ""); l.marks == markDirs {
		return text
	}
	return text + l.mark(mode)
}

func (l *ls) mark(mode fs.FileMode) string {
	switch {
	case l.marks == markAll:
		return meta.Mark(mode)
	case l.marks == markTypes || l.marks == markDirs && mode.IsDir():
		return meta.KindOf(mode).Mark
	}
	return ""
}

// quote writes a name in the quoting style. The special characters need quoting too.
func (l *ls) quote(name, special string) string {
	switch l.quoting {
	case "escape":
		return quoting.C(name, cmp.Or(special, " "))
	case "c", "c-maybe":
		if escaped := quoting.C(name, `"`+special); l.quoting == "c" || escaped != strings.ReplaceAll(name, `\`, `\\`) {
			return `"` + escaped + `"`
		}
		return name
	case "locale", "clocale":
		return "‘" + quoting.C(name, special) + "’"
	case "shell", "shell-always", "shell-escape", "shell-escape-always":
		name = l.quoteForShell(name, special)
	}
	if l.mask.holds(l.c.Terminal.Attached) {
		return meta.Masked(name)
	}
	return name
}

func (l *ls) quoteForShell(name, special string) string {
	if !strings.HasSuffix(l.quoting, "always") && !strings.ContainsAny(name, special) && command.QuoteIfNeeded(name) == name {
		return name
	}
	if strings.Contains(l.quoting, "escape") || meta.Masked(name) == name {
		return command.Quote(name)
	}
	return quoting.Single(name)
}
