package session_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/base/home"
	"lx/shell"
)

// changingFolder is edited at random, in ways that keep a file's size and times where they can.
type changingFolder struct {
	dir    string
	random *rand.Rand
}

func (f changingFolder) pick(words string) string {
	all := strings.Fields(words)
	return all[f.random.IntN(len(all))]
}

func (f changingFolder) word() string { return f.pick("apple Grape lemon melon 数据 數據 mango") }

func (f changingFolder) path() string {
	return filepath.Join(f.dir, f.pick(". a a/b c .hidden"), f.pick("p.md q.md r.md apple.md s.html t.txt"))
}

func (f changingFolder) change() {
	name := f.path()
	_ = os.MkdirAll(filepath.Dir(name), 0o755)
	switch f.random.IntN(12) {
	case 0:
		_ = os.Remove(name)
	case 1:
		_ = os.Rename(name, f.path())
	case 2:
		_ = os.Rename(filepath.Dir(name), filepath.Dir(f.path()))
	case 3:
		_ = os.WriteFile(filepath.Join(filepath.Dir(name), ".ignore"), []byte(f.pick("p.md b none none")), 0o644)
	default:
		text := fmt.Sprintf("# %s\n\n%s %s [x](%s)\n\n## %s\n\n%s\n", f.word(), f.word(), f.word(), f.pick("p.md q.md"), f.word(), f.word())
		_ = os.WriteFile(name, []byte(text), 0o644)
		_ = os.Chtimes(name, time.Unix(1e9, 0), time.Unix(1e9, 0))
	}
}

func TestAFoldersIndexChangesNoAnswer(t *testing.T) {
	f := changingFolder{t.TempDir(), rand.New(rand.NewPCG(1, 2))}
	setHome := func(dir string) {
		for _, name := range home.Variables() {
			t.Setenv(name, dir)
		}
	}
	open := func() *session.Session {
		s, err := session.Open(t.Context(), session.Options{Source: source.Options{Path: f.dir}, Limits: shell.DefaultLimits()})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	run := func(s *session.Session, script string) string {
		var out strings.Builder
		s.Run(t.Context(), shell.Script{Text: script, Stdout: &out})
		return regexp.MustCompile(`(score":\d+\.?\d?)\d*`).ReplaceAllString(out.String(), "$1")
	}
	ownHome, found := t.TempDir(), 0
	setHome(ownHome)
	lasting := open()
	defer lasting.Close()
	for round := range 60 {
		setHome(ownHome)
		if f.random.IntN(3) == 0 {
			opened, _ := source.Open(t.Context(), source.Options{Path: f.dir})
			if _, err := opened.Indexed.Sync(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			opened.Close()
		}
		for range f.random.IntN(6) {
			f.change()
		}
		script := fmt.Sprintf("search -jn99 '%s %s' %s | sort; grep -rn %s .; rg -il %[1]s; links --back p.md", f.word(), f.word(), f.pick(". . a"), f.word())
		got := run(lasting, script)
		setHome(t.TempDir())
		plain := open()
		want := run(plain, script)
		plain.Close()
		if found += len(want); got != want {
			t.Fatalf("round %d, %s:\n%s\nbut with no index:\n%s", round, script, got, want)
		}
	}
	if found < 10_000 {
		t.Errorf("only %d bytes were found", found)
	}
}
