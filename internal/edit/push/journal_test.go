package push

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"lx/mdx"
)

func TestAnIntentOfManyPiecesReadsBackWhole(t *testing.T) {
	text := strings.Repeat("页面 \"<&>\\\n", pieceSize/4)
	blocks := mdx.Flatten("", []*mdx.Block{{ID: "a", Type: mdx.Paragraph, Text: mdx.Plain(text)}, {ID: "b", Type: mdx.Divider}})
	for _, want := range []intent{{}, {Before: []byte(text), Content: []byte(text + "!"), Goal: text, Start: blocks}} {
		j := &journal{name: filepath.Join(t.TempDir(), "job")}
		want.Steps, want.Progress.Done = []step{{Verb: verbDelete, IDs: []string{"b"}}}, 1
		if err := j.begin(&want, false); err != nil {
			t.Fatal(err)
		}
		if err := j.advance(want.Progress, false); err != nil {
			t.Fatal(err)
		}
		got, err := j.load("")
		if err != nil || !mdx.Equal(treeOf(got.Start), treeOf(want.Start)) {
			t.Fatal("the blocks differ", err)
		}
		if got.Start = want.Start; !reflect.DeepEqual(*got, want) {
			t.Error("the intent differs")
		}
	}
}
