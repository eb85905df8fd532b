//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

func unmap(data []byte) error { return unix.Munmap(data) }

// shed takes a mapping out of the process's resident memory. It stays readable.
func shed(data []byte) { _ = unix.Madvise(data, unix.MADV_DONTNEED) }
