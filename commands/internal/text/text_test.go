package text

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lx/commands/command"
	"lx/commands/internal/filter/filtertest"
	"lx/internal/dev/oracle"
	"lx/vfs"
)

type generator = filtertest.Generator

const operands = "|a|a b|a - b"

var lines = []string{"a\n", "b\n", "# x\n", "网关\n", "\n", "ab"}

func TestGenerated(t *testing.T) {
	filtertest.Generate(t, Commands,
		generator{Name: "cat", Choices: []string{"|-n|-b", "|-s", "|-A|-E|-T|-v|-e|-t", operands}},
		generator{Name: "head", Choices: []string{"|-2|-3c|-n0|-n3|-n-2|-n-0|-c5|-c-4|-n+2", "|-q|-v|-z", "|a|a b|- a"}},
		generator{Name: "tail", Choices: []string{"|-n0|-n3|-n+2|-n+0|-c5|-c+4|-n-2|-c0", "|-q|-v|-z", operands}},
		generator{Name: "wc", Choices: []string{"|-l|-w|-c", "|-m|-L|-w", operands}},
		generator{Name: "cut", Choices: []string{"-b1|-c2-4|-b-2,4-|-b1-2,3-4,2|-b3,1", "|--complement", "|--output-delimiter=::", "|-z", operands}},
		generator{Name: "cut", Choices: []string{"-f1|-f2|-f2-|-f1,3|-f-2,4-", "|-d,|-d␣|-d ∅|-d\n", "|-s", "|--complement", "|--output-delimiter=::", operands}},
		generator{Name: "tr", Choices: []string{"|-c", "|-s|-t|-ds", `a-z|[:lower:]|[:space:]|\n\t|网|[=a=]b|\0-\37|a-|[a*2]b|[:upper:][:lower:]`, `x|A-Z|[:upper:]|[x*]y|\n|[x*2]yz|∅|[:lower:][:upper:]`}},
		generator{Name: "tr", Choices: []string{"|-c", "-d|-s", `a-z|[:alnum:]\n|[:punct:][:cntrl:]|\200-\377|␣|[a-z]`}},
		generator{Name: "tac", Choices: []string{"|-b", `|-s,|-s␣␣|-r -s [,:]|-r -s ␣+|-r -s ^a`, operands}},
		generator{Name: "rev", Choices: []string{"|a b"}, Pieces: []string{"ab", "网关", "\n", "\r\n", "é "}},
		generator{Name: "tee", Choices: []string{"|-a", "|a|a c|no/x c"}},
		generator{Name: "split", Choices: []string{
			"|-l2|-3|-b7|-C9|-n3|-nl/3|-nr/3|-n2/3|-nl/2/3|-nr/2/3|-nl/30", "|-d|-x|--numeric-suffixes=5|-a3", "|-e|--verbose|--additional-suffix=.md|-t,", "a|a p",
		}},
		generator{Name: "csplit", Pieces: lines, Shape: func(text string) string { return "first\n" + text }, Choices: []string{"|-z|-s|-k", "|-fp -n3|-b%x.md|--suppress-matched", "a", "3|/#/|/#/+1|/#/-1|%b%|%b%-1", "|{*}|{1}", "|/a/|9"}},
	)
}

func TestTable(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "1\n2\n3\n4", "e": "", "d/": "", "list": "a\x00e\x00", "long": strings.Repeat("x\n", 700)}}
	filtertest.Table(t, bench, "one two\n",
		"cat no d a", "head no d a", "head -n x a", "head -c1k a", "head -1q a a", "head -n 1x a",
		"tail +3 a", "tail -2 a", "tail -2c a", "tail -2 a a", "tail -n1 no e a", "tail -c 1KB a", "tail -n 99999999999 a",
		"wc no a", "wc d a", "wc --files0-from=list", "wc -l e",
		"cut a", "cut -f0 a", "cut -f3-1 a", "cut -b1 -f1 a", "cut -d ab -f1 a", "cut -d, -c1 a", "cut -f x a", "cut -f - a",
		"tr", "tr a", "tr -d a b", "tr z-a x", "tr [:no:] x", "tr a [:digit:]", `tr a\ x`, "tr [a*] x",
		"split -l1 long", "split -l1 -d long", "split -l1 -a1 long", "split -l0 a", "split -l1 -b1 a", "split e", "split no",
		"csplit a 0", "csplit a 3 2", "csplit a /x", "csplit a 2 2", "csplit a 4", "csplit a 5", "csplit no 1", "csplit -b x a 1",
	)
}

// Buffers are 64 KiB, and a pipe's blocks end anywhere.
func TestInputLongerThanABuffer(t *testing.T) {
	stdin := strings.Repeat("网关 gateway,  timeout\r\n\n\n", 9000) + strings.Repeat("长", 50000)
	filtertest.Table(t, oracle.Bench{Commands: Commands}, stdin,
		"cat -nsE", "head -n 20000", "head -n -20000", "head -c -70000", "tail -n 20000", "tail -n 1", "tail -n +20000", "tail -c 100000",
		"wc -lwmcL", "cut -d, -f2", `tr -cs a-z \n`, "tac", "rev", "split -C 100k",
	)
}

func TestTailRefusesToFollow(t *testing.T) {
	for _, line := range []string{"tail -f", "tail -5f", "tail -n 3 -F", "tail --follow=name"} {
		got := oracle.Bench{Commands: Commands}.Run(t, "x\n", filtertest.Words(line)...)
		if got.Status != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, "cannot be followed") {
			t.Errorf("%s: %v", line, got)
		}
	}
}

func TestSponge(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "old\n"}}
	for line, want := range map[string]string{"sponge a": "new\n", "sponge -a a": "old\nnew\n", "sponge": "old\n"} {
		if got := bench.Run(t, "new\n", filtertest.Words(line)...); got.Files["a"] != want || got.Status != 0 {
			t.Errorf("%s: %v, left %q", line, got, got.Files["a"])
		}
	}
}

// file is a stream that can seek and has a path, as a redirected one does.
type file struct {
	*strings.Reader
	strings.Builder
	path string
}

func (f *file) Path() string { return f.path }

func runRedirected(t *testing.T, stdin, outputPath, line string) (stdout string, status int) {
	t.Helper()
	quota, table := vfs.NewQuota(1<<30), vfs.NewTable()
	memory := vfs.NewMemory(quota)
	if err := errors.Join(oracle.Files{"a": "a\n", "empty": ""}.WriteTo(memory), table.Mount("/kb", memory)); err != nil {
		t.Fatal(err)
	}
	streams, args := &file{Reader: strings.NewReader(stdin), path: outputPath}, filtertest.Words(line)
	cmd := Commands[slices.IndexFunc(Commands, func(cmd *command.Command) bool { return cmd.Name == args[0] })]
	process := command.Process{Stdin: streams.Reader, Stdout: streams, Stderr: io.Discard, Env: oracle.Env{}, FS: table.View(t.Context(), "/kb"), Memory: quota}
	status = cmd.Invoke(t.Context(), process, args)
	return streams.String(), status
}

func TestSeekingGivesWhatReadingDoes(t *testing.T) {
	var text strings.Builder
	for i := range 100000 {
		text.WriteString(strconv.Itoa(i) + "\n")
	}
	for _, line := range []string{"tail -n 2", "tail -n 30000", "tail -n 99999", "tail -n 100001", "tail -c 32768", "tail -c 40000", "wc -c"} {
		want := oracle.Bench{Commands: Commands}.Run(t, text.String(), filtertest.Words(line)...).Stdout
		if got, _ := runRedirected(t, text.String(), "", line); got != want {
			t.Errorf("%s printed %d bytes, not %d", line, len(got), len(want))
		}
	}
}

func TestRedirectedStreams(t *testing.T) {
	for _, test := range []struct {
		line, output, want string
		status             int
	}{
		{"wc", "", " 1  2 12\n", 0},
		{"cat a -", "/kb/a", "hello world\n", 1},
		{"cat empty a", "/kb/empty", "a\n", 0},
	} {
		if got, status := runRedirected(t, "hello world\n", test.output, test.line); got != test.want || status != test.status {
			t.Errorf("%s printed %q with status %d", test.line, got, status)
		}
	}
}
