package blockapi

import (
	"strings"
	"testing"

	"lx/mdx"
)

func TestAnImageWithOnlyAnAddressShowsIt(t *testing.T) {
	list, err := Decode([]byte(`[
		{"block_id":"a","block_type":"image","image":{"thumb":"https://x.example/small","origin_url":"https://x.example/a.png"}},
		{"block_id":"b","block_type":"image","image":{"caption":"B","source":{"url":"https://x.example/b.png?w=1&h=2"}}},
		{"block_id":"c","block_type":"image","image":{"file_id":"f","url":"https://x.example/signed"}}]`))
	if err != nil {
		t.Fatal(err)
	}
	live := Tree(list)
	text := string(mdx.Render(live))
	if !strings.HasPrefix(text, `<image origin="https://x.example/a.png" />`) || !strings.Contains(text, "b.png") || strings.Contains(text, "signed") {
		t.Fatal(text)
	}
	plan := func(edited string) ([]Op, error) {
		ours, err := mdx.Parse([]byte(edited))
		if err != nil {
			t.Fatal(err)
		}
		wanted, _ := mdx.Merge(mdx.Import([]byte(text)), ours, live)
		return Plan(live, wanted)
	}
	_, withoutFirst, _ := strings.Cut(text, "\n")
	if ops, err := plan(withoutFirst); err != nil || len(ops) != 1 || ops[0].(Delete).IDs[0] != "a" {
		t.Errorf("deleting the first: %+v, %v", ops, err)
	}
	if ops, err := plan(strings.Replace(text, "b.png", "other.png", 1)); err == nil {
		t.Errorf("a new address was not refused: %+v", ops)
	}
}
