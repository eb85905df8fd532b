package layout

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/screen"
)

var fmtCommand = command.Command{Name: "fmt", Usage: "[OPTION]... [FILE]...", Summary: "fill paragraphs to an even width", New: command.New[filler]}

// filler puts as many words on each line as fit, so it never holds more than one line of input.
type filler struct {
	crown, tagged, splitOnly, uniform bool
	prefix                            string
	width, goal                       int
	out                               *command.Output

	// lines counts the input lines of the paragraph so far, and margin starts its next output line.
	lines  int
	margin margin
	// column is where the output stands, and gap how many spaces the next word needs before it.
	column, gap int
}

// margin is what comes before the words of a line: the prefix, and the blanks around it.
type margin struct {
	text  string
	width int
}

// proseLine is a line of input. It has no words if it is blank or lacks the prefix.
type proseLine struct {
	margin margin
	words  string
}

func (f *filler) Flags(set *option.Set) {
	set.Bool(&f.crown, "-c, --crown-margin", "keep the indents of the first two lines")
	set.String(&f.prefix, "-p, --prefix=TEXT", "fill only the lines that start with TEXT")
	set.Bool(&f.splitOnly, "-s, --split-only", "break long lines, and join none")
	set.Bool(&f.tagged, "-t, --tagged-paragraph", "like -c, but the first line's indent must differ")
	set.Bool(&f.uniform, "-u, --uniform-spacing", "put one space between words, and two after a sentence")
	f.width, f.goal = -1, -1
	filter.Int(set, &f.width, 0, "-w, --width=N", "fill to at most N columns, not 75", "invalid width")
	filter.Int(set, &f.width, 0, "-NUM", "", "invalid width")
	filter.Int(set, &f.goal, 0, "-g, --goal=N", "end a line once it has N columns", "invalid width")
}

func (f *filler) Run(_ context.Context, c *command.Call) error {
	switch {
	case f.width < 0 && f.goal < 0:
		f.width, f.goal = 75, 75
	case f.width < 0:
		f.width = f.goal + 10
	case f.goal < 0:
		f.goal = f.width
	}
	if f.goal > f.width {
		return fmt.Errorf("the goal of %d is more than the width of %d", f.goal, f.width)
	}
	f.out, f.prefix = c.Out, strings.Trim(f.prefix, " ")
	for in := range c.InputsFailing(c.Args, "cannot open %q for reading: %v", "%s: %v") {
		f.fillFile(in)
	}
	return nil
}

func (f *filler) fillFile(in *command.Input) {
	// A line waits for the one after it, whose margin it may need under -c and -t.
	var waiting proseLine
	for text := range in.Lines('\n') {
		line := f.parse(string(text))
		f.fill(waiting, line)
		waiting = line
		if line.words != "" {
			continue
		}
		if f.prefix == "" {
			text = nil
		}
		f.out.Line(text)
	}
	f.fill(waiting, proseLine{})
}

func (f *filler) parse(text string) proseLine {
	rest, ok := strings.CutPrefix(strings.TrimLeft(text, " \t"), f.prefix)
	if !ok {
		return proseLine{}
	}
	rest = strings.TrimLeft(rest, " \t")
	start := text[:len(text)-len(rest)]
	return proseLine{margin{start, columnAfter(0, start)}, strings.TrimRight(rest, " \t\r")}
}

// fill prints the words of a line, and ends the paragraph unless the next line belongs to it.
func (f *filler) fill(line, next proseLine) {
	if line.words == "" {
		return
	}
	f.lines++
	continues := f.joins(line, next)
	if f.lines == 1 {
		f.margin = line.margin
		f.startLine()
		if continues {
			f.margin = next.margin
		}
	}
	inputColumn := line.margin.width
	for rest := line.words; rest != ""; {
		end := strings.IndexAny(rest, " \t")
		if end < 0 {
			end = len(rest)
		}
		word, after := rest[:end], strings.TrimLeft(rest[end:], " \t")
		wordEnd := inputColumn + f.printWord(word)
		inputColumn = columnAfter(wordEnd, rest[end:len(rest)-len(after)])
		f.gap = f.gapAfter(word, inputColumn-wordEnd)
		rest = after
	}
	if !continues {
		f.out.Byte('\n')
		f.lines = 0
	}
}

func (f *filler) joins(line, next proseLine) bool {
	aligned := line.margin.width == next.margin.width
	switch {
	case next.words == "" || f.splitOnly:
		return false
	case f.lines == 1 && f.crown:
		return true
	case f.lines == 1 && f.tagged:
		return !aligned
	}
	return aligned
}

func (f *filler) startLine() {
	f.out.Print(f.margin.text)
	f.column, f.gap = f.margin.width, 0
}

// printWord returns the word's width.
func (f *filler) printWord(word string) int {
	width := screen.Width(word)
	if f.gap > 0 && (f.column >= f.goal || f.column+f.gap+width > f.width) {
		f.out.Byte('\n')
		f.startLine()
	}
	filter.Repeat(f.out, ' ', f.gap)
	f.out.Print(word)
	f.column += f.gap + width
	return width
}

// gapAfter is the spaces to print after a word that had typed of them, or none because it ended its line.
func (f *filler) gapAfter(word string, typed int) int {
	if typed == 1 || typed > 1 && !f.uniform {
		return typed
	}
	bare := cmp.Or(strings.TrimRight(word, `)]'"`), word)
	if strings.ContainsAny(bare[len(bare)-1:], ".?!") {
		return 2
	}
	return 1
}

// columnAfter is where text ends if it starts at a column.
func columnAfter(column int, text string) int {
	for _, r := range text {
		if r == '\t' {
			column += tabWidth - column%tabWidth
		} else {
			column += screen.RuneWidth(r)
		}
	}
	return column
}
