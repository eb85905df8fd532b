//go:build !windows

package atomicfile

import "os"

func retryInUse(try func() error) error { return try() }

func rename(from, to string) error { return os.Rename(from, to) }

// Remove is [os.Remove] for a file that other processes may be using.
func Remove(name string) error { return os.Remove(name) }

// RemoveIn is [os.Root.Remove] for a file that other processes may be using.
func RemoveIn(root *os.Root, name string) error { return root.Remove(name) }

// RemoveAll is [os.RemoveAll] for files that other processes may be using.
func RemoveAll(name string) error { return os.RemoveAll(name) }
