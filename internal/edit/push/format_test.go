package push

import (
	"fmt"
	"slices"
	"testing"

	"lx/mdx"
	"lx/vfs/draft"
)

// frozen holds files that never change: users have such records, so every release must open them.
func frozen() *Repo { return &Repo{Dir: "testdata/v1"} }

func TestVersion1HistoryOpens(t *testing.T) {
	records, err := frozen().History()
	if err != nil || len(records) != 1 {
		t.Fatal(records, err)
	}
	items, err := records[0].Items()
	got := []string{fmt.Sprintf("%.7s %d %s, then %s", records[0].ID, records[0].Time.Year(), records[0].Message, frozen().Message())}
	for _, i := range items {
		got = append(got, fmt.Sprintf("%s %.4s in %.4s: %.4s/%s %s %q -> %s %q", i.Action, i.ID, i.Scope, i.Origin.Parent, i.Origin.Name, i.OldPath, i.Before, i.Path, i.After))
	}
	want := []string{
		"4555572 2027 Tidy up, then Next",
		`edit 77e2 in 09df: 3d77/a.mdx /a.mdx "one\n\ntwo\n" -> /a.mdx "first\n\ntwo\n"`,
		`move 1527 in 09df: 3d77/b.mdx /b.mdx "" -> /moved.mdx ""`,
		`create 9a11 in 09df: /  "" -> /n.mdx "n\n"`,
		`delete b00c in 09df: 3d77/c.mdx /c.mdx "c\n" -> /c.mdx ""`,
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%v: %q", err, got)
	}
}

func TestVersion1JournalOpens(t *testing.T) {
	const page, before, goal = "77e258db83c4c25b2b5dd29ebb1da4ce", "first\n\ntwo\n", "# New\n\nfirst of all\n"
	under, err := frozen().journalOf(page, Edit).load(draft.BlobOf([]byte(before)))
	if under == nil {
		t.Fatal("no intent:", err)
	}
	if at := under.Progress; at.Entry != page || at.Done != 1 || at.At.IsZero() || string(under.Before) != before || string(under.Content) != goal || under.Goal != goal {
		t.Errorf("%+v", under)
	}
	if end, err := simulate(treeOf(under.Start), under.Steps); err != nil || string(mdx.Render(end)) != goal {
		t.Errorf("%v: the steps give %q", err, mdx.Render(end))
	}
}
