//go:build !linux && !darwin

package mount

import (
	"context"
	"errors"
	"io"
	"runtime"
	"syscall"

	"lx/internal/app/source"
)

func available() error {
	return errors.New("mounting needs FUSE, which lx cannot use on " + runtime.GOOS + "; " + alternatives)
}

func serveFUSE(context.Context, source.Set, string, io.Writer, func()) (bool, error) {
	return false, available()
}

func detach(string) error { return available() }

func ownSession() *syscall.SysProcAttr { return nil }
