package resources

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup reaches only the leader. The others end with their input.
func killGroup(leader *os.Process) {
	_ = leader.Kill() // It may have ended.
}
