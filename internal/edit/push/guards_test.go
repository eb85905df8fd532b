package push_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/edit/push"
	"lx/kb"
	"lx/kb/lexiang/emulator"
	"lx/kb/merge"
	"lx/vfs"
)

func pushAll(t *testing.T, repo *push.Repo) string {
	t.Helper()
	check(t, repo.Tree.Mark(must(repo.Tree.Changes()), true))
	return failures(repo.Push(t.Context(), push.Request{}))
}

func put(files afero.Fs, name, text string) error {
	return afero.WriteFile(files, name, []byte(text), 0o644)
}

func everything(push.Change) bool { return true }

func TestAFolderIsLeftAloneByAChangeThatCannotBeMade(t *testing.T) {
	for name, edit := range map[string]func(files, disk afero.Fs) error{
		"git's config": func(files, _ afero.Fs) error { return put(files, "/.git/config", "x") },
		"a hook":       func(files, _ afero.Fs) error { return put(files, "/.git/hook", "x") },
		"rm .git":      func(files, _ afero.Fs) error { return files.RemoveAll("/.git") },
		"mv from .git": func(files, _ afero.Fs) error { return files.Rename("/.git", "/g") },
		"mv to .git":   func(files, _ afero.Fs) error { return files.Rename("/d", "/.GIT") },
		"a worktree":   func(files, _ afero.Fs) error { return files.Mkdir("/d/.lxworktree", 0o755) },
		"replaced by what is gone": func(files, disk afero.Fs) error {
			return errors.Join(files.Rename("/a", "/b"), disk.Remove("/a"))
		},
		"gone, and the name taken": func(files, disk afero.Fs) error {
			return errors.Join(files.Rename("/a", "/c"), disk.Remove("/a"), put(disk, "/c", "other"))
		},
	} {
		repo, disk := folderRepo(t, map[string]string{"/.git/config": "c", "/a": "1", "/b": "2", "/d/config": "3"})
		check(t, edit(repo.Tree.Files(), disk))
		before := filesOf(disk)
		if failed := pushAll(t, repo); failed == "" || !maps.Equal(filesOf(disk), before) {
			t.Errorf("%s: %s%q", name, failed, filesOf(disk))
		}
	}
}

func TestFilesAndDirectoriesReplaceEachOther(t *testing.T) {
	repo, disk := folderRepo(t, map[string]string{"/here": "1", "/there": "2"})
	files := repo.Tree.Files()
	check(t, files.Remove("/here"), files.Mkdir("/here", 0o755), put(files, "/here/in", "3"))
	check(t, put(files, "/there", "ours"), disk.Remove("/there"), disk.Mkdir("/there", 0o755))
	if failed := pushAll(t, repo); failed != "/there: it was deleted at the source\n" || filesOf(disk)["/here/in"] != "3" {
		t.Errorf("%s%q", failed, filesOf(disk))
	}
	must(repo.Tree.Pull(push.Pull{Wanted: everything}))
	if failed := pushAll(t, repo); failed != "" || filesOf(disk)["/there~1"] != "ours" {
		t.Errorf("%s%q", failed, filesOf(disk))
	}
}

func TestAPageIsReplacedWhollyOrNotAtAll(t *testing.T) {
	for name, meanwhile := range map[string]func(w *world, a, b string){
		"the new one is gone":     func(w *world, a, _ string) { w.Delete(a) },
		"the old one has changed": func(w *world, _, b string) { w.SetPage(b, "changed") },
	} {
		w := newWorld(t, emulator.Options{})
		a, b := w.AddPage(w.root, "a", "a"), w.AddPage(w.root, "b", "b")
		w.read("/b.mdx")
		check(t, w.overlay.Rename("/a.mdx", "/b.mdx"))
		meanwhile(w, a, b)
		before := w.state()
		if failed := w.try(); failed == "" || w.state() != before {
			t.Errorf("%s: %s%s", name, failed, w.state())
		}
	}
}

func TestARevertGivesNamesBackAfterACutRename(t *testing.T) {
	for _, names := range [][2]string{{"/a.mdx", "/b.mdx"}, {"/b.mdx", "/a.mdx"}} {
		w := newWorld(t, emulator.Options{})
		w.AddPage(w.root, "a", "a")
		w.wait(kb.DefaultMaxAge)
		w.AddPage(w.root, "b", "b")
		before := w.state()
		check(t, w.overlay.Rename(names[0], names[1]))
		w.cutAt(calling("entry_rename_entry"), true)
		w.push()
		w.revert()
		w.push()
		w.expect(w.state(), before)
	}
}

func TestAnAttachmentsTextGoesOnlyWithIt(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.AddFile(w.root, "f.csv", []byte("1\n"))
	w.AddPage(w.root, "a", "a")
	o := w.overlay
	for i, err := range []error{o.Remove("/f.csv.txt"), o.Rename("/f.csv.txt", "/g.txt"), o.Rename("/a.mdx", "/f.csv.txt")} {
		if !errors.Is(err, vfs.ErrDerived) {
			t.Errorf("change %d: %v", i, err)
		}
	}
	check(t, o.Remove("/f.csv"), o.Remove("/f.csv.txt"))
	w.push()
}

// mount shows the same drafts over other spaces.
func (w *world) mount(spaces ...string) {
	w.files = kb.New(w.backend(), kb.Options{Spaces: spaces, MaxAge: kb.DefaultMaxAge, Now: w.now})
	w.overlay = vfs.NewOverlayOf(w.files, w.overlay.Drafts(), nil)
}

func TestAnUnmountedSpaceDoesNotPassForADeletion(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	_, other := w.AddSpace("Other")
	a, b, c := w.AddPage(w.root, "a", "a"), w.AddPage(w.root, "b", "b"), w.AddPage(w.root, "c", "c")
	w.mount("Space", "Other")
	w.write("/Space/b.mdx", "b2\n")
	w.write("/Space/c.mdx", "c2\n")
	check(t, w.overlay.Rename("/Space/a.mdx", "/Other/a.mdx"))
	w.Move(b, other)
	w.Delete(c)
	w.mount("Other")
	if err := put(w.overlay, "/a.mdx", "with no base"); !errors.Is(err, vfs.ErrElsewhere) {
		t.Errorf("writing to a page that cannot be read: %v", err)
	}
	w.mount("Space")
	w.expect(w.pull(merge.Neither), "/c.mdx: "+push.ErrKeptAsNew.Reason+"\n")
	w.addAll()
	w.push()
	w.expect(w.ID("Other/a")+w.Content(b)+w.Content(w.ID("Space/c")), a+"b2\nc2\n")
	if entries := w.Snapshot(); len(entries) != 5 {
		t.Error(strings.Join(entries, "\n"))
	}
}

func TestASideCanBePickedOnceMarkersAreIn(t *testing.T) {
	for side, want := range map[merge.Side]string{merge.Ours: "ours\n\n2\n\nthree\n", merge.Theirs: "theirs\n\n2\n\nthree\n"} {
		w := newWorld(t, emulator.Options{})
		id := w.AddPage(w.root, "a", "1\n\n2\n\n3\n")
		w.write("/a.mdx", "ours\n\n2\n\nthree\n")
		w.SetPage(id, "theirs\n\n2\n\n3\n")
		w.expectIn(w.pull(merge.Neither), "both versions")
		w.expect(failures(w.repo(t.Context()).PickSide(w.changes(), push.Pull{Side: side, Wanted: everything})), "")
		w.push()
		w.expect(w.Content(id), want)
	}
}

func TestAPullKeepsADeletionInConflictUntilASideWins(t *testing.T) {
	for name, meanwhile := range map[string]func(w *world, folder, page string){
		"a child of the folder": func(w *world, folder, _ string) { w.AddPage(folder, "new", "new") },
		"a child of the page":   func(w *world, _, page string) { w.AddPage(page, "new", "new") },
		"a new title":           func(w *world, _, page string) { w.Rename(page, "wanted") },
	} {
		w := newWorld(t, emulator.Options{})
		folder := w.AddFolder(w.root, "d")
		page := w.AddPage(folder, "a", "a")
		w.read("/d/a.mdx")
		check(t, w.overlay.RemoveAll("/d"))
		w.expect(w.pull(merge.Neither), "")
		meanwhile(w, folder, page)
		if w.pull(merge.Neither) == "" {
			t.Errorf("%s: no conflict", name)
		}
		w.expect(w.pull(merge.Theirs), "")
		if w.push(); len(w.Snapshot()) < 3 {
			t.Errorf("%s: left %s", name, w.state())
		}
	}
}
