package diff

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"lx/internal/base/linediff"
	"lx/internal/base/plural"
)

// application is the hunks of one file's patch being applied, in order.
type application struct {
	*patch
	input  linediff.Text
	output []byte
	// copied is how many lines of the input are dealt with.
	copied int
	// offset is how far from its stated place the last hunk was found, and
	// growth how many lines the hunks have added.
	offset, growth int
	// skipping says that the hunks are rejected untried; inexact that some needed an offset or fuzz.
	skipping, inexact bool
	rejects           []hunk
}

// applyAll puts each hunk where it fits best, and rejects those that fit nowhere.
func (a *application) applyAll(f *filePatch) {
	turnedAlready := f.backwards != a.reversed
	if !a.force && !turnedAlready && len(f.hunks) > 0 && a.fitsBetterReversed(f.hunks[0]) {
		problem := "Reversed (or previously applied) patch detected!"
		if f.backwards {
			problem = "Unreversed patch detected!"
		}
		a.inexact = true
		if a.mayReverse(problem) {
			f.reverse()
		} else {
			a.skipping = true
		}
	}
	for i, h := range f.hunks {
		if a.skipping {
			a.reject(h, i+1)
			continue
		}
		place, found := a.find(h)
		// A patch that creates a file has no place in one that has text.
		if !found || f.old.absent && a.input.Len() > 0 {
			a.reject(h, i+1)
			continue
		}
		a.offset = place.start - h.old.Start
		if place.fuzz > 0 || a.offset != 0 {
			a.inexact = true
			a.tell("Hunk #%d succeeded at %d%s.\n", i+1, place.start+1+a.growth, describeFit(place.fuzz, a.offset))
		}
		a.apply(h, place.start)
	}
	a.copyUpTo(a.input.Len())
}

// fitsBetterReversed spots a hunk that is applied already. Fuzz alone could find it a place a second time.
func (a *application) fitsBetterReversed(h hunk) bool {
	forward, fitsForward := a.find(h)
	if fitsForward && forward.fuzz == 0 {
		return false
	}
	backward, fitsBackward := a.find(h.reversed())
	return fitsBackward && (!fitsForward || backward.fuzz < forward.fuzz)
}

func describeFit(fuzz, offset int) (text string) {
	if fuzz > 0 {
		text = fmt.Sprintf(" with fuzz %d", fuzz)
	}
	if offset != 0 {
		text += fmt.Sprintf(" (offset %s)", plural.Count(offset, "line", "lines"))
	}
	return text
}

// placement is the input line at which a hunk starts, and the fuzz that it needs there.
type placement struct{ start, fuzz int }

// find returns the place that needs least fuzz, and of those the nearest to where the hunk should be.
func (a *application) find(h hunk) (placement, bool) {
	old := h.without('+')
	before, after := h.context()
	context := max(before, after)
	for fuzz := range min(a.maxFuzz, context) + 1 {
		a.call.Checkpoint()
		// Fuzz takes from the longer context first, so that it can make up for a lopsided hunk.
		keptBefore, keptAfter := min(before, context-fuzz), min(after, context-fuzz)
		skipped := before - keptBefore
		want := old[skipped : len(old)-(after-keptAfter)]

		// The hunk's context may overlap the hunk before it; its changes may not.
		first, last := max(a.copied-before, 0), a.input.Len()-skipped-len(want)
		// diff only gives less context at one end where the file ends there.
		if keptBefore < keptAfter && h.old.Start == 0 {
			last = min(last, 0)
		} else if keptBefore > keptAfter && !h.short {
			first = max(first, last)
		}
		for start := range outwards(h.old.Start+a.offset, first, last) {
			if a.hasLines(start+skipped, want) {
				return placement{start, fuzz}, true
			}
		}
	}
	return placement{}, false
}

// outwards yields the numbers from first to last, those nearest to centre first.
func outwards(centre, first, last int) iter.Seq[int] {
	centre = max(first, min(centre, last))
	return func(yield func(int) bool) {
		for distance := range max(last-centre, centre-first) + 1 {
			if centre+distance <= last && !yield(centre+distance) {
				return
			}
			if distance > 0 && centre-distance >= first && !yield(centre-distance) {
				return
			}
		}
	}
}

func (a *application) hasLines(start int, want []string) bool {
	for i, line := range want {
		if !a.sameLine(a.input.Line(start+i), line) {
			return false
		}
	}
	return true
}

func (a *application) sameLine(line []byte, want string) bool {
	if !a.looseSpace {
		return string(line) == want
	}
	loose := equivalence{spaceChange: true}
	return bytes.Equal(loose.key(nil, line), loose.key(nil, []byte(want)))
}

func (a *application) apply(h hunk, at int) {
	for _, line := range h.lines {
		if line.mark != ' ' {
			a.copyUpTo(at)
		}
		if line.mark == '+' {
			a.endLine()
			a.output = append(a.output, line.text...)
		} else if at++; line.mark == '-' {
			a.copied = at
		}
	}
	a.growth += h.new.Len() - h.old.Len()
}

func (a *application) copyUpTo(end int) {
	for ; a.copied < min(end, a.input.Len()); a.copied++ {
		a.endLine()
		a.output = append(a.output, a.input.Line(a.copied)...)
	}
}

// endLine gives a newline to a line that turns out not to be the last.
func (a *application) endLine() {
	if len(a.output) > 0 && !bytes.HasSuffix(a.output, newline) {
		a.output = append(a.output, '\n')
	}
}

func (a *application) reject(h hunk, number int) {
	if !a.skipping {
		reason, old := "", h.without('+')
		if len(old) > 0 && a.input.Len() > 0 && strings.HasSuffix(old[0], "\r\n") != bytes.HasSuffix(a.input.Line(0), []byte("\r\n")) {
			reason = " (different line endings)"
		}
		a.inexact = true
		a.tell("Hunk #%d FAILED at %d%s.\n", number, h.old.Start+1+a.growth, reason)
	}
	for _, span := range []*linediff.Span{&h.old, &h.new} {
		span.Start, span.End = span.Start+a.growth, span.End+a.growth
	}
	a.rejects = append(a.rejects, h)
}

// appendUnified appends a rejected hunk, with deletions before additions.
func (h hunk) appendUnified(text []byte) []byte {
	text = fmt.Appendf(text, "@@ -%s +%s @@%s\n", h.old.Counted(), h.new.Counted(), h.heading)
	for run := range h.runs {
		slices.SortStableFunc(run, func(a, b hunkLine) int { return int(b.mark) - int(a.mark) })
		for _, line := range run {
			text = append(append(text, line.mark), line.text...)
		}
	}
	return text
}

func (h hunk) appendContext(text []byte) []byte {
	halves := [2][]byte{fmt.Appendf(nil, "*** %s ****\n", h.old.Bounded(",")), fmt.Appendf(nil, "--- %s ----\n", h.new.Bounded(","))}
	for run := range h.runs {
		mixed := slices.ContainsFunc(run, func(line hunkLine) bool { return line.mark != run[0].mark })
		for _, line := range run {
			mark := string(line.mark) + " "
			if mixed {
				mark = "! "
			}
			for i, other := range []byte("+-") {
				if line.mark != other {
					halves[i] = append(halves[i], mark+line.text...)
				}
			}
		}
	}
	return fmt.Appendf(text, "***************%s\n%s%s", h.heading, halves[0], halves[1])
}

// runs yields the lines in runs that are all context or all change.
func (h hunk) runs(yield func([]hunkLine) bool) {
	for start, end := 0, 1; start < len(h.lines); end++ {
		if end == len(h.lines) || (h.lines[end].mark == ' ') != (h.lines[start].mark == ' ') {
			if !yield(h.lines[start:end]) {
				return
			}
			start = end
		}
	}
}
