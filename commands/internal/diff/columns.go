package diff

import (
	"bytes"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/internal/linediff"
	"lx/internal/screen"
)

// columns prints the rows of diff -y.
type columns struct {
	*layout
	out *command.Output
	// half is the width of each text, and rightStart where the second begins.
	half, rightStart int
}

func (d *diff) printSideBySide(result linediff.Diff) {
	const gutter = 3
	c, step := columns{layout: &d.layout, out: d.call.Out, rightStart: d.width}, d.layout.tabSize
	if d.expandTabs {
		step = 1
	}
	offset := (d.width + step + gutter) / (2 * step) * step
	if c.half = max(0, min(offset-gutter, d.width-offset)); c.half > 0 {
		c.rightStart = offset
	}
	eachGroup(result, func(group linediff.Change, common bool) {
		for i := 0; i < max(group.Old.Len(), group.New.Len()) && (!common || !d.suppressCommon); i++ {
			var left, right []byte
			if i < group.Old.Len() {
				left = result.Old.Line(group.Old.Start + i)
			}
			if i < group.New.Len() && (!common || !d.leftColumn || left == nil) {
				right = result.New.Line(group.New.Start + i)
			}
			c.row(left, separator(left, right, common), right)
		}
	})
}

func separator(left, right []byte, common bool) byte {
	marks := "<>|/\\"
	if common {
		marks = "()   "
	}
	switch leftEnds, rightEnds := bytes.HasSuffix(left, newline), bytes.HasSuffix(right, newline); {
	case right == nil:
		return marks[0]
	case left == nil:
		return marks[1]
	case leftEnds == rightEnds:
		return marks[2]
	case leftEnds:
		return marks[3]
	}
	return marks[4]
}

func (c *columns) row(left []byte, mark byte, right []byte) {
	color := ""
	switch mark {
	case '<':
		color = c.palette.Deleted
	case '>':
		color = c.palette.Added
	}
	if color != "" {
		c.out.Print("\x1b[" + color + "m")
		defer c.out.Print("\x1b[0m")
	}
	column := c.cell(left, 0)
	if mark != ' ' {
		column = c.pad(column, (c.half+c.rightStart-1)/2) + 1
		c.out.Byte(mark)
	}
	if len(right) > 0 && right[0] != '\n' {
		c.cell(right, c.pad(column, c.rightStart))
	}
	if bytes.HasSuffix(left, newline) || bytes.HasSuffix(right, newline) {
		c.out.Byte('\n')
	}
}

func (c *columns) pad(from, to int) int {
	for !c.expandTabs && from+c.tabSize-from%c.tabSize <= to {
		c.out.Byte('\t')
		from += c.tabSize - from%c.tabSize
	}
	filter.Repeat(c.out, ' ', to-from)
	return to
}

// cell prints as much of a line as fits, and returns the width that it took.
func (c *columns) cell(line []byte, indent int) (printed int) {
	for printed < min(len(line), c.half) && filter.IsPrint(line[printed]) {
		printed++
	}
	c.out.Bytes(line[:printed])
	wanted := printed
	for char := range bytes.SplitSeq(bytes.TrimSuffix(line[printed:], newline), nil) {
		switch r, size := utf8.DecodeRune(char); {
		case r == '\t':
			stop := wanted + c.tabSize - wanted%c.tabSize
			if wanted == printed && (c.expandTabs || stop < c.half) {
				printed = c.pad(printed, min(stop, c.half))
			}
			wanted = stop
		case r == '\r':
			c.out.Byte('\r')
			c.pad(0, indent)
			wanted, printed = 0, 0
		case r == utf8.RuneError && size == 1:
			if wanted < c.half {
				c.out.Bytes(char)
			}
		default:
			if wanted += max(screen.RuneWidth(r), 0); wanted <= c.half {
				printed = wanted
				c.out.Bytes(char)
			}
		}
	}
	return printed
}
