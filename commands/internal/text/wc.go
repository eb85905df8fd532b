package text

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/screen"
)

var wcCommand = command.Command{Name: "wc", ShowsPart: true, Usage: "[OPTION]... [FILE]...", Summary: "count lines, words and bytes", New: command.New[wc]}

// The columns of wc, in the order that it prints them.
const (
	wcLines = iota
	wcWords
	wcChars
	wcBytes
	wcLongest
	wcColumns
)

type wc struct {
	shown [wcColumns]bool
	list  string
	// bytewise says that no byte past ASCII is printable, or part of a longer character.
	bytewise bool
}

func (w *wc) Flags(set *option.Set) {
	set.Bool(&w.shown[wcBytes], "-c, --bytes", "count bytes")
	set.Bool(&w.shown[wcChars], "-m, --chars", "count characters")
	set.Bool(&w.shown[wcLines], "-l, --lines", "count newlines")
	set.Bool(&w.shown[wcLongest], "-L, --max-line-length", "print the display width of the widest line")
	set.Bool(&w.shown[wcWords], "-w, --words", "count words")
	set.String(&w.list, "--files0-from=FILE", "read the names from FILE, each ended by NUL")
}

func (w *wc) Run(_ context.Context, c *command.Call) (err error) {
	if w.shown == [wcColumns]bool{} {
		w.shown = [wcColumns]bool{wcLines: true, wcWords: true, wcBytes: true}
	}
	w.bytewise = c.InByteLocale()
	names := c.Args
	if w.list != "" {
		if names, err = filter.NamesFrom(c, w.list); len(names) == 0 {
			return err
		}
	}
	width := w.columnWidth(c, filter.OrStdin(names))
	var total [wcColumns]int64
	for in := range c.Inputs(names) {
		counts, label := w.count(in), in.Name
		if len(names) == 0 {
			label = ""
		}
		w.print(c.Out, counts, width, label)
		for column, n := range counts[:wcLongest] {
			total[column] += n
		}
		total[wcLongest] = max(total[wcLongest], counts[wcLongest])
	}
	if len(names) > 1 {
		w.print(c.Out, total, width, "total")
	}
	return nil
}

// columnWidth has room for the total size of the files, and for 7 digits if a size is unknown.
func (w *wc) columnWidth(c *command.Call, names []string) int {
	columns := 0
	for _, shown := range w.shown {
		if shown {
			columns++
		}
	}
	if len(names) == 1 && columns == 1 {
		return 1
	} else if w.list != "" && filter.Size(c, w.list) == filter.Unsized {
		return 1
	}
	least, total := 1, int64(0)
	for name := range c.Prefetched(names) {
		if size := filter.Size(c, name); size == filter.Unsized {
			least = 7
		} else {
			total += size
		}
	}
	return max(least, len(strconv.FormatInt(total, 10)))
}

func (w *wc) print(out *command.Output, counts [wcColumns]int64, width int, label string) {
	gap := ""
	for column, n := range counts {
		if w.shown[column] {
			out.Print(gap)
			out.Int(n, width)
			gap = " "
		}
	}
	if strings.Contains(label, "\n") {
		label = command.Quote(label)
	}
	if label != "" {
		out.Byte(' ')
		out.Print(label)
	}
	out.Byte('\n')
}

func (w *wc) count(in *command.Input) [wcColumns]int64 {
	var t tally
	if w.shown == [wcColumns]bool{wcBytes: true} {
		if size, ok := in.Remaining(); ok {
			t.counts[wcBytes] = size
			in.Skip(size)
		}
	}
	decodes := w.shown[wcWords] || w.shown[wcChars]
	for wanted := 1; ; {
		block := in.Peek(wanted)
		ended := len(block) < wanted
		whole := block
		if w.bytewise {
			whole = masked(block)
		} else if !ended {
			whole = filter.WholeRunes(block)
		}
		t.counts[wcBytes] += int64(len(whole))
		if w.shown[wcLines] {
			t.counts[wcLines] += int64(bytes.Count(whole, []byte{'\n'}))
		}
		if decodes {
			t.addWords(whole)
		}
		if w.shown[wcLongest] {
			t.addWidths(whole)
		}
		in.Discard(len(whole))
		if wanted = len(block) - len(whole) + 1; ended {
			return t.counts
		}
	}
}

// masked returns a copy in which DEL, which is not printable, stands for each byte past ASCII.
func masked(block []byte) []byte {
	block = bytes.Clone(block)
	for i, b := range block {
		block[i] = min(b, unicode.MaxASCII)
	}
	return block
}

type tally struct {
	counts [wcColumns]int64
	// inWord is 1 or 0, so that counting needs no branch.
	inWord int64
	column int64
}

// addWords counts words and characters. What is neither printable nor a space neither starts nor ends a word.
func (t *tally) addWords(text []byte) {
	words, inWord, chars := int64(0), t.inWord, int64(len(text))
	for i := 0; i < len(text); {
		b, now := text[i], inWord
		if b-' ' < 0x7f-' ' {
			now = int64(' '-int32(b)) >> 63 & 1
			i++
		} else if b < utf8.RuneSelf {
			if '\t' <= b && b <= '\r' {
				now = 0
			}
			i++
		} else {
			r, size := utf8.DecodeRune(text[i:])
			if i, chars = i+size, chars-int64(size-1); size == 1 {
				chars--
			} else if screen.IsPrint(r) {
				if now = 1; r <= 0x3000 && (unicode.IsSpace(r) || r == 0x2060) {
					now = 0
				}
			}
		}
		words += now &^ inWord
		inWord = now
	}
	t.counts[wcWords] += words
	t.counts[wcChars] += chars
	t.inWord = inWord
}

func (t *tally) addWidths(text []byte) {
	column, longest := t.column, t.counts[wcLongest]
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case filter.IsPrint(b):
			column++
		case b == '\n' || b == '\r' || b == '\f':
			column, longest = 0, max(longest, column)
		case b == '\t':
			column += 8 - column%8
		case b >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(text[i:])
			if i += size - 1; size > 1 && screen.IsPrint(r) {
				column += int64(screen.RuneWidth(r))
			}
		}
	}
	t.column, t.counts[wcLongest] = column, max(longest, column)
}
