package push_test

import (
	"testing"
	"time"

	"lx/kb/lexiang/emulator"
	"lx/kb/merge"
)

func TestAPullTakesNoDenialForADeletion(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	folder := w.AddFolder(w.root, "d")
	w.AddPage(folder, "moved", "text")
	w.AddPage(folder, "deleted", "text")
	check(t, w.overlay.Rename("/d/moved.mdx", "/moved.mdx"), w.overlay.Remove("/d/deleted.mdx"))
	w.Revoke(folder)
	if w.expectIn(w.pull(merge.Neither), "access denied, so your change is kept"); len(w.changes()) != 2 {
		t.Errorf("the drafts are %+v", w.changes())
	}
}

func TestADeletionWhoseReplyIsLostCanBeReverted(t *testing.T) {
	for _, lag := range []time.Duration{0, 3 * time.Second} {
		w := newWorld(t, emulator.Options{GoneIsDenied: true, ReadLag: lag})
		w.AddPage(w.root, "P", "text")
		check(t, w.overlay.Remove("/P.mdx"))
		w.cutAt(calling("entry_delete_entry"), true)
		if !w.repo(t.Context()).Unfinished(w.changes()[0]) {
			t.Error("a pull would drop the deletion")
		}
		w.push()
		w.revert()
		w.expect(w.read("/P.mdx"), "text\n")
	}
}

func TestADeniedEntryDoesNotPassForDeleted(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	id := w.AddPage(w.root, "P", "text")
	check(t, w.overlay.Remove("/P.mdx"))
	w.cutAt(calling("entry_delete_entry"), false)
	w.Revoke(id)
	w.expectIn(w.try(), "access denied")
}
