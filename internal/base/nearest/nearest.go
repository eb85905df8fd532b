// Package nearest finds what a mistyped name was meant to be.
package nearest

import (
	"path"
	"strings"
)

// Name returns the candidate closest to typed, if one is close enough to suggest.
// Case and a file extension count for little.
func Name(typed string, candidates []string) (best string, ok bool) {
	want := []rune(strings.ToLower(typed))
	limit := min(len(want)/3, 3)
	if len(want) == 2 && want[0] < 0x80 {
		limit = 1
	}
	for _, candidate := range candidates {
		if candidate == typed {
			continue
		}
		if stem(typed) != "" && strings.EqualFold(stem(candidate), stem(typed)) {
			return candidate, true
		}
		have := []rune(strings.ToLower(candidate))
		if len(have) > len(want)+limit || len(have) < len(want)-limit {
			continue
		}
		if d := distance(want, have); d <= limit {
			best, ok, limit = candidate, true, d-1
		}
	}
	return best, ok
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, row[j]+1, previous[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
