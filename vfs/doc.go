// Package vfs is the file system that scripts see.
//
// A [Table] mounts any afero.Fs at a path. A [View] of the table adds a context
// and a working directory, and is what a command is given. [Memory], [Host] and
// [Overlay] are the file systems that lx mounts itself.
//
// A program that embeds the shell needs only [NewMemory], [OpenHost] and
// [NewOverlay]. The rest is for writing a command or a file system.
//
// Errors are *fs.PathError values around a syscall.Errno wherever POSIX has one.
// What only some file systems can do is a small optional interface.
package vfs
