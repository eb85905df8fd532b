package list

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/meta"
	"lx/internal/base/plural"
	"lx/internal/base/quoting"
)

// treeLooks says what each row shows.
type treeLooks struct {
	branches                              branches
	flat, fullPaths, marks, quoted        bool
	inodes, devices, modes, users, groups bool
	sized, human, si, dated, detailsFirst bool
	timeLayout                            string
	zone                                  *time.Location
	palette                               meta.Palette
	// respell, unless nil, replaces the usual octal escapes.
	respell func(name string) string
}

// treePrinter writes rows in one of the formats.
type treePrinter interface {
	row(r *row)
	// end writes the report, unless that is nil, and whatever closes the output.
	end(report *tally)
}

func (t *tree) newPrinter(out *command.Output) treePrinter {
	switch t.format {
	case asJSON:
		return newJSONTree(t, out)
	case asXML:
		return newXMLTree(t, out)
	}
	return &textTree{tree: t, out: out}
}

// detail is one fact about a file, as the text and the other formats show it.
type detail struct {
	key, value string
	// width pads the value as %*s does. With none, only JSON and XML show it.
	width   int
	numeric bool
}

func (t *tree) details(r *row) (all []detail) {
	if r.DirEntry == nil {
		return nil
	}
	if t.inodes {
		all = append(all, detail{"inode", strconv.FormatInt(meta.Inode(t.c.FS, r.path()), 10), 7, true})
	}
	if t.devices {
		all = append(all, detail{"dev", strconv.FormatInt(meta.Device(t.c.FS, r.path()), 10), 3, true})
	}
	if t.modes {
		all = append(all, detail{"mode", fmt.Sprintf("%04o", uint32(meta.BitsOf(r.mode))), 0, false}, detail{"prot", meta.ModeString(r.mode), 1, false})
	}
	if t.users {
		all = append(all, detail{"user", meta.Owner, -8, false})
	}
	if t.groups {
		all = append(all, detail{"group", meta.Owner, -8, false})
	}
	if t.sized {
		all = append(all, t.sizeDetail(r.size, r.unknown))
	}
	if t.dated {
		all = append(all, detail{"time", t.timeText(r.modified), 1, false})
	}
	return all
}

func (t *tree) sizeDetail(size int64, unknown bool) detail {
	d := detail{key: "size", value: strconv.FormatInt(size, 10), width: 11, numeric: !t.human}
	if t.human {
		d.value, d.width = t.shortSize(size), 4
	}
	if unknown {
		d.value, d.numeric = "?", false
	}
	return d
}

// shortSize writes a size in the largest unit that it fills, with a decimal if it is under ten of them.
func (t *tree) shortSize(size int64) string {
	base, units := 1024.0, "KMGTPE"
	if t.si {
		base, units = 1000, "kMGTPE"
	}
	amount, unit := float64(size), ""
	for i := 0; amount >= base; i++ {
		amount, unit = amount/base, units[i:i+1]
	}
	if unit != "" && amount < 10 {
		return fmt.Sprintf("%.1f%s", amount, unit)
	}
	return fmt.Sprintf("%.0f%s", amount, unit)
}

func (t *tree) shownName(r *row) string {
	if t.fullPaths {
		return r.path()
	}
	return r.name
}

type textTree struct {
	*tree
	out *command.Output
	// indents holds the start of a line at each open depth.
	indents []string
}

func (t *textTree) row(r *row) {
	details := t.bracketed(r)
	if t.detailsFirst {
		t.out.Print(details)
	}
	t.indent(r)
	if !t.detailsFirst {
		t.out.Print(details)
	}
	name, mode := t.shownName(r), r.mode
	t.out.Print(t.palette.Paint(t.spell(name), name, mode))
	if r.target != "" {
		mode = r.targetMode
		t.out.Print(" -> " + t.palette.Paint(t.spell(r.target), r.target, mode))
	}
	if t.marks && !t.dirsOnly {
		t.out.Print(meta.Mark(mode))
	}
	if r.trouble != "" {
		t.out.Print("  [" + r.trouble + "]")
	}
	t.out.Byte('\n')
}

func (t *textTree) indent(r *row) {
	if t.flat || r.depth == 0 {
		t.indents = append(t.indents[:0], "")
		return
	}
	indent, branch, below := t.indents[r.depth-1], t.branches.fork, t.branches.through
	if r.last {
		branch, below = t.branches.last, t.branches.blank
	}
	t.out.Print(indent)
	t.out.Print(branch)
	if r.opened {
		t.indents = append(t.indents[:r.depth], indent+below)
	}
}

func (t *textTree) bracketed(r *row) string {
	var shown []string
	for _, d := range t.details(r) {
		if d.width != 0 {
			shown = append(shown, fmt.Sprintf("%*s", d.width, d.value))
		}
	}
	if shown == nil {
		return ""
	}
	return "[" + strings.Join(shown, " ") + "]  "
}

func (t *textTree) spell(name string) string {
	if t.respell != nil {
		name = t.respell(name)
	} else {
		name = quoting.Respell(name, "", quoting.Octal)
	}
	if t.quoted {
		return `"` + name + `"`
	}
	return name
}

func (t *textTree) end(report *tally) {
	if report == nil {
		return
	}
	t.out.Byte('\n')
	if t.totals {
		size, unit := t.sizeDetail(report.bytes, false), " bytes"
		if t.human {
			unit = ""
		}
		t.out.Printf(" %*s%s used in ", size.width, size.value, unit)
	}
	t.out.Print(plural.Count(report.dirs, "directory", "directories"))
	if !t.dirsOnly {
		t.out.Print(", " + plural.Count(report.files, "file", "files"))
	}
	t.out.Byte('\n')
}
