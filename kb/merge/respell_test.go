package merge

import (
	"strings"
	"testing"

	"lx/mdx"
)

// Each page is given as its paragraph's text, and as the first release rendered it.
func TestADraftOfTheFirstReleasePushesOnlyItsEdit(t *testing.T) {
	for text, rendered := range map[string]string{
		`old $\{a\}_1$ and $x_{i} y_{j}$`: `old $\\{a\\}_1$ and $x_{i} y_{j}$`,
		`old \(a \\ b\)`:                  `old \\(a \\\\ b\\)`,
		"<!-- old note -->":               "<!-- old note -->",
		"<div>old 文本</div>":               "<div>old 文本</div>",
		"old <kbd>Ctrl</kbd> <a@b.c>":     "old <kbd>Ctrl</kbd> <a@b.c>",
		"3. old step":                     `\3. old step`,
		"[plan]:\nold.md":                 "[plan]:\nold.md",
	} {
		page := func(text, last string) []*mdx.Block {
			return []*mdx.Block{{Type: mdx.Paragraph, Text: mdx.Plain(text)}, {Type: mdx.Paragraph, Text: mdx.Plain(last)}}
		}
		base, current := rendered+"\n\nEnd.\n", mdx.Render(page(text, "End."))
		edited := strings.Replace(text, "old", "new", 1)
		for draft, want := range map[string][]*mdx.Block{
			strings.Replace(base, "old", "new", 1):  page(edited, "End."),
			strings.Replace(base, "End", "Stop", 1): page(text, "Stop."),
			"End.\n\n" + rendered + "\n":            page("End.", text),
		} {
			newBase, newDraft := Respelled([]byte(base), []byte(draft), current)
			if !mdx.Equal(ParseBase(newBase), page(text, "End.")) || !mdx.Equal(ParseBase(newDraft), want) {
				t.Errorf("%q, edited to %q, becomes %q and %q", base, draft, newBase, newDraft)
			}
		}
	}
}

func TestRespellingHidesNoConflict(t *testing.T) {
	base, ours, theirs := []byte("$a \\\\ b$\n"), []byte("$a + b$\n"), []byte("$a \\ b$\n")
	if merged, err := Reconcile("p.mdx", base, ours, theirs, Neither); err == nil {
		t.Errorf("both sides changed the formula, and it became %q", merged)
	}
}
