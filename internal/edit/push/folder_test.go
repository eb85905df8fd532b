package push_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/base/state"
	"lx/internal/dev/mdxtest"
	"lx/internal/edit/push"
	"lx/kb/merge"
	"lx/mdx"
	"lx/vfs"
)

func filesOf(fsys afero.Fs) map[string]string {
	files := map[string]string{}
	_ = afero.Walk(fsys, "/", func(name string, info os.FileInfo, err error) error {
		if files[filepath.ToSlash(name)] = fmt.Sprint(err); err == nil && !info.IsDir() {
			files[filepath.ToSlash(name)] = string(must(afero.ReadFile(fsys, name)))
		}
		return nil
	})
	return files
}

func folderRepo(t *testing.T, files map[string]string) (repo *push.Repo, disk afero.Fs) {
	dir := t.TempDir()
	disk = afero.NewBasePathFs(afero.NewOsFs(), dir)
	for name, text := range files {
		check(t, disk.MkdirAll(filepath.Dir(name), 0o755), afero.WriteFile(disk, name, []byte(text), 0o644))
	}
	host := must(vfs.OpenHost(dir))
	t.Cleanup(func() { host.Close() })
	return &push.Repo{Tree: push.NewDrafts(t.Context(), vfs.NewOverlay(host, nil)), Target: push.Folder{Dir: dir}, State: state.Dir(t.TempDir())}, disk
}

// shuffle makes random changes, of which many fail.
func shuffle(dice *rand.Rand, files afero.Fs, suffix string) {
	name := func() (name string) {
		for range 1 + dice.IntN(2) {
			name += "/" + string(rune('a'+dice.IntN(3)))
		}
		return name
	}
	for i := range 25 {
		switch dice.IntN(8) {
		case 0, 1:
			_ = afero.WriteFile(files, name()+suffix, fmt.Appendf(nil, "text %d\n", i), 0o644)
		case 2:
			_ = files.Mkdir(name(), 0o755)
		case 3:
			_ = files.RemoveAll(name() + suffix[:dice.IntN(2)*len(suffix)])
		case 4, 5:
			_ = files.Rename(name(), name())
		default:
			_ = files.Rename(name()+suffix, name()+suffix)
		}
	}
}

func seedCount(quick int) uint64 {
	if *exhaustive {
		return uint64(20 * quick)
	}
	return uint64(quick)
}

func TestRandomChangesReachAFolder(t *testing.T) {
	t.Parallel()
	for seed := range seedCount(40) {
		repo, disk := folderRepo(t, map[string]string{"/a/a.md": "1", "/a/b/c.md": "2", "/b.md": "3", "/c/a.md": "4", "/c/b": "5"})
		before := filesOf(disk)
		shuffle(rand.New(rand.NewPCG(seed, 0)), repo.Tree.Files(), ".md")
		want := filesOf(repo.Tree.Files())
		check(t, repo.Tree.Mark(must(repo.Tree.Changes()), true))
		failed := failures(repo.Push(t.Context(), push.Request{}))
		if left := must(repo.Tree.Changes()); failed != "" || len(left) > 0 || !maps.Equal(filesOf(disk), want) {
			t.Fatalf("seed %d: %s%+v\ngot  %q\nwant %q", seed, failed, left, filesOf(disk), want)
		}
		for _, record := range must(repo.History()) {
			failed = failures(repo.Revert(must(record.Items()), false))
		}
		if got := filesOf(repo.Tree.Files()); failed != "" || !maps.Equal(got, before) {
			t.Errorf("seed %d: %sreverted to %q", seed, failed, got)
		}
	}
}

func TestAFolderGetsTheSameConflictCheck(t *testing.T) {
	const lines = "1\n\n2\n\n3\n"
	repo, disk := folderRepo(t, map[string]string{"/a.md": lines, "/b.txt": lines, "/c.txt": lines, "/d.txt": lines})
	files := repo.Tree.Files()
	for _, name := range []string{"/a.md", "/b.txt", "/c.txt"} {
		check(t, afero.WriteFile(files, name, []byte("one\n\n2\n\n3\n"), 0o644), afero.WriteFile(disk, name, []byte("1\n\n2\n\nthree\n"), 0o644))
	}
	check(t, files.Remove("/d.txt"), afero.WriteFile(disk, "/d.txt", []byte("kept"), 0o644), afero.WriteFile(disk, "/c.txt", []byte("uno\n"), 0o644))
	failed := failures(repo.Push(t.Context(), push.Request{}))
	got := filesOf(disk)
	if want := "/c.txt: changed on both sides\n/d.txt: deleted here, but changed at the source\n"; failed != want ||
		got["/a.md"] != "one\n\n2\n\nthree\n" || got["/b.txt"] != got["/a.md"] || got["/c.txt"]+got["/d.txt"] != "uno\nkept" {
		t.Errorf("%s%q", failed, got)
	}
}

func TestAWinningSideTakesOnlyTheBlocksInDispute(t *testing.T) {
	for _, c := range []struct{ base, ours, theirs, oursWin, theirsWin string }{
		{"a x\n", "a y\n", "a z\n\nmore\n", "a y\n\nmore\n", "a z\n\nmore\n"},
		{"# T\n\n- a x\n  - b\n", "# T U\n", "# T\n\n- a z\n  - b\n\nend\n", "# T U\n\nend\n", "# T U\n\n- a z\n  - b\n\nend\n"},
		{"a x\n\n# T\n", "a y\n\n# T\n", "# U\n", "a y\n\n# U\n", "# U\n"},
	} {
		for side, want := range map[merge.Side]string{merge.Ours: c.oursWin, merge.Theirs: c.theirsWin} {
			if got, err := merge.Reconcile("p.mdx", []byte(c.base), []byte(c.ours), []byte(c.theirs), side); string(got) != want || err != nil {
				t.Errorf("%q gave %q, %v", c, got, err)
			}
		}
	}
}

func TestMarkedConflictsHoldEveryNewWord(t *testing.T) {
	word := regexp.MustCompile(`w[0-9]+`)
	for seed := range seedCount(200) {
		g := mdxtest.New(seed)
		page := g.Page(3)
		base, ours, theirs := mdx.Render(page), mdx.Render(g.Edit(page, 4)), mdx.Render(g.Edit(page, 4))
		marked, _ := merge.Reconcile("p.mdx", base, ours, theirs, merge.Neither)
		had := slices.Concat(word.FindAllString(string(base), -1), word.FindAllString(string(marked), -1))
		for _, added := range word.FindAllString(string(ours)+string(theirs), -1) {
			if !slices.Contains(had, added) {
				t.Fatalf("seed %d: %s is lost", seed, added)
			}
		}
	}
}

func TestLinesMerge(t *testing.T) {
	for _, c := range [][4]string{
		{"a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
		{"a\nb", "x\na\nb", "a\nb\nc", "x\na\nb\nc"},
		{"a\nb\nc\n", "a\nc\n", "a\nc\nd\n", "a\nc\nd\n"},
		{"a\n", "a\nb", "a\nc", "a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n"},
		{"a\nb\nc\n", "c\n", "a\nB\nc\n", "<<<<<<< ours\n=======\na\nB\n>>>>>>> theirs\nc\n"},
	} {
		if got, _ := merge.Reconcile("f.txt", []byte(c[0]), []byte(c[1]), []byte(c[2]), merge.Neither); string(got) != c[3] {
			t.Errorf("%q gave %q", c, got)
		}
	}
}
