package git_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/dev/oracle"
	"lx/internal/edit/git"
	"lx/kb/lexiang/emulator"
	"lx/shell"
	"lx/vfs/draft"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// desk is a shell over a small tree of pages, which several authors use.
type desk struct {
	*session.Session
	t    *testing.T
	dice *rand.Rand
	// published returns all that the source holds.
	published func() string
	log       strings.Builder
	options   source.Options
	// server is nil for a folder.
	server  *emulator.Server
	pageIDs []string
}

var pages = []string{"a", "b", "x/a", "x/b", "x/y/a", "z/b"}

func pageText(name string) string { return "The first text of " + name + ".\n" }

// eachDesk runs a test with some seeds on a folder, a space and a worktree.
func eachDesk(t *testing.T, test func(*desk)) {
	for _, kind := range []string{"folder", "space", "worktree"} {
		for seed := range uint64(oracle.Rounds(5)) {
			t.Run(fmt.Sprint(kind, seed), func(t *testing.T) {
				d := newDesk(t, kind)
				d.dice = rand.New(rand.NewPCG(seed, 0))
				test(d)
			})
		}
	}
}

func newDesk(t *testing.T, kind string) *desk {
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	d, dir := &desk{t: t}, t.TempDir()
	options := source.Options{Write: source.WritePush, Path: dir}
	if kind == "folder" {
		d.published = fillFolder(t, dir)
	} else {
		server := must(emulator.New(nil, emulator.Options{}))
		_, root := server.AddSpace("s")
		x := server.AddFolder(root, "x")
		ids := map[string]string{".": root, "x": x, "x/y": server.AddFolder(x, "y"), "z": server.AddFolder(root, "z")}
		for _, name := range pages {
			d.pageIDs = append(d.pageIDs, server.AddPage(ids[filepath.ToSlash(filepath.Dir(name))], filepath.Base(name), pageText(name)))
		}
		d.server = server
		listener := httptest.NewServer(server)
		t.Cleanup(listener.Close)
		t.Setenv("LX_MCP_URL", listener.URL+"/mcp")
		d.published = func() string { return strings.Join(server.Snapshot(), "\n") }
	}
	switch kind {
	case "space":
		options.Path, options.Spaces = "", []string{"s"}
	case "worktree":
		must(git.Clone(t.Context(), options, "s", dir, nil, false))
	}
	d.options = options
	d.Session = must(session.Open(context.WithoutCancel(t.Context()), session.Options{Source: options, Limits: shell.DefaultLimits()}))
	t.Cleanup(func() { d.Close() })
	d.run(draft.Unnamed, "git pull -q")
	return d
}

func fillFolder(t *testing.T, dir string) (published func() string) {
	for _, name := range pages {
		file := filepath.Join(dir, name+".mdx")
		if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(pageText(name)), 0o644) != nil {
			t.Fatal("cannot write", file)
		}
	}
	return func() (all string) {
		_ = filepath.WalkDir(dir, func(name string, _ os.DirEntry, _ error) error {
			text, _ := os.ReadFile(name)
			all += name + "\n" + string(text)
			return nil
		})
		return all
	}
}

func (d *desk) run(author draft.Author, script string) string {
	var out, errs strings.Builder
	d.Run(draft.WithAuthor(d.t.Context(), author), shell.Script{Text: "cd /kb; " + script, Stdout: &out, Stderr: &errs})
	fmt.Fprintf(&d.log, "%s$ %s\n%s%s", author, script, out.String(), errs.String())
	return out.String()
}

func (d *desk) pick(choices ...string) string { return choices[d.dice.IntN(len(choices))] }

func (d *desk) dir() string { return d.pick("x", "y", "z", "x/y", "z/x") }
func (d *desk) page() string {
	return d.pick("", "", d.dir()+"/", d.dir()+"/") + d.pick("a", "b", "c") + ".mdx"
}

// appending adds a word of its own to a page, which may be new.
func (d *desk) appending(word string) string {
	return fmt.Sprintf(`p=%s; mkdir -p "$(dirname $p)"; { test -s $p && echo; echo %s.; } >> $p`, d.page(), word)
}

const everything = "find . | sort; grep -r . | sort"

func TestWhatIsDiscardedComesBackAsItWas(t *testing.T) {
	eachDesk(t, func(d *desk) {
		clean := d.run("ann", everything)
		for i := range 8 {
			d.run("ann", d.pick(d.appending(fmt.Sprint("word", i)), d.appending(fmt.Sprint("word", i)),
				"rm "+d.page(), "rm -r "+d.dir(), "mv "+d.page()+" "+d.page(), "mv "+d.dir()+" "+d.dir()))
		}
		edited := d.run("ann", "git add -A; git status -s; "+everything)
		if got := d.run("ann", "git reset --hard; "+everything); got != clean {
			d.t.Fatalf("not reset:\n%s", &d.log)
		}
		if got := d.run("ann", "git restore -s HEAD@{0}; git status -s; "+everything); got != edited {
			d.t.Fatalf("not brought back:\n%s", &d.log)
		}
	})
}

func TestNoVerbPublishesOrDiscardsAnothersWork(t *testing.T) {
	anns := regexp.MustCompile(`ann\d+`)
	eachDesk(t, func(d *desk) {
		words := func() []string {
			return slices.Sorted(slices.Values(anns.FindAllString(d.run("ann", "grep -rh ann"), -1)))
		}
		for i := range 12 {
			if i%3 == 0 {
				d.run("ann", d.appending(fmt.Sprint("ann", i))+d.pick("", "; git add -A", "; git pull"))
			}
			before := words()
			d.run("bob", d.pick(d.appending("bob"), d.appending("bob"), "mv -n "+d.page()+" "+d.page(), "mv -n "+d.dir()+" "+d.dir()))
			d.run("bob", d.pick("git add -A; git push", "git add .; git push .", "git reset --hard", "git checkout .", "git clean -fd",
				"git pull -X theirs", "git rm -rf "+d.dir(), "git revert HEAD", "git restore -s HEAD@{0}"))
			if !slices.Equal(before, words()) || anns.MatchString(d.published()) {
				d.t.Fatalf("%s\npublished: %q", &d.log, anns.FindAllString(d.published(), -1))
			}
		}
	})
}
