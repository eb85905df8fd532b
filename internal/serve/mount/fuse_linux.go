package mount

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func available() error {
	if _, err := os.Stat("/dev/fuse"); err != nil {
		return errors.New("mounting needs FUSE, and this machine has no /dev/fuse; " + alternatives)
	}
	return nil
}

const installAdvice = "install the fuse3 package, and check that you may open /dev/fuse"

// detach unmounts dir even though programs are using it.
func detach(dir string) error {
	if syscall.Unmount(dir, syscall.MNT_DETACH) == nil {
		return nil
	}
	helper, err := exec.LookPath("fusermount3")
	if err != nil {
		helper = "fusermount"
	}
	if out, err := exec.Command(helper, "-uz", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot unmount %s: %w: %s", dir, err, out)
	}
	return nil
}
