package kb_test

import (
	"fmt"
	"testing"
	"time"

	"lx/kb"
	"lx/kb/lexiang/emulator"
)

// The search of /kb consults the index before it enters a space and reads its feed.
func TestTheIndexYieldsToAnEditFoundInMidSearch(t *testing.T) {
	w := handbook(t, emulator.Options{})
	w.options.Spaces = nil
	w.expect("grep -r fresh", "status 1")
	w.SetPage(w.ID("Space/other"), "fresh")
	w.wait(time.Minute)
	w.expect("grep -r fresh", "Space/other.mdx:fresh\n")
}

func TestAnEditThatTheFeedTellsOfIsShownWithItsEditor(t *testing.T) {
	w := handbook(t, emulator.Options{})
	w.run(everything)
	w.wait(time.Minute)
	w.run("meta other.mdx")
	w.SetPage(w.ID("Space/other"), "fresh")
	w.wait(time.Minute)
	w.expect("changed --diff -j --since 2000-01-01 other.mdx | jq -r '.editor, .diff' | grep -v '^[-@]'", "A colleague\n+fresh\n\n")
}

func TestWarmCallsOnEveryKindOfServer(t *testing.T) {
	for _, early := range []bool{false, true} {
		t.Run(fmt.Sprint("early ", early), func(t *testing.T) {
			w := handbook(t, emulator.Options{Early: early})
			w.wait(time.Minute)
			w.run(everything)
			w.expectCalls(2)

			// What changed before the last full listing is no news to the feed.
			w.Delete(w.ID("Space/other"))
			w.wait(time.Hour)
			w.run(everything)
			w.wait(time.Minute)
			w.run(everything)
			w.expectCalls(2)

			w.Configure(func(o *emulator.Options) { o.Early = !early })
			w.SetPage(w.ID("Space/index"), "word three")
			w.wait(time.Minute)
			w.expect("cat index.mdx", "word three\n")
		})
	}
}

func TestTheFeedsOfManySpacesAreReadTogether(t *testing.T) {
	w := handbook(t, emulator.Options{})
	w.options.Spaces = nil
	w.run("ls")
	w.wait(time.Minute)
	source := kb.New(w.Backend(), w.options)
	defer source.Close()
	if !source.Cold("/Space") {
		t.Error("a walk would not read ahead into a space whose feed is due")
	}
}

// No signal shows a move, and its two ends can be due for listing at different times.
func TestAMoveSeenAtOneEndIsSeenAtTheOther(t *testing.T) {
	for _, older := range []string{"from", "to"} {
		w := newWorld(t, emulator.Options{})
		page, to := w.AddPage(w.AddFolder(w.root, "from"), "page", "word"), w.AddFolder(w.root, "to")
		w.run("ls " + older)
		w.wait(5 * time.Minute)
		w.run("find")
		w.Move(page, to)
		w.wait(6 * time.Minute)
		w.run("ls " + older)
		w.expect(everything, "./to/page.mdx:word\n")
	}
}
