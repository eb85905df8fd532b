//go:build !linux && !darwin

package atomicfile

import "os"

// takeIdentity cannot copy a file's owner and access rules here, so the file is overwritten in place.
func takeIdentity(_, _ *os.File) bool { return false }
