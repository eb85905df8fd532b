package diff

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/linediff"
)

// layout is how lines are shown.
type layout struct {
	context, width, tabSize                int
	impliesContext                         bool
	expandTabs, initialTab, bareEmptyLines bool
	leftColumn, suppressCommon             bool
	palette                                linediff.Palette
	buffer                                 []byte
}

func (l *layout) declare(set *option.Set) {
	l.width, l.tabSize = 130, 8
	filter.Int(set, &l.width, 1, "-W, --width=NUM", "make -y at most NUM columns wide (130)", "width")
	set.Bool(&l.leftColumn, "--left-column", "with -y, show common lines on the left only")
	set.Bool(&l.suppressCommon, "--suppress-common-lines", "with -y, leave out common lines")
	set.Bool(&l.expandTabs, "-t, --expand-tabs", "print tabs as spaces")
	set.Bool(&l.initialTab, "-T, --initial-tab", "put a tab before each line")
	filter.Int(set, &l.tabSize, 1, "--tabsize=NUM", "tab stops are NUM columns apart (8)", "tabsize")
	set.Bool(&l.bareEmptyLines, "--suppress-blank-empty", "put no space before an empty line")
}

// appendLine is linediff.AppendLine with the flags about tabs and blanks.
func (l *layout) appendLine(buffer []byte, color, mark string, line []byte) []byte {
	if l.bareEmptyLines && line[0] == '\n' {
		mark = strings.TrimRight(mark, " ")
	} else if l.initialTab && mark != "" {
		mark = strings.TrimSuffix(mark, " ") + "\t"
	}
	return linediff.AppendLine(buffer, color, mark, l.expand(line))
}

func (l *layout) expand(line []byte) []byte {
	if !l.expandTabs {
		return line
	}
	var expanded []byte
	column := 0
	for _, b := range line {
		if b == '\t' {
			expanded, column = append(expanded, bytes.Repeat([]byte{' '}, l.tabSize-column%l.tabSize)...), 0
		} else if expanded = append(expanded, b); filter.IsPrint(b) {
			column++
		}
	}
	return expanded
}

func (d *diff) printLines(color, mark string, text linediff.Text, span linediff.Span) {
	for i := span.Start; i < span.End; i++ {
		d.buffer = d.appendLine(d.buffer[:0], color, mark, text.Line(i))
		d.call.Out.Bytes(d.buffer)
	}
}

func (d *diff) print(p *pair, result linediff.Diff) {
	const fullTime = "2006-01-02 15:04:05.000000000 -0700"
	switch d.style {
	case styleUnified:
		d.printHeaders(p, fullTime, "---", "+++")
		unified := linediff.Unified{Context: d.context, Palette: d.palette, Heading: d.headingFinder(result.Old), AppendLine: d.appendLine}
		_ = unified.Write(d.call.Out, result) // Output ends the command itself when it cannot write.
	case styleContext:
		timeLayout := fullTime
		if d.call.InByteLocale() {
			timeLayout = time.ANSIC
		}
		d.printHeaders(p, timeLayout, "***", "---")
		d.printContext(result)
	case styleSideBySide:
		d.printSideBySide(result)
	case styleMerged:
		d.printMerged(result)
	case styleEd:
		for _, change := range slices.Backward(significant(result)) {
			d.printEd(result, change)
		}
	case styleRCS:
		for _, change := range significant(result) {
			d.printRCS(result, change)
		}
	default:
		for _, change := range significant(result) {
			d.printNormal(result, change)
		}
	}
}

func significant(result linediff.Diff) []linediff.Change {
	return slices.DeleteFunc(result.Changes, func(c linediff.Change) bool { return c.Ignorable })
}

func action(change linediff.Change) string {
	switch {
	case change.Old.Len() == 0:
		return "a"
	case change.New.Len() == 0:
		return "d"
	}
	return "c"
}

func (d *diff) printNormal(result linediff.Diff, change linediff.Change) {
	d.call.Out.Println(linediff.Paint(d.palette.Range, change.Old.Bounded(",")+action(change)+change.New.Bounded(",")))
	d.printLines(d.palette.Deleted, "< ", result.Old, change.Old)
	if action(change) == "c" {
		d.call.Out.Println("---")
	}
	d.printLines(d.palette.Added, "> ", result.New, change.New)
}

func (d *diff) printEd(result linediff.Diff, change linediff.Change) {
	out := d.call.Out
	out.Println(change.Old.Bounded(",") + action(change))
	for i := change.New.Start; i < change.New.End; i++ {
		line, last := result.New.Line(i), i == change.New.End-1
		switch dot := string(line) == ".\n"; {
		case dot && last:
			out.Print("..\n.\ns/.//\n")
		case dot: // A lone dot would end the text.
			out.Print("..\n.\ns/.//\na\n")
		case last:
			out.Printf("%s.\n", d.expand(line))
		default:
			out.Bytes(d.expand(line))
		}
	}
}

func (d *diff) printRCS(result linediff.Diff, change linediff.Change) {
	if change.Old.Len() > 0 {
		d.call.Out.Printf("d%d %d\n", change.Old.Start+1, change.Old.Len())
	}
	if change.New.Len() > 0 {
		d.call.Out.Printf("a%d %d\n", change.Old.End, change.New.Len())
	}
	for i := change.New.Start; i < change.New.End; i++ {
		d.call.Out.Bytes(d.expand(result.New.Line(i)))
	}
}

func (d *diff) printContext(result linediff.Diff) {
	heading := d.headingFinder(result.Old)
	for hunk := range result.Hunks(d.context) {
		d.call.Out.Println(strings.TrimSuffix("*************** "+heading(hunk.Old.Start), " "))
		d.call.Out.Println(linediff.Paint(d.palette.Range, "*** "+hunk.Old.Bounded(",")+" ****"))
		d.printContextHalf(d.palette.Deleted, "- ", result.Old, hunk.Old, hunk.Changes)
		swapped := make([]linediff.Change, len(hunk.Changes))
		for i, change := range hunk.Changes {
			swapped[i] = linediff.Change{Old: change.New, New: change.Old}
		}
		d.call.Out.Println(linediff.Paint(d.palette.Range, "--- "+hunk.New.Bounded(",")+" ----"))
		d.printContextHalf(d.palette.Added, "+ ", result.New, hunk.New, swapped)
	}
}

// printContextHalf prints the old side of the changes, unless none touches it.
func (d *diff) printContextHalf(color, loneMark string, text linediff.Text, rest linediff.Span, changes []linediff.Change) {
	if !slices.ContainsFunc(changes, func(c linediff.Change) bool { return c.Old.Len() > 0 }) {
		return
	}
	for _, change := range changes {
		mark := loneMark
		if change.New.Len() > 0 {
			mark = "! "
		}
		d.printLines(color, "  ", text, linediff.Span{Start: rest.Start, End: change.Old.Start})
		d.printLines(color, mark, text, change.Old)
		rest.Start = change.Old.End
	}
	d.printLines(color, "  ", text, rest)
}

// headingWidth is how many bytes of a line head a hunk.
const headingWidth = 40

// headingFinder returns a function that gives the nearest line, before the given
// one, that -F or -p matches. It must be asked about the hunks in order.
func (d *diff) headingFinder(text linediff.Text) func(line int) string {
	heading, next := "", 0
	return func(line int) string {
		for ; d.headings != nil && next < line; next++ {
			if candidate := bytes.TrimSuffix(text.Line(next), newline); d.matches(d.headings, candidate) {
				heading = string(bytes.TrimSpace(candidate))
			}
		}
		end := min(len(heading), headingWidth)
		for end > 0 && end < len(heading) && !utf8.RuneStart(heading[end]) {
			end--
		}
		return strings.TrimRight(heading[:end], " \t")
	}
}

// eachGroup goes through both texts: common lines, then a change, and so on.
func eachGroup(result linediff.Diff, visit func(group linediff.Change, common bool)) {
	var at linediff.Change
	upTo := func(oldEnd, newEnd int) {
		if at.Old.End < oldEnd || at.New.End < newEnd {
			visit(linediff.Change{Old: linediff.Span{Start: at.Old.End, End: oldEnd}, New: linediff.Span{Start: at.New.End, End: newEnd}}, true)
		}
	}
	for _, change := range significant(result) {
		upTo(change.Old.Start, change.New.Start)
		visit(change, false)
		at = change
	}
	upTo(result.Old.Len(), result.New.Len())
}
