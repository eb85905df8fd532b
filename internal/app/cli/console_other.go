//go:build !windows

package cli

// enableEscapes is needed only on Windows.
func enableEscapes() {}
