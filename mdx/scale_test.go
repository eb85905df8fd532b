package mdx_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"lx/internal/dev/mdxtest"
	"lx/mdx"
	"lx/mdx/blockapi"
)

// BenchmarkAwkwardText runs the inputs that make Markdown parsers quadratic, at
// two sizes. The MB/s of each should be about the same at both.
func BenchmarkAwkwardText(b *testing.B) {
	for _, unit := range []string{
		"word ", "*a ", "*a* ", "*", "_a*", "[", "[a](", "[a](b \"", "[a](<", "![[]()", "`a``", "\\`", "<b>", "<b a=\"", "&", "\\", "<a://",
		">", "- ", "- a\n", "a\n", "<td>", "<td>`</td>", "|a", "a|b\n-|-\n", "[a]: b\n", "# a\n", "\t",
		"$a ", "$$\n", "$$a", "\\(a", "\\[\n", "\\[a\\]", "<!--", "a<!--", "{/*", "<!---->", "<pre>\n", "<div>a</div>", "<h2>a</h2>", "<li>a", "<a b={",
		"*[*](a)", "[[a]]", "[^a]: b\n", "[a]:\n", "[a]: b\n'\n", "3. a\n", "<a b='", "$$a\n\n", "<div>\n# a\n", "a$$\n$", "x<li>a</li>", "[a]",
		"\\begin{a}", "\\begin{a}\n", "a://_b", "www._a ", "|$a|\n-|\n", "<ol reversed><li>a</li>", "<A>\n# a\n", "[^a]: b\n\n    c\n", "<a id=a></a>\n",
	} {
		for _, size := range []int{1e5, 1e6} {
			src := []byte(strings.Repeat(unit, size/len(unit)))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					mdx.Render(mdx.Import(src))
					mdx.Render([]*mdx.Block{{Type: mdx.Paragraph, Text: mdx.Plain(string(src))}})
					mdx.Scan(src)
					mdx.Differences(nil, src)
				}
			})
		}
	}
}

func BenchmarkPush(b *testing.B) {
	for _, size := range []int{600, 6000} {
		live := mdxtest.New(1).Page(size)
		base, reversed := render(live), slices.Clone(live)
		slices.Reverse(reversed)
		for name, draft := range map[string]string{
			"one block": base + "\nmore", "reversed": render(reversed), "rewritten": strings.ReplaceAll(base, " w", " x"),
		} {
			b.Run(fmt.Sprintf("%s/%d blocks", name, len(blockapi.Flatten("", live))), func(b *testing.B) {
				for b.Loop() {
					wanted, _ := mdx.Merge(parse(b, base), parse(b, draft), live)
					_, _ = blockapi.Plan(live, wanted) // a rewrite also hits videos, which is refused
				}
			})
		}
	}
}

// BenchmarkMergeOfTemplates edits many equal blocks on both sides. The MB/s should be about the same at both sizes.
func BenchmarkMergeOfTemplates(b *testing.B) {
	for name, unit := range map[string]string{
		"items": "- p\n- q\n", "sections": "## S #\n\np\n\nq\n\n", "equal sections": "## S\n\np\n\nq\n\n",
		"records": "S #\n\np\n\nq\n\n", "rows": "| r # | p | q |\n",
	} {
		for _, size := range []int{2e3, 2e4} {
			var text strings.Builder
			text.WriteString("| a | b | c |\n| - | - | - |\n")
			for i := range size {
				text.WriteString(strings.ReplaceAll(unit, " #", fmt.Sprint(" ", i)))
			}
			base := parse(b, text.String())
			ours, theirs := parse(b, strings.ReplaceAll(text.String(), "p", "x")), parse(b, strings.Replace(text.String(), "q", "y", size/2))
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				b.SetBytes(int64(text.Len()))
				for b.Loop() {
					if _, conflicts := mdx.Merge(base, ours, theirs); conflicts != nil {
						b.Fatal(conflicts[0])
					}
				}
			})
		}
	}
}
