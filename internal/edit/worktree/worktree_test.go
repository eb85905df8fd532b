package worktree_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"lx/internal/base/state"
	"lx/internal/dev/oracle"
	"lx/internal/edit/push"
	"lx/internal/edit/worktree"
	"lx/kb"
	"lx/kb/lexiang/emulator"
	"lx/kb/lexiang/target"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNamesThatAnyDiskHolds(t *testing.T) {
	for name, want := range map[string]string{
		"发布 2.4.mdx": "发布 2.4.mdx", `..\..\x`: ".._.._x", "C:evil": "C_evil", "dots..": "dots__", "space ": "space_", "..": "__", "": "_",
		"nul": "_nul", "Com1.mdx": "_Com1.mdx", "aux .txt": "_aux .txt", "comb.mdx": "comb.mdx", "LPT²": "_LPT²",
		".GIT": "_.GIT", ".g\u200cit": "_.g\u200cit", "\u200c.git": "_\u200c.git", "GIT~1": "_GIT~1", ".lxworktree": "_.lxworktree", ".gitignore": ".gitignore",
		"a\u202etxt.exe": "a_txt.exe",
	} {
		if got := worktree.Portable(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

// clone is one person's worktree.
type clone struct {
	*worktree.Worktree
	t      *testing.T
	server *emulator.Server
	disk   afero.Fs
}

func newClone(t *testing.T, server *emulator.Server, space, root string) clone {
	w := must(worktree.Create(t.TempDir(), worktree.Settings{SpaceID: space, Root: kb.FileID(root, kb.ChildrenDir)}))
	c := clone{w, t, server, afero.NewBasePathFs(afero.NewOsFs(), w.Dir)}
	c.pull()
	return c
}

func (c clone) repo() *push.Repo {
	backend := c.server.Backend()
	remote := kb.New(backend, kb.Options{Spaces: []string{c.SpaceID}, MaxAge: time.Nanosecond})
	return &push.Repo{Tree: c.Tree(c.t.Context(), c.disk, remote), Target: target.New(backend, remote), State: state.Dir(c.PushDir())}
}

func (c clone) pull() []push.Outcome {
	return must(c.repo().Tree.Pull(push.Pull{Wanted: func(push.Change) bool { return true }}))
}

func (c clone) push() (failed []string) {
	repo := c.repo()
	if err := repo.Tree.Mark(must(repo.Tree.Changes()), true); err != nil {
		c.t.Fatal(err)
	}
	for _, o := range must(repo.Push(c.t.Context(), push.Request{})) {
		if o.Err != nil {
			failed = append(failed, fmt.Sprint(o.Path, ": ", o.Err))
		}
	}
	return failed
}

func (c clone) files() map[string]string {
	files := map[string]string{}
	_ = afero.Walk(c.disk, "/", func(name string, info os.FileInfo, _ error) error {
		if name = filepath.ToSlash(name); !info.IsDir() && !push.IsPrivate(name) {
			files[name] = string(must(afero.ReadFile(c.disk, name)))
		}
		return nil
	})
	return files
}

// shuffle makes random changes, of which many fail. Each text that it writes has a word of its own.
func (c clone) shuffle(dice *rand.Rand, who string) {
	dir := func() string { return []string{"", "/x", "/y", "/z", "/x/y", "/y/x"}[dice.IntN(6)] }
	page := func() string { return dir() + "/" + string(rune('a'+dice.IntN(4))) + ".mdx" }
	for i := range 10 {
		switch name := page(); dice.IntN(6) {
		case 0, 1:
			text, _ := afero.ReadFile(c.disk, name)
			_ = c.disk.MkdirAll(filepath.Dir(name), 0o755)
			_ = afero.WriteFile(c.disk, name, []byte(strings.TrimPrefix(fmt.Sprintf("%s\n%s%d.\n", text, who, i), "\n")), 0o644)
		case 2:
			_ = c.disk.Remove(name)
		case 3:
			_ = c.disk.Rename("/"+string(rune('x'+dice.IntN(3))), dir())
		default:
			_ = c.disk.Rename(name, page())
		}
	}
}

func TestTwoClonesLoseNoWord(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	newWord := regexp.MustCompile(`(we|they)\d\.`)
	for seed := range uint64(oracle.Rounds(20)) {
		server := must(emulator.New(nil, emulator.Options{}))
		space, root := server.AddSpace("Space")
		x := server.AddFolder(root, "x")
		for i, parent := range []string{root, x, server.AddFolder(x, "y"), server.AddFolder(root, "z")} {
			for _, name := range []string{"a", "b"} {
				server.AddPage(parent, name, fmt.Sprintf("The first text of page %s in folder %d.", name, i))
			}
		}
		ours, theirs, dice := newClone(t, server, space, root), newClone(t, server, space, root), rand.New(rand.NewPCG(seed, 0))
		ours.shuffle(dice, "we")
		theirs.shuffle(dice, "they")
		want := theirs.files()
		failed := theirs.push()
		if got := newClone(t, server, space, root).files(); failed != nil || !maps.Equal(got, want) || len(must(theirs.repo().Tree.Changes())) > 0 {
			t.Fatalf("seed %d: %q\ngot  %q\nwant %q", seed, failed, got, want)
		}
		words := newWord.FindAllString(fmt.Sprint(want, ours.files()), -1)
		ours.pull()
		pulled := fmt.Sprint(ours.files())
		ours.push()
		ours.pull()
		if lost := slices.DeleteFunc(words, func(word string) bool {
			return strings.Contains(pulled, word) && strings.Contains(fmt.Sprint(ours.files()), word)
		}); len(lost) > 0 {
			t.Errorf("seed %d: lost %q", seed, lost)
		}
	}
}

func TestARestoreWritesThroughNoLink(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	server := must(emulator.New(nil, emulator.Options{}))
	space, root := server.AddSpace("Space")
	server.AddPage(root, "a", "a")
	server.AddPage(root, "b", "b")
	c := newClone(t, server, space, root)
	if err := errors.Join(c.disk.Remove("/a.mdx"), os.Symlink("b.mdx", filepath.Join(c.Dir, "a.mdx"))); err != nil {
		t.Skip(err)
	}
	repo := c.repo()
	if err := repo.Restore(must(repo.Tree.Changes())); err == nil || c.files()["/b.mdx"] != "b\n" {
		t.Errorf("%v: %q", err, c.files())
	}
}
