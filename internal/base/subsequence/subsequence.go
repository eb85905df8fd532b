// Package subsequence finds a longest increasing subsequence, which is how a diff
// tells the lines or blocks that stayed in order from those that moved.
package subsequence

import "slices"

// LongestIncreasing returns the most items that, in their order, have strictly increasing keys.
func LongestIncreasing[T any](items []T, key func(T) int) []T {
	// ends[n] is the item that ends the best run of n+1 so far.
	var ends []int32
	previous := make([]int32, len(items))
	for i, item := range items {
		next, length := key(item), len(ends)
		if length == 0 || key(items[ends[length-1]]) < next {
			ends = append(ends, 0)
		} else {
			length, _ = slices.BinarySearchFunc(ends, next, func(end int32, next int) int { return key(items[end]) - next })
		}
		if ends[length] = int32(i); length > 0 {
			previous[i] = ends[length-1]
		}
	}
	run := make([]T, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		if run[n] = items[ends[n]]; n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return run
}
