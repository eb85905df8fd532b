//go:build !linux

package plugins

import "io/fs"

// isUnlinked is never asked here, where no plugin runs.
func isUnlinked(fs.FileInfo) bool { return false }
