package mdx

import (
	"slices"

	"lx/internal/base/subsequence"
)

// pair is a position in each of two sequences.
type pair struct{ a, b int }

// longestRising returns the longest run of pairs, in their order, whose a rises.
func longestRising(pairs []pair) []pair {
	return subsequence.LongestIncreasing(pairs, func(p pair) int { return p.a })
}

// common pairs equal keys of two sequences, in order. It is a patience diff,
// which stays near linear however much differs.
func common(a, b []uint64) []pair {
	const maxRounds = 16
	var pairs []pair
	var within func(from, to pair, rounds int)
	within = func(from, to pair, rounds int) {
		for ; from.a < to.a && from.b < to.b && a[from.a] == b[from.b]; from = (pair{from.a + 1, from.b + 1}) {
			pairs = append(pairs, from)
		}
		end := to
		for from.a < to.a && from.b < to.b && a[to.a-1] == b[to.b-1] {
			to = pair{to.a - 1, to.b - 1}
		}
		if from.a < to.a && from.b < to.b && rounds > 0 {
			start, found := from, anchors(a[from.a:to.a], b[from.b:to.b])
			for _, p := range found {
				p = pair{start.a + p.a, start.b + p.b}
				within(from, p, rounds-1)
				pairs, from = append(pairs, p), pair{p.a + 1, p.b + 1}
			}
			if len(found) > 0 {
				within(from, to, rounds-1)
			}
		}
		for ; to != end; to = (pair{to.a + 1, to.b + 1}) {
			pairs = append(pairs, to)
		}
	}
	within(pair{}, pair{len(a), len(b)}, maxRounds)
	return pairs
}

// anchors pairs the keys that each side has once or, failing that, the first
// of a key with the first, the second with the second, and so on.
func anchors(a, b []uint64) []pair {
	inA, countB := map[uint64][]int{}, map[uint64]int{}
	for i, key := range a {
		inA[key] = append(inA[key], i)
	}
	var pairs []pair
	for j, key := range b {
		if n := countB[key]; n < len(inA[key]) {
			pairs = append(pairs, pair{inA[key][n], j})
		}
		countB[key]++
	}
	repeated := func(p pair) bool { return len(inA[a[p.a]]) > 1 || countB[a[p.a]] > 1 }
	if unique := slices.DeleteFunc(slices.Clone(pairs), repeated); len(unique) > 0 {
		pairs = unique
	}
	return longestRising(pairs)
}

// tally counts keys in an old and a new version.
type tally map[uint64][2]int32

func count[T any](olds, news []T, key func(T) uint64) tally {
	t := tally{}
	for version, list := range [][]T{olds, news} {
		for _, item := range list {
			k := key(item)
			counts := t[k]
			counts[version]++
			t[k] = counts
		}
	}
	return t
}

func (t tally) onceEach(key uint64) bool { return t[key] == [2]int32{1, 1} }

func (t tally) inBoth(key uint64) bool { return t[key][0] > 0 && t[key][1] > 0 }

// eachGap calls visit with the stretches of a and b between the pairs.
func eachGap[T any](a, b []T, pairs []pair, visit func(a, b []T)) {
	var from pair
	for _, p := range append(pairs, pair{len(a), len(b)}) {
		if from.a < p.a && from.b < p.b {
			visit(a[from.a:p.a], b[from.b:p.b])
		}
		from = pair{p.a + 1, p.b + 1}
	}
}
