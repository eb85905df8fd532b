package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"lx/internal/dev/chattest"
)

func TestAskCarriesAConversationOn(t *testing.T) {
	withBothProviders(t, func(a *asker) {
		a.ask("--session s First", chattest.Run("cat hr/leave.md"), says("Five.")).exits(0)
		a.ask("--session s Lost", chattest.Reply{Status: 401}).exits(1)
		r := a.ask("--session s Second", says("As hr/leave.md:5 says.")).exits(0, "!note")
		if got := strings.Join(r.last().Questions, ","); got != "First,Second" || strings.Contains(r.stdout, "unverified") {
			a.Errorf("questions %q, and the answer %q", got, r.stdout)
		}
		for _, args := range []string{"Alone", "--session other Alone", "--session s --new Alone"} {
			r := a.ask(args, says("As hr/leave.md:5 says.")).exits(0, "does not come from your pages")
			holds(a.T, r.last().Body+r.stdout, "!First", "[unverified: hr/leave.md:5: that line was not read]")
		}
	})
}

func TestAskIsToldOfChangesByHand(t *testing.T) {
	t.Parallel()
	a := newAsker(t, "openai")
	const ask = "--session s --write draft Q"
	a.ask(ask, chattest.Run("cat 手册/网关.md hr/leave.md; edit hr/leave.md five ten"), says("Done.")).exits(0)
	a.sh("edit hr/leave.md manager team; echo 'My own notes.' > hr/mine.md")
	a.put("手册/网关.md", "# 网关\n\n## 超时\n\n回调的超时是六十秒，之后重试两次。\n")

	// It writes back the page as it last read it, and tries each way to discard.
	stale := "cat > hr/leave.md <<'E'\n" + strings.Replace(leavePage, "five", "nine", 1) + "E"
	r := a.ask(ask, chattest.Run(stale, "git restore hr/leave.md", "cd hr; git checkout -- ./leave.md; git clean -f mine.md; git reset --hard; git clean -f"), says("Done.")).exits(0)
	holds(t, r.question(), "since your last turn", "[-manager-]{+team+}", "hr/mine.md: new", "[-三-]{+六+}", "!five")
	holds(t, r.last().Results[2], "only a person may discard")
	holds(t, a.sh("cat hr/leave.md hr/mine.md"), "Tell your team", "My own notes.")
	holds(t, a.ask(ask, says("Nothing.")).exits(0).question(), "!<changes>")

	// What the person does while the model works is not the model's, and is news at the next turn.
	slow := says("Thought.")
	slow.Before = func() { _ = a.command("sh", "--path", a.folder, "-c", "echo Later. >> hr/mine.md").Run() }
	a.ask(ask, slow).exits(0, "changed nothing")
	a.sh("git restore hr/leave.md")
	holds(t, a.ask(ask, says("Seen.")).exits(0).question(), "{+Later.↵+}", "hr/leave.md: its draft is discarded")
}

func TestAskStoresAConversation(t *testing.T) {
	t.Parallel()
	a := newAsker(t, "openai")
	a.model.Script(says("1"), says("2"), says("3"))
	var running sync.WaitGroup
	for i := range 3 {
		running.Go(func() { a.lx("ask", "--path", a.folder, "--session", "s", fmt.Sprint("Q", i)) })
	}
	running.Wait()
	if got := a.ask("--session s Last", says("4")).exits(0).last().Questions; len(got) != 4 {
		t.Errorf("three calls at once left %q", got)
	}
	var stored string
	_ = filepath.WalkDir(a.home, func(name string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "conversation" {
			stored = name
		}
		return nil
	})
	a.ask("--session s Big", chattest.Run(strings.Split(strings.Repeat("seq 5000,", 20), ",")[:20]...), says("Many.")).exits(0)
	if info, err := os.Stat(stored); err != nil || info.Size() > 400<<10 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatalf("stored as %+v, %v", info, err)
	}
	const format1 = `lx conversation 1
{"sources":"x","messages":[{"role":"user","text":"Old"},{"role":"assistant","calls":[{"id":"1","name":"bash","arguments":"{}","result":"out"}]},{"role":"assistant","text":"A"}],"files":{}}`
	for text, want := range map[string]string{format1: "", "lx conversation 2\n{}": "newer lx", format1[:60]: "is damaged; --new"} {
		if err := os.WriteFile(stored, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if r := a.ask("--session s Q", says("A")); want == "" {
			holds(t, r.exits(0).last().Body, "Old", `"out"`)
		} else if kept, _ := os.ReadFile(stored); r.exits(1, want).stdout != "" || string(kept) != text {
			t.Errorf("%q became %q", text, kept)
		}
	}
}
