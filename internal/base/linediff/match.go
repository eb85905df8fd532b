package linediff

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// pieceLines is the most lines that go-diff gets in one call. A call cannot be
// cancelled and its time is quadratic; at this size it takes milliseconds.
const pieceLines = 2048

// line is a line's place in its text, and an id that equal lines share.
type line struct{ id, at int32 }

// matcher finds the lines that two texts keep. What lies between them is the changes.
type matcher struct {
	ctx context.Context
	// maxBand limits the work of finding a cut; see bestCut.
	maxBand int
	// byID is scratch space with an entry for each id. Its users leave it zeroed.
	byID []uint64

	changes []Change
	// oldAt and newAt are the lines after the last pair that was kept.
	oldAt, newAt int
}

// match keeps as many lines of a and b as it can, in order. It may overwrite both slices.
func (m *matcher) match(a, b []line) {
	head, tail := 0, 0
	shorter := min(len(a), len(b))
	for head < shorter && a[head].id == b[head].id {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail].id == b[len(b)-1-tail].id {
		tail++
	}
	m.keep(a, b, head)
	restA, restB := a[head:len(a)-tail], b[head:len(b)-tail]
	switch {
	case len(restA) == 0 || len(restB) == 0 || m.ctx.Err() != nil:
		// All the rest is one change.
	case len(restA)+len(restB) <= pieceLines:
		m.matchPiece(m.shared(restA, restB))
	default:
		i, j := m.cut(restA, restB)
		m.match(restA[:i], restB[:j])
		m.match(restA[i:], restB[j:])
	}
	m.keep(a[len(a)-tail:], b[len(b)-tail:], tail)
}

// matchPiece asks go-diff, which compares characters. Each distinct line becomes
// one, numbered afresh for the piece so that Unicode never runs out.
func (m *matcher) matchPiece(a, b []line) {
	var last uint64
	characters := func(lines []line) []rune {
		text := make([]rune, len(lines))
		for i, l := range lines {
			if m.byID[l.id] == 0 {
				last++
				m.byID[l.id] = last
			}
			text[i] = rune(m.byID[l.id])
		}
		return text
	}
	textA, textB := characters(a), characters(b)
	m.unmark(a)
	m.unmark(b)

	// The zero value has no timeout, so the answer is the shortest and never depends on the clock.
	var differ diffmatchpatch.DiffMatchPatch
	for _, edit := range differ.DiffMainRunes(textA, textB, false) {
		count := utf8.RuneCountInString(edit.Text)
		switch edit.Type {
		case diffmatchpatch.DiffEqual:
			m.keep(a, b, count)
			a, b = a[count:], b[count:]
		case diffmatchpatch.DiffDelete:
			a = a[count:]
		case diffmatchpatch.DiffInsert:
			b = b[count:]
		}
	}
}

// shared drops, in place, the lines that the other side lacks: no edit can keep them.
func (m *matcher) shared(a, b []line) (sharedA, sharedB []line) {
	within := func(lines, other []line) []line {
		for _, l := range other {
			m.byID[l.id] = 1
		}
		defer m.unmark(other)
		return slices.DeleteFunc(lines, func(l line) bool { return m.byID[l.id] == 0 })
	}
	a = within(a, b)
	return a, within(b, a)
}

func (m *matcher) unmark(lines []line) {
	for _, l := range lines {
		m.byID[l.id] = 0
	}
}

// keep pairs the first count lines of a and b.
func (m *matcher) keep(a, b []line, count int) {
	for i := range count {
		m.changeUpTo(int(a[i].at), int(b[i].at))
		m.oldAt++
		m.newAt++
	}
}

// changeUpTo records the lines since the last kept pair, if any, as a change.
func (m *matcher) changeUpTo(oldEnd, newEnd int) {
	if m.oldAt < oldEnd || m.newAt < newEnd {
		m.changes = append(m.changes, Change{Old: Span{m.oldAt, oldEnd}, New: Span{m.newAt, newEnd}})
		m.oldAt, m.newAt = oldEnd, newEnd
	}
}
