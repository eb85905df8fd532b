package blocks

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/fstest"
	"time"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
	"lx/kb/lexiang/target"
	"lx/mdx"
	"lx/mdx/blockapi"
)

const sample = `# One

Text with **bold**.

- a
  - b

> quoted

## Two

<callout icon="1f4a1">
    Inside.
</callout>

| x | y |
| --- | --- |
| 1 | 2 |

- [ ] task
`

func randomEdit(t *testing.T, dice *rand.Rand, p *Page) (string, error) {
	all := append(blockapi.Flatten("", p.live), blockapi.Flat{Block: &mdx.Block{}})
	a, b := all[dice.IntN(len(all))], all[dice.IntN(len(all))]
	text := fmt.Sprint("word", dice.Int())
	source := []string{"%s", "## %s", "- %s\n  - below", "> %s", "| %s |\n| - |\n| 1 |", "```go\n%s\n```"}[dice.IntN(6)]
	content, err := Parse(fmt.Appendf(nil, source, text), Auto, nil)
	if err != nil {
		t.Fatal(err)
	}
	kind := dice.IntN(9)
	what := fmt.Sprintf("edit %d of a %s and a %s with %q", kind, a.Type, b.Type, source)
	switch kind {
	case 0:
		return what, p.Append(a.ID, content)
	case 1:
		return what, p.InsertAfter("", a.ID, content)
	case 2:
		return what, p.Delete(a.ID)
	case 3:
		return what, p.Move([]string{a.ID}, b.ID, "")
	case 4:
		return what, p.Move([]string{a.ID}, "", b.ID)
	case 5:
		return what, p.SetText(a.ID, text)
	case 6:
		return what, p.Replace(a.ID, content)
	case 7:
		return what, p.ReplaceSection("", a.ID, content)
	}
	table, err := p.Table(a.ParentID)
	if err == nil && dice.IntN(2) == 0 {
		return what, table.AddRow([]string{text})
	} else if err == nil {
		err = table.DeleteRow(0)
	}
	return what, err
}

// An edit is refused with no write, or else the page ends as the edit left the tree, even if reads lag.
func TestRandomEditsArriveWholeOrNotAtAll(t *testing.T) {
	made := 0
	for seed := range uint64(60) {
		dice, now := rand.New(rand.NewPCG(seed, 0)), time.Now()
		options := emulator.Options{Early: seed%2 == 0, ReadLag: time.Second, Now: func() time.Time { return now }}
		server, err := emulator.New(fstest.MapFS{"space/page.md": {Data: []byte(sample)}}, options)
		if err != nil {
			t.Fatal(err)
		}
		config := server.ClientConfig()
		config.Sleep = func(_ context.Context, pause time.Duration) error { now = now.Add(pause); return nil }
		client, _ := lexiang.NewClient(config)
		backend := lexiang.NewBackend(client)
		target := target.New(backend, kb.New(backend, kb.Options{}))
		target.Now, target.Sleep = options.Now, config.Sleep
		for range 8 {
			page, err := Read(t.Context(), backend, server.ID("space/page"))
			if err != nil {
				t.Fatal(err)
			}
			what, err := randomEdit(t, dice, page)
			if err != nil {
				continue
			}
			server.ResetCalls()
			live, wanted := page.Versions()
			after, err := target.EditBlocks(t.Context(), page.EntryID, live, wanted, 0)
			if err != nil && server.Calls().Writes > 0 || err == nil && !mdx.Equal(after, wanted) {
				t.Fatalf("seed %d, %s: %v\nfrom:\n%s\nwant:\n%s\ngot:\n%s", seed, what, err, mdx.Render(live), mdx.Render(wanted), server.Content(page.EntryID))
			} else if err == nil {
				made++
			}
		}
	}
	if made < 150 {
		t.Errorf("only %d edits were made", made)
	}
}

func TestASpaceBeforeALineBreakIsNoConflict(t *testing.T) {
	page := &Page{root: &mdx.Block{Children: []*mdx.Block{{ID: "p", Type: mdx.Paragraph, Text: mdx.Plain("one \ntwo")}}}}
	if err := page.Replace("p", mdx.Import([]byte("one\nthree"))); err != nil || page.root.Children[0].ID != "p" {
		t.Errorf("%v: %s", err, mdx.Render(page.root.Children))
	}
}
