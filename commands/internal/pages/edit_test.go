package pages

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
	"lx/mdx"
)

func TestEdits(t *testing.T) {
	for _, test := range []struct{ line, before, after string }{
		{"edit|p|- [ ] a|- [x] a", "- [ ] a\n- [ ] b", "- [x] a\n- [ ] b"},
		{"edit|p|a\nb|c\nd\ne", "x a\nb y\n", "x c\nd\ne y\n"},
		{"edit|p|\nb|", "a\nb\nc\n", "a\nc\n"},
		{"edit|-a|p|aa|b", "aaa aa\n", "ba b\n"},
		{"section|-r|p|B|new", "# A\n\n## B\n\nold\n\n### C\n\nc\n\n\n## D\n", "# A\n\n## B\n\nnew\n\n\n## D\n"},
		{"section|-r|p|B|## E\nnew\n\n", "## B\n\nold\n\n## D\n", "## E\nnew\n\n## D\n"},
		{"section|-r|p|B|### Sub\nnew", "## B\nold", "## B\n### Sub\nnew"},
		{"section|-r|p|B|- item", "## B\n\n## D\n", "## B\n\n- item\n\n## D\n"},
		{"section|-r|p|B|new", "x\n## B", "x\n## B\n\nnew"},
		{"section|-r|p|B|new", "## B\nD\n--\n", "## B\n\nnew\n\nD\n--\n"},
		{"section|-r|p|B|new", "## B\n```\nx\n```\nD\n--\n", "## B\nnew\n\nD\n--\n"},
		{"section|-r|p|B|", "## B\n\nold\n\n## D\n", "## B\n\n## D\n"},
		{"section|-a|p|B|new", "## B\n\nold\n\n## D\n", "## B\n\nold\n\nnew\n\n## D\n"},
		{"section|-a|p|B|- b", "## B\n- a", "## B\n- a\n- b"},
		{"section|-a|p|B|10. b", "## B\n9. a\n", "## B\n9. a\n10. b\n"},
		{"section|-a|p|B|- b", "## B\n1. a\n", "## B\n1. a\n\n- b\n"},
		{"section|-a|p|B|new", "## B\nD\n--\n", "## B\n\nnew\n\nD\n--\n"},
		{"section|-d|p|B", "# A\n\n## B\n\nb\n\n### C\n\n## D\n", "# A\n\n## D\n"},
		{"section|-d|p|B", "# A\n\n## B\n\nb\n", "# A\n"},
		{"section|-d|p#b", "## B\n\nb\n\n## D\n", "## D\n"},
		{"section|-d|p|B", "a\n## B\nD\n--\n", "a\n\nD\n--\n"},
		{"section|-d|p|B", "<Tab>\n## B\nb\n</Tab>\n<Tab a>\n## D\n</Tab>\n", "<Tab>\n</Tab>\n<Tab a>\n## D\n</Tab>\n"},
		{"section|-r|p|B|new", "<div\n a>\n\n## B\n\n<div>\nb\n</div>\n\n</div>\n\nz\n", "<div\n a>\n\n## B\n\nnew\n\n</div>\n\nz\n"},
		{"section|-r|p|B|new", "<X>\n## B\n```\n</X>\n```\n<X />\n<X>b</X>\n</X>\n", "<X>\n## B\nnew\n</X>\n"},
		{"section|-a|p|B|new", ":::note\n## B\nb\n:::\n\nz\n", ":::note\n## B\nb\n\nnew\n:::\n\nz\n"},
		{"section|-d|p|B", "## B\n<!--\n## C\n-->\n<pre>\n# c\n</pre>\n\n<h2>D</h2>\n", "<h2>D</h2>\n"},
		{"section|-d|p|B", "# A\n## B\n<X>\n### C\n</X>\nb\n## D\n", "# A\n## D\n"},
		{"section|-r|p|B|new", "## B\n\nb\n\n<div align=center>\n<h2>D</h2>\n</div>\n", "## B\n\nnew\n\n<div align=center>\n<h2>D</h2>\n</div>\n"},
		{"section|-r|p|<h2 id=x>B</h2>|new", "<h2 id=x>B</h2>\n\nb\n", "<h2 id=x>B</h2>\n\nnew\n"},
		{"section|-r|p|## **B** {#x}|new", "## **B** {#x}\nb\n", "## **B** {#x}\nnew\n"},
		{"section|-r|p|B|new", "## B {#x}\nb\n", "## B {#x}\nnew\n"},
		{"section|-r|p#x|new", "## B {/* #x */}\nb\n", "## B {/* #x */}\nnew\n"},
		{"section|-r|p|whats-new|new", "## What's new?\nb\n", "## What's new?\nnew\n"},
		{"section|-d|p|A > n > 5", "# A\n## n < 5\n## n > 5\n", "# A\n## n < 5\n"},
		{"section|-d|p|B", "[a] b[^n]\n\n## B\n\n[c][^o]\n\n[a]:\n  /a\n[c]: /c\n[d]: /d\n[e]: /e\n\n[^n]: [d]\n\n    More.\n\n[^o]: [e]\n",
			"[a] b[^n]\n\n[a]:\n/a\n[d]: /d\n\n[^n]: [d]\n\n    More.\n"},
		{"section|-d|p|B", "## B\n\n[a]: /a\n\n## D\n[a]\n", "[a]: /a\n\n## D\n[a]\n"},
		{"section|-r|p|B|[b]", "[a]\n## B\n\n[a]: /a\n[b]: /b\n[c]: /c\n", "[a]\n## B\n\n[b]\n\n[a]: /a\n[b]: /b\n"},
		{"section|-r|p|B|[a]: /new", "[a]\n## B\n\n[a]: /a\n", "[a]\n## B\n\n[a]: /new\n"},
		{"section|-r|p|B|", "[a]\n## B\n\nb\n\n[a]: /a\n", "[a]\n## B\n\n[a]: /a\n"},
		{"section|-d|p|B", "a[^n]\n\n## B\n\n[^n]: b\nlazy\n\n\tTwo [c].\n\n    ```\n    x\n    ```\n\n  Three.\n\nGone.\n\n[c]: /c\n",
			"a[^n]\n\n[c]: /c\n\n[^n]: b\nlazy\n\n\tTwo [c].\n\n    ```\n    x\n    ```\n\n  Three.\n"},
		{"section|-d|p|B", "[^n]: a\n\n    [c]\n\n## B\n\n[c]: /c\n", "[^n]: a\n\n    [c]\n\n[c]: /c\n"},
		{"section|-d|p|B", "[a]\n\n## B\n\n[a]: /1\n\n## D\n\n[a]: /2\n", "[a]\n\n[a]: /1\n\n## D\n\n[a]: /2\n"},
		{"section|-d|p|D", "[a]\n\n[a]: /1\n\n## D\n\n[a]: /2\n", "[a]\n\n[a]: /1\n"},
		{"section|-d|p|B", "a\n\n<a id=b></a>\n## B\n\nb\n\n<a id=\"d\"></a>\n<a name=e />\n\n## D\n", "a\n\n<a id=\"d\"></a>\n<a name=e />\n\n## D\n"},
		{"section|-r|p#b|new", "<a id=b></a>\n## X\nb\n<span id=d></span>\n## D\n", "<a id=b></a>\n## X\nnew\n<span id=d></span>\n## D\n"},
		{"section|-a|p|B|new", "## B\n\nb\n\n<a id=d></a>\n\n## D\n", "## B\n\nb\n\nnew\n\n<a id=d></a>\n\n## D\n"},
		{"section|-d|p|D", "## B\n<a id=b></a>\n\n## D\n", "## B\n<a id=b></a>\n"},
		{"section|-r|p|B|x\n\ny", "> ## B\n>\n> b\n>\n> ## D\n", "> ## B\n>\n> x\n>\n> y\n>\n> ## D\n"},
		{"section|-r|p|B|> x", "> ## B\n> b\n\nz\n", "> ## B\n> x\n\nz\n"},
		{"section|-r|p|B|x", "> ## B\nz\n", "> ## B\n>\n> x\n\nz\n"},
		{"section|-r|p|B|## E\n- x", "1. a\n2. ## B\n   b\n3. c\n", "1. a\n2. ## E\n   - x\n3. c\n"},
		{"section|-a|p|B|- y", "- > ## B\n  > - x\n- c\n", "- > ## B\n  > - x\n  > - y\n- c\n"},
		{"section|-d|p|B", "- a\n- ## B\n  b\n  ## D\n", "- a\n- ## D\n"},
		{"section|-d|p|B", "[a]\n\n> ## B\n> [a]: /a\n> ## D\n", "[a]\n\n> [a]: /a\n>\n> ## D\n"},
		{"section|-d|p|B", "<Tabs><Tab>\n\n## B\n\nb\n\n</Tab></Tabs>\n", "<Tabs><Tab>\n\n</Tab></Tabs>\n"},
		{"section|-d|p|B", "<Tabs\n  a>\n\n## B\n\n    </Tabs>\n", "<Tabs\n  a>\n\n    </Tabs>\n"},
		{"section|-d|p|B", "{{< tab a >}}\n## B\n{% if a %}\n{% endif %}\n{{< /tab >}}\n", "{{< tab a >}}\n{{< /tab >}}\n"},
		{"section|-d|p|B", "a\n\n## B\n\nb\n\n::::tabs\n:::tab\n## D\n:::\n::::\n", "a\n\n::::tabs\n:::tab\n## D\n:::\n::::\n"},
		{"section|-d|p|金额 > 5000", "# 金额\n## 5000\n## 金额 > 5000\n", "# 金额\n## 5000\n"},
		{"section|-d|p|B", ":::\n## B\nb\n:::\n\nz\n", ":::\n:::\n\nz\n"},
		{"section|-r|p:1|new", "old\n\n# A\n", "new\n\n# A\n"},
		{"section|-r|p:5|new", "---\na: b\n---\n\nold\n\n# A\n", "---\na: b\n---\n\nnew\n\n# A\n"},
	} {
		for _, save := range []func(string) string{strings.Clone, asWindowsSaves} {
			result := bench(oracle.Files{"p": save(test.before)}).Run(t, "", strings.Split(test.line, "|")...)
			if got := result.Files["p"]; got != save(test.after) || result.Status != 0 {
				t.Errorf("%q on %q: got %q %s, want %q", test.line, save(test.before), got, result.Stderr, save(test.after))
			}
		}
	}
}

func TestUnclearEditsAreRefused(t *testing.T) {
	const text = "## B\n\nb\n"
	for _, flags := range []string{"-ad", "-dr", "-ra", "-db"} {
		if got := bench(oracle.Files{"p": text}).Run(t, "new", "section", flags, "p", "B"); got.Status == 0 || got.Files["p"] != text {
			t.Errorf("section %s gave status %d and %q", flags, got.Status, got.Files["p"])
		}
	}
}

func TestAnEditTakesNoLookalike(t *testing.T) {
	const text = "## v1.1.10\n## 金额 > 5000\n## C++\n## 1.10\n## Set up\n<h2>A</h2><p>a</p>\n# n\n## 5\n# n>5\n<div>\n\n## E\ne</div>\n\n<Tab>\n## F\nf</Tab>\n"
	for _, operands := range []string{"p|v1.11.0", "p#v1.11.0", "p|金额 < 5000", "p|c", "p|C#", "p|110", "p|setup", "p#setup", "p|A", "p|n > 5", "p|E", "p|F"} {
		got := bench(oracle.Files{"p": text}).Run(t, "", strings.Split("section|-d|"+operands, "|")...)
		if got.Status == 0 || got.Files["p"] != text {
			t.Errorf("%s gave status %d and %q", operands, got.Status, got.Files["p"])
		}
	}
	for _, typed := range []string{"v1.11.0", "金额 < 5000"} {
		if got := bench(oracle.Files{"p": text}).Run(t, "", "section", "p", typed); got.Status == 0 {
			t.Errorf("%s printed %q", typed, got.Stdout)
		}
	}
}

// Writing a section back changes nothing, and any other edit of it leaves the other headings as they were.
func TestReplacingASection(t *testing.T) {
	parts := []string{"# A\n", "## B\n", "### C\n", "D\n---\n", "\n", "\n", "text  \n", "中文\n", "```\n# x\n```\n", "> ## Q\n> q\n", "- item\n", "- ## I\n  i\n", ":::tip\n## T\n:::\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(400) {
		text := ""
		for range 1 + random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		if random.IntN(2) == 0 {
			text = strings.TrimSuffix(text, "\n")
		}
		if random.IntN(2) == 0 {
			text = asWindowsSaves(text)
		}
		headings, page := mdx.Outline([]byte(text)), bench(oracle.Files{"p": text})
		for _, h := range headings {
			at := "p:" + strconv.Itoa(h.Line)
			if got := page.Run(t, page.Run(t, "", "section", at).Stdout, "section", "-r", at).Files["p"]; got != text {
				t.Fatalf("%s of %q written back gives %q", at, text, got)
			}
			for flag, gone := range map[string]func(other mdx.Heading) bool{
				"-r": func(other mdx.Heading) bool { return other.Start > h.Start && other.Start < h.End },
				"-d": func(other mdx.Heading) bool { return other.Start >= h.Start && other.Start < h.End },
				"-a": func(mdx.Heading) bool { return false },
			} {
				got := page.Run(t, "new", "section", flag, at).Files["p"]
				kept := slices.DeleteFunc(slices.Clone(headings), gone)
				if !slices.EqualFunc(kept, mdx.Outline([]byte(got)), func(a, b mdx.Heading) bool { return a.Text == b.Text }) || !strings.HasSuffix(got, text[h.End:]) {
					t.Fatalf("%s %s of %q gives %q", flag, at, text, got)
				}
			}
		}
	}
}
