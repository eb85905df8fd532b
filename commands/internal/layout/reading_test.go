package layout

import (
	"strings"
	"testing"

	"lx/mdx"
)

func TestReading(t *testing.T) {
	const page = "# Title\n\nSee **the** [guide](u) before you start.\n\n1. one\n2. two\n   - [x] done\n\n> 注意\n\n" +
		"| 名 | b |\n| - | - |\n| x | some long words in a cell |\n\n```\na\tb\x1b\n```\n"
	const want = `# Title

See the guide (u)
before you start.

1. one
2. two
   [x] done

│ 注意

名 │ b
───┼────────────────
x  │ some long words
   │ in a cell

    a    b^[`
	if got := strings.Join(reading{}.blocks(mdx.Import([]byte(page)), 20), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
