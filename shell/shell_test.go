package shell_test

import (
	"slices"
	"strings"
	"testing"

	"lx/shell"
)

func TestSessionKeepsItsState(t *testing.T) {
	sh := newShell(t)
	for _, step := range []struct {
		script string
		want   result
		exited bool
	}{
		{`cd d; x=1; f() { echo "f$x"; }; echo t >/tmp/t; set -u; trap 'echo bye' EXIT; false`, result{stdout: "bye\n", status: 1}, false},
		{`echo $? $PWD; f; cat /tmp/t; exit 3`, result{stdout: "1 /kb/d\nf1\nt\n", status: 3}, true},
		{`exec >/tmp/t; echo a; (sleep 0.01; echo b) &`, result{}, false},
		{`cat /tmp/t; echo "$nope"`, result{stdout: "a\nb\n", stderr: "bash: line 1: nope: unbound variable\n", status: 127}, true},
	} {
		if got := run(t, sh, step.script); got != step.want || sh.Exited() != step.exited {
			t.Errorf("%s\n got %v, exited %t\nwant %v", step.script, got, sh.Exited(), step.want)
		}
	}
	if sh.Dir() != "/kb/d" || !slices.Contains(sh.VariableNames(), "x") {
		t.Errorf("directory %s, variables %v", sh.Dir(), sh.VariableNames())
	}
	for _, name := range []string{"f", "cd", "cat", "help"} {
		if !slices.Contains(sh.CommandNames(), name) {
			t.Errorf("%s is not among the commands", name)
		}
	}
}

func TestInteractiveSession(t *testing.T) {
	sh := newShell(t, shell.Interactive())
	run(t, sh, `alias hi='echo hello'; trap 'echo bye' EXIT`)
	if got := run(t, sh, `hi; echo ${x?}`); got.stdout != "hello\n" || got.stderr != "bash: x: parameter not set\n" || sh.Exited() {
		t.Error(got)
	}
	if got := run(t, sh, `exit`); got != (result{stdout: "bye\n", status: 1}) || !sh.Exited() {
		t.Error(got)
	}
}

func TestScriptInputs(t *testing.T) {
	for _, c := range []struct {
		script shell.Script
		want   string
	}{
		{shell.Script{Text: `echo "$0" "$#" "$2" ${BASH_SOURCE[0]}`, Name: "s.sh", IsFile: true, Args: []string{"a", "b c"}}, "s.sh 2 b c s.sh\n"},
		{shell.Script{Text: `read x; cat; echo $x`, Stdin: strings.NewReader("1\n2\n")}, "2\n1\n"},
		{shell.Script{Text: "\ufeffif true\r\nthen echo 网关\r\nfi\r\n"}, "网关\n"},
		{shell.Script{Text: `[ -t 1 ] && echo a; [[ -t 0 ]] || echo b; echo $([ -t 1 ] || echo c)`, Terminal: shell.Terminal{Stdout: true}}, "a\nb\nc\n"},
	} {
		if got := runScript(t.Context(), newShell(t), c.script); got != (result{stdout: c.want}) {
			t.Errorf("%q\n got %v\nwant %q", c.script.Text, got, c.want)
		}
	}
}

func TestSaveAndRestore(t *testing.T) {
	const report = `pwd; declare -p s a m n r e; echo "${LANG-unset}"; f x; bash -c 'f y'; alias; declare -F; g`
	first := newShell(t)
	run(t, first, `cd d; s=$'it\'s\n"$(x)" \xff\r'; a=([3]=x '网 关'); declare -A m=(['a b]']=1 [.md]=2); declare -i n=5
		declare -rn r=s; export e=$(printf '%2000000s'); unset LANG; alias l='ls -l'
		f() { if [[ $1 =~ ^(x|y)$ ]]; then cat <<-E | tr a-z A-Z; fi
			got $1 \$
		E
		case $1 in x) echo "a
b" >&2 ;; esac; } 2>&1; export -f f; shopt -s extglob
		g() { local -A k=([a-b]=1 [c/d]=2); k[e-f]=${k[a-b]}; echo "${!k[@]}" $((k[c/d] + 1)); case a in @(a|b)) echo a; esac; }`)
	second := newShell(t)
	if err := second.Restore(t.Context(), first.Save()); err != nil {
		t.Fatal(err)
	}
	if got, want := run(t, second, report), run(t, first, report); got != want || got.stderr != "" {
		t.Errorf("got %.900v\nwant %.900v", got, want)
	}
	run(t, first, "mkdir /tmp/gone; cd /tmp/gone")
	third := newShell(t)
	if err := third.Restore(t.Context(), first.Save()); err == nil || run(t, third, "echo $n $PWD").stdout != "5 /kb\n" {
		t.Errorf("with the directory gone: %v", err)
	}
	if err := third.Restore(t.Context(), "echo x"); err == nil {
		t.Error("restored text that is no state")
	}
}

func TestIncomplete(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "echo a": false, "echo a # it's": false, "fi": false, "cat <<E\nx\nE": false, "a &": false, "m[a b]=1": false,
		"if true": true, "echo 'a": true, "echo a |": true, "a &&": true, `echo a \`: true, "cat <<E": true, "cat <<E\nx": true,
		"f() {": true, "echo $(a": true, "a=(1": true, "echo a\nfor i in 1": true,
	} {
		if got := shell.Incomplete(text); got != want {
			t.Errorf("Incomplete(%q) = %t", text, got)
		}
	}
}
