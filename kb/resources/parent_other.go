//go:build unix && !linux

package resources

import "syscall"

// dieWithParent cannot be had here. If lx is killed, the server sees the end of its input.
func dieWithParent(*syscall.SysProcAttr) {}
