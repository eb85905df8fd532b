package shell_test

import (
	"fmt"
	"io/fs"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"lx/shell"
	"lx/vfs"
)

// slow takes a second to list each directory for the first time.
type slow struct {
	*vfs.Memory
	listed sync.Map
}

func (s *slow) Cold(name string) bool {
	_, listed := s.listed.Load(vfs.Clean(name))
	return !listed
}

func (s *slow) ReadDir(name string) ([]fs.DirEntry, error) {
	if s.Cold(name) {
		time.Sleep(time.Second)
		s.listed.Store(vfs.Clean(name), true)
	}
	return s.Memory.ReadDir(name)
}

func TestGlobsListRemoteDirectoriesTogether(t *testing.T) {
	for _, glob := range []string{"*/*/", "**/leaf"} {
		synctest.Test(t, func(t *testing.T) {
			remote := &slow{Memory: vfs.NewMemory(nil)}
			for i := range 100 {
				if err := remote.MkdirAll(fmt.Sprintf("/%d/leaf", i), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			begun := time.Now()
			got := run(t, newShell(t, shell.Mount("/kb", remote)), "shopt -s globstar; set -- "+glob+"; echo $#")
			if calls := time.Since(begun) / time.Second; got != (result{stdout: "100\n"}) || calls > 20 {
				t.Errorf("%s: %v, in the time of %d calls", glob, got, calls)
			}
		})
	}
}
