package mdx_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"lx/mdx"
)

func TestTextIsWrittenAsItReads(t *testing.T) {
	for text, want := range map[string]string{
		"max_conn Vec<T> Box<B> {x} a*b 2*3*4 a[0] R&D C:\\temp $5 ~/x <T::Item> | # !": "",
		"2024. A good year": "", "one\ntwo ": "", "[x] is not a task": "", "*args and **kwargs": "",
		"max_conn and __init__": `max_conn and \__init__`,
		"**not bold** a*b":      `\**not bold** a*b`,
		"1. Setup":              `\1. Setup`,
		"# no\n- list\n2. fine": "\\# no\n\\- list\n2. fine",
		"a[0](x) &amp; <br>":    `a\[0](x) \&amp; \<br>`,
		" a\n\nb":               "&#32;a<br><br>b",
		`x {color="red"}`:       `x \{color="red"}`,
	} {
		if want == "" {
			want = text
		}
		if got := render([]*mdx.Block{{Type: mdx.Paragraph, Text: mdx.Plain(text)}}); got != want+"\n" {
			t.Errorf("%q is written %q, want %q", text, got, want)
		}
	}
}

func TestParseReadsWhatPeopleWrite(t *testing.T) {
	for _, c := range [][2]string{
		{"\uFEFF# T #\r\n\r\na  \r\nb\\\r\nc", "# T\n\na  \nb\nc\n"},
		{"---\r\ntitle: x\r\n---\r\nT\n===\nU\n-\n###### V", "```\ntitle: x\n```\n\n# T\n\n## U\n\n##### V\n"},
		{"**注意：**请看__这里__ _a_ ***b*** <EM>c</EM>", "**注意：**请看__这里__ *a* ***b*** *c*\n"},
		{"* a\n\t+ b\nlazy\n\n* [X] **c**\n\n3) d\n3) e", "- a\n  - b\n    lazy\n\n- [x] **c**\n\n3) d\n3) e\n"},
		{"1. a\n\n   ```go\n   \tx\n   ```\n\n\n    y", "1. a\n\n   ```go\n   \tx\n   ```\n\n   y\n"},
		{"    code\n\n\tmore\n\n> a\n> > b", "```\ncode\n\nmore\n```\n\n> a\n>\n> > b\n"},
		{"a | b\n:-|-:\n`x\\|y` | 2 | 3\n| 4", "| a | b |  |\n| --- | ---: | --- |\n| `x\\|y` | 2 | 3 |\n| 4 |  |  |\n"},
		{"[a][R] [r] [b](<u v> 'T')[^1]\n\n[r]: u\n[x]: y\n[^1]: n", "[a](u) [r](u) [b](u&#32;v)[^1]\n\n\\[x]: y\n\n[^1]: n\n"},
		{"<Tabs>\n    # T\n    <Link to=\"u\">x</Link>\n</Tabs>", "<Tabs>\n\n# T\n\n<Link to=\"u\">x</Link>\n</Tabs>\n"},
		{"<Callout title=\"T\">\n# H\ntext</Callout>", "<callout>\n    T\n\n    # H\n\n    text\n</callout>\n"},
		{"<details><summary>S</summary>x</details>", "<details>\n    <summary>S</summary>\n\n    x\n</details>\n"},
		{"<table><tbody><tr><th>a</th></tr><tr><td class=x>b</td></tr></tbody></table>", "| a |\n| --- |\n| b |\n"},
		{
			"<table><tr><td colspan=2>a</td></tr><tr><td>b</td><td>c</td></tr></table>",
			"<table>\n    <tr>\n        <td colspan=\"2\">a</td>\n        <td></td>\n    </tr>\n" +
				"    <tr>\n        <td>b</td>\n        <td>c</td>\n    </tr>\n</table>\n",
		},
		{"<mermaid>\na --> b\n</mermaid>\n<task checked=\"true\" name=\"n\" />", "```mermaid\na --> b\n```\n\n- [x] n\n"},
	} {
		if got := render(parse(t, c[0])); got != c[1] {
			t.Errorf("%q\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestWhatCannotBeStored(t *testing.T) {
	for _, c := range []struct{ text, err, imported string }{
		{"a\n\n- b\n  中文 ![c](d.png)", "line 4, column 6: an image must", "a\n\n- b\n  中文 [c](d.png)\n"},
		{"a\n\n  <callout>\nb", "line 3, column 3: <callout> is never closed", "a\n\n<callout>\n    b\n</callout>\n"},
		{"</details>", "line 1, column 1: </details> closes nothing", "\\</details>\n"},
		{"a\nb\xff", "line 2, column 2: the text is not UTF-8", "a\nb\uFFFD\n"},
		{strings.Repeat(">", 257), "line 1, column 257: blocks are nested more than 256", strings.Repeat("> ", 256) + "\\>\n"},
	} {
		if _, err := mdx.Parse([]byte(c.text)); err == nil || !strings.HasPrefix(err.Error(), c.err) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.err)
		}
		if got := render(mdx.Import([]byte(c.text))); got != c.imported {
			t.Errorf("%q is imported as %q, want %q", c.text, got, c.imported)
		}
	}
}

func TestImportKeepsEveryWord(t *testing.T) {
	got := render(mdx.Import([]byte("5. five\n   - sub\n\n[![alt](img)](page) [a][label]\n\n[label]: url")))
	if want := "5. five\n   - sub\n\n[alt](img)[ (page)](page) [a](url)\n\n\\[label]: url\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestManualShowsRenderedText(t *testing.T) {
	manual, err := os.ReadFile("../docs/mdx.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := 0
	for b := range mdx.All(mdx.Import(manual)) {
		if example := b.Text.String() + "\n"; b.Language == "mdx" {
			if examples++; render(parse(t, example)) != example {
				t.Errorf("the example is written back as\n%s", render(parse(t, example)))
			}
		}
	}
	if examples == 0 {
		t.Error("no example found")
	}
}

func TestFormulasAreVerbatim(t *testing.T) {
	for _, text := range []string{
		`$\hat{y}_{i} = \bar{x}_{i}$`, `so $a*b + c *d*$ and $\{x\}$`, `$$a \\ b_1 \, c_2 &amp; \%$$`, `\(a_1 \\ \{b\}\)`, `\(n\)`, `\[x^2 \| y\]`, `H$_2$O and CO$_2$`,
		`$ \alpha_{1} \_ $`, "$$\n\\begin{matrix}\n  a \\\\\n+ b\n- c\n> d\n=\n\n1. e\n\\end{matrix}\n$$", "So:\n\\[\na_{1}\n- b_{2}\n\\]\nholds.", "x $$\n* a\n$$ y",
		`$a\,b$3`, `The side \[AB\] and \[a\,b\]`, `\[x\]`, `so \begin{pmatrix} a \\ b_1 *c* \end{pmatrix} is`,
		"\\begin{align*}\na &= \\begin{cases}\n- 1 \\\\\n\\end{cases} \\\\\n\n+ b_{1} \\, c_{2}\n\\end{align*}",
		"$$\n# a\n- b \\\\\n$$", "$$\na = 1 \\\\\n\n# b\n- c\n$$", "$$\\begin{a}\nx \\\\\n\n- y\n\\end{a}$$", "$$\na_1 \\,\n\n- b$$",
	} {
		for _, prefix := range []string{"", "> "} {
			written := strings.ReplaceAll(prefix+strings.ReplaceAll(text, "\n", "\n"+prefix)+"\n", "> \n", ">\n")
			page := parse(t, written)
			last := slices.Collect(mdx.All(page))[len(prefix)/2:]
			if len(last) != 1 || !slices.Equal(last[0].Text, mdx.Plain(text)) || render(page) != written {
				t.Errorf("%q is stored as %s and reads back as %q", written, wire(page), render(page))
			}
			if found := mdx.Differences(nil, []byte(written)); found != nil {
				t.Errorf("%q has the differences %v", written, found)
			}
		}
	}
}

func TestWhatAReaderSeesIsKept(t *testing.T) {
	for _, c := range [][2]string{
		{"From $5 to **more** than $6, $A or *$B*", ""},
		{`file\(s\) \[optional\] \[1\]`, "file(s) [optional] [1]"},
		{"Keep *.md and [*.csv](u)", ""},
		{"1. a\n2. b\n\nWait.\n\n3. c\n   - d\n4. e", ""},
		{"0. a\n\n1. b", ""},
		{"1. a\n\n<!-- -->\n\n1. b", "1. a\n\n<p />\n\n1. b"},
		{"<div>\n\n1. a\n\n</div>\n<div>\n\n1. b\n\n</div>", "1. a\n\n<p />\n\n1. b"},
		{"<ol start=3><li>a</li><li><p>b</p></li></ol><ul><li>- c</li></ul>", "3. a\n4. b\n\n- \\- c"},
		{"<table><caption>Rates</caption><colgroup><col></colgroup><tr><th># 1</th></tr><tr><td>>5</td></tr><tr><td>- 2</td></tr></table>", "Rates\n\n| # 1 |\n| --- |\n| >5 |\n| - 2 |"},
		{"<details><summary>1. Why</summary>x</details>", "<details>\n    <summary>1. Why</summary>\n\n    x\n</details>"},
		{"<H2 align=\"center\">1. T</H2>\n<pre><code class=\"language-sh\">\n# a &lt; *b*\n</code></pre>", "## 1. T {align=\"center\"}\n\n```sh\n# a < *b*\n```"},
		{"a <!-- b --> <kbd>c</kbd> <a\nhref=u title='t'>d</a>\n\n<!--\n\n# e\n-->", "a  `c` [d](u)"},
		{"| a<ol><li>b</li><li>c</li></ol> |\n|-|", "| a<br>1. b<br>2. c |\n| --- |"},
		{"[a]\n\n[a]:\n  u\n  'title'\n[spare]: https://example.com\n\n[Note]: important", "[a](u)\n\n\\[Note]: important"},
		{"<div> is a tag, and <!-- opens a comment", "\\<div> is a tag, and <!-- opens a comment"},
	} {
		if got, want := render(parse(t, c[0])), cmp.Or(c[1], c[0])+"\n"; got != want {
			t.Errorf("%q\n got %q\nwant %q", c[0], got, want)
		}
	}
}

func TestASpanHidesNoCell(t *testing.T) {
	table := parse(t, "<table><tr><td colspan=2>a</td><td>b</td></tr><tr><td colspan=2>c</td><td>d</td></tr></table>")[0]
	if table.Columns != 3 || table.Children[2].Children[0].Text.String() != "b" {
		t.Errorf("got %s", render([]*mdx.Block{table}))
	}
}

func TestDifferencesOfAnEdit(t *testing.T) {
	const base = "###### Six\n\n1. a\n2. b\n"
	for text, want := range map[string]string{
		"New.\n\n" + base:                  "[]",
		base + "\n![a](b.png)\n":           "[line 6: the image b.png becomes a link, as the service shows only images uploaded to it]",
		"###### Six\n\n2. b\n":             "[line 3: a list can only start at 1, so the number 2. is kept as text]",
		"###### Six\n\n1. a\n2. c\n2. b\n": "[line 5: the list counts on, so the number 2. becomes 3.]",
		base + "\n[a]: /\x1b\n<!--\x1b-->": "[line 7: the comment <!-- --> is dropped, as a page has no hidden text]",
	} {
		if got := fmt.Sprint(mdx.Differences([]byte(base), []byte(text))); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestFormulasUnderItems(t *testing.T) {
	const formula = "$$\na_{1} \\\\\n- b_{2} \\,\n\n# c\n$$"
	indented := func(by string) string { return by + strings.ReplaceAll(formula, "\n", "\n"+by) }
	for _, text := range []string{
		"- x\n" + formula, "1. x\n" + indented("  "), "1. x\n" + indented("   "), "- x\n" + indented("      "), "- x\n\n" + indented("  "),
		"- " + formula, "- y\n  - x\n" + indented("  "), "- x\n  " + formula, "- [ ] x\n" + indented("  "),
	} {
		page := parse(t, text+"\n- next")
		blocks := slices.Collect(mdx.All(page))
		if holder := blocks[len(blocks)-2]; !strings.HasSuffix(holder.Text.String(), formula) {
			t.Errorf("%q is stored as %s", text, wire(page))
		}
		checkRoundTrip(t, page)
	}
}

func TestAFormulaInACellKeepsItsLines(t *testing.T) {
	got := render(parse(t, "<table><tr><td>\n$$\na \\, b\n- c\n$$\n</td></tr></table>"))
	if !strings.Contains(strings.ReplaceAll(got, "    ", ""), "\n$$\na \\, b\n- c\n$$\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestAStrayDelimiterSwallowsNothing(t *testing.T) {
	for _, text := range []string{"$$\n\n# H\n\ntext\n\n$$\nx\n$$", "$$\nx = 1\n\n# H\n\n$$\ny\n$$", "- $$\n- $$$\n# H", "$$ is the PID\n\n# H\n\necho $$", "\\begin{a}\n\n# H"} {
		if len(mdx.Outline([]byte(text))) != 1 {
			t.Errorf("%q has lost its heading", text)
		}
	}
}

// stored lists the texts of a page's blocks, each after its type unless that is a paragraph.
func stored(page []*mdx.Block) string {
	var texts []string
	for b := range mdx.All(page) {
		switch {
		case b.Type == mdx.Paragraph:
			texts = append(texts, b.Text.String())
		case b.Type != mdx.Table && b.Type != mdx.TableCell:
			texts = append(texts, string(b.Type)+":"+b.Text.String())
		}
	}
	return strings.Join(texts, ";")
}

func TestASignBelowATagIsText(t *testing.T) {
	for _, line := range []string{">5000", "> 5000", "- 5", "-", "+ 3", "# 1", "* 2", "- $3"} {
		for _, layout := range []string{
			"<table>\n<tr>\n<td>\n%s\n</td>\n</tr>\n</table>", "<table>\n  <tr>\n    <th>\n      %s\n    </th>\n  </tr>\n</table>",
			"<table>\n    <tr>\n        <td>\n            %s\n        </td>\n    </tr>\n</table>", "<p>\n%s\n</p>", "<ul>\n<li>\n<div>\n%s\n</div></li></ul>",
		} {
			page := parse(t, fmt.Sprintf(layout, line))
			if got := strings.TrimPrefix(stored(page), "bulleted_list:;"); got != line {
				t.Errorf("%q in %q is stored as %q", line, layout, got)
			}
			checkRoundTrip(t, page)
		}
	}
}

func TestWhatIsStored(t *testing.T) {
	const cell = "<table><tr><td>%s</td></tr></table>"
	for _, c := range []struct {
		text, want string
		listed     bool
	}{
		{"<p>a\n1. b\n# c\n---\n</p>", "a\n1. b\n# c\n---", false},
		{fmt.Sprintf(cell, "\n\n- 5\n\n"), "bulleted_list:5", false},
		{fmt.Sprintf(cell, "\n```\n- 5\n```\n"), "code:- 5", false},
		{"<table>\n    <tr>\n        <td>\n            - b\n        </td>\n    </tr>\n</table>", "bulleted_list:b", true},
		{"| $\\|x\\|$ `$a\\|b$` a\\|b | $|y|$ |\n|-|-|", `$\|x\|$ $a|b$ a|b;$|y|$`, false},
		{`\[optional\]`, "[optional]", true},
		{"https://a.b/_c_/__init__.py?d=*e*&f=~~g~~ www.a.b/_c_", "https://a.b/_c_/__init__.py?d=*e*&f=~~g~~ www.a.b/_c_", false},
		{"_see https://a.b/c_/d_. **https://a.b**和**这** [e](https://a.b)*f*", "see https://a.b/c_/d. https://a.b和这 ef", false},
		{"<ol reversed><li>a</li><li>b</li><li value=7>c</li><li>d</li></ol>", "4. a;3. b;7. c;6. d", true},
		{"<ol type=a start=26><li>a</li><li>b</li><li type=I>c</li></ol>", "z. a;aa. b;XXVIII. c", true},
		{"<ol style='list-style-type: lower-roman' start=1949>\n<li>[a]</li></ol>\n\n[a]: /u", "mcmxlix. a", true},
		{"<ol><li>a</li><li value=5>b</li><li>c</li></ol>", "numbered_list:a;5. b;6. c", true},
		{"x<ol reversed type=A><li>a</li><li>b</li></ol>", "x\nB. a\nA. b", true},
		{"<table><tfoot><tr><td>f</td></tr></tfoot><tbody><tr><td>b</td></tr></tbody><thead><tr><th>h</th></tr></thead></table>", "h;b;f", false},
		{"<table><tbody><tr><td rowspan=0>a</td><td>b</td></tr><tr><td>c</td></tr></tbody><tbody><tr><td>d</td><td>e</td></tr></tbody></table>", "a;b;;c;d;e", false},
		{"a<span hidden>b</span><b style='DISPLAY: none'>*c*</b><img hidden src=u>d", "ad", true},
		{"<div style={{visibility: 'hidden'}}>\n\n# a\n\n</div>\n<ol><li hidden>b</li><li>c</li></ol><p hidden>d</p>", "numbered_list:c", true},
		{"<table><tr hidden><td>a</td></tr><tr><td hidden>b</td><td>c</td></tr></table>", "c", true},
		{"- [ ] see [a][r], [r] and `x[r]`<!-- c -->\n\n[r]: /u", "task:see [a](/u), [r](/u) and `x[r]`", true},
		{fmt.Sprintf(cell, "a"+fmt.Sprintf(cell, "b")+"c"), "a;b;c", false},
		{fmt.Sprintf(cell, "a <table>\n<tr><td>b</td></tr>\n</table>"), "a;b", false},
		{"<video src=u>\n</video>", "<video src=u>\n</video>", true},
	} {
		page := parse(t, c.text)
		if got := stored(page); got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.text, got, c.want)
		}
		if found := mdx.Differences(nil, []byte(c.text)); c.listed != (found != nil) {
			t.Errorf("%q has the differences %v", c.text, found)
		}
		checkRoundTrip(t, page)
	}
}
