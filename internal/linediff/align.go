package linediff

import (
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"lx/internal/rising"
)

const (
	// largePart is how many lines go to go-diff at once. Its time is quadratic
	// at worst, so a larger part is first cut at lines that are unique to it.
	largePart = 4000
	// hugePart is cut in half if it has no such line, which also keeps the
	// number of distinct lines below the number of runes.
	hugePart  = 1 << 16
	firstRune = 0xE000 // Past the surrogates, which a string cannot hold.
)

// aligner pairs the lines of two sides. A part of a side is a list of its line numbers.
type aligner struct {
	ctx     context.Context
	a, b    *side
	minimal bool
	// scratch has an entry for each class of lines, all zero between uses.
	scratch []int32
}

func newAligner(ctx context.Context, a, b *side, classes int, minimal bool) *aligner {
	return &aligner{ctx, a, b, minimal, make([]int32, classes)}
}

func (l *aligner) pair(i, j int32) bool {
	if l.a.ids[i] != l.b.ids[j] {
		return false
	}
	l.a.changed[i], l.b.changed[j] = false, false
	return true
}

func (l *aligner) align(a, b []int32) {
	for len(a) > 0 && len(b) > 0 && l.pair(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && l.pair(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	switch size := len(a) + len(b); {
	case len(a) == 0 || len(b) == 0 || l.ctx.Err() != nil:
	case size > largePart && !l.minimal && l.alignAtAnchors(a, b):
	case size > hugePart && (!l.minimal || size > utf8.MaxRune-firstRune):
		l.align(a[:len(a)/2], b[:len(b)/2])
		l.align(a[len(a)/2:], b[len(b)/2:])
	default:
		l.alignExactly(a, b)
	}
}

func (l *aligner) forget(a, b []int32) {
	for _, i := range a {
		l.scratch[l.a.ids[i]] = 0
	}
	for _, j := range b {
		l.scratch[l.b.ids[j]] = 0
	}
}

func (l *aligner) alignExactly(a, b []int32) {
	next := rune(firstRune)
	spell := func(s *side, part []int32) string {
		text := make([]byte, 0, 3*len(part))
		for _, i := range part {
			letter := &l.scratch[s.ids[i]]
			if *letter == 0 {
				*letter, next = next, next+1
			}
			text = utf8.AppendRune(text, *letter)
		}
		return string(text)
	}
	oldText, newText := spell(l.a, a), spell(l.b, b)
	l.forget(a, b)
	// A timeout in the settings would also turn on a heuristic that lengthens edits.
	var differ diffmatchpatch.DiffMatchPatch
	var deadline time.Time
	if at, ok := l.ctx.Deadline(); ok {
		deadline = at
	}
	if len(a) == 1 || len(b) == 1 {
		l.follow(differ.DiffMain(oldText, newText, false), a, b)
	} else {
		l.follow(differ.DiffBisect(oldText, newText, deadline), a, b)
	}
}

func (l *aligner) follow(steps []diffmatchpatch.Diff, a, b []int32) {
	for _, step := range steps {
		count := utf8.RuneCountInString(step.Text)
		if step.Type == diffmatchpatch.DiffEqual {
			for k := range count {
				l.pair(a[k], b[k])
			}
		}
		if step.Type != diffmatchpatch.DiffInsert {
			a = a[count:]
		}
		if step.Type != diffmatchpatch.DiffDelete {
			b = b[count:]
		}
	}
}

// anchor is a line that occurs once in each part, by its places there.
type anchor struct{ a, b int32 }

// alignAtAnchors aligns the stretches between anchors, and reports whether there were any.
func (l *aligner) alignAtAnchors(a, b []int32) bool {
	anchors := rising.Longest(l.anchors(a, b), func(at anchor) int { return int(at.b) })
	if len(anchors) == 0 {
		return false
	}
	var from anchor
	for _, to := range anchors {
		l.align(a[from.a:to.a], b[from.b:to.b])
		l.pair(a[to.a], b[to.b])
		from = anchor{to.a + 1, to.b + 1}
	}
	l.align(a[from.a:], b[from.b:])
	return true
}

func (l *aligner) anchors(a, b []int32) []anchor {
	defer l.forget(a, b)
	const repeated = -1
	for place, j := range b {
		if entry := &l.scratch[l.b.ids[j]]; *entry == 0 {
			*entry = int32(place) + 1
		} else {
			*entry = repeated
		}
	}
	uses := make([]uint8, len(b))
	var found []anchor
	for place, i := range a {
		if entry := l.scratch[l.a.ids[i]]; entry > 0 {
			uses[entry-1] = min(uses[entry-1]+1, 2)
			found = append(found, anchor{int32(place), entry - 1})
		}
	}
	return slices.DeleteFunc(found, func(x anchor) bool { return uses[x.b] > 1 })
}
