package plugins

import (
	"os"
	"testing"

	"github.com/spf13/afero"
)

func TestARemovedFileCountsWhileItIsOpen(t *testing.T) {
	data, err := openFolder(t.TempDir(), true, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	write := func(name string) error { return afero.WriteFile(data, name, make([]byte, 600<<10), 0o644) }
	if err := write("/a"); err != nil {
		t.Fatal(err)
	}
	reader, err := data.OpenFile("/a", os.O_RDONLY, 0)
	if err != nil || data.Remove("/a") != nil {
		t.Fatal(err)
	}
	if write("/b") == nil {
		t.Error("wrote past the limit")
	}
	if reader.Close(); write("/b") != nil {
		t.Error("the room was not given back")
	}
}
