package vfs

import (
	"errors"
	"os"
	"testing"

	"github.com/spf13/afero"

	"lx/vfs/draft"
)

// twoOverlays share their drafts as two processes do, over the file /f, which holds "source".
func twoOverlays(t *testing.T) (ours, theirs *Overlay) {
	t.Helper()
	base, drafts := NewMemory(nil), draft.InMemory()
	if err := afero.WriteFile(base, "/f", []byte("source"), 0o644); err != nil {
		t.Fatal(err)
	}
	return NewOverlayOf(base, drafts, nil), NewOverlayOf(base, drafts, nil)
}

func TestAnEditAfterAnUndoIsBasedOnTheSource(t *testing.T) {
	o, _ := twoOverlays(t)
	_ = afero.WriteFile(o, "/f", []byte("draft"), 0o644)
	file, err := o.Create("/f")
	if err != nil {
		t.Fatal(err)
	}
	write := func(text string) error {
		_, err := file.WriteString(text)
		return errors.Join(err, file.Sync())
	}
	err = errors.Join(write("source"), write(" and more"), file.Close())
	if d, _ := o.Draft("/f"); err != nil || d.Base != draft.BlobOf([]byte("source")) {
		t.Errorf("the draft is %+v, %v", d, err)
	}
}

func TestClosingWithNothingNewKeepsAnotherEdit(t *testing.T) {
	ours, theirs := twoOverlays(t)
	file, err := ours.OpenFile("/f", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(afero.WriteFile(theirs, "/f", []byte("theirs"), 0o644), file.Close())
	if data, _ := ReadFile(ours, "/f"); err != nil || string(data) != "theirs" {
		t.Errorf("the file holds %q, %v", data, err)
	}
}
