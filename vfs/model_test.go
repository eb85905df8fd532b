package vfs_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"syscall"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/base/state"
	"lx/internal/dev/oracle"
	"lx/vfs"
	"lx/vfs/draft"
)

var startingFiles = oracle.Files{"a/a": "1", "a/b/c": "2", "b": "3", "c/": ""}

// kernelFs renames with the system call, since os.Rename refuses a directory as target.
type kernelFs struct {
	afero.Fs
	dir string
}

func (k kernelFs) Rename(from, to string) error { return syscall.Rename(k.dir+from, k.dir+to) }

func folderOf(t *testing.T, files oracle.Files) kernelFs {
	t.Helper()
	dir := t.TempDir()
	folder := kernelFs{afero.NewBasePathFs(afero.NewOsFs(), dir), dir}
	must(t, files.WriteTo(folder))
	return folder
}

func hostOf(t *testing.T, dir string) *vfs.Host {
	t.Helper()
	host, err := vfs.OpenHost(dir)
	must(t, err)
	t.Cleanup(func() { host.Close() })
	return host
}

func draftsIn(dir string) *draft.Set {
	return draft.Open(func() (state.Store, error) { return state.Dir(dir).Sub("drafts"), nil })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(fsys afero.Fs, name string, flag int, text string) error {
	file, err := fsys.OpenFile(name, os.O_WRONLY|flag, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func randomChange(random *rand.Rand) (string, func(afero.Fs) error) {
	name := func() (name string) {
		for range 1 + random.IntN(3)*random.IntN(2) {
			name += "/" + string(rune('a'+random.IntN(3)))
		}
		return name
	}
	a, b, text := name(), name(), fmt.Sprint(random.IntN(4))
	switch random.IntN(9) {
	case 0:
		return "write " + a, func(f afero.Fs) error { return write(f, a, os.O_CREATE|os.O_TRUNC, text) }
	case 1:
		return "append " + a, func(f afero.Fs) error { return write(f, a, os.O_CREATE|os.O_APPEND, text) }
	case 2:
		return "overwrite " + a, func(f afero.Fs) error { return write(f, a, 0, text) }
	case 3, 4:
		return "mkdir " + a, func(f afero.Fs) error { return f.Mkdir(a, 0o755) }
	case 5, 6:
		return "remove " + a, func(f afero.Fs) error { return f.Remove(a) }
	}
	return "rename " + a + " " + b, func(f afero.Fs) error { return f.Rename(a, b) }
}

// Each file system must accept and refuse the same changes as the kernel, and end with the same tree.
func TestChangesMatchTheKernel(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the model is Linux")
	}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		model, base, state := folderOf(t, startingFiles), folderOf(t, startingFiles), t.TempDir()
		host, memory := hostOf(t, base.dir), vfs.NewMemory(nil)
		must(t, startingFiles.WriteTo(memory))
		overlay := vfs.NewOverlay(host, nil).Bind(t.Context())
		var history []string
		for range 40 {
			what, change := randomChange(random)
			history = append(history, what)
			wantErr := change(model)
			want := oracle.Snapshot(t, model)
			reopened := vfs.NewOverlayOf(host, draftsIn(state), nil)
			for kind, fsys := range map[string]afero.Fs{"memory": memory, "overlay": overlay, "reopened overlay": reopened} {
				if err := change(fsys); (err == nil) != (wantErr == nil) {
					t.Fatalf("%s after %q: got %v, want %v", kind, history, err, wantErr)
				}
				if got := oracle.Snapshot(t, fsys); !maps.Equal(got, want) {
					t.Fatalf("%s after %q:\ngot  %q\nwant %q", kind, history, got, want)
				}
			}
		}
		if got := oracle.Snapshot(t, base); len(got) != 6 || got["a/b/c"] != "2" {
			t.Fatalf("the base changed to %q", got)
		}
	}
}
