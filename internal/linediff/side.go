package linediff

import (
	"math/bits"
	"slices"
)

// side is the lines of one text as numbers. Each is changed until it is paired.
type side struct {
	ids     []int32
	changed []bool
}

// pick returns the numbers of some lines.
func (s *side) pick(lines []int32) []int32 {
	ids := make([]int32, len(lines))
	for i, line := range lines {
		ids[i] = s.ids[line]
	}
	return ids
}

// usefulness is what a line can do to align the texts.
type usefulness uint8

const (
	useful usefulness = iota
	// unmatched lines do not occur in the other text.
	unmatched
	// commonplace lines, such as blank ones, occur there so often that pairing
	// one in the midst of unmatched lines would only cut a change in two.
	commonplace
)

// roughRoot is the square root of n, rounded down to a power of two.
func roughRoot(n int) int { return 1 << (max(bits.Len(uint(n))-1, 0) / 2) }

// worthAligning lists the lines that may be paired with the other side's.
func (s *side) worthAligning(other *side, classes int, minimal bool) []int32 {
	occurrences := make([]int32, classes)
	for _, id := range other.ids {
		occurrences[id]++
	}
	many := int32(5 * roughRoot(len(s.ids)/64))
	marks := make([]usefulness, len(s.ids))
	for i, id := range s.ids {
		if minimal {
			break // GNU then sets no line aside, which decides between edits of equal length.
		} else if occurrences[id] == 0 {
			marks[i] = unmatched
		} else if occurrences[id] > many {
			marks[i] = commonplace
		}
	}
	for i := 0; i < len(marks); i++ {
		if marks[i] != unmatched {
			marks[i] = useful
			continue
		}
		length := 1
		for j := i; j < len(marks) && marks[j] != useful; j++ {
			if marks[j] == unmatched {
				length = j + 1 - i
			}
		}
		reprieve(marks[i : i+length])
		i += length - 1
	}
	kept := make([]int32, 0, len(marks))
	for i, mark := range marks {
		if mark == useful {
			kept = append(kept, int32(i))
		}
	}
	return kept
}

// reprieve takes a run that starts and ends with unmatched lines, and keeps its
// commonplace lines where they are frequent, in a row, or near an end.
func reprieve(run []usefulness) {
	total := 0
	for _, mark := range run {
		if mark == commonplace {
			total++
		}
	}
	longestDropped := roughRoot(len(run) / 4)
	if 4*total > len(run) {
		longestDropped = 0
	}
	for i := 0; i < len(run); i++ {
		row := slices.Index(run[i:], unmatched)
		if row > longestDropped {
			clear(run[i : i+row])
		}
		i += row
	}
	for range 2 {
		for i, inRow := 0, 0; i < len(run) && inRow < 3 && (i < 8 || run[i] != unmatched); i++ {
			if inRow++; run[i] != unmatched {
				run[i], inRow = useful, 0
			}
		}
		slices.Reverse(run)
	}
}

// runEnd passes the changed lines from i on.
func (s *side) runEnd(i int) int {
	for i < len(s.changed) && s.changed[i] {
		i++
	}
	return i
}

// runStart passes the changed lines before i.
func (s *side) runStart(i int) int {
	for i > 0 && s.changed[i-1] {
		i--
	}
	return i
}

// slide moves each run of changes over equal lines: to join its neighbours, then
// as far down as it goes, unless it can face a change of the other side.
func (s *side) slide(other *side) {
	r := run{side: s, other: other}
	for r.start < len(s.ids) {
		if r.end, r.partner = s.runEnd(r.start), other.runEnd(r.partner); r.end > r.start {
			r.settle()
		}
		r.start, r.partner = r.end+1, r.partner+1
	}
}

// run is changed lines that are sliding. The line at end pairs with the other side's partner.
type run struct {
	*side
	other               *side
	start, end, partner int
}

func (r *run) settle() {
	lastFacing := -1
	for length := 0; length != r.end-r.start; {
		length, lastFacing = r.end-r.start, -1
		for r.start > 0 && r.ids[r.start-1] == r.ids[r.end-1] {
			r.up()
			r.start = r.runStart(r.start)
		}
		for {
			if r.partner > 0 && r.other.changed[r.partner-1] {
				lastFacing = r.end
			}
			if r.end == len(r.ids) || r.ids[r.start] != r.ids[r.end] {
				break
			}
			r.changed[r.start], r.changed[r.end] = false, true
			r.start, r.end, r.partner = r.start+1, r.runEnd(r.end), r.other.runEnd(r.partner+1)
		}
	}
	for lastFacing >= 0 && r.end > lastFacing {
		r.up()
	}
}

func (r *run) up() {
	r.start, r.end, r.partner = r.start-1, r.end-1, r.other.runStart(r.partner)-1
	r.changed[r.start], r.changed[r.end] = true, false
}
