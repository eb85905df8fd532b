package worktree_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/edit/worktree"
)

// The folder testdata/v1 is frozen: users have such worktrees, so every release must open it.
func TestVersion1Opens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	w := must(worktree.Open(dir))
	tree := w.Tree(t.Context(), afero.NewBasePathFs(afero.NewOsFs(), dir), nil)
	got := []string{fmt.Sprintf("%.16s %.4s %s %.4s", w.Endpoint, w.SpaceID, w.SpaceName, w.Root)}
	for _, c := range must(tree.Changes()) {
		var base []byte
		if !c.IsNew() {
			base = must(tree.Before(c))
		}
		got = append(got, fmt.Sprintf("%.4s %s %.5q -> %s edited=%t deleted=%t tracked=%t", c.ID, c.OldPath, base, c.Path, c.Content != "", c.Deleted, c.Tracked()))
	}
	want := []string{
		"http://127.0.0.1 1185 S 14b9",
		`b2f8 /a.mdx "# S/a" -> /a.mdx edited=true deleted=false tracked=true`,
		`f99b /c.mdx "# S/c" -> /c.mdx edited=false deleted=true tracked=true`,
		`14aa /b.mdx "# S/b" -> /d/moved.mdx edited=false deleted=false tracked=false`,
		`new:  "" -> /n.mdx edited=true deleted=false tracked=true`,
		`new:  "" -> /s.txt edited=true deleted=false tracked=false`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}
