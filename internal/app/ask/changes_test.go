package ask

import (
	"strings"
	"testing"
)

func TestUndoes(t *testing.T) {
	// Each word is a line.
	text := func(words string) []byte { return []byte(strings.ReplaceAll(words, " ", "\n") + "\n") }
	for _, c := range []struct {
		before, after, now string
		want               bool
	}{
		{"a b c", "a B c", "a B c", false},
		{"a b c", "a B c", "a b c", true},
		{"a b c", "a B c", "a b c d", true},
		{"a b c", "a B c", "a X c", false},
		{"a b c d e", "A b c d E", "A b c d e", true},
		{"a c", "a b c", "a c", true},
		{"a c", "a b c", "a B c", false},
		{"a c", "a b c", "b a c", false},
		{"a b c", "a c", "a b c", true},
		{"", "a b", "", true},
	} {
		if got := undoes(t.Context(), change{before: text(c.before), after: text(c.after)}, text(c.now)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
