package repl

import (
	"context"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/spf13/afero"

	"lx/internal/dev/oracle"
	"lx/shell"
	"lx/vfs"
)

func shellOver(t *testing.T, files afero.Fs) *shell.Shell {
	t.Helper()
	sh, err := shell.New(shell.Mount("/kb", files))
	if err != nil {
		t.Fatal(err)
	}
	return sh
}

func memoryOf(t *testing.T, files oracle.Files) *vfs.Memory {
	t.Helper()
	memory := vfs.NewMemory(nil)
	if err := files.WriteTo(memory); err != nil {
		t.Fatal(err)
	}
	return memory
}

func TestComplete(t *testing.T) {
	sh := shellOver(t, memoryOf(t, oracle.Files{
		"Laptop setup.mdx": "", "it's.mdx": "", ".hidden": "", "产品手册/快速开始.mdx": "", "产品手册/快照.mdx": "", "产品手册.mdx": "", "x\x1b[2J": "",
	}))
	for typed, want := range map[string]string{
		"unexp":                 "unexpand ",
		"ls | xargs unexp":      "ls | xargs unexpand ",
		`echo "$(unexp`:         `echo "$(unexpand `,
		"if A=1 unexp":          "if A=1 unexpand ",
		"grep --inclu":          "grep --include=",
		"grep --line-n":         "grep --line-number ",
		"echo $HOM":             "echo $HOME",
		`echo "${HOM`:           `echo "${HOME}`,
		"echo '$HOM":            "echo '$HOM",
		"cat Lap":               `cat Laptop\ setup.mdx `,
		"cat lap":               `cat Laptop\ setup.mdx `,
		`cat Laptop\ s`:         `cat Laptop\ setup.mdx `,
		`cat "Laptop s`:         `cat "Laptop setup.mdx" `,
		"cat 'it":               `cat 'it'\''s.mdx' `,
		"wc <Lap":               `wc <Laptop\ setup.mdx `,
		"grep --file=it":        `grep --file=it\'s.mdx `,
		"cat 产":                 "cat 产品手册",
		"cd 产":                  "cd 产品手册/",
		"cat /kb/产品手册/":         "cat /kb/产品手册/快",
		"cat .h":                "cat .hidden ",
		"cat x":                 `cat 'x'$'\033''[2J' `,
		"cat nowhere/":          "cat nowhere/",
		"cat $(echo a) 产品手册/快照": "cat $(echo a) 产品手册/快照.mdx ",
	} {
		if got := complete(t.Context(), sh, typed).before; got != want {
			t.Errorf("%q becomes %q, want %q", typed, got, want)
		}
	}
	if got := complete(t.Context(), sh, "cat 产品手册").choices; !slices.Equal(got, []string{"产品手册/", "产品手册.mdx"}) {
		t.Errorf("the choices are %q", got)
	}
}

func TestTheShellReadsBackWhatIsSpelt(t *testing.T) {
	sh, random := shellOver(t, vfs.NewMemory(nil)), rand.New(rand.NewPCG(3, 4))
	characters := []rune(" !\"#$&'()*,;<=>?[\\]^`{|}~a网，\n\x1b")
	for range oracle.Rounds(500) {
		name := ""
		for range 1 + random.IntN(5) {
			name += string(characters[random.IntN(len(characters))])
		}
		word := spell(name, []rune{0, '\'', '"'}[random.IntN(3)], true)
		var out strings.Builder
		if sh.Run(t.Context(), shell.Script{Text: "printf '<%s>' " + word, Stdout: &out}); out.String() != "<"+name+">" {
			t.Fatalf("%q is spelt %s, which reads as %s", name, word, &out)
		}
	}
}

// stalled is a source that never answers a listing.
type stalled struct {
	afero.Fs
	ctx context.Context
}

func (s stalled) Bind(ctx context.Context) afero.Fs { return stalled{s.Fs, ctx} }

func (s stalled) ReadDir(string) ([]fs.DirEntry, error) {
	<-s.ctx.Done()
	return nil, s.ctx.Err()
}

func TestCompletionDoesNotWaitForASlowSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := complete(t.Context(), shellOver(t, stalled{Fs: vfs.NewMemory(nil)}), "cat a")
		if got.before != "cat a" || len(got.choices) != 1 || !strings.Contains(got.choices[0], "still listing") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestCursorPlace(t *testing.T) {
	for _, test := range []struct {
		line                string
		cursor, row, column int
	}{
		{"你好，（Ａ", 3, 0, 8},
		{"ｱ😀e\u0301x", 4, 0, 6},
		{"1234567网x", 7, 1, 0},
		{"1234567网x", 8, 1, 2},
		{"12345678", 8, 1, 0},
		{"a\n\x1bb", 3, 1, 4},
	} {
		f := layOut("\x1b[1m$\x1b[0m ", []rune(test.line), test.cursor, 10)
		if f.cursorRow != test.row || f.cursorColumn != test.column {
			t.Errorf("%+v: the cursor is at row %d, column %d", test, f.cursorRow, f.cursorColumn)
		}
	}
}

func TestKeysTakeWholeCharacters(t *testing.T) {
	const accented = "e\u0301\u0323"
	for _, test := range []struct {
		key        rune
		line, want string // | is the cursor, and é has two combining marks
	}{
		{keyLeft, "aé|b", "a|éb"}, {keyLeft, "|a", "|a"}, {keyRight, "a|éb", "aé|b"}, {keyRight, "a|", "a|"},
		{keyBackspace, "aé|b", "a|b"}, {keyBackspace, "a❤\ufe0f|", "a|"}, {keyDelete, "a|éb", "a|b"},
		{keyTranspose, "aé|", "éa|"}, {keyTranspose, "é|网b", "网é|b"}, {keyTranspose, "é|", "é|"}, {keyTranspose, "|éa", "|éa"},
		{keyWordLeft, "a bébé |", "a |bébé "}, {keyWordRight, "| bébé a", " bébé| a"},
		{keyCutWordLeft, "a bé网|", "a |"}, {keyCutWordRight, "|bé网 a", "| a"},
	} {
		before, after, _ := strings.Cut(strings.ReplaceAll(test.line, "é", accented), "|")
		before, after = (&lineEditor{}).replace(test.key, before, after)
		if got := strings.ReplaceAll(before+"|"+after, accented, "é"); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestAnAbandonedReadStealsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, typist := io.Pipe()
		k := newKeyboard(source)
		command := k.claim()
		go func() { _, _ = io.ReadAll(command) }()
		synctest.Wait()
		command.Close()
		_, _ = io.WriteString(typist, "ls\r")
		if line, err := k.claim().line(); line != "ls" {
			t.Errorf("the prompt read %q, %v", line, err)
		}
	})
}

func TestHistory(t *testing.T) {
	dir := t.TempDir()
	rust, own := filepath.Join(dir, "sh_history"), filepath.Join(dir, "state", "history")
	if err := os.WriteFile(rust, []byte("#V2\r\ngrep 'a\\\\nb' 网\r\na\\nb"), 0o600); err != nil {
		t.Fatal(err)
	}
	first, second := &history{path: own}, &history{path: own}
	for _, err := range []error{first.load(rust), first.add("if x\nthen"), first.add("if x\nthen"), first.add(" secret"), second.load(rust)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{`grep 'a\nb' 网`, "a\nb", "if x\nthen"}; !slices.Equal(second.entries, want) {
		t.Errorf("got %q, want %q", second.entries, want)
	}
	if info, err := os.Stat(own); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	if later := (&history{path: rust}); later.load("") == nil || later.path != "" {
		t.Error("a file in another format would be written to")
	}
}
