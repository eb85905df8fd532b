package shell_test

import (
	"context"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"lx/commands/command"
	"lx/shell"
)

func smallLimits() shell.Limits {
	return shell.Limits{Timeout: time.Minute, MaxMemory: 8 << 20, MaxJobs: 32, MaxScript: 4 << 10}
}

func TestRunawaysEndAtALimit(t *testing.T) {
	for script, want := range map[string]string{
		`s=x; while :; do s=$s$s; done`:           "--max-memory",
		`s=x; while :; do s+=$s; done`:            "--max-memory",
		`s=xx; while :; do s=${s//x/$s}; done`:    "--max-memory",
		`a=(x); while :; do a+=("${a[@]}"); done`: "--max-memory",
		`x=$(yes)`:                                       "--max-memory",
		`x=$(<"/dev/zero")`:                              "--max-memory",
		`yes | read -d "" x`:                             "--max-memory",
		`yes | mapfile lines`:                            "--max-memory",
		`printf -v x '%9999999s' a`:                      "--max-memory",
		`echo {1..100000000} | wc -c`:                    "--max-memory",
		`yes >/tmp/x`:                                    "--max-memory",
		`yes | sort`:                                     "--max-memory",
		`f() { f | f; }; f`:                              "--max-jobs",
		`f() { f | f & }; f`:                             "limit of",
		`while :; do sleep 100 & done`:                   "--max-jobs",
		`f() { cat <(f); }; f`:                           "--max-jobs",
		`eval "$(seq 5000)"`:                             "--max-script",
		`yes : | bash`:                                   "--max-script",
		`f() { f; }; f`:                                  "nesting limit",
		`f() { echo "$(f)"; }; f`:                        "nesting limit",
		`x='eval "$x"'; eval "$x"`:                       "nesting limit",
		`echo '. ./s' >s; . ./s`:                         "nesting limit",
		`echo 'bash s' >s; bash s`:                       "nesting limit",
		`x=x; echo $((x))`:                               "recursion level exceeded",
		`declare -n a=b b=a; echo $a`:                    "circular name reference",
		`shopt -s expand_aliases; alias a=b b=a` + "\na": "command not found",
	} {
		t.Run(script, func(t *testing.T) {
			sh := newShell(t, shell.Limit(smallLimits()))
			if got := run(t, sh, script); got.status == 0 || !strings.Contains(got.stderr, want) || len(got.stderr) > 400 {
				t.Errorf("got %.600v, want a failure with %q", got, want)
			}
			if got := run(t, sh, "f() { echo ok; }; f"); got != (result{stdout: "ok\n"}) {
				t.Errorf("afterwards: %v", got)
			}
		})
	}
}

func TestEndlessWorkEndsAtTheTimeLimit(t *testing.T) {
	limits := smallLimits()
	limits.Timeout = 30 * time.Millisecond
	for _, script := range []string{
		`while :; do :; done`,
		`for ((;;)); do continue; done; echo no`,
		`until false; do x=$(sleep 9); done`,
		`trap 'while :; do :; done' EXIT`,
		`while :; do :; done &`,
		`yes >/dev/null | sleep 100`,
		`read x`,
		`read x </dev/zero`,
		`v0=1; for i in {1..60}; do declare "v$i=v$((i-1))+v$((i-1))"; done; echo $((v60))`,
		`e=; echo` + strings.Repeat(" $e"+strings.Repeat("{,}", 19), 50),
	} {
		t.Run(script, func(t *testing.T) {
			stdin, writer := io.Pipe()
			defer writer.Close()
			got := runScript(t.Context(), newShell(t, shell.Limit(limits)), shell.Script{Text: script, Stdin: stdin})
			if got.status != 124 || got.stdout != "" || !strings.Contains(got.stderr, "--timeout") {
				t.Error(got)
			}
		})
	}
}

func commandOf(name string, run command.Func) shell.Option {
	return shell.Commands(&command.Command{Name: name, Summary: "a test", New: func() command.Program { return run }})
}

func TestProgressExcusesRemoteTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sh *shell.Shell
		sh = newShell(t, commandOf("fetch", func(context.Context, *command.Call) error {
			begun := time.Now()
			time.Sleep(100 * time.Second)
			sh.Progress(begun)
			return nil
		}))
		if got := run(t, sh, "fetch; fetch; fetch; sleep 100"); got != (result{}) {
			t.Errorf("calls in turn: %v", got)
		}
		if got := run(t, sh, "fetch & fetch & fetch; wait; sleep 130"); got.status != 124 {
			t.Errorf("calls that overlap are excused once: %v", got)
		}
	})
}

func TestCancellationLeavesTheSessionUsable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	sh := newShell(t, commandOf("cancel", func(context.Context, *command.Call) error { cancel(); return nil }))
	before := runtime.NumGoroutine()
	script := `x=1; f() { local x=2; sleep 100 & yes | { cancel; sleep 100; }; } >o; for i in 1 2; do f a; done; echo no`
	if got := runScript(ctx, sh, shell.Script{Text: script}); got != (result{status: 130}) {
		t.Errorf("cancelled: %v", got)
	}
	if got := run(t, sh, `echo $? $x $# ${FUNCNAME-none}; jobs`); got != (result{stdout: "130 1 0 none\n"}) {
		t.Errorf("afterwards: %v", got)
	}
	for runtime.NumGoroutine() > before && t.Context().Err() == nil { // one that leaks times the test out
		runtime.Gosched()
	}
}

func TestAQuickWriterOutrunsItsReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		script := `set -o pipefail; for pause in 0.001 1; do { echo a; sleep $pause; echo b; } | head -1; echo $?; done`
		if got := run(t, newShell(t), script); got != (result{stdout: "a\n0\na\n141\n"}) {
			t.Error(got)
		}
	})
}

func TestASilentSearchEndsWhenItsReaderGoes(t *testing.T) {
	sh := newShell(t, commandOf("grep", func(ctx context.Context, c *command.Call) error {
		c.Out.Println("found")
		c.Out.Flush()
		<-ctx.Done()
		return nil
	}))
	if got := run(t, sh, "grep | head -1"); got != (result{stdout: "found\n"}) {
		t.Error(got)
	}
}

func TestHonestWorkFitsTheLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	script := `for i in {1..1000000}; do :; done; echo $i
		f() { (($1)) && f $(($1 - 1)); }; f 1000
		x=$(seq 2500000); echo "$x" | wc -l`
	if got := run(t, newShell(t), script); got != (result{stdout: "1000000\n2500000\n"}) {
		t.Error(got)
	}
}
