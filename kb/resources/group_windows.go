package resources

import (
	"os/exec"
	"syscall"
)

// bindToUs only keeps a Ctrl-C meant for a script from the server. What the
// server starts in turn must heed the end of its input.
func bindToUs(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return func() {}
}
