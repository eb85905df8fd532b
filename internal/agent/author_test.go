package agent

import (
	"testing"

	"lx/internal/source"
)

func TestEachSessionIsAnAuthor(t *testing.T) {
	_, c := quick(t, func(config *Config) { config.Source.Write = source.WriteDraft })
	c.run("writer", "cd handbook; echo a > A.md")
	c.run("odd\n\x1b[2J", "cd handbook; echo b > B.md")
	c.run("", "cd handbook; echo c > C.md")
	wantText(t, c.run("writer", "git status").Stdout, "A.md (by writer)", `odd\\n\\x1b[2J`, "C.md (by mcp-")
	c.want("writer", "git clean -fq; ls ?.md", "B.md\nC.md\n")
}
