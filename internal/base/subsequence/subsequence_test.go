package subsequence_test

import (
	"testing"

	"lx/internal/base/subsequence"
)

func TestLongest(t *testing.T) {
	for items, want := range map[string]string{"": "", "abc": "abc", "cba": "a", "aabb": "ab", "dabcbe": "abce", "xyzabcd": "abcd"} {
		if got := subsequence.LongestIncreasing([]byte(items), func(b byte) int { return int(b) }); string(got) != want {
			t.Errorf("%q: got %q, want %q", items, got, want)
		}
	}
}
