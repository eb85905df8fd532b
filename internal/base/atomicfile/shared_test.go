package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"lx/internal/base/atomicfile"
	"lx/internal/base/mapped"
)

// tempDir is t.TempDir with a removal that works under wine 8.
func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "atomicfile")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := atomicfile.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

func TestAReaderFailsNoWriter(t *testing.T) {
	name := filepath.Join(tempDir(t), "log")
	readForAWhile := func() {
		reader, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(100*time.Millisecond, func() { reader.Close() })
	}
	if err := atomicfile.Write(name, []byte("old")); err != nil {
		t.Fatal(err)
	}
	readForAWhile()
	if err := atomicfile.Write(name, []byte("new")); err != nil {
		t.Fatal(err)
	}
	expectOnly(t, name, "new")
	readForAWhile()
	if err := atomicfile.Remove(name); err != nil {
		t.Error(err)
	}
}

func TestAMappedFileIsRemovedAndStaysReadable(t *testing.T) {
	dir := tempDir(t)
	name := filepath.Join(dir, "texts")
	if err := atomicfile.Write(name, []byte("page")); err != nil {
		t.Fatal(err)
	}
	file, err := mapped.OpenFile(name)
	if err != nil {
		t.Fatal(err)
	}
	data, err := mapped.Open(file, len("page"))
	if err != nil {
		t.Fatal(err)
	}
	if err := atomicfile.Remove(name); err != nil || string(data) != "page" {
		t.Errorf("got %q, %v", data, err)
	}
	err = errors.Join(file.Close(), mapped.Close(data))
	if left, _ := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("left %v, %v", left, err)
	}
}
