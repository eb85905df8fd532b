package ask

import (
	"strings"
	"testing"
)

func TestUndoes(t *testing.T) {
	// Each word is a line, in which _ is a space.
	text := func(words string) []byte {
		return []byte(strings.NewReplacer(" ", "\n", "_", " ").Replace(words) + "\n")
	}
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
		{"a c", "a b c", "a X", true},
		{"a", "a b c", "a c", true},
		{"a b c d", "a d", "a c d", true},
		{"a", "a b_c d_e", "a b_c_d_e", false},
		{"five_days", "seven_days", "five_working_days", true},
		{"five_days", "seven_days", "ten_working_days", false},
		{"five_days", "seven_days", "seven_or_five_days", false},
		{"we_pay_it", "we_never_pay_it", "we_pay_it_now", true},
		{"超时三十秒", "超时六十秒", "超时三十秒，然后重试", true},
		{"超时三十秒", "超时六十秒", "超时九十秒", false},
	} {
		if got := (handEdit{Before: text(c.before), After: text(c.after)}).undoneBy(t.Context(), nil, text(c.now)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
