package session_test

import (
	"os"
	"strings"
	"testing"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
)

// The bash examples of the skill and of the manual for pages run, in order, against the demo.
func TestExamplesForAgents(t *testing.T) {
	for _, name := range []string{"../skills/builtin/lx/SKILL.md", "../../../docs/pages.md"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("XDG_STATE_HOME", t.TempDir())
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			s, err := session.Open(t.Context(), session.Options{Source: source.Options{Demo: true, Write: source.WritePush}, Limits: shell.DefaultLimits()})
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			blocks := strings.Split(string(text), "```bash\n")[1:]
			if len(blocks) == 0 {
				t.Fatal("no examples")
			}
			for _, block := range blocks {
				example, _, _ := strings.Cut(block, "```")
				var out strings.Builder
				if status := s.Run(t.Context(), shell.Script{Text: "set -eo pipefail\n" + example, Stdout: &out, Stderr: &out}); status != 0 || out.Len() == 0 {
					t.Errorf("status %d from\n%s\n%s", status, example, &out)
				}
			}
		})
	}
}
