package atomicfile

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// folderWith has the file "f", which holds "old text".
func folderWith(t *testing.T) (f Folder, path string) {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	must(t, root.WriteFile("f", []byte("old text"), 0o640))
	return Folder{Root: root, Writer: "test", Undo: filepath.Join(t.TempDir(), "undo")}, filepath.Join(root.Name(), "f")
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, f Folder, name, want string) {
	t.Helper()
	if got, err := f.Root.ReadFile(name); string(got) != want {
		t.Errorf("%s holds %q, not %q: %v", name, got, want, err)
	}
	for _, litter := range []string{f.Undo, filepath.Join(f.Root.Name(), TempPrefix+f.Writer)} {
		if _, err := os.Lstat(litter); err == nil {
			t.Errorf("%s is left", litter)
		}
	}
}

// acl lets one more user read, in the form that Linux stores.
func acl(user uint32) []byte {
	const owner, named, group, mask, others, noID = 1, 2, 4, 0x10, 0x20, ^uint32(0)
	list := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range [][3]uint32{{owner, 6, noID}, {named, 4, user}, {group, 4, noID}, {mask, 4, noID}, {others, 0, noID}} {
		list = binary.LittleEndian.AppendUint32(list, entry[0]|entry[1]<<16)
		list = binary.LittleEndian.AppendUint32(list, entry[2])
	}
	return list
}

func identityOf(t *testing.T, path string) (stat unix.Stat_t, values map[string]string) {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	values, err = attributes(int(file.Fd()))
	must(t, err, unix.Stat(path, &stat))
	return stat, values
}

func TestARewrittenFileKeepsItsOwnerAndAttributes(t *testing.T) {
	for _, ownACL := range []bool{false, true} {
		f, path := folderWith(t)
		// Each of these needs a right or a disk that a machine may lack.
		_ = os.Chown(path, 1234, 4321)
		_ = unix.Setxattr(path, "user.tag", []byte("red"), 0)
		_ = unix.Setxattr(f.Root.Name(), "system.posix_acl_default", acl(77), 0)
		if ownACL {
			_ = unix.Setxattr(path, "system.posix_acl_access", acl(88), 0)
		}
		was, had := identityOf(t, path)
		must(t, f.Rewrite("f", []byte("old text"), []byte("new"), 0o640))
		expect(t, f, "f", "new")
		is, has := identityOf(t, path)
		if is.Uid != was.Uid || is.Gid != was.Gid || is.Mode != was.Mode || is.Ino == was.Ino || len(has) != len(had) {
			t.Errorf("%+v %q became %+v %q", was, had, is, has)
		}
		for name, value := range had {
			if has[name] != value {
				t.Errorf("%s is %q, not %q", name, has[name], value)
			}
		}
	}
}

func TestHardLinksStayOneFile(t *testing.T) {
	for _, text := range []string{"new", "a much longer text"} {
		f, _ := folderWith(t)
		must(t, f.Root.Link("f", "g"), f.Rewrite("f", []byte("old text"), []byte(text), 0o640))
		expect(t, f, "g", text)
	}
}

func TestWhatAnotherProgramSavedIsNotReplaced(t *testing.T) {
	for _, linked := range []bool{false, true} {
		f, _ := folderWith(t)
		if linked {
			must(t, f.Root.Link("f", "g"))
		}
		if err := f.Rewrite("f", []byte("as read"), []byte("new"), 0o640); !errors.Is(err, ErrChanged) {
			t.Error(err)
		}
		expect(t, f, "f", "old text")
		late := func(*os.File) error { return f.Root.WriteFile("n", []byte("theirs"), 0o600) }
		if err := f.Create("n", 0o666, late); !errors.Is(err, fs.ErrExist) {
			t.Error(err)
		}
		expect(t, f, "n", "theirs")
	}
}

func TestAHalfOverwrittenFileIsRestored(t *testing.T) {
	const old, long, short = "old text", "NEW TEXT, LONGER", "NEW"
	for _, c := range []struct{ data, found, want string }{
		{long, "NEW text", old}, {long, "NEW TEXT, L", old}, {long, "old text\x00\x00\x00", old}, {short, "NEW text", old},
		{long, long, long}, {short, old, old}, {long, "edited since", "edited since"},
	} {
		f, _ := folderWith(t)
		must(t, WriteJSON(f.Undo, undo{undoVersion, []byte("f"), []byte(old), []byte(c.data)}), f.Root.WriteFile("f", []byte(c.found), 0), f.Recover())
		expect(t, f, "f", c.want)
	}
}
