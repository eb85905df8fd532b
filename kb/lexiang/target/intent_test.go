package target

import (
	"reflect"
	"strings"
	"testing"

	"lx/internal/base/state"
	"lx/kb/publish"
	"lx/mdx"
	"lx/mdx/blockapi"
	"lx/vfs/draft"
)

func TestAnIntentOfManyPiecesReadsBackWhole(t *testing.T) {
	text := strings.Repeat("页面 \"<&>\\\n", pieceSize/4)
	blocks := blockapi.Flatten("", []*mdx.Block{{ID: "a", Type: mdx.Paragraph, Text: mdx.Plain(text)}, {ID: "b", Type: mdx.Divider}})
	for _, want := range []intent{{}, {Before: []byte(text), Content: []byte(text + "!"), Goal: text, Start: blocks}} {
		j := publish.JournalOf(state.Dir(t.TempDir()), "page", publish.Edit)
		want.Steps, want.Progress.Done = []step{{Verb: verbDelete, IDs: []string{"b"}}}, 1
		if err := j.Begin(&want, false); err != nil {
			t.Fatal(err)
		}
		if err := j.Advance(want.Progress, false); err != nil {
			t.Fatal(err)
		}
		got, err := (&remoteJob{Job: &publish.Job{Journal: j}}).loadIntent()
		if err != nil || !mdx.Equal(treeOf(got.Start), treeOf(want.Start)) {
			t.Fatal("the blocks differ", err)
		}
		if got.Start = want.Start; !reflect.DeepEqual(*got, want) {
			t.Error("the intent differs")
		}
	}
}

// The file never changes: users have such journals, so every release must open them.
func TestVersion1JournalOpens(t *testing.T) {
	const page, before, goal = "77e258db83c4c25b2b5dd29ebb1da4ce", "first\n\ntwo\n", "# New\n\nfirst of all\n"
	job := &publish.Job{Journal: publish.JournalOf(state.Dir("testdata/v1"), page, publish.Edit)}
	job.Base = draft.BlobOf([]byte(before))
	earlier, err := (&remoteJob{Job: job}).loadIntent()
	if earlier == nil {
		t.Fatal("no intent:", err)
	}
	if at := earlier.Progress; at.Entry != page || at.Done != 1 || at.At.IsZero() || string(earlier.Before) != before || string(earlier.Content) != goal || earlier.Goal != goal {
		t.Errorf("%+v", earlier)
	}
	if end, err := simulate(treeOf(earlier.Start), earlier.Steps); err != nil || string(mdx.Render(end)) != goal {
		t.Errorf("%v: the steps give %q", err, mdx.Render(end))
	}
}
