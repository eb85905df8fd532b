//go:build unix

package resources

import (
	"os/exec"
	"syscall"
)

// bindToUs puts cmd in a process group whose leader kills the group when a pipe
// from us closes: when end is called, or however lx itself dies. The group also
// keeps a Ctrl-C meant for a script from the server.
func bindToUs(cmd *exec.Cmd) (end func()) {
	leader := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	leader.Env, leader.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err != nil || leader.Start() != nil {
		return func() {} // With no shell, the server must heed the end of its input.
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	return func() {
		lifeline.Close()
		_ = leader.Wait() // It kills itself too.
	}
}
