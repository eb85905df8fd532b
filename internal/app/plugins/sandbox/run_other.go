//go:build !linux

package sandbox

import (
	"context"
	"runtime"
)

// Run refuses.
func Run(context.Context, Spec) (int, error) { return 0, Supported() }

// Supported says why this machine can confine nothing, as far as that shows without trying.
func Supported() error {
	return &UnavailableError{"lx confines programs only on Linux, and this is " + runtime.GOOS}
}
