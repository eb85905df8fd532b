package linediff

import (
	"context"
	"math"
)

// leastPatience is how many edits a search always tries from each end before it settles for a guess.
const leastPatience = 4096

// aligner finds a longest common subsequence in linear space, by the method of E. W. Myers,
// "An O(ND) Difference Algorithm and Its Variations" (1986), section 4b.
//
// A point (x, y) has passed x lines of a and y of b, and lies on diagonal x-y.
type aligner struct {
	ctx  context.Context
	a, b []int32
	// pair is told of each two lines that are kept.
	pair     func(x, y int)
	patience int
	// forward and backward hold the furthest x that the search from each end has reached on each diagonal.
	forward, backward []int32
}

// align pairs those lines of two sides whose numbers are listed.
func align(ctx context.Context, a, b *side, linesA, linesB []int32, minimal bool) {
	diagonals := len(linesA) + len(linesB) + 3
	l := aligner{
		ctx: ctx, a: a.pick(linesA), b: b.pick(linesB),
		pair:     func(x, y int) { a.changed[linesA[x]], b.changed[linesB[y]] = false, false },
		patience: max(leastPatience, 2*roughRoot(diagonals)),
		forward:  make([]int32, diagonals), backward: make([]int32, diagonals),
	}
	if minimal {
		l.patience = math.MaxInt
	}
	l.align(0, 0, len(l.a), len(l.b))
}

// align pairs the lines between two points.
func (l *aligner) align(x, y, endX, endY int) {
	for {
		for ; x < endX && y < endY && l.a[x] == l.b[y]; x, y = x+1, y+1 {
			l.pair(x, y)
		}
		for ; x < endX && y < endY && l.a[endX-1] == l.b[endY-1]; endX, endY = endX-1, endY-1 {
			l.pair(endX-1, endY-1)
		}
		if x == endX || y == endY {
			return
		}
		dx, dy, ok := l.middle(l.a[x:endX], l.b[y:endY])
		if !ok {
			return
		}
		l.align(x, y, x+dx, y+dy)
		x, y = x+dx, y+dy
	}
}

// frontier is the diagonals that a search has reached: every other one from low to high.
// They are counted from 1, so that reach has a spare entry at each end.
type frontier struct {
	reach     []int32
	low, high int
}

// widen makes ready for one more edit. No path comes from a diagonal that holds never.
func (f *frontier) widen(never int32) {
	if f.low > 1 {
		f.low, f.reach[f.low-2] = f.low-1, never
	} else {
		f.low++
	}
	if f.high < len(f.reach)-2 {
		f.high, f.reach[f.high+2] = f.high+1, never
	} else {
		f.high--
	}
}

// middle searches from both ends, an edit at a time, and returns the point at which the searches meet.
// Which search moves first, and which meeting counts, decide between edits of equal length.
func (l *aligner) middle(a, b []int32) (x, y int, ok bool) {
	origin, goal, size := len(b)+1, len(a)+1, len(a)+len(b)+3
	ahead, behind := frontier{l.forward[:size], origin, origin}, frontier{l.backward[:size], goal, goal}
	ahead.reach[origin], behind.reach[goal] = 0, int32(len(a))
	odd := (origin-goal)%2 != 0
	for edits := 1; edits%64 != 0 || l.ctx.Err() == nil; edits++ {
		ahead.advance(a, b)
		if k := meeting(ahead, behind, odd); k > 0 {
			return int(ahead.reach[k]), int(ahead.reach[k]) - k + origin, true
		}
		behind.retreat(a, b)
		if k := meeting(ahead, behind, !odd); k > 0 {
			return int(behind.reach[k]), int(behind.reach[k]) - k + origin, true
		}
		if edits >= l.patience {
			x, y = furthest(ahead, behind, len(a), len(b))
			return x, y, true
		}
	}
	return 0, 0, false
}

// advance extends the paths from the start by an edit, and then over equal lines.
func (f *frontier) advance(a, b []int32) {
	f.widen(-1)
	reach, origin := f.reach, len(b)+1
	for k := f.low; k <= f.high; k += 2 {
		x := int(max(reach[k-1]+1, reach[k+1]))
		for y := x - k + origin; uint(x) < uint(len(a)) && uint(y) < uint(len(b)) && a[x] == b[y]; y++ {
			x++
		}
		reach[k] = int32(x)
	}
}

// retreat does the same for the paths from the end.
func (f *frontier) retreat(a, b []int32) {
	f.widen(math.MaxInt32)
	reach, origin := f.reach, len(b)+1
	for k := f.low; k <= f.high; k += 2 {
		x := int(min(reach[k-1], reach[k+1]-1)) - 1
		for y := x - k + origin; uint(x) < uint(len(a)) && uint(y) < uint(len(b)) && a[x] == b[y]; y-- {
			x--
		}
		reach[k] = int32(x + 1)
	}
}

// meeting returns the highest diagonal on which the searches overlap, or 0.
// That is only possible while both are on the even diagonals, or both on the odd.
func meeting(ahead, behind frontier, possible bool) int {
	for k, low := min(ahead.high, behind.high), max(ahead.low, behind.low); possible && k >= low; k -= 2 {
		if ahead.reach[k] >= behind.reach[k] {
			return k
		}
	}
	return 0
}

// furthest returns the point that has come furthest from its end, in a box of the given size.
func furthest(ahead, behind frontier, width, height int) (bestX, bestY int) {
	best := -1
	for k := behind.high; k >= behind.low; k -= 2 {
		diagonal := k - height - 1
		x := max(int(behind.reach[k]), 0, diagonal)
		if passed := width + height - 2*x + diagonal; passed > best {
			best, bestX, bestY = passed, x, x-diagonal
		}
	}
	for k := ahead.high; k >= ahead.low; k -= 2 {
		diagonal := k - height - 1
		x := min(int(ahead.reach[k]), width, height+diagonal)
		if passed := 2*x - diagonal; passed > best {
			best, bestX, bestY = passed, x, x-diagonal
		}
	}
	return bestX, bestY
}
