package shell_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

// grammar maps a symbol to its alternatives, which refer to symbols as <<name>>.
// The first alternative of each must lead to an end.
type grammar map[string][]string

func (g grammar) generate(random *rand.Rand, text string, depth int) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "<<")
		if out.WriteString(before); !found {
			return out.String()
		}
		symbol, after, _ := strings.Cut(rest, ">>")
		choice := g[symbol][0]
		if depth > 0 {
			choice = g[symbol][random.IntN(len(g[symbol]))]
		}
		out.WriteString(g.generate(random, choice, depth-1))
		text = after
	}
}

// compareLines generates lines that each print one line, and compares them in one run of each shell.
func compareLines(t *testing.T, g grammar, prelude, line string, depth int) {
	bash := findBash(t)
	for round := range oracle.Rounds(1) {
		random := rand.New(rand.NewPCG(1, uint64(round)))
		lines := make([]string, 500)
		for i := range lines {
			lines[i] = g.generate(random, line, depth)
		}
		script := prelude + "\n" + strings.Join(lines, "\necho\n")
		got, want := run(t, newShell(t), script), runBash(t, bash, script)
		gotLines, wantLines := strings.Split(got.stdout, "\n"), strings.Split(want.stdout, "\n")
		if len(gotLines) != len(lines) || len(wantLines) != len(lines) {
			t.Fatalf("%d and %d lines for %d: %.300s, and from bash: %.300s", len(gotLines), len(wantLines), len(lines), got.stderr, want.stderr)
		}
		for i := range lines {
			if gotLines[i] != wantLines[i] {
				t.Errorf("%s\n got %s\nwant %s", lines[i], gotLines[i], wantLines[i])
			}
		}
	}
}

func TestGeneratedWords(t *testing.T) {
	g := grammar{
		"ifs":  {"unset IFS", "unset IFS", "IFS=:", "IFS=' :'"},
		"word": {"<<part>>", "<<part>><<part>>", `"<<expansion>>"`, "<<expansion>>", `"<<expansion>> $s"`},
		"part": {"x", "''", `"y z"`, `\*`, "{1,2}", "<<expansion>>", `"<<expansion>>"`, "$(echo ' p q')", "d/*"},
		"expansion": {
			"$s", "${<<name>>}", "${#<<name>>}", "${<<name>><<test>><<operand>>}", "${<<name>><<trim>><<pattern>>}",
			"${<<name>><<replace>><<pattern>>/<<with>>}", "${<<name>>: <<offset>>}", "${<<name>>: <<offset>>:<<length>>}",
			"${<<name>><<case>>}",
		},
		"name":    {"s", "t", "e", "u", "z", "l[@]", "l[*]", "l[1]", "n[@]", "@", "*", "1"},
		"test":    {":-", "-", ":+", "+"},
		"operand": {"w", "", "v w", `"v w"`, "$s", `"$t"`, `"${l[@]}"`, `'$z'`, `'\$z "v"'`},
		"trim":    {"#", "##", "%", "%%"},
		"replace": {"/", "//", "/#", "/%"},
		"pattern": {"<<atom>>", "<<atom>><<atom>>", "<<atom>><<atom>><<atom>>"},
		"atom":    {"a", "b", "*", "?", "[ab]", "[!a]", "[[:space:]]", `\*:`, ":", "网", "+(a|b)", "@(a|ab)"},
		"with":    {"X", "", "[&]", `\&`, `"&"`, "$e"},
		"offset":  {"1", "0", "2", "-1", "-2", "9"},
		"length":  {"1", "0", "2", "9"},
		"case":    {"^^", "^", ",,", "@Q", "@U"},
	}
	prelude := `shopt -s extglob; s=' ab  ba:a '; t='a*b::c:'; e=; z=网关ab; l=(ab 'b a' aab); n=(); set -- ba 'a b'`
	compareLines(t, g, prelude, "<<ifs>>; printf '[%s]' <<word>>", 7)
}

func TestGeneratedArithmetic(t *testing.T) {
	g := grammar{
		"expression": {
			"<<operand>>", "<<expression>> <<binary>> <<expression>>", "(<<expression>>)", "<<unary>> <<operand>>",
			"<<expression>> <<binary>> <<operand>>", "(<<expression>> ? <<expression>> : <<operand>>)", "(<<target>> <<assign>> <<operand>>)",
		},
		"operand": {"3", "0", "010", "0x1f", "2#11", "x", "$x", "y", "$y", "u", "s", "$s", "l[1]", "${l[2]}", "l[x - 4]", "m[k]", "x++", "--y"},
		"binary":  {"+", "-", "*", "/", "%", "<", ">=", "==", "!=", "&", "|", "^", "&&", "||", ","},
		"unary":   {"-", "!", "~", "+"},
		"target":  {"x", "l[0]", "m[j]"},
		"assign":  {"=", "+=", "*=", "|="},
	}
	line := `x=5 y=-2 s='1 + 2' l=(4 5 6) m=([k]=7); printf '%s ' $((<<expression>>)) $x $y ${l[0]} ${m[j]}`
	compareLines(t, g, "declare -A m", line, 5)
}

func TestGeneratedControlFlow(t *testing.T) {
	g := grammar{
		"options": {":", "set -e", "set -e", "set -eo pipefail", "trap 'echo ERR $?' ERR", "set -e; trap 'echo EXIT $?' EXIT"},
		"list":    {"<<and>>", "<<and>>; echo $?", "<<and>>; <<and>>", "<<and>>; echo $? ${PIPESTATUS[*]}; <<and>>"},
		"and":     {"<<command>>", "<<command>>", "<<command>> && <<command>>", "<<command>> || <<command>>", "! g", "! false | true"},
		"command": {
			"<<simple>>", "<<simple>>", "{ <<list>>; }", "( :; <<list>> )", "if <<and>>; then <<list>>; fi",
			"if <<simple>>; then <<list>>; else <<list>>; fi", "for i in 1 2; do <<turn>>; done", "for ((;;)); do <<list>>; break; done",
			"case a in a) <<list>> ;; esac", "x=$( :; <<list>> )", "{ <<list>>; } | cat", "{ <<list>>; } 3>o", "f",
			"{ while read -r l; do <<turn>>; done; } <a",
		},
		"turn":   {"<<list>>", "<<simple>> && continue; <<list>>", "if <<simple>>; then break; echo no; fi; <<list>>"},
		"simple": {"echo a", "true", "false", "(exit 3)", "[[ a == b ]]", "((1))", "g", "h"},
	}
	bash := findBash(t)
	random := rand.New(rand.NewPCG(2, 0))
	for i := range oracle.Rounds(150) {
		body := strings.ReplaceAll(g.generate(random, " <<list>>;", 4), " f;", " :;")
		body = strings.ReplaceAll(body, " f ", " : ")
		script := "g() { false; echo g; }; h() { return 2; }; f() {" + body + " }\n" + g.generate(random, "<<options>>\n<<list>>; echo end $?", 6)
		t.Run(fmt.Sprint(i), func(t *testing.T) { compare(t, bash, script) })
	}
}
