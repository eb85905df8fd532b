package kb_test

import (
	"strings"
	"testing"
	"time"

	"lx/kb/lexiang/emulator"
)

func TestLostAccessShowsByNameAfterTenMinutes(t *testing.T) {
	for _, script := range []string{"cat index.mdx", "grep word index.mdx", "rg word index.mdx", "head -1 < index.mdx", "cp index.mdx /tmp/x", "outline index.mdx"} {
		w := handbook(t, emulator.Options{})
		w.Revoke(w.ID("Space/index"))
		w.wait(9 * time.Minute)
		if got := w.run(script); strings.Contains(got, "status") || w.pagesFetched() > 0 {
			t.Errorf("%s, after 9 minutes: %q, %v", script, got, w.Calls().Tools)
		}
		w.wait(2 * time.Minute)
		if got := w.run(script); !strings.Contains(got, "denied") || strings.Contains(got, "word two") {
			t.Errorf("%s, after 11 minutes: %q", script, got)
		}
		w.options.Offline = true
		if got := w.run("cat index.mdx; " + everything); strings.Contains(got, "word two") {
			t.Errorf("%s left the text in the cache: %q", script, got)
		}
	}
}

func TestOnlyAPageOpenedByNameIsCheckedAndOnlyOnce(t *testing.T) {
	w := handbook(t, emulator.Options{})
	w.wait(11 * time.Minute)
	for _, walk := range []string{everything, "rg word", "rg -v word", "ls -lR", "ls -l *.mdx", "du", "find . -size +1", "tree -s", "search word", "links ."} {
		if w.run(walk); w.pagesFetched() > 0 {
			t.Errorf("%s: %v", walk, w.Calls().Tools)
		}
	}
	w.expect("cat index.mdx index.mdx", "word two\nword two\n")
	if w.pagesFetched() != 1 {
		t.Errorf("the check made %v", w.Calls().Tools)
	}
	w.run("cat index.mdx; " + everything)
	w.expectCalls(0)
}
