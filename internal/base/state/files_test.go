package state_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"lx/internal/base/atomicfile"
	"lx/internal/base/state"
	"lx/internal/dev/statetest"
)

func TestFiles(t *testing.T) {
	statetest.Run(t, func(t *testing.T) (a, b state.Store) {
		dir := filepath.Join(t.TempDir(), "state")
		return state.Dir(dir), state.Dir(dir)
	})
}

func TestHalfWrittenFilesAreHiddenAndTidied(t *testing.T) {
	dir := t.TempDir()
	left := filepath.Join(dir, atomicfile.TempPrefix+"x")
	if err := os.WriteFile(left, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	store := state.Dir(dir)
	store.Tidy(time.Now().Add(-time.Hour))
	if names, err := store.List(); len(names) > 0 || err != nil {
		t.Errorf("listed %q, %v", names, err)
	}
	if _, err := os.Stat(left); err != nil {
		t.Error("a file that may still be written was removed")
	}
	store.Tidy(time.Now().Add(time.Second))
	if _, err := os.Stat(left); err == nil {
		t.Error("the file is still there")
	}
}
