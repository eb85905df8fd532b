package vfs

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Fail wraps err as a file system's error about name. An error that already
// names a path is renamed, so that callers see the path that they asked for.
func Fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: cause(err)}
}

// cause strips the path from a file system's error.
func cause(err error) error {
	switch err := err.(type) { //nolint:errorlint // An outer wrapper adds text that must stay.
	case *fs.PathError:
		return cause(err.Err)
	case *os.LinkError:
		return cause(err.Err)
	}
	return err
}

// Reason is the cause of err with no path, in the words of the GNU C library.
func Reason(err error) string {
	err = cause(err)
	//nolint:errorlint // An error that only matches one of these has better words of its own.
	switch err {
	case fs.ErrNotExist, syscall.ENOENT:
		return "No such file or directory"
	case fs.ErrExist, syscall.EEXIST:
		return "File exists"
	case fs.ErrPermission, syscall.EACCES:
		return "Permission denied"
	case fs.ErrClosed, syscall.EBADF:
		return "Bad file descriptor"
	case syscall.ENOTDIR:
		return "Not a directory"
	case syscall.EXDEV:
		return "Invalid cross-device link"
	}
	text := err.Error()
	if _, ok := errors.AsType[syscall.Errno](err); ok && errors.Unwrap(err) == nil && 'a' <= text[0] && text[0] <= 'z' {
		return string(text[0]-'a'+'A') + text[1:]
	}
	return text
}

// IsMissing reports whether err says that nothing is at the path.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// ErrUnavailable matches errors that concern a whole mount and not one file,
// such as a dead server or a refused token. A command stops at the first,
// unless it may have other mounts of a group to go through.
var ErrUnavailable = errors.New("the knowledge base is unavailable")

// Unavailable has the text of err, and matches ErrUnavailable alone.
func Unavailable(err error) error { return unavailable(err.Error()) }

type unavailable string

func (u unavailable) Error() string { return string(u) }
func (u unavailable) Unwrap() error { return ErrUnavailable }
