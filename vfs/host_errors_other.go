//go:build !windows

package vfs

// posixError has work to do only on Windows.
func (*Host) posixError(_ string, err error) error { return err }
