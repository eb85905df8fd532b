package shell_test

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAScriptRunsAlikeWithAnyLineEndsOrIsRefused(t *testing.T) {
	lines := []string{"# a comment", "x=1", "if true; then", "echo \\", "a $x", "fi", "cat <<END", "text", "END", "echo 'b'"}
	want := run(t, newShell(t), strings.Join(lines, "\n"))
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		ends := [][]string{{"\n", "\r\n"}, {"\n", "\r\n"}, {"\r"}, {"\n", "\r\n", "\r"}}[round%4]
		script := lines[0] + ends[len(ends)-1]
		for _, line := range lines[1:] {
			script += line + ends[random.IntN(len(ends))]
		}
		got := run(t, newShell(t), script)
		if ends[len(ends)-1] == "\r" {
			if got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, "carriage return") {
				t.Errorf("%q is not refused: %v", script, got)
			}
		} else if got != want {
			t.Errorf("%q: got %v, want %v", script, got, want)
		}
	}
}

func TestCarriageReturnsThatAreDataStay(t *testing.T) {
	for _, script := range []string{
		"x=$'a\\r'; echo ${x%\r} 'b\r' \"c\r\n\" d\\\r e\ncat <<END\nf\r\nEND",
		`x=$'a\r'; eval "echo $x b"; printf 'a\r\n' | xargs -I{} sh -c 'echo {} b'`,
	} {
		compare(t, findBash(t), script)
	}
}

func TestAScriptThatCannotBeReadIsRefusedWithTheCause(t *testing.T) {
	for script, cause := range map[string]string{
		`eval $'# a comment\recho a\r'`:      "carriage return",
		`bash -c $'# a comment\recho a\r'`:   "carriage return",
		"\xff\xfe:\x00\n\x00p\x00w\x00d\x00": "UTF-16",
		"\xfe\xff\x00:\x00\n\x00p\x00w\x00d": "UTF-16",
	} {
		if got := run(t, newShell(t), script); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, cause) {
			t.Errorf("%q: %v", script, got)
		}
	}
}
