package diff

import (
	"bytes"
	"math"
	"unicode/utf8"

	"lx/commands/command"
	"lx/internal/base/linediff"
	"lx/internal/base/screen"
)

// gutter is the least room between the two texts: a mark, with a space on each side.
const gutter = 3

// columns prints the rows of diff -y.
type columns struct {
	out *command.Output
	// half is the width of each text, and rightStart the column where the second begins.
	half, rightStart int
	tabSize          int
	useTabs          bool
}

// fit shares a row between the two texts. Tabs in the right one only line up
// if it starts at a tab stop, so it takes the stop nearest to an even split.
func (c *columns) fit(width int) {
	evenSplit := float64(width+gutter) / 2
	c.rightStart = int(math.Round(evenSplit))
	if c.useTabs {
		c.rightStart = c.tabSize * int(math.Round(evenSplit/float64(c.tabSize)))
	}
	c.half = min(c.rightStart-gutter, width-c.rightStart)
	if c.half <= 0 { // there is room for the marks only
		c.half, c.rightStart = 0, width
	}
}

func (d *diff) printSideBySide(result linediff.Diff) {
	c := columns{out: d.call.Out, tabSize: d.layout.tabSize, useTabs: !d.expandTabs}
	c.fit(d.width)

	lineOf := func(text linediff.Text, span linediff.Span, i int) []byte {
		if i >= span.Len() {
			return nil
		}
		return text.Line(span.Start + i)
	}
	colors := map[byte]string{'<': d.palette.Deleted, '>': d.palette.Added}
	eachGroup(result, func(group linediff.Change, common bool) {
		if common && d.suppressCommon {
			return
		}
		for i := range max(group.Old.Len(), group.New.Len()) {
			left, right := lineOf(result.Old, group.Old, i), lineOf(result.New, group.New, i)
			if common && d.leftColumn {
				right = nil
			}
			if left != nil || right != nil {
				mark := separator(left, right, common)
				c.printRow(left, mark, right, colors[mark])
			}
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

func (c columns) printRow(left []byte, mark byte, right []byte, color string) {
	if color != "" {
		c.out.Print("\x1b[" + color + "m")
	}
	column := c.printText(left)
	if mark != ' ' {
		middle := (c.half + c.rightStart - 1) / 2
		c.moveTo(column, middle)
		c.out.Byte(mark)
		column = middle + 1
	}
	if len(bytes.TrimRight(right, "\r\n")) > 0 {
		c.moveTo(column, c.rightStart)
		c.printText(right)
	}
	if color != "" {
		c.out.Print(screen.Reset)
	}
	if bytes.HasSuffix(left, newline) || bytes.HasSuffix(right, newline) {
		c.out.Byte('\n')
	}
}

// printText prints as much of a line as fits in its half, and returns the width of that.
// It leaves out the line's end, since a carriage return would send the row back to its start.
func (c columns) printText(line []byte) (width int) {
	for rest := bytes.TrimRight(line, "\r\n"); len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		end := width + max(screen.RuneWidth(r), 0)
		if r == '\t' {
			end = c.nextStop(width)
		}
		if end > c.half {
			break
		}
		if r == '\t' {
			c.moveTo(width, end)
		} else {
			c.out.Bytes(rest[:size])
		}
		width, rest = end, rest[size:]
	}
	return width
}

func (c columns) nextStop(column int) int { return column - column%c.tabSize + c.tabSize }

// moveTo prints the blanks from one column up to another.
func (c columns) moveTo(column, target int) {
	for ; c.useTabs && c.nextStop(column) <= target; column = c.nextStop(column) {
		c.out.Byte('\t')
	}
	for range target - column {
		c.out.Byte(' ')
	}
}
