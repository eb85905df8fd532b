package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// patience outlasts any reader of ours. Past it, some other program is holding the file.
const patience = 5 * time.Second

// retry tries again for as long as the error is a sharing violation, or is also.
func retry(try func() error, also error) error {
	for start := time.Now(); ; {
		err := try()
		inUse := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, also)
		if err == nil || !inUse || time.Since(start) > patience {
			return err
		}
		time.Sleep(rand.N(10 * time.Millisecond)) // A fixed pause could keep step with a busy reader.
	}
}

func retryInUse(try func() error) error { return retry(try, nil) }

// rename waits out a denial too, which is how Windows says that the file to be replaced is open.
func rename(from, to string) error {
	return retry(func() error { return os.Rename(from, to) }, windows.ERROR_ACCESS_DENIED)
}

// Remove is [os.Remove] for a file that other processes may be using. One that
// they have mapped goes as soon as they let go of it, even if they crash.
func Remove(name string) error {
	return retryInUse(func() error {
		err := os.Remove(name)
		if errors.Is(err, windows.ERROR_ACCESS_DENIED) && deleteOnClose(name) {
			return nil
		}
		return err
	})
}

// deleteOnClose marks a file for deletion, which unlike a plain deletion works while it is mapped.
// It calls NtCreateFile, as only that tells a file which is marked already from one that we may not delete.
func deleteOnClose(name string) bool {
	dir, err := os.Open(filepath.Dir(name))
	if err != nil {
		return false
	}
	defer dir.Close()
	base, err := windows.NewNTUnicodeString(filepath.Base(name))
	if err != nil {
		return false
	}
	target := windows.OBJECT_ATTRIBUTES{RootDirectory: windows.Handle(dir.Fd()), ObjectName: base, Attributes: windows.OBJ_CASE_INSENSITIVE}
	target.Length = uint32(unsafe.Sizeof(target))
	const (
		shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
		options  = windows.FILE_DELETE_ON_CLOSE | windows.FILE_NON_DIRECTORY_FILE | windows.FILE_OPEN_REPARSE_POINT
	)
	var file windows.Handle
	err = windows.NtCreateFile(&file, windows.DELETE, &target, new(windows.IO_STATUS_BLOCK), nil, 0, shareAll, windows.FILE_OPEN, options, 0, 0)
	if err != nil {
		return errors.Is(err, windows.STATUS_DELETE_PENDING)
	}
	return windows.CloseHandle(file) == nil
}

// RemoveIn is [os.Root.Remove] for a file that other processes may be using.
func RemoveIn(root *os.Root, name string) error {
	err := root.Remove(name)
	if err == nil {
		return nil
	}
	// The root vouches that the name leads to nothing outside it.
	if _, statErr := root.Lstat(name); statErr != nil {
		return err
	}
	return Remove(filepath.Join(root.Name(), name))
}

// RemoveAll is [os.RemoveAll] for files that other processes may be using.
func RemoveAll(name string) error {
	info, err := os.Lstat(name)
	if err == nil && info.IsDir() {
		var entries []fs.DirEntry
		entries, err = os.ReadDir(name)
		for _, entry := range entries {
			err = cmp.Or(err, RemoveAll(filepath.Join(name, entry.Name())))
		}
	}
	if err == nil {
		err = Remove(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
