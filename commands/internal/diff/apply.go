package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"lx/internal/linediff"
	"lx/internal/plural"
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

func (a *application) applyAll(f *filePatch) {
	for i := range f.hunks {
		a.call.Checkpoint()
		if f.hunks[i].cut {
			a.say(endsMidLine)
		}
		at, fuzz := a.place(f, i)
		h := f.hunks[i]
		before, _ := h.context()
		if at < 0 || at+before < a.copied || f.old.absent && a.input.Len() > 0 {
			a.reject(h, i+1)
			continue
		}
		if a.offset = at - h.old.Start; a.offset != 0 || fuzz > 0 {
			a.inexact = true
			a.tell("Hunk #%d succeeded at %d%s.\n", i+1, at+1+a.growth, describeFit(fuzz, a.offset))
		}
		a.apply(h, at)
	}
	a.copyUpTo(a.input.Len())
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

// place finds where a hunk goes, or -1. The first may show that the whole patch is the wrong way round.
func (a *application) place(f *filePatch, index int) (at, fuzz int) {
	h := f.hunks[index]
	before, after := h.context()
	for ; fuzz <= min(a.maxFuzz, max(before, after)) && !a.skipping; fuzz++ {
		if at = a.locate(h, fuzz); at >= 0 {
			return at, fuzz
		}
		if index > 0 || a.force || f.backwards != a.reversed {
			continue
		}
		if at = a.locate(h.reversed(), fuzz); at >= 0 {
			problem := "Reversed (or previously applied) patch detected!"
			if a.reversed {
				problem = "Unreversed patch detected!"
			}
			if a.inexact, a.skipping = true, !a.mayReverse(problem); !a.skipping {
				f.reverse()
				return at, fuzz
			}
		}
	}
	return -1, 0
}

// locate searches outwards from where the hunk is expected, letting fuzz lines
// of context differ at each end. Less context at one end ties it to that end of the file.
func (a *application) locate(h hunk, fuzz int) int {
	want, guess := h.without('+'), h.old.Start+a.offset
	if len(want) == 0 {
		return max(guess, 0)
	}
	before, after := h.context()
	spareBefore, spareAfter := fuzz+before-max(before, after), fuzz+after-max(before, after)
	lowest, highest := max(a.copied-before+max(spareBefore, 0), 0), a.input.Len()-len(want)+max(spareAfter, 0)
	if spareBefore < 0 && h.old.Start == 0 {
		highest = min(highest, 0)
	} else if spareAfter < 0 {
		lowest = max(lowest, highest)
	}
	fits := func(at int) bool {
		for i := max(spareBefore, 0); i < len(want)-max(spareAfter, 0); i++ {
			if !a.sameLine(a.input.Line(at+i), want[i]) {
				return false
			}
		}
		return true
	}
	guess = max(min(guess, highest), lowest)
	for distance := 0; lowest <= highest && (guess+distance <= highest || guess-distance >= lowest); distance++ {
		if at := guess + distance; at <= highest && fits(at) {
			return at
		}
		if at := guess - distance; at >= lowest && fits(at) {
			return at
		}
	}
	return -1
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
