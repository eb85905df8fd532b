package layout

import (
	"strings"
	"testing"

	"lx/commands/internal/filter/filtertest"
	"lx/internal/dev/oracle"
)

type generator = filtertest.Generator

const operands = "|a|a - b"

var (
	blanks   = strings.Split("a|word| | |  |    |\t|\n|\b|网", "|")
	prose    = strings.Split("a |of |the |word |longer |paragraph |end.  |Dr. |so, |(see) |网关 |why?\n|it\n|\n|\n  |\n# |\t|\r\n", "|")
	cells    = strings.Split("a|word|longer-cell|网关|é| | |\t|,|,|\n|\n|\xff|\"", "|")
	sections = strings.Split("a\n|b\n|\n|\n|\\:\n|\\:\\:\n|\\:\\:\\:\n|@:\n|网", "|")
)

func ended(text string) string { return text + "\nend\n" }

func TestGenerated(t *testing.T) {
	const stops = "|-t4|-t1|-t2,5,9|-t3,/4|-t3,+4|-3"
	filtertest.Generate(t, Commands,
		generator{Name: "paste", Choices: []string{"|-s", `|-d,|-d,:|-d\n\0x|-d ∅`, "|-z", "|a b|- - -|a - b"}},
		generator{Name: "nl", Pieces: sections, Choices: []string{"|-ba|-bn|-bp^a", "|-ha -ft", "|-nln|-nrz", "|-w2|-s:␣|-l2", "|-v-2 -i3|-p|-d@", operands}},
		generator{Name: "fold", Choices: []string{"-w1|-w5|-9|-w20", "|-s", "|-b", operands}},
		generator{Name: "expand", Pieces: blanks, Choices: []string{stops, "|-i", operands}},
		generator{Name: "unexpand", Pieces: blanks, Choices: []string{stops, "--first-only", operands}},
		generator{Name: "column", Pieces: cells, Shape: ended, Choices: []string{"-t", "|-s,|-s,␣", "|-o:", "||-N A,B|-N A,B -d|-l2", "||-R2|-H1|-O2,1|-L", "|a b"}},
		generator{Name: "column", Pieces: cells[:11], Shape: ended, Most: 60, Choices: []string{"|-x", "|-c40|-c200"}},
	)
}

func TestTable(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "1\n2\t网\n\n4", "b": "x\n", "d/": ""}, RealNames: map[string]string{"bat": "batcat"}}
	filtertest.Table(t, bench, "id name\n1 \"网\"\n2\n",
		"paste a no", `paste -d\ a`, "nl -bx", "nl -w0", "nl no a", "fold -w0", "expand -t0", "expand -t3,2", "expand -tx", "fmt -w10 -g20", "fmt no",
		"column -J -N ID,Name", "column -J", "column -N a", "column -t -N a,b -R b -H a", "column -t -H no",
		"bat", "bat a b", "bat -n a", "bat -pp --paging=never -l md a", "bat -r 2:3 a", "bat -r :1 -r 4: a b", "bat -r 2:+1 a", "bat --line-range=2 a",
		"bat --style=numbers a", "bat --decorations=always -n b b", "bat --decorations=always --style=header b", "bat no a", "bat --nosuch",
		"less a b", "less -RSN +G a", "less",
	)
}

func TestMore(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "1\n"}}
	const titled = "::::::::::::::\na\n::::::::::::::\n1\n"
	for line, want := range map[string]string{"more -d -5 a": "1\n", "more a a": titled + titled} {
		if got := bench.Run(t, "", filtertest.Words(line)...); got.Stdout != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}
