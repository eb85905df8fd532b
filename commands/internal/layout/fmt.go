package layout

import (
	"context"
	"fmt"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var fmtCommand = command.Command{Name: "fmt", Usage: "[OPTION]... [FILE]...", Summary: "fill paragraphs to an even width", New: command.New[filler]}

type filler struct {
	crown, tagged, splitOnly, uniform bool
	// typedPrefix is as given, and prefix is that without the spaces around it.
	typedPrefix, prefix string
	out                 *command.Output
	paragraph
	// usesTabs says that the file has had a tab, so that output may too.
	usesTabs bool
	column   int
}

// margin is the start of an input line.
type margin struct {
	// prefixAt is the column of the prefix, and textAt that of what follows it.
	prefixAt, textAt int
	text             []byte
	ended            bool
	// fills says that the line has the prefix and some text.
	fills bool
}

func (f *filler) Flags(set *option.Set) {
	f.width, f.goal = -1, -1
	set.Bool(&f.crown, "-c, --crown-margin", "keep the indents of the first two lines")
	set.String(&f.typedPrefix, "-p, --prefix=TEXT", "fill only the lines that start with TEXT")
	set.Bool(&f.splitOnly, "-s, --split-only", "break long lines, and join none")
	set.Bool(&f.tagged, "-t, --tagged-paragraph", "like -c, but the first line's indent must differ")
	set.Bool(&f.uniform, "-u, --uniform-spacing", "put one space between words, and two after a sentence")
	filter.Int(set, &f.width, 0, "-w, --width=N", "fill to at most N columns, not 75", "invalid width")
	filter.Int(set, &f.width, 0, "-NUM", "", "invalid width")
	filter.Int(set, &f.goal, 0, "-g, --goal=N", "aim for N columns, not 93% of the width", "invalid width")
}

func (f *filler) settleWidths() error {
	const usual, widest = 75, maxHeldBytes / 2
	typed := f.width >= 0
	if !typed {
		f.width = usual
	}
	switch {
	case f.width > widest || f.goal > f.width:
		return fmt.Errorf("invalid width: %s: Numerical result out of range", filter.Quote(fmt.Sprint(max(f.width, f.goal))))
	case f.goal < 0:
		f.goal = f.width * 187 / 200
	case !typed:
		f.width = f.goal + 10
	}
	return nil
}

func (f *filler) Run(_ context.Context, c *command.Call) error {
	if err := f.settleWidths(); err != nil {
		return err
	}
	f.out, f.prefix = c.Out, strings.Trim(f.typedPrefix, " ")
	for in := range c.InputsFailing(c.Args, "cannot open %q for reading: %v", "%s: %v") {
		f.usesTabs, f.otherIndent = false, 0
		for line := f.readLine(in); line.ended || line.textAt > 0 || len(line.text) > 0; {
			if line.fills {
				line = f.fillParagraph(in, line)
			} else {
				f.copyLine(line)
				line = f.readLine(in)
			}
		}
	}
	return nil
}

func (f *filler) readLine(in *command.Input) (m margin) {
	text, end := filter.Chomp(in.Line('\n'), '\n')
	text, m.textAt = f.skipSpace(text, 0)
	unindented := strings.TrimLeft(f.typedPrefix, " ")
	leading := len(f.typedPrefix) - len(unindented)
	if m.prefixAt = m.textAt; f.prefix == "" {
		m.prefixAt = min(leading, m.textAt)
	}
	matched := 0
	for matched < min(len(f.prefix), len(text)) && text[matched] == f.prefix[matched] {
		matched++
	}
	if m.text, m.textAt = text[matched:], m.textAt+matched; matched == len(f.prefix) {
		m.text, m.textAt = f.skipSpace(m.text, m.textAt)
	}
	m.ended = len(end) > 0
	m.fills = len(m.text) > 0 && m.prefixAt >= leading && m.textAt >= m.prefixAt+len(unindented)
	return m
}

func (f *filler) skipSpace(text []byte, column int) ([]byte, int) {
	for ; len(text) > 0 && (text[0] == ' ' || text[0] == '\t'); text = text[1:] {
		if text[0] == ' ' {
			column++
		} else {
			column, f.usesTabs = nextTab(column), true
		}
	}
	return text, column
}

// copyLine prints a line that is not filled, without the blanks at the end of one that has no text.
func (f *filler) copyLine(line margin) {
	if f.column = 0; line.textAt > line.prefixAt || len(line.text) > 0 {
		f.pad(line.prefixAt)
		f.print(f.prefix[:min(len(f.prefix), line.textAt-line.prefixAt)])
		if len(line.text) > 0 {
			f.pad(line.textAt)
		} else if line.textAt >= line.prefixAt+len(f.prefix) {
			line.ended = true
		}
	}
	if f.out.Bytes(line.text); line.ended {
		f.out.Byte('\n')
	}
}

// fillParagraph prints the paragraph that starts at first, and returns the line after it.
func (f *filler) fillParagraph(in *command.Input, first margin) margin {
	f.prefixAt, f.firstIndent, f.lastLength = first.prefixAt, first.textAt, 0
	f.addWords(first)
	line := f.readLine(in)
	continues := func() bool { return line.fills && line.prefixAt == f.prefixAt }
	f.setOtherIndent(continues(), line.textAt)
	for !f.splitOnly && continues() && line.textAt == f.otherIndent {
		f.addWords(line)
		line = f.readLine(in)
	}
	last := &f.words[len(f.words)-1]
	last.period, last.endsSentence = true, true
	f.chooseBreaks()
	f.printLines(len(f.words))
	return line
}

func (f *filler) setOtherIndent(continues bool, indent int) {
	const taggedIndent = 3
	switch {
	case f.splitOnly || !f.crown && !f.tagged || f.crown && !continues:
		f.otherIndent = f.firstIndent
	case continues && (f.crown || indent != f.firstIndent):
		f.otherIndent = indent
	case f.otherIndent != f.firstIndent:
	case f.firstIndent == 0:
		f.otherIndent = taggedIndent
	default:
		f.otherIndent = 0
	}
}

func (f *filler) addWords(line margin) {
	// The words outlast the input's buffer, and share one copy of it.
	kept := string(line.text)
	for text, column := line.text, line.textAt; len(text) > 0; {
		size := 1
		for size < len(text) && (text[size] > ' ' || text[size] < '\t' || '\r' < text[size] && text[size] < ' ') {
			size++
		}
		if f.heldBytes+size > maxHeldBytes {
			f.printPart(column)
		}
		w, end := newWord(kept[len(kept)-len(text):][:size]), column+size
		text, column = f.skipSpace(text[size:], end)
		w.space = column - end
		w.endsSentence = len(text) == 0 && !line.ended || w.period && (len(text) == 0 || w.space > 1)
		if len(text) == 0 || f.uniform {
			if w.space = 1; w.endsSentence {
				w.space = 2
			}
		}
		if len(f.words) == maxHeldWords {
			f.printPart(column)
		}
		f.words, f.heldBytes = append(f.words, w), f.heldBytes+size
	}
}

// printPart prints the start of a very long paragraph.
func (f *filler) printPart(column int) {
	if f.setOtherIndent(true, column); len(f.words) > 0 {
		f.chooseBreaks()
		f.printLines(f.bestSplit())
	}
}

// printLines prints and drops the words before end.
func (f *filler) printLines(end int) {
	for start := 0; start < end; start = f.words[start].nextLine {
		f.column = 0
		f.pad(f.prefixAt)
		f.print(f.prefix)
		f.pad(f.indent(start))
		space := 0
		for _, w := range f.words[start:f.words[start].nextLine] {
			f.pad(f.column + space)
			f.print(w.text)
			space, f.heldBytes = w.space, f.heldBytes-len(w.text)
		}
		f.lastLength = f.column
		f.out.Byte('\n')
	}
	f.words = f.words[:copy(f.words, f.words[end:])]
}

func (f *filler) print(text string) {
	f.out.Print(text)
	f.column += len(text)
}

// pad moves on to a column.
func (f *filler) pad(target int) {
	if lastStop := target - target%tabWidth; f.usesTabs && f.column+1 < lastStop {
		for ; f.column < lastStop; f.column = nextTab(f.column) {
			f.out.Byte('\t')
		}
	}
	filter.Repeat(f.out, ' ', target-f.column)
	f.column = max(f.column, target)
}
