package push

import (
	"fmt"
	"slices"
	"testing"

	"lx/internal/base/state"
)

// frozen holds files that never change: users have such records, so every release must open them.
func frozen() *Repo { return &Repo{State: state.Dir("testdata/v1")} }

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
