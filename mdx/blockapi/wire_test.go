package blockapi_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"lx/internal/dev/mdxtest"
	"lx/internal/dev/oracle"
	"lx/mdx"
	"lx/mdx/blockapi"
)

func decode(t testing.TB, list string) []*mdx.Block {
	t.Helper()
	flat, err := blockapi.Decode([]byte(list))
	if err != nil {
		t.Fatal(err)
	}
	return blockapi.Tree(flat)
}

func TestUnknownFieldsSurvive(t *testing.T) {
	const list = `[
	 {"heading2":{"x":1,"style":{"align":"center","y":[{}]},"elements":[
	   {"z":null,"text_run":{"content":"a\/\ud83d\ude00\u0001","w":"","text_style":{"bold":true,"size":12}}},
	   {"mention_entry":{"entry_id":"e","title":"T"}},{"equation":{"content":"x^2"}}]},
	  "block_id":"1","block_type":"h2","parent_id":"root","created_by":{"id":"7"}},
	 {"block_id":"2","block_type":"task","parent_id":"root",
	  "task":{"name":"n","assignees":[{"staff_id":"s","name":"Mei"}],"due_at":{"date":"2026-01-01","zone":8}}},
	 {"block_id":"3","block_type":"sheet","parent_id":"root","sheet":{"title":"Budget","sheet_id":"s"}}]`
	page := decode(t, list)
	var got, want any
	if err := json.Unmarshal([]byte(wire(page)), &got); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(list), &want); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, %v", wire(page), err)
	}
	if text := render(page); !strings.Contains(text, `<inline type="equation" text="x^2" />`) ||
		!strings.Contains(text, `<block type="sheet" id="3" text="Budget" />`) {
		t.Errorf("unknown content is not shown in\n%s", text)
	}
}

func TestDecodeDropsNoBlock(t *testing.T) {
	item := func(id, more string) string {
		return `{"block_id":"` + id + `","block_type":"bulleted_list","bulleted":{"elements":[{"text_run":{"content":"` + id + `"}}]}` + more + `}`
	}
	for name, c := range map[string]struct {
		blocks []string
		want   string
	}{
		"children first":  {[]string{item("c", ""), item("b", ""), item("a", `,"children":["b","gone","c"]`)}, "- a\n  - b\n  - c\n"},
		"parent id alone": {[]string{item("a", ""), item("b", `,"parent_id":"a"`)}, "- a\n  - b\n"},
		"orphan":          {[]string{item("a", ""), item("b", `,"parent_id":"gone"`)}, "- a\n- b\n"},
		"cycle":           {[]string{item("a", `,"children":["b","a"]`), item("b", `,"children":["a"]`)}, "- a\n  - b\n"},
		"two parents":     {[]string{item("a", `,"children":["c"]`), item("b", `,"children":["c"]`), item("c", "")}, "- a\n  - c\n- b\n"},
		"missing fields":  {[]string{`{"block_type":"p","text":null,"children":null}`, `{}`}, "<p />\n\n<block />\n"},
		"wrong payload":   {[]string{`{"block_type":"h1","text":{"elements":[{"text_run":{"content":"T"}}]}}`}, "# T\n"},
		"quoted numbers": {[]string{
			`{"block_id":1,"block_type":"table","table":{"row_size":"1","column_size":"1","header_row":"true"},"children":[2]}`,
			`{"block_id":"2","block_type":"table_cell","children":["3"]}`,
			`{"block_id":"3","block_type":"p","text":{"elements":[{"text_run":{"content":"x"}}]}}`,
		}, "| x |\n| --- |\n"},
	} {
		if got := render(decode(t, "["+strings.Join(c.blocks, ",")+"]")); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecodeRefusesMalformedJSON(t *testing.T) {
	for _, list := range []string{``, `{}`, `[`, `[{"a":}]`, `[{"a":tru}]`, `[{"block_id":"a`, `[{"a" 1}]`, `[] x`, `[1]`, `[{"a":"\x41"}]`} {
		if _, err := blockapi.Decode([]byte(list)); err == nil {
			t.Errorf("%s was accepted", list)
		}
	}
}

func TestDecodeInvertsEncode(t *testing.T) {
	for seed := range uint64(oracle.Rounds(1000) / 4) {
		g := mdxtest.New(seed)
		g.Hostile = seed%2 == 0
		page := g.Page(5)
		if got := decode(t, wire(page)); !reflect.DeepEqual(got, page) {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, wire(got), wire(page))
		}
	}
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(20) {
		f.Add([]byte(wire(mdxtest.New(seed).Page(1))))
	}
	f.Fuzz(func(t *testing.T, list []byte) {
		if flat, err := blockapi.Decode(list); err == nil {
			page := blockapi.Tree(flat)
			if render(page); !json.Valid([]byte(wire(page))) {
				t.Errorf("encoded as %s", wire(page))
			}
		}
	})
}

func BenchmarkDecodeAndRender(b *testing.B) {
	list := wire(mdxtest.New(1).Page(1000))
	b.SetBytes(int64(len(list)))
	for b.Loop() {
		mdx.Render(decode(b, list))
	}
}
