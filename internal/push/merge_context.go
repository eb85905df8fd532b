package push

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sort"
	"unicode"

	"lx/internal/linediff"
)

// A diff pairs equal lines wherever they stand, so a line that is repeated, or
// too short to be told from a template's, is known by its context: the lines
// that it is indented under, a heading such as [name] or ## name, and failing
// those its label, which is the last line before it that has no equal.

// tellingLine is the length from which a line without an equal needs no context.
const tellingLine = 24

// outline is the structure of a text.
type outline struct {
	linediff.Text
	seed maphash.Seed
	// counts has how often each line occurs, by its hash.
	counts map[uint64]int32
	// parents has, for each line, the one that it stands under, or -1.
	parents []int32
}

func newOutline(text linediff.Text) *outline {
	o := &outline{Text: text, seed: maphash.MakeSeed(), counts: map[uint64]int32{}, parents: make([]int32, text.Len())}
	last := -1
	for i := range text.Len() {
		o.parents[i] = int32(last)
		if !isBlankLine(text.Line(i)) {
			o.counts[o.hash(text.Line(i))]++
			o.parents[i], last = int32(o.holder(last, text.Line(i))), i
		}
	}
	return o
}

func (o *outline) hash(line []byte) uint64 {
	return maphash.Bytes(o.seed, bytes.TrimRight(line, "\r\n"))
}

func (o *outline) count(line []byte) int32 { return o.counts[o.hash(line)] }

func (o *outline) parent(i int) int { return int(o.parents[i]) }

// holder finds what a line would stand under if it followed line i.
func (o *outline) holder(i int, line []byte) int {
	for i >= 0 && (isBlankLine(o.Line(i)) || depth(o.Line(i)) >= depth(line)) {
		i = o.parent(i)
	}
	return i
}

func isBlankLine(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// depth is a line's indentation, or below 0 for a heading. A single # is as likely to start a comment.
func depth(line []byte) int {
	const deepestHeading = 6
	level := len(line) - len(bytes.TrimLeft(line, "#"))
	switch {
	case level >= 2 && level <= deepestHeading:
		return level - deepestHeading - 1
	case bytes.HasPrefix(line, []byte("[")) && bytes.HasSuffix(bytes.TrimSpace(line), []byte("]")):
		return -1
	}
	return len(line) - len(bytes.TrimLeft(line, " \t"))
}

// contextCheck judges one side's changes against what the other side did.
type contextCheck struct {
	*baseOutline
	other linediff.Diff
	now   *outline // of the other side's text
}

// baseOutline adds to the outline of the base what tells its equal lines apart.
type baseOutline struct {
	*outline
	// labels has the lines that have no equal, in order.
	labels  []int
	labelAt map[uint64]int // by its hash
	// siblings counts the equal lines under one parent.
	siblings map[[2]uint64]int32
}

func newBaseOutline(text linediff.Text) *baseOutline {
	b := &baseOutline{outline: newOutline(text), labelAt: map[uint64]int{}, siblings: map[[2]uint64]int32{}}
	for i := range text.Len() {
		if n := b.count(text.Line(i)); n == 1 {
			b.labels = append(b.labels, i)
			b.labelAt[b.hash(text.Line(i))] = i
		} else if n > 1 {
			b.siblings[b.siblingKey(i)]++
		}
	}
	return b
}

func (b *baseOutline) siblingKey(i int) [2]uint64 {
	return [2]uint64{uint64(b.parent(i) + 1), b.hash(b.Line(i))}
}

// labelsAround returns the last label before a line, or -1, and the first after it, or the end.
func (b *baseOutline) labelsAround(i int) (before, after int) {
	before, after = -1, b.Len()
	at, isLabel := slices.BinarySearch(b.labels, i)
	if at > 0 {
		before = b.labels[at-1]
	}
	if isLabel {
		at++
	}
	if at < len(b.labels) {
		after = b.labels[at]
	}
	return before, after
}

// disputedSpans lists, in order, the spans of the base that hold a change of one
// side and the change of the other that puts its place in doubt.
func disputedSpans(ours, theirs linediff.Diff) (spans []linediff.Span) {
	base := newBaseOutline(ours.Old)
	diffs, outlines := [...]linediff.Diff{ours, theirs}, [...]*outline{newOutline(ours.New), newOutline(theirs.New)}
	for i, mine := range diffs {
		check := contextCheck{base, diffs[1-i], outlines[1-i]}
		for _, change := range mine.Changes {
			spans = append(spans, check.disputedMoves(change, outlines[i])...)
			spans = append(spans, check.disputedPlaces(change, mine.New)...)
		}
	}
	slices.SortFunc(spans, func(a, b linediff.Span) int { return a.Start - b.Start })
	return spans
}

// disputedMoves finds the labels that a change brings from where the other side has not left them.
func (c contextCheck) disputedMoves(change linediff.Change, edited *outline) (spans []linediff.Span) {
	for i := change.New.Start; i < change.New.End; i++ {
		if from, isLabel := c.labelAt[c.hash(edited.Line(i))]; isLabel && edited.count(edited.Line(i)) == 1 {
			if _, kept := c.locate(from); !kept {
				spans = append(spans, linediff.Span{Start: min(from, change.Old.Start), End: max(from, change.Old.Start) + 1})
			}
		}
	}
	return spans
}

// disputedPlaces checks the first line that a change replaces, and the line that places what it adds.
func (c contextCheck) disputedPlaces(change linediff.Change, edited linediff.Text) (spans []linediff.Span) {
	if c.madeByBoth(change, edited) {
		return nil
	}
	note := func(from, to int, disputed bool) {
		if disputed {
			spans = append(spans, linediff.Span{Start: min(from, change.Old.Start), End: max(to, change.Old.Start) + 1})
		}
	}
	replaced, added := firstText(c.Text, change.Old), firstText(edited, change.New)
	if replaced >= 0 {
		note(c.dispute(replaced, c.parent(replaced)))
	}
	if added < 0 || replaced >= 0 && depth(edited.Line(added)) <= depth(c.Line(replaced)) {
		return spans
	}
	before := change.Old.Start - 1
	if before >= 0 && isBlankLine(c.Line(before)) {
		before = c.parent(before)
	}
	note(max(before, 0), before, c.addsBetween(before, change.Old.Start))
	if before >= 0 {
		note(c.dispute(before, c.holder(before, edited.Line(added))))
	}
	return spans
}

// dispute returns the first and last line of the base that put a line under a parent in doubt, if any do.
func (c contextCheck) dispute(line, parent int) (from, to int, disputed bool) {
	repeated := c.isRepeated(line)
	at, kept := c.locate(line)
	if !repeated && kept && len(bytes.TrimSpace(c.Line(line))) >= tellingLine {
		return 0, 0, false
	}
	for up := parent; up >= 0; up = c.parent(up) {
		if _, kept := c.locate(up); !kept {
			return up, line, true
		}
	}
	if kept && parent >= 0 {
		if up := c.displacedParent(line, at); up >= 0 {
			return up, line, true
		}
	}
	if !repeated || parent >= 0 && !c.isRepeated(parent) && c.siblings[c.siblingKey(line)] <= 1 {
		return 0, 0, false
	}
	return c.disputeAmongEquals(line, parent)
}

func (c contextCheck) isRepeated(line int) bool {
	return c.count(c.Line(line)) > 1 || c.now.count(c.Line(line)) > 1
}

// disputeAmongEquals judges a line that only its label, and its distance from that, tell from others.
func (c contextCheck) disputeAmongEquals(line, parent int) (from, to int, disputed bool) {
	label, next := c.labelsAround(line)
	if label >= 0 && c.isRepeated(label) { // The other side has copied it.
		label, _ = c.labelsAround(label)
	}
	needed := []int{label}
	for up := parent; up >= 0; up = c.parent(up) {
		// A record that starts like the others is named by its first line that has no equal.
		if _, name := c.labelsAround(up); c.count(c.Line(up)) > 1 && name < c.Len() && c.parent(name) == up {
			needed = append(needed, name)
		}
	}
	for _, i := range needed {
		if _, kept := c.locate(i); !kept {
			return min(i, line), max(i, line), true
		}
	}
	for _, change := range c.other.Changes[c.changeFrom(label+1):] {
		if change.Old.Start > next || change.Old.Start == next && change.Old.Len() > 0 {
			break
		}
		startsRecord := change.Old.Len() == 0 && change.Old.Start > line && c.startsRecord(change.New, parent)
		if change.Old.Len() != change.New.Len() && !startsRecord {
			return min(line, change.Old.Start), max(line, change.Old.Start), true
		}
	}
	return 0, 0, false
}

// addsBetween reports whether the other side has added lines after a line and before a place.
func (c contextCheck) addsBetween(line, place int) bool {
	for _, change := range c.other.Changes[c.changeFrom(line):] {
		if change.Old.End > place || change.Old.Start == place { // What starts at the place is a conflict anyway.
			break
		}
		if change.Old.End > line && change.New.Len() > change.Old.Len() {
			return true
		}
	}
	return false
}

// startsRecord reports whether added lines start with new text, and leave what is under a parent together.
func (c contextCheck) startsRecord(added linediff.Span, parent int) bool {
	first := firstText(c.other.New, added)
	if first < 0 {
		return true
	}
	inside := func(i int) bool {
		return parent < 0 || isBlankLine(c.other.New.Line(i)) || depth(c.other.New.Line(i)) > depth(c.Line(parent))
	}
	for i := first; i < added.End && inside(first); i++ {
		if !inside(i) {
			return false
		}
	}
	return c.count(c.other.New.Line(first)) == 0
}

// firstText is the first line of a span that is not blank, or -1.
func firstText(text linediff.Text, span linediff.Span) int {
	for i := span.Start; i < span.End; i++ {
		if !isBlankLine(text.Line(i)) {
			return i
		}
	}
	return -1
}

func (c contextCheck) madeByBoth(change linediff.Change, edited linediff.Text) bool {
	rest := c.other.Changes[c.changeFrom(change.Old.Start):]
	return len(rest) > 0 && rest[0].Old == change.Old && bytes.Equal(
		appendLines(nil, edited, change.New.Start, change.New.End), appendLines(nil, c.other.New, rest[0].New.Start, rest[0].New.End))
}

// changeFrom is the index of the other side's first change that touches a line or comes after it.
func (c contextCheck) changeFrom(line int) int {
	return sort.Search(len(c.other.Changes), func(i int) bool {
		old := c.other.Changes[i].Old
		return old.End > line || old.Start >= line
	})
}

// locate finds a line of the base in the other side's text, as it was or with more words. Line -1 is always there.
func (c contextCheck) locate(line int) (at int, kept bool) {
	changes := c.other.Changes
	i := sort.Search(len(changes), func(i int) bool { return changes[i].Old.End > line })
	switch {
	case line >= 0 && i < len(changes) && changes[i].Old.Start <= line:
		at = changes[i].New.Start + line - changes[i].Old.Start
		return at, changes[i].Old.Len() == changes[i].New.Len() && keepsWords(c.Line(line), c.other.New.Line(at))
	case i == 0:
		return line, true
	}
	return line + changes[i-1].New.End - changes[i-1].Old.End, true
}

// displacedParent returns the line above a line in whose place the other side has another, or -1.
func (c contextCheck) displacedParent(line, at int) int {
	for c.parent(line) >= 0 {
		line, at = c.parent(line), c.now.parent(at)
		if expected, _ := c.locate(line); at != expected {
			return line
		}
	}
	return -1
}

// keepsWords reports whether now has all the words of was, in their order.
func keepsWords(was, now []byte) bool {
	between := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	missing := bytes.FieldsFunc(was, between)
	for word := range bytes.FieldsFuncSeq(now, between) {
		if len(missing) > 0 && bytes.Equal(word, missing[0]) {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}
