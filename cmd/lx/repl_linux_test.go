package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	left  = "\x1b[D"
	up    = "\x1b[A"
	ctrlC = "\x03"
	ctrlD = "\x04"
	ctrlR = "\x12"
)

var noColor = []string{"NO_COLOR=1"}

func TestREPLEditing(t *testing.T) {
	term := onTerminal(t, t.TempDir(), noColor, "sh")
	term.expect("this is the demo")
	term.prompted("cd 产\t\r", "lx:/kb/产品手册$ ")
	term.send("cd; head -1 /kb/hand\tOnboarding/Lap\t\r", "\n# Laptop setup")
	term.prompted("ls /kb/\t", "engineering/", "handbook/")
	term.send(ctrlC, "^C")
	term.prompted("echo $((1+$?))\r", "\n131")
	term.prompted("echo 你，好"+left+left, "\r\x1b[22C")
	term.send("\x1b[3~-\r", "\n你-好")
	term.prompted("echo 网关 超时/重试\x17\x1bb\x19-\x1bf!\r", "\n超时/重试-网关!")
	term.prompted("for i in 1 2; do\r", "\n> ")
	term.send("echo turn$i; done\r", "turn1", "turn2")
	term.prompted(up+"\r", "turn1", "turn2")
	term.prompted("\x1b[200~cat <<E | od -c\r\n\tx\r\nE\r\x1b[201~\r", `\t   x  \n`)
	term.prompted("grpe\r", "did you mean 'grep'?")
	term.prompted("echo x >> /kb/handbook/Welcome.mdx\r", "(1 draft)$ ")
	if term.send("exit 3\r", "1 draft is not pushed"); term.exitStatus() != 3 || strings.Contains(term.all, "\x1b[1;") {
		t.Errorf("status %d after %q", term.exitStatus(), term.all)
	}
}

func TestREPLSharesTheKeyboard(t *testing.T) {
	term := onTerminal(t, t.TempDir(), noColor, "sh", "--demo")
	term.prompted("echo $((6*7)); while :; do :; done\r", "42")
	term.send(ctrlC)
	term.prompted("echo status$?; cat\r", "status130")
	term.send(ctrlC)
	term.prompted("read -t 0.01 a; echo $((7*7)); tr a-z A-Z\r", "49")
	term.send("typed\n"+ctrlD, "TYPED")
	term.prompted("read a\rahead\recho got-$a\r", "got-ahead")
	term.prompted("trap 'echo bye$a' EXIT\r")
	if term.prompted(ctrlD, "byeahead"); term.exitStatus() != 0 {
		t.Errorf("status %d", term.exitStatus())
	}
}

func TestREPLAsksBeforeAPush(t *testing.T) {
	folder := t.TempDir()
	page := filepath.Join(folder, "page.md")
	writeFile(t, page, "old\n")
	term := onTerminal(t, t.TempDir(), noColor, "sh", "--path", folder)
	term.prompted("echo new > page.md; git stat\t--sho\t\r", "git status --short", " M page.md")
	term.prompted("yes | git push\r", "page.md:1: [-old-]{+new+}", "Push 1 change", "[y/N] ")
	term.send("\r", "not confirmed")
	term.prompted("git push\r", "[y/N] ")
	term.send(ctrlC, "(1 draft)$ ")
	if text, _ := os.ReadFile(page); string(text) != "old\n" {
		t.Fatalf("the page was pushed unasked: %q", text)
	}
	term.send("git push\r", "[y/N] ")
	term.send("y\r", "lx:/kb$ ")
	if text, _ := os.ReadFile(page); string(text) != "new\n" {
		t.Errorf("the page holds %q", text)
	}
}

func TestREPLHistory(t *testing.T) {
	home := t.TempDir()
	writeFile(t, filepath.Join(home, ".local/share/lx/sh_history"), "#V2\necho rust$((1+1))\n")
	term := onTerminal(t, home, noColor, "sh")
	term.prompted("echo go$((2+2))\r", "go4")
	term.prompted(ctrlD)
	term.exitStatus()

	term = onTerminal(t, home, noColor, "sh")
	term.prompted(up+"\r", "go4")
	term.prompted(ctrlR+"rust", "(reverse-i-search)`rust': echo rust")
	term.send("\r", "rust2")
	term.prompted(up+"\r", "rust2")
	term.prompted(ctrlR+"zz", "failed")
	term.send(ctrlC+"history 2\r", "3  echo rust")
}

func TestREPLColoursAndPages(t *testing.T) {
	term := onTerminal(t, t.TempDir(), nil, "sh", "--demo")
	term.prompted("ls\r", "\x1b[01;34mengineering\x1b[0m  ")
	term.prompted("tree -L 1\r", "\x1b[01;34mhandbook")
	term.prompted("echo needle | grep eed\r", "n\x1b[01;31m")
	term.prompted("echo needle | rg eed\r", "\x1b[31meed")
	term.prompted("diff <(echo a) <(echo b)\r", "\x1b[31m< a")
	term.prompted("echo needle | NO_COLOR=1 grep eed\r", "\x1b[?2004l", "needle")
	term.prompted("seq 3 | less\r", "1\r\n2\r\n3\r\n")
	term.prompted("seq 1e12 | less\r", "lines 1-9")
	term.send(" ", "lines 10-18")
	term.send("/^500$\r", "lines 500-508")
	term.send("qecho status$?\r", "status0")
	term.prompted("bat engineering/Configuration.mdx\r", "\x1b[1;35m# Configuration", "─┼─", "lines 1-9")
	term.send("G", "(END)")
	term.send("q")
	term.prompted("bat engineering/Configuration.mdx | grep -c '^|'\r", "6\r\n")
}

func TestPagesCannotDriveTheTerminal(t *testing.T) {
	const attack = "\x1b]0;owned\a"
	home, folder := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(folder, "d"+attack, "page.md"), strings.Repeat("text"+attack+"\n\n", 20))
	writeFile(t, filepath.Join(folder, "d2"), "")
	term := onTerminal(t, home, noColor, "sh", "--path", folder)
	term.prompted("cat d\t", "d^[]0;owned^G/")
	term.send("\x15cd d\t\r", "lx:/kb/d^[]0;owned^G$ ")
	term.send("less page.md\r", "text^[]0;owned^G", "lines 1-9")
	term.send("qbat page.md\r", "text^[]0;owned^G", "lines 1-9")

	once := onTerminal(t, home, nil, "sh", "--path", folder, "-c", `head -1 d*/*; echo d*/ >&2; head -1 d*/* | wc -c; printf '\e[32mgreen'`)
	once.expect("text^[]0;owned^G", "d^[]0;owned^G/", "15", "\x1b[32mgreen\x1b[0m")
	if strings.Contains(term.all+once.all, "\x1b]") {
		t.Errorf("a sequence got through: %q", term.all+once.all)
	}
}

func TestREPLOnADumbTerminal(t *testing.T) {
	term := onTerminal(t, t.TempDir(), []string{"TERM=dumb"}, "sh", "--demo")
	term.expect("lx:/kb$ ")
	if term.send("if ls\nthen echo $((6*7)); fi\n", "> ", "handbook", "42"); strings.Contains(term.all, "\x1b") {
		t.Errorf("there is a sequence in %q", term.all)
	}
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(name), 0o700)
	if err == nil {
		err = os.WriteFile(name, []byte(text), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestREPLOpensTheOwnEditor(t *testing.T) {
	folder, host := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(folder, "my page.md"), "old\n")
	editor := filepath.Join(host, "editor.sh")
	writeFile(t, editor, `trap '' INT; echo "opened $1"; read -r line; [ "$line" = same ] || echo "$line" >> "$2"; [ "$line" != fail ]`)
	env := []string{"NO_COLOR=1", "TMPDIR=" + host, "EDITOR=/bin/sh '" + editor + "' 'it'"}
	term := onTerminal(t, t.TempDir(), env, "sh", "--path", folder)
	term.prompted("EDITOR=false edit my\t&& cat my*\r", "opened it")
	term.send("first\n", "old", "first", "(1 draft)")
	term.send("vim 'my page.md:1'\r", "opened it")
	term.send(ctrlC, "^C")
	term.send("second\n")
	term.prompted("nano new.md\r", "opened it")
	term.send("third\n")
	term.prompted("vi unwanted.md\r", "opened it")
	term.send("same\n")
	term.prompted("cat *.md | tr '\\n' +; git status --short\r", "old+first+second+third+", "?? new.md")
	if left, _ := filepath.Glob(filepath.Join(host, "lx-edit-*")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	term.prompted("vim new.md\r", "opened it")
	term.send("fail\n", "is not saved", "your text is kept in "+host)

	term.prompted("echo 'vim new.md' > /tmp/s; f() { . /tmp/s; }\r")
	for _, line := range []string{"bash /tmp/s", ". /tmp/s", "f", `eval "$(cat /tmp/s)"`, "sh /tmp/s || f || vim", "echo new.md | xargs edit", "vim new.md & wait"} {
		term.prompted(line+"\r", "only a command that is typed")
	}
	term.prompted("vim new.md > /tmp/out\r", "needs the terminal")
	term.prompted("edit new.md third 3rd; cat new.md\r", "\n3rd")
	if opened := strings.Count(term.all, "opened it"); opened != 5 {
		t.Errorf("the editor was opened %d times", opened)
	}

	term = onTerminal(t, t.TempDir(), env, "sh", "--path", folder, "--write", "none")
	term.prompted("vim my*\r", "Read-only file system")
	term = onTerminal(t, t.TempDir(), env, "sh", "--path", folder, "-c", "vim my*; edit my*")
	term.expect("command not found", "expected PAGE OLD NEW")
}

func TestREPLIsForReading(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "p.md"), "# Page\n\n## Carrying over\n\n**Five** days. "+strings.Repeat("Holidays accumulate. ", 9)+"\n")
	term := onTerminal(t, t.TempDir(), noColor, "sh", "--path", folder)
	term.prompted("help\r", "For pages:", "changed", "q: quit")
	term.send(" ", "similar")
	term.send("q")
	term.prompted("search holidays\r", "p.md:5:\r\n  [Page > Carrying over]", "accumulate.\r\n  Holidays")
	term.prompted("section p.md Car\t| bat\r", `Carrying\ over`, "\nFive days.")
	term.prompted("section p.md#car\t| diff -u /dev/null - | bat\r", "carrying-over", "+**Five** days.")
}
