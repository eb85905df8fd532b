package mdx_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lx/internal/dev/mdxtest"
	"lx/mdx"
	"lx/mdx/blockapi"
)

func wire(page []*mdx.Block) string { return string(blockapi.Encode(blockapi.Flatten("root", page))) }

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

// Whatever is typed, its blocks survive being written back, and a scan finds the headings that a push stores.
func TestScanAndParseAgree(t *testing.T) {
	parts := strings.Split("\n|\n|\n\n|\n\n|a|b c| |    |# |## |===|---|- |1. |3. |> |```|$$|$|\\[|\\]|\\|*|**|_|`|[|]|](u)|[a]: /u|[^a]: |<!--|-->|{/*|*/}|"+
		"<h2>|</h2>|<pre>|</pre>|<div>|</div>|<ol>|</ol>|<li>|</li>|<p>|</p>|<p />|<table><tr><td>|</td></tr></table>|<caption>|<indent>|</indent>|<a href=u>|</a>|<img src=u>|"+
		"<td>|</td>|<table>|<tr>|<tfoot>|</tfoot>|<td rowspan=0>|<ol reversed>|<li value=3>|\\begin{a}|\\end{a}|a://b|- [ ] |[a]|5|=", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 * seeds {
		var src []byte
		for range random.IntN(14) {
			src = append(src, parts[random.IntN(len(parts))]...)
		}
		scanned := mdx.Scan(src).Headings
		mdx.Differences(nil, src)
		page, err := mdx.ParseLinkingImages(src)
		if err != nil {
			continue
		}
		stored := slices.DeleteFunc(slices.Collect(mdx.All(page)), func(b *mdx.Block) bool { return b.Type != mdx.Heading1 && b.Type != mdx.Heading2 })
		if len(stored) != len(scanned) {
			t.Errorf("%q has %d headings, but a scan finds %d", src, len(stored), len(scanned))
		}
		if again, err := mdx.Parse(mdx.Render(page)); err != nil || !mdx.Equal(again, page) {
			t.Errorf("%q is written back as %q, which reads differently (%v)", src, mdx.Render(page), err)
		}
	}
}
