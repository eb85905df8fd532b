package awk

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"lx/commands/command"
	"lx/internal/dev/oracle"
	"lx/vfs"
)

const sample = "apple 10 x\nbanana  9\t2.50\n\n\n  10 1e1 a:b|c.d\n网关,\"a, b\",,7\n-1 +3 CC\n0 0.0 last"

var bench = oracle.Bench{
	Commands: append([]*command.Command{&hostShell}, Commands...), RealNames: map[string]string{"awk": "gawk"},
	Files: oracle.Files{"two": "a b\nc d\n", "empty": "", "dir/": "", "lib.awk": "function f(x) {\r\n  return x x\r\n}\r\n", "main.awk": "#!/usr/bin/awk -f\n{ print f($1) }"},
}

// hostShell stands in for lx's shell, which this package cannot import.
var hostShell = command.Command{Name: "sh", Parsing: command.Verbatim, New: func() command.Program {
	return command.Func(func(ctx context.Context, c *command.Call) error {
		cmd := exec.CommandContext(ctx, "sh", c.Args...)
		cmd.Stdout, cmd.Env = c.Stdout, []string{"PATH=" + os.Getenv("PATH"), "X=" + c.Getenv("X")}
		if piped, ok := c.Stdin.(*bytes.Reader); ok {
			cmd.Stdin = piped
		}
		if err := cmd.Run(); cmd.ProcessState == nil {
			return err
		}
		return command.Exit(cmd.ProcessState.ExitCode())
	})
}}

func programs(t testing.TB) (list []string) {
	data, err := os.ReadFile("testdata/programs.awk")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line[0] != '#' {
			list = append(list, strings.TrimSpace(line))
		}
	}
	return list
}

func TestPrograms(t *testing.T) {
	for _, program := range programs(t) {
		bench.Compare(t, sample, "awk", program)
	}
}

func TestCommandLines(t *testing.T) {
	for _, args := range [][]string{
		{}, {""}, {"--bogus", "1"}, {"-v", "x", "1"}, {"-v", "a b=1", "1"}, {"-f", "gone"},
		{"-F:", "{print $2}"}, {`-F\t`, "{print $2}"}, {"-Ft", "{print $2}"}, {`-F\|`, "{print $2}"}, {`-F\`, "{print NF}"}, {"-F", "", "{print $2}"},
		{"-v", `x=a\tb`, "-vy=010", "--", "BEGIN {print x, y + 1, (y == 10), ARGC, ARGV[1]}", "-n"},
		{"-f", "lib.awk", "-f", "main.awk", "two"}, {"-i", "lib.awk", "{print f($2)}", "two"}, {"-e", "BEGIN {x = 1}", "-e", "END {print x}"},
		{"{print FILENAME, FNR, x}", "x=1", "two", "empty", "x=2", "-", "dir", "two"}, {"END {print x}", "x=1"}, {"1", "two", "gone", "two"},
		{"NR == FNR {a[$1]; next} $1 in a", "two", "two"}, {"{print; nextfile}", "two", "-", "two"},
		{`BEGINFILE {print "<" FILENAME, ERRNO; if (ERRNO) nextfile} ENDFILE {print FNR ">"} END {print NR}`, "two", "gone", "empty"},
		{"BEGINFILE {exit 4} END {print NR}", "two"}, {"ENDFILE {getline}", "two"}, {"-b", "{print length, substr($0, 2, 3), toupper($1)}"},
		{"-i", "inplace", `{print NR, $2} END {print "end"}`, "two", "empty", "main.awk"},
		{"-i", "inplace", "-v", "inplace::suffix=.bak", `ENDFILE {print "x"}`, "two"},
		{"BEGIN {\n if (1 &&\n 1)\n print \\\n 1,\n 2\n\n else\n print 3\n for (i = 0;\n i < 1;\n i++)\n print i # c\n do {\n }\n while (0)\n}\n/a/\n{ n++ }\nEND { print n }"},
	} {
		bench.Compare(t, sample, append([]string{"awk"}, args...)...)
	}
}

func TestRecordsAcrossBlocks(t *testing.T) {
	long := strings.Repeat("some words here\n\n\n## 标题\n", 9000) + strings.Repeat("x ", 150_000) + "\n"
	for _, separator := range []string{`\n`, "", `\n+## `, "^$"} {
		bench.Compare(t, long, "awk", "-v", "RS="+separator, "{ n += NF; c += length; t += length(RT) } END { print NR, n, c, t }")
	}
}

func TestFailedEditLeavesTheFile(t *testing.T) {
	got := bench.Run(t, "", "awk", "-i", "inplace", "{ print 1 / (NR - 2) }", "two")
	if got.Status != statusFatal || got.Files["two"] != bench.Files["two"] {
		t.Errorf("%s, and the file holds %q", got, got.Files["two"])
	}
}

// runLimited runs a program with little memory, no files and no children.
func runLimited(ctx context.Context, program string, stdin io.Reader) (status int, stderr string) {
	var messages bytes.Buffer
	status = Commands[0].Invoke(ctx, command.Process{
		Stdin: stdin, Stdout: io.Discard, Stderr: &messages, Notes: io.Discard, Shell: noShell{},
		FS: vfs.NewTable().View(ctx, "/"), Env: oracle.Env{}, Memory: vfs.NewQuota(32 << 20),
	}, []string{"awk", "--", program})
	return status, messages.String()
}

type noShell struct{}

func (noShell) Exec(context.Context, command.Child) (int, error) { return 127, errors.ErrUnsupported }

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestLimits(t *testing.T) {
	for program, want := range map[string]string{
		`BEGIN { s = "x"; while (1) s = s s }`:                            "memory limit",
		`BEGIN { s = "xx"; while (1) gsub(/.+/, "&&&&", s) }`:             "memory limit",
		`BEGIN { s = ","; while (i++ < 22) s = s s; split(s, a, ",") }`:   "memory limit",
		`BEGIN { while (1) a[i++] }`:                                      "memory limit",
		`BEGIN { s = sprintf("%9999s", ""); while (1) a["k" i++] = s i }`: "memory limit",
		`BEGIN { printf "%2000000000d", 1 }`:                              "memory limit",
		`BEGIN { $2000000000 = 1 }`:                                       "memory limit",
		`BEGIN { while (1) printf "%9999s", "" | "cat" }`:                 "memory limit",
		`{ print }`:                                  "memory limit",
		`function f() { f() } BEGIN { f() }`:         "recursion limit",
		"BEGIN { x = " + strings.Repeat("(", 50000):  "nesting limit",
		"BEGIN { x = " + strings.Repeat("1+", 50000): "nesting limit",
		"function f() { return " + strings.Repeat("-(", 2000) + "f()" + strings.Repeat(")", 2000) + " } BEGIN { f() }": "recursion limit",
	} {
		if status, stderr := runLimited(t.Context(), program, endless('x')); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%.60s: status %d, %.200q", program, status, stderr)
		}
	}
	churn := `BEGIN { for (i = 0; i < 20000; i++) { a[i] = sprintf("%9999s", i); delete a[i - 1] } }`
	if status, stderr := runLimited(t.Context(), churn, nil); status != 0 {
		t.Errorf("freed memory still counted: %s", stderr)
	}
}

func TestEndlessLoopEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if status, _ := runLimited(ctx, "BEGIN { while (1) ; }", nil); status != command.StatusTerminated {
		t.Errorf("status %d", status)
	}
}

func FuzzProgram(f *testing.F) {
	for _, program := range programs(f) {
		f.Add(program)
	}
	f.Fuzz(func(t *testing.T, program string) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, stderr := runLimited(ctx, program, strings.NewReader(sample)); strings.Contains(stderr, "awk: internal error") {
			t.Error(stderr)
		}
	})
}

func TestKeysComeAsAdded(t *testing.T) {
	for program, want := range map[string]string{
		`a["z"]; a[7]; a["b"]; a[2]; delete a["z"]; a["z"]`: "7 b 2 z ",
		`a[900]; a["z"]; a[2]; a["b"]`:                      "z b 2 900 ",
	} {
		if got := bench.Run(t, "", "awk", "BEGIN { "+program+`; for (k in a) printf "%s ", k }`); got.Stdout != want {
			t.Errorf("%s: %s", program, got)
		}
	}
}
