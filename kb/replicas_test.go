package kb_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"lx/internal/base/state"
	"lx/kb"
	"lx/kb/lexiang/emulator"
)

func TestAReplicaForgetsWhatAnotherHasChanged(t *testing.T) {
	w := handbook(t, emulator.Options{})
	shared, otherCache := state.Dir(t.TempDir()), t.TempDir()
	w.options.Replicas = func() (state.Store, error) { return shared, nil }
	options := w.options
	options.CacheDir = func(context.Context) (string, error) { return otherCache, nil }
	other := kb.New(w.connect(), options)
	defer other.Close()
	check := func(want string, mostCalls int) {
		t.Helper()
		w.expect("grep -rh word . | xargs", want+"\n")
		w.expectCalls(mostCalls)
		w.wait(time.Millisecond)
		w.run(everything)
		w.expectCalls(0)
	}

	w.SetPage(w.ID("Space/index"), "word new")
	other.ForgetLists(w.ID("Space/index"))
	other.Forget(w.ID("Space/index"))
	check("word one word new", 3)

	w.AddPage(w.ID("Space/guides"), "z", "word z")
	other.ForgetLists(w.ID("Space/guides"))
	check("word one word z word new", 5)

	w.Delete(w.ID("Space/guides/z"))
	if err := other.ForgetListings(); err != nil {
		t.Fatal(err)
	}
	check("word one word new", 13)

	w.Delete(w.ID("Space/guides/setup"))
	other.ForgetLists(w.ID("Space/guides"))
	other.Forget(strings.Repeat("so long that the log is replaced", 10_000))
	check("word new", 13)
}
