package mdx_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"lx/mdx"
)

const scanned = `---
# not: a heading
---
# One **bold** {color="red"}
[a](u) and ` + "`[no](x)`" + `
then [b][ref] <https://c.d>

- item
  ~~~
  # no [no](x)
  ~~~

Two
lines
---
<callout>
    # Inner
    ![pic](f1)
</callout>

| <mention entry="e1" /> |
|-|
###### Six
# [Last][ref]

[ref]: v`

func eachSaving(t *testing.T, check func(t *testing.T, src string)) {
	t.Run("plain", func(t *testing.T) { check(t, scanned) })
	t.Run("BOM and CRLF", func(t *testing.T) { check(t, "\uFEFF"+strings.ReplaceAll(scanned, "\n", "\r\n")) })
}

func TestOutline(t *testing.T) {
	eachSaving(t, func(t *testing.T, src string) {
		var got []string
		lineAt := func(offset int) int { return 1 + strings.Count(src[:offset], "\n") }
		headings := mdx.Outline([]byte(src))
		for _, h := range headings {
			got = append(got, fmt.Sprint(h.Level, " ", h.Text, " ", h.Line, lineAt(h.Start), lineAt(h.Body), lineAt(h.End)))
			if src[h.Start-1] != '\n' || src[h.Body-1] != '\n' || h.End < len(src) && src[h.End-1] != '\n' {
				t.Errorf("%+v is not made of whole lines", h)
			}
		}
		want := []string{"1 One bold 4 4 5 24", "2 Two lines 13 13 16 24", "1 Inner 17 17 18 19", "6 Six 23 23 24 24", "1 Last 24 24 25 26"}
		if !slices.Equal(got, want) || headings[4].End != len(src) {
			t.Errorf("got %q", got)
		}
	})
}

func TestLinks(t *testing.T) {
	eachSaving(t, func(t *testing.T, src string) {
		want := []mdx.Link{
			{Target: "u", Text: "a", Line: 5},
			{Target: "v", Text: "b", Line: 6},
			{Target: "https://c.d", Text: "https://c.d", Line: 6},
			{Kind: mdx.ImageLink, Target: "f1", Text: "pic", Line: 18},
			{Kind: mdx.EntryMention, Target: "e1", Line: 21},
			{Target: "v", Text: "Last", Line: 24},
		}
		if got := mdx.Links([]byte(src)); !slices.Equal(got, want) {
			t.Errorf("got %v", got)
		}
	})
}

func TestLinksOfSites(t *testing.T) {
	const text = "arr[[1]][[2]] f(x)[[a]] df[[\"a\"]] [[1, 2]] 见[[A]][[B]] [[2024]]\n\n" +
		"<video src=\"v.mp4\" poster=\"p.png\" />\n\n<audio controls>\n<source src=\"a.ogg\">\n</audio> <iframe src=\"f.html\"></iframe>\n\n[^n]: a\n\n    [b](n.md)\n"
	var got []string
	for _, l := range mdx.Links([]byte(text)) {
		got = append(got, l.Target)
	}
	if want := "A B 2024 v.mp4 p.png a.ogg f.html n.md"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestFrontMatter(t *testing.T) {
	eachSaving(t, func(t *testing.T, src string) {
		yaml, end := mdx.FrontMatter([]byte(src))
		if strings.TrimSpace(string(yaml)) != "# not: a heading" || !strings.HasPrefix(src[end:], "# One") {
			t.Errorf("got %q, %d", yaml, end)
		}
	})
	for _, src := range []string{"", "---\n\ntext\n\n---\n", "---\na: b\n", "a\n---\nb\n---\n"} {
		if _, end := mdx.FrontMatter([]byte(src)); end != 0 {
			t.Errorf("found front matter in %q", src)
		}
	}
}
