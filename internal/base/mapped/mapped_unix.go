//go:build unix

package mapped

import (
	"os"

	"golang.org/x/sys/unix"
)

// OpenFile opens a file to be mapped, in a way that lets others remove it meanwhile.
func OpenFile(name string) (*os.File, error) { return os.Open(name) }

// Open maps the first size bytes of a file, which may then be closed.
func Open(file *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

// Close ends a mapping.
func Close(data []byte) error { return unix.Munmap(data) }

// Shed takes a mapping out of the process's resident memory. It stays readable.
func Shed(data []byte) { _ = unix.Madvise(data, unix.MADV_DONTNEED) }
