package kb_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"lx/kb/lexiang/emulator"
)

const everything = "grep -r word ."

// handbook is large enough that the cache is compacted, so that searches go through the index.
func handbook(t *testing.T, service emulator.Options) *world {
	w := newWorld(t, service)
	guides := w.AddFolder(w.root, "guides")
	w.AddPage(guides, "setup", "word one")
	w.AddPage(w.root, "index", "word two")
	w.AddPage(w.root, "other", "nothing")
	w.AddPage(w.AddFolder(w.root, "bulk"), "filler", strings.Repeat("filler ", 30_000))
	w.wait(time.Hour)
	w.expect(everything, "./guides/setup.mdx:word one\n./index.mdx:word two\n")
	return w
}

func TestCallsFollowTheAgeOfTheCache(t *testing.T) {
	w := handbook(t, emulator.Options{})
	w.wait(29 * time.Second)
	w.run(everything)
	w.expectCalls(0)
	for range 5 {
		w.wait(100 * time.Second)
		w.run(everything)
		w.expectCalls(3)
		w.run(everything)
		w.expectCalls(0)
	}
	w.wait(100 * time.Second)
	if w.run(everything); w.pagesFetched() != 0 || w.Calls().Tools["entry_list_children"] == 0 {
		t.Errorf("after ten minutes the calls are %v", w.Calls().Tools)
	}
	w.wait(24 * time.Hour)
	if w.run(everything); w.pagesFetched() != 4 {
		t.Errorf("after a day the calls are %v", w.Calls().Tools)
	}
	w.wait(time.Second)
	w.options.MaxAge = 0
	if w.run("cat index.mdx index.mdx; cat index.mdx"); w.pagesFetched() != 1 {
		t.Errorf("with no age allowed the calls are %v", w.Calls().Tools)
	}
}

func TestRemoteChangesAppearInTime(t *testing.T) {
	const one, two = "./guides/setup.mdx:word one\n", "./index.mdx:word two\n"
	for _, test := range []struct {
		name   string
		change func(*world)
		// byFeed says that a working change feed gives it away.
		byFeed bool
		want   string
	}{
		{"edit", func(w *world) { w.SetPage(w.ID("Space/other"), "word three") }, true, one + two + "./other.mdx:word three\n"},
		{"new page", func(w *world) { w.AddPage(w.ID("Space/guides"), "z", "word z") }, true, one + "./guides/z.mdx:word z\n" + two},
		{"first child", func(w *world) { w.AddPage(w.ID("Space/other"), "z", "word z") }, true, one + two + "./other/z.mdx:word z\n"},
		{"rename", func(w *world) { w.Rename(w.ID("Space/index"), "start") }, true, one + "./start.mdx:word two\n"},
		{"delete", func(w *world) { w.Delete(w.ID("Space/guides/setup")) }, true, two},
		{"move", func(w *world) { w.Move(w.ID("Space/guides/setup"), w.root) }, false, two + "./setup.mdx:word one\n"},
		{"loss of a folder", func(w *world) { w.Revoke(w.ID("Space/guides")) }, false, "guides"},
		{"loss of the space", func(w *world) { w.Revoke(w.root) }, false, "Space"},
	} {
		for _, useless := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, useless feed %v", test.name, useless), func(t *testing.T) {
				w := handbook(t, emulator.Options{UselessFeed: useless})
				w.wait(time.Second)
				test.change(w)
				if w.wait(30 * time.Second); useless || !test.byFeed {
					for range 19 { // Asking the feed must not put the listing off.
						w.run(everything)
						w.wait(30 * time.Second)
					}
				}
				got := w.run(everything)
				if lost := !strings.HasSuffix(test.want, "\n"); lost {
					if strings.Contains(got, one) || !strings.Contains(got, test.want) || !strings.Contains(got, "status") {
						t.Errorf("got %q", got)
					}
				} else if got != test.want || w.pagesFetched() > 1 {
					t.Errorf("got %q, want %q, after %v", got, test.want, w.Calls().Tools)
				}
			})
		}
	}
}

func TestTwoEditsInOneSecondBothAppear(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	page := w.AddPage(w.root, "page", "first")
	w.expect("cat page.mdx", "first\n")
	w.SetPage(page, "second")
	w.wait(31 * time.Second)
	w.expect("cat page.mdx", "second\n")
}

func TestOfflineServesTheCacheAsItIs(t *testing.T) {
	w := handbook(t, emulator.Options{})
	w.Configure(func(o *emulator.Options) { o.Down = true })
	w.wait(48 * time.Hour)
	w.options.Offline = true
	w.expect("cat index.mdx", "word two\n")
	w.expectCalls(0)
	w.options.Spaces = nil
	w.expect("ls", "ls: cannot open directory '.': not in the cache, and --offline is set\nstatus 2")
}
