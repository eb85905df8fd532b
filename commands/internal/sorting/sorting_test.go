package sorting

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"lx/commands/internal/filter/filtertest"
	"lx/internal/dev/oracle"
)

type generator = filtertest.Generator

var (
	numbers  = strings.Split("0|1|2|10|007|-|-|.|.5|K|M|k|e2|0x1f|inf|+| | |\t|,|,|\n|\n|\n|\n|jan|Feb|a|B", "|")
	versions = strings.Split("0|1|02|10|.|.|-|~|_|a|rc|Z|.tar|.gz|网|\n|\n|\n", "|")
	fields   = strings.Split("a|b|c|A|网| | |,|,|\n|\n|\n", "|")
	paths    = strings.Split("api|Auth|auth|a|u|t|th|/|/|-|_| |.md|v2|网关|é|\n|\n", "|")
)

func sortLines(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(text, "\n")), "\n")
}

func TestGenerated(t *testing.T) {
	const keys = "|-k2|-k1,1|-k2,2n|-k2,2r -k1,1|-k1.2,1.3|-k2b,2|-k2.2b,3.1b|-k3,2|-k1,1f -k2hr|-k2,2V|-k2g|+1|+1 -2|+0.1r -1.2"
	long := strings.Repeat("a-1", shortCode/3)
	filtertest.Generate(t, Commands,
		generator{Name: "sort", Most: 200, Choices: []string{"|-f|-d|-i|-b|-fd", "|-r", "|-u|-s", "|-z", "|-t,|-t␣", keys, "|a b|-o a a"}},
		generator{Name: "sort", Most: 200, Pieces: numbers, Choices: []string{"|-n|-g|-h|-M|-fh", "|-r", "|-u|-s", "|-t,", keys}},
		generator{Name: "sort", Most: 200, Pieces: versions, Choices: []string{"-V|-Vf", "|-r", "|-u|-s"}},
		generator{Name: "sort", Most: 12, Pieces: fields, Choices: []string{"-c a|-C a|-m a b|-m a - b", "|-r", "|-u|-s", "|-k2|-f"}},
		generator{Name: "sort", Pieces: append([]string{long, long, long}, versions...), Choices: []string{"-V|-f|-d|-k1,1r|-k1.3V -k1n", "|-r", "|-u|-s"}},
		generator{Name: "sort", Pieces: fields, Shape: sortLines, Choices: []string{"-m", "|-u|-f", "a b|-o a a b|" + strings.Repeat("a b ", 10)}},
		generator{Name: "uniq", Pieces: fields, Choices: []string{
			"|-c|-d|-u|-D|-cd|-du|-Du|--group|--group=both|--group=append|--group=prepend|--all-repeated=separate|--all-repeated=prepend", "|-i", "|-f1|-s1", "|-w1", "|a|a b",
		}},
		generator{Name: "comm", Pieces: fields, Choices: []string{"|-1|-23|-12|-3", "|--total|--output-delimiter=::", "|--check-order|--nocheck-order", "a b|a -"}},
		generator{Name: "join", Pieces: fields, Shape: sortLines, Choices: []string{
			"|-a1|-a1 -a2|-v2|-v1 -v2", "|-t,|-t ∅", "|-e NA", "|-o auto|-o 0,2.2,1.1|-o 1.2 2.1", "|-i|-j2|-1 2|--header", "|--check-order|--nocheck-order", "a b",
		}},
		generator{Name: "fzf", Pieces: paths, Most: 120, Choices: []string{
			"-f", "a|au|auth|ath|Au|a/t|'th|^a|md$|^api$|!u|a␣!^t|网|t␣u|v2|e|∅|!'ah", "|-e|-i|+i|--tac|--tiebreak=index|+x",
		}, Unordered: true},
	)
}

func TestTable(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "b\na\n", "d/": "", "list": "a\x00a\x00"}}
	filtertest.Table(t, bench, "2\nnan\n10\n1e1\n",
		"sort no", "sort d", "sort -k0", "sort -k1.0", "sort -k1x", "sort -k1,", "sort -t ab", "sort -nh", "sort -c a a", "sort -g",
		"sort --sort=numeric", "sort --check=quiet", "sort --files0-from=list", "sort -S1M -T. --parallel=2", "sort -o no/x",
		"uniq no", "uniq a b c", "uniq -cD", "uniq -fx", "uniq -1", "comm a", "comm a no", "join - -", "join -a3 a a", "join -o x a a",
		"shuf -i 3-1", "shuf -i 1-0", "shuf -e -i 1-2", "shuf -r -e", "shuf -i 7-7", "fzf -f 1␣|␣n",
	)
}

// Enough lines for the radix sort to go deep and use several goroutines.
func TestManyLines(t *testing.T) {
	var text strings.Builder
	for i := range 60000 {
		n := i * 7919 % 10007
		fmt.Fprintf(&text, "%s%d %d\n", strings.Repeat("shared/", n%4), n, i%13)
	}
	filtertest.Table(t, oracle.Bench{Commands: Commands}, text.String(), "sort", "sort -ru", "sort -k2n", "sort -s -k2,2nr", "sort -V")
}

func TestRandomOrdersKeepEveryLine(t *testing.T) {
	const stdin = "a\nb\nc\na\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\nn\na\n"
	for _, line := range []string{"shuf", "sort -R"} {
		got := oracle.Bench{Commands: Commands}.Run(t, stdin, filtertest.Words(line)...).Stdout
		if got == stdin || sortLines(got) != sortLines(stdin) || line == "sort -R" && !strings.Contains(got, "a\na\na\n") {
			t.Errorf("%s printed %q", line, got)
		}
	}
}

func TestFzfLimit(t *testing.T) {
	got := oracle.Bench{Commands: Commands}.Run(t, "a-x-b\nab\nzab\n", "fzf", "-q", "ab", "-n", "1")
	if got.Stdout != "ab\n" {
		t.Error(got)
	}
}
