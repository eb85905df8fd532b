package fix_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"lx/shell"
)

// witnesses has, for each rule, a script and what bash prints for it.
var witnesses = map[string]struct{ script, want string }{
	"arithmetic":    {`x=1+2; (($x*2 == 5)) && echo pasted`, "pasted\n"},
	"arrays":        {`declare -A m=([b]=1 [a]=2); echo "${!m[@]}"`, "b a\n"},
	"assignments":   {`declare -i n=1; n+=2; echo "$n"`, "3\n"},
	"builtins":      {`read -t 1 x <<<a; printf '%s %.1f\n' "$x" 2`, "a 2.0\n"},
	"braces":        {`false && echo ${a.b}; echo on`, "on\n"},
	"definitions":   {`f() { echo in; } && echo defined`, "defined\n"},
	"names":         {`export 1x=a y=b; echo "$? $y"`, "1 b\n"},
	"bytes":         {"x='a\r\n'; echo \"${#x}\"\n", "3\n"},
	"case":          {`shopt -s nocasematch; case A in a) echo same;; esac`, "same\n"},
	"conditions":    {`[[ a == b && a == b || a == a ]] && echo true`, "true\n"},
	"declare":       {`declare -u x=a; echo "$x"`, "A\n"},
	"delimiters":    {"read -r x <<E\n${y}E\nE\necho $x", "E\n"},
	"documents":     {"x=$(cat <<E\na\nE)\necho $x $LINENO", "a 4\n"},
	"errexit":       {`set -e; if true; then false && :; fi; echo on`, "on\n"},
	"extglob":       {`echo before; echo @(a|b)`, ""},
	"negation":      {`!(echo inside)`, "inside\n"},
	"for":           {`for ((i = 0; i < 2; i++)); do echo "$i"; false; done`, "0\n1\n"},
	"functions":     {`f() { echo "$FUNCNAME"; }; f`, "f\n"},
	"globs":         {`shopt -s failglob; echo /none*`, ""},
	"jobs":          {`(exit 3) & wait -n; echo "$?"`, "3\n"},
	"let":           {`let x=1 # one` + "\necho $x", "1\n"},
	"lines":         {"echo first\nfi", "first\n"},
	"loops":         {`for i in 1; do { break; echo after; }; done`, ""},
	"operators":     {`x=a; echo "${x/a/[&]}"`, "[a]\n"},
	"parameters":    {`echo "$0"`, "bash\n"},
	"pipelines":     {`false | true; echo "${PIPESTATUS[*]}"`, "1 0\n"},
	"redirections":  {`{ echo three >&3; } 3>&1`, "three\n"},
	"slashes":       {`x=a/b; echo "${x///}"`, "ab\n"},
	"splitting":     {`IFS=:; x=a::b; set -- $x; echo "$#"`, "3\n"},
	"subscripts":    {`declare -A m; m[a b]=1; echo "${m[a b]}"`, "1\n"},
	"subshells":     {`(trap 'echo bye' EXIT)`, "bye\n"},
	"substitutions": {`set -e; x=$(false; echo on); echo "$x"`, "on\n"},
	"tabs":          {"read -rd '' x <<-E\n\t${y:-a\n\tb}\n\tE\necho \"$x\"", "a\nb\n"},
	"nameref":       {`nameref a=b; echo "$?"`, "127\n"},
	"tilde":         {`PWD=/kb; echo ~+`, "/kb\n"},
	"time":          {`time true`, ""},
}

// When one of these fails, the interpreter has been mended, and the rule can be narrowed or dropped.
func TestTheBareInterpreterNeedsEachRule(t *testing.T) {
	for rule, witness := range witnesses {
		t.Run(rule, func(t *testing.T) {
			if got := runBare(t, witness.script); got == witness.want {
				t.Errorf("the bare interpreter now gets %q right", witness.script)
			}
			sh, err := shell.New()
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			if sh.Run(t.Context(), shell.Script{Text: witness.script, Stdout: &got}); got.String() != witness.want {
				t.Errorf("%q printed %q, want %q", witness.script, got.String(), witness.want)
			}
		})
	}
}

func runBare(t *testing.T, script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return ""
	}
	var stdout strings.Builder
	runner, err := interp.New(interp.StdIO(nil, &stdout, nil), interp.Env(expand.ListEnviron()), interp.Dir(t.TempDir()),
		interp.ReadDirHandler2(func(context.Context, string) ([]fs.DirEntry, error) { return nil, nil }))
	if err != nil {
		t.Fatal(err)
	}
	_ = runner.Run(t.Context(), file) // only the output is compared
	runner.WaitBackground()
	return stdout.String()
}

func TestEachRuleHasAWitness(t *testing.T) {
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	var rules []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`// Rule (\w+):`).FindAllSubmatch(source, -1) {
			rules = append(rules, string(match[1]))
		}
	}
	slices.Sort(rules)
	if want := slices.Sorted(maps.Keys(witnesses)); !slices.Equal(rules, want) {
		t.Errorf("rules %v\nwitnesses %v", rules, want)
	}
}
