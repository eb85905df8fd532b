package awk

import (
	"math/rand/v2"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

// grammar maps a letter after a tilde to what may replace it. The first choices do not recurse.
// It avoids faults of gawk 5.2.1: elements with no value, gensub of a number, and empty matches inside a character.
var grammar = map[byte][]string{
	'v': {"x", "y", "z", "$1", "$2", "$3", "a[1]", `a["k"]`, "a[NR]"},
	'r': {"/a/", "/[0-9]+/", "/^.a/", "/a|网/", "/ +/", "/(.)(.)$/", `"b+"`},
	'f': {`"%d"`, `"%5s"`, `"%-6.2f"`, `"%.3s"`, `"%x"`, `"%e"`, `"%g"`, `"%+05d"`},
	'e': {
		"~v", "~v", "0", "1", "2.5", "10", `""`, `"abc"`, `"10"`, `"1e1"`, "NF", "NR", "$0", "$NF",
		"~e + ~e", "~e * ~e", "~e - ~e", "~e % 7", "~e / 4", "(~e) ^ 2", "(~e) (~e)", `~e " " ~e`, "(~e < ~e)", "(~e == ~e)", "(~e >= ~e)",
		"(~e && ~e)", "(~e || ~e)", "(!~e)", "(- ~e)", "(~e ? ~e : ~e)", "(~e ~~ ~r)", "((~e) in a)",
		"length((~e) \"\")", "substr(~e, ~e)", "substr(~e, 2, ~e)", "index(~e, \"a\")", "toupper(~e)", "int(~e)", "sprintf(~f, ~e)",
		"match(~e, ~r)", "split(~e, p, ~r)", `gensub(~r, "<&>", "g", ~v "")`, "twice(~e)",
	},
	's': {
		"print ~e", "print ~e, ~e", "~v = ~e", "~v = ~e", "~v += ~e", "~v++", "print", `printf ~f "\n", ~e`, `gsub(~r, "-", ~v)`, `sub(~r, "&&")`, "NF = 2", "$0 = ~e",
		"if (~e) { ~s } else { ~s }", "for (i = 0; i < 2; i++) { print ~e }", "{ ~s; ~s }", "if (~e) next",
	},
}

func generate(random *rand.Rand, template string, depth int) string {
	before, after, found := strings.Cut(template, "~")
	if !found {
		return template
	}
	choice := "~"
	if choices := grammar[after[0]]; choices != nil {
		if depth <= 0 {
			choices = choices[:min(len(choices), 12)]
		}
		choice = generate(random, choices[random.IntN(len(choices))], depth-1)
	}
	return before + choice + generate(random, after[1:], depth)
}

func TestGeneratedPrograms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(300) {
		const template = `function twice(v) { return v v } { a[1] = $1; a["k"] = 3; a[NR] = "n" } { ~s; ~s; ~s; print ~e } END { print x, y, z }`
		if !bench.Compare(t, sample, "awk", generate(random, template, 3)) {
			return
		}
	}
}
