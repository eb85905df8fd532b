package worddiff

import (
	"bytes"
	"context"
	"io"

	"lx/internal/base/linediff"
)

// Mode is a way to show changed words. All but Brief are git's.
type Mode string

// The modes.
const (
	// None shows whole lines, as diff -u does.
	None Mode = "none"
	// Plain writes [-old-]{+new+}, and Color has only colours.
	Plain Mode = "plain"
	Color Mode = "color"
	// Porcelain puts each run on a line of its own, and a tilde for each line end.
	Porcelain Mode = "porcelain"
	// Brief is Plain with only a few words round each change, after NAME:LINE.
	Brief Mode = "brief"
)

// Modes names them all.
func Modes() []string {
	return []string{string(Plain), string(Color), string(Porcelain), string(Brief), string(None)}
}

// Printer prints the hunks of a diff. The lines that name the files are the caller's.
type Printer struct {
	// Mode is None if it is empty.
	Mode Mode
	// Context is in lines. Brief has none.
	Context int
	Palette linediff.Palette
	// Split, unless nil, says what a word is. None may hold a line end.
	Split Splitter
	// Safe, unless nil, is applied to all that comes from the texts.
	Safe func(string) string
}

// Write prints the changes to a file.
func (p Printer) Write(ctx context.Context, w io.Writer, name string, d linediff.Diff) error {
	if p.Mode == "" || p.Mode == None {
		unified := linediff.Unified{Context: p.Context, Palette: p.Palette}
		if p.Safe != nil {
			unified.AppendLine = func(buffer []byte, color, mark string, line []byte) []byte {
				return linediff.AppendLine(buffer, color, mark, []byte(p.Safe(string(line))))
			}
		}
		return unified.Write(w, d)
	}
	for hunk := range d.Hunks(p.Context) {
		out := &output{Printer: p}
		if p.Mode == Brief {
			for _, c := range hunk.Changes {
				out.brief(ctx, name, c.New.Start+1, d.Old.Lines(c.Old), d.New.Lines(c.New))
			}
		} else {
			out.hunk(ctx, d, hunk)
		}
		if _, err := w.Write(out.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// marking is how a run of words is shown to be kept, removed or added.
type marking struct{ sign, open, close, color string }

func (p Printer) markings() (kept, removed, added marking) {
	return marking{sign: " "}, marking{"-", "[-", "-]", p.Palette.Deleted}, marking{"+", "{+", "+}", p.Palette.Added}
}

type output struct {
	Printer
	bytes.Buffer
}

// run prints some text that is within one line.
func (o *output) run(m marking, text string) {
	if o.Safe != nil {
		text = o.Safe(text)
	}
	switch o.Mode {
	case Porcelain:
		o.WriteString(linediff.Paint(m.color, m.sign+text) + "\n")
	case Color:
		o.WriteString(linediff.Paint(m.color, text))
	default:
		o.WriteString(linediff.Paint(m.color, m.open+text+m.close))
	}
}

func (o *output) endLine() {
	if o.Mode == Porcelain {
		o.WriteByte('~')
	}
	o.WriteByte('\n')
}

func (o *output) runs(m marking, text []byte) {
	for line := range bytes.Lines(text) {
		words, ended := bytes.CutSuffix(line, []byte("\n"))
		if len(words) > 0 {
			o.run(m, string(words))
		}
		if ended {
			o.endLine()
		}
	}
}

func (o *output) hunk(ctx context.Context, d linediff.Diff, hunk linediff.Hunk) {
	o.WriteString(linediff.Unified{Palette: o.Palette}.Header(hunk))
	kept, _, _ := o.markings()
	at := hunk.Old.Start
	contextTo := func(end int) {
		for ; at < end; at++ {
			o.run(kept, string(bytes.TrimSuffix(d.Old.Line(at), []byte("\n"))))
			o.endLine()
		}
	}
	for _, c := range hunk.Changes {
		contextTo(c.Old.Start)
		o.words(ctx, ended(d.Old.Lines(c.Old)), ended(d.New.Lines(c.New)))
		at = c.Old.End
	}
	contextTo(hunk.Old.End)
}

// ended gives a last line the newline that it may lack.
func ended(lines []byte) []byte {
	if len(lines) == 0 || lines[len(lines)-1] == '\n' {
		return lines
	}
	return append(bytes.Clone(lines), '\n')
}

// words prints the edited lines, with the removed words put in.
func (o *output) words(ctx context.Context, old, edited []byte) {
	kept, removed, added := o.markings()
	if len(edited) == 0 {
		o.runs(removed, old)
		return
	}
	split, done := o.Split, 0
	if split == nil {
		split = spaced
	}
	for _, c := range compare(ctx, old, edited, split) {
		o.runs(kept, edited[done:c.edited.Start])
		o.runs(removed, c.old.of(old))
		o.runs(added, c.edited.of(edited))
		done = c.edited.End
	}
	o.runs(kept, edited[done:])
}
