package inplace

import (
	"errors"
	"testing"

	"lx/vfs"
)

func TestTextThatDoesNotFitLeavesTheOld(t *testing.T) {
	table := vfs.NewTable()
	err := table.Mount("/kb", vfs.NewMemory(vfs.NewQuota(1<<16)))
	view := table.View(t.Context(), "/kb")
	if err = errors.Join(err, Write(view, "page", nil, []byte("old"))); err != nil {
		t.Fatal(err)
	}
	old, _ := vfs.ReadFile(view, "page")
	if Write(view, "page", old, make([]byte, 1<<20)) == nil {
		t.Error("a text past the quota was stored")
	}
	if text, err := vfs.ReadFile(view, "page"); string(text) != "old" {
		t.Errorf("left %.20q, %v", text, err)
	}
}
