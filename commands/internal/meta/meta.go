// Package meta holds what the file commands share: a file's mode, size, owner,
// name and colour as GNU's tools read and print them, and the [Scout] that
// fetches remote sizes ahead.
//
// No mount has owners, inodes or blocks, so those are made up here,
// once, to look like a single user's files on a Linux disk.
package meta

import (
	"hash/fnv"
	"io/fs"

	"lx/vfs"
)

// The owner and the group of every file.
const (
	Owner   = "user"
	OwnerID = 1000
)

// DiskBlock is the unit in which files take up room.
const DiskBlock = 4096

// Usage is the room that a file of that size takes up, in bytes.
func Usage(mode fs.FileMode, size int64) int64 {
	if !mode.IsRegular() && !mode.IsDir() {
		return 0
	}
	return DivideUp(size, DiskBlock) * DiskBlock
}

// Uncounted is the link count of a directory that has not been listed, as on
// file systems that keep none.
const Uncounted = 1

// Links is the number of hard links: for a directory, two more than the directories in it.
func Links(view *vfs.View, name string, mode fs.FileMode) int64 {
	if !mode.IsDir() {
		return 1
	}
	children, err := view.ReadDir(name)
	if err != nil {
		return Uncounted
	}
	count := int64(2)
	for _, child := range children {
		if child.IsDir() {
			count++
		}
	}
	return count
}

// Inode is a number that stands for the path.
func Inode(view *vfs.View, name string) int64 { return hash(view.Abs(name)) >> 20 }

// Device is a number that stands for the mount that serves the path.
func Device(view *vfs.View, name string) int64 {
	_, point, _ := view.Mounted(name)
	return hash(point) >> 55
}

func hash(text string) int64 {
	sum := fnv.New64a()
	sum.Write([]byte(text))
	return int64(sum.Sum64() * 0x9e3779b97f4a7c15 >> 1) // The product spreads the last bytes to the top bits.
}

// Writable reports whether the file at name, of that mode, may be written. A
// device may, even on a read-only mount.
func Writable(view *vfs.View, name string, mode fs.FileMode) bool {
	return mode&0o200 != 0 && (!mode.IsRegular() && !mode.IsDir() || !view.ReadOnly(name))
}

// IsLink reports whether mode is a symbolic link's.
func IsLink(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 }
