package quoting_test

import (
	"testing"

	"lx/internal/base/quoting"
)

func TestSpellings(t *testing.T) {
	for _, test := range []struct {
		text              string
		printable         bool
		c, single, dollar string
	}{
		{"", true, ``, `''`, `$''`},
		{"网关 \uFFFD", true, "网关 \uFFFD", "'网关 \uFFFD'", "$'网关 \uFFFD'"},
		{`it's "a\b"`, true, `it's \"a\\b\"`, `'it'\''s "a\b"'`, `$'it\'s "a\\b"'`},
		{"\a\r\x1b\x7f", false, `\a\r\033\177`, "'\a\r\x1b\x7f'", `$'\a\r\E\177'`},
		{"\u009b", false, `\302\233`, "'\u009b'", `$'\302\233'`},
		{"\xe7\xbd", false, `\347\275`, "'\xe7\xbd'", `$'\347\275'`},
	} {
		got := test
		got.printable, got.c = quoting.Printable(test.text), quoting.C(test.text, `"`)
		got.single, got.dollar = quoting.Single(test.text), quoting.Dollar(test.text)
		if got != test {
			t.Errorf("got %#v\nwant %#v", got, test)
		}
	}
}
