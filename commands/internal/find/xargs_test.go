package find

import (
	"math/rand/v2"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

func TestXargs(t *testing.T) {
	bench := newBench()
	bench.Files, bench.Wording = oracle.Files{"list": "a b\nc\n"}, true
	for _, test := range []struct{ stdin, line string }{
		{"", "xargs echo none"},
		{"a 'b\n", "xargs false"},
		{"a\n'b\n", "xargs -n1 false"},
		{"", "xargs -r echo none"},
		{"", "xargs -I{} echo none"},
		{"a 'b c' \"d e\" f\\ g ''\n", "xargs -t -n2 echo"},
		{"a b 'c\n", "xargs echo"},
		{"a\x00b c\x00\x00", "xargs -0 -n1 echo"},
		{"a,b\n", "xargs -d, -n1 echo"},
		{"a b\nc\n", `xargs -d \n -I % echo %-% x%`},
		{"a b\n", `xargs -d ab`},
		{"a STOP b\n", "xargs -E STOP"},
		{"kept\n", "xargs -a list -L1 echo"},
		{"", "xargs -a nope"},
		{"a b\n", "xargs -n1 -I{} echo {}"},
		{"a b\n", "xargs -I{} -n1 echo {}"},
		{"a b\n", "xargs -n1 false"},
		{"a b\n", "xargs -n1 nope"},
		{"a b\n", "xargs -n0"},
		{"list nope list\n", "xargs -P3 -n1 wc -c"},
		{"aaaa bbbb cccc\n", "xargs -s 16"},
		{"aaaa bbbb cccc\n", "xargs -s 16 -n3 -x"},
		{"a bbbbbbbbbbbbbbbbbbbb\n", "xargs -s 16"},
		{strings.Repeat("word ", 60000), "xargs echo"},
	} {
		bench.Wording = test.line != "xargs -n0"
		bench.Compare(t, test.stdin, oracle.Words(test.line)...)
	}
}

func TestXargsInputAtRandom(t *testing.T) {
	bench := newBench()
	bench.Unordered = false
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", "bc", "网", " ", " ", "\t", "\n", "\n", "'x y'", `"z"`, "''", `\ `, `\'`, "\r\n", "END"}
	for range oracle.Rounds(200) {
		stdin := ""
		for range random.IntN(12) {
			stdin += pieces[random.IntN(len(pieces))]
		}
		flags := oracle.Pick(random, 1, "|-n2|-L1|-L2|-r|-d \\n|-d ␣ -L2|-E END|-I@")
		bench.Compare(t, stdin, oracle.Words("xargs"+flags+` printf [%s] @ \n`)...)
	}
}
