package mount

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func available() error {
	if _, err := os.Stat("/Library/Filesystems/macfuse.fs"); err != nil {
		return errors.New("mounting needs macFUSE, which is not installed; " + alternatives)
	}
	return nil
}

const installAdvice = "allow macFUSE in the system's settings"

// detach unmounts dir even though programs are using it.
func detach(dir string) error { return unix.Unmount(dir, unix.MNT_FORCE) }
