package vfs

import (
	"errors"
	"os"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/base/state"
	"lx/vfs/draft"
	"lx/vfs/readlog"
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

func TestAnotherAuthorsRewriteIsNeitherSeenNorMixedIn(t *testing.T) {
	ours, _ := twoOverlays(t)
	ours.Reads = newReadLog(t)
	theirs := *ours
	theirs.author = "other"
	file, err := theirs.Create("/f")
	if err != nil {
		t.Fatal(err)
	}
	if data, err := ReadFile(ours, "/f"); string(data) != "source" {
		t.Errorf("the file holds %q, %v", data, err)
	}
	_, err = file.WriteString("a longer text")
	if err := errors.Join(err, afero.WriteFile(ours, "/f", []byte("ours"), 0o644), file.(Rewriter).Abandon()); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadFile(&theirs, "/f"); string(data) != "ours" {
		t.Errorf("the file holds %q, %v", data, err)
	}
}

// slowSource lets something happen while a file is first fetched.
type slowSource struct {
	afero.Fs
	meanwhile func()
}

func (s *slowSource) Open(name string) (afero.File, error) {
	if meanwhile := s.meanwhile; meanwhile != nil {
		s.meanwhile = nil
		meanwhile()
	}
	info, statErr := s.Stat(name)
	data, err := afero.ReadFile(s.Fs, name)
	return OpenBytes(name, info, data), errors.Join(statErr, err)
}

func TestADraftWrittenDuringAFetchDoesNotCountAsRead(t *testing.T) {
	plain, _ := twoOverlays(t)
	source := &slowSource{Fs: plain.base}
	ours := NewOverlay(source, nil)
	ours.Reads = newReadLog(t)
	theirs := *ours
	theirs.author = "other"
	source.meanwhile = func() { _ = afero.WriteFile(&theirs, "/f", []byte("theirs"), 0o644) }
	file, err := ours.Open("/f")
	if err != nil {
		t.Fatal(err)
	}
	file.Close()
	if err := afero.WriteFile(ours, "/f", []byte("ours"), 0o644); !errors.Is(err, ErrChanged) {
		t.Errorf("a write over the unseen draft gave %v", err)
	}
}

func newReadLog(t *testing.T) *readlog.Log {
	events, texts := state.Dir(t.TempDir()), t.TempDir()
	return readlog.Open(func() (state.Store, string, error) { return events, texts, nil })
}
