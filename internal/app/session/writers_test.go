package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
	"lx/vfs/draft"
)

// Sessions share nothing but the disk, as processes do, and each runs its editors side by side.
func TestEveryEditOfOneLineCounts(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, t.TempDir())
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "P.md"), []byte("tally: end\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	run := func(author, script string) string {
		ctx := draft.WithAuthor(t.Context(), draft.Author(author))
		s, err := session.Open(ctx, session.Options{Source: source.Options{Path: folder, Write: source.WriteDraft}, Limits: shell.DefaultLimits()})
		if err != nil {
			return err.Error()
		}
		defer s.Close()
		var out strings.Builder
		s.Run(ctx, shell.Script{Text: "{ " + script + "\n} 2>&1 | cat", Stdout: &out})
		return out.String()
	}
	const sessions, rounds = 3, 10
	var group sync.WaitGroup
	for i := range sessions {
		group.Go(func() {
			script := fmt.Sprintf(`repeat() { for i in $(seq %d); do eval "$1" >/dev/null || echo failed; done; }
				repeat "sed -i 's/end/S end/' P.md" &
				repeat "edit P.md end 'E end'" &
				repeat "awk -i inplace '{ sub(/end/, \"A end\") } 1' P.md" &
				repeat "echo L >> P.md" &
				wait`, rounds)
			if out := run(fmt.Sprint("s", i), script); out != "" {
				t.Error(out)
			}
		})
	}
	group.Wait()
	page := run("reader", "cat P.md")
	for _, mark := range []string{"S", "E", "A", "L"} {
		if got := strings.Count(page, mark); got != sessions*rounds {
			t.Errorf("%d of %d %s in %q", got, sessions*rounds, mark, page)
		}
	}
}
