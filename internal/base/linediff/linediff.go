// Package linediff compares texts line by line, and prints unified hunks.
//
//	d := linediff.Compare(ctx, old, edited, linediff.Options{Horizon: 3})
//	linediff.Unified{Context: 3}.Write(w, d)
//
// The edits come from github.com/sergi/go-diff. It is slow on long texts and cannot be
// cancelled, so it gets them in pieces, without the lines that only one text has.
// The cuts lie on a shortest edit, unless the texts are so long and so unlike
// that finding one would take many seconds. No result depends on the clock.
package linediff

import (
	"bytes"
	"context"
	"hash/maphash"
	"math"
	"math/bits"
)

// BytesPerLine bounds the memory that Compare needs for each line of either text.
const BytesPerLine = 64

// Text is a text cut into lines.
type Text struct {
	data []byte
	// starts ends with the length of data.
	starts []int
}

// Split cuts data into lines, without copying it.
func Split(data []byte) Text {
	starts := make([]int, 1, bytes.Count(data, []byte{'\n'})+2)
	at := 0
	for line := range bytes.Lines(data) {
		at += len(line)
		starts = append(starts, at)
	}
	return Text{data, starts}
}

// Len is the number of lines.
func (t Text) Len() int { return len(t.starts) - 1 }

// Line returns a line, counted from 0, with its newline if it has one.
func (t Text) Line(i int) []byte { return t.data[t.starts[i]:t.starts[i+1]] }

// Lines returns some lines, end to end.
func (t Text) Lines(s Span) []byte { return t.data[t.starts[s.Start]:t.starts[s.End]] }

// Span is the lines from Start up to End, counted from 0.
type Span struct{ Start, End int }

// Len is the number of lines.
func (s Span) Len() int { return s.End - s.Start }

// Change replaces old lines with new ones. One of the two may be empty.
type Change struct {
	Old, New Span
	// Ignorable, which the caller sets, shows the change only beside one that is not.
	Ignorable bool
}

// Diff is two texts and the changes, in order, that turn one into the other.
type Diff struct {
	Old, New Text
	Changes  []Change
}

// Options says how to compare.
type Options struct {
	// Key, if set, appends to buffer what counts of a line.
	Key func(buffer, line []byte) []byte
	// Horizon is how far changes may slide into the lines that both texts begin
	// and end with.
	Horizon int
	// Minimal finds a shortest edit however long that takes.
	Minimal bool
}

// Compare finds the changes. If ctx ends they are still right, but not the fewest.
func Compare(ctx context.Context, old, edited []byte, options Options) Diff {
	d := Diff{Old: Split(old), New: Split(edited)}
	head, tail := d.commonEnds(options.Horizon)
	classes := newClassifier(d.Old.Len()+d.New.Len()-2*(head+tail), options.Key)
	a, b := classes.sides(&d, head, tail)
	oldEnd, newEnd := head+len(a), head+len(b)

	m := matcher{ctx: ctx, maxBand: bandLimit(max(len(a), len(b))), byID: make([]uint64, len(classes.lines)), oldAt: head, newAt: head}
	if options.Minimal {
		m.maxBand = math.MaxInt
	}
	m.match(m.shared(placed(a, head), placed(b, head)))
	m.changeUpTo(oldEnd, newEnd)

	d.Changes = shifter{
		sameOld: func(i, j int) bool { return a[i-head] == a[j-head] },
		sameNew: func(i, j int) bool { return b[i-head] == b[j-head] },
		oldEnd:  oldEnd,
	}.shift(m.changes)
	return d
}

// placed gives each id its place in the text, counting from first.
func placed(ids []int32, first int) []line {
	lines := make([]line, len(ids))
	for i, id := range ids {
		lines[i] = line{id, int32(first + i)}
	}
	return lines
}

// commonEnds counts the identical lines at each end that need no closer look.
func (d *Diff) commonEnds(horizon int) (head, tail int) {
	oldLen, newLen := d.Old.Len(), d.New.Len()
	shorter := min(oldLen, newLen)
	for head < shorter && bytes.Equal(d.Old.Line(head), d.New.Line(head)) {
		head++
	}
	head = max(head-horizon, 0)
	for head+tail < shorter && bytes.Equal(d.Old.Line(oldLen-1-tail), d.New.Line(newLen-1-tail)) {
		tail++
	}
	return head, max(tail-horizon, 0)
}

// classifier numbers lines so that equal ones get the same number.
type classifier struct {
	key  func(buffer, line []byte) []byte
	seed maphash.Seed
	// slots is a hash table, several times faster than a map here. Each holds
	// half of a hash above a line's number plus one.
	slots []uint64
	lines [][]byte
	keys  []byte
}

func newClassifier(lines int, key func(buffer, line []byte) []byte) *classifier {
	return &classifier{key: key, seed: maphash.MakeSeed(), slots: make([]uint64, 1<<bits.Len(uint(lines+lines/4))), lines: make([][]byte, 0, lines/2)}
}

// sides numbers the lines between head and tail.
func (c *classifier) sides(d *Diff, head, tail int) (a, b []int32) {
	a, b = make([]int32, d.Old.Len()-head-tail), make([]int32, d.New.Len()-head-tail)
	// places has, for each number, its line in the old text, or -1 if it has several.
	places := make([]int32, 0, len(a))
	for i := range a {
		a[i] = c.number(d.Old.Line(head + i))
		if int(a[i]) == len(places) {
			places = append(places, int32(i))
		} else {
			places[a[i]] = -1
		}
	}
	// Most new lines follow on from the one before, as in the old text, and need no look-up.
	for j, i := 0, 0; j < len(b); j, i = j+1, i+1 {
		line := d.New.Line(head + j)
		if i < len(a) && bytes.Equal(line, d.Old.Line(head+i)) {
			b[j] = a[i]
			continue
		}
		b[j] = c.number(line)
		if int(b[j]) < len(places) && places[b[j]] >= 0 {
			i = int(places[b[j]])
		}
	}
	return a, b
}

func (c *classifier) number(line []byte) int32 {
	if c.key != nil {
		if cap(c.keys) < len(line) {
			c.keys = make([]byte, 0, max(len(line), 16<<10))
		}
		line = c.key(c.keys, line)
	}
	hash, mask := maphash.Bytes(c.seed, line), uint64(len(c.slots)-1)
	at := hash & mask
	for ; c.slots[at] != 0; at = (at + 1) & mask {
		if id := int32(c.slots[at]) - 1; c.slots[at]>>32 == hash>>32 && bytes.Equal(c.lines[id], line) {
			return id
		}
	}
	c.lines = append(c.lines, line)
	if c.key != nil {
		c.keys = line[len(line):]
	}
	c.slots[at] = hash>>32<<32 | uint64(len(c.lines))
	return int32(len(c.lines) - 1)
}
