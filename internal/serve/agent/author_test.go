package agent

import "testing"

func TestEachSessionIsAnAuthor(t *testing.T) {
	_, c := quick(t, nil)
	c.run("writer", "cd handbook; echo a > A.md")
	c.run("odd\n\x1b[2J", "cd handbook; echo b > B.md")
	c.run("", "cd handbook; echo c > C.md")
	wantText(t, c.run("writer", "git status").Stdout, "A.md (by writer)", "B.md (by odd%0A%1B%5B2J)", "C.md (by mcp-")
	wantText(t, c.run("writer", "git clean -fq; echo left: ?.md").Stdout, "left: B.md C.md")
}
