package linediff

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strconv"
)

// Hunk is changes that lie close together. Its spans include the context.
type Hunk struct {
	Old, New Span
	Changes  []Change
}

// Hunks groups the changes, and leaves out groups that are wholly ignorable.
func (d Diff) Hunks(context int) iter.Seq[Hunk] {
	context = min(context, d.Old.Len())
	return func(yield func(Hunk) bool) {
		for rest := d.Changes; len(rest) > 0; {
			count := 1
			for count < len(rest) && joins(rest[count-1], rest[count], context) {
				count++
			}
			group, first, last := rest[:count], rest[0], rest[count-1]
			rest = rest[count:]
			if slices.ContainsFunc(group, func(c Change) bool { return !c.Ignorable }) && !yield(Hunk{
				Span{max(first.Old.Start-context, 0), min(last.Old.End+context, d.Old.Len())},
				Span{max(first.New.Start-context, 0), min(last.New.End+context, d.New.Len())},
				group,
			}) {
				return
			}
		}
	}
}

func joins(previous, next Change, context int) bool {
	gap := next.Old.Start - previous.Old.End
	return gap < context || gap <= 2*context && !next.Ignorable
}

// Palette is the SGR parameters, such as "31", of each kind of line. The zero value adds no colour.
type Palette struct{ Header, Range, Deleted, Added string }

// Colors is the usual palette.
func Colors() Palette { return Palette{"1", "36", "31", "32"} }

// Paint wraps text in a colour of a Palette.
func Paint(color, text string) string {
	if color == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// noNewline follows a last line that lacks its newline.
const noNewline = "\\ No newline at end of file\n"

// AppendLine appends a line of a diff: a mark, then a line of one of the texts.
func AppendLine(buffer []byte, color, mark string, line []byte) []byte {
	text, complete := bytes.CutSuffix(line, []byte{'\n'})
	if color == "" {
		buffer = append(append(buffer, mark...), text...)
	} else {
		buffer = append(buffer, Paint(color, mark+string(text))...)
	}
	if buffer = append(buffer, '\n'); !complete {
		buffer = append(buffer, noNewline...)
	}
	return buffer
}

// Unified prints hunks as diff -u does. The two lines that name the files are the caller's.
type Unified struct {
	Context int
	Palette Palette
	// Heading, if set, gives the text after the @@ of a hunk that starts at an old line.
	Heading func(line int) string
	// AppendLine, if set, stands in for the function of that name.
	AppendLine func(buffer []byte, color, mark string, line []byte) []byte
}

// Write prints every hunk.
func (u Unified) Write(w io.Writer, d Diff) (err error) {
	if u.AppendLine == nil {
		u.AppendLine = AppendLine
	}
	var buffer []byte
	flush := func() {
		if err == nil {
			_, err = w.Write(buffer)
		}
		buffer = buffer[:0]
	}
	lines := func(color, mark string, text Text, span Span) {
		for i := span.Start; i < span.End; i++ {
			if buffer = u.AppendLine(buffer, color, mark, text.Line(i)); len(buffer) > 32<<10 {
				flush()
			}
		}
	}
	for hunk := range d.Hunks(u.Context) {
		buffer = append(buffer, u.Header(hunk)...)
		at := hunk.Old.Start
		for _, change := range hunk.Changes {
			lines("", " ", d.Old, Span{at, change.Old.Start})
			lines(u.Palette.Deleted, "-", d.Old, change.Old)
			lines(u.Palette.Added, "+", d.New, change.New)
			at = change.Old.End
		}
		lines("", " ", d.Old, Span{at, hunk.Old.End})
	}
	flush()
	return err
}

// Header is the line that opens a hunk.
func (u Unified) Header(hunk Hunk) string {
	header := Paint(u.Palette.Range, "@@ -"+hunk.Old.Counted()+" +"+hunk.New.Counted()+" @@")
	if u.Heading != nil {
		if heading := u.Heading(hunk.Old.Start); heading != "" {
			header += " " + heading
		}
	}
	return header + "\n"
}

// Counted writes the span as a unified hunk's header does: first line and count.
func (s Span) Counted() string {
	if s.Len() == 1 {
		return strconv.Itoa(s.End)
	}
	return strconv.Itoa(min(s.Start+1, s.End)) + "," + strconv.Itoa(s.Len())
}

// Bounded writes the span as other formats do: first and last line, with a separator.
func (s Span) Bounded(separator string) string {
	if s.Len() <= 1 {
		return strconv.Itoa(s.End)
	}
	return strconv.Itoa(s.Start+1) + separator + strconv.Itoa(s.End)
}
