package mapped

import (
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// OpenFile opens a file to be mapped, in a way that lets others remove it meanwhile.
// os.Open would forbid that for as long as the mapping lasts; a root's files allow it.
func OpenFile(name string) (*os.File, error) {
	return os.OpenInRoot(filepath.Dir(name), filepath.Base(name))
}

// Open maps the first size bytes of a file, which may then be closed.
func Open(file *os.File, size int) ([]byte, error) {
	mapping, err := windows.CreateFileMapping(windows.Handle(file.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer windows.CloseHandle(mapping) //nolint:errcheck // The view keeps the mapping alive.
	address, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

// Close ends a mapping.
func Close(data []byte) error { return windows.UnmapViewOfFile(uintptr(unsafe.Pointer(&data[0]))) }

// Shed is left to Windows, which trims a working set by itself.
func Shed([]byte) {}
