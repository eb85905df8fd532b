package draft_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lx/vfs/draft"
)

// The files in testdata/v1 are frozen: users have such drafts, so every release must open them.
func TestVersion1Opens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	set := setIn(dir)
	if err := set.Refresh(); err != nil {
		t.Fatal(err)
	}
	text := func(blob draft.Blob) string {
		data, err := set.Read(blob)
		if blob != "" && err != nil {
			t.Error(err)
		}
		first, _, _ := strings.Cut(string(data), "\n")
		return first
	}
	var got []string
	for _, d := range set.All() {
		got = append(got, fmt.Sprintf("%.4s in %.4s: %.4s/%s %s %d %q -> %.4s/%s %s %q size=%d mode=%t dir=%t deleted=%t added=%t",
			d.ID, d.Scope, d.Origin.Parent, d.Origin.Name, d.OriginPath, d.Stamp.Year(), text(d.Base),
			d.Place.Parent, d.Place.Name, d.ParentPath, text(d.Content), d.Size, d.Mode != nil, d.Dir, d.Deleted, d.Added))
	}
	want := []string{
		`14aa in 1185: 14b9/b.mdx /S/b.mdx 2027 "" -> ae5c/moved.mdx /S/d "" size=0 mode=false dir=false deleted=false added=false`,
		`b2f8 in 1185: 14b9/a.mdx /S/a.mdx 2027 "# S/a" -> /  "edited" size=7 mode=false dir=false deleted=false added=false`,
		`f99b in 1185: 14b9/c.mdx /S/c.mdx 2027 "" -> /  "" size=0 mode=false dir=false deleted=true added=false`,
		`new: in 1185: /  1 "" -> 14b9/N /S "" size=0 mode=true dir=true deleted=false added=true`,
		`new: in 1185: /  1 "" -> new:/n.txt  "new" size=4 mode=true dir=false deleted=false added=true`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestVersion1MigratesAtTheFirstChange(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	describe := func(set *draft.Set) (all []string) {
		must(t, set.Refresh())
		for _, d := range set.All() {
			if d.ID == "new:1" {
				continue
			}
			base, _ := set.Read(d.Base)
			content, _ := set.Read(d.Content)
			line, err := json.Marshal(d)
			must(t, err)
			all = append(all, fmt.Sprintf("%s %q %q %t", line, base, content, d.Authors.Only(draft.Unnamed)))
		}
		return all
	}
	set := setIn(dir)
	before := describe(set)
	must(t, errors.Join(write(set, "new:1", "text", false), set.Flush()))
	log, _ := os.ReadFile(filepath.Join(dir, "log"))
	if after := describe(setIn(dir)); len(before) != 5 || !slices.Equal(before, after) || !strings.HasPrefix(string(log), "lx-drafts 2 ") {
		t.Errorf("before:\n%s\nafter:\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}
