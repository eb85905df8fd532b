package mdx_test

import (
	"bytes"
	"testing"

	"lx/internal/mdxtest"
	"lx/mdx"
)

func wire(page []*mdx.Block) string { return string(mdx.Encode(mdx.Flatten("root", page))) }

func checkRoundTrip(t *testing.T, page []*mdx.Block) {
	t.Helper()
	text := mdx.Render(page)
	parsed, err := mdx.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	if again := mdx.Render(parsed); !mdx.Equal(parsed, page) || !bytes.Equal(again, text) {
		t.Fatalf("wrote\n%q\nread back\n%q\nfrom %s\nto   %s", text, again, wire(page), wire(parsed))
	}
}

func TestParseInvertsRender(t *testing.T) {
	for seed := range uint64(seeds * 2) {
		g := mdxtest.New(seed)
		g.Hostile = seed%8 != 0
		page := g.Page(2)
		for b := range mdx.All(page) { // alone first, for a short report
			if len(b.Children) == 0 {
				checkRoundTrip(t, []*mdx.Block{b})
			}
		}
		checkRoundTrip(t, page)
	}
}

func FuzzParse(f *testing.F) {
	for seed := range uint64(40) {
		g := mdxtest.New(seed)
		g.Hostile = true
		f.Add(mdx.Render(g.Page(1)))
	}
	f.Add([]byte("---\na: b\n---\nT\n=\n\n3. [a][b] ![c](d.png 't')\n\n\tcode\n\n[b]: <u>\n<table><tr><td rowspan=2>a<tr><td>b</table>"))
	f.Fuzz(func(t *testing.T, src []byte) {
		if page, err := mdx.Parse(src); err == nil {
			checkRoundTrip(t, page)
		}
		checkRoundTrip(t, mdx.Import(src))
	})
}
